"""Cells of other programs' files as text, ids, numbers and times."""

import json
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any

import regex

from ..core.language import Refusal
from ..core.text.quoting import clip, quote, storable

EARLIEST, LATEST = 631_152_000, 4_102_444_800  # 1990 and 2100
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_TIME = regex.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:(?<y>\d{4}) ?[-/.年] ?(?<m>\d\d?) ?[-/.月] ?(?<d>\d\d?) ?日?"
    r"|(?<a>\d\d?)[-/.](?<b>\d\d?)[-/.](?<c>\d{4}|\d\d)"
    r"|(?<y>\d\d)年(?<m>\d\d?)月(?<d>\d\d?)日"
    r"|(?<d>\d\d?)(?:st|nd|rd|th)?[- ](?<name>[a-z]{3})[a-z]*\.?,?[- ](?<y>\d{4}|\d\d)"
    r"|(?<name>[a-z]{3})[a-z]*\.? (?<d>\d\d?)(?:st|nd|rd|th)?,? (?<y>\d{4}))"
    r"(?: ?(?:星期|周).)?"
    r"(?:(?:[t, ]*| at )(?<half>[上下]午|[早晚]上|凌晨)? ?"
    r"(?<H>\d\d?)[:：时点](?<M>\d\d)分?(?:[:：]?(?<S>\d\d)秒?(?:[.,]\d+)?)?"
    r" ?(?<half>[ap]m)? ?(?<utc>z|utc|gmt)?(?:(?<sign>[-+])(?<zH>\d\d?):?(?<zM>\d\d)?)?)?"
)
ID_CHARACTERS = 128
_ID = regex.compile(rf"[\w@#.!:+=-]{{1,{ID_CHARACTERS}}}")
# As a spreadsheet shows a number, or is made to keep one as text.
_AS_A_NUMBER = regex.compile(r"""(?:'|=")?(-?\d{1,3}(?:[,.' ]\d{3})+|-?\d{1,40})(?:\.0+)?"?""")
_ROUNDED = regex.compile(r"\d(\.\d+)?[eE]\+\d+")


def shown(value: object) -> str:
    return clip(quote(storable(str(value))), 40)


def text(value: object) -> str:
    if isinstance(value, str):
        return (value if value.isprintable() else storable(value)).strip()
    if isinstance(value, dict | list):
        raise Refusal(f"应该是文字，却是 {shown(value)}", f"expected text, not {shown(value)}")
    return "" if value is None else str(value)


def identifier(value: object) -> str:
    """A chat's, person's or message's id; '' for none."""
    if value is None:
        return ""
    found = str(value) if isinstance(value, int) else text(value)
    if not found or (found.isdecimal() and found.isascii() and len(found) <= ID_CHARACTERS):
        return found
    found = unicodedata.normalize("NFKC", found)
    if number := _AS_A_NUMBER.fullmatch(found):
        return regex.sub(r"[,.' ]", "", number[1])
    found = found.removeprefix("'")
    if _ROUNDED.fullmatch(found):
        raise Refusal(
            f"ID“{found}”被表格软件改成了科学计数法，请把这一列设为文本后重新导出",
            f'a spreadsheet has rounded the id "{found}"; export it again with that column as text',
        )
    if found.lower() in ("", "null", "none", "nan", "n/a", "na", "#n/a", "-"):
        return ""
    if not _ID.fullmatch(found):
        raise Refusal(f"“{shown(found)}”不是一个 ID", f'"{shown(found)}" is not an id')
    return found


def decoded(value: Any) -> Any:
    """A cell that holds JSON. An export has it decoded already."""
    return json.loads(value or "null") if isinstance(value, str) else value


def items(value: Any) -> list[str]:
    """A list, a mapping's keys, or text with commas."""
    listed = regex.split("[,，、]", value) if isinstance(value, str) else value or ()
    return list(dict.fromkeys(filter(None, map(text, listed))))


def fraction(value: Any) -> float:
    return 1 if value in (None, "") else max(0, min(1, float(value)))


def moment(value: object, zone: tzinfo | None = None, dates: str = "") -> int:
    """Unix seconds. A time that names no zone is in `zone`, or else in the system's."""
    if not (spelled := text(value)):
        raise Refusal("这一行没有时间", "it has no time")
    if spelled.isdecimal() and len(spelled) in (10, 13) and EARLIEST <= int(spelled[:10]) < LATEST:
        return int(spelled[:10])  # the commonest case, made quick
    spelled = " ".join(unicodedata.normalize("NFKC", spelled).split()).removeprefix("'")
    with suppress(ValueError, OverflowError, OSError):
        found = _datetime(spelled, dates)
        seconds = int(found.replace(tzinfo=found.tzinfo or zone).timestamp())
        if EARLIEST <= seconds < LATEST:
            return seconds
    raise Refusal(
        f"看不懂时间“{shown(spelled)}”，请写成 2026-03-04 09:30:00 的样子",
        f'"{shown(spelled)}" is not a time; write it like 2026-03-04 09:30:00',
    )


def stored_time(value: object, default: int = 0) -> int:
    """A time that another plugin wrote, by this machine's clock."""
    return moment(value) if value else default


def _datetime(spelled: str, dates: str) -> datetime:
    whole = spelled.partition(".")[0]
    if whole.isdigit() and len(whole) in (9, 10, 13):
        return datetime.fromtimestamp(int(whole[:10]), UTC)
    if whole.isdigit() and len(whole) == 5:  # a spreadsheet's count of days
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(spelled) * 86400))
    if whole.isdigit() and len(whole) == 14:
        return datetime.strptime(whole, "%Y%m%d%H%M%S")
    with suppress(ValueError):
        return datetime.fromisoformat(spelled)
    if not (match := _TIME.fullmatch(spelled.lower())):
        raise ValueError(spelled)
    if match["a"]:
        day = _either_order(match["a"], match["b"], match["c"], dates, spelled)
    else:
        day = _date(match["y"], match["m"] or str(_MONTHS.index(match["name"]) + 1), match["d"])
    hour, minute, second, zone_hours, zone_minutes = (
        int(match[part] or 0) for part in ("H", "M", "S", "zH", "zM")
    )
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in ("pm", "下午", "晚上") else 0)
    offset = timedelta(hours=zone_hours, minutes=zone_minutes) * (-1 if match["sign"] == "-" else 1)
    zone = timezone(offset) if match["utc"] or match["sign"] else None
    return datetime.combine(day, time(hour, minute, second), zone)


def _date(year: str, month: str, day: str) -> date:
    return date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))


def _either_order(first: str, second: str, third: str, dates: str, spelled: str) -> date:
    """The day that three numbers stand for, if the admin has said how to read them or only one way fits."""
    orders = {"dmy": (third, second, first), "mdy": (third, first, second)}
    if len(first) == len(third) == 2:
        orders["ymd"] = (first, second, third)
    readings = {}
    for order, parts in orders.items():
        with suppress(ValueError):
            if dates in ("", order):
                readings[order] = _date(*parts)
    days = set(readings.values())
    if len(days) > 1:
        choices = [f"--dates {order} ({day})" for order, day in readings.items()]
        raise Refusal(
            f"“{spelled}”分不清是哪一天，请加上 {' 或 '.join(choices)}",
            f'"{spelled}" could be more than one day; add {" or ".join(choices)}',
        )
    if not days:
        raise ValueError(spelled)
    return days.pop()
