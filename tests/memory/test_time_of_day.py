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
