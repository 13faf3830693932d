"""Every command, tool and job on a small file and a large one, and replies while the jobs run.

Times are wall-clock, waits for the disk included. The large file has ten groups of equal size.
"""

import argparse
import asyncio
import gc
import itertools
import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from modules import commands, tools

from ..fake_chat import ADMIN, FakeChat
from .data import read_sets
from .speed import MEMBERS, Corpus, amber, random_vectors

GROUPS, SMALL = 10, 2000
# What years of learning would leave: a memory for every 20 messages, and a link for each.
LEARNED = """
BEGIN;
INSERT INTO memory (id, chat_id, text, subject_id, speaker_id, said_at, source, confidence, dreamed)
SELECT id, chat_id, substr(text, 1, 40), person_id, person_id, sent_at, 'digest', 0.8, 63
FROM message WHERE id % 20 = 0;
INSERT INTO evidence (item, item_id, message_id) SELECT 'memory', id, id FROM memory;
INSERT INTO node (id, chat_id, label, name, person_id) SELECT person_id, chat_id, 'Person', name, person_id FROM member;
INSERT INTO node (id, chat_id, label, name) SELECT id + 10000, chat_id, 'Topic', substr(text, 1, 4) FROM memory;
INSERT INTO edge (chat_id, source_id, target_id, relation, speaker_id, memory_id, said_at)
SELECT chat_id, subject_id, id + 10000, '喜欢', speaker_id, id, said_at FROM memory;
INSERT INTO profile (chat_id, person_id, field, value, said_at, ended_at)
SELECT chat_id, subject_id, 'interests', substr(text, 1, 6), said_at, nullif(id % 3000 > 0, 0) * said_at
FROM memory WHERE id % 100 = 0;
INSERT INTO impression (chat_id, person_id, relationship, text) SELECT chat_id, person_id, 'friend', name FROM member;
INSERT INTO expression (chat_id, situation, style, said_at)
SELECT chat_id, substr(text, 1, 8), substr(text, 9, 8) || id, said_at FROM memory WHERE id % 200 = 0;
INSERT OR IGNORE INTO jargon (chat_id, term, meaning, said_at)
SELECT chat_id, substr(text, 1, 3), text, said_at FROM memory WHERE id % 400 = 0;
UPDATE expression SET review = 'checked';
UPDATE jargon SET review = 'checked';
COMMIT;
"""
JOBS = ("mem dream", "mem backup", "mem export", "mem doctor", "mem doctor rebuild")
ARGUMENTS = {
    "query": "手机 拍照",
    "text": "手机",
    "content": "喜欢拍照",
    "memory_id": 20,
    "correction": "不喜欢",
}

type Times = dict[str, float]


async def timed(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - start)


async def reply(chat: FakeChat, group: int, question: str) -> None:
    message = chat.say(str((group - 1) * MEMBERS + 1), question, group=str(group), to_bot=True)
    await chat.app.prepare(message, "{Impression}", [])


async def time_interfaces(chat: FakeChat, questions: list[str], *, groups: int) -> Times:
    times = {"start": await timed(chat.restart())}
    replies = [await timed(reply(chat, n % groups + 1, q)) for n, q in enumerate(questions[:30])]
    times |= {"reply": statistics.median(replies), "the first reply": replies[0]}
    chat.clock.seconds = chat.sql(
        "SELECT sent_at FROM message WHERE id = (SELECT max(id) / 2 FROM message)"
    )[0][0]
    times["reply: what happened last month?"] = await timed(reply(chat, 1, "上个月聊了什么？"))
    chat.clock.set("2026-03-04 13:00")
    for command in commands.ALL:
        if command.name not in (*JOBS, "mem optout"):
            words = (
                "手机 拍照" if "<words>" in command.arguments else "20" * ("<" in command.arguments)
            )
            for place, user, group in (("group", "1", "1"), ("private", ADMIN, "")):
                asked = chat.command(user, f"/{command.name} {words}", group=group, is_admin=True)
                times[f"/{command.name} ({place})"] = await timed(asked)
    message = chat.say("1", "我喜欢拍照", group="1")
    for tool in tools.ALL:
        times[tool.name] = await timed(chat.tool(message, tool.name, **ARGUMENTS))
    times["digest"] = await timed(chat.command(ADMIN, "/mem digest", group="1"))
    return times


class Stalls:
    """The event loop's longest wait, with and without the pauses of Python's garbage collector."""

    def __init__(self) -> None:
        self.longest = self.longest_without_collector = 0.0
        self._collections: list[float] = []  # when each began and ended, in turn

    async def watch(self) -> None:
        gc.callbacks.append(self._on_collection)
        try:
            while True:
                start = time.perf_counter()
                await asyncio.sleep(0.002)
                self._note(start, time.perf_counter())
        finally:
            gc.callbacks.remove(self._on_collection)

    def _on_collection(self, *_: object) -> None:
        self._collections.append(time.perf_counter())

    def _note(self, start: float, end: float) -> None:
        """The loop may wake before the collecting thread has told of the end."""
        times = self._collections.copy()
        del self._collections[: len(times) // 2 * 2]
        spans = itertools.zip_longest(times[::2], times[1::2], fillvalue=end)
        collecting = sum(max(min(until, end) - max(since, start), 0) for since, until in spans)
        self.longest = max(self.longest, 1000 * (end - start) - 2)
        own = 1000 * (end - start - collecting) - 2
        self.longest_without_collector = max(self.longest_without_collector, own)


async def during(chat: FakeChat, questions: list[str], work: Awaitable[object]) -> str:
    """Replies, and the event loop's longest stall, for as long as `work` takes."""
    job, replies, stalls = asyncio.ensure_future(timed(work)), [], Stalls()
    watcher = asyncio.create_task(stalls.watch())
    for number, question in enumerate(itertools.cycle(questions)):
        group = number % (GROUPS - 1) + 1  # the last group is the one erased from
        replies.append(await timed(reply(chat, group, question)))
        if job.done() and number:
            break
        await asyncio.sleep(0.1)
    watcher.cancel()
    p95 = statistics.quantiles(replies, n=20, method="inclusive")[-1]
    figures = statistics.median(replies), p95, stalls.longest, stalls.longest_without_collector
    return " | ".join([f"{job.result() / 1000:.1f} s", *(f"{ms:.0f}" for ms in figures)])


def maintenance(chat: FakeChat, history: Path) -> dict[str, Callable[[], Awaitable[object]]]:
    async def command(text: str) -> None:
        await chat.command(ADMIN, text, group="")
        await asyncio.gather(*await chat.app.tick())
        await chat.app.catch_up()

    async def embed_again() -> None:
        chat.host.provider_list[1] = replace(chat.host.provider_list[1], model="another")
        await chat.env.db.write(None, chat.app.parts.recall.vectors.wake)
        chat.clock.advance(minutes=1)
        await asyncio.wait(await chat.app.tick(), timeout=20)
        await chat.env.jobs.stop()

    return {
        "Idle": lambda: asyncio.sleep(15),
        "Dream": lambda: command("/mem dream"),
        "Doctor": lambda: command("/mem doctor"),
        "Erasing a person": lambda: command(f"/osn del {GROUPS * MEMBERS} --yes"),
        "Snapshot": lambda: command("/mem backup"),
        "Export": lambda: command("/mem export --all"),
        "Import of 20,000": lambda: command(f"/mem import {history} --group 999 --yes"),
        "Re-embedding, first 20 s": embed_again,
    }


async def measure(corpus: Corpus, kept: Path, scratch: Path, count: int) -> Times:
    learned = kept / f"learned-{count}.db"
    if not learned.exists():
        async with amber(corpus, scratch, count, GROUPS) as chat:
            chat.sql(LEARNED)
            await chat.app.catch_up()
            chat.sql("UPDATE entry SET space = 1 WHERE space = 0")
        shutil.move(chat.path, learned)
    config = {
        "recall": {"embedding_provider": "embed"},
        "general": {"daily_tokens": 0},
        "data": {"daily_snapshots": 0},
    }
    chat = FakeChat(scratch / f"run-{count}", **config)
    chat.host.embedder = lambda texts: random_vectors(len(texts), len(texts[0])).tolist()
    chat.path.parent.mkdir(parents=True)
    shutil.copy(learned, chat.path)
    history = scratch / "history.jsonl"
    rows = (
        {"speaker": str(who), "time": at, "text": text}
        for _, who, at, text in corpus.messages(20_000, 1)
    )
    history.write_text("\n".join(map(json.dumps, rows)))
    async with chat:
        times = await time_interfaces(chat, corpus.questions(), groups=GROUPS)
        if count > SMALL:
            print(f"{count:,} messages, {chat.path.stat().st_size / 1e6:,.0f} MB")
            print("During | Takes | Reply median, ms | p95 | Longest stall | Without collections")
            for name, work in maintenance(chat, history).items():
                print(f"{name} | {await during(chat, corpus.questions(), work())}", flush=True)
    return times


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="conversations to draw text from")
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to keep the files between runs"
    )
    options = parser.parse_args()
    corpus = Corpus([talk for talks in read_sets(options.folder).values() for talk in talks])
    with tempfile.TemporaryDirectory() as scratch:
        small, large = [
            await measure(corpus, options.keep or Path(scratch), Path(scratch), count)
            for count in (SMALL, options.messages)
        ]
    print(f"\nSlowest first, ms | {SMALL:,} messages | {options.messages:,}")
    for name in sorted(large, key=lambda name: -large[name]):
        print(f"{name} | {small[name]:.0f} | {large[name]:.0f}")


if __name__ == "__main__":
    asyncio.run(main())
