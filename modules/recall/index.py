"""Bringing the keyword index up to date with the `dirty` queue.

An *entry* is a message or a memory in the index. A *shelf* is the range of keys that holds one chat's
messages, or its memories, in order. A *sitting* is a stretch of talk with no long pause in it.
"""

import regex

from ..core import mentions, roll
from ..core.clock import LAST_TIME, MINUTE
from ..core.db.queries import Db, Queries, Row
from ..core.jobs import note_fault
from ..core.text.stopwords import topic_terms
from ..core.text.terms import terms
from ..core.text.tokens import count_tokens
from ..core.text.topics import main_topics, topics_of

SQL = Queries("index")
BATCH = 200
SITTING_GAP = 30 * MINUTE

# An entry's traits: it opens a sitting, asks something, speaks of its speaker, of the listener,
# or of a time; it is an episode, or a wish.
OPENS, ASKS, SELF, YOU, TIMED, EPISODE, WISH = (1 << bit for bit in range(7))
_KIND_TRAITS = {"summary": EPISODE, "wish": WISH}
_TRAITS = {
    ASKS: regex.compile(r"[?？]|(?:吗|么|呢|来着|ですか|ますか)\W*$"),
    SELF: regex.compile(r"[我俺咱私僕]|\b(?:I|my|we|our)\b", regex.I),
    YOU: regex.compile(r"[你您]|\byour?\b", regex.I),
    TIMED: regex.compile(
        r"[昨今明前后去][天晚日年]|[上下这本]个?[周月]|周[一二三四五六日末]|星期|\d[月号日点]"
        r"|\b(?:\w+day|tomorrow|tonight|ago|last|next|recently|week(?:end)?|month|years?)\b",
        regex.I,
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


def sync(db: Db, now: int) -> int:
    """Index some of the changed rows, and return how many."""
    taken = sorted(SQL.take_dirty.tuples(db, limit=BATCH))
    reworded = {(item, item_id) for _, item, item_id, same_text in taken if not same_text}
    added: dict[int, str] = {}
    sources: list[tuple[str, int, Row]] = []
    for item, item_id in dict.fromkeys((item, item_id) for _, item, item_id, _ in taken):
        row = SQL.source.row(db, item=item, id=item_id)
        if row and (column := _bad_column(row)):
            note_fault(db, "index", now, f"{item} {item_id} has a bad {column} and is skipped")
            row = None
        keep_vector = bool(row and not row["is_withheld"]) and (item, item_id) not in reworded
        if old := SQL.take_entry.row(db, item=item, id=item_id):
            SQL.drop_derived.run(db, key=old["key"], keep_vector=keep_vector)
        if row:
            key, entry_terms = _add_entry(db, item, item_id, row, old, keep_vector=keep_vector)
            added[key] = entry_terms
            sources.append((item, item_id, row))
    # FTS5 writes a segment each time that keys step backwards.
    SQL.add_terms.each(db, ({"key": key, "terms": added[key]} for key in sorted(added)))
    rolls = {chat: roll.of_chat(db, chat) for chat in {row["chat_id"] for _, _, row in sources}}
    for item, item_id, row in sources:
        mentions.record_names(db, item, item_id, row, rolls[row["chat_id"]])
    return len(taken)


def _add_entry(
    db: Db, item: str, item_id: int, row: Row, old: Row | None, *, keep_vector: bool
) -> tuple[int, str]:
    """Its key and its terms. What is withheld keeps its place, and has nothing to be found by."""
    key, opens = _position(db, shelf(row["chat_id"], item), row["said_at"], old)
    text, keywords = ("", "") if row["is_withheld"] else (row["text"], row["keywords"])
    traits = sum(bit for bit, sign in _TRAITS.items() if sign.search(text))
    marks = [person_mark(row["person_id"])]
    if opens:
        traits |= OPENS
        marks.append(OPENING_MARK)
    if item == "memory" and text:
        traits |= _KIND_TRAITS.get(row["kind"], 0)
        marks += _memory_marks(row)
    SQL.add_entry.run(
        db,
        person_id=row["person_id"],
        persona=row["persona"],
        said_at=row["said_at"],
        key=key,
        item=item,
        id=item_id,
        traits=traits,
        topics=len(topic_terms(text)),
        tokens=count_tokens(text),
        space=old["space"] if old and old["topics"] and keep_vector else 0,
    )
    return key, " ".join(marks + terms(f"{text} {keywords}"))


def _memory_marks(row: Row) -> list[str]:
    """Its cues and topics. One that came with no topics gets them from the word lists."""
    cues = str(row["cues"])
    described = f"{row['text']} {row['keywords']} {cues}"
    return [
        *map(cue_term, topic_terms(cues)),
        *map(main_topic_mark, main_topics(described, str(row["topics"])).split()),
        *map(topic_mark, topics_of(described)),
        *([OWN_WORDS_MARK] if row["kind"] == "own" else []),
    ]


def _position(db: Db, first: int, said_at: int, old: Row | None) -> tuple[int, bool]:
    """A row's key, and whether it follows a long pause. An edited row keeps its place."""
    if old and old["key"] >> 32 == first >> 32:
        return old["key"], bool(old["traits"] & OPENS)
    if not (last := SQL.last_entry.row(db, shelf=first)):
        return first + 1, not is_memory(first)
    return last["key"] + 1, not is_memory(first) and abs(said_at - last["said_at"]) >= SITTING_GAP


def _bad_column(row: Row) -> str | None:
    """What a hand edit has left unusable."""
    checks = {
        "chat_id": isinstance(row["chat_id"], int) and 0 < row["chat_id"] < 1 << 29,
        "person": isinstance(row["person_id"], int | None),
        "time": isinstance(row["said_at"], int | float) and 0 <= row["said_at"] < LAST_TIME,
        "text": isinstance(row["text"], str),
    }
    return next((column for column, good in checks.items() if not good), None)
