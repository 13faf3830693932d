"""Knowing a person with no word in common, in a real AstrBot."""

import json
import re
import time

from tools.real_host import ADMIN, segment

LEARNED = {
    "我乳糖不耐": {"text": "乳糖不耐受", "vital": True},
    "我在攒钱买车": {"text": "在攒钱买车", "cues": "贵 剁手 预算 心动", "topics": "money shopping"},
    "以后喊我老板娘": {"text": "喊我老板娘", "kind": "wish"},
}


def answer(request):
    if request.is_reply:
        return "好的"
    facts = [
        fact | {"about": said[2], "lines": [int(said[1])]}
        for line, fact in LEARNED.items()
        if (said := re.search(rf"^(\d+) (u\d+)[^:]*: {line}", request.text, re.MULTILINE))
    ]
    return json.dumps({"facts": facts})


def block(host):
    return host.model.last_reply_request.texts[-1]


def test_notes_and_wishes_reach_their_authors_replies_after_a_reset(host, group):
    host.model.chat = answer
    for line in LEARNED:
        host.ask(1, line, group, name="阿林", at=time.time() - 9 * 86400)
    host.ask(ADMIN, "/mem digest", group)
    host.ask(ADMIN, "/new", group)
    host.settle()

    host.ask(1, "看中一個包，好心動", group)
    assert "在攒钱买车" in block(host) and "乳糖不耐" in block(host)
    assert '"喊我老板娘"' in block(host) and "9 days ago" in block(host)

    host.ask(2, "嘿嘿", group, name="小波")
    assert "[notes about" not in block(host) and "[wishes" not in block(host)


def test_a_quoted_line_is_what_is_searched_for(host, group):
    host.say(1, "城西那家攀岩馆周一不开门", group, name="阿林", at=time.time() - 30 * 86400)
    for number in range(40):
        host.say(3, f"打卡第{number}天", group)
    quoted = host.say(2, "想去攀岩馆", group, name="小波")
    host.settle()
    host.ask(3, [segment("reply", id=str(quoted)), segment("text", text="靠谱不")], group)
    assert "周一不开门" in block(host)
