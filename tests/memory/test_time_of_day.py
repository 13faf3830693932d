"""A plan keeps the time that its words give, with no model to read it."""

from datetime import UTC, datetime

import pytest

from modules.core.clock import Clock
from modules.memory.facts import Fact, dated

WEDNESDAY = int(datetime(2026, 3, 4, 10, tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("明天下午两点面试", "05 14:00"),
        ("周五早上8点半体检", "06 08:30"),
        ("今晚十二点抢票", "05 00:00"),
        ("后天三点开会", "06 15:00"),
        ("后天凌晨三点的飞机", "06 03:00"),
        ("3月9日 9:05 的高铁", "09 09:05"),
        ("明天05:40出发", "05 05:40"),
        ("dentist on Friday at 4:15pm", "06 16:15"),
        ("call tomorrow at 12am", "05 00:00"),
        ("周六晚8点开黑", "07 20:00"),
        ("周五早八点十五体检", "06 08:15"),
        ("明天两点一刻", "05 14:15"),
        ("明天2-4点开会", "05 14:00"),
        ("明天下午七点吃饭", "05 19:00"),
        ("今晚凌晨两点看球", "05 02:00"),
        ("3月6日(周五)下午两点", "06 14:00"),
        ("周一到周五九点上班", "02 00:00"),
        ("明天下午(2026年3月5日下午)两点", "05 14:00"),
        ("standup at 9am on Friday", "06 09:00"),
        ("workshop tomorrow 9 to 5pm", "05 09:00"),
        ("party tomorrow 7-9pm", "05 19:00"),
        ("lunch tomorrow at noon", "05 12:00"),
        ("明天一点也不想上班", "05 00:00"),
        ("明天下午两三点到", "05 12:00"),
        ("明天25点见", "05 00:00"),
        ("明天3个人来", "05 00:00"),
    ],
)
def test_a_plan_is_at_its_stated_time(text, expected):
    clock = Clock(UTC)
    plan = dated(Fact(1, "", text, WEDNESDAY, "manual", kind="plan"), clock)
    assert f"{clock.local(plan.event_at):%d %H:%M}" == expected
    assert dated(plan, clock) == plan  # as when its text is corrected
