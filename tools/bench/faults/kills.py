"""Running work in a child process, killing it at random moments, and counting the harm."""

import asyncio
import os
import random
import shutil
import signal
import time
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from pathlib import Path

import apsw

from modules.core.db import copies
from tools.fake_chat import FakeChat

from .phases import Phase


def query(folder: Path, sql: str) -> list[tuple]:
    with closing(apsw.Connection(str(FakeChat(folder).path))) as db:
        return db.execute(sql).fetchall()


def in_child(
    folder: Path,
    work: Callable[[FakeChat], Awaitable[object]],
    progress: str,
    kill_after: float = 0,
) -> tuple[bool, list[int]]:
    """Whether the worker was killed, and what it had reported."""
    reports = folder / "reports"
    reports.write_text("")

    async def report(chat: FakeChat) -> None:
        with reports.open("a", buffering=1) as file:
            while True:
                with suppress(RuntimeError, apsw.BusyError):  # the chat is restarting
                    print(await chat.env.db.run(lambda db: db.execute(progress).get), file=file)
                await asyncio.sleep(0.005)

    async def run() -> None:
        chat = FakeChat(folder, dream={"hour": 4}, data={"daily_snapshots": 0})
        async with chat:
            reporting = asyncio.create_task(report(chat))
            await work(chat)
            await chat.app.catch_up()
            reporting.cancel()

    if not (child := os.fork()):
        try:
            asyncio.run(run())
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    if kill_after:
        time.sleep(kill_after)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status > 0:
        raise RuntimeError("a worker failed by itself")
    return status < 0, [int(line) for line in reports.read_text().split("\n")[:-1]]


def is_sound(folder: Path) -> bool:
    """The file, and each snapshot that has come to stand under its name."""

    def passes(path: Path) -> bool:
        with closing(apsw.Connection(str(path))) as db:
            return db.execute("PRAGMA integrity_check; PRAGMA foreign_key_check").get == "ok"

    live = FakeChat(folder).path
    backups = set(copies.snapshots(live)) - set(copies.snapshots(live, "damaged"))
    return all(map(passes, [live, *backups]))


def kill_often(root: Path, phase: Phase, kills: int, rng: random.Random) -> Counter[str]:
    def fresh() -> Path:
        shutil.rmtree(root / "run", ignore_errors=True)
        return shutil.copytree(root / "start", root / "run")

    (root / "start").mkdir(parents=True)
    in_child(root / "start", phase.prepare, "SELECT 0")
    if phase.spoil:
        phase.spoil(FakeChat(root / "start").path)
    began = time.monotonic()
    in_child(folder := fresh(), phase.work, phase.progress)
    seconds, expected = time.monotonic() - began, Counter(query(folder, phase.result))
    assert expected.total() >= phase.rows, "the undisturbed run did not do its work"
    tally = Counter(kills=0, in_transaction=0, runs=0, lost=0, twice=0, unsound=0)
    while tally["kills"] < kills:
        folder, killed = fresh(), True
        while killed:
            delay = rng.uniform(0.001, seconds * 0.8) if tally["kills"] < kills else 0
            killed, reported = in_child(folder, phase.work, phase.progress, delay)
            tally["kills"] += killed
            tally["in_transaction"] += any(folder.rglob("*.db-journal"))
            if not (killed and phase.starts_unreadable):  # it may not have been mended yet
                tally["unsound"] += not is_sound(folder)
            if reported:
                tally["lost"] += max(0, reported[-1] - query(folder, phase.progress)[0][0])
        found = Counter(query(folder, phase.result))
        tally.update(runs=1, lost=(expected - found).total(), twice=(found - expected).total())
    return tally
