"""What a request to forget means, where it is not in the words that were said.

Cues, topics and vectors each bring up what is merely near a matter: saving for a flat has the cue
工资. So no one of them takes anything. What is only near is offered to whoever asked.
"""

import heapq
from dataclasses import dataclass, field
from statistics import fmean, pstdev

import regex

from ...core.db.queries import Db, Row
from ...core.names import Names
from ...core.text.stopwords import CHARACTERS, EVERYDAY, topic_terms
from ...core.text.topics import main_topics, topics_of
from ...memory.matter import Matter
from ...recall.thresholds import Ramp
from ...recall.vectors import Embedded, cosines
from . import aspects, whose
from .asker import Asker
from .aspects import Aspect
from .spread import SQL

LINES, MEMORIES = 2000, 1000  # a person's newest; an older line is reached through its memory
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
_PLAIN = EVERYDAY | CHARACTERS
_VAGUE = regex.compile(
    r"问题|信息|记录|资料|内容|[金数]额|[情状]况|计划|打算|想法|经历|方面|具体|详细|个人|所有|全部|[想过]|['’]s\b"
    r"|\b(?:problems?|issues?|plans?|status|situation|details?|history|story|personal)\b",
    regex.I,
)


def is_particular(words: str) -> bool:
    """Whether they are more than grammar and everyday words."""
    return not all(term in EVERYDAY or _PLAIN.issuperset(term) for term in topic_terms(words))


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """A request, taken apart."""

    owner: str  # whose.SELF, or a relative
    aspects: list[Aspect]
    rest: Matter  # its words, less those that name the aspects
    words: Matter
    topics: set[str]

    @classmethod
    def of(cls, request: str) -> "Wanted":
        owner, matter = whose.relative_asked_about(request)
        if not topic_terms(matter):  # the relative is the matter
            owner, matter = whose.SELF, request
        named, rest = aspects.named_in(matter)
        rest = _VAGUE.sub(" ", rest)
        return cls(
            owner=owner,
            aspects=named,
            rest=Matter.of(rest if is_particular(rest) else ""),
            words=Matter.of(_VAGUE.sub(" ", matter)),
            topics=set(topics_of(matter)),
        )


@dataclass(frozen=True)
class Said:
    """A line or a memory."""

    row: Row
    is_memory: bool

    @property
    def text(self) -> str:
        return str(self.row["text"])

    @property
    def described(self) -> str:
        return f"{self.text} {self.row.get('keywords', '')} {self.row.get('cues', '')}"

    @property
    def topics(self) -> list[str]:
        return main_topics(self.described, str(self.row.get("topics", ""))).split()


def memory_ids_of(things: list[Said]) -> list[int]:
    return [said.row["id"] for said in things if said.is_memory]


@dataclass(frozen=True)
class Meant:
    taken: list[Said] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)  # of those, that tell it
    near: list[Said] = field(default_factory=list)  # best first


class Reader:
    """Reads what one person has said, and what is known of them, for one request."""

    def __init__(self, db: Db, asker: Asker, person: int | None, wanted: Wanted) -> None:
        self._db, self._person, self._wanted = db, person, wanted
        self._names = Names(db)
        may_read = asker.may_withhold({"person_id": person})
        lines = SQL.lines_by.rows(db, person=person, limit=LINES) if may_read else []
        memories = SQL.memories_about.rows(db, person=person, limit=MEMORIES)
        self._said = [Said(row, is_memory=True) for row in memories if asker.may_forget(row)]
        self._said += [Said(row, is_memory=False) for row in lines if row["id"] != asker.line_id]

    def clauses(self, text: str) -> list[str]:
        """Those that speak of whomever the request does."""
        called = self._names.called_in(text)
        others = [name for one, names in called.items() if one != self._person for name in names]
        return whose.clauses_about(self._wanted.owner, text, others)

    def by_aspect(self) -> Meant:
        """All that tells the aspects asked for, and has the request's other words."""
        wanted, meant = self._wanted, Meant()
        for said in self._said if wanted.aspects else []:
            clauses = whose.clauses(said.text)
            if not all(any(map(aspect.told.search, clauses)) for aspect in wanted.aspects):
                continue  # as most do, before the slower look at whom they speak of
            if wanted.rest and wanted.rest.share_in(said.described) < LEAST_SHARE:
                continue
            clauses = self.clauses(said.text)
            told = [list(filter(aspect.told.search, clauses)) for aspect in wanted.aspects]
            if all(told):
                meant.taken.append(said)
                meant.clauses.extend(clause for some in told for clause in some)
        return meant

    def by_signs(self, embedded: Embedded | None) -> Meant:
        """The one thing on which several signs agree, or else those that have any."""
        ranked = self._ranked(embedded)
        best, second = [*(score for score, _ in ranked), 0, 0][:2]
        if best >= self._enough and best - second >= LEAD:
            return Meant(taken=[ranked[0][1]])
        return Meant(near=[said for _, said in ranked[:MOST_OFFERED]])

    def beside_a_match(self, embedded: Embedded | None) -> Meant:
        """Where something surer was found, even those on which signs agree are only offered."""
        return Meant(near=[said for score, said in self._ranked(embedded) if score >= self._enough])

    @property
    def _enough(self) -> float:
        return TAKEN_IF_NAMED if self._wanted.aspects else TAKEN

    def _ranked(self, embedded: Embedded | None) -> list[tuple[float, Said]]:
        """Best first. A line is no rival of the memory that was learned from it."""
        nearness = self._nearness(embedded)
        scored = [
            (self._signs(said, nearness.get(said.row["key"], 0)), said) for said in self._said
        ]
        best = heapq.nlargest(MOST_READ, scored, key=lambda pair: pair[0])
        ranked = [pair for pair in best if pair[0] >= OFFERED and self.clauses(pair[1].text)]
        memories = [said.row["id"] for _, said in ranked if said.is_memory]
        sources = {line for one in memories for line in SQL.sources.column(self._db, memory=one)}
        return [pair for pair in ranked if pair[1].is_memory or pair[1].row["id"] not in sources]

    def _signs(self, said: Said, nearness: float) -> float:
        wanted = self._wanted
        score = WEIGHTS["words"] * wanted.words.share_in(said.described)
        if shared := wanted.topics.intersection(said.topics):
            score += WEIGHTS["main topic" if said.topics[0] in shared else "topic"]
        return score + WEIGHTS["meaning"] * STANDS_OUT.share(nearness)

    def _nearness(self, embedded: Embedded | None) -> dict[int, float]:
        """Models differ in what a cosine means, so each is measured against the person's others."""
        keys = [said.row["key"] for said in self._said]
        found = cosines(self._db, embedded, keys) if embedded else {}
        if len(found) < FEWEST_VECTORS:
            return {}
        mean, spread = fmean(found.values()), pstdev(found.values()) or 1
        return {key: (cosine - mean) / spread for key, cosine in found.items()}
