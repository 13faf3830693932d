"""The dream's stages, and their work that needs no model. It runs as one chat alone."""

from collections import Counter
from enum import IntFlag

import regex

from ..core.clock import Clock
from ..core.db.queries import Db, Queries, Row
from ..core.models.answers import as_cues
from ..core.names import Names
from ..core.settings import Settings
from ..core.text.stopwords import topic_terms
from ..core.text.terms import fold, terms
from ..memory import facts

SQL = Queries("dream")
PENDING = 300  # more than one call can take
# Matters for years without being asked about, whatever the model thought when it was stored.
_LASTING = regex.compile(
    r"生日|出生|生于|生辰|纪念日|过敏|忌口|忌日|血型"
    r"|\b(?:birthday|b-?day|born|date of birth|anniversary|allerg\w+|blood type)\b",
    regex.I,
)
_SPACING = regex.compile(r"\s+|[。.!！]+$")


class Stage(IntFlag):
    """The bits of `memory.dreamed`."""

    MERGE = 1
    DATES = 2
    CONTRADICTIONS = 4
    PATTERNS = 8
    KNOWLEDGE = 16
    REPEATS = 32
    REFUSED = 64
    CUES = 128


TIDYING = Stage.DATES | Stage.REPEATS
REVIEWING = Stage.MERGE | Stage.CONTRADICTIONS | Stage.PATTERNS | Stage.KNOWLEDGE


def switched_on(settings: Settings) -> Stage:
    dream = settings.dream
    switches = {
        Stage.MERGE | Stage.REPEATS: dream.merge,
        Stage.DATES: dream.dates,
        Stage.CONTRADICTIONS: dream.contradictions,
        Stage.PATTERNS: dream.patterns,
        Stage.KNOWLEDGE: dream.knowledge and settings.graph.enabled,
    }
    return Stage(sum(stage for stage, is_on in switches.items() if is_on))


def pending(db: Db, chat: int, stages: Stage) -> list[Row]:
    """The newest memories that one of these stages has yet to see."""
    tidying = bool(stages & TIDYING)
    states = [
        state
        for state in range(sum(Stage) + 1)
        if state & stages != stages and (tidying or not state & Stage.REFUSED)
    ]
    ids = SQL.pending.column(db, chat=chat, states=states, every_kind=tidying, limit=PENDING)
    return SQL.current.rows(db, ids=ids)


def _occasion(row: Row, clock: Clock) -> str | None:
    """Two trips or two colds can have the same words."""
    timeless = row["kind"] in ("fact", "pattern")
    return None if timeless else clock.day(row["event_at"] or row["said_at"])


def _owner(row: Row) -> tuple[object, ...]:
    return row["subject_id"], row["speaker_id"], row["persona"]


def merge(db: Db, kept: Row, repeat: Row, clock: Clock) -> bool:
    """Fold a repeat into the memory that is kept, if one person said both of the same thing."""
    occasions = {_occasion(kept, clock), _occasion(repeat, clock)} - {None}
    if kept["id"] == repeat["id"] or _owner(kept) != _owner(repeat) or len(occasions) > 1:
        return False
    if repeat["kind"] == "fact" and kept["kind"] != "fact":
        return False  # what holds would pass away with what does not
    if repeat["from_admin"] and not kept["from_admin"]:
        return False
    if repeat["vital"] and not (_says_the_same(kept, repeat) or _warns_alike(kept, repeat)):
        return False
    joined = {
        column: " ".join(dict.fromkeys(f"{kept[column]} {repeat[column]}".split()))
        for column in ("keywords", "cues", "topics")
    }
    joined["cues"] = as_cues(joined["cues"])
    SQL.merge.run(db, kept=kept["id"], repeat=repeat["id"], now=clock.now(), **joined)
    return True


def _says_the_same(one: Row, other: Row) -> bool:
    return _SPACING.sub("", fold(one["text"])) == _SPACING.sub("", fold(other["text"]))


def _warns_alike(kept: Row, repeat: Row) -> bool:
    """Two allergies have most words in common, so the kept one must have all of the other's."""
    wanted = {term for term in topic_terms(repeat["text"]) if term.isascii() or len(term) == 1}
    return bool(kept["vital"]) and wanted <= set(terms(kept["text"]))


class Tidying:
    """Anchors dates and merges exact repeats, a page at a time and oldest first."""

    def __init__(self, stages: Stage, clock: Clock) -> None:
        self._stages, self._clock = stages & TIDYING, clock
        self._first: dict[int, int] = {}  # memory ids, by a hash of what they say

    def __call__(self, db: Db, page: list[int]) -> Counter[str]:
        tally: Counter[str] = Counter()
        rows, names = SQL.current.rows(db, ids=page), Names(db)
        for row in rows:
            due = self._stages & ~row["dreamed"]
            if due & Stage.DATES:
                tally["anchored"] += self._anchor(db, row, names)
            if self._stages & Stage.REPEATS:
                tally["merged"] += self._merge(db, row)
        unmarked = [row["id"] for row in rows if self._stages & ~row["dreamed"]]
        SQL.mark.run(db, ids=unmarked, stages=self._stages)
        return tally

    def _anchor(self, db: Db, row: Row, names: Names) -> bool:
        """As the digest would have; a date or an expiry that is already set stays."""
        if row["kind"] in ("wish", "own"):
            return False
        if (row["source"], row["kind"]) == ("digest", "summary"):
            return False  # only the digest knew whether its lines were all of one day
        known = {
            key: row[key] for key in ("chat_id", "persona", "text", "said_at", "source", "kind")
        }
        fact = facts.dated(facts.Fact(**known), self._clock, names)
        dated = {key: row[key] or getattr(fact, key) for key in ("event_at", "expires_at")}
        if (anchored := row | dated | {"text": fact.text}) == row:
            return False
        row.update(anchored)
        SQL.anchor.run(db, **row, stages=Stage.DATES)
        return True

    def _merge(self, db: Db, row: Row) -> bool:
        first = self._first.setdefault(hash(self._gist(row)), row["id"])
        if first == row["id"] or not (kept := SQL.current.row(db, ids=[first])):
            return False
        settled = kept["dreamed"] & row["dreamed"] & Stage.REPEATS
        same = self._gist(kept) == self._gist(row)
        return same and not settled and merge(db, kept, row, self._clock)

    def _gist(self, row: Row) -> tuple[object, ...]:
        words = _SPACING.sub("", fold(row["text"]))
        return words, row["kind"], _occasion(row, self._clock), *_owner(row)


def forget(db: Db, page: list[int], now: int) -> Counter[str]:
    faded = SQL.faded.tuples(db, ids=page, now=now)
    ids = [memory for memory, text in faded if not _LASTING.search(text)]
    facts.archive_unused(db, ids, now)
    return Counter(forgotten=len(ids))
