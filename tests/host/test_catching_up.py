"""Catching up in a real AstrBot."""

import json
import re
import time

import pytest

from tools.real_host import ADMIN, segment, wait_for
from tools.stand_in_model import CallTool

CARD = {"meta": {"news": {"title": "新手钓鱼装备清单", "jumpUrl": "https://example.com/rods"}}}


@pytest.fixture
def anglers(host, group):
    earlier = time.time() - 3 * 3600
    host.say(11, "后天早上五点水库门口集合，鱼饵我带", group, name="阿海", at=earlier)
    host.say(12, "水库最近鲫鱼多，鱼饵用蚯蚓", group, name="小满", at=earlier + 1)
    host.say(12, [segment("json", data=json.dumps(CARD))], group, at=earlier + 2)
    for number in range(30):
        host.say(13, "哈哈哈", group, name="大鹏", at=earlier + 3 + number)
    host.settle()
    return group


def test_the_commands_answer_with_no_model_and_once_a_minute(host, anglers):
    requests = len(host.model.requests)

    assert "鱼饵" in (recap := host.ask(14, "/省流", anglers)) and "哈哈" not in recap
    assert "1. 大鹏 30 条" in host.ask(14, "/群榜", anglers)
    assert "水库门口集合" in host.ask(14, "/日程", anglers)
    assert "新手钓鱼装备清单 https://example.com/rods" in host.ask(14, "/记忆 链接 钓鱼", anglers)
    assert "3 人，共 33 条" in host.ask(14, "/日报", anglers)
    assert "秒后再试" in host.ask(11, "/日报 周", anglers)
    replies = len(host.replies)
    host.say(12, "/日报", anglers)
    host.settle()
    assert len(host.replies) == replies and len(host.model.requests) == requests


def test_plain_speech_and_the_counting_tool_reach_the_model(host, anglers):
    host.model.script(CallTool("count_messages", {"word": "鱼饵"}), "好的")
    host.ask(14, "刚忙完，你们都唠了些啥呀", anglers)
    request = host.model.last_reply_request

    assert "水库" in request.text.partition("<recalled>")[2]
    assert "messages: 2, members: 2" in request.body["messages"][-1]["content"]


def test_the_daily_report_is_posted(host, anglers):
    assert "每天 21 点" in host.ask(ADMIN, "/日报 定时 21", anglers)
    host.settle(jobs=True)
    posted = len(host.replies)
    # The heading begins an hour ago, in AstrBot's time zone. It gives no time for midnight.
    begins = re.search(r"(\d\d):\d\d", host.ask(11, "/群榜 1h", anglers))
    hour = int(begins[1]) if begins else 0
    host.sql("UPDATE daily_report SET hour = ?, sent_on = ''", hour)
    host.sql("UPDATE job SET due_at = 0 WHERE name = 'report'")

    wait_for(lambda: [one for one in host.replies[posted:] if "【发言最多】" in one["text"]], 20)
