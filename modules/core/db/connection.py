"""The connection to amber.db: opened when needed, and mended where that loses nothing."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Concatenate

import apsw

from .. import visibility
from ..language import logger
from ..settings import Settings
from . import copies, datafile, derived, guards, handles
from .datafile import Lost
from .queries import Db

# The file is sound but cannot be used just now: locked by a browser, full, or read-only.
UNAVAILABLE = (
    apsw.BusyError,
    apsw.FullError,
    apsw.ReadOnlyError,
    apsw.IOError,
    apsw.CantOpenError,
)


class Connection:
    """Used on the database thread only."""

    def __init__(self, path: Path, settings: Callable[[], Settings], *, is_copy: bool) -> None:
        self.vectors_error: str | None = None  # why sqlite-vec did not load
        self._path, self._settings, self._is_copy = path, settings, is_copy
        self._db: Db | None = None
        self._inode = 0
        self._lost: Lost | None = None

    def run[T](self, work: Callable[[Db], T]) -> T:
        try:
            return self._run_past_index_damage(work)
        except apsw.CantOpenError:
            self.close()  # as after a browser has switched the file to a write-ahead log
            raise
        except (apsw.CorruptError, apsw.NotADBError) as error:
            self.close()
            self._lost = datafile.damaged(self._path, error)  # it must not be written over
            raise self._lost from error

    def close(self) -> None:
        """The next use opens whichever file then stands at the path."""
        db, self._db, self._lost = self._db, None, None
        if db:
            db.close()

    def _run_past_index_damage[T](self, work: Callable[[Db], T]) -> T:
        db = self._current()
        try:
            return _run_mending(db, work)
        except apsw.Error as error:
            if not datafile.is_index_damage(error):
                raise
            logger.warning("The search index is damaged (%s), and is being rebuilt", error)
        with datafile.transaction(db):
            derived.rebuild(db)
        return _run_mending(db, work)

    def _current(self) -> Db:
        try:
            status = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            status = None
        # Restoring an AstrBot backup swaps the file without telling plugins.
        if not (status and status.st_size and status.st_ino == self._inode):
            self.close()
        # SQLite opens a write-protected file for reading, and does not notice when that is mended.
        if self._db and self._db.readonly("main") and os.access(self._path, os.W_OK):
            self.close()
        if self._lost:
            raise Lost(*self._lost.words)
        if not self._db:
            if not (self._is_copy or (status and status.st_size)) and copies.snapshots(self._path):
                raise datafile.missing(self._path)
            self._db = self._open()
            self._inode = self._path.stat().st_ino
        return self._db

    def _open(self) -> Db:
        db = datafile.connect(self._path, keep_old=not self._is_copy)
        try:
            if derived.is_missing(db):  # it is a snapshot, or was one
                with datafile.transaction(db):
                    (derived.add_missing if self._is_copy else derived.rebuild)(db)
            if handles.NEEDED and not self._is_copy:
                db.close()
                db = handles.connect(self._path)
                datafile.configure(db)
            visibility.install(db, self._settings)
        except BaseException:
            db.close()
            raise
        self.vectors_error = _load_vector_functions(db)
        return db


def attempt[**P](
    db: Db, work: Callable[Concatenate[Db, P], object], /, *args: P.args, **kw: P.kwargs
) -> None:
    """Run part of a transaction, so that a fault in it does not undo the rest."""

    def part(db: Db) -> None:
        with db:
            work(db, *args, **kw)

    try:
        _run_mending(db, part)
    except (*UNAVAILABLE, apsw.CorruptError, apsw.NotADBError):
        raise
    except Exception as error:
        if datafile.is_index_damage(error):
            raise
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
