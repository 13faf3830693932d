"""Which plan or promise it is time to ask about. Each is asked about once."""

import regex

from ..core.clock import DAY, HOUR, Clock
from ..core.db.queries import Db, Row
from ..core.text.stopwords import topic_terms
from ..core.text.terms import simplified
from ..memory.facts import loose_time
from . import reading
from .state import SQL, State

STILL_NEWS = 3 * DAY  # after its last day
LONGEST_PLAN = 31 * DAY
USUAL_LENGTH = 3 * HOUR  # of a plan that has an hour
EVENING = 5 * HOUR  # before midnight; by then a plan without an hour is likely to be over
LINES_READ = 300

_OVER = regex.compile(
    r"完了|完啦|[考面做看比开]完|结束|过了|过啦|通过|挂了|砸了|凉了|黄了|没过|回来了|[很挺蛮]顺利"
    r"|\b(?:went|was|passed|failed|finished|done|over|nailed|bombed|aced)\b"
)
_CALLED_OFF = regex.compile(
    r"取消|不去了|不[考面办]了|去不了|\b(?:cancell?ed|called off|not going)\b"
)
_NOT_YET = regex.compile(
    r"等|如果|要是|万一|希望|但愿|怕|再|记得|问我|问问|告诉你|之后|以后|还没|没有?取消|[吗?]"
    r"|\b(?:if|when|once|after|hope|will|ask|until|yet)\b|'ll\b"
)


def due(db: Db, clock: Clock, group: State) -> Row | None:
    """The oldest that is waiting. A group is asked only once the plan's day has ended."""
    now = clock.now()
    for plan in _unasked(db, clock, group):
        if not group.private:
            if plan["ends_at"] <= now:
                return plan
            continue
        ask_at = _time_to_ask(clock, plan)
        put_off = group.declined and ask_at <= group.decided_at and now < plan["ends_at"]
        if ask_at <= now and not put_off and not _is_told(db, plan, ask_at):
            return plan
    return None


def note_outcome(db: Db, clock: Clock, group: State, plan: Row, outcome: str) -> None:
    """A plan that the model found too early gets one more try, after its day."""
    too_late = outcome == "too_early" and plan["ends_at"] <= clock.now()
    if outcome not in ("spoke", "silent", "repeat") and not too_late:
        return
    SQL.ask_plan.run(db, id=plan["id"])
    if group.private:  # their plan and the bot's promise to ask about it are one matter
        for other in _unasked(db, clock, group):
            is_near = abs(other["ends_at"] - plan["ends_at"]) <= DAY
            if is_near and _matter(other) & _matter(plan):
                SQL.ask_plan.run(db, id=other["id"])


def _unasked(db: Db, clock: Clock, group: State) -> list[Row]:
    now = clock.now()
    plans = SQL.unasked_plans.rows(
        db,
        chat=group.chat_id,
        private=group.private,
        earliest=now - STILL_NEWS - LONGEST_PLAN,
        latest=now + DAY,
    )
    for plan in plans:
        plan["ends_at"] = _end(clock, plan)
    return [plan for plan in plans if plan["ends_at"] > max(now - STILL_NEWS, plan["said_at"])]


def _end(clock: Clock, plan: Row) -> int:
    """The midnight after its last day. A promise outlives its day, and so may a plan's expiry."""
    expiry: int | None = plan["expires_at"]
    if plan["kind"] == "plan" and expiry and expiry == _day_start(clock, expiry):
        return expiry
    return _day_start(clock, plan["event_at"]) + DAY


def _time_to_ask(clock: Clock, plan: Row) -> int:
    start: int = plan["event_at"]
    end: int = plan["ends_at"]
    has_hour = start != _day_start(clock, start)
    if not has_hour or end - start > DAY:
        return end - EVENING
    if plan["kind"] == "own":
        return start
    if part := loose_time(plan["text"], plan["said_at"], start, clock):
        return int(part.end.timestamp())
    return start + USUAL_LENGTH


def _is_told(db: Db, plan: Row, ask_at: int) -> bool:
    """Whether they have plainly spoken of its end. What is less plain is left to the decision."""
    matter = _matter(plan)
    lines = SQL.lines_since.rows(db, chat=plan["chat_id"], since=plan["said_at"], limit=LINES_READ)
    for line in lines:
        text = simplified(reading.plain(line["text"]))
        if matter.isdisjoint(topic_terms(text)) or _NOT_YET.search(text):
            continue
        has_begun = line["sent_at"] >= min(plan["event_at"], ask_at)
        if _CALLED_OFF.search(text) or (has_begun and _OVER.search(text)):
            return True
    return False


def _matter(plan: Row) -> set[str]:
    """Its words, less dates and the person's name, which any two plans may share."""
    text = simplified(reading.plain(plan["text"]))
    if name := simplified(reading.plain(plan["name"] or "")):
        text = text.replace(name, " ")
    return {term for term in topic_terms(text) if len(term) > 1 and term.isalpha()}


def _day_start(clock: Clock, at: int) -> int:
    return int(clock.local(at).replace(hour=0, minute=0, second=0).timestamp())
