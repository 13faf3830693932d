"""What is coming up: plans, and birthdays."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

import regex

from ...core.clock import DAY, HOUR, Clock
from ...core.db.queries import Db, Row
from ...core.text.dates import DAY_PARTS, find_dates
from ...core.text.media import own_words
from ...core.text.terms import terms
from .phrases import BIRTHDAYS
from .scope import SQL, Scope
from .spans import Span
from .telling import READ_CHARACTERS, telling_terms

DAYS_AHEAD = 14
ANNOUNCED_WITHIN = 45 * DAY
MOST_DATED = 120  # lines, the latest
LEAST_SUBSTANCE = 0.5
SMALL_HOURS = DAY_PARTS["night"][1] * HOUR - DAY
_DAY_WORDS = """
    明天 明晚 明早 后天 今晚 下周 周末 周一 周二 周三 周四 周五 周六 周日 周天 星期 礼拜 月
    tomorrow tonight monday tuesday wednesday thursday friday saturday sunday weekend next
    january february march april june july august september october november december
"""
_DAY_TERMS = " OR ".join(f'"{terms(word)[-1]}"' for word in _DAY_WORDS.split())
_ARRANGES = regex.compile(
    r"[\d一二两三四五六七八九十]点|\d:\d\d|\d[日号]|去|集合|约"
    r"|聚|见|开[会展始课黑团]|截[止稿]|报名|出发|考|比赛|面试|上线|发布"
    r"|生日|活动|[改推挪][到成]|\b(?:at \d|\d ?[ap]m|meet\w*|going|let's|due|deadline|party|moved|starts?|exam)\b",
    regex.I,
)
_NO_ANNOUNCEMENT = regex.compile(
    r"(?<!有人|来不来|去不去|谁[来去])[?？吗呢]\W*$|不去|去不了|不想|取消"
    r"|算了|要是|如果|\b(?:if|cancel\w*|can't|won't)\b",
    regex.I,
)
_MOVES = regex.compile(r"[改推挪][到成]|\b(?:moved|rescheduled)\b", regex.I)
_LEAP_YEAR_END = datetime(2024, 12, 31)  # from which any day of the year lies in the same year
_MONTH_AND_DAY = regex.compile(r"(?<![\d./-])(?:\d{4}[./-])?(\d\d?)[./-](\d\d?)(?![\d./-])")
_NO_DAY_SIGN = regex.compile(
    r"(?<=月(?:\d\d?|[一二三四五六七八九十]{1,3}))(?![\d一二三四五六七八九十日号])"
)
_CLAUSE = regex.compile(r"[^，,；;。]+.?")
_LUNAR = regex.compile("农历|阴历|旧历|[正腊冬]月|月[初廿]|lunar", regex.I)
_NOT_THE_DAY = regex.compile(
    "[妈爸爷奶姐哥弟妹娃猫狗]|儿子|女儿|老[婆公]|朋友|对象|室友|同[学事]|孩子|礼物|聚会|派对|蛋糕"
    r"|\b(?:m[ou]m|mother|dad|father|sister|brother|son|daughter|wife|husband|\w*friend|cat|dog|party|gift)",
    regex.I,
)


@dataclass(frozen=True)
class Plan:
    at: int | None  # None: no day was named
    text: str  # empty for a birthday
    subject_id: int | None
    speaker_id: int | None
    said_at: int
    memory_id: int | None
    message_id: int | None = None  # where `text` is a line as it was said


def coming_days(clock: Clock, days: int = DAYS_AHEAD) -> Span:
    return Span(clock.midnight(), clock.midnight(days + 1))


def find_plans(db: Db, scope: Scope, clock: Clock, *, undated: bool = False) -> list[Plan]:
    """In order of time; with `undated`, the plans that name no day follow.

    A private chat also sees its person's own plans from their groups.
    """
    lasts_past = _past_last_night(scope.span, clock)
    rows = SQL.plans.rows(db, **scope.values, undated=undated, lasts_past=lasts_past)
    plans = [Plan(**row) for row in rows]
    plans += _announced(db, scope, clock)
    plans += _birthdays(db, scope, clock)
    return sorted(plans, key=lambda plan: (plan.at is None, plan.at or 0))


def _past_last_night(span: Span, clock: Clock) -> int:
    """An evening runs on past midnight, yet Friday night's plans are not Saturday's."""
    start = clock.local(span.start)
    return span.start if start.hour or start.minute else span.start + SMALL_HOURS


def _announced(db: Db, scope: Scope, clock: Clock) -> list[Plan]:
    """Lines that the digest has not read, and that state something for a day to come."""
    rows = SQL.dated_lines.rows(
        db, **scope.values, match=_DAY_TERMS, since=clock.now() - ANNOUNCED_WITHIN, most=MOST_DATED
    )
    lasts_past = _past_last_night(scope.span, clock)
    found: dict[str, Plan] = {}
    for row in rows:
        text = own_words(row["text"]).strip()[:READ_CHARACTERS]
        if _NO_ANNOUNCEMENT.search(text) or not _ARRANGES.search(text):
            continue
        said = clock.local(row["sent_at"])
        days = [
            when
            for when in find_dates(text, said, ahead=True)
            if when.end > said and not when.vague
        ]
        if not days or sum(telling_terms(text).values()) < LEAST_SUBSTANCE:
            continue
        when = days[-1] if _MOVES.search(text) else days[0]
        day = int(when.start.replace(hour=0, minute=0).timestamp())
        if day < scope.span.end and when.end.timestamp() > lasts_past:
            found[text] = Plan(
                at=day,
                text=text,
                subject_id=None,
                speaker_id=row["person_id"],
                said_at=row["sent_at"],
                memory_id=None,
                message_id=row["id"],
            )
    return list(reversed(found.values()))


def _birthdays(db: Db, scope: Scope, clock: Clock) -> Iterator[Plan]:
    """Each member's is the surest that is known, wherever in the year that lies."""
    surest: dict[int, tuple[Row, tuple[int, int] | None]] = {}
    for row in SQL.birthdays.rows(db, **scope.values):  # the surest last
        if row["from_profile"]:
            surest[row["subject_id"]] = row, _month_and_day(row["text"])
        elif born := _own_birthday(row["text"]):
            surest[row["subject_id"]] = row, born
    for row, born in surest.values():
        if born and (at := next(_returns(born, scope.span, clock), None)):
            yield Plan(
                at=at,
                text="",
                subject_id=row["subject_id"],
                speaker_id=row["speaker_id"],
                said_at=row["said_at"],
                memory_id=row["memory_id"],
            )


def _own_birthday(note: str) -> tuple[int, int] | None:
    """Not a relative's, nor the day of a party. What the note goes on to say does not count."""
    opening = ""
    for clause in _CLAUSE.findall(note):
        opening += clause
        if BIRTHDAYS.search(opening.lower()) and _month_and_day(opening):
            return None if _NOT_THE_DAY.search(opening) else _month_and_day(note)
    return None


def _returns(born: tuple[int, int], span: Span, clock: Clock) -> Iterator[int]:
    """A birthday's, within a span. 29 February falls on the 28th in other years."""
    month, day = born
    first = clock.local(span.start).replace(hour=0, minute=0, second=0, microsecond=0)
    for year in (first.year, first.year + 1):
        date = first.replace(year, month, 1) + timedelta(day - 1)
        at = int((date if date.month == month else date - timedelta(1)).timestamp())
        if span.start - DAY < at < span.end:
            yield at


@lru_cache(maxsize=4096)
def _month_and_day(text: str) -> tuple[int, int] | None:
    if _LUNAR.search(text):
        return None
    text = _MONTH_AND_DAY.sub(r"\1月\2日", _NO_DAY_SIGN.sub("日", text))
    days = (
        when.start
        for when in find_dates(text, _LEAP_YEAR_END)
        if not when.relative and (when.end - when.start).days <= 1
    )
    return next(((day.month, day.day) for day in days), None)
