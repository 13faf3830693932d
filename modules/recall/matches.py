"""Where in sight some terms occur, and how much each occurrence says."""

import json
import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, partial
from itertools import chain, combinations, repeat

from ..core.db.queries import Db, Queries
from ..core.text.terms import TermsOf, terms
from .entries import OPENING_MARK, cue_term
from .index import MEMORY_BIT, is_memory

SQL = Queries("recall/recall")
POSTINGS = 400  # of one term in one chat; the newest are kept
CUE = 0.7  # of a term's weight, where it is only among a memory's cues
ALL_KEYS = (0, 1 << 62)

type Scores = dict[int, float]


def best(scores: Mapping[int, float], count: int | None = None) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]


def scaled(scores: Mapping[int, float]) -> Scores:
    """As shares of the highest."""
    top = max(scores.values(), default=0) or 1
    return {key: score / top for key, score in scores.items()}


def column(scores: Mapping[int, float], keys: Iterable[int]) -> list[float]:
    """With 0 for a key that has no score."""
    return list(map(scores.get, keys, repeat(0.0)))


def rarity(holders: float, among: float) -> float:
    return math.log((max(among, holders) + 1) / (holders + 0.5))


def all_of(terms: Iterable[str]) -> str:
    """An FTS5 expression. No term has a quote in it."""
    return " ".join(f'"{term}"' for term in terms)


class Shelves:
    """The index of the chats in sight (see index.py), less the `known` entries, which count for nothing."""

    def __init__(self, db: Db, known: set[int]) -> None:
        self.db, self.known = db, known
        self.size: float = SQL.size.value(db)

    def postings(
        self, matches: list[str], limit: int, within: tuple[int, int] = ALL_KEYS
    ) -> list[list[list[int]]]:
        """For each FTS5 expression, and each chat, the newest keys that it finds."""
        found: list[list[list[int]]] = [[] for _ in matches]
        low, high = within
        rows = SQL.postings.tuples(self.db, matches=matches, limit=limit, low=low, high=high)
        for number, keys in rows:
            found[number].append(json.loads(keys))
        return found

    def holding(self, match: str, limit: int, within: tuple[int, int] = ALL_KEYS) -> set[int]:
        return set().union(*self.postings([match], limit, within)[0]) - self.known

    def texts(self, keys: Iterable[int]) -> dict[int, str]:
        return dict(SQL.texts.tuples(self.db, keys=sorted(keys)))

    def terms(self, keys: list[int]) -> dict[int, list[str]]:
        """A memory's are as the index has them, with its cues."""
        lines = self.texts(key for key in keys if not is_memory(key))
        found = {key: terms(text) for key, text in lines.items()}
        if memories := list(filter(is_memory, keys)):
            rows = SQL.terms_of_memories.tuples(self.db, keys=memories)
            found |= {key: stored.split() for key, stored in rows}
        return found

    @cached_property
    def openings(self) -> list[int]:
        """The first key of each sitting, in order."""
        return sorted(chain([0], *self.postings([OPENING_MARK], -1)[0]))

    @cached_property
    def sitting(self) -> Callable[[int], int]:
        """Gives the number of a key's sitting among `openings`."""
        return partial(bisect, self.openings[1:])


class Matches:
    """Rarity is measured among the chats in sight, so no other chat affects a score."""

    def __init__(self, shelves: Shelves, terms: Mapping[str, float], limit: int = POSTINGS) -> None:
        self._shelves, self._shares = shelves, terms
        self.holders: dict[str, set[int]] = {}
        self.cued: dict[str, set[int]] = {}
        self.weights: dict[str, float] = {}
        self.common: list[str] = []  # the terms whose older postings were left unread
        postings = shelves.postings([f'"{term}"' for term in terms], limit)
        for (term, share), chats in zip(terms.items(), postings, strict=True):
            self.holders[term] = set().union(*chats) - shelves.known
            count = len(self.holders[term])
            if cut := [keys for keys in chats if len(keys) == limit]:
                self.common.append(term)
                count += sum(map(_unread, cut))
            self.weights[term] = share * rarity(count, shelves.size)

    def add_cues(self) -> None:
        """Count the memories that have a term among their cues as holding it, if less firmly."""
        wanted = [f'"{cue_term(term)}"' for term in self._shares]
        for term, chats in zip(self._shares, self._shelves.postings(wanted, POSTINGS), strict=True):
            self.cued[term] = set().union(*chats) - self.holders[term]
            if self.cued[term] and term not in self.common:
                count = len(self.holders[term]) + CUE * len(self.cued[term])
                self.weights[term] = self._shares[term] * rarity(count, self._shelves.size)

    def deepen(self, spans: list[tuple[int, int]]) -> None:
        """Look for the common terms further back: in pairs, in a span, and in the best lines."""
        shelves = self._shelves
        common = sorted(self.common, key=lambda term: -self.weights[term])
        # The characters of a pair are found wherever it is.
        words = [a for a in common if not any(a in b != a for b in self.holders if len(a) == 1)][:3]
        keys = set(best(self.lines(), 100))
        for chats in shelves.postings(list(map(all_of, combinations(words, 2))), 50):
            keys.update(*chats)
        for key, text in shelves.texts(keys - shelves.known).items():
            for term in TermsOf(text).among(self.holders):
                self.holders[term].add(key)
        for term in words:
            for span in spans:
                self.holders[term] |= shelves.holding(all_of([term]), POSTINGS, span)

    def lines(self) -> Scores:
        scores: Scores = defaultdict(float)
        for term, keys in self.holders.items():
            weight = self.weights[term]
            for key in keys:
                scores[key] += weight
            for key in self.cued.get(term, ()):
                scores[key] += weight * CUE
        return scores

    def around(self, keys: list[int]) -> list[float]:
        """For each key, the weight of the different terms within two lines of it."""
        totals: Scores = defaultdict(float)
        wanted = set(keys)
        # Of a common term's many holders, few are anywhere near a candidate.
        nearby = within_two(keys) if self.common else None
        for term, holders in self.holders.items():
            weight = self.weights[term]
            for key in wanted & within_two(holders & nearby if nearby else holders):
                totals[key] += weight
        return column(scaled(totals), keys)

    @cached_property
    def _lines_holding(self) -> dict[str, list[int]]:
        """`holders` less the memories. For use once `deepen` has added to them."""
        return {
            term: [key for key in keys if not key & MEMORY_BIT]
            for term, keys in self.holders.items()
            if keys
        }

    def stretches(self, lines: int) -> Scores:
        """BM25 of each run of so many lines."""
        return self._bm25(lambda keys: [key // lines for key in keys], self.weights)

    def sittings(self) -> Scores:
        """BM25 of whole sittings, with rarity measured among those."""
        sitting = self._shelves.sitting
        return self._bm25(
            lambda keys: map(sitting, keys), {t: self.weights[t] for t in self.common}
        )

    def _bm25(
        self, stretches_of: Callable[[list[int]], Iterable[int]], weights: Mapping[str, float]
    ) -> Scores:
        scores: Scores = defaultdict(float)
        for term, keys in self._lines_holding.items():
            counts = Counter(stretches_of(keys))
            if (weight := weights.get(term)) is None:
                weight = self._shares[term] * rarity(len(counts), len(self._shelves.openings))
            for stretch, count in counts.items():
                scores[stretch] += weight * count / (count + 1.2)
        return scaled(scores)


def within_two(keys: Collection[int]) -> set[int]:
    near = set(keys)
    for step in (-2, -1, 1, 2):
        near.update([key + step for key in keys])
    return near


def _unread(newest: list[int]) -> int:
    """About how many older messages hold a term, going by how densely the newest do."""
    keys = newest if not is_memory(newest[0]) else [k for k in newest if not is_memory(k)] or newest
    return (keys[-1] & 0xFFFFFFFF) * len(keys) // (keys[0] - keys[-1] + 1)
