"""What people have chosen to keep from Amber, carried into copies so that no restore undoes it."""

from dataclasses import dataclass

from ..core.db.queries import Db, Queries, Row
from ..core.tombstones import fingerprint
from . import deletion, marks
from .marks import Mark

SQL = Queries("storage/choices")
WITHHOLDING = Queries("memory/withholding")


@dataclass(frozen=True)
class Choices:
    people: list[Row]  # each person's switches
    lines: list[tuple[Mark, Row]]  # withheld, each with its request
    memories: list[tuple[Mark, Row]]  # forgotten or wrong
    retractions: list[Row]
    tombstones: list[Row]


def read(db: Db) -> Choices:
    def marked(item: str, rows: list[Row]) -> list[tuple[Mark, Row]]:
        found = marks.of_rows(db, item, {row["id"] for row in rows})
        return [(found[row["id"]], row) for row in rows if row["id"] in found]

    return Choices(
        people=SQL.people.rows(db),
        lines=marked("message", SQL.withheld_lines.rows(db)),
        memories=marked("memory", SQL.withheld_memories.rows(db)),
        retractions=SQL.retractions.rows(db),
        tombstones=SQL.tombstones.rows(db),
    )


def edition(db: Db) -> tuple[object, ...]:
    """It changes with any opt-out or forgetting, and when one is undone."""
    return tuple(SQL.edition.tuples(db)[0])


def apply_withholdings(db: Db, choices: Choices) -> None:
    """Opt-outs and forgetting. It writes nothing to a copy that has them, and needs no index."""
    SQL.set_person.each(db, choices.people)
    # Undone requests go first: one that still holds may have been made in the same second.
    gone = {row["fingerprint"] for row in choices.tombstones}
    for request in SQL.requests.rows(db):
        if _tombstone_of(request) in gone:
            undo(db, request)
    ids = marks.find(db, "message", [mark for mark, _ in choices.lines])
    for mark, row in choices.lines:
        if mark in ids:
            SQL.withhold_line.run(db, id=ids[mark], withholding=_request(db, row))
    ids = marks.find(db, "memory", [mark for mark, _ in choices.memories])
    for mark, row in choices.memories:
        if mark in ids:
            SQL.withhold_memory.run(db, **row | {"id": ids[mark]}, withholding=_request(db, row))


def apply(db: Db, choices: Choices) -> None:
    """Those, with the retractions and tombstones."""
    apply_withholdings(db, choices)
    SQL.add_tombstone.each(db, choices.tombstones)
    for retraction in choices.retractions:
        for chat in SQL.add_retraction.column(db, **retraction):
            if message := SQL.retracted.value(db, **retraction, chat_id=chat):
                deletion.delete_row(db, "message", message)


def undo(db: Db, request: Row) -> tuple[list[int], list[int]]:
    """Bring back a request's memories and lines, and return their ids.

    It leaves a tombstone. A copy may hold requests that this file never knew, and those must stand.
    """
    memories = WITHHOLDING.restore_memories.column(db, request=request["id"])
    WITHHOLDING.restore_patterns.run(db, request=request["id"])
    lines = WITHHOLDING.restore_lines.column(db, request=request["id"])
    WITHHOLDING.drop.run(db, request=request["id"])
    SQL.add_tombstone.run(db, fingerprint=_tombstone_of(request), erased_at=request["asked_at"])
    return memories, lines


def _tombstone_of(request: Row) -> str:
    return fingerprint("request", str(request["asked_at"]), str(request["by_admin"]))


def _request(db: Db, row: Row) -> int | None:
    """This file's id for the request that withheld a row, if there was one."""
    if not row["reason"]:
        return None
    return int(SQL.find_request.value(db, **row) or SQL.add_request.value(db, **row))
