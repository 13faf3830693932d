"""From chat to digest to profile to injection, in a real AstrBot."""

import json
import re
from contextlib import closing

import apsw
import pytest

from tools.real_host import ADMIN, wait_for

PERSONA = "你是小珀。你认识的人：\n{Impression}\n说话要简短。"


def answer(request):
    """A model that notes one thing, citing the line and the speaker that it is shown."""
    if request.is_reply:
        return "好的"
    if "违禁词" in request.text:
        raise ValueError("Input data may contain inappropriate content.")
    found = {}
    if said := re.search(r"^(\d+) (u\d+): 我在苏州当护士", request.text, re.MULTILINE):
        cited = {"about": said[2], "lines": [int(said[1])]}
        found["facts"] = [
            cited | {"text": "在苏州当护士", "cues": "工作 夜班", "profile": {"occupation": "护士"}}
        ]
    if said := re.search(r"^(\d+) (u\d+) →bot: 往后喊我船长", request.text, re.MULTILINE):
        first, cited = int(said[1]), {"about": said[2]}
        found["episodes"] = [{"lines": f"{first + 2}-{first + 3}", "text": f"{said[2]}说起荨麻疹"}]
        found["facts"] = [
            cited | {"text": "往后喊我船长", "kind": "wish", "lines": [first]},
            cited | {"text": "对猕猴桃过敏", "cues": "水果 果汁", "lines": [first + 2]},
        ]
    if due := re.search(r"<impress>\n(u\d+)", request.text):
        view = {"relationship": "friend", "text": "很会照顾人", "favour": 10}
        found["impressions"] = [view | {"about": due[1]}]
    return f"<think>想一想 {{</think>```json\n{json.dumps(found)}\n```"


@pytest.fixture(scope="module")
def host(shared):
    runner = {"runner_type": "local", "config": {"persona": {"persona_id": "小珀"}}}
    host = shared.reset(
        host={"agent_runner": runner}, plugin={"general": {"excluded_chats": ["299"]}}
    )
    host.model.chat = answer
    host.post("/api/persona/create", persona_id="小珀", system_prompt=PERSONA)
    yield host
    assert not any("{Impression}" in request.text for request in host.model.requests)


def test_a_hundred_messages_become_a_profile_that_reaches_a_reply(host):
    host.say(1, "我在苏州当护士", 201, name="阿林")
    for number in range(99):
        host.say(2 + number % 3, f"闲聊 {number}", 201)
    wait_for(lambda: host.sql("SELECT * FROM profile"))
    assert sum("<chat>" in request.text for request in host.model.requests) == 1

    host.ask(2, "阿林是做什么工作的", 201)
    block = host.model.last_reply_request.texts[-1]
    assert "<people>\n[about 阿林] says of themselves: occupation: 护士\n</people>" in block
    assert "在苏州当护士" in block.partition("</recalled>")[0]
    assert "“我在苏州当护士”" in host.ask(1, "/mem me", None)


def test_five_exchanges_fill_the_personas_placeholder(host):
    for number in range(5):
        host.ask(5, f"你好呀 {number}", 202, name="团子")
    wait_for(lambda: host.sql("SELECT * FROM impression"))
    assert "说话要简短" in next(r.text for r in host.model.requests if "\n<impress>" in r.text)

    host.ask(6, "在吗", 202)
    roster = "你认识的人：\n[about 团子] relationship: friend; your impression: 很会照顾人\n说话"
    assert roster in host.model.last_reply_request.texts[0]
    assert "好感度：10" in host.ask(6, "/osn check", 202)


def test_a_wish_and_an_allergy_told_in_private_reach_a_later_reply(host):
    user = host.new_id()
    host.ask(user, "往后喊我船长", None, name="小舟")
    host.ask(user, "昨天吃猕猴桃起了一身荨麻疹，原来我过敏", None, name="小舟")
    host.settle(jobs=True)
    assert not host.sql("SELECT * FROM memory WHERE kind = 'wish'")

    host.configure(digest={"batch_messages": 4})
    wait_for(lambda: host.sql("SELECT * FROM memory WHERE kind = 'wish'"))
    host.configure(digest={"batch_messages": 100})
    assert host.sql("SELECT text FROM memory WHERE kind = 'summary'") == [("小舟说起荨麻疹",)]
    host.ask(user, "下午茶来点啥", None, name="小舟")
    block = host.model.last_reply_request.texts[-1]
    assert "喊我船长" in block and "对猕猴桃过敏" in block


def test_a_providers_filter_sets_one_message_aside(host):
    for text in ("第一句", "违禁词", "第三句"):
        host.say(1, text, 203)
    assert "整理了 2 条" in host.ask(ADMIN, "/mem digest", 203)
    assert host.sql("SELECT text FROM message WHERE digest = 'filtered'") == [("违禁词",)]


def test_the_placeholder_goes_in_an_excluded_chat_and_while_the_file_is_locked(host):
    emptied = "你认识的人：\n\n说话要简短"
    host.ask(1, "你好", 299)
    assert emptied in host.model.last_reply_request.texts[0]

    with closing(apsw.Connection(str(host.database))) as db:
        db.set_busy_timeout(10_000)
        db.execute("BEGIN EXCLUSIVE")
        assert host.ask(5, "还在吗", 202) == "好的"
    assert emptied in host.model.last_reply_request.texts[0]
