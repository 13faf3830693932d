"""What was talked about in a span: its episodes, and threads of the lines that none covers."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from ...core.clock import DAY
from ...core.db.queries import Db
from .requests import is_request, looks_like_request
from .scope import SQL, Scope
from .telling import telling_terms
from .threads import PAUSE, Line, Thread, find_threads

MOST_LINES = 4000  # read at once; of a span with more, the busiest stretches
COARSE_LINES = 1500  # of those, where they lie days apart
MOST_EPISODES = 300
COARSE_EPISODES = 160  # of a span with more
PARTS, STRETCHES = 20, 20  # of such a span, and of each of its parts
EPISODE_LINE = 3.0  # an episode's weight for each line, on the scale of a thread's
PASSED_OVER = 12.0  # the least weight of a thread that the digest read and made no episode of
READ_CLOSELY = 40  # of the lines to the bot, the latest
PERIODS = 8  # each of which is given its turn when not every topic fits


@dataclass(frozen=True, eq=False)
class Topic:
    chat_id: int
    began_at: int
    ended_at: int
    people: list[int]  # who said most first
    weight: float
    memory_id: int | None = None  # of an episode, with its
    gist: str = ""
    lines: Sequence[Line] = ()  # of a thread: the most telling first


def find_topics(db: Db, scope: Scope, most_lines: int = MOST_LINES) -> list[Topic]:
    """In order of time."""
    stretches = _stretches(db, scope, most_lines)
    episodes, covered = _episodes(db, scope, [(start, end) for start, end, _ in stretches])
    lines = [
        Line._make(row)
        for start, end, most in stretches
        for row in SQL.lines.tuples(db, **scope.values | {"start": start, "end": end}, most=most)
    ]
    lines = _without_requests([line for line in lines if line.id not in covered])
    names = {name.lower(): person for name, person in SQL.speakers.tuples(db, **scope.values)}
    threads = find_threads(lines, names)
    if not scope.people:  # of one member, what the digest passed over is wanted too
        threads = [thread for thread in threads if _is_news(thread, episodes)]
    topics = episodes + [_topic(scope, thread) for thread in threads]
    return sorted(topics, key=lambda topic: topic.began_at)


def _without_requests(lines: list[Line]) -> list[Line]:
    """Asking to be caught up is no topic."""
    addressed = [line for line in lines if line.to_bot]
    requests = {line.id for line in addressed if looks_like_request(line.text)}
    for line in addressed[-READ_CLOSELY:]:
        if is_request(line.text, datetime.fromtimestamp(line.sent_at, UTC)):
            requests.add(line.id)
    return [line for line in lines if line.id not in requests]


def _episodes(
    db: Db, scope: Scope, stretches: list[tuple[int, int]]
) -> tuple[list[Topic], set[int]]:
    """With the ids of the lines that they cover. Of too many, those of the stretches."""
    most = MOST_EPISODES
    if SQL.count_episodes.value(db, **scope.values, most=MOST_EPISODES + 1) <= MOST_EPISODES:
        stretches = [(scope.span.start, scope.span.end)]
    else:
        stretches = stretches if len(stretches) > 1 else _divided(db, scope, PARTS)
        most = max(COARSE_EPISODES // len(stretches), 1)
    rows = SQL.episodes.rows(db, **scope.values, stretches=stretches, most=most)
    episodes: list[Topic] = []
    covered: set[int] = set()
    for row in {row["id"]: row for row in rows}.values():
        speakers = dict(json.loads(row["lines"]))
        people = Counter(person for person in speakers.values() if person)
        if scope.people and scope.people.isdisjoint(people):
            continue
        covered |= speakers.keys()
        episodes.append(
            Topic(
                chat_id=scope.chat_id,
                began_at=row["began_at"],
                ended_at=row["said_at"],
                people=[person for person, _ in people.most_common()],
                weight=EPISODE_LINE * max(len(speakers), 1) * math.sqrt(len(people) or 1),
                memory_id=row["id"],
                gist=row["text"],
            )
        )
    return episodes, covered


def _divided(db: Db, scope: Scope, count: int) -> list[tuple[int, int]]:
    """The part of a span in which anything was said, as so many equal stretches."""
    first, last = SQL.bounds.tuples(db, **scope.values)[0]
    first, last = first or scope.span.start, last or scope.span.end - 1
    return list(pairwise(first + (last + 1 - first) * step // count for step in range(count + 1)))


def by_need(topics: Sequence[Topic]) -> list[Topic]:
    """The weightiest first, yet so that any number of them covers the whole span."""
    if not topics:
        return []
    first = min(topic.began_at for topic in topics)
    length = max(topic.began_at for topic in topics) - first + 1
    ahead: Counter[int] = Counter()
    need = []
    for topic in sorted(topics, key=lambda topic: -topic.weight):
        period = (topic.began_at - first) * PERIODS // length
        ahead[period] += 1
        need.append((ahead[period] > 1, -topic.weight / math.sqrt(ahead[period]), topic))
    return [topic for *_, topic in sorted(need, key=lambda one: one[:2])]


def _stretches(db: Db, scope: Scope, most: int) -> list[tuple[int, int, int]]:
    """The times to read, each with the most lines to take from it."""
    span = scope.span
    if SQL.count_lines.value(db, **scope.values, most=most + 1) <= most:
        return [(span.start, span.end, most)]
    times = _divided(db, scope, PARTS * STRETCHES)
    sizes = SQL.stretch_sizes.column(db, **scope.values, stretches=times)
    parts = [range(at, at + STRETCHES) for at in range(0, len(times), STRETCHES)]
    parts = [part for part in parts if any(sizes[at] for at in part)]
    if times[-1][1] - times[0][0] > 2 * DAY:
        most = min(most, COARSE_LINES)
    chosen = []
    for part in parts:
        room = most // len(parts)
        for at in sorted(part, key=lambda at: -sizes[at]):
            if room > 0 and sizes[at]:
                chosen.append((*times[at], room))
                room -= sizes[at]
    return sorted(chosen)


def _is_news(thread: Thread, episodes: list[Topic]) -> bool:
    """Lines that the digest has read are mostly chatter, or the fringe of an episode."""
    if not (episodes and all(line.digested for line in thread.told)):
        return True
    if thread.weight < PASSED_OVER:
        return False
    began, ended = thread.lines[0].sent_at - PAUSE, thread.lines[-1].sent_at + PAUSE
    nearby = (one for one in episodes if one.began_at <= ended and one.ended_at >= began)
    return not any(
        sum(worth for term, worth in telling_terms(one.gist).items() if term in thread.terms) >= 1
        for one in nearby
    )


def _topic(scope: Scope, thread: Thread) -> Topic:
    people = Counter(line.person_id for line in thread.lines)
    return Topic(
        chat_id=scope.chat_id,
        began_at=thread.lines[0].sent_at,
        ended_at=thread.lines[-1].sent_at,
        people=[person for person, _ in people.most_common()],
        weight=thread.weight,
        lines=thread.told,
    )
