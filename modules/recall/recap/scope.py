"""Which lines of a chat an operation covers."""

from dataclasses import dataclass, replace

from ...core.clock import DAY, MINUTE
from ...core.db.queries import Db, Queries
from .spans import Span, past

SQL = Queries("recall/recap")
JUST_BACK = (
    10 * MINUTE
)  # what someone said since then, like 早, does not mean that they have read up
MISSED = 30  # lines; unless so many have followed it
MOST_LAST_LINES = 20_000


@dataclass(frozen=True)
class Scope:
    chat_id: int
    span: Span
    people: frozenset[int] = frozenset()  # only what is theirs
    question_id: int | None = None  # the line that asks, which is no part of the answer

    @property
    def values(self) -> dict[str, object]:
        """As the queries take it."""
        return {
            "chat": self.chat_id,
            "start": self.span.start,
            "end": self.span.end,
            "people": sorted(self.people),
            "question": self.question_id,
        }


def in_time(db: Db, scope: Scope) -> Scope:
    """With "the last n lines" turned into the time that they cover."""
    if not (lines := scope.span.last_lines):
        return scope
    start = SQL.start_of_last.value(db, **scope.values, lines=min(lines, MOST_LAST_LINES))
    return replace(scope, span=Span(start or 0, scope.span.end))


def since_last_spoke(db: Db, chat_id: int, person_id: int | None, now: int) -> Span:
    """The last 24 hours for someone who has never spoken."""
    for spoke_at, lines_since in SQL.last_spoke.tuples(
        db, chat=chat_id, person=person_id, enough=MISSED
    ):
        if lines_since >= MISSED or (lines_since and spoke_at < now - JUST_BACK):
            return Span(spoke_at + 1, now + 1)
    return past(now, DAY)
