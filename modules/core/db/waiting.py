"""Writes that could not be made before Amber stopped. Their file exists only until they land."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import apsw

from ..language import logger
from . import datafile
from .queries import Db, Queries

SQL = Queries("templates/waiting")

type Kept = tuple[str, str]  # a write's name, and its values as JSON


def file_of(path: Path) -> Path:
    return path.with_name(f"{path.stem}-waiting.db")


def save(path: Path, writes: list[Kept]) -> None:
    try:
        with closing(apsw.Connection(str(file_of(path)))) as db, db:
            SQL.create.run(db)
            SQL.add.each(db, ({"name": name, "json": values} for name, values in writes))
    except apsw.Error as error:
        logger.error("%d waiting writes could not be kept, and are lost: %s", len(writes), error)


def land_some(db: Db, path: Path, apply: Callable[[Kept], None], limit: int) -> bool:
    """False once none is left. Both files commit together, so a kill cannot repeat a write."""
    file = file_of(path)
    if not (file.exists() and _holds_writes(file)):
        file.unlink(missing_ok=True)
        return False
    SQL.attach.run(db, path=str(file))
    try:
        with datafile.transaction(db):
            for _, name, values in sorted(SQL.take.tuples(db, limit=limit)):
                apply((name, values))
    finally:
        SQL.detach.run(db)
    return True


def _holds_writes(file: Path) -> bool:
    """Read by itself, so that damage to it is not taken for damage to amber.db."""
    try:
        with closing(apsw.Connection(str(file))) as db:
            return not datafile.damage(db) and bool(SQL.count.value(db))
    except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError) as error:
        logger.error("%s cannot be read, and is given up: %s", file.name, error)
        return False
