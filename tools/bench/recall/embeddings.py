"""A local embedding model for the benchmarks, with a cache of its vectors."""

import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import apsw
import numpy as np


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
