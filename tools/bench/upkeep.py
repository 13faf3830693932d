"""How long replies wait while a large file is backed up, checked, exported and erased from.

python3 tools/dev.py bench upkeep [MESSAGES]
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from modules.admin import doctor
from tools.fake_chat import ADMIN, FakeChat

GROUPS, PEOPLE = 20, 20
MARKER = "zebracorn"  # in every line of the person who is erased
RNG = random.Random(6)
WORDS = ["".join(chr(0x4E00 + RNG.randrange(2000)) for _ in range(2)) for _ in range(8000)]


def sentence() -> str:
    return "".join(WORDS[int(len(WORDS) * RNG.random() ** 3)] for _ in range(RNG.randrange(2, 12)))


async def build(chat: FakeChat, messages: int) -> None:
    for group in range(GROUPS):
        for person in range(PEOPLE):
            chat.say(f"u{person}", "hello", group=f"g{group}")
    await chat.app.catch_up()
    start = chat.clock.now() - 30 * messages
    rows = (
        (1 + n // 50 % GROUPS, who, start + 30 * n, sentence() + f" {MARKER}" * (who == 1))
        for n in range(messages)
        for who in [1 + RNG.randrange(PEOPLE)]
    )
    insert = "INSERT INTO message (chat_id, person_id, sent_at, text, digest) VALUES (?, ?, ?, ?, 'done')"
    await chat.env.db.write(None, lambda db: db.executemany(insert, rows))
    await chat.app.catch_up()


async def measure(chat: FakeChat, title: str, work: object) -> None:
    """Twenty groups talk, and one of them gets a reply, ten times a second."""
    task, waits, began = asyncio.ensure_future(work), [], time.perf_counter()
    while not task.done():
        for group in range(GROUPS):
            chat.say("talker", sentence(), group=f"g{group}")
        asked = time.perf_counter()
        message = chat.say("talker", sentence(), group=f"g{RNG.randrange(GROUPS)}", to_bot=True)
        await chat.app.prepare(message, "", ())
        waits.append(1000 * (time.perf_counter() - asked))
        await asyncio.sleep(0.1)
    await task
    print(
        f"| {title} | {time.perf_counter() - began:.0f} s | {statistics.median(waits):.0f} ms "
        f"| {sorted(waits)[len(waits) * 99 // 100]:.0f} ms | {max(waits):.0f} ms |",
        flush=True,
    )


async def main(messages: int = 1_000_000) -> None:
    quiet = {
        "digest": {"enabled": False},
        "dream": {"enabled": False},
        "data": {"daily_snapshots": 0},
    }
    with tempfile.TemporaryDirectory() as folder:
        async with FakeChat(Path(folder), **quiet) as chat:

            async def erased() -> None:
                while await chat.env.db.run(
                    lambda db: db.execute("SELECT count(*) FROM erasure").get
                ):
                    await asyncio.sleep(0.5)

            await build(chat, messages)
            print(f"{messages} messages, {chat.path.stat().st_size >> 20} MB")
            print("| During | Takes | Median wait | 99th percentile | Longest |", flush=True)
            chat.app.start()
            await measure(chat, "nothing", asyncio.sleep(10))
            for text in ("/mem backup", "/mem doctor", "/mem export u2", "/osn del u0 --yes"):
                await measure(chat, text, chat.command(ADMIN, text))
            await measure(chat, "its bytes, a snapshot and an export", erased())
            files = [path for path in chat.path.parent.rglob("*") if path.is_file()]
            print("Traces left:", {p.name: p.read_bytes().count(MARKER.encode()) for p in files})
            began = time.perf_counter()
            await chat.env.db.write(None, doctor.rebuild)
            print(f"A rebuild starts by holding the file for {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
