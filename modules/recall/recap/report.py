"""A day or a week of a chat at a glance."""

import heapq
from collections import Counter
from dataclasses import dataclass, replace

from ...core.clock import DAY, Clock
from ...core.db.queries import Db, Row
from ...core.language import Refusal
from .counts import lines_by_member
from .links import Shared, find_links
from .plans import Plan, coming_days, find_plans
from .scope import SQL, Scope
from .spans import Span
from .topics import Topic, find_topics

MAIN_TOPICS = 6
TOPIC_LINES = 1000  # of the busiest stretches, where the main topics are
NEW_TERMS = 5
LINK_LINES = 30  # the latest
DAYS_AHEAD = 7
LONGEST = 32 * DAY


@dataclass(frozen=True)
class Report:
    span: Span
    members: Counter[int]  # lines by each
    topics: list[Topic]
    hours: Counter[int]  # lines by hour of the day
    most_answered: Row | None  # a message, with its number of `answers`
    jargon: list[Row]
    links: list[Shared]
    plans: list[Plan]


def make_report(db: Db, scope: Scope, clock: Clock, *, approved_jargon_only: bool) -> Report:
    if scope.span.end - scope.span.start > LONGEST:
        raise Refusal(
            "一份报告最多统计一个月。更长的时间可以用 /省流 和 /群榜。",
            "A report covers a month at most. For longer, there are /mem recap and /mem top.",
        )
    main = heapq.nlargest(
        MAIN_TOPICS, find_topics(db, scope, TOPIC_LINES), key=lambda topic: topic.weight
    )
    hours: Counter[int] = Counter()
    for at, lines in SQL.lines_by_time.tuples(db, **scope.values):
        hours[clock.local(at).hour] += lines
    return Report(
        span=scope.span,
        members=lines_by_member(db, scope),
        topics=sorted(main, key=lambda topic: topic.began_at),
        hours=hours,
        most_answered=SQL.most_answered.row(db, **scope.values),
        jargon=SQL.new_jargon.rows(
            db, **scope.values, approved_only=approved_jargon_only, most=NEW_TERMS
        ),
        links=find_links(db, scope, most=LINK_LINES),
        plans=find_plans(db, replace(scope, span=coming_days(clock, DAYS_AHEAD)), clock),
    )
