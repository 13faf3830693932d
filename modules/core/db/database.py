"""The one connection, and the one thread that runs whole transactions on it."""

import asyncio
import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from pathlib import Path
from typing import Concatenate

import apsw

from .. import visibility
from ..clock import Clock
from ..language import Refusal, logger
from ..settings import Settings
from ..visibility import Viewer
from . import copies, datafile, guards
from .queries import Db

# The file is sound but cannot be used just now: locked by a browser, full, or read-only.
UNAVAILABLE = (
    apsw.BusyError,
    apsw.FullError,
    apsw.ReadOnlyError,
    apsw.IOError,
    apsw.CantOpenError,
)
BUFFER_LIMIT = 20_000
WRITES_PER_COMMIT = 100
LOCK_RETRIES = 30
PAGES_PER_STEP = 256
_URGENT = ContextVar("amber_urgent", default=False)


class Database:
    def __init__(self, path: Path, settings: Callable[[], Settings], clock: Clock) -> None:
        self.path = path
        self.vectors_error: str | None = None  # why sqlite-vec did not load
        self.dropped = 0  # writes that found the buffer full
        self.copies_lock = asyncio.Lock()  # held while snapshots or exports are made or changed
        self.erasing_lock = asyncio.Lock()
        self._settings, self._clock = settings, clock
        self._thread = ThreadPoolExecutor(1, "amber-db")
        self._db: Db | None = None
        self._inode = 0
        self._damage: Refusal | None = None
        self._buffer: deque[Callable[[Db], object]] = deque()
        self._urgent = 0
        self._calm = asyncio.Event()
        self._calm.set()

    @property
    def buffered(self) -> int:
        return len(self._buffer)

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

        return await self._run_patiently(write)

    async def copy_to(self, part: Path) -> None:
        """Copy the file a few pages at a time. SQLite carries writes made meanwhile into the copy."""
        await self.flush()
        blank = await self.run(lambda db: copies.open_blank(self.path, part))
        try:
            backup = await self.run(lambda db: blank.backup("main", db, "main"))
            while not await self._run_patiently(lambda db: backup.step(PAGES_PER_STEP)):
                pass
        finally:
            await asyncio.wrap_future(self._thread.submit(blank.close, True))

    def later[**P](
        self, work: Callable[Concatenate[Db, P], object], /, *args: P.args, **kw: P.kwargs
    ) -> None:
        """Queue a write for the next `flush`."""
        if len(self._buffer) < BUFFER_LIMIT:
            self._buffer.append(lambda db: work(db, *args, **kw))
            return
        if not self.dropped:
            logger.error(
                "%s has been unwritable for too long; new messages are lost", self.path.name
            )
        self.dropped += 1

    async def flush(self) -> bool:
        """Commit the queued writes. While the file is unavailable they stay queued."""
        try:
            for _ in range(0, len(self._buffer), WRITES_PER_COMMIT):
                await self.run(self._commit_some)
        except UNAVAILABLE:
            return False
        return True

    async def run[T](self, work: Callable[[Db], T]) -> T:
        """Run `work` on the database thread, outside any transaction."""
        if not _URGENT.get():
            await self._calm.wait()
        return await asyncio.wrap_future(self._thread.submit(self._run, work))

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
        await asyncio.wrap_future(self._thread.submit(self._disconnect))
        self._thread.shutdown()

    async def _run_patiently[T](self, work: Callable[[Db], T]) -> T:
        for _ in range(LOCK_RETRIES):
            try:
                return await self.run(work)
            except apsw.BusyError:
                await asyncio.sleep(0.1)
        return await self.run(work)

    def _commit_some(self, db: Db) -> None:
        count = min(len(self._buffer), WRITES_PER_COMMIT)
        with datafile.transaction(db):
            for number in range(count):
                self.look(db, None)
                attempt(db, self._buffer[number])
        for _ in range(count):
            self._buffer.popleft()

    def _run[T](self, work: Callable[[Db], T]) -> T:
        if self._damage:
            raise Refusal(*self._damage.words)
        try:
            return _run_mending(self._connection(), work)
        except (apsw.CorruptError, apsw.NotADBError) as error:
            # A damaged keyword index can be rebuilt; anything else must not be written over.
            if getattr(error, "extendedresult", None) == apsw.SQLITE_CORRUPT_VTAB:
                raise
            self._damage = datafile.damaged(self.path, error)
            self._disconnect()
            raise self._damage from error

    def _connection(self) -> Db:
        # Restoring an AstrBot backup swaps the file without telling plugins.
        if self._db and not (self.path.exists() and self.path.stat().st_ino == self._inode):
            self._disconnect()
        # SQLite opens a write-protected file for reading, and does not notice when that is mended.
        if self._db and self._db.readonly("main") and os.access(self.path, os.W_OK):
            self._disconnect()
        if not self._db:
            db = datafile.connect(self.path)
            visibility.install(db, self._settings)
            self.vectors_error = _load_vector_functions(db)
            self._db, self._inode = db, self.path.stat().st_ino
        return self._db

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
            self._db = None


def attempt[**P](
    db: Db, work: Callable[Concatenate[Db, P], object], /, *args: P.args, **kw: P.kwargs
) -> None:
    """Run part of a transaction, so that a fault in it does not undo the rest."""

    def part(db: Db) -> None:
        with db:
            work(db, *args, **kw)

    try:
        _run_mending(db, part)
    except (*UNAVAILABLE, apsw.CorruptError):
        raise
    except Exception:
        logger.exception("A write failed and was skipped")


def _run_mending[T](db: Db, work: Callable[[Db], T]) -> T:
    """A hand edit can store text that is not UTF-8. Mend it when it is met, and start again."""
    while True:
        try:
            return work(db)
        except UnicodeDecodeError as error:
            with db:
                if not guards.mend(db, error.object):
                    raise


def _load_vector_functions(db: Db) -> str | None:
    try:
        # Found, not imported: the package would pull in numpy and the sqlite3 module.
        spec = find_spec("sqlite_vec")
        if not (spec and spec.origin):
            return "sqlite-vec is not installed"
        db.enable_load_extension(True)
        db.load_extension(str(Path(spec.origin).with_name("vec0")))
    except apsw.ExtensionLoadingError as error:
        return str(error)
    finally:
        db.enable_load_extension(False)
    return None
