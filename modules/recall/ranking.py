"""Putting entries in order of their worth to a question."""

import heapq
import math
from itertools import repeat

from ..core.clock import DAY
from .entries import ASKS, SLIGHT, TIMED
from .index import MEMORY_BIT
from .matches import SQL, Scores, best
from .search import Entry, Search
from .signals import measure

# Each is the log of the odds that a signal adds. tools/bench/tune.py fits them.
WEIGHTS = {
    "words": 2.2,
    "lead": 2.3,
    "feedback": 2.3,
    "kindred": 3.1,
    "meaning": 0.9,
    "some meaning": 1.7,
    "topics": -0.1,
    "timed": 0.0,
    "tells when": 1.1,
    "in span": 3.5,
    "on self": 0.5,
    "on listener": -0.6,
    "no topic": -1.9,
    "length": -1.3,
    "asker": 1.2,
    "asker on self": 1.5,
    "lead's speaker": 0.6,
    "bot": -0.7,
    "around": 0.6,
    "scene": 0.5,
    "sitting": 1.2,
    "near lead": 3.0,
    "follows question": 0.6,
    "answers": 1.3,
    "meaning around": 0.5,
    "meaning in sitting": 0.6,
    "opening": 1.5,
    "named": 1.2,
    "named on self": 0.2,
    "named by a match": 0.5,
    "named nearby": 3.2,
    "named in sitting": 3.1,
    "sitting in span": 1.4,
    "named nearby in span": 1.7,
    "named in sitting in span": 2.3,
    "noted": -1.5,
    "its note": 0.8,
    "its episode": 1.1,
    "episode": -1.2,
    "note": 1.0,
    "note's match": 0.5,
    "note's line": 1.1,
}
LINKED = 5  # the best entries, which bring along what they are tied to
WITH_SOURCE = 3  # a note among these brings the words that it was made from
# How far behind an entry stands the one that it is tied to.
LINK_STEPS = {"reply": 2.0, "quoted": 2.5, "source": 0.1}
ANSWERED = 0.4  # how well a question must match, for a bare yes or no to be given with it
SOLE_MATCH = 0.5  # of the best match in words: if the second has no more, the best stands alone
SOLE_PLACE = 3
OVER_STEP = 1.0  # for a memory that no longer holds
# How far behind the best an entry may stand.
QUESTION_DEPTH, REMARK_DEPTH = 22.0, 4.5

type Hit = tuple[Entry, float]  # with a score from 0 to 1


def rank(search: Search) -> list[Hit]:
    """Best first."""
    entries, signals = measure(search)
    weights = [WEIGHTS[name] for name in signals]
    totals = map(math.sumprod, repeat(weights), zip(*signals.values(), strict=True))
    scores = dict(zip([entry.key for entry in entries], totals, strict=True))
    for key in _other_times(search):
        del scores[key]
    _lift_sole_match(search, scores)
    _follow_links(search, scores)
    depth = QUESTION_DEPTH if search.question.asks else REMARK_DEPTH
    floor = max(scores.values(), default=0) - depth
    ranked = [search.entries[key] for key in best(scores) if scores[key] > floor]
    return [
        (entry, (scores[entry.key] - floor) / depth)
        for entry in ranked
        if (entry.topics and not entry.traits & SLIGHT) or _is_worth_giving(search, entry)
    ]


def _is_worth_giving(search: Search, entry: Entry) -> bool:
    """Of a line such as 嗯, 笑死 or +1, which is not unless it matches or answers."""
    has_words = bool(entry.topics or entry.traits & ASKS)
    is_telling = not entry.traits & SLIGHT or entry.key in search.words
    return (has_words and is_telling) or _answers(search, entry.key)


def _answers(search: Search, key: int) -> bool:
    """Whether a line follows a question that matches well."""
    before = search.entries.get(key - 1)
    return bool(before and before.traits & ASKS and search.words.get(key - 1, 0) > ANSWERED)


def _other_times(search: Search) -> list[int]:
    """If the days asked about hold a good match, lines from other days would only mislead."""
    question = search.question
    if not question.span:
        return []
    start, end = question.span
    inside = {key for key, entry in search.entries.items() if start <= entry.said_at < end}
    if not any(search.words.get(key, 0) > 0.8 for key in inside):
        return []
    if end - start > 8 * DAY:  # a month is often told of later
        return []
    if question.about_talk:
        return list(search.entries.keys() - inside)
    # "I went there yesterday" is said after the day itself.
    return [
        key
        for key, entry in search.entries.items()
        if key not in inside and not entry.traits & TIMED
    ]


def _lift_sole_match(search: Search, scores: Scores) -> None:
    """The one entry with the words asked for is kept near the top, embedded or not."""
    first, second = [*best(search.words, 2), 0, 0][:2]
    if first in scores and search.words.get(second, 0) <= SOLE_MATCH:
        scores[first] = max(scores[first], min(heapq.nlargest(SOLE_PLACE, scores.values())))


def _follow_links(search: Search, scores: Scores) -> None:
    db = search.shelves.db
    memories = {search.entries[key].item_id: key for key in scores if key & MEMORY_BIT}
    for memory_id in SQL.over.column(db, ids=list(memories)):
        scores[memories[memory_id]] -= OVER_STEP
    leading = {key: scores[key] for key in best(scores, LINKED)}
    links = SQL.links.tuples(db, keys=list(leading))
    notes = [key for key in best(leading, WITH_SOURCE) if not search.entries[key].is_episode]
    links += [(note, "source", line) for note, line in search.citations if note in notes]
    search.load({key for _, _, key in links})
    for lead, kind, key in links:
        if key in search.entries:
            scores[key] = max(scores.get(key, -math.inf), leading[lead] - LINK_STEPS[kind])
