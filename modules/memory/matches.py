"""Where in sight some terms occur, and how much each occurrence says."""

import json
import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from heapq import nlargest

from ..core.queries import Db, Queries
from .index import OPENING_MARK, is_memory

SQL = Queries("recall")
POSTINGS = 1000  # of one term in one chat; the newest are kept
ALL_KEYS = (0, 1 << 62)

type Scores = dict[int, float]


def best(scores: Mapping[int, float], count: int) -> list[int]:
    return nlargest(count, scores, key=scores.__getitem__)


def scaled(scores: Mapping[int, float]) -> Scores:
    """As shares of the highest."""
    top = max(scores.values(), default=0) or 1
    return {key: score / top for key, score in scores.items()}


def rarity(holders: float, among: float) -> float:
    return math.log((max(among, holders) + 1) / (holders + 0.5))


class Shelves:
    """The index of the chats in sight, less the entries that the model has already."""

    def __init__(self, db: Db, known: set[int]) -> None:
        self.db, self.known = db, known
        self.size: float = SQL.size.value(db)
        self._terms: dict[int, set[str]] = {}

    def postings(
        self, match: str, limit: int, within: tuple[int, int] = ALL_KEYS
    ) -> list[list[int]]:
        """For each chat, the newest keys that an FTS5 expression finds."""
        low, high = within
        chats = SQL.postings.column(self.db, match=match, limit=limit, low=low, high=high)
        return [json.loads(keys) for keys in chats]

    def holding(self, terms: Iterable[str], limit: int) -> set[int]:
        """The entries that hold all of some terms."""
        match = " ".join(f'"{term}"' for term in terms)
        return set().union(*self.postings(match, limit)) - self.known if match else set()

    def terms(self, keys: list[int]) -> dict[int, set[str]]:
        if unread := [key for key in keys if key not in self._terms]:
            for key, text in SQL.terms.tuples(self.db, keys=unread):
                self._terms[key] = set(text.split())
        return {key: self._terms[key] for key in keys if key in self._terms}

    @cached_property
    def openings(self) -> list[int]:
        """The first key of each sitting, in order."""
        return sorted([0, *(key for keys in self.postings(OPENING_MARK, -1) for key in keys)])

    def sitting(self, key: int) -> int:
        return max(self.openings[bisect(self.openings, key) - 1], key >> 32 << 32)


class Matches:
    """Rarity is measured among the chats in sight, so no other chat affects a score."""

    def __init__(self, shelves: Shelves, terms: Mapping[str, float], limit: int = POSTINGS) -> None:
        self._shelves, self._shares = shelves, terms
        self.holders: dict[str, set[int]] = {}
        self.weights: dict[str, float] = {}
        self.common: list[str] = []  # the terms whose older postings were left unread
        for term, share in terms.items():
            chats = shelves.postings(f'"{term}"', limit)
            self.holders[term] = set().union(*chats) - shelves.known
            count = len(self.holders[term])
            if cut := [keys for keys in chats if len(keys) == limit]:
                self.common.append(term)
                count += sum(map(_unread, cut))
            self.weights[term] = share * rarity(count, shelves.size)

    def deepen(self, spans: list[tuple[int, int]]) -> None:
        """Look for the common terms further back: in pairs, in a span, and in the best lines."""
        common = sorted(self.common, key=lambda term: -self.weights[term])[:4]
        keys = set(best(self.lines(), 100))
        pairs = [
            f'"{a}" "{b}"' for a in common for b in common if a < b and a not in b and b not in a
        ]
        if pairs:
            keys.update(*self._shelves.postings(" OR ".join(pairs), 100))
        for key, held in self._shelves.terms(list(keys - self._shelves.known)).items():
            for term in held.intersection(self.common):
                self.holders[term].add(key)
        for term in common:
            for span in spans:
                self.holders[term].update(*self._shelves.postings(f'"{term}"', POSTINGS, span))
            self.holders[term] -= self._shelves.known

    def lines(self) -> Scores:
        scores: Scores = defaultdict(float)
        for term, keys in self.holders.items():
            weight = self.weights[term]
            for key in keys:
                scores[key] += weight
        return scores

    def around(self, keys: list[int], reach: int) -> list[float]:
        """For each key, the weight of the different terms that occur within reach of it."""
        totals = dict.fromkeys(keys, 0.0)
        nearby = {key + step for key in keys for step in range(-reach, reach + 1)}
        for term, holders in self.holders.items():
            weight, found = self.weights[term], holders & nearby
            for key in totals.keys() & {
                k + step for k in found for step in range(-reach, reach + 1)
            }:
                totals[key] += weight
        top = max(totals.values(), default=0) or 1
        return [total / top for total in totals.values()]

    def stretches(self, stretch_of: Callable[[int], int], among: float = 0) -> Scores:
        """BM25 of whole stretches of talk. Given their number, rarity is measured among them."""
        scores: Scores = defaultdict(float)
        for term, keys in self.holders.items():
            counts = Counter(map(stretch_of, keys))
            weight = self.weights[term]
            if among and term not in self.common:
                weight = self._shares[term] * rarity(len(counts), among)
            for stretch, count in counts.items():
                scores[stretch] += weight * count / (count + 1.2)
        return scaled(scores)


def _unread(newest: list[int]) -> int:
    """About how many older messages hold a term, going by how densely the newest do."""
    keys = [key for key in newest if not is_memory(key)] or newest
    return (keys[-1] & 0xFFFFFFFF) * len(keys) // (keys[0] - keys[-1] + 1)
