"""The size of the file and of its folder, and the CPU time of a snapshot, a restore and an erasure.

python3 tools/dev.py bench folder FOLDER [--messages 300000]
"""

import argparse
import asyncio
import tempfile
import time
from collections.abc import Awaitable
from contextlib import closing
from pathlib import Path

import apsw

from modules.storage import restoring, snapshots

from ..fake_chat import ADMIN, FakeChat
from .data import read_sets
from .scale import GROUPS, LEARNED
from .speed import Corpus, add_messages

SNAPSHOTS = 3


async def timed(name: str, work: Awaitable[object]) -> None:
    start = time.process_time()
    await work
    print(f"{name}: {time.process_time() - start:.1f} s of CPU", flush=True)


async def erase(chat: FakeChat, text: str) -> None:
    await chat.command(ADMIN, text, group="")
    await chat.settle(minutes=2)


async def measure(chat: FakeChat) -> None:
    await timed("Indexing", chat.app.catch_up())
    for _ in range(SNAPSHOTS):
        await timed("A snapshot", snapshots.take(chat.env, "daily"))
    newest = snapshots.listed(chat.env)[0]
    live = chat.path.stat().st_size
    folder = sum(path.stat().st_size for path in chat.path.parent.rglob("*.db"))
    print(f"File {live / 1e6:.0f} MB, snapshot {newest.size / 1e6:.0f}, folder {folder / 1e6:.0f}")
    await timed("Counting what an erasure takes", chat.command(ADMIN, "/osn del 1", group=""))
    await timed("Erasing a member, copies included", erase(chat, "/osn del 1 --yes"))
    await erase(chat, "/iris_mem profile reset 2 --yes")
    await timed("An erasure with nothing to erase", erase(chat, "/iris_mem profile reset 2 --yes"))
    await timed("A restore, before indexing", restoring.restore(chat.env, newest))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="conversations to draw text from")
    parser.add_argument("--messages", type=int, default=300_000)
    options = parser.parse_args()
    corpus = Corpus([talk for talks in read_sets(options.folder).values() for talk in talks])
    off = {"enabled": False}
    with tempfile.TemporaryDirectory() as scratch:
        async with FakeChat(Path(scratch), digest=off, dream=off) as chat:
            with closing(apsw.Connection(str(chat.path))) as db, db:
                add_messages(db, corpus.messages(options.messages, GROUPS))
            chat.sql(LEARNED)
            await measure(chat)


if __name__ == "__main__":
    asyncio.run(main())
