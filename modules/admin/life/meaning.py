"""What a request to forget means, where it is not in the words that were said.

Cues, topics and vectors each bring up what is merely near a matter: saving for a flat has the cue
工资. So no one of them takes anything. What is only near is offered to whoever asked.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, zip_longest
from statistics import fmean, pstdev

import regex

from ...core.clock import LAST_TIME
from ...core.db.queries import Db, Row
from ...core.names import Names
from ...core.text.topics import main_topics
from ...recall.thresholds import Ramp
from ...recall.vectors import Embedded, cosines
from . import whose
from .asker import Asker
from .asking import Wanted
from .pointing import ONE_BREATH
from .spread import SQL
from .telling import tells

MEMORIES = 3000  # a person's newest that are read. An older one is reached by its words or its line
# The newest that are weighed for signs: a line has no cues, and its topics must be worked out.
LINES_WEIGHED, CHARACTERS_WEIGHED = 300, 100_000
MEMORIES_BESIDE = 500  # weighed for an offer, when the matter has been found
LEAST_SHARE = 0.6  # of the words asked for, that a match must have
MOST_READ, MOST_OFFERED = 50, 3
FEWEST_VECTORS = 8  # for one to stand out from the others
# What each sign adds to a score. `bench forgetting seen` shows what a change does.
WEIGHTS = {
    "words": 2.0,  # times their share in its text, keywords and cues
    "main topic": 1.0,
    "topic": 0.7,
    "meaning": 1.2,  # times how far it stands out
}
STANDS_OUT = Ramp(1, 3)  # standard deviations
OFFERED, TAKEN = 0.7, 2.5
LEAD = 0.5  # over the next best, that the one taken must have
TAKEN_IF_NAMED = 3.5  # where an aspect is named, and nothing tells it in a known way
# Before a single character, these show that it is a thing of the speaker's: 养了只橘猫, not 熊猫.
_HAS = (
    r"(?:[我俺咱](?:的|家的?|那[只辆台个条])?|[养买提换有][了着的过]?(?:一?[只辆台个条套].{0,3})?)"
)

type Key = tuple[bool, int]  # whether it is a memory, and its id


@dataclass(frozen=True)
class Said:
    """A line or a memory."""

    row: Row
    is_memory: bool
    after: str = ""  # the same speaker's line, a moment before

    @property
    def key(self) -> Key:
        return self.is_memory, self.row["id"]

    @property
    def text(self) -> str:
        return str(self.row["text"])

    @cached_property
    def plain(self) -> str:
        return whose.plain(self.text)

    @property
    def described(self) -> str:
        return f"{self.text} {self.row.get('keywords', '')} {self.row.get('cues', '')}"

    @property
    def about(self) -> int | None:
        row = self.row
        person: int | None = (
            (row["subject_id"] or row["speaker_id"]) if self.is_memory else row["person_id"]
        )
        return person

    @property
    def topics(self) -> list[str]:
        return (str(self.row["topics"]) if self.is_memory else main_topics(self.text)).split()


def ids_of(things: list[Said], *, memories: bool) -> list[int]:
    return [said.row["id"] for said in things if said.is_memory == memories]


@dataclass(frozen=True)
class Meant:
    taken: list[Said] = field(default_factory=list)
    clauses: dict[Key, list[str]] = field(default_factory=dict)  # of those that tell an aspect
    near: list[Said] = field(default_factory=list)  # best first

    def __add__(self, other: "Meant") -> "Meant":
        clauses = {key: self.clauses.get(key, []) + more for key, more in other.clauses.items()}
        return Meant(self.taken + other.taken, self.clauses | clauses, self.near + other.near)


@dataclass(frozen=True)
class Life:
    """What one person has said, and what is known of them, as far as the asker may take it."""

    swept: list[Said]  # their lines that may tell an aspect asked for
    latest: list[Said]  # lines, newest first, as are the memories
    memories: list[Said]

    @classmethod
    def read(cls, db: Db, asker: Asker, person: int | None, swept: list[Said]) -> "Life":
        latest = lines_by(db, asker, person, LINES_WEIGHED)
        lengths = accumulate(len(line.text) for line in latest)
        memories = SQL.memories_about.rows(db, person=person, limit=MEMORIES)
        return cls(
            swept=[said for said in swept if said.about == person and asker.may_withhold(said.row)],
            latest=latest[: sum(so_far <= CHARACTERS_WEIGHED for so_far in lengths)],
            memories=[Said(row, is_memory=True) for row in memories if asker.may_forget(row)],
        )


def lines_by(
    db: Db, asker: Asker, person: int | None, count: int, before: Row | None = None
) -> list[Said]:
    """Newest first, if the asker may take them. The request itself is not among them."""
    if not asker.may_withhold({"person_id": person}):
        return []
    at, line_id = (before["sent_at"], before["id"]) if before else (LAST_TIME + 1, 0)
    where = {"person": person, "at": at, "id": line_id, "request": asker.line_id}
    lines = SQL.lines_by.rows(db, **where, limit=count + 1)
    return [
        Said(line, is_memory=False, after=_said_just_before(line, earlier))
        for line, earlier in zip_longest(lines[:count], lines[1:])
    ]


def _said_just_before(line: Row, earlier: Row | None) -> str:
    if not earlier or earlier["chat_id"] != line["chat_id"]:
        return ""
    return str(earlier["text"]) if line["sent_at"] - earlier["sent_at"] <= ONE_BREATH else ""


class Reader:
    """Reads one person's life for one matter."""

    def __init__(self, db: Db, names: Names, life: Life, wanted: Wanted) -> None:
        self._db, self._names, self._life, self._wanted = db, names, life, wanted

    def among(self, matches: list[Said]) -> Meant:
        """Those matches of its words that are the owner's: 我的电话 is not 刚打了个电话."""
        if not self._wanted.is_personal:
            return Meant(taken=matches)
        return Meant(taken=list(filter(self._is_owners, matches)))

    def by_aspect(self) -> Meant:
        """All that tells the aspects asked for, and has the request's other words."""
        meant = Meant()
        for said in self._life.memories + self._life.swept if self._wanted.aspects else []:
            if told := self._telling_clauses(said):
                meant.taken.append(said)
                meant.clauses[said.key] = told
        return meant

    def by_signs(self, embedded: Embedded | None) -> Meant:
        """The one thing on which several signs agree, or else those that have any."""
        ranked = self._ranked(self._life.memories + self._life.latest, embedded)
        best, second = [*(score for score, _ in ranked), 0, 0][:2]
        if best >= self._enough and best - second >= LEAD:
            said = ranked[0][1]
            if not self._wanted.words.is_stated_by(said.text):  # or `among` has judged it
                return Meant(taken=[said])
        return Meant(near=[said for _, said in ranked[:MOST_OFFERED]])

    def beside_a_match(self) -> Meant:
        """Where something surer was found, even memories on which signs agree are only offered."""
        ranked = self._ranked(self._life.memories[:MEMORIES_BESIDE], None)
        return Meant(near=[said for score, said in ranked if score >= self._enough])

    def _clauses(self, said: Said, is_wanted: Callable[[str], object] = bool) -> list[whose.Clause]:
        called = self._names.called_in(whose.plain(f"{said.after}\n{said.text}"))
        subjects = {
            name: whose.SELF if person == self._wanted.person else whose.SOMEONE_ELSE
            for person, names in called.items()
            for name in names
        }
        return whose.clauses(said.text, subjects, is_wanted, after=said.after)

    def _is_owners(self, said: Said) -> bool:
        wanted = self._wanted
        if said.about != wanted.person:
            return wanted.person in self._names.named_in(said.text)
        if wanted.is_only_an_aspect or (wanted.aspects and wanted.involves_a_relative):
            return bool(self._telling_clauses(said))
        if wanted.character and wanted.owner == whose.SELF:
            return bool(regex.search(_HAS + wanted.character, said.plain))
        touching = self._clauses(said, wanted.words.is_touched_by)
        if wanted.involves_a_relative or not touching:
            return True
        owners = {wanted.owner, whose.NOBODY} if wanted.owner == whose.SELF else {wanted.owner}
        return any(owners.intersection(clause.subjects) for clause in touching)

    def _telling_clauses(self, said: Said) -> list[str]:
        """Empty unless it tells every aspect."""
        wanted, owner = self._wanted, self._wanted.owner
        if not wanted.aspects[0].told.search(said.plain):
            return []  # as for most, before the slower look at whom they speak of
        if wanted.rest and wanted.rest.share_in(said.described) < LEAST_SHARE:
            return []
        clauses = self._clauses(said, lambda text: any(a.told.search(text) for a in wanted.aspects))
        told = [
            [one for one in clauses if tells(one, aspect.told, owner, is_memory=said.is_memory)]
            for aspect in wanted.aspects
        ]
        return [clause.text for some in told for clause in some] if all(told) else []

    @property
    def _enough(self) -> float:
        return TAKEN_IF_NAMED if self._wanted.aspects else TAKEN

    def _ranked(self, things: list[Said], embedded: Embedded | None) -> list[tuple[float, Said]]:
        """Best first. A line is no rival of the memory that was learned from it."""
        nearness = self._nearness(things, embedded)
        scored = [(self._signs(said, nearness.get(said.key, 0)), said) for said in things]
        ranked, owner = [], self._wanted.owner
        for score, said in heapq.nlargest(MOST_READ, scored, key=lambda pair: pair[0]):
            if score >= OFFERED and any(owner in one.subjects for one in self._clauses(said)):
                ranked.append((score, said))
        memories = ids_of([said for _, said in ranked], memories=True)
        sources = {line for one in memories for line in SQL.sources.column(self._db, memory=one)}
        return [pair for pair in ranked if pair[1].is_memory or pair[1].row["id"] not in sources]

    def _signs(self, said: Said, nearness: float) -> float:
        wanted, topics = self._wanted, said.topics
        score = WEIGHTS["words"] * wanted.words.share_in(said.described)
        if shared := wanted.topics.intersection(topics):
            score += WEIGHTS["main topic" if topics[0] in shared else "topic"]
        return score + WEIGHTS["meaning"] * STANDS_OUT.share(nearness)

    def _nearness(self, things: list[Said], embedded: Embedded | None) -> dict[Key, float]:
        """Models differ in what a cosine means, so each is measured against the person's others."""
        if not embedded:
            return {}
        ids = {"lines": ids_of(things, memories=False), "memories": ids_of(things, memories=True)}
        rows = SQL.vector_keys.tuples(self._db, **ids)
        keys = {key: (bool(is_memory), number) for key, is_memory, number in rows}
        found = cosines(self._db, embedded, list(keys))
        if len(found) < FEWEST_VECTORS:
            return {}
        mean, spread = fmean(found.values()), pstdev(found.values()) or 1
        return {keys[key]: (cosine - mean) / spread for key, cosine in found.items()}
