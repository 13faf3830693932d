"""Faults of the surroundings: the host's backup, and disks that are full or write-protected."""

import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from modules.core.db import copies
from modules.storage import snapshots
from tools.fake_chat import FakeChat

from .kills import in_child, is_sound, query
from .phases import LINES, folder_of, talk

SMALL_DISK = ("-t", "tmpfs", "-o", "size=30m")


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


def mount(folder: Path, *options: str) -> None:
    subprocess.run(["mount", *options, "none", folder], check=True)


async def little_room(folder: Path) -> Counter[str]:
    """Room for three snapshots but not four. A day without a fresh one counts as lost."""
    mount(folder, *SMALL_DISK)
    missed = 0
    async with FakeChat(folder, digest={"enabled": False}, dream={"enabled": False}) as chat:
        await talk(chat)
        for day in range(8):
            await chat.settle(days=1)
            newest = snapshots.listed(chat.env)[0]
            missed += newest.taken_at != chat.clock.now()
            if day == 2:
                (folder / "ballast").write_bytes(bytes(copies.room(folder) - newest.size // 2))
    tally = verdict(folder, LINES)
    tally["lost"] += missed
    return tally


async def bad_disk(folder: Path, fault: str) -> Counter[str]:
    """Runs in a mount namespace of its own, on a small disk in memory."""

    mount(folder, *SMALL_DISK)
    async with FakeChat(folder) as chat:
        chat.say("lin", "my cat is called Mochi")
        await talk(chat, 0, 100)
        if fault == "full":
            with suppress(OSError), (folder / "ballast").open("wb", buffering=0) as ballast:
                while True:
                    ballast.write(bytes(4096))
        else:
            await chat.app.stop()
            mount(folder, "-o", "remount,ro")
            await chat.__aenter__()
        await talk(chat, 100, 300)
        assert chat.env.db.buffered >= 200, "the fault did not take hold"
        assert "Mochi" in (await chat.ask("lin", "what is my cat called")).block
        assert "已备份" not in await chat.command("lin", "/mem backup", is_admin=True)
        if fault == "full":
            (folder / "ballast").unlink()
        else:
            mount(folder, "-o", "remount,rw")
        await chat.app.catch_up()
    return verdict(folder, 302)
