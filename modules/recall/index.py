"""Bringing the keyword index up to date with the `dirty` queue.

An *entry* is a message or a memory in the index. A *shelf* is the range of keys that holds one chat's
messages, or its memories, in order. A *sitting* is a stretch of talk with no long pause in it.
"""

import re
from collections.abc import Iterable
from itertools import starmap
from typing import NamedTuple

from ..core import mentions, roll
from ..core.clock import LAST_TIME, MINUTE
from ..core.db.queries import Db, Queries
from ..core.jobs import note_fault
from ..core.text.stopwords import topic_terms
from ..core.text.terms import terms
from ..core.text.tokens import count_tokens
from ..core.text.topics import main_topics, topics_of

SQL = Queries("recall/index")
BATCH = 200
SITTING_GAP = 30 * MINUTE

# An entry's traits: it opens a sitting, asks something, speaks of its speaker, of the listener,
# or of a time; it is an episode, or a wish.
OPENS, ASKS, SELF, YOU, TIMED, EPISODE, WISH = (1 << bit for bit in range(7))
_KIND_TRAITS = {"summary": EPISODE, "wish": WISH}
_TRAITS = {
    ASKS: re.compile(r"[?？]|(?:吗|么|呢|来着|ですか|ますか)\W*$"),
    SELF: re.compile(r"[我俺咱私僕]|\b(?:I|my|we|our)\b", re.I),
    YOU: re.compile(r"[你您]|\byour?\b", re.I),
    TIMED: re.compile(
        r"[昨今明前后去][天晚日年]|[上下这本]个?[周月]|周[一二三四五六日末]|星期|\d[月号日点]"
        r"|\b(?:\w+day|tomorrow|tonight|ago|last|next|recently|week(?:end)?|month|years?)\b",
        re.I,
    ),
}
# Text never yields a term that mixes letters and digits, so such marks cannot be forged.
OPENING_MARK = "s0"
OWN_WORDS_MARK = "k0own"  # personal.sql looks for it


def person_mark(person_id: int | None) -> str:
    return f"p{person_id or 0}"


def cue_term(term: str) -> str:
    return f"c0{term}"


def main_topic_mark(topic: str) -> str:
    return f"t0{topic}"


def topic_mark(topic: str) -> str:
    """For any area of life that a memory's words or cues touch."""
    return f"t1{topic}"


def is_mark(term: str) -> bool:
    return term[0].isalpha() and term[1:2].isdigit()


def shelf(chat_id: int, item: str) -> int:
    """Where the keys of a chat's messages, or of its memories, begin."""
    return chat_id << 33 | (item == "memory") << 32


def is_memory(key: int) -> bool:
    return bool(key >> 32 & 1)


class Source(NamedTuple):
    """A message or a memory, as the index needs it."""

    item: str
    id: int
    chat_id: int
    person_id: int | None
    persona: str
    said_at: int
    text: str
    keywords: str
    kind: str
    cues: str
    topics: str
    is_withheld: bool


class Entry(NamedTuple):
    """A row of `entry`."""

    key: int
    item: str
    item_id: int
    person_id: int | None
    persona: str
    said_at: int
    traits: int
    topics: int
    tokens: int
    space: int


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
    SQL.drop_derived.each(
        db, ({"key": old.key, "keep_vector": which in vectors_kept} for which, old in olds.items())
    )

    rows = [sources[which] for which in changed if which in sources]
    shelves = Shelves(db, olds.values())
    added = []
    for row in rows:
        old = olds.get((row.item, row.id))
        space = old.space if old and old.topics and (row.item, row.id) in vectors_kept else 0
        added.append(_entry(row, *shelves.place(row, old), space=space))
    added.sort()  # FTS5 writes a segment each time that keys step backwards
    db.executemany(SQL.add_entry.sql, [entry for entry, _ in added])
    db.executemany(SQL.add_terms.sql, [(entry.key, entry_terms) for entry, entry_terms in added])

    rolls = {chat: roll.of_chat(db, chat) for chat in {row.chat_id for row in rows}}
    for row in rows:
        if rolls[row.chat_id].may_be_in(f"{row.text} {row.keywords}"):
            mentions.record_names(db, row.item, row.id, row._asdict(), rolls[row.chat_id])
    return len(taken)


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
            return old.key, bool(old.traits & OPENS)
        if first not in self._last:
            own = [entry for entry in self._taken_out if entry[0] >> 32 == first >> 32]
            self._last[first] = max(
                own + SQL.last_entry.tuples(self._db, shelf=first), default=(first, None)
            )
        key, said_at = self._last[first]
        self._last[first] = key + 1, row.said_at
        after_pause = said_at is None or abs(row.said_at - said_at) >= SITTING_GAP
        return key + 1, after_pause and row.item == "message"


def _entry(row: Source, key: int, opens: bool, *, space: int) -> tuple[Entry, str]:
    """With its terms. What is withheld keeps its place, and has nothing to be found by."""
    text, keywords = ("", "") if row.is_withheld else (row.text, row.keywords)
    traits = sum([bit for bit, sign in _TRAITS.items() if sign.search(text)])
    marks = [person_mark(row.person_id)]
    if opens:
        traits |= OPENS
        marks.append(OPENING_MARK)
    if row.item == "memory" and text:
        traits |= _KIND_TRAITS.get(row.kind, 0)
        marks += _memory_marks(row)
    topics, tokens = len(topic_terms(text)), count_tokens(text)
    whose = row.item, row.id, row.person_id, row.persona, row.said_at
    entry = Entry(key, *whose, traits, topics, tokens, space)
    return entry, " ".join(marks + terms(f"{text} {keywords}" if keywords else text))


def _memory_marks(row: Source) -> list[str]:
    """Its cues and topics. One that came with no topics gets them from the word lists."""
    cues = str(row.cues)
    described = f"{row.text} {row.keywords} {cues}"
    return [
        *map(cue_term, topic_terms(cues)),
        *map(main_topic_mark, main_topics(described, str(row.topics)).split()),
        *map(topic_mark, topics_of(described)),
        *([OWN_WORDS_MARK] if row.kind == "own" else []),
    ]


def _bad_column(row: Source) -> str | None:
    """What a hand edit has left unusable."""
    if not (isinstance(row.chat_id, int) and 0 < row.chat_id < 1 << 29):
        return "chat_id"
    if not (row.person_id is None or isinstance(row.person_id, int)):
        return "person"
    if not (isinstance(row.said_at, (int, float)) and 0 <= row.said_at < LAST_TIME):
        return "time"
    return None if isinstance(row.text, str) else "text"
