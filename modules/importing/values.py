"""Cells of other programs' files as text, ids, numbers and times."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

import regex

from ..core.language import Refusal
from ..core.text.quoting import clip, quote, storable

EARLIEST, LATEST = 631_152_000, 4_102_444_800  # 1990 and 2100
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_TIME = regex.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:(?<y>\d{4}) ?[-/.年] ?(?<m>\d\d?) ?[-/.月] ?(?<d>\d\d?) ?日?"
    r"|(?<a>\d\d?)[-/.](?<b>\d\d?)[-/.](?<y>\d{4})"
    r"|(?<d>\d\d?)[- ](?<name>[a-z]{3})[a-z]*\.?,?[- ](?<y>\d{4})"
    r"|(?<name>[a-z]{3})[a-z]*\.? (?<d>\d\d?),? (?<y>\d{4}))"
    r"(?: ?(?:星期|周).)?"
    r"(?:[t, ]*(?<half>上午|下午)? ?(?<H>\d\d?)[:：时](?<M>\d\d)分?(?:[:：]?(?<S>\d\d)秒?(?:[.,]\d+)?)?"
    r" ?(?<half>[ap]m)? ?(?<utc>z|utc|gmt)?(?:(?<sign>[-+])(?<zH>\d\d?):?(?<zM>\d\d)?)?)?"
)
_ID = regex.compile(r"[\w@#.!:+=-]{1,128}")
_ROUNDED = regex.compile(r"\d(\.\d+)?[eE]\+\d+")


def shown(value: object) -> str:
    return clip(quote(storable(str(value))), 40)


def text(value: object) -> str:
    if isinstance(value, dict | list):
        raise Refusal(f"应该是文字，却是 {shown(value)}", f"expected text, not {shown(value)}")
    return "" if value is None else storable(str(value)).strip()


def identifier(value: object) -> str:
    """A chat's, person's or message's id; '' for none."""
    found = text(value).removeprefix("'").removesuffix(".0")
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
    spelled = " ".join(text(value).split())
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
    day, month = match["d"], match["m"]
    if match["a"]:
        day, month = _day_and_month(match["a"], match["b"], dates, spelled)
    hour, minute, second, zone_hours, zone_minutes = (
        int(match[part] or 0) for part in ("H", "M", "S", "zH", "zM")
    )
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] in ("pm", "下午"))
    offset = timedelta(hours=zone_hours, minutes=zone_minutes) * (-1 if match["sign"] == "-" else 1)
    zone = timezone(offset) if match["utc"] or match["sign"] else None
    number = int(month) if month else _MONTHS.index(match["name"]) + 1
    return datetime(int(match["y"]), number, int(day), hour, minute, second, tzinfo=zone)


def _day_and_month(first: str, second: str, dates: str, spelled: str) -> tuple[str, str]:
    if not dates and int(first) != int(second) and max(int(first), int(second)) <= 12:
        raise Refusal(
            f"“{spelled}”分不清月和日，请加上 --dates dmy（日在前）或 --dates mdy（月在前）",
            f'"{spelled}" could be either of two days; add --dates dmy or --dates mdy',
        )
    return (first, second) if dates == "dmy" or (not dates and int(first) > 12) else (second, first)
