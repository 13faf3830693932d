"""How long the page's lists take in a large file: 20 groups, and one memory to 20 messages."""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import apsw

from ..fake_chat import FakeChat

WORDS = "今天 周末 爬山 吃饭 加班 游戏 电影 天气 哈哈 真的 好像 我们 一起 明天 成都 咖啡".split()  # noqa: SIM905
YEAR = 365 * 86400
MEMBERS = """
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000)
INSERT INTO person SELECT i, 'qq', i, 0, 0 FROM n;
INSERT INTO chat (id, platform, kind, external_id) SELECT id, 'qq', 'group', id FROM person WHERE id <= 20;
INSERT INTO member (chat_id, person_id, name) SELECT id % 20 + 1, id, '群友' || id FROM person;
"""
MEMORIES = """
INSERT INTO memory (chat_id, subject_id, said_at, text)
SELECT chat_id, person_id, sent_at, text FROM message WHERE id % 20 = 0
"""


def fill(chat: FakeChat, count: int) -> None:
    dice, start = random.Random(0), chat.clock.now() - YEAR
    rows = (
        (
            dice.randint(1, 2000),
            start + n * YEAR // count,
            f"{''.join(dice.choices(WORDS, k=4))} {n}",
        )
        for n in range(count)
    )
    with closing(apsw.Connection(str(chat.path))) as db, db:
        db.execute(MEMBERS)
        db.executemany(
            "INSERT INTO message (chat_id, person_id, sent_at, text, digest)"
            " VALUES (?1 % 20 + 1, ?1, ?2, ?3, 'done')",
            rows,
        )
        db.execute(MEMORIES)


async def measure(chat: FakeChat) -> None:
    long_ago = {"until": chat.clock.now() - YEAR * 9 // 10}
    for name, arguments in [
        ("overview", {}),
        ("messages", {}),
        ("messages", long_ago),
        ("messages", {"chat": 3, "person": "群友2"}),
        ("messages", {"search": "4242"}),
        ("messages", {"search": "爬山"}),
        ("messages", {"search": "爬山", **long_ago}),
        ("memories", {"state": "current"}),
        ("memories", {"search": "没有这句话"}),
        ("members", {"offset": 1000}),
        ("style/queue", {}),
    ]:
        seconds = []
        for _ in range(5):
            start = time.perf_counter()
            await chat.app.page.call(name, **arguments)
            seconds.append(time.perf_counter() - start)
        print(f"{1000 * statistics.median(seconds):6.1f} ms  {name} {arguments}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the file between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        async with FakeChat(options.keep or Path(scratch)) as chat:
            if not chat.sql("SELECT 1 FROM chat"):
                fill(chat, options.messages)
            await chat.app.catch_up()
            await measure(chat)


if __name__ == "__main__":
    asyncio.run(main())
