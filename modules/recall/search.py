"""Gathering the entries that may answer a question.

The *leads* are the best matches of a first pass. They lead on to the other candidates: the lines
around them, the lines that share their other words, and the memories and lines that cite each other.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from ..core.clock import DAY
from ..core.db.queries import Db
from ..core.text.stopwords import CHARACTERS, ENGLISH, EVERYDAY
from ..core.text.terms import stem
from ..core.text.topics import topics_of
from . import floods
from .entries import EPISODE, kindred_mark, person_mark
from .index import MEMORY_BIT, is_memory
from .matches import (
    POSTINGS,
    SQL,
    Matches,
    Scores,
    Shelves,
    all_of,
    best,
    rarity,
    scaled,
    within_two,
)
from .question import Question
from .vectors import Embedded, nearest

LEADS = 12  # the best entries of a first pass, which lead on to others
PASSAGE = 8  # consecutive lines
FEEDBACK_TERMS, FEEDBACK_POSTINGS = 20, 60
FOLLOWED, CITED_LINES = 30, 16  # the best memories, and the lines of each that they lead to
KINDRED_AREAS, KINDRED_POSTINGS = 2, 200
MOST_FLOODS = 2
NAMED_IN_SPAN = 80  # lines
NAMED, NAMED_POSTINGS = 4, 1000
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

    @property
    def is_episode(self) -> bool:
        return bool(self.traits & EPISODE)

    @property
    def brevity(self) -> float:
        """BM25's allowance for length."""
        return 2.2 / (1.6 + self.tokens / 58) if self.tokens < 200 else 0.43


class Search:
    """Scores run from 0 to 1. The messages that the model has already count for nothing."""

    def __init__(
        self, db: Db, question: Question, embedded: Embedded | None, known_ids: Collection[int]
    ) -> None:
        self.question = question
        self.shelves = shelves = Shelves(db, set(SQL.keys.column(db, ids=list(known_ids))))
        cosines = nearest(db, embedded) if embedded else {}
        self.meaning, self.lift = _standing_out(
            {key: cosine for key, cosine in cosines.items() if key not in shelves.known}
        )
        self._spans = SQL.span_keys.tuples(db, span=question.span) if question.span else []
        self._has_memories = bool(SQL.has_memories.value(db))
        self.copies: dict[int, int] = {}  # how many lines one stands for, by its key
        self._match()
        while len(self.copies) < MOST_FLOODS and (copies := floods.find(shelves, self.words)):
            self._set_aside(copies)
            self._match()
        self.passages = self.matches.stretches(lines=PASSAGE)
        self.entries: dict[int, Entry] = {}
        self.leads = self._leads()
        self.citations: set[tuple[int, int]] = set()  # keys of a memory and of a line that it cites

    def _match(self) -> None:
        limit = POSTINGS + sum(self.copies.values())
        self.matches = Matches(self.shelves, self.question.terms, limit)
        if self._has_memories:
            self.matches.add_cues()
        if self.matches.common:
            self.matches.deepen(self._spans)
        self.words = scaled(self.matches.lines())

    def _set_aside(self, copies: floods.Copies) -> None:
        """All but the first, and one by each person whom the question is about."""
        others = set(copies.others)
        for person in self.question.people:
            theirs = others & self.shelves.holding(person_mark(person), NAMED_POSTINGS)
            others.discard(max(theirs, default=0))
        self.copies[copies.first] = len(copies.others) + 1
        self.shelves.known |= others
        self.meaning = {key: value for key, value in self.meaning.items() if key not in others}

    def own_match(self, key: int) -> float:
        """How well an entry matches by itself."""
        return self.words.get(key, 0) * self.entries[key].brevity + self.meaning.get(key, 0)

    def load(self, keys: set[int]) -> None:
        """Keys that are out of sight, or are nobody's, drop out here."""
        wanted = sorted(keys - self.entries.keys() - self.shelves.known)
        rows = SQL.entries.tuples(self.shelves.db, keys=wanted)
        self.entries.update({row[0]: Entry._make(row) for row in rows})

    def nearness(self, at: int) -> float:
        """To the time asked about. People also speak of a day shortly before and after it."""
        if not self.question.span:
            return 0
        start, end = self.question.span
        return 1 if start <= at < end + DAY else 0.4 * (start - 3 * DAY <= at < end + 7 * DAY)

    @cached_property
    def sittings(self) -> Scores:
        return self.matches.sittings()

    @cached_property
    def present(self) -> dict[int, set[int]]:
        """Where each named member speaks or is spoken of."""
        return {
            person: self.shelves.holding(
                " OR ".join(filter(None, [person_mark(person), all_of(called)])), NAMED_POSTINGS
            )
            for person, called in list(self.question.named.items())[:NAMED]
        }

    @cached_property
    def feedback(self) -> Scores:
        """Lines that share the other words of the leads, as "pasta" follows from "cooking"."""
        votes: dict[str, float] = defaultdict(float)
        shares: Scores = {}
        for key, held in self.shelves.terms(list(self.leads)[:LEADS]).items():
            shares[key] = self.leads[key] ** 2 / (len(held) + 1) ** 0.5
            for term in filter(_tells, held):
                votes[term] += shares[key]
        asked = set(self.question.terms).union(*self.question.named.values())
        chosen = sorted(votes.keys() - asked, key=lambda term: (-votes[term], term))
        found = Matches(self.shelves, dict.fromkeys(chosen[:FEEDBACK_TERMS], 1), FEEDBACK_POSTINGS)
        scores: Scores = defaultdict(float)
        for term, keys in found.holders.items():
            weight, vote = found.weights[term] ** 2, votes[term]
            full = weight * vote**0.7
            for key in keys:
                # A lead is not supported by its own vote.
                scores[key] += weight * max(vote - shares[key], 0) ** 0.7 if key in shares else full
        return scaled(scores)

    @cached_property
    def kindred(self) -> Scores:
        """Lines with any word of the question's areas of life, as "cello" goes with "instrument"."""
        areas = topics_of(self.question.topic)[:KINDRED_AREAS]
        wanted = [all_of([kindred_mark(area)]) for area in areas]
        scores: Scores = defaultdict(float)
        for chats in self.shelves.postings(wanted, KINDRED_POSTINGS):
            holders = set().union(*chats)
            weight = rarity(len(holders), self.shelves.size) / rarity(0, self.shelves.size)
            for key in holders:
                scores[key] += weight / len(areas) ** 0.5
        return scores

    def widen(self) -> None:
        """Add the entries that match little or nothing themselves, but stand in the right place."""
        openings = self.shelves.openings
        keys = {key + step for key in self.leads for step in (-1, 1, 2)}
        keys.update(key + step for key in list(self.leads)[:8] for step in range(-5, 8))
        keys.update(openings[one] + step for one in best(self.sittings, 12) for step in range(4))
        for one in best(self.sittings, 3):
            end = min([*openings[one + 1 : one + 2], openings[one] + 40])
            keys.update(range(openings[one], end))
        passages = best(self.passages, 6)
        if self.present:
            promise: Scores = defaultdict(float)
            for present in self.present.values():
                for passage in {key // PASSAGE for key in present}:
                    promise[passage] += 2 / len(self.present)
            for passage in promise:
                sitting = self.shelves.sitting(passage * PASSAGE + PASSAGE // 2)
                promise[passage] += self.passages.get(passage, 0) + self.sittings.get(sitting, 0)
            passages += best(promise, 10)
            likely = set(best(promise, 70))
            keys.update(k for one in self.present.values() for k in one if k // PASSAGE in likely)
        keys.update(within_two(self._named_in_span()))
        keys.update(passage * PASSAGE + step for passage in passages for step in range(PASSAGE))
        if self.leads:  # memories that merely stand side by side have nothing in common
            keys = {key for key in keys if not key & MEMORY_BIT}
        self.load(keys.union(best(self.feedback, 100), best(self.kindred, 100)))
        if self._has_memories:
            self._follow_citations()

    def _named_in_span(self) -> list[int]:
        """Where the members named took part during the time asked about."""
        others = [keys for person, keys in self.present.items() if person != self.question.asker]
        during = {
            k for keys in others for k in keys for low, high in self._spans if low <= k <= high
        }
        return sorted(during)[-NAMED_IN_SPAN:]

    def _follow_citations(self) -> None:
        """From the best memories to their lines, and from every line to the notes made of it."""
        db = self.shelves.db
        memories = {key: self.own_match(key) for key in self.entries if is_memory(key)}
        followed = best(memories, FOLLOWED)
        self.citations.update(SQL.cited_keys.tuples(db, keys=followed, limit=CITED_LINES))
        self.load({line for _, line in self.citations})
        lines = [key for key in self.entries if not is_memory(key)]
        self.citations.update(SQL.citing_keys.tuples(db, keys=lines))
        self.load({memory for memory, _ in self.citations})
        self.citations = {pair for pair in self.citations if self.entries.keys() >= set(pair)}

    def _leads(self) -> Scores:
        question = self.question
        keys = {*best(self.words, 120), *best(self.meaning, 100)}
        for low, high in self._spans:
            keys.update(best({k: score for k, score in self.words.items() if low <= k <= high}, 60))
        self.load(keys)
        scores = {}
        for key, entry in self.entries.items():
            words = self.words.get(key, 0)
            if entry.item == "memory":  # it has no neighbours, and is its own context
                around = words
            else:
                sitting = self.sittings.get(self.shelves.sitting(key), 0)
                around = 0.6 * self.passages.get(key // PASSAGE, 0) + 0.4 * sitting
            whose = (
                1 + (entry.person in question.named) + 2 * (entry.person == (question.asker or 0))
            )
            scores[key] = (words * entry.brevity + around + 1.2 * self.meaning.get(key, 0)) * whose
            if question.span:
                scores[key] *= 1 + self.nearness(entry.said_at)
        return scaled({key: scores[key] for key in best(scores, 4 * LEADS)})


def _standing_out(cosines: Scores) -> tuple[Scores, float]:
    """Nearness from 0 to 1, and how far the nearest stands out. Models differ in what a cosine
    means, so both are measured from the crowd behind."""
    ordered = list(cosines.values())
    crowd = ordered[len(ordered) * 3 // 4] if len(ordered) > 2 else 0.4
    meaning = {key: cosine - crowd for key, cosine in cosines.items() if cosine > crowd}
    return scaled(meaning), (ordered[0] - crowd) / (1 - crowd) if meaning else 0


def _tells(term: str) -> bool:
    """Whether a term is a word with some meaning."""
    if term.isascii():
        return len(term) > 2 and term.isalpha() and term not in _DULL
    return len(term) > 1 and CHARACTERS.isdisjoint(term)
