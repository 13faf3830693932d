"""The one thread that runs whole transactions on the file, and the writes that wait for it."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Concatenate, NamedTuple

import apsw

from .. import visibility
from ..clock import Clock
from ..language import logger
from ..settings import Settings
from ..visibility import Viewer
from . import copies, datafile, waiting
from .connection import UNAVAILABLE as UNAVAILABLE
from .connection import Connection
from .connection import attempt as attempt
from .queries import Db

BUFFER_LIMIT = 20_000
WRITES_PER_COMMIT = 100
LOCK_RETRIES = 30
PAGES_PER_STEP = 256
_URGENT = ContextVar("amber_urgent", default=False)


class _Write(NamedTuple):
    work: Callable[[Db], object]
    kept: waiting.Kept | None = None


class Database:
    def __init__(
        self, path: Path, settings: Callable[[], Settings], clock: Clock, *, is_copy: bool = False
    ) -> None:
        self.path = path
        self.dropped = 0  # writes that found the buffer full
        self.trips = 0  # to the database thread; after any of them, the file may have changed
        self.copies_lock = asyncio.Lock()  # held while an export is made, read or changed
        self.snapshots_lock = asyncio.Lock()  # the same for one snapshot
        self.erasing_lock = asyncio.Lock()
        self._settings, self._clock = settings, clock
        self._thread = ThreadPoolExecutor(1, "amber-db")
        self._connection = Connection(path, settings, is_copy=is_copy)
        self._buffer: deque[_Write] = deque()
        self._kept_work: dict[str, Callable[..., object]] = {}
        self._left_over = False  # writes from before this start have yet to land
        self._urgent = 0
        self._calm = asyncio.Event()
        self._calm.set()

    @property
    def buffered(self) -> int:
        return len(self._buffer)

    @property
    def _needs_several_commits(self) -> bool:
        return self._left_over or len(self._buffer) > WRITES_PER_COMMIT

    @property
    def vectors_error(self) -> str | None:
        return self._connection.vectors_error

    async def read[**P, T](
        self,
        viewer: Viewer | None,
        work: Callable[Concatenate[Db, P], T],
        /,
        *args: P.args,
        **kw: P.kwargs,
    ) -> T:
        """Run `work` with the visible_* views set for `viewer`. With None they are empty."""

        def read(db: Db) -> T:  # type: ignore[return]  # `with db` swallows nothing
            with db:
                self.look(db, viewer)
                return work(db, *args, **kw)

        return await self.run(read)

    async def write[**P, T](
        self,
        viewer: Viewer | None,
        work: Callable[Concatenate[Db, P], T],
        /,
        *args: P.args,
        **kw: P.kwargs,
    ) -> T:
        """As `read`, committing all of its changes or none. Waits out a brief lock."""

        def write(db: Db) -> T:
            with datafile.transaction(db):
                self.look(db, viewer)
                return work(db, *args, **kw)

        return await self.run_patiently(write)

    async def read_ahead[T](self, work: Callable[[Db], T]) -> T:
        """Run `work` after the queued writes, in their transaction, and return before it commits.

        `work` sets its own viewer. If the file cannot be written, it runs without those writes.
        """
        if self._needs_several_commits:
            await self.flush()
        answer: Future[T] = Future()

        def give(db: Db) -> None:
            if not answer.done():
                self.look(db, None)
                result = work(db)
                with suppress(InvalidStateError):  # the caller has stopped waiting
                    answer.set_result(result)

        def run(db: Db) -> None:
            if not self._left_over:
                with suppress(*UNAVAILABLE):
                    self._commit_some(db, then=give)
            if not answer.done():
                with db:
                    give(db)

        def fail(trip: Future[None]) -> None:
            """A commit that fails after the answer leaves its writes queued, for `flush` to meet."""
            if error := trip.exception():
                with suppress(InvalidStateError):
                    answer.set_exception(error)

        self.trips += 1
        self._thread.submit(self._connection.run, run).add_done_callback(fail)
        return await asyncio.wrap_future(answer)

    async def copy_to(self, part: Path) -> None:
        """Copy the file a few pages at a time. SQLite carries writes made meanwhile into the copy."""
        await self.flush()
        blank = await self.run(lambda db: copies.open_blank(self.path, part))
        try:
            backup = await self.run(lambda db: blank.backup("main", db, "main"))
            while not await self.run_patiently(lambda db: backup.step(PAGES_PER_STEP)):
                pass
        finally:
            await asyncio.wrap_future(self._thread.submit(blank.close, True))

    def later[**P](
        self, work: Callable[Concatenate[Db, P], object], /, *args: P.args, **kw: P.kwargs
    ) -> None:
        """Queue a write for the next `flush`."""
        self._queue(_Write(lambda db: work(db, *args, **kw)))

    def on_kept(self, name: str, work: Callable[..., object]) -> None:
        """Have `work(db, **values)` make the writes that are queued by `keep(name, **values)`."""
        self._kept_work[name] = work
        self._left_over = waiting.file_of(self.path).exists()

    def keep(self, name: str, /, **values: object) -> None:
        """As `later`, for a write that must outlast a stop. Its values pass through JSON."""
        kept = (name, json.dumps(values))
        self._queue(_Write(lambda db: self._make_kept(db, kept), kept))

    def _queue(self, write: _Write) -> None:
        if len(self._buffer) < BUFFER_LIMIT:
            self._buffer.append(write)
            return
        if not self.dropped:
            logger.error(
                "%s has been unwritable for too long; new messages are lost", self.path.name
            )
        self.dropped += 1

    async def flush(self, then: Callable[[Db], object] | None = None) -> bool:
        """Commit the queued writes. While the file is unavailable they stay queued.

        `then` runs after them in each transaction, and so shares its commit.
        """
        try:
            while self._left_over:
                await self.run(self._land_some)
            for _ in range(0, len(self._buffer), WRITES_PER_COMMIT):
                await self.run(partial(self._commit_some, then=then))
        except UNAVAILABLE:
            return False
        return True

    async def flush_and_run[T](self, work: Callable[[Db], T], *, then: Callable[[Db], object]) -> T:
        """As `flush` and then `run`, in one trip unless the queue is long."""
        if self._needs_several_commits:
            await self.flush(then)

        def both(db: Db) -> T:
            if self._buffer and not self._left_over:
                with suppress(*UNAVAILABLE):
                    self._commit_some(db, then)
            return work(db)

        return await self.run(both)

    async def run[T](self, work: Callable[[Db], T]) -> T:
        """Run `work` on the database thread, outside any transaction."""
        if not _URGENT.get():
            await self._calm.wait()
        self.trips += 1
        return await asyncio.wrap_future(self._thread.submit(self._connection.run, work))

    async def while_closed[T](self, work: Callable[[], T]) -> T:
        """Run `work` on the database thread with the file closed, as moving it on Windows needs."""

        def closed() -> T:
            self._connection.close()
            return work()

        return await asyncio.wrap_future(self._thread.submit(closed))

    @contextmanager
    def urgently(self) -> Iterator[None]:
        """Hold other work back, so that these steps do not each queue behind one of its commits."""
        token = _URGENT.set(True)
        self._urgent += 1
        self._calm.clear()
        try:
            yield
        finally:
            _URGENT.reset(token)
            self._urgent -= 1
            if not self._urgent:
                self._calm.set()

    def give_way(self) -> None:
        """For a thread busy in Python, which would slow a reply by holding the interpreter."""
        while self._urgent:
            time.sleep(0.005)

    def look(self, db: Db, viewer: Viewer | None) -> None:
        """Change the viewer inside a transaction."""
        if viewer:
            visibility.look(db, viewer, self._settings(), self._clock.now())
        else:
            visibility.SQL.blind.run(db)

    async def close(self) -> None:
        await self.while_closed(self._save_waiting)
        self._thread.shutdown()

    async def run_patiently[T](self, work: Callable[[Db], T]) -> T:
        """As `run`, waiting out a brief lock."""
        for _ in range(LOCK_RETRIES):
            try:
                return await self.run(work)
            except apsw.BusyError:
                await asyncio.sleep(0.1)
        return await self.run(work)

    def _commit_some(self, db: Db, then: Callable[[Db], object] | None) -> None:
        count = min(len(self._buffer), WRITES_PER_COMMIT)
        with datafile.transaction(db):
            for number in range(count):
                self.look(db, None)
                attempt(db, self._buffer[number].work)
            if then:
                then(db)
        for _ in range(count):
            self._buffer.popleft()

    def _make_kept(self, db: Db, kept: waiting.Kept) -> None:
        name, values = kept
        self._kept_work[name](db, **json.loads(values))

    def _land_some(self, db: Db) -> None:
        def land(kept: waiting.Kept) -> None:
            self.look(db, None)
            attempt(db, self._make_kept, kept)

        self._left_over = waiting.land_some(db, self.path, land, WRITES_PER_COMMIT)

    def _save_waiting(self) -> None:
        if kept := [write.kept for write in self._buffer if write.kept]:
            waiting.save(self.path, kept)
        self._buffer.clear()
