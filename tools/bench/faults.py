"""Kills Amber at random moments, fills its disk and write-protects its folder. Linux only.

python3 tools/dev.py bench faults [--kills 200] [--seed 1] [--only PHASE ...]

A worker reports its committed progress as it goes. After each kill the file must be sound and hold
all that was reported. Workers are restarted until one finishes, and the result must then equal that
of an undisturbed run.
"""

import argparse
import asyncio
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import apsw

from modules import importing
from modules.core.db import datafile
from modules.core.text.tokens import count_tokens
from modules.storage.deletion import Scope
from modules.storage.export import writer
from tools.fake_chat import ADMIN, FakeChat

LINES = 900
MESSAGES = "SELECT count(*) FROM message"
TEXTS = "SELECT text FROM message"


@dataclass(frozen=True)
class Phase:
    prepare: Callable[[FakeChat], Awaitable[object]]
    work: Callable[[FakeChat], Awaitable[object]]
    progress: str  # a number that committed work only raises
    result: str  # rows that work done twice would repeat or change
    rows: int  # of the result, at least


def folder_of(chat: FakeChat) -> Path:
    return chat.path.parent


async def nothing(chat: FakeChat) -> None:
    pass


async def talk(chat: FakeChat, first: int = 0, last: int = LINES) -> None:
    for number in range(first, last):
        chat.say(f"u{number % 3}", f"line {number} of the day", external_id=f"m{number}")
        if number % 20 == 19:
            await chat.app.catch_up()
    await chat.app.catch_up()


async def ingest(chat: FakeChat) -> None:
    """The platform delivers the last few again."""
    await talk(chat, max(0, chat.sql(MESSAGES)[0][0] - 10))


async def digest(chat: FakeChat) -> None:
    chat.host.model = lambda call: {"summary": f"They went through lines, {uuid.uuid4().hex}"}
    await chat.settle(days=1)


async def remember(chat: FakeChat) -> None:
    for group in range(8):
        chat.say("lin", "hello", group=f"g{group}")
    await chat.app.catch_up()
    chat.sql(f"""
        INSERT INTO memory (chat_id, subject_id, speaker_id, kind, text, said_at, confidence, source)
        SELECT chat.id, 1, 1, 'fact', 'likes dish ' || (value / 2), {chat.clock.now()} - value * 86400, 0.6, 'digest'
        FROM chat, json_each('{list(range(24))}');
        INSERT INTO evidence (item, item_id, message_id) SELECT 'memory', id, chat_id FROM memory
    """)


async def dream(chat: FakeChat) -> None:
    chat.host.model = lambda call: {
        "patterns": [{"text": f"likes many a dish, {uuid.uuid4().hex}", "notes": [1, 2, 3]}]
    }
    await chat.command(ADMIN, "/mem dream", group="")


async def write_history(chat: FakeChat) -> None:
    rows = (f"{1_700_000_000 + n // 2},{n // 2 % 3},same {n // 2}" for n in range(2 * LINES))
    (folder_of(chat) / "source.csv").write_text("\n".join(["time,user_id,text", *rows]))


async def write_export(chat: FakeChat) -> None:
    await talk(chat)
    await writer.export(chat.env, Scope(), folder_of(chat) / "source.jsonl")
    chat.sql("DELETE FROM chat")


def load(name: str, **options: str) -> Callable[[FakeChat], Awaitable[object]]:
    return lambda chat: importing.run(chat.env, name, importing.Options(**options))


async def write_migrations(chat: FakeChat) -> None:
    await talk(chat)
    (folder := folder_of(chat) / "migrations").mkdir()
    for number in range(2, 6):
        (folder / f"{number:03}_mark.sql").write_text(
            f"ALTER TABLE message ADD COLUMN c{number} TEXT; UPDATE message SET text = text || '!';"
        )


async def back_up(chat: FakeChat) -> None:
    await talk(chat)
    await chat.command(ADMIN, "/mem backup")


async def erase(chat: FakeChat) -> None:
    """Asked once only, unless the kill came before the request was recorded."""
    if chat.sql(MESSAGES) == [(LINES,)]:
        await chat.command("u0", "/mem erase --yes")
    await chat.restart(digest={"enabled": False})
    await chat.settle(minutes=1)
    (snapshot,) = folder_of(chat).glob("backups/*.db")
    assert b"line 300 of" not in chat.path.read_bytes() + snapshot.read_bytes()


PHASES = {
    "ingest": Phase(nothing, ingest, MESSAGES, TEXTS, LINES),
    "digest": Phase(
        talk,
        digest,
        f"{MESSAGES} WHERE digest = 'done'",
        "SELECT message_id FROM evidence WHERE item = 'memory' UNION ALL SELECT -batches FROM digest",
        LINES,
    ),
    "dream": Phase(
        remember,
        dream,
        "SELECT count(*) FROM memory WHERE dreamed",
        "SELECT chat_id, substr(text, 1, 14), confidence, replaced_by FROM memory",
        8 * 25,
    ),
    "history": Phase(write_history, load("source.csv", group="9"), MESSAGES, TEXTS, 2 * LINES),
    "export": Phase(write_export, load("source.jsonl"), MESSAGES, TEXTS, LINES),
    "migration": Phase(write_migrations, nothing, "PRAGMA user_version", TEXTS, LINES),
    "erasure": Phase(back_up, erase, "SELECT -count(*) FROM message", TEXTS, LINES * 2 // 3),
}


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
                with suppress(RuntimeError):  # the chat is restarting
                    print(await chat.env.db.run(lambda db: db.execute(progress).get), file=file)
                await asyncio.sleep(0.005)

    async def run() -> None:
        chat = FakeChat(folder, dream={"hour": 4}, data={"daily_snapshots": 0})
        datafile.MIGRATIONS = folder_of(chat) / "migrations"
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
    return query(folder, "PRAGMA integrity_check; PRAGMA foreign_key_check") == [("ok",)]


def kill_often(root: Path, phase: Phase, kills: int, rng: random.Random) -> Counter[str]:
    def fresh() -> Path:
        shutil.rmtree(root / "run", ignore_errors=True)
        return shutil.copytree(root / "start", root / "run")

    (root / "start").mkdir(parents=True)
    in_child(root / "start", phase.prepare, "SELECT 0")
    began = time.monotonic()
    in_child(folder := fresh(), phase.work, phase.progress)
    seconds, expected = time.monotonic() - began, Counter(query(folder, phase.result))
    assert expected.total() >= phase.rows, "the undisturbed run did not do its work"
    tally = Counter(kills=0, in_transaction=0, runs=0, lost=0, twice=0, unsound=0)
    while tally["kills"] < kills:
        folder, killed = fresh(), True
        while killed:
            delay = rng.uniform(0.001, seconds * 0.8) * (tally["kills"] < kills)
            killed, reported = in_child(folder, phase.work, phase.progress, delay)
            tally["kills"] += killed
            tally["in_transaction"] += any(folder.rglob("*.db-journal"))
            tally["unsound"] += not is_sound(folder)
            if reported:
                tally["lost"] += max(0, reported[-1] - query(folder, phase.progress)[0][0])
        found = Counter(query(folder, phase.result))
        tally.update(runs=1, lost=(expected - found).total(), twice=(found - expected).total())
    return tally


def verdict(folder: Path, expected: int) -> Counter[str]:
    ((rows, distinct),) = query(folder, "SELECT count(*), count(DISTINCT text) FROM message")
    return Counter(
        lost=expected - distinct, twice=rows - distinct, unsound=int(not is_sound(folder))
    )


def zip_then_edit(folder: Path) -> Counter[str]:
    """AstrBot's backup reads the file in Amber's own process, which drops the process's locks."""

    async def work(chat: FakeChat) -> None:
        for number in range(2):
            await talk(chat, 100 * number, 100 * number + 100)
            shutil.make_archive(str(folder / "backup"), "zip", folder_of(chat))
            edit = f"INSERT INTO message (chat_id, text) VALUES (1, 'by hand {number}')"
            subprocess.run([sys.executable, "-m", "apsw", chat.path, edit], check=True)
        await talk(chat, 200, 300)
        os.kill(os.getpid(), signal.SIGKILL)

    folder.mkdir()
    in_child(folder, work, "SELECT 0")
    return verdict(folder, 302)


async def bad_disk(folder: Path, fault: str) -> Counter[str]:
    """Runs in a mount namespace of its own, on a small disk in memory."""

    def mount(*options: str) -> None:
        subprocess.run(["mount", *options, "none", folder], check=True)

    mount("-t", "tmpfs", "-o", "size=30m")
    async with FakeChat(folder) as chat:
        chat.say("lin", "my cat is called Mochi")
        await talk(chat, 0, 100)
        if fault == "full":
            with suppress(OSError), (folder / "ballast").open("wb", buffering=0) as ballast:
                while True:
                    ballast.write(bytes(4096))
        else:
            await chat.app.stop()
            mount("-o", "remount,ro")
            await chat.__aenter__()
        await talk(chat, 100, 300)
        assert chat.env.db.buffered >= 200, "the fault did not take hold"
        assert "Mochi" in (await chat.ask("lin", "what is my cat called")).block
        assert "已备份" not in await chat.command("lin", "/mem backup", is_admin=True)
        if fault == "full":
            (folder / "ballast").unlink()
        else:
            mount("-o", "remount,rw")
        await chat.app.catch_up()
    return verdict(folder, 302)


def show(name: str, tally: Counter[str]) -> bool:
    print(f"{name}: " + ", ".join(f"{key} {value}" for key, value in tally.items()), flush=True)
    return not (tally["lost"] or tally["twice"] or tally["unsound"])


def main() -> bool:
    faults = [*PHASES, "backup", "full", "read-only"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="shared among the phases")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=faults, default=faults)
    parser.add_argument("--mounted", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.mounted:
        return show(options.only[0], asyncio.run(bad_disk(options.mounted, options.only[0])))
    count_tokens("loaded once, for every worker")
    rng, passed = random.Random(options.seed), []
    with tempfile.TemporaryDirectory() as root:
        for name in options.only:
            if name in PHASES:
                kills = -(-options.kills // len(PHASES.keys() & options.only))
                passed.append(show(name, kill_often(Path(root, name), PHASES[name], kills, rng)))
            elif name == "backup":
                passed.append(show(name, zip_then_edit(Path(root, name))))
            else:
                again = [
                    sys.executable,
                    "-m",
                    "tools.bench.faults",
                    "--only",
                    name,
                    "--mounted",
                    root,
                ]
                passed.append(not subprocess.call(["unshare", "-rm", *again]))
    return all(passed)


if __name__ == "__main__":
    sys.exit(not main())
