"""Finding the days that a text speaks of, in Chinese and English."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

import regex

type Match = regex.Match[str]
type Span = tuple[datetime, datetime]


@dataclass(frozen=True)
class When:
    start: datetime
    end: datetime  # exclusive
    position: tuple[int, int]  # of the words in the text
    phrase_end: int  # past any words that narrow it, like the 两点 of 明天下午两点
    relative: bool  # its meaning depends on when it was said
    vague: bool = False  # as "lately"
    recurring: bool = False  # a bare "Friday" or "three days later", which may tell of a habit
    at: datetime | None = None  # the time on the clock, if the text gives one


_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTH = "(?P<month>" + "|".join(f"{m[:3]}(?:{m[3:]})?" for m in _MONTHS.split()) + "|sept)"
_FULL_MONTH = f"(?P<month>{_MONTHS.replace(' ', '|')})"
_COUNTS = ["a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ZH = r"(?:\d{1,3}|[一二两三四五六七八九十]{1,3})"
_EN = rf"(?:\d{{1,3}}|one|{'|'.join(_COUNTS)})"
_WEEK = "(?:周|星期|礼拜)"
_DAYS = {
    "大前天": -3, "前天": -2, "昨天": -1, "昨日": -1, "今天": 0, "今日": 0,
    "明天": 1, "明日": 1, "后天": 2, "大后天": 3,
    "the day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1,
    "the day after tomorrow": 2,
}  # fmt: skip
_SHIFTS = {
    "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2, "last": -1, "this": 0, "next": 1,
    "前": -2, "去": -1, "昨": -1, "今": 0, "明": 1,
}  # fmt: skip
# Hours of the day; an evening runs on past midnight.
DAY_PARTS = {
    "凌晨": (0, 6), "上午": (5, 12), "早上": (5, 12), "早晨": (5, 12), "早": (5, 12), "中午": (11, 14),
    "下午": (12, 19), "傍晚": (16, 20), "晚上": (18, 29), "夜里": (18, 29), "晚": (18, 29), "夜": (18, 29),
    "morning": (5, 12), "afternoon": (12, 19), "evening": (18, 29), "night": (18, 29),
}  # fmt: skip
_PART = regex.compile(
    r"\s?(" + "|".join(part for part in DAY_PARTS if len(part) > 1) + ")", regex.I
)
_PLACES = {"十": 10, "百": 100, "千": 1000}
_UNIT_DAYS = {"天": 1, "day": 1, "周": 7, "星期": 7, "礼拜": 7, "week": 7, "个月": 30, "month": 30}


def read_number(text: str) -> int:
    """From digits, an English word up to ten, or Chinese numerals below ten thousand."""
    if text.isdecimal():
        return int(text)
    if text.isascii():
        return 1 if text.lower() == "one" else _COUNTS.index(text.lower()) + 1
    total, digit, place = 0, 0, 1
    for character in text.replace("两", "二").replace("俩", "二"):
        if unit := _PLACES.get(character):
            total, digit, place = total + (digit or 1) * unit, 0, unit // 10
        elif digit:
            raise ValueError(f"{text} is no single number")
        elif not (digit := "零一二三四五六七八九".index(character)):
            place = 1
    return total + digit * place  # 两百五 is 250


def _days(first: datetime, count: int = 1) -> Span:
    return first, first + timedelta(count)


def _hours(day: datetime, part: str) -> Span:
    first, last = DAY_PARTS[part.lower()]
    return day + timedelta(hours=first), day + timedelta(hours=last)


class _Reader:
    """Turns one match into a span. `ahead` settles a bare "Friday" or "4 March"."""

    def __init__(self, now: datetime, ahead: bool) -> None:
        self.now, self.ahead = now, ahead
        self.today = now.replace(hour=0, minute=0, second=0, microsecond=0)

    def date(self, match: Match) -> Span:
        found = match.groupdict()
        name = found["month"].lower()
        spelled = [n for n, month in enumerate(_MONTHS.split(), 1) if month[:3] == name[:3]]
        month = spelled[0] if spelled else read_number(name)
        day = read_number(found.get("day") or "1")
        year = self.today.year
        if found.get("year"):
            year = int(found["year"])
        elif found.get("shift"):
            year += _SHIFTS[found["shift"]]
        elif self.ahead:
            # A plan that names a day of the last fortnight has begun; it is not next year's.
            since = self.today - timedelta(14 if found.get("day") else 0)
            passed = (month, day if found.get("day") else 31) < (since.month, since.day)
            year = since.year + 1 if passed else since.year
        elif (month, day) > (self.today.month, self.today.day):
            year -= 1
        if found.get("day"):
            return _days(self.today.replace(year, month, day))
        return self._months(year * 12 + month - 1)

    def named_day(self, match: Match) -> Span:
        return _days(self.today + timedelta(_DAYS[match[0].lower()]))

    def part_of_day(self, match: Match) -> Span:
        shift = _SHIFTS.get(match["shift"].lower(), 0)
        return _hours(self.today + timedelta(shift), match["part"])

    def weekday(self, match: Match) -> Span:
        name = match["day"].lower()
        number = _WEEKDAYS.split().index(name) if name.isascii() else "一二三四五六日天".index(name)
        offset = min(number, 6) - self.today.weekday()
        shift = (match["shift"] or "").lower()
        if shift == "last":
            offset = -(-offset % 7 or 7)
        elif shift:
            offset += 7 * _SHIFTS[shift]
            if shift == "this" and self.ahead:
                offset %= 7
        else:
            offset = offset % 7 if self.ahead else -(-offset % 7)
        return _days(self.today + timedelta(offset))

    def week(self, match: Match) -> Span:
        shift = _SHIFTS[match["shift"].lower()]
        monday = self.today + timedelta(7 * shift - self.today.weekday())
        return _days(monday + timedelta(5), 2) if match["end"] else _days(monday, 7)

    def month(self, match: Match) -> Span:
        shift = _SHIFTS[match["shift"].lower()]
        start, end = self._months(self.today.year * 12 + self.today.month - 1 + shift)
        return _days(start.replace(day=read_number(match["day"]))) if match["day"] else (start, end)

    def year(self, match: Match) -> Span:
        return self._months((self.today.year + _SHIFTS[match["shift"].lower()]) * 12, 12)

    def distance(self, match: Match) -> Span:
        count = read_number(match["count"]) * (-1 if match.groupdict().get("ago") else 1)
        if (unit := match["unit"].lower()) in ("个月", "month"):
            return self._months(self.today.year * 12 + self.today.month - 1 + count)
        return _days(self.today + timedelta(count * _UNIT_DAYS[unit]))

    def lately(self, match: Match) -> Span:
        count = match.groupdict().get("count")
        days = read_number(count) * _UNIT_DAYS[match["unit"].lower()] if count else 3
        return _days(self.today - timedelta(days), days + 1)

    def just_now(self, match: Match) -> Span:
        return self.now - timedelta(hours=2), self.now + timedelta(minutes=1)

    def _months(self, first: int, count: int = 1) -> Span:
        start, end = (self.today.replace(n // 12, n % 12 + 1, 1) for n in (first, first + count))
        return start, end


_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_ZH_SHIFT = "(?<![加以晚早马网线路身楼一欢爱迷])(?P<shift>上上|下下|上|下|这|本)个?"
_EN_SHIFT = "(?P<shift>last|this|next)"
# Earlier rules win where two overlap.
_RULES: list[tuple[str, Callable[[_Reader, Match], Span]]] = [
    (rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)", _Reader.date),
    (rf"(?:{_YEAR}年|(?P<shift>[前去今明])年)?(?P<month>{_ZH})月(?:(?P<day>{_ZH})[日号]|份)?", _Reader.date),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?", _Reader.date),
    (rf"{_MONTH}\.? {_DAY}(?:,? {_YEAR})?", _Reader.date),
    (rf"{_MONTH},? {_YEAR}", _Reader.date),
    (rf"(?:in|during) {_FULL_MONTH}", _Reader.date),
    (rf"(?:最近|过去|这|近)(?P<count>{_ZH})个?(?P<unit>天|周|星期|个月)", _Reader.lately),
    (rf"(?:past|last) (?P<count>{_EN}) (?P<unit>day|week|month)s", _Reader.lately),
    ("最近几天|这几天|前几天|前两天|最近|(?:past|last) few days|recently|lately", _Reader.lately),
    (rf"(?P<count>{_ZH})个?(?P<unit>天|周|星期|礼拜|个月)[以之]?(?:(?P<ago>前)|后)", _Reader.distance),
    (rf"(?P<count>{_EN}) (?P<unit>day|week|month)s? (?P<ago>ago)", _Reader.distance),
    (rf"in (?P<count>{_EN}) (?P<unit>day|week|month)s?", _Reader.distance),
    ("|".join(sorted(_DAYS, key=len, reverse=True)), _Reader.named_day),
    ("(?P<shift>[昨今明])(?P<part>早上|晚上|[早晚夜])", _Reader.part_of_day),
    ("(?P<shift>this|last|to) ?(?P<part>morning|afternoon|evening|night)", _Reader.part_of_day),
    (rf"(?:{_ZH_SHIFT})?(?<!每个?){_WEEK}(?P<day>[一二三四五六日天])(?![次共起直些])", _Reader.weekday),
    (rf"(?:{_EN_SHIFT} )?(?<!every )(?P<day>{_WEEKDAYS.replace(' ', '|')})", _Reader.weekday),
    (rf"{_ZH_SHIFT}{_WEEK}(?P<end>末)?", _Reader.week),
    (rf"{_EN_SHIFT} week(?P<end>end)?", _Reader.week),
    (rf"{_ZH_SHIFT}月(?:(?P<day>{_ZH})[日号])?|{_EN_SHIFT} month", _Reader.month),
    (rf"(?P<shift>[去今明前])年|{_EN_SHIFT} year", _Reader.year),
    ("刚才|刚刚|just now", _Reader.just_now),
]  # fmt: skip
# Words and names that only look as if they held a date.
_LOOKALIKES = regex.compile(
    "[以之然最随此今]后天|[以之目提当]前[天年]|如今[天年]|[说聪证文透发小阿]明[天日年早晚]|过去年|后天(?=[性的]|形成)"
    "|明日(?=方舟|香|之)|今日(?=头条)|[基日课剧版笔]本[周月]|(?:black|good|cyber) (?:fri|mon)day"
    # Titles and quotations, and a capital in mid-sentence, as in "USA Today".
    '|《[^》]{,40}》|「[^」]{,40}」|“[^”]{,40}”|"[^"]{,40}"|(?-i:(?<=[A-Za-z] )(?:To(?:day|morrow|night)|Yesterday))',
    regex.I,
)
_ANCHORED = regex.compile(r" ?\((?P<date>(?:[A-Z][a-z]+ )?\d{4})[-年)]")
_UNTIL = regex.compile(r"\s*(?:[到至~\-–—]|to|until|till|through)\s*", regex.I)
# Words for a part of the day that only tell which half of it an hour lies in.
_OTHER_PARTS = {
    "一大早": "早上", "一早": "早上", "清晨": "早上", "午后": "下午",
    "晚间": "晚上", "深夜": "晚上", "半夜": "晚上",
}  # fmt: skip
_ZH_PART = "|".join(part for part in [*_OTHER_PARTS, *DAY_PARTS] if not part.isascii())
_ZH_HOUR = r"(?:\d\d?|[零一二两三四五六七八九十]{1,3})"
_ZH_MINUTE = r"(?:\d\d|[二三四五]?十[一二三四五六七八九]?|零[一二三四五六七八九])"
_HALF_DAY = r" ?(?P<half_day>[ap])(?:m\b|\.m\.)"
_CLOCKS = [
    # 一点 may also mean "a little", as in 早一点来 and 一点也不.
    rf"(?![早晚]一点)(?P<part>{_ZH_PART})? ?(?:(?P<hour>{_ZH_HOUR})[到至~-](?={_ZH_HOUR}点)|(?P<hour>{_ZH_HOUR})"
    rf"(?<!一(?=点[点儿也都]))(?: ?点|(?<=\d)时)(?:(?P<half>半)|(?P<quarters>[一三])刻|(?P<minute>{_ZH_HOUR})分"
    rf"|(?P<minute>{_ZH_MINUTE})(?![\d个人位名元块号楼路一二三四五六七八九])|多钟?|钟|整(?![理个]))?)",
    rf"(?P<hour>\d\d?)(?::(?P<minute>\d\d))?(?=(?:-| to )(?P<until>\d\d?)(?::\d\d)?{_HALF_DAY})",
    rf"(?P<hour>\d\d?)(?:[:：.](?P<minute>\d\d))?{_HALF_DAY}",
    rf"(?P<part>{_ZH_PART})? ?(?P<hour>\d\d?)[:：](?P<minute>\d\d)",
    rf"(?P<hour>{_EN}) o['’]clock",
    r"(?<=\bat )(?P<hour>\d\d?)(?=$|[,;!?)]|\.(?!\d)| \(| (?:with|in|at|for|to|and|on)\b)",
    r"(?P<noon>noon)\b",
]  # fmt: skip
_CLOCK = f"(?:{'|'.join(_CLOCKS)})"
_LEAD = r"[)）]? ?(?:的|从|(?:at|from|by|around|before|after) )?"
# What follows a first time, as in 两点到四点 and 两点左右. Its groups have no names, and so are not read.
_SECOND_CLOCK = regex.sub(r"[?]P<[a-z_]+>", "?:", _CLOCK)
_REST = rf"(?:(?:{_UNTIL.pattern})?{_SECOND_CLOCK})?(?:左右|前后|[以之][前后]|前(?![往台]))?"
_TIME_AFTER = regex.compile(f"{_LEAD}{_CLOCK}{_REST}", regex.I)
_TIME_BEFORE = regex.compile(rf"(?<![\d:]){_CLOCK}{_REST}(?<=[a-z.]) (?:on )?$", regex.I)
_TIME_CHARACTERS = 30
_NARROWING = regex.compile(
    rf"{'|'.join(_OTHER_PARTS)}|白天|['’]s\b|[年月]?(?:底(?![薪下])|末(?!班)|初(?![一二三四五六七八九十中恋次]))"
    "|[上中下]旬|[上下]半年|[春夏秋冬][天季]|[寒暑]假"
)
# By which an hour may lie outside its part of the day, as 下午七点 does.
_LEEWAY = timedelta(hours=2)
_MOVED = regex.compile(r"\b(?:moved?|changed?|rescheduled?|brought)\b", regex.I)
# No match may begin or end inside a Latin word or a number.
_EDGE = r"(?:(?<![a-z\d])|(?![a-z\d]))"
_PATTERNS = [(regex.compile(f"{_EDGE}(?:{rule}){_EDGE}", regex.I), read) for rule, read in _RULES]


def find_dates(
    text: str, now: datetime, *, ahead: bool = False, names: Iterable[str] = ()
) -> list[When]:
    """The spans that a text names, in its order. Without `ahead`, "Friday" is the latest one."""
    if not text:
        return []
    reader = _Reader(now, ahead)
    found: list[When] = []
    bare: dict[int, tuple[Callable[[_Reader, Match], Span], Match]] = {}  # no week or year given
    for name in names:
        if not any(pattern.fullmatch(name) for pattern, _ in _PATTERNS):
            text = text.replace(name, "_" * len(name))
    text = _LOOKALIKES.sub(lambda match: "_" * len(match[0]), text)
    for pattern, read in _PATTERNS:
        for match in pattern.finditer(text):
            first, last = match.span()
            if any(first < when.position[1] and when.position[0] < last for when in found):
                continue
            try:
                start, end = read(reader, match)
            except (ValueError, OverflowError):  # 2月30日
                continue
            if end - start == timedelta(1) and (part := _PART.match(text, last)):
                (start, end), last = _hours(start, part[1]), part.end()
            relative = read is not _Reader.date or bool(match.groupdict().get("shift"))
            vague = read in (_Reader.lately, _Reader.just_now)
            given = {key for key, value in match.groupdict().items() if value}
            if read in (_Reader.date, _Reader.weekday) and not given & {"shift", "year"}:
                bare[first] = read, match
            recurring = (relative and first in bare) or (
                read is _Reader.distance and "后" in match[0]
            )
            when = When(start, end, (first, last), last, relative, vague, recurring)
            found.append(when if vague else _with_its_time(text, when))
    found = _without_anchored(text, sorted(found, key=lambda when: when.position))
    # Where a range runs backwards, as "Monday to Friday" does in midweek, one end settles the other.
    for at, (a, b) in enumerate(pairwise(found)):
        joined = _UNTIL.fullmatch(text, a.position[1], b.position[0])
        if joined and a.start >= b.end and not _MOVED.search(text):
            begun = ahead and a.position[0] in bare
            loose, fixed = (a, b) if begun else (b, a)
            if loose.position[0] in bare:
                read, match = bare[loose.position[0]]
                with suppress(ValueError):  # 29 February
                    start, end = read(_Reader(fixed.start, not begun), match)
                    moved = replace(loose, start=start, end=end)
                    found[at if begun else at + 1] = _with_its_time(text, moved)
    # In "Friday, 20 February" the weekday only restates the date.
    restated = {
        (a if a.relative else b): (b if a.relative else a)
        for a, b in pairwise(found)
        if a.relative != b.relative
        and max(a.end - a.start, b.end - b.start).days <= 1
        and regex.fullmatch(r"[\s,，()（）]*", text[a.position[1] : b.position[0]])
    }
    timed = {date: _with_time_of(text, date, weekday) for weekday, date in restated.items()}
    return [timed.get(when, when) for when in found if when not in restated]


def _without_anchored(text: str, found: list[When]) -> list[When]:
    """Where `anchor` has written a date, before or after the hour, it stands for the words."""
    kept = []
    anchored: dict[int, When] = {}  # by the position of its date
    for when in found:
        ends = (when.position[1], when.phrase_end) if when.relative else ()
        if date := next(filter(None, (_ANCHORED.match(text, end) for end in ends)), None):
            anchored[date.start("date")] = when
        elif words := anchored.get(when.position[0]):
            kept.append(_with_time_of(text, when, words))
        else:
            kept.append(when)
    return kept


def _with_time_of(text: str, date: When, words: When) -> When:
    """With the time that stands beside other words for the same day."""
    beside_words = _with_its_time(text, replace(date, position=words.position))
    return replace(date, at=date.at or beside_words.at)


def _with_its_time(text: str, when: When) -> When:
    """With the time that stands beside a day's words, as in 明天下午两点 or "at 9am on Friday"."""
    first, last = when.position
    if when.end - when.start <= timedelta(1):
        if time := _TIME_AFTER.match(text, last):
            return replace(when, phrase_end=time.end(), at=_read_time(time, when))
        if time := _TIME_BEFORE.search(text, max(first - _TIME_CHARACTERS, 0), first):
            when = replace(when, at=_read_time(time, when))
    narrowing = _NARROWING.match(text, last)
    return replace(when, phrase_end=narrowing.end()) if narrowing else when


def _read_time(time: Match, when: When) -> datetime | None:
    try:
        hour = 12 if time["noon"] else read_number(time["hour"])
        minute = 30 if time["half"] else read_number(time["minute"] or "0")
    except ValueError:  # 两三点
        return None
    if time["quarters"]:
        minute = 15 * read_number(time["quarters"])
    if hour > 24 or minute > 59:
        return None
    day = when.start.replace(hour=0, minute=0)
    start, end = when.start, when.end
    if end - start == timedelta(1) and time["part"]:
        start, end = _hours(day, _OTHER_PARTS.get(time["part"], time["part"]))

    if time["half_day"]:
        is_pm = time["half_day"].lower() == "p"
        if time["until"] and hour % 12 > int(time["until"]) % 12:  # 9 to 5pm
            is_pm = not is_pm
        hour = hour % 12 + (12 if is_pm else 0)
        hours = [hour, hour + 24]
    elif end - start < timedelta(1):
        hours = [hour % 12, hour % 12 + 12, hour % 12 + 24] if hour <= 12 else [hour]
    elif 0 < hour <= 6 and not time["hour"].startswith("0"):
        hours = [hour + 12]  # nobody means the night by a bare 明天两点
    else:
        hours = [hour]
    times = (day + timedelta(hours=one, minutes=minute) for one in hours)
    return next((at for at in times if start - _LEEWAY <= at <= end + _LEEWAY), None)


def anchor(
    text: str,
    said: datetime,
    *,
    ahead: bool = False,
    habitual: bool = False,
    names: Iterable[str] = (),
) -> str:
    """With a date after each phrase like "tomorrow at 3"; with `habitual`, not after a bare "Friday".

    The words stay, so that nothing is lost where they were no date after all.
    """
    for when in reversed(find_dates(text, said, ahead=ahead, names=names)):
        if when.relative and not when.vague and not (habitual and when.recurring):
            zh, last = not text[slice(*when.position)].isascii(), when.phrase_end
            text = f"{text[:last]}{'' if zh else ' '}({_spell(when, zh=zh)}){text[last:]}"
    return text


def _spell(when: When, *, zh: bool) -> str:
    start, length = when.start, when.end - when.start

    def day(at: datetime) -> str:
        return f"{at.year}年{at.month}月{at.day}日" if zh else at.date().isoformat()

    if length.days > 31:
        return f"{start.year}年" if zh else str(start.year)
    if length.days > 7:
        month = _MONTHS.split()[start.month - 1].title()
        return f"{start.year}年{start.month}月" if zh else f"{month} {start.year}"
    if length.days > 1:
        return day(start) + ("至" if zh else " to ") + day(when.end - timedelta(1))
    return ("" if zh else " ").join([day(start), name_of_part(when, zh=zh)]).strip()


def name_of_part(when: When, *, zh: bool) -> str:
    """Such as 下午; '' if it is no part of a day."""
    hours = when.start.hour, when.start.hour + (when.end - when.start) / timedelta(hours=1)
    parts = (part for part in DAY_PARTS if DAY_PARTS[part] == hours and part.isascii() != zh)
    return next(parts, "")
