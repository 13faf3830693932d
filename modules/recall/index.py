"""Bringing the keyword index up to date with the `dirty` queue.

An *entry* is a message or a memory in the index. A *shelf* is the range of keys that holds one chat's
messages, or its memories, in order. A *sitting* is a stretch of talk with no long pause in it.
"""

from collections.abc import Iterable
from itertools import starmap

from ..core import mentions, roll
from ..core.clock import LAST_TIME, MINUTE
from ..core.db.datafile import IndexOutOfStep
from ..core.db.queries import Db, Queries
from ..core.jobs import note_fault
from . import entries
from .entries import Entry, Source

SQL = Queries("recall/index")
BATCH = 200
SITTING_GAP = 30 * MINUTE
MEMORY_BIT = 1 << 32  # of a key


def shelf(chat_id: int, item: str) -> int:
    """Where the keys of a chat's messages, or of its memories, begin."""
    return chat_id << 33 | (MEMORY_BIT if item == "memory" else 0)


def is_memory(key: int) -> bool:
    return bool(key & MEMORY_BIT)


def sync(db: Db, now: int, limit: int = BATCH) -> int:
    """Index some of the changed rows, and return how many. Each statement serves them all."""
    taken = sorted(SQL.take_dirty.tuples(db, limit=limit))
    if not taken:
        return 0
    reworded = {(item, item_id) for _, item, item_id, same_text in taken if not same_text}
    changed = list(dict.fromkeys((item, item_id) for _, item, item_id, _ in taken))
    ids = {kind: [key for item, key in changed if item == kind] for kind in ("message", "memory")}
    sources = _sources(db, ids, now)
    vectors_kept = {
        which for which, row in sources.items() if which not in reworded and not row.is_withheld
    }
    olds = {
        (old.item, old.item_id): old for old in starmap(Entry, SQL.take_entries.tuples(db, **ids))
    }
    _take_out_terms(db, sorted(olds.values()))
    SQL.drop_former_texts.run(db, message=ids["message"])
    SQL.drop_derived.each(
        db, ({"key": old.key, "keep_vector": which in vectors_kept} for which, old in olds.items())
    )

    rows = [sources[which] for which in changed if which in sources]
    shelves = Shelves(db, olds.values())
    added = []
    for row in rows:
        old = olds.get((row.item, row.id))
        space = old.space if old and old.topics and (row.item, row.id) in vectors_kept else 0
        key, opens = shelves.place(row, old)
        added.append(entries.describe(row, key, opens=opens, space=space))
    added.sort()  # FTS5 writes a segment each time that keys step backwards
    terms = [(entry.key, found_by) for entry, found_by in added]
    db.executemany(SQL.add_entry.sql, [entry for entry, _ in added])
    db.executemany(SQL.add_memory_terms.sql, [pair for pair in terms if is_memory(pair[0])])
    db.executemany(SQL.add_terms.sql, terms)

    rolls = {chat: roll.of_chat(db, chat) for chat in {row.chat_id for row in rows}}
    for row in rows:
        if rolls[row.chat_id].may_be_in(f"{row.text} {row.keywords}"):
            mentions.record_names(db, row.item, row.id, row._asdict(), rolls[row.chat_id])
    return len(taken)


def _take_out_terms(db: Db, olds: list[Entry]) -> None:
    """FTS5 must be told the very terms that it was given. Any others would stay in the file."""
    if not olds:
        return
    texts = dict(SQL.indexed_from.tuples(db, entries=[(old.key, old.item_id) for old in olds]))
    for old in olds:
        if old.key not in texts:  # the index has been started afresh since
            continue
        text = str(texts[old.key])
        found_by = text if old.item == "memory" else entries.terms_of_message(old, text)
        if entries.checksum(found_by) != old.checksum:
            raise IndexOutOfStep(f"it holds other terms for {old.item} {old.item_id}")
        SQL.take_out_terms.run(db, key=old.key, terms=found_by)


def _sources(db: Db, ids: dict[str, list[int]], now: int) -> dict[tuple[str, int], Source]:
    found = {}
    for row in starmap(Source, SQL.sources.tuples(db, **ids)):
        if column := _bad_column(row):
            note_fault(db, "index", now, f"{row.item} {row.id} has a bad {column} and is skipped")
        else:
            found[row.item, row.id] = row
    return found


class Shelves:
    """Hands out keys to one batch, whose own old entries have been taken out of the table."""

    def __init__(self, db: Db, taken_out: Iterable[Entry]) -> None:
        self._db = db
        self._taken_out = [(old.key, old.said_at) for old in taken_out]
        self._last: dict[int, tuple[int, int | None]] = {}  # each shelf's last key, and its time

    def place(self, row: Source, old: Entry | None) -> tuple[int, bool]:
        """A row's key, and whether it follows a long pause. An edited row keeps its place."""
        first = shelf(row.chat_id, row.item)
        if old and old.key >> 32 == first >> 32:
            return old.key, bool(old.traits & entries.OPENS)
        if first not in self._last:
            own = [entry for entry in self._taken_out if entry[0] >> 32 == first >> 32]
            self._last[first] = max(
                own + SQL.last_entry.tuples(self._db, shelf=first), default=(first, None)
            )
        key, said_at = self._last[first]
        self._last[first] = key + 1, row.said_at
        after_pause = said_at is None or abs(row.said_at - said_at) >= SITTING_GAP
        return key + 1, after_pause and row.item == "message"


def _bad_column(row: Source) -> str | None:
    """What a hand edit has left unusable."""
    if not (isinstance(row.chat_id, int) and 0 < row.chat_id < 1 << 29):
        return "chat_id"
    if not (row.person_id is None or isinstance(row.person_id, int)):
        return "person"
    if not (isinstance(row.said_at, (int, float)) and 0 <= row.said_at < LAST_TIME):
        return "time"
    return None if isinstance(row.text, str) else "text"
