"""Conversations with questions, loaded into the real plugin, and their embeddings."""

import hashlib
import json
import tempfile
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import apsw
import numpy as np

from ..fake_chat import FakeChat

type Json = dict[str, Any]


def read_sets(folder: Path) -> dict[str, list[Json]]:
    """Each file's conversations, one a line."""
    return {
        path.stem: [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        for path in sorted(folder.glob("*.jsonl"))
    }


def is_held_out(number: int) -> bool:
    """Every second conversation of a file is kept out of fitting."""
    return number % 2 == 1


class Embeddings:
    """A sentence-transformers model, which is loaded only for texts that the cache lacks."""

    def __init__(self, model: str, cache: Path) -> None:
        self._name = model
        cache.mkdir(parents=True, exist_ok=True)
        self._db = apsw.Connection(
            str(cache / f"{hashlib.sha256(model.encode()).hexdigest()[:12]}.db")
        )
        self._db.set_busy_timeout(60_000)
        self._db.execute("CREATE TABLE IF NOT EXISTS vector (text PRIMARY KEY, floats)")

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(self._name)

    def __call__(self, texts: Iterable[str]) -> np.ndarray:
        texts = list(texts)
        query = "SELECT text, floats FROM vector WHERE text IN (SELECT value FROM json_each(?))"
        found = dict(self._db.execute(query, [json.dumps(texts)]))
        if missing := sorted(set(texts) - found.keys()):
            vectors = self._model.encode(missing).astype("f4")
            found |= (new := {text: v.tobytes() for text, v in zip(missing, vectors, strict=True)})
            with self._db:
                self._db.executemany("REPLACE INTO vector VALUES (?, ?)", new.items())
        return np.array([np.frombuffer(found[text], "f4") for text in texts])


@asynccontextmanager
async def replayed(conversation: Json, embeddings: Embeddings | None) -> AsyncIterator[FakeChat]:
    """A group that has had this conversation, a day later, with an empty recent window."""
    config = {"embedding_provider": "embed", "embedding_batch": 256} if embeddings else {}
    with tempfile.TemporaryDirectory() as folder:
        async with FakeChat(Path(folder), recall=config, general={"daily_tokens": 0}) as chat:
            if embeddings:
                chat.host.embedder = lambda texts: embeddings(texts).tolist()
            for line in conversation["messages"]:
                chat.clock.set(line["time"])
                quoted = next(iter(line.get("reply_to") or []), None)
                chat.app.observe(
                    chat.message(
                        line["speaker"], line["text"], external_id=line["id"], reply_to=quoted
                    )
                )
                if chat.env.db.buffered > 1000:
                    await chat.app.catch_up()
            chat.app.reset(chat.message("visitor", ""))
            await chat.app.catch_up()
            await chat.settle(days=1)
            yield chat
            # Amber would go on by keywords, and the figures would be mislabelled.
            if faults := chat.sql("SELECT error FROM fault WHERE name = 'embedding'"):
                raise RuntimeError(faults)
