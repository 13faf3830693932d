"""Speaking unprompted in a real AstrBot, under the host settings that get in its way."""

import itertools
import json
import threading
import time

import pytest

from modules.proactive.decision import INSTRUCTIONS
from tools.real_host import ADMIN, overlay, segment, wait_for
from tools.stand_in_model import CallTool

QUESTION = "有人知道打印机怎么连吗？"
PLUGIN = {
    "general": {"bot_names": ["小珀"]},
    "proactive": {
        "mute_period": "",
        "question_wait": 1,
        "follow_up_aggregate_window": 1,
        "trigger_min_interval": 0,
        "proactive_enabled": True,
    },
}
HOSTS = {
    "default": {},
    "streaming, wake prefixes, per-user sessions": {
        "wake_prefix": ["/", "bot"],
        "provider_settings": {"streaming_response": True, "wake_prefix": "ai"},
        "platform_settings": {"unique_session": True},
    },
}
ACTIVE_GROUP = 777
ACTIVE_REPLY = {
    "provider_ltm_settings": {
        "active_reply": {"enable": True, "possibility_reply": 1, "whitelist": [str(ACTIVE_GROUP)]}
    }
}
OTHER_PLUGIN = """
import asyncio
from astrbot.api.event import filter
from astrbot.api.star import Star

class Other(Star):
    @filter.regex("天气怎么样")
    async def weather(self, event):
        await asyncio.sleep(3)
        yield event.plain_result("晴")

    @filter.regex("^怎么签到")
    async def quiet_command(self, event):
        pass

    @filter.regex(".*")
    async def listener(self, event):
        if "运势" in event.message_str:
            await event.send(event.plain_result("大吉"))
"""
GROUPS = itertools.count(200)


def is_decision(request):
    return request.texts[0] == INSTRUCTIONS


def script(request):
    if not is_decision(request):
        return "好的" if request.is_reply else "{}"
    mode = request.text.rpartition("Mode: ")[2].partition(".")[0]
    return json.dumps({"action": "speak", "message": mode, "obs": "打印机"})


@pytest.fixture(scope="module", params=HOSTS)
def host(request, shared):
    settings = overlay(ACTIVE_REPLY, HOSTS[request.param])
    host = shared.reset(host=settings, plugin=PLUGIN, plugins={"other": OTHER_PLUGIN})
    host.model.chat, host.prefix = script, "" if request.param == "default" else "ai "
    yield host
    assert "A write failed" not in host.log and "job failed" not in host.log


class Group:
    def __init__(self, host, number):
        self.host, self.number = host, number
        self.chat = f"(SELECT id FROM chat WHERE external_id = '{number}')"
        assert "已开启" in host.ask(ADMIN, "/iris_reply enable", number)
        self.before = len(host.replies)

    @property
    def posts(self):
        return [r["text"] for r in self.host.replies[self.before :] if r["group_id"] == self.number]

    @property
    def decisions(self):
        query = f"SELECT mode, outcome FROM decision WHERE chat_id = {self.chat}"
        return self.host.sql(f"{query} AND outcome <> 'unfinished' ORDER BY id")

    @property
    def logged(self):
        return self.host.sql(f"SELECT text FROM message WHERE chat_id = {self.chat}")

    def held(self, why):
        query = f"SELECT 1 FROM proactive WHERE chat_id = {self.chat} AND held = ?"
        return wait_for(lambda: self.host.sql(query, why))

    def say(self, user, text, **more):
        self.host.say(user, text, self.number, **more)

    def ask(self, user, text):
        return self.host.ask(user, self.host.prefix + text, self.number)


@pytest.fixture
def group(host):
    return Group(host, next(GROUPS))


def test_it_chimes_in_follows_up_and_is_remembered(host, group):
    group.say(1, QUESTION)
    wait_for(lambda: group.posts)
    group.say(1, "试过了，还是连不上")
    wait_for(lambda: len(group.posts) == 2)
    group.ask(2, "你刚才说了什么")

    assert group.posts == ["chime_in", "follow_up", "好的"]
    assert "[me] → user1: follow_up" in host.model.last_reply_request.text
    persona = next(filter(is_decision, host.model.requests)).texts[1].partition("</persona>")[0]
    assert "helpful" in persona.lower() and "friendly, helpful bot" not in persona


def test_it_watches_in_silence_after_a_reply(host, group):
    group.ask(1, "电脑蓝屏了")
    host.settle()
    host.sql(f"UPDATE candidate SET due_at = ? WHERE chat_id = {group.chat}", int(time.time()))
    host.sql(f"UPDATE job SET due_at = 0 WHERE name = 'speak' AND key = {group.chat}")
    wait_for(lambda: group.decisions)
    assert group.decisions == [("watch", "watched")] and group.posts == ["好的"]


def test_it_opens_a_topic_after_a_reload_and_keeps_its_counters(host, group):
    timer = f"name = 'initiate' AND key = {group.chat}"
    wait_for(lambda: host.sql(f"SELECT 1 FROM job WHERE {timer} AND due_at > ?", time.time() + 60))
    group.say(1, "去看电影了", at=time.time() - 3 * 3600)
    wait_for(lambda: group.logged)
    host.configure()
    host.sql(f"UPDATE job SET due_at = 0 WHERE {timer}")
    wait_for(lambda: group.posts)
    assert group.posts == ["initiate"]
    host.configure()
    assert "今天 1 次" in host.ask(ADMIN, "/iris_reply status", group.number)


def test_an_admin_can_ask_for_an_opener(host, group):
    group.say(ADMIN, "/iris_reply initiate")
    wait_for(lambda: len(group.posts) == 2)
    assert group.posts == ["initiate", "已发起话题。"]


def test_a_question_for_someone_else_gets_silence(group):
    group.say(1, [segment("at", qq="2"), segment("text", text="请问打印机怎么连？")])
    group.held("addressed")
    assert not group.posts


@pytest.mark.parametrize(
    ("text", "posts"),
    [
        ("请问北京天气怎么样？", ["晴"]),
        ("怎么签到，有人知道吗", []),
        ("请问今天运势如何？", ["大吉"]),
    ],
)
def test_what_another_plugin_takes_is_left_to_it(group, text, posts):
    group.say(1, text)
    group.held("taken")
    wait_for(lambda: group.posts == posts)
    assert not group.decisions


def test_the_hosts_own_active_reply_is_the_only_answer(host, monkeypatch):
    host.ask(1, f"{host.prefix}你好", ACTIVE_GROUP)  # it needs a conversation
    group = Group(host, ACTIVE_GROUP)
    monkeypatch.setattr(host.model, "chat", lambda request: time.sleep(3) or script(request))
    group.say(1, QUESTION)
    group.held("taken")
    assert group.posts == ["好的"] and not group.decisions


def test_a_slow_decision_delays_nothing_and_is_dropped_once_the_talk_moves_on(
    host, group, monkeypatch
):
    asked, release = threading.Event(), threading.Event()

    def slow(request):
        if is_decision(request):
            asked.set()
            release.wait(50)
        return script(request)

    monkeypatch.setattr(host.model, "chat", slow)
    group.say(1, QUESTION)
    assert asked.wait(50)
    group.say(2, "看看我的运势")
    wait_for(lambda: group.posts and len(group.logged) == 2)
    release.set()
    wait_for(lambda: group.decisions)
    assert group.decisions == [("chime_in", "moved_on")] and group.posts == ["大吉"]


def test_a_provider_error_is_not_posted(host, group, monkeypatch):
    def fail(request):
        raise ValueError("insufficient balance")

    monkeypatch.setattr(host.model, "chat", fail)
    group.say(1, QUESTION)
    wait_for(lambda: group.decisions)
    assert group.decisions == [("chime_in", "failed")] and not group.posts


def test_the_model_sets_a_cooldown_with_its_tool(host, group, monkeypatch):
    steps = iter([CallTool("set_cooldown", {"minutes": 30}), "好，我安静"])
    monkeypatch.setattr(host.model, "chat", lambda r: next(steps) if r.is_reply else script(r))
    group.ask(1, "先别说话")
    wait_for(lambda: "好，我安静" in group.posts)
    group.say(2, QUESTION)
    group.held("cooldown")


def test_a_session_whose_model_is_switched_off_gets_no_opener(host, group):
    group.say(ADMIN, "早")
    session = f"SELECT session FROM chat WHERE id = {group.chat} AND session <> ''"
    rule = {"rule_key": "session_service_config", "rule_value": {"llm_enabled": False}}
    rule["umo"] = wait_for(lambda: host.sql(session))[0][0]
    assert host.dashboard.post("/api/session/update-rule", json=rule).json()["status"] == "ok"
    assert "AstrBot 的设置" in host.ask(ADMIN, "/iris_reply initiate", group.number)
