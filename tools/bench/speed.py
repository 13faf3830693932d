"""Recall's CPU time beside one global FAISS index plus FTS5, and what its vectors give up.

The messages are recombined from the clauses of a folder of conversations; the questions are its own.
"""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import apsw
import faiss
import numpy as np
import regex

from modules.core.db.queries import ROOT
from modules.core.visibility import Viewer
from modules.recall import vectors
from modules.recall.recall import Ask

from ..fake_chat import FakeChat
from .data import Json, read_sets
from .recall.baselines import fuse, jieba_words
from .recall.embeddings import Embeddings
from .recall.replay import replayed

DIMENSIONS = 1024
QUESTIONS = 200
MEMBERS = 30  # in each chat
CHINESE_SHARE = 0.7
TOKENIZER_MEMORY = """
import psutil
from modules.core.text.tokens import count_tokens
before = psutil.Process().memory_info().rss
count_tokens("amber")
print(round((psutil.Process().memory_info().rss - before) / 1e6))
"""


class Corpus:
    def __init__(self, talks: list[Json]) -> None:
        self._clauses: dict[bool, list[str]] = {True: [], False: []}
        self._questions: dict[bool, list[str]] = {True: [], False: []}
        for talk in talks:
            chinese = talk["lang"] == "zh"
            self._questions[chinese] += [asked["question"] for asked in talk["questions"]]
            for line in talk["messages"]:
                self._clauses[chinese] += regex.findall(r"[^，。！？,.!?]{2,}.?", line["text"])

    def messages(self, count: int, chats: int) -> list[tuple[int, int, int, str]]:
        """Chat, person, time and text. A chat's own messages depend only on its number."""
        rows = []
        for chat in range(1, chats + 1):
            rng, at = random.Random(chat), 1_700_000_000
            for _ in range(count // chats):
                at += rng.randint(1, 90) if rng.random() > 0.04 else 3600
                clauses = rng.choices(
                    self._clauses[rng.random() < CHINESE_SHARE], k=rng.randint(1, 3)
                )
                rows.append(
                    (chat, (chat - 1) * MEMBERS + rng.randint(1, MEMBERS), at, "".join(clauses))
                )
        return sorted(rows, key=lambda row: row[2])

    def questions(self) -> list[str]:
        rng = random.Random(0)
        return [rng.choice(self._questions[rng.random() < CHINESE_SHARE]) for _ in range(QUESTIONS)]


def random_vectors(count: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((count, DIMENSIONS), "f4")


@asynccontextmanager
async def amber(corpus: Corpus, folder: Path, count: int, chats: int) -> AsyncIterator[FakeChat]:
    """Amber indexes the text itself. The vectors are written straight into the file."""
    chat = FakeChat(folder / f"{count}-{chats}", recall={"embedding_provider": "embed"})
    chat.host.embedder = lambda texts: random_vectors(1, len(chat.host.embedded)).tolist()
    built = chat.path.exists()
    async with chat:
        if not built:
            with closing(apsw.Connection(str(chat.path))) as db:
                with db:
                    add_messages(db, corpus.messages(count, chats))
                start = time.process_time()
                await chat.app.catch_up()
                rate = count / (time.process_time() - start)
                print(f"Indexed {count:,} messages in {chats} chats, {rate:,.0f} a second of CPU")
                with db:
                    add_vectors(db)
        yield chat


def add_messages(db: apsw.Connection, rows: list[tuple[int, int, int, str]]) -> None:
    members = sorted({row[:2] for row in rows})
    platform_ids = random.Random(0).sample(range(2**31), len(rows))  # as OneBot's are
    db.executemany(
        "INSERT INTO chat (id, platform, kind, external_id) VALUES (?1, 'qq', 'group', ?1)",
        sorted({row[:1] for row in members}),
    )
    db.executemany(
        "INSERT INTO person (id, platform, external_id) VALUES (?1, 'qq', ?1)",
        [m[1:] for m in members],
    )
    db.executemany(
        "INSERT INTO member (chat_id, person_id, name) VALUES (?1, ?2, '群友' || ?2)", members
    )
    db.executemany(
        "INSERT INTO message (chat_id, person_id, sent_at, text, external_id, digest)"
        " VALUES (?, ?, ?, ?, ?, 'done')",
        [(*row, str(id_)) for row, id_ in zip(rows, platform_ids, strict=True)],
    )


def add_vectors(db: apsw.Connection) -> None:
    mean = json.dumps([0.0001] * DIMENSIONS)
    db.execute("INSERT INTO vector_space VALUES (1, 'embed/toy', ?, ?)", (DIMENSIONS, mean))
    db.execute("UPDATE entry SET space = 1")
    keys = [key for (key,) in db.execute("SELECT key FROM entry ORDER BY said_at")]
    for first in range(0, len(keys), 10_000):
        some = keys[first : first + 10_000]
        values = (random_vectors(len(some), first) * 30).clip(-127, 127).astype("i1")
        signs = np.packbits(values > 0, axis=1, bitorder="little")
        db.executemany(
            "INSERT INTO vector VALUES (?, ?)", zip(some, map(bytes, values), strict=True)
        )
        db.executemany(
            "INSERT INTO vector_signs VALUES (?, ?)", zip(some, map(bytes, signs), strict=True)
        )


class Baseline:
    """All in memory, with 50 results from each list."""

    def __init__(self, rows: list[tuple[int, int, int, str]]) -> None:
        faiss.omp_set_num_threads(1)
        self._rows = rows
        self._index = faiss.IndexFlatIP(DIMENSIONS)
        self._index.add(random_vectors(len(rows), 0))
        self._db = apsw.Connection(":memory:")
        self._db.execute(
            "CREATE VIRTUAL TABLE doc USING fts5 (words); CREATE TABLE place (id INTEGER PRIMARY KEY, chat)"
        )
        with self._db:
            self._db.executemany(
                "INSERT INTO doc (rowid, words) VALUES (?, ?); INSERT INTO place VALUES (?, ?)",
                ((n, " ".join(jieba_words(row[3])), n, row[0]) for n, row in enumerate(rows)),
            )

    def search(self, chat: int, question: str) -> list[str]:
        _, (near,) = self._index.search(random_vectors(1, len(question)), 200)
        match = " OR ".join(f'"{word}"' for word in dict.fromkeys(jieba_words(question)))
        worded = self._db.execute(
            "SELECT id FROM doc CROSS JOIN place ON id = doc.rowid"
            " WHERE doc MATCH ? AND chat = ? ORDER BY bm25(doc) LIMIT 50",
            (match or '""', chat),
        )
        own = [row for row in near.tolist() if self._rows[row][0] == chat]
        return [self._rows[row][3] for row in fuse(own[:50], [row for (row,) in worded])[:50]]


async def timed_recall(chat: FakeChat, chat_id: int, question: str) -> float:
    """Everything from the question to the lines."""
    start = time.process_time()
    ask = Ask(question, 2000, (chat_id - 1) * MEMBERS + 1)
    await chat.app.parts.recall.search(Viewer(chat_id), ask)
    return time.process_time() - start


def summary(seconds: list[float]) -> str:
    p95 = statistics.quantiles(seconds, n=20)[-1]
    return f"median {1000 * statistics.median(seconds):.1f} ms, p95 {1000 * p95:.1f} ms"


def ratio(first: list[float], second: list[float]) -> str:
    return f"{statistics.median(first) / statistics.median(second):.2f}x"


async def against_baseline(corpus: Corpus, folder: Path, chats: int) -> None:
    baseline, ours, theirs = Baseline(corpus.messages(100_000, chats)), [], []
    async with amber(corpus, folder, 100_000, chats) as chat:
        for number, question in enumerate(corpus.questions()):
            ours.append(await timed_recall(chat, number % chats + 1, question))
            start = time.process_time()
            baseline.search(number % chats + 1, question)
            theirs.append(time.process_time() - start)
    print(f"100,000 messages in {chats} chats: Amber {summary(ours)}; baseline {summary(theirs)}")
    print(f"  {ratio(theirs, ours)} as fast as the baseline")


async def as_the_file_grows(corpus: Corpus, folder: Path) -> None:
    small, large = [], []
    async with (
        amber(corpus, folder, 100_000, 50) as one,
        amber(corpus, folder, 1_000_000, 500) as two,
    ):
        for question in corpus.questions():
            small.append(await timed_recall(one, 25, question))
            large.append(await timed_recall(two, 25, question))
    print(f"One chat of 2,000: in 100,000 {summary(small)}; in 1,000,000 {summary(large)}")
    print(f"  {ratio(large, small)} the time")


async def against_exact_search(talks: list[Json], embeddings: Embeddings) -> None:
    """All of the conversations make one chat."""
    lines = {line["text"]: line for talk in talks for line in talk["messages"]}
    merged = [line | {"id": str(n), "reply_to": []} for n, line in enumerate(lines.values())]
    asked = [asked["question"] for talk in talks for asked in talk["questions"]][::5]
    async with replayed({"messages": merged}, embeddings) as chat:
        stored = chat.sql(
            "SELECT key, text FROM vector JOIN entry USING (key) JOIN message m ON m.id = item_id"
        )
        ((mean,),) = chat.sql("SELECT mean FROM vector_space")
        keys, queries = np.array([key for key, _ in stored]), unit(embeddings(asked))
        exact = unit(embeddings(text[: vectors.CHARACTERS] for _, text in stored))
        found = [
            list(
                await chat.env.db.read(Viewer(1), vectors.nearest, vectors.Embedded("embed/toy", q))
            )
            for q in queries.tolist()
        ]
    for name, centre in (("centred, as Amber ranks", np.array(json.loads(mean))), ("uncentred", 0)):
        nearest = keys[np.argsort(-unit(queries - centre) @ unit(exact - centre).T)[:, :10]]
        shares = [
            np.mean([np.isin(true, got[:depth]) for true, got in zip(nearest, found, strict=True)])
            for depth in (10, None)
        ]
        print(
            f"Exact top 10 of {len(keys):,} vectors, {name}: "
            f"{shares[0]:.3f} in Amber's top 10, {shares[1]:.3f} among its candidates"
        )


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", help="a sentence-transformers folder or name")
    parser.add_argument(
        "--cache", type=Path, default=Path(".venv/embeddings"), help="for its vectors"
    )
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to keep the files between runs"
    )
    parser.add_argument("--million", action="store_true", help="also build a file of 2 GB")
    options = parser.parse_args()
    talks = [talk for talks in read_sets(options.folder).values() for talk in talks]
    corpus = Corpus(talks)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        for chats in (50, 1):
            await against_baseline(corpus, folder, chats)
        if options.million:
            await as_the_file_grows(corpus, folder)
    if options.model:
        with_questions = [talk for talk in talks if talk["questions"]]
        await against_exact_search(with_questions, Embeddings(options.model, options.cache))
    added = subprocess.check_output([sys.executable, "-c", TOKENIZER_MEMORY], cwd=ROOT, text=True)
    print(f"The tokenizer adds {added.strip()} MB")


if __name__ == "__main__":
    asyncio.run(main())
