"""How long the dream and the graph hold the database thread: python -m tools.bench.dream"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from modules.core.names import Names
from modules.core.visibility import Viewer
from modules.recall import graph_recall
from tools.fake_chat import FakeChat

SIZE = 100_000
FILL = """
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
INSERT INTO memory (chat_id, kind, text, subject_id, speaker_id, source, said_at)
SELECT 1, iif(i % 3, 'event', 'fact'), iif(i % 5, '', '昨天') || '去了地点' || i,
       nullif(i % 21, 0), 1 + i % 20, 'digest', ?2 - i * 600 FROM n;
INSERT INTO node (id, chat_id, label, name, person_id)
SELECT id, 1, 'Location', 'place ' || id, iif(id <= 20, id, NULL) FROM memory WHERE id <= 20000;
INSERT INTO edge (chat_id, source_id, target_id, relation, memory_id)
SELECT 1, 1 + id % 20, iif(id % 10, 21 + id * 7 % 19980, 100), 'visits', id FROM memory;
DELETE FROM dirty;
"""


def show(title: str, seconds: list[float]) -> None:
    median, longest = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{title}: {len(seconds)} transactions, median {median:.1f} ms, longest {longest:.0f} ms")


async def measure(chat: FakeChat) -> None:
    """One group of 20 members, with SIZE memories and as many edges."""
    for member in range(20):
        chat.say(f"member{member}", "[图片]")
    await chat.app.catch_up()
    chat.sql(FILL.replace("?1", str(SIZE)).replace("?2", str(chat.clock.now())))
    held: list[float] = []
    run = chat.env.db.run

    async def timed_run(work):
        def timed(db):
            start = time.thread_time()
            try:
                return work(db)
            finally:
                held.append(time.thread_time() - start)

        return await run(timed)

    def related(db, text):
        ask = {"text": text, "people": [1], "tokens": 600}
        return graph_recall.related(db, chat.env, Names(db), **ask)

    chat.env.db.run = timed_run
    for place in range(100, 200):
        await chat.env.db.read(Viewer(1), related, f"who visits place {place}?")
    show("graph for a reply", held)
    for night in ("first night", "second night"):
        held.clear()
        report = await chat.app.parts.dream.run_now(1)
        show(night, held)
        print(f"  {sum(held):.1f} s in all, {dict(report.tally)}")


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with FakeChat(Path(folder)) as chat:
            await measure(chat)


if __name__ == "__main__":
    asyncio.run(main())
