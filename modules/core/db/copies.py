"""Copies of amber.db: where they are kept, and how one comes to stand under its name."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

import apsw

from ..language import Refusal
from .queries import Db, Queries

SQL = Queries("database")
SPARE_BYTES = 20 << 20  # a copy must not take the room that the log needs


def snapshots(path: Path, reason: str = "*") -> list[Path]:
    """The snapshots of the database at `path`, oldest first."""
    return sorted(path.parent.glob(f"backups/amber-*-{reason}.db"))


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
    try:
        part.unlink(missing_ok=True)
        yield part
    finally:
        part.unlink(missing_ok=True)


def publish(part: Path, target: Path) -> None:
    """After a power cut, `target` is whole or absent."""
    with part.open("rb+") as file:
        os.fsync(file.fileno())
    part.replace(target)


def open_blank(source: Path, part: Path) -> Db:
    """A connection to copy `source` into."""
    needed = source.stat().st_size + SPARE_BYTES
    if shutil.disk_usage(part.parent).free < needed:
        raise Refusal(
            f"磁盘空间不够：复制 {source.name} 需要 {needed >> 20} MB。",
            f"The disk is too full: copying {source.name} needs {needed >> 20} MB.",
        )
    blank = apsw.Connection(str(part))
    SQL.configure_copy.run(blank)
    return blank


def remove_drafts(path: Path) -> None:
    """Those that a kill has left beside the database at `path`."""
    for part in path.parent.rglob("*.amber-part*"):
        part.unlink(missing_ok=True)
