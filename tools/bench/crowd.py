"""Every command and tool in a group of 30, and in one of 2,000 who have each been renamed twice.

Both groups have the same lines and memories. Times are wall-clock.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

import apsw

from ..fake_chat import FakeChat
from .data import read_sets
from .scale import LEARNED, Times, reply, time_interfaces, timed
from .speed import MEMBERS, Corpus, add_messages

CROWD, MESSAGES, RENAMES = 2000, 40_000, 2
SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高"
GIVEN = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉萍红鹏辉婷雪浩宇欣怡轩涵睿"
CARDS = ("{}", "{}", "上海-{}", "{}（考研中）", "23级 {} 计算机", "✨{}✨", "{}今天也想下班")


def nickname(rng: random.Random) -> str:
    return rng.choice(CARDS).format(rng.choice(SURNAMES) + "".join(rng.choices(GIVEN, k=2)))


def fill(db: apsw.Connection, corpus: Corpus, members: int) -> None:
    rng = random.Random(0)
    lines = corpus.messages(MESSAGES, 1)
    add_messages(db, [(1, rng.randint(1, members), at, text) for _, _, at, text in lines])
    first, span = lines[0][2], (lines[-1][2] - lines[0][2]) // (RENAMES + 1)
    for person in range(1, members + 1):
        for since in range(first, first + RENAMES * span, span):
            db.execute(
                "INSERT OR IGNORE INTO past_name VALUES (1, ?, ?, ?, ?)",
                (person, nickname(rng), since + span - 1, since),
            )
        db.execute(
            "UPDATE member SET name = ?, named_at = ? WHERE person_id = ?",
            (nickname(rng), first + RENAMES * span, person),
        )


async def measure(corpus: Corpus, folder: Path, members: int) -> Times:
    async with FakeChat(folder, general={"daily_tokens": 0}, data={"daily_snapshots": 0}) as chat:
        with closing(apsw.Connection(str(chat.path))) as db, db:
            fill(db, corpus, members)
        chat.sql(LEARNED)
        await chat.app.catch_up()
        questions, after_joining = corpus.questions(), []
        for number, question in enumerate(questions[-15:]):
            chat.say(f"newcomer{number}", "大家好", group="1")
            after_joining.append(await timed(reply(chat, 1, question)))
        times = await time_interfaces(chat, questions, groups=1)
        return times | {"reply, just after someone joins": statistics.median(after_joining)}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="conversations to draw text from")
    options = parser.parse_args()
    corpus = Corpus([talk for talks in read_sets(options.folder).values() for talk in talks])
    with tempfile.TemporaryDirectory() as scratch:
        few, many = [await measure(corpus, Path(scratch, str(n)), n) for n in (MEMBERS, CROWD)]
    print(f"Slowest first, ms | {MEMBERS} members | {CROWD:,}")
    for name in sorted(many, key=lambda name: -many[name]):
        print(f"{name} | {few[name]:.0f} | {many[name]:.0f}")


if __name__ == "__main__":
    asyncio.run(main())
