"""Putting the entries in sight in order of their worth to a question."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from ..core.clock import DAY
from ..core.queries import Db
from . import index, vectors
from .matches import SQL, Scores, Shelves, best
from .question import Question
from .relevance import relevance
from .signals import Entry, Search

# Each is the log of the odds that a signal adds. tools/bench/tune.py fits them.
WEIGHTS = {
    "around": 0.6,
    "before": 0.0,
    "after": -0.0,
    "wide": 0.4,
    "passage": -0.1,
    "scene": 0.5,
    "sitting": 1.2,
    "near lead": 2.5,
    "meaning around": 0.5,
    "named in line": -0.0,
    "named nearby": 2.8,
    "named in sitting": 2.2,
    "words": 1.3,
    "all words": 2.3,
    "meaning raw": 0.4,
    "meaning": 0.8,
    "meaning root": 1.5,
    "meaning before": 0.5,
    "feedback": 1.5,
    "feedback root": 0.6,
    "answers": 1.0,
    "follows question": 0.5,
    "named": 0.9,
    "named on self": 0.8,
    "asker": 1.2,
    "asker on self": 1.5,
    "lead's speaker": 1.5,
    "bot": -0.7,
    "in span": 1.6,
    "tells when": 1.0,
    "on listener": -0.5,
    "particular": 0.1,
    "opening": 1.3,
    "topics": 0.2,
    "length": -1.1,
}
SAMPLE = 200  # lines of a span, for a vague question
NEAREST = 400
LINKED = 5  # the best entries, which bring along what they are tied to
# How far behind an entry stands the one that it is tied to.
LINK_STEPS = {"reply": 1.5, "quoted": 2.0, "cited": 0.5, "learned": 0.5, "successor": -0.1}
OVER_STEP = 1.0  # for a memory that no longer holds
# How far behind the best an entry may stand.
QUESTION_DEPTH, REMARK_DEPTH = 12.0, 4.0


@dataclass(frozen=True)
class Ranking:
    hits: list[tuple[Entry, float]]  # best first, with scores from 0 to 1
    relevance: float  # from 0 to 1: how much of the budget they deserve
    known: bool = False  # the span asked about has lines that the model holds already


def search(
    db: Db, question: Question, embedded: vectors.Embedded | None, known_ids: Collection[int]
) -> tuple[Search, float]:
    """Messages that the model has already, the question among them, count for nothing."""
    shelves = Shelves(db, set(SQL.keys.column(db, ids=list(known_ids))))
    cosines = vectors.nearest(db, embedded, NEAREST) if embedded else {}
    meaning, lift = _standing_out({k: c for k, c in cosines.items() if k not in shelves.known})
    shelves.cos = cosines
    return Search(shelves, question, meaning), lift


def rank(
    db: Db, question: Question, embedded: vectors.Embedded | None, known: Collection[int], now: int, *, gated: bool
) -> Ranking:
    if question.vague:
        return _sample(db, question, known, now)
    found, lift = search(db, question, embedded, known)
    worth = relevance(found, lift)
    if not (worth or (not gated and (found.leads or question.named))):
        return Ranking([], 0)
    entries, signals = found.signals()
    weights = [WEIGHTS.get(name, 0) for name in signals]
    scores = {
        entry.key: math.sumprod(weights, row)
        for entry, row in zip(entries, zip(*signals.values(), strict=True), strict=True)
    }
    _keep_to_span(found, scores)
    _follow_links(found, scores, now)
    top = max(scores.values(), default=0)
    depth = QUESTION_DEPTH if question.asks else REMARK_DEPTH
    hits = [(found.entries[key], 1 - (top - scores[key]) / depth) for key in best(scores, len(scores))]
    return Ranking([hit for hit in hits if hit[1] > 0], worth)


def _standing_out(cosines: Scores) -> tuple[Scores, float]:
    """Models differ in what a cosine means, so each is measured from the crowd behind it."""
    if not (ordered := list(cosines.values())):
        return {}, 0
    crowd = ordered[len(ordered) * 3 // 4] if len(ordered) > 2 else 0.4
    if (lead := ordered[0] - crowd) <= 0:
        return {}, 0
    meaning = {key: (cosine - crowd) / lead for key, cosine in cosines.items() if cosine > crowd}
    return meaning, lead / (1 - crowd)


def _keep_to_span(found: Search, scores: Scores) -> None:
    """If the time asked about holds a fair match, lines from other times would only mislead."""
    if not (span := found.question.span):
        return
    start, end = span
    inside = {key for key in scores if start <= found.entries[key].said_at < end}
    if not any(max(found.words.get(key, 0), found.meaning.get(key, 0)) > 0.7 for key in inside):
        return
    for key in scores.keys() - inside:
        entry = found.entries[key]
        # "I went there yesterday" is said after the day itself.
        speaks_of_it = entry.traits & index.TIMED and start - 3 * DAY <= entry.said_at < end + 7 * DAY
        if found.question.about_talk or not speaks_of_it:
            scores[key] -= 100 if found.question.about_talk else 1


def _follow_links(found: Search, scores: Scores, now: int) -> None:
    db = found.shelves.db
    memories = {e.item_id: key for key, e in found.entries.items() if e.item == "memory"}
    for memory_id in SQL.over.column(db, ids=list(memories), now=now) if memories else ():
        scores[memories[memory_id]] -= OVER_STEP
    leading = {key: scores[key] for key in best(scores, LINKED)}
    links = SQL.links.tuples(db, keys=list(leading))
    found.load({key for _, _, key in links})
    for lead, kind, key in links:
        if key in found.entries:
            scores[key] = max(scores.get(key, -math.inf), leading[lead] - LINK_STEPS[kind])


def _sample(db: Db, question: Question, known: Collection[int], now: int) -> Ranking:
    rows = SQL.sample.tuples(db, span=question.span, people=question.people, limit=SAMPLE)
    entries = [e for e in map(Entry._make, rows) if e.item == "memory" or e.item_id not in known]
    entries.sort(key=lambda entry: not entry.topics)
    hits = [(entry, 1 - number / len(entries)) for number, entry in enumerate(entries)]
    return Ranking(hits, 1, known=len(rows) - len(entries) > 1 or (len(rows) > len(entries) and question.span[1] < now))
