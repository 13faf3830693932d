"""Copies of amber.db: where they are kept, and how one comes to stand under its name."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

import apsw

from ..language import Refusal
from .queries import Db, Queries

SQL = Queries("core/database")
SPARE_BYTES = 20 << 20  # a copy must not take the room that the log needs
_drafts_in_use: set[Path] = set()


def snapshots(path: Path, reason: str = "*") -> list[Path]:
    """The snapshots of the database at `path`, oldest first."""
    return sorted(path.parent.glob(f"backups/amber-*-{reason}.db"))


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def new_name(directory: Path, moment: datetime, ending: str) -> Path:
    """A name that sorts after any other of the same second."""
    stamp = f"amber-{moment:%Y%m%d-%H%M%S}"
    taken = max((old.name for old in directory.glob(f"{stamp}*")), default="")
    names = (f"{stamp}{number:02}-{ending}" for number in count())
    return directory / next(name for name in names if name[: len(stamp) + 2] > taken)


@contextmanager
def draft(target: Path) -> Iterator[Path]:
    """A file to build `target` in, which does not outlive the block."""
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f"{target.name}.{os.getpid()}.amber-part")
    _drafts_in_use.add(part)
    try:
        part.unlink(missing_ok=True)
        journal_of(part).unlink(missing_ok=True)
        yield part
    finally:
        _drafts_in_use.discard(part)
        discard(part)


def discard(path: Path) -> None:
    """Windows keeps a file that anything has open. It then goes at the next try."""
    with suppress(PermissionError):
        path.unlink(missing_ok=True)


def publish(part: Path, target: Path) -> None:
    """After a power cut, `target` is whole or absent."""
    with part.open("rb+") as file:
        os.fsync(file.fileno())
    part.replace(target)


def room(folder: Path) -> int:
    """The bytes that copies may take."""
    return shutil.disk_usage(folder).free - SPARE_BYTES


def no_room(source: Path) -> Refusal:
    needed = (source.stat().st_size + SPARE_BYTES) >> 20
    return Refusal(
        f"磁盘空间不够：复制 {source.name} 最多需要 {needed} MB。",
        f"The disk is too full: copying {source.name} needs up to {needed} MB.",
    )


def open_blank(source: Path, part: Path) -> Db:
    """A connection to copy `source` into."""
    if room(part.parent) < source.stat().st_size:
        raise no_room(source)
    blank = apsw.Connection(str(part))
    SQL.configure_copy.run(blank)
    return blank


def remove_drafts(path: Path) -> None:
    """Those that a kill has left beside the database at `path`, with their journals."""
    for part in list(path.parent.rglob("*.amber-part*")):
        if part.with_name(part.name.removesuffix("-journal")) not in _drafts_in_use:
            discard(part)
