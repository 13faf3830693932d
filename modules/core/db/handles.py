"""A connection that has its file open only during a transaction.

Windows cannot move or delete an open file. AstrBot's restore, which moves every plugin's data and
tells none of them, would stop half-way at Amber's. The connection and its caches stay as they are.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import apsw

from . import datafile
from .queries import Db

NEEDED = sys.platform == "win32"
NAME = "amber-brief"


def connect(path: Path) -> Db:
    """To a file that `datafile.connect` has accepted: this one cannot read a write-ahead log."""
    _registered()
    return apsw.Connection(str(path), vfs=NAME, statementcachesize=datafile.STATEMENTS)


@cache
def _registered() -> apsw.VFS:
    """Not as the default, which other plugins' connections would then get."""
    return _System(NAME, base="", makedefault=False)


class _System(apsw.VFS):
    def xOpen(self, name: Any, flags: list[int]) -> Any:
        if flags[0] & apsw.SQLITE_OPEN_MAIN_DB:
            return _BriefFile(name if isinstance(name, str) else name.filename(), flags)
        return super().xOpen(name, flags)


class _BriefFile:
    """SQLite's file interface. The real file is open while SQLite holds a lock on it."""

    def __init__(self, name: str, flags: list[int]) -> None:
        first = apsw.VFSFile("", name, flags)
        self._sector_size, self._traits = first.xSectorSize(), first.xDeviceCharacteristics()
        first.xClose()
        self._name = name
        self._flags = flags[0] & ~apsw.SQLITE_OPEN_CREATE  # a file that has gone is not made anew
        self._locked: apsw.VFSFile | None = None

    def _open(self) -> apsw.VFSFile:
        return apsw.VFSFile("", self._name, [self._flags, 0])

    @contextmanager
    def _file(self) -> Iterator[apsw.VFSFile]:
        """SQLite reads a file's header before it takes any lock."""
        file = self._locked or self._open()
        try:
            yield file
        finally:
            if file is not self._locked:
                file.xClose()

    def xLock(self, level: int) -> None:
        with self._file() as file:
            file.xLock(level)
            self._locked = file

    def xUnlock(self, level: int) -> None:
        if self._locked:
            self._locked.xUnlock(level)
        if level == apsw.SQLITE_LOCK_NONE:
            self.xClose()

    def xClose(self) -> None:
        file, self._locked = self._locked, None
        if file:
            file.xClose()

    def xRead(self, amount: int, offset: int) -> bytes:
        with self._file() as file:
            return file.xRead(amount, offset)

    def xWrite(self, data: bytes, offset: int) -> None:
        with self._file() as file:
            file.xWrite(data, offset)

    def xTruncate(self, size: int) -> None:
        with self._file() as file:
            file.xTruncate(size)

    def xSync(self, flags: int) -> None:
        with self._file() as file:
            file.xSync(flags)

    def xFileSize(self) -> int:
        with self._file() as file:
            return file.xFileSize()

    def xCheckReservedLock(self) -> bool:
        with self._file() as file:
            return file.xCheckReservedLock()

    def xFileControl(self, operation: int, pointer: int) -> bool:
        return False

    def xSectorSize(self) -> int:
        return self._sector_size

    def xDeviceCharacteristics(self) -> int:
        return self._traits
