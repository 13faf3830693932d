"""Each command's CPU time in one group with a year of talk, the last day of which has 3,000 lines."""

import random
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import apsw

from ...fake_chat import FakeChat
from . import days

MEMBERS, YEAR, DAY = 200, 365 * 86400, 86400
RUNS = 5
COMMANDS = (
    *(
        "/省流",
        "/省流 200",
        "/省流 7天",
        "/省流 1年",
        "/日报",
        "/日报 周",
        "/日报 月",
        "/日程",
        "/日程 1年",
    ),
    *("/群榜", "/群榜 1年", "/群榜 1年 相机", "/群榜 1年 的", "/群榜 1年 哈哈哈"),
    *("/mem links", "/mem links 的", "/mem links 不存在"),
)
# An episode for every 20 lines until yesterday, a plan for every 300, and some lines forgotten.
LEARNED = """
UPDATE message SET digest = 'done' WHERE sent_at < :until;
INSERT INTO memory (id, chat_id, kind, text, began_at, said_at)
SELECT id / 20, 1, 'summary', substr(group_concat(text, '，'), 1, 40), min(sent_at), max(sent_at)
FROM message WHERE digest = 'done' AND id >= 20 GROUP BY id / 20;
INSERT INTO evidence (item, item_id, message_id)
SELECT 'memory', id / 20, id FROM message WHERE digest = 'done' AND id >= 20 AND id % 2;
INSERT INTO memory (chat_id, kind, text, speaker_id, said_at, event_at, expires_at)
SELECT 1, 'plan', text, person_id, sent_at, sent_at + 864000, sent_at + 950400 FROM message WHERE id % 300 = 0;
INSERT INTO profile (chat_id, person_id, field, value)
SELECT 1, id, 'birthday', (id % 12 + 1) || '月' || (id % 28 + 1) || '日' FROM person;
INSERT INTO withholding (id, reason, asked_at) VALUES (1, 'forgotten', 0);
INSERT INTO withheld SELECT id, 1 FROM message WHERE id % 3000 = 7;
"""


def fill(chat: FakeChat, count: int) -> None:
    """Half of the lines are filler. Each of the others is made of two halves, and so is new."""
    rng, now = random.Random(0), chat.clock.now()
    said = [line["text"] for line in days.day("day_a")["messages"] if not line.get("filler")]
    filler = days.filler_pool("day_a")
    times = [now - rng.randrange(DAY, YEAR) for _ in range(count - days.LINES)]
    times += [now - rng.randrange(1, DAY) for _ in range(days.LINES)]
    rows = []
    for number, at in enumerate(sorted(times), 1):
        first, second = rng.choices(said, k=2)
        text = first[: len(first) // 2] + second[len(second) // 2 :]
        if "/" in first:
            text = f"{first}{number}"
        quoted = number - rng.randint(1, 9) if number > 9 and rng.random() < 0.1 else None
        person = min(int(rng.expovariate(1 / 30)) + 1, MEMBERS)
        rows.append((number, person, at, rng.choice([text, rng.choice(filler)]), quoted))
    with closing(apsw.Connection(str(chat.path))) as db, db:
        members = [(number, now) for number in range(1, MEMBERS + 1)]
        db.execute(
            "INSERT INTO chat (id, platform, kind, external_id) VALUES (1, 'qq', 'group', 'g1')"
        )
        db.executemany(
            "INSERT INTO person (id, platform, external_id) VALUES (?1, 'qq', ?1)",
            [member[:1] for member in members],
        )
        db.executemany(
            "INSERT INTO member (chat_id, person_id, name, seen_at) VALUES (1, ?1, '群友' || ?1, ?2)",
            members,
        )
        db.executemany(
            "INSERT INTO message (id, chat_id, person_id, sent_at, text, reply_to) VALUES (?, 1, ?, ?, ?, ?)",
            rows,
        )
        db.execute(LEARNED, {"until": now - DAY})


async def measure(count: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        chat = FakeChat((keep or Path(folder)) / str(count), digest={"enabled": False})
        built = chat.path.exists()
        async with chat:
            if not built:
                fill(chat, count)
            await chat.app.catch_up()
            for command in COMMANDS:
                times = []
                for _ in range(RUNS):
                    chat.clock.advance(minutes=1)
                    before = time.process_time()
                    answer = await chat.command("visitor", command)
                    times.append(1000 * (time.process_time() - before))
                print(
                    f"{command}: {statistics.median(times):.0f} ms, {len(answer.splitlines())} lines"
                )
