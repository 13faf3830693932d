"""What is coming up: plans, and birthdays."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import regex

from ...core.clock import DAY, Clock
from ...core.db.queries import Db, Row
from ...core.text.dates import find_dates
from .scope import SQL, Scope
from .spans import Span

DAYS_AHEAD = 14
_LEAP_YEAR_END = datetime(2024, 12, 31)  # from which any day of the year lies in the same year
_MONTH_AND_DAY = regex.compile(r"(?<![\d./-])(?:\d{4}[./-])?(\d\d?)[./-](\d\d?)(?![\d./-])")
_NO_DAY_SIGN = regex.compile(
    r"(?<=月(?:\d\d?|[一二三四五六七八九十]{1,3}))(?![\d一二三四五六七八九十日号])"
)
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


def coming_days(clock: Clock, days: int = DAYS_AHEAD) -> Span:
    return Span(clock.midnight(), clock.midnight(days + 1))


def find_plans(db: Db, scope: Scope, clock: Clock, *, undated: bool = False) -> list[Plan]:
    """In order of time; with `undated`, the plans that name no day follow.

    A private chat also sees its person's own plans from their groups.
    """
    plans = [Plan(**row) for row in SQL.plans.rows(db, **scope.values, undated=undated)]
    birthdays: dict[int, Plan] = {}
    for row in SQL.birthdays.rows(db, **scope.values):  # the surest last
        if row["from_profile"] or not _NOT_THE_DAY.search(row["text"]):
            days = list(_birthdays(row, scope.span, clock))
            if days or row["from_profile"]:
                birthdays.pop(row["subject_id"], None)
            for at in days[:1]:
                birthdays[row["subject_id"]] = Plan(
                    at=at,
                    text="",
                    subject_id=row["subject_id"],
                    speaker_id=row["speaker_id"],
                    said_at=row["said_at"],
                    memory_id=row["memory_id"],
                )
    return sorted([*plans, *birthdays.values()], key=lambda plan: (plan.at is None, plan.at or 0))


def _birthdays(row: Row, span: Span, clock: Clock) -> Iterator[int]:
    """Its returns within a span. 29 February falls on the 28th in other years."""
    if not (born := _month_and_day(row["text"])):
        return
    month, day = born
    first = clock.local(span.start).replace(hour=0, minute=0, second=0, microsecond=0)
    for year in (first.year, first.year + 1):
        date = first.replace(year, month, 1) + timedelta(day - 1)
        at = int((date if date.month == month else date - timedelta(1)).timestamp())
        if span.start - DAY < at < span.end:
            yield at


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
