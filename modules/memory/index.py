"""Bringing the keyword index up to date with the `dirty` queue."""

from ..core.clock import MINUTE
from ..core.jobs import note_fault
from ..core.queries import Db, Queries, Row
from ..core.terms import terms
from ..core.text import count_tokens

SQL = Queries("index")
BATCH = 200
SITTING_GAP = 30 * MINUTE
LAST_TIME = 32_503_680_000  # the year 3000; a larger value is probably in milliseconds


def shelf(chat_id: int, item: str) -> int:
    """Where the keys of a chat's messages, or of its memories, begin."""
    return chat_id << 33 | (item == "memory") << 32


def is_memory(key: int) -> bool:
    return bool(key >> 32 & 1)


def sync(db: Db, now: int) -> int:
    """Index some of the changed rows, and return how many."""
    taken = sorted(SQL.take_dirty.tuples(db, limit=BATCH))
    added: dict[int, str] = {}
    for item, item_id in dict.fromkeys((item, item_id) for _, item, item_id in taken):
        old = SQL.take_entry.row(db, item=item, id=item_id)
        if old:
            SQL.drop_derived.run(db, key=old["key"])
        if not (row := SQL.source.row(db, item=item, id=item_id)):
            continue
        if column := _bad_column(row):
            note_fault(db, "index", now, f"{item} {item_id} has a bad {column} and is skipped")
            continue
        key, sitting = _position(db, shelf(row["chat_id"], item), row["said_at"], old)
        tokens = count_tokens(row["text"])
        SQL.add_entry.run(db, **row, key=key, item=item, id=item_id, sitting=sitting, tokens=tokens)
        # Text never yields a term that mixes letters and digits, so this one cannot be forged.
        speaker = f"p{row['person_id'] or 0}"
        added[key] = " ".join([speaker, *terms(f"{row['text']} {row['keywords']}")])
    # FTS5 writes a segment each time that keys step backwards.
    SQL.add_terms.each(db, ({"key": key, "terms": added[key]} for key in sorted(added)))
    return len(taken)


def _position(db: Db, first: int, said_at: int, old: Row | None) -> tuple[int, int]:
    """A row's key and sitting. An edited row keeps its place among its neighbours."""
    if old and old["key"] >> 32 == first >> 32:
        return old["key"], old["sitting"]
    last = SQL.last_entry.row(db, shelf=first)
    key = (last["key"] if last else first) + 1
    if last and not is_memory(key) and abs(said_at - last["said_at"]) < SITTING_GAP:
        return key, last["sitting"]
    return key, key


def _bad_column(row: Row) -> str | None:
    """What a hand edit has left unusable."""
    checks = {
        "chat_id": isinstance(row["chat_id"], int) and 0 < row["chat_id"] < 1 << 29,
        "person": isinstance(row["person_id"], int | None),
        "time": isinstance(row["said_at"], int | float) and 0 <= row["said_at"] < LAST_TIME,
        "text": isinstance(row["text"], str),
    }
    return next((column for column, good in checks.items() if not good), None)
