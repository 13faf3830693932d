"""How long a request to forget takes, for a member who has said a lot."""

import argparse
import asyncio
import random
import re
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import apsw

from tools.bench.data import read_sets
from tools.fake_chat import FakeChat

LINES, MEMORIES = 50_000, 3_000
ROUNDS = 5
SETS = ["lifebench", "memdaily", "diaasq", "teamchat", "realtalk"]
CUES = "工资 收入 省钱 房子 旅游 聚餐 纠结 加班"
REQUESTS = [
    "我的工资",
    "我的地址",
    "我的病",
    "我的电话",
    "我妈的病",
    "我氪金的事",
    "我的工作",
    "创新法治研讨会",
    "my holiday plans",
    "my job",
    "我的工资和住址",
    "我的工资、住址、电话、生日、年龄、体重、身高、宠物",
]


async def fill(chat: FakeChat, texts: list[str]) -> None:
    chat.say("u", "我一个月挣八千")
    await chat.app.catch_up()
    rng, now = random.Random(0), chat.clock.now()
    with closing(apsw.Connection(str(chat.path))) as db:
        db.set_busy_timeout(5000)
        with db:
            db.executemany(
                "INSERT INTO message (chat_id, person_id, sent_at, text, digest)"
                " VALUES (1, 1, ?, ?, 'done')",
                [(now - 600 * age, rng.choice(texts)) for age in range(LINES, 0, -1)],
            )
            db.executemany(
                "INSERT INTO memory (chat_id, kind, subject_id, speaker_id, said_at, text, cues)"
                " VALUES (1, 'fact', 1, 1, ?, ?, ?)",
                [(now - 10_000 * age, rng.choice(texts)[:40], CUES) for age in range(MEMORIES)],
            )
    await chat.app.catch_up()


async def timed(chat: FakeChat, words: str) -> tuple[float, int]:
    """The CPU time of the whole command, and the lines that it took. It is then undone."""
    start = time.process_time()
    answer = await chat.command("u", f"/mem forget {words} --yes")
    seconds = time.process_time() - start
    ((lines,),) = chat.sql("SELECT count(*) FROM withheld")
    if request := re.search(r"恢复 (f\d+)", answer):
        await chat.command("u", f"/mem restore {request[1]}")
        await chat.app.catch_up()
    return seconds, lines


async def measure(texts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with FakeChat(Path(folder), dream={"enabled": False}) as chat:
            await fill(chat, texts)
            rounds = [[await timed(chat, words) for words in REQUESTS] for _ in range(ROUNDS)]
    for words, runs in zip(REQUESTS, zip(*rounds, strict=True), strict=True):
        times = [1000 * seconds for seconds, _ in runs]
        print(
            f"median {statistics.median(times):.0f} ms, first {times[0]:.0f} ms, "
            f"{runs[0][1]} lines: {words}"
        )


def main() -> None:
    parser = argparse.ArgumentParser("bench forgetting.speed", description=__doc__)
    parser.add_argument("folder", type=Path, help="of conversations, as for bench recall")
    sets = read_sets(parser.parse_args().folder)
    talks = [talk for name in SETS for talk in sets[name]]
    asyncio.run(measure([line["text"] for talk in talks for line in talk["messages"]]))


if __name__ == "__main__":
    main()
