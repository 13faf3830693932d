"""Dates in text."""

import random
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from modules.core.text.dates import anchor, find_dates

WEDNESDAY = datetime(2026, 3, 4, 23, 50, tzinfo=ZoneInfo("Asia/Shanghai"))


def some_moment(rng):
    zone = ZoneInfo(rng.choice(["Asia/Shanghai", "America/New_York", "UTC"]))
    return datetime(2023, 1, 1, tzinfo=zone) + timedelta(minutes=rng.randrange(3_000_000))


@pytest.mark.parametrize(
    ("text", "ahead", "anchored"),
    [
        ("明天3点看牙", True, "明天3点(2026年3月5日)看牙"),
        ("明天下午两点半面试", True, "明天下午两点半(2026年3月5日下午)面试"),
        ("明天下午两三点到", True, "明天下午两三点(2026年3月5日下午)到"),
        ("明天下午两点到四点开会", True, "明天下午两点到四点(2026年3月5日下午)开会"),
        ("明天14:00-16:00开会", True, "明天14:00-16:00(2026年3月5日)开会"),
        ("周六晚8点左右开黑", True, "周六晚8点左右(2026年3月7日)开黑"),
        ("周五五点前交", True, "周五五点前(2026年3月6日)交"),
        ("明天三点十个人来", True, "明天三点(2026年3月5日)十个人来"),
        ("明天三点整理房间", True, "明天三点(2026年3月5日)整理房间"),
        ("明天早一点来", True, "明天(2026年3月5日)早一点来"),
        ("明天一早出发", True, "明天一早(2026年3月5日)出发"),
        ("下个月底搬家", True, "下个月底(2026年4月)搬家"),
        ("去年夏天", False, "去年夏天(2025年)"),
        ("今年初三", False, "今年(2026年)初三"),
        ("明天下午(2026年3月5日下午)两点", True, "明天下午(2026年3月5日下午)两点"),
        ("tomorrow at 3 with Bo", True, "tomorrow at 3 (2026-03-05) with Bo"),
        ("tomorrow from 2 to 4pm", True, "tomorrow from 2 to 4pm (2026-03-05)"),
        ("tomorrow's exam", True, "tomorrow's (2026-03-05) exam"),
        ("Friday at 10 Downing St", True, "Friday (2026-03-06) at 10 Downing St"),
        ("昨天晚上", False, "昨天晚上(2026年3月3日晚上)"),
        ("明晚", True, "明晚(2026年3月5日晚上)"),
        ("大后天", True, "大后天(2026年3月7日)"),
        ("下周一入职", True, "下周一(2026年3月9日)入职"),
        ("周一", True, "周一(2026年3月9日)"),
        ("周一", False, "周一(2026年3月2日)"),
        ("上周", False, "上周(2026年2月23日至2026年3月1日)"),
        ("下个月15号", True, "下个月15号(2026年4月15日)"),
        ("三个月前", False, "三个月前(2025年12月)"),
        ("十二天后", True, "十二天后(2026年3月16日)"),
        ("去年毕业", False, "去年(2025年)毕业"),
        ("明年3月", True, "明年3月(2027年3月)"),
        ("2月20日（周五）聚餐", False, "2月20日（周五）聚餐"),
        ("on Friday 2026-02-20", False, "on Friday 2026-02-20"),
        ("tonight", True, "tonight (2026-03-04 evening)"),
        ("this Monday", True, "this Monday (2026-03-09)"),
        ("last Friday", False, "last Friday (2026-02-27)"),
        ("this weekend", True, "this weekend (2026-03-07 to 2026-03-08)"),
        ("moved last year", False, "moved last year (2025)"),
        ("next month", True, "next month (April 2026)"),
        ("two weeks ago", False, "two weeks ago (2026-02-18)"),
        ("周一到周五出差", True, "周一(2026年3月2日)到周五(2026年3月6日)出差"),
        ("下周一到周五", True, "下周一(2026年3月9日)到周五(2026年3月13日)"),
        ("Monday to Friday", False, "Monday (2026-03-02) to Friday (2026-03-06)"),
        (
            "moved from Friday to Thursday",
            True,
            "moved from Friday (2026-03-06) to Thursday (2026-03-05)",
        ),
    ],
)
def test_relative_words_are_given_their_dates_once(text, ahead, anchored):
    assert anchor(text, WEDNESDAY, ahead=ahead) == anchored
    assert anchor(anchored, WEDNESDAY + timedelta(400), ahead=ahead) == anchored


@pytest.mark.parametrize(
    ("text", "start"), [("3月1日到3月8日", "03-01"), ("2月1日至3月8日", "02-01")]
)
def test_a_range_that_has_begun_is_not_next_years(text, start):
    days = [str(when.start.date()) for when in find_dates(text, WEDNESDAY, ahead=True)]
    assert days == [f"2026-{start}", "2026-03-08"]


@pytest.mark.parametrize(
    "text",
    ["生日是5月20号", "玩明日方舟", "以后天天跑步", "之前天气不好", "每周五打球", "每个月15号发工资", "最近很忙",
     "2月30日", "周五固定打球", "every Friday", "Black Friday", "plays on Fridays", "聪明天才",
     "小明天天加班，小明晚上不吃饭", "小明年纪小", "最喜欢的电影是《后天》", "喜欢上周杰伦", "works at USA Today",
     "发工资三天后就花光"],
)  # fmt: skip
def test_other_words_are_left_alone(text):
    assert anchor(text, WEDNESDAY, habitual=True) == text


def test_an_anchored_day_is_the_same_day_whenever_it_is_read():
    rng = random.Random(1)
    words = [
        "明天",
        "前天下午",
        "下周日",
        "周三",
        "5天前",
        "今晚",
        "tomorrow",
        "last night",
        "Friday",
    ]
    for _ in range(500):
        said, word, ahead = some_moment(rng), rng.choice(words), rng.random() < 0.5
        later = said + timedelta(rng.randrange(900))
        (meant,) = find_dates(word, said, ahead=ahead)
        (read,) = find_dates(anchor(word, said, ahead=ahead), later)
        assert (read.start, read.end) == (meant.start, meant.end)


def test_a_bare_weekday_is_within_a_week_in_the_direction_asked():
    rng = random.Random(2)
    for _ in range(300):
        now, number, ahead = some_moment(rng), rng.randrange(7), rng.random() < 0.5
        (when,) = find_dates("星期" + "一二三四五六日"[number], now, ahead=ahead)
        days = (when.start.date() - now.date()).days
        assert when.start.weekday() == number and 0 <= (days if ahead else -days) < 7


def test_any_text_gives_ordered_spans_that_do_not_overlap():
    rng = random.Random(3)
    pieces = [*"上下这本个周月年日号天前后今明昨晚十二两0139-/ İſ٣", "星期", "last ", "next ", "in ", "may",
              "friday", "frİday", "ſunday", " days ago", "2024", "week", "night", "最近",
              "点", "半", "到", ":", "pm", " at ", "(", "零"]  # fmt: skip
    for _ in range(3000):
        text, now = "".join(rng.choices(pieces, k=rng.randrange(9))), some_moment(rng)
        found = find_dates(text, now, ahead=rng.random() < 0.5)
        assert all(when.start < when.end for when in found), text
        assert all(a.position[1] <= b.position[0] for a, b in pairwise(found)), text
        assert bool(anchor(text, now)) == bool(text)
