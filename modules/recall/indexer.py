"""When the index is brought up to date: before it is read, and otherwise several rows at a time."""

from ..core.db.database import UNAVAILABLE, attempt
from ..core.db.datafile import transaction
from ..core.db.queries import Db
from ..core.env import Env
from . import index
from .vectors import Vectors

# Indexing one row costs a commit about as much as indexing this many. A reply indexes those that wait.
WORTHWHILE_ROWS = 10
LONGEST_WAIT = 10  # seconds


class Indexer:
    def __init__(self, env: Env, vectors: Vectors) -> None:
        self._env, self._vectors = env, vectors
        self._synced_at = 0

    async def refresh(self) -> None:
        """Commit what is queued, and index it unless that would take long."""
        if await self._env.db.flush_and_run(self._has_short_queue, then=self.along):
            await self._one_batch()

    async def catch_up(self) -> None:
        """Commit and index everything that is new."""
        while await self._env.db.flush(then=self.along) and await self._one_batch():
            pass

    def along(self, db: Db) -> None:
        """In the transaction of some other work, which a fault here must not undo.

        A longer queue, as in an import, would only hold that work up, and is left to `catch_up`.
        """
        if self._has_short_queue(db):
            attempt(db, self._sync)

    def along_if_due(self, db: Db) -> None:
        if self.is_due(db):
            self.along(db)

    def is_due(self, db: Db) -> bool:
        waiting = index.SQL.count_dirty.value(db, limit=WORTHWHILE_ROWS)
        is_recent = 0 <= self._env.clock.now() - self._synced_at < LONGEST_WAIT
        return bool(waiting == WORTHWHILE_ROWS or (waiting and not is_recent))

    def _has_short_queue(self, db: Db) -> bool:
        return bool(0 < index.SQL.count_dirty.value(db, limit=index.BATCH) < index.BATCH)

    async def _one_batch(self) -> bool:
        """True if there may be more."""

        def sync(db: Db) -> bool:
            if not index.SQL.count_dirty.value(db, limit=1):
                return False
            with transaction(db):
                return self._sync(db)

        try:
            return await self._env.db.run(sync)
        except UNAVAILABLE:
            return False

    def _sync(self, db: Db) -> bool:
        self._synced_at = self._env.clock.now()
        self._vectors.wake(db)
        return index.sync(db, self._synced_at) == index.BATCH
