"""The stretch of a chat that a request names: 昨晚, 这俩小时, 最近200条, since Friday, 7d."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import regex

from ...core.clock import DAY, HOUR, LAST_TIME, MINUTE
from ...core.text.dates import DAY_PARTS, find_dates, read_number

type Match = regex.Match[str]


@dataclass(frozen=True)
class Span:
    start: int
    end: int  # exclusive
    last_lines: int | None = None  # only so many, counted back from the end


def past(now: int, seconds: float) -> Span:
    return Span(max(now - int(seconds), 0), now + 1)


SEVERAL = 3  # what 几 and "a few" stand for
SOON = 30 * DAY  # 最近, said of what is to come
_SECONDS = {
    MINUTE: "分钟|minutes?|mins?",
    HOUR: "小时|钟头|hours?|hrs?|(?<![a-z])h",
    DAY: "天|days?|(?<![a-z])d",
    7 * DAY: "周|星期|礼拜|weeks?|(?<![a-z])w",
    30 * DAY: "(?<=个)月|(?<![\\d一二三四五六七八九十])月|months?",
    365 * DAY: "(?<!\\d{4})年|years?|(?<![a-z])y",
}
_ZH_COUNT = r"\d{1,6}|[零一二两俩三四五六七八九十百千]{1,6}"
_COUNT = (
    rf"(?P<count>{_ZH_COUNT}|半|好?几|(?<![a-z])(?:an?|one|two|three|four|five|six|seven|eight"
    r"|nine|ten|half an?|(?:a )?(?:few|couple(?: of)?)))"
)
_UNIT = rf"(?P<unit>{'|'.join(_SECONDS.values())})(?![a-z])"
_LINES = regex.compile(
    rf"(?:最近|最后|最新|[上前]面|刚才|[这那近前]|(?:last|past|latest|previous) )?的?(?<![第\d])"
    rf"(?P<count>{_ZH_COUNT}|(?<=last )hundred)[多来几+]?\s?"
    r"(?:条|楼(?![上下])|(?:messages|msgs|lines|texts|posts)\b)"
)
_LENGTH = regex.compile(
    rf"(?:最近|过去|未来|接下来|[这近前]|(?:last|past|next|coming) )?的?(?<![上下\d月周期拜第a-z]){_COUNT}"
    rf"\s?个?(?P<half>半)?多?{_UNIT}(?![以之]?[前后]| ago|[一二三四五六日末])[以之]?[内来]?"
    rf"|(?:past|coming|(?<=the )(?:last|next)|last(?= hour| day)) {_UNIT}"
)
_AGO = regex.compile(rf"{_COUNT}\s?个?(?P<unit>分钟|小时|minutes?|mins?|hours?)(?:[以之]?前| ago)")
_EVER = regex.compile(r"有史以来|建群以来|一直以来|总榜|\b(?:all[ -]time|ever)\b")
_PART = regex.compile("|".join(part for part in DAY_PARTS if len(part) > 1) + "|overnight|半夜")
_CLOCK = regex.compile(
    rf"(?P<hour>{_ZH_COUNT})(?:点(?:(?P<half>半)|(?P<minute>\d\d)分?|钟|多)?|:(?P<minute>\d\d)(?! ?[ap]m))"
    r"(?<!(?<![十午上晨晚从到])一点)"
    r"|(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<noon>[ap])m\b|(?P<midday>\bnoon|\blunch(?:time)?)\b"
)
_ONWARDS = regex.compile(r"到现在|至今|[以之]后|点半?后|以来|开始|\b(?:since|after)\b")
_WEEKEND = regex.compile(r"(?<![上下这本]个?)周末|(?<!this |last |next )\bweekend")
# What a command's argument may be on its own.
_WHOLE = {
    "day": "1d", "日": "1d", "天": "1d", "week": "7d", "周": "7d", "周报": "7d", "month": "30d",
    "月": "30d", "year": "365d", "年": "365d", "all": "all time", "全部": "all time",
    "日榜": "1d", "周榜": "7d", "月榜": "30d", "年榜": "365d", "月报": "30d",
}  # fmt: skip


def read_argument(text: str, now: datetime, *, ahead: bool = False) -> tuple[Span | None, str]:
    """As `read_span`, where a bare number means lines, or days to come."""
    words = [_WHOLE.get(word, word) for word in text.split()]
    if len(words) == 1 and words[0].isdecimal():
        words = [words[0] + ("天" if ahead else "条")]
    elif regex.search(r"\b(?:this|last|next|past|\d+) (?:day|week|month|year)|all time", text):
        words = text.split()
    return read_span(" ".join(words), now, ahead=ahead)


def read_span(text: str, now: datetime, *, ahead: bool = False) -> tuple[Span | None, str]:
    """The span that a folded text names, if any, and the text without those words."""
    readers: list[tuple[regex.Pattern[str], Callable[[Match, int, bool], Span | None]]] = [
        (_LINES, _lines),
        (_AGO, _length),
        (_LENGTH, _length),
        (_EVER, _ever),
    ]
    for pattern, read in readers:
        if found := pattern.search(text):
            try:
                span = read(found, int(now.timestamp()), ahead)
            except ValueError:  # 三四条
                continue
            if span:
                return span, _without_dates(_cut(text, *found.span()), now)
    return _calendar(text, now, ahead)


def _count(match: Match) -> float:
    word = match["count"] or "1"
    if word.startswith(("半", "half")):
        return 0.5
    if regex.search("几|few|couple", word):
        return SEVERAL
    return {"an": 1, "hundred": 100}.get(word) or read_number(word)


def _lines(match: Match, now: int, ahead: bool) -> Span | None:
    count = int(_count(match))
    return Span(0, now + 1, last_lines=count) if count > 1 and not ahead else None


def _length(match: Match, now: int, ahead: bool) -> Span | None:
    unit = next(s for s, words in _SECONDS.items() if regex.fullmatch(words, match["unit"]))
    seconds = int(unit * (_count(match) + (0.5 if match.groupdict().get("half") else 0)))
    if not seconds:
        return None
    return Span(now, min(now + seconds, LAST_TIME)) if ahead else past(now, seconds)


def _ever(match: Match, now: int, ahead: bool) -> Span:
    return Span(now, now + 366 * DAY) if ahead else Span(0, now + 1)


def _calendar(text: str, now: datetime, ahead: bool) -> tuple[Span | None, str]:
    """Days by name, narrowed by any part of the day or hour."""
    weekend_has_come = ahead or now.weekday() >= 5
    text = _WEEKEND.sub("这周末" if weekend_has_come else "上周末", text)
    dates = find_dates(text, now, ahead=ahead)
    rest = text
    for when in reversed(dates):
        rest = _cut(rest, *when.position)
    dates = [when for when in dates if not when.vague] or dates
    moment = int(now.timestamp())
    if ahead and dates and dates[0].vague:
        return Span(moment, moment + SOON), rest

    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    start = min((when.start for when in dates), default=today)
    end = max((when.end for when in dates), default=today + timedelta(1))
    midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
    if part := _PART.search(rest):
        first, last = DAY_PARTS.get(part[0], DAY_PARTS["night"])
        start, end = midnight + timedelta(hours=first), midnight + timedelta(hours=last)
    if hours := [_hour(found, start.hour, now.hour) for found in _CLOCK.finditer(rest)]:
        start = midnight + timedelta(hours=hours[0])
        end = start + timedelta(hours=(hours[-1] - hours[0]) % 12 or 1)
    if not (dates or part or hours):
        return None, text
    if not (dates or ahead) and start > now:
        start, end = start - timedelta(1), end - timedelta(1)
    until = moment + 1 if _ONWARDS.search(text) and not ahead else int(end.timestamp())
    return Span(int(start.timestamp()), until), _ONWARDS.sub(
        " ", _CLOCK.sub(" ", _PART.sub(" ", rest))
    )


def _hour(match: Match, part_begins: int, hour_now: int) -> float:
    """三点 is in the afternoon if that was said, or if no part of the day was and it has passed."""
    if match["midday"]:
        return 12
    try:
        hour = read_number(match["hour"]) % 24
    except ValueError:
        return part_begins
    if match["noon"]:
        hour = hour % 12 + (12 if match["noon"] == "p" else 0)
    elif hour < part_begins or (not part_begins and hour + 12 <= hour_now):
        hour += 12
    return hour + (30 if match["half"] else int(match["minute"] or 0)) / 60


def _cut(text: str, first: int, last: int) -> str:
    return f"{text[:first]}{' ' if text.isascii() else ''}{text[last:]}"


def _without_dates(text: str, now: datetime) -> str:
    for when in reversed(find_dates(text, now)):
        text = _cut(text, *when.position)
    return text
