"""Finding one message or memory again in another copy of the file, without keeping its text."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ..core.db.queries import Db, Queries, Row
from ..core.tombstones import fingerprint

SQL = Queries("storage/marks")


class Mark(NamedTuple):
    kind: str
    chat: str
    said_at: int
    row_id: int  # the same in a snapshot, where the text may be an earlier one
    fingerprint: str  # the same in an export that was renumbered on its way in


def of_rows(db: Db, item: str, ids: Collection[int]) -> dict[int, Mark]:
    return {row["id"]: _mark(row) for row in SQL.by_id.rows(db, item=item, ids=list(ids))}


def of_request(request: Row) -> Mark:
    """What an `erasure` row of one message or memory names."""
    columns = ("kind", "chat", "since", "row_id", "fingerprint")
    return Mark(*(request[column] for column in columns))


def find(db: Db, item: str, wanted: Collection[Mark]) -> dict[Mark, int]:
    """The ids in this file, of those that it has."""
    same_second: dict[tuple[str, str, int], list[Mark]] = defaultdict(list)
    for row in SQL.by_time.rows(db, item=item, times={mark.said_at for mark in wanted}):
        same_second[row["kind"], row["chat"], row["said_at"]].append(_mark(row))
    found = {}
    for mark in wanted:
        near = same_second[mark.kind, mark.chat, mark.said_at]
        alike = [one for one in near if one.fingerprint == mark.fingerprint]
        if same := [one for one in near if one.row_id == mark.row_id] or alike:
            found[mark] = same[0].row_id
    return found


def _mark(row: Row) -> Mark:
    hashed = fingerprint(row["person"], row["text"])
    return Mark(row["kind"], row["chat"], row["said_at"], row["id"], hashed)
