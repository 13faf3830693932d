"""Gathering the entries that may answer a question, and measuring each in several ways."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..core.clock import DAY
from ..core.queries import Db
from ..core.stopwords import CHARACTERS, ENGLISH, EVERYDAY
from ..core.terms import stem
from . import index
from .index import is_memory
from .matches import POSTINGS, SQL, Matches, Scores, Shelves, best, scaled
from .question import Question
from .vectors import Embedded, nearest

LEADS = 12  # the best entries of a first pass, which lead on to others
FEEDBACK_TERMS = 24
FEEDBACK_POSTINGS = 100
_DULL = EVERYDAY | {stem(word) for word in ENGLISH}


class Entry(NamedTuple):
    key: int
    item: str
    item_id: int
    person: int | None
    said_at: int
    traits: int
    topics: int
    tokens: int


class Search:
    """One question's search. The messages that the model has already count for nothing."""

    def __init__(
        self, db: Db, question: Question, embedded: Embedded | None, known_ids: Collection[int]
    ) -> None:
        self.question = question
        self.shelves = shelves = Shelves(db, set(SQL.keys.column(db, ids=list(known_ids))))
        cosines = nearest(db, embedded) if embedded else {}
        self.meaning, self.lift = _standing_out(
            {key: cosine for key, cosine in cosines.items() if key not in shelves.known}
        )
        self.entries: dict[int, Entry] = {}
        self.matches = Matches(shelves, question.terms)
        self.spans = SQL.span_keys.tuples(shelves.db, span=question.span) if question.span else []
        if self.matches.common:
            self.matches.deepen(self.spans)
        self.words = scaled(self.matches.lines())
        # Where each named member speaks or is spoken of.
        self.present = {
            person: shelves.holding([index.person_mark(person)], POSTINGS)
            | shelves.holding(terms, POSTINGS)
            for person, terms in list(question.named.items())[:4]
        }
        self.passages = self.matches.stretches((3).__rrshift__)
        self.leads = self._leads()

    def load(self, keys: set[int]) -> None:
        """Keys that are out of sight, or are nobody's, drop out here."""
        wanted = sorted(keys - self.entries.keys() - self.shelves.known)
        rows = SQL.entries.tuples(self.shelves.db, keys=wanted)
        self.entries.update((row[0], Entry._make(row)) for row in rows)

    def _leads(self) -> Scores:
        question = self.question
        keys = {*best(self.words, 150), *best(self.meaning, 80)}
        for low, high in self.spans:
            keys.update(best({k: score for k, score in self.words.items() if low <= k <= high}, 60))
        self.load(keys)
        scores = {
            key: (
                self.words.get(key, 0) * _brevity(entry)
                + 0.6 * self.passages.get(key >> 3, 0)
                + 0.8 * self.meaning.get(key, 0)
            )
            * (1 + (entry.person in question.named) + 2 * (entry.person == (question.asker or 0)))
            * (1 + self._nearness(entry.said_at))
            for key, entry in self.entries.items()
        }
        return scaled({key: scores[key] for key in best(scores, 4 * LEADS)})

    @cached_property
    def feedback(self) -> Scores:
        """Lines that share the other words of the leads, as "pasta" follows from "cooking"."""
        votes: Counter[str] = Counter()
        held = self.shelves.terms(list(self.leads)[:LEADS])
        shares = {key: self.leads[key] ** 2 / len(terms) ** 0.5 for key, terms in held.items()}
        for key, terms in held.items():
            for term in sorted(filter(_tells, terms)):
                votes[term] += shares[key]  # type: ignore[assignment]
        for term in [*self.question.terms, *(t for ts in self.question.named.values() for t in ts)]:
            del votes[term]
        chosen = dict(votes.most_common(FEEDBACK_TERMS))
        found = Matches(self.shelves, dict.fromkeys(chosen, 1), FEEDBACK_POSTINGS)
        scores: Scores = {}
        for term, keys in found.holders.items():
            weight, vote = found.weights[term] ** 2, chosen[term]
            for key in keys:
                # A lead is not supported by its own vote.
                others = max(vote - shares[key], 0) if key in shares else vote
                scores[key] = scores.get(key, 0) + weight * others**0.7
        return scaled(scores)

    def signals(self) -> tuple[list[Entry], dict[str, list[float]]]:
        """The candidates, and a column of each signal for them."""
        question, shelves = self.question, self.shelves
        sittings = self.matches.stretches(shelves.sitting, len(shelves.openings))
        self._widen(sittings)
        entries = sorted(self.entries.values())
        keys = [entry.key for entry in entries]
        words = scaled({e.key: self.words.get(e.key, 0) * _brevity(e) for e in entries})
        scenes = self.matches.stretches((5).__rrshift__)
        starts = list(map(shelves.sitting, keys))
        before = [self.entries.get(key - 1) for key in keys]
        people, meaning = question.named.keys(), self.meaning
        context = {
            "around": self.matches.around(keys, 2),
            "wide": self.matches.around(keys, 6),
            "scene": [scenes.get(key >> 5, 0) for key in keys],
            "sitting": [sittings.get(start, 0) for start in starts],
            "near lead": self._near_leads(keys),
            "meaning around": [
                sum(meaning.get(key + step, 0) for step in (-2, -1, 1, 2)) / 2 for key in keys
            ],
        }
        # A memory has no neighbours: it is its own context.
        for number in [number for number, key in enumerate(keys) if is_memory(key)]:
            key, before[number] = keys[number], None
            for name, column in context.items():
                column[number] = (meaning if "meaning" in name else words).get(key, 0) * 0.7
        voices: Counter[int | None] = Counter()
        for key in list(self.leads)[:5]:
            voices[self.entries[key].person] += 1
        asked = [
            bool(b and b.traits & index.ASKS and b.person != e.person)
            for e, b in zip(entries, before, strict=True)
        ]
        return entries, context | self._company(entries, starts) | {
            "words": [words[key] for key in keys],
            "all words": [self.words.get(key, 0) for key in keys],
            "meaning": [meaning.get(key, 0) for key in keys],
            "meaning root": [meaning.get(key, 0) ** 0.5 for key in keys],
            "meaning before": [meaning.get(key - 1, 0) for key in keys],
            "feedback": [self.feedback.get(e.key, 0) * _brevity(e) for e in entries],
            "feedback root": [(self.feedback.get(e.key, 0) * _brevity(e)) ** 0.5 for e in entries],
            "answers": [a * (words.get(k - 1, 0) + meaning.get(k - 1, 0)) for k, a in zip(keys, asked, strict=True)],
            "follows question": [float(a) for a in asked],
            "named": [(e.person in people) / len(people or "1") for e in entries],
            "named on self": [e.person in people and bool(e.traits & index.SELF) for e in entries],
            "asker": [e.person == (question.asker or 0) for e in entries],
            "asker on self": [question.first_person and e.person == (question.asker or 0) for e in entries],
            "lead's speaker": [voices[e.person] / 5 for e in entries],
            "bot": [e.person is None and e.item == "message" for e in entries],
            "in span": [self._nearness(e.said_at) for e in entries],
            "tells when": [question.asks_when and bool(e.traits & index.TIMED) for e in entries],
            "on listener": [bool(e.traits & index.YOU) for e in entries],
            "opening": [4 / (4 + key - start) for key, start in zip(keys, starts, strict=True)],
            "topics": [math.log(e.topics + 1) for e in entries],
            "length": [math.log(min(e.tokens, 200) + 6) for e in entries],
        }  # fmt: skip

    def _widen(self, sittings: Scores) -> None:
        """Add the entries that match little or nothing themselves, but stand in the right place."""
        keys = {key + step for key in self.leads for step in (-1, 1, 2)}
        keys.update(key + step for key in list(self.leads)[:8] for step in range(-5, 8))
        keys.update(
            (passage << 3) + step for passage in best(self.passages, 6) for step in range(8)
        )
        keys.update(start + step for start in best(sittings, 12) for step in range(4))
        if self.present:
            promise: Scores = defaultdict(float)
            for present in self.present.values():
                for passage in {key >> 3 for key in present}:
                    promise[passage] += 2 / len(self.present)
            for passage in promise:
                start = self.shelves.sitting(passage << 3 | 4)
                promise[passage] += self.passages.get(passage, 0) + sittings.get(start, 0)
            passages = set(best(promise, 30))
            keys.update(
                k for present in self.present.values() for k in present if k >> 3 in passages
            )
            keys.update((passage << 3) + step for passage in best(promise, 8) for step in range(8))
        neighbours = {key for key in keys if not (self.leads and is_memory(key))}
        self.load(neighbours.union(best(self.feedback, 100)))

    def _near_leads(self, keys: list[int]) -> list[float]:
        near = dict.fromkeys(keys, 0.0)
        for lead, score in list(self.leads.items())[:LEADS]:
            for key in near.keys() & range(lead - 12, lead + 13):
                near[key] = max(near[key], score * 0.88 ** abs(key - lead))
        return list(near.values())

    def _company(self, entries: list[Entry], starts: list[int]) -> dict[str, list[float]]:
        """The share of the named members who speak or are spoken of near each entry."""
        columns = {name: [0.0] * len(entries) for name in ("nearby", "in sitting")}
        for person, newest in self.present.items():
            present = newest | {entry.key for entry in entries if entry.person == person}
            nearby = {key + step for key in present for step in range(-2, 3)}
            sittings = set(map(self.shelves.sitting, present))
            for number, (entry, start) in enumerate(zip(entries, starts, strict=True)):
                columns["nearby"][number] += (entry.key in nearby) / len(self.present)
                columns["in sitting"][number] += (start in sittings) / len(self.present)
        return {f"named {name}": column for name, column in columns.items()}

    def _nearness(self, at: int) -> float:
        """People also speak of a day shortly before and after it."""
        if not self.question.span:
            return 0
        start, end = self.question.span
        return 1 if start <= at < end + DAY else 0.4 * (start - 3 * DAY <= at < end + 7 * DAY)


def _standing_out(cosines: Scores) -> tuple[Scores, float]:
    """Nearness from 0 to 1, and how far the nearest stands out. Models differ in what a cosine
    means, so both are measured from the crowd behind."""
    ordered = list(cosines.values())
    crowd = ordered[len(ordered) * 3 // 4] if len(ordered) > 2 else 0.4
    meaning = {key: cosine - crowd for key, cosine in cosines.items() if cosine > crowd}
    return scaled(meaning), (ordered[0] - crowd) / (1 - crowd) if meaning else 0


def _brevity(entry: Entry) -> float:
    """BM25's allowance for length."""
    return 2.2 / (1.6 + min(entry.tokens, 200) / 58)


@lru_cache(maxsize=8192)
def _tells(term: str) -> bool:
    """Whether a stored term is a word with some meaning."""
    if term.isascii():
        return len(term) > 2 and term.isalpha() and term not in _DULL
    return len(term) > 1 and CHARACTERS.isdisjoint(term)
