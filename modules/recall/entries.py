"""What the index knows of a message or a memory: its traits, its terms, and marks among those."""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple

from ..core.text.stopwords import CHARACTERS, EVERYDAY, topic_terms
from ..core.text.terms import terms
from ..core.text.tokens import count_tokens
from ..core.text.topics import main_topics, topics_among, topics_of

# An entry's traits: it opens a sitting, asks something, speaks of its speaker, of the listener,
# or of a time; it is an episode, or a wish; it is short and has no telling word, like 笑死.
OPENS, ASKS, SELF, YOU, TIMED, EPISODE, WISH, SLIGHT = (1 << bit for bit in range(8))
SHORT_LINE = 6  # tokens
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


def kindred_mark(topic: str) -> str:
    """For any area of life that has one of an entry's terms in its list."""
    return f"t2{topic}"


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
    checksum: int


def describe(row: Source, key: int, *, opens: bool, space: int) -> tuple[Entry, str]:
    """With its terms. What is withheld keeps its place, and has nothing to be found by."""
    text, keywords = ("", "") if row.is_withheld else (row.text, row.keywords)
    own = terms(f"{text} {keywords}" if keywords else text)
    topics, tokens = len(topic_terms(text)), count_tokens(text)
    traits = sum([bit for bit, sign in _TRAITS.items() if sign.search(text)])
    if opens:
        traits |= OPENS
    if row.item == "message" and tokens <= SHORT_LINE and not any(map(_is_telling, own)):
        traits |= SLIGHT
    found_by = _with_marks(own, row.person_id, traits)
    if row.item == "memory" and text:
        traits |= _KIND_TRAITS.get(row.kind, 0)
        found_by = " ".join([found_by, *_memory_marks(row)])
    whose = row.item, row.id, row.person_id, row.persona, row.said_at
    return Entry(key, *whose, traits, topics, tokens, space, checksum(found_by)), found_by


def terms_of_message(entry: Entry, text: str) -> str:
    """What `describe` gave for it, if the message then had this text."""
    return _with_marks(terms(text) if entry.tokens else [], entry.person_id, entry.traits)


def checksum(found_by: str) -> int:
    return zlib.crc32(found_by.encode()) >> 1  # which SQLite stores in four bytes


def _with_marks(own: list[str], person_id: int | None, traits: int) -> str:
    opening = [OPENING_MARK] if traits & OPENS else []
    return " ".join([person_mark(person_id), *opening, *map(kindred_mark, topics_among(own)), *own])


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


@lru_cache(maxsize=1024)
def _is_telling(term: str) -> bool:
    if term.isascii():
        return len(term) > 1 and term not in EVERYDAY and bool(topic_terms(term))
    return any(one not in EVERYDAY and one not in CHARACTERS for one in term)
