"""Keeping hand edits that Amber could not read out of the file."""

import time

from ..clock import LAST_TIME
from ..language import logger
from . import tables
from .queries import Db, Queries
from .tables import SQL, fill

JOBS = Queries("core/jobs")
COUNTS = {"count", "recalls", "tokens", "topics"}  # ranking cannot weigh a negative one
LEAST_INTEGER, MOST_INTEGER = -(2**63), 2**63 - 1
EARLIEST_EVENT = -(10**10)  # a birthday may be from before 1970


def install(db: Db) -> None:
    """Give each table triggers that skip a row with a value of the wrong kind, and note it in `fault`."""
    for table in tables.read(db).values():
        tests = "\n".join(filter(None, (_test(*column) for column in table.types.items())))
        for event in ("insert", "update") if tests else ():
            table.query(SQL.guard, event=event, tests=tests).run(db)


def limits(column: str) -> tuple[int, int]:
    """What a column of numbers may hold. Times end with the year 3000, which rules out milliseconds."""
    if not column.endswith(("_at", "until")):
        return (0 if column in COUNTS else LEAST_INTEGER), MOST_INTEGER
    return (EARLIEST_EVENT if column == "event_at" else 0), LAST_TIME


def _test(column: str, kind: str) -> str:
    if kind == "TEXT":
        return fill(SQL.test_text, column=column)
    if kind == "BLOB":
        return ""
    low, high = limits(column)
    what = "a number"
    if high == LAST_TIME:
        what = "Unix seconds"
    elif column in COUNTS:
        what = "a count"
    return fill(SQL.test_number, column=column, low=low, high=high, what=what)


def mend(db: Db, stored: bytes) -> bool:
    """Make text readable that was not stored as UTF-8, which no trigger can tell. False if none was."""
    text = stored.decode(errors="replace")
    mended = [
        f"{table.name}.{column}"
        for table in tables.read(db).values()
        for column, kind in table.types.items()
        if kind == "TEXT"
        and table.query(SQL.mend, column=column).value(db, text=text, bytes=stored)
    ]
    if mended:
        error = f"{', '.join(mended)} held bytes that are not UTF-8; they now read as \ufffd"
        logger.warning(error)
        JOBS.note_fault.run(db, name="edit", now=int(time.time()), error=error)
    return bool(mended)
