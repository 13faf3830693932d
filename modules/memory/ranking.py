"""Scoring the entries in sight against a question."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from heapq import nlargest

from ..core.clock import DAY
from ..core.queries import Db, Queries
from . import vectors
from .index import is_memory
from .question import Question

SQL = Queries("recall")
POSTINGS = 1000  # for each term; beyond that, a term is too common to matter
CHUNK = 12  # consecutive messages
SAMPLE = 60  # lines of a span, for a vague question


@dataclass(frozen=True, slots=True)
class Hit:
    key: int
    item: str
    item_id: int
    tokens: int
    score: float


@dataclass(frozen=True)
class Ranking:
    hits: list[Hit]  # best first
    relevance: float  # from 0 to 1: how much of the budget they deserve


class _Matches:
    """Keyword scores of messages, of chunks of them and of whole sittings."""

    def __init__(self, db: Db, terms: dict[str, float], size: float, known: set[int]) -> None:
        self.line: dict[int, float] = defaultdict(float)
        self.chunk: dict[int, float] = defaultdict(float)
        self.sitting: dict[int, float] = defaultdict(float)
        self.covered: dict[int, float] = defaultdict(float)
        self.weight = 0.0
        for term, share in terms.items():
            found = [
                p
                for chat in SQL.postings.column(db, term=term, limit=POSTINGS)
                for p in json.loads(chat)
                if p[0] not in known
            ]
            weight = share * _rarity(len(found), size)
            self.weight += weight
            for key, _, tokens in found:
                self.line[key] += weight * 2.2 / (1.6 + 0.6 * tokens / 35)
            chunks = Counter(key // CHUNK for key, _, _ in found)
            for chunk in chunks:
                self.covered[chunk] += weight
            _add(self.chunk, chunks, share * _rarity(len(chunks), size / CHUNK))
            _add(self.sitting, Counter(p[1] for p in found), weight)


def _rarity(holders: int, size: float) -> float:
    return math.log((max(size, holders) + 1) / (holders + 0.5))


def _add(scores: dict[int, float], counts: Counter[int], weight: float) -> None:
    for unit, count in counts.items():
        scores[unit] += weight * count * 2.2 / (count + 1.2)


def _best(scores: dict[int, float], limit: int) -> dict[int, float]:
    """The top scores, as shares of the best."""
    top = nlargest(limit, scores.items(), key=lambda pair: pair[1])
    return {key: score / top[0][1] for key, score in top}


def rank(
    db: Db, question: Question, embedded: vectors.Embedded | None, known_ids: Collection[int]
) -> Ranking:
    """Messages that the model has already, the question among them, count for nothing."""
    known = set(SQL.keys.column(db, ids=list(known_ids)))
    if question.vague and question.span:
        return _sample(db, question, question.span, known)
    size = SQL.size.value(db)
    matches = _Matches(db, question.terms, size, known)
    line, chunk, sitting = (
        _best(matches.line, 200),
        _best(matches.chunk, 50),
        _best(matches.sitting, 50),
    )
    cosines = vectors.nearest(db, embedded, 200) if embedded else {}
    cosines = {key: cosine for key, cosine in cosines.items() if key not in known}
    near = _best(cosines, 200)
    feedback = _best(_Matches(db, _feedback(db, question, line), size, known).line, 100)
    keys = {key + step for key in [*line, *near] for step in (0, 1)} | set(feedback)
    keys.update(c * CHUNK + step for c in list(chunk)[:20] for step in range(CHUNK))
    hits = []
    for key, item, item_id, person, said_at, its_sitting, tokens in SQL.entries.tuples(
        db, keys=keys - known
    ):
        score = line.get(key, 0) + 0.5 * near.get(key, 0)
        if is_memory(key):
            score *= 2
        else:
            score += 0.5 * chunk.get(key // CHUNK, 0) + 0.3 * sitting.get(its_sitting, 0)
            score += 0.15 * line.get(key - 1, 0) + 0.3 * feedback.get(key, 0)
            score += 0.1 * sum(near.get(key + step, 0) for step in range(-2, 3))
        if score:
            score *= _speaker_boost(question, person) * _time_boost(question, said_at)
            hits.append(Hit(key, item, item_id, tokens, score))
    covered = max(matches.covered.values(), default=0)
    strength = covered / _rarity(0, size + 1) * covered / (matches.weight or 1) + bool(
        question.named
    )
    strength = max(strength, 3 * (max(cosines.values(), default=0) - 0.3))
    relevance = min(max((strength - 0.1) / 0.7, 0), 1) ** 2
    return Ranking(sorted(hits, key=lambda hit: -hit.score), relevance)


def _feedback(db: Db, question: Question, line: dict[int, float]) -> dict[str, float]:
    """Terms that the best hits bring up, which lead on to related lines."""
    votes: Counter[str] = Counter()
    for key in list(line)[:3]:
        _, *terms = (SQL.terms.value(db, key=key) or "p0").split()
        votes.update(
            t for t in terms if t not in question.terms and len(t) > (4 if t.isascii() else 1)
        )
    return {term: 1.0 for term, _ in votes.most_common(12)}


def _speaker_boost(question: Question, person: int | None) -> float:
    own = person is not None and person == question.asker
    return 1 + (person in question.named) + own * (2 if question.first_person else 1)


def _time_boost(question: Question, said_at: int) -> float:
    if not question.span:
        return 1
    start, end = question.span
    # People also speak of a day shortly before and after it.
    return 3 if start <= said_at < end else 2 if start - 3 * DAY <= said_at < end + 7 * DAY else 1


def _sample(db: Db, question: Question, span: tuple[int, int], known: set[int]) -> Ranking:
    keys = SQL.in_span.column(
        db, start=span[0], end=span[1], limit=SAMPLE * (5 if question.named else 1)
    )
    keys = [key for key in keys if key not in known]
    rows = [
        r for r in SQL.entries.tuples(db, keys=keys) if not question.named or r[3] in question.named
    ]
    # Steps of the golden ratio keep the sample even, wherever the budget cuts it off.
    hits = [Hit(r[0], r[1], r[2], r[6], 1 - number * 0.618034 % 1) for number, r in enumerate(rows)]
    return Ranking(sorted(hits, key=lambda hit: -hit.score), 1)
