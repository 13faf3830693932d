"""Embeddings: filled in the background, tied to their model, searched with sqlite-vec."""

import json
import math
import operator
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..core import jobs
from ..core.db.queries import Db, Queries, Row
from ..core.env import Env
from ..core.language import logger
from ..core.models.gateway import ModelError
from .local_model import LocalModel

SQL = Queries("recall/vectors")
JOB = "embedding"
CHARACTERS = 480  # small models refuse more than 512 tokens
CANDIDATES = 300  # picked by their signs, then ranked by their bytes
MEAN_AFTER = 256  # vectors needed to measure a model's mean
GATHER_SECONDS = 20  # new messages wait this long for company
REST_SECONDS = 30  # replies stop waiting for a provider that has just failed
CHECK_SECONDS = 600  # between looks at whether the model has been changed
PROBE = "amber"
_RATE_LIMITED = re.compile(r"\b429\b|rate.?limit|too many requests|限流|频率", re.IGNORECASE)
BUDGET_SHARE = 0.5  # of the daily cap, so that a long backlog cannot starve learning
_read_mean = lru_cache(maxsize=1)(json.loads)


@dataclass(frozen=True)
class Embedded:
    model: str
    vector: Sequence[float]


def _unit(vector: Sequence[float]) -> list[float] | None:
    length = math.hypot(*vector)
    return [x / length for x in vector] if 0 < length < math.inf else None


def _quantise(vector: Sequence[float], mean: Sequence[float] | None) -> bytes | None:
    """Signed bytes, padded to a multiple of eight. None for a vector with no direction."""
    if not (values := _unit(vector)):
        return None
    if mean:
        values = list(map(operator.sub, values, mean))
    if (largest := max(max(values), -min(values))) < 1e-9:
        return None
    scale = 127 / largest
    rounded = map(float.__round__, [x * scale for x in values])
    return array("b", rounded).tobytes() + bytes(-len(values) % 8)


def _space(db: Db, model: str, dimensions: int | None = None) -> Row | None:
    """The space in use, if it is this model's."""
    space = SQL.space.row(db)
    if not space or space["model"] != model or dimensions not in (None, space["dimensions"]):
        return None
    return space | {"mean": _read_mean(space["mean"] or "null")}


def _enter_space(db: Db, model: str, dimensions: int) -> Row:
    if not (space := _space(db, model, dimensions)):
        SQL.add_space.run(db, model=model, dimensions=dimensions)
        return _enter_space(db, model, dimensions)
    return space


def nearest(db: Db, query: Embedded) -> dict[int, float]:
    """Cosines by entry key, highest first."""
    space = _space(db, query.model, len(query.vector))
    if not space or not (packed := _quantise(query.vector, space["mean"])):
        return {}
    bits = SQL.signs.value(db, bytes=packed)
    return dict(SQL.nearest.tuples(db, bytes=packed, bits=bits, limit=CANDIDATES))


def cosines(db: Db, query: Embedded, keys: list[int]) -> dict[int, float]:
    """For those of some entries that have a vector."""
    space = _space(db, query.model, len(query.vector))
    if not space or not (packed := _quantise(query.vector, space["mean"])):
        return {}
    return dict(SQL.cosines.tuples(db, space=space["id"], bytes=packed, keys=keys))


def _store(db: Db, space: Row, rows: list[Row], vectors: dict[int, list[float]]) -> None:
    for row in rows:
        unchanged = SQL.mark.value(db, **row, space=space["id"], characters=CHARACTERS)
        if unchanged and (packed := _quantise(vectors.get(row["key"], ()), space["mean"])):
            SQL.store.run(db, key=row["key"], bytes=packed)
    if not space["mean"]:
        _centre(db, space)


def _centre(db: Db, space: Row) -> None:
    """Many models put every text in one narrow cone, where signs alone tell texts apart badly."""
    sample = SQL.sample.tuples(db)
    if len(sample) < MEAN_AFTER:
        return
    units = {key: _unit(array("b", blob[: space["dimensions"]])) or [] for key, blob in sample}
    mean = [
        round(math.fsum(column) / len(units), 5) for column in zip(*units.values(), strict=True)
    ]
    SQL.set_mean.run(db, space=space["id"], mean=mean)
    for key, unit in units.items():
        if packed := _quantise(unit, mean):
            SQL.store.run(db, key=key, bytes=packed)


class Vectors:
    def __init__(self, env: Env) -> None:
        self._env = env
        self._batch = env.settings.recall.embedding_batch
        self._successes = 0
        self._resting_until = 0
        self._local = LocalModel()
        self._last_seen = ("", 0)  # the model and size of the latest query
        env.jobs.register(JOB, self._fill)

    @property
    def enabled(self) -> bool:
        settings = self._env.settings.recall
        chosen = settings.embedding_folder or settings.embedding_provider
        return bool(chosen) and not self._env.db.vectors_error

    def wake(self, db: Db) -> None:
        """Have new entries embedded soon."""
        if self.enabled:
            jobs.schedule(db, JOB, at=self._env.clock.now() + GATHER_SECONDS)

    async def embed_query(self, text: str) -> Embedded | None:
        """One call under a short deadline; None leaves recall to keywords."""
        env = self._env
        if not self.enabled or env.clock.now() < self._resting_until:
            return None
        try:
            model = self._model()
            (vector,) = await self._embed(
                [text[:CHARACTERS]], env.settings.recall.embedding_timeout
            )
        except ModelError as error:
            logger.warning("Recalling by keywords alone: %s", error)
            self._resting_until = env.clock.now() + REST_SECONDS
            env.db.later(jobs.note_fault, JOB, env.clock.now(), error)
            return None
        if self._last_seen != (model, len(vector)):
            # A provider can be edited while Amber runs, and may change size under one name.
            self._last_seen = (model, len(vector))
            env.db.later(_enter_space, model, len(vector))
            env.db.later(self.wake)
        return Embedded(model, vector)

    def pending(self, db: Db) -> int:
        space = SQL.space.row(db)
        return int(SQL.count_pending.value(db, space=space["id"] if space else 1))

    def _model(self) -> str:
        if folder := self._env.settings.recall.embedding_folder:
            return f"folder {folder}"
        chosen = self._env.settings.recall.embedding_provider
        for provider in self._env.host.providers():
            if provider.kind == "embedding" and provider.id == chosen:
                return f"{provider.id}/{provider.model}"
        raise ModelError(f"AstrBot has no embedding provider with the id {chosen}")

    async def _embed(self, texts: list[str], seconds: float = 60) -> list[list[float]]:
        settings = self._env.settings.recall
        if settings.embedding_folder:
            return await self._local.embed(settings.embedding_folder, texts, seconds)
        return await self._env.models.embed(JOB, settings.embedding_provider, texts, seconds)

    async def _fill(self, _: int) -> int | None:
        batches = 0
        try:
            while self.enabled and await self._fill_batch():
                batches += 1
        except ModelError as error:
            # A job's waits grow with each failure, which a limit met on the way does not deserve.
            if not (batches and _RATE_LIMITED.search(str(error))):
                raise
            return self._env.clock.now() + GATHER_SECONDS
        return self._env.clock.now() + CHECK_SECONDS if self.enabled else None

    async def _fill_batch(self) -> bool:
        """False once nothing is left."""
        db, model = self._env.db, self._model()
        if not (space := await db.read(None, _space, model)):
            # A provider's stated size cannot be trusted, so measure a vector.
            (probe,) = await self._embed([PROBE])
            space = await db.write(None, _enter_space, model, len(probe))
        wanted = {"space": space["id"], "characters": CHARACTERS, "limit": self._batch}
        if not (rows := await db.read(None, SQL.pending.rows, **wanted)):
            return False
        vectors = await self._embed_rows(rows)
        if vectors is not None and model == self._model():
            size = next(map(len, vectors.values()), space["dimensions"])
            await db.write(
                None, lambda db: _store(db, _enter_space(db, model, size), rows, vectors)
            )
        return True

    async def _embed_rows(self, rows: list[Row]) -> dict[int, list[float]] | None:
        """Vectors by key; None to try again with a smaller batch."""
        settings = self._env.settings
        texts = {row["key"]: row["text"] for row in rows if row["wanted"]}
        if not texts:
            return {}
        if not settings.recall.embedding_folder:
            await self._env.models.check_budget(sum(map(len, texts.values())), BUDGET_SHARE)
        if not (vectors := await self._try(list(texts.values()))):
            self._successes = 0
            if len(rows) > 1:
                self._batch = len(rows) // 2
                return None
            if not (vectors := await self._try(list(texts.values()))):
                return {}  # this one text is refused, and is left to keywords
        self._successes += 1
        if self._successes % 20 == 0:
            self._batch = min(self._batch * 2, settings.recall.embedding_batch)
        return dict(zip(texts, vectors, strict=True))

    async def _try(self, texts: list[str]) -> list[list[float]] | None:
        """None if the texts are at fault. It raises if the provider is."""
        try:
            return await self._embed(texts)
        except ModelError as error:
            if _RATE_LIMITED.search(str(error)):
                raise
        try:
            await self._embed([PROBE])
        except ModelError as error:
            if not _RATE_LIMITED.search(str(error)):  # which shows that it is up
                raise
        return None
