"""The log holds what the chat really saw, in a real AstrBot."""

import json
import threading
import time
from contextlib import closing

import apsw
import pytest

from modules.core.ports import INDEFINITELY
from tools.real_host import ADMIN, BOT, PLUGIN, segment, wait_for
from tools.stand_in_model import CallTool

SECOND_BOT = 10002
SAFETY = {
    "also_use_in_response": True,
    "internal_keywords": {"enable": True, "extra_keywords": ["禁词"]},
}
# Speech-to-text and Baidu's moderation, standing where the host's own would.
SERVICES = """
from astrbot.api.event import filter
from astrbot.api.star import Star
from astrbot.core.pipeline.content_safety_check.strategies.strategy import StrategySelector
from astrbot.core.star.star_handler import star_handlers_registry

class Ear:
    async def get_text(self, audio_url):
        return "我下周三去大理出差"

class Witness(filter.CustomFilter):
    def filter(self, event, config):
        if not any("amber.main" in one.handler_module_path for one in star_handlers_registry):
            print(f"Amber was not loaded for {event.message_str}")
        return False

class Services(Star):
    @filter.custom_filter(Witness)
    async def witness(self, event):
        pass

    async def initialize(self):
        async def ear(session=None):
            return Ear()
        self.context.get_using_stt_provider_async, self.check = ear, StrategySelector.check
        StrategySelector.check = lambda own, text: (
            (False, "") if "坏话" in text else self.check(own, text)
        )

    async def terminate(self):
        StrategySelector.check = self.check
        del self.context.get_using_stt_provider_async
"""
SILENCE = "base64://UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQAAAAA="


@pytest.fixture(scope="module")
def once(shared):
    plugin = {"general": {"excluded_chats": ["密室"]}, "replies": {"split": True}}
    return shared.reset(plugin=plugin, plugins={"services": SERVICES})


@pytest.fixture
def host(once):
    yield once
    once.settle()
    once.model.reset()
    once.actions.clear()
    once.configure_host({})


def given(host, text, group, user=2):
    host.ask(user, text, group)
    host.settle()
    return host.model.last_reply_request.text


def test_what_the_host_blocks_reaches_no_prompt(host, group):
    host.configure_host({"content_safety": SAFETY})
    blocked = host.say(1, "这句有禁词在里面", group)
    host.say(1, [segment("share", url="u", title="标题带禁词")], group)
    host.model.script("回答里也有禁词", "好的")
    assert "blocked" in host.ask(1, "说点什么", group)

    assert host.logged(group) == ["[卡片]", "说点什么"]
    assert "禁词" not in given(host, "刚才聊了什么", group)
    assert host.sql("SELECT 1 FROM retraction WHERE external_id = ?", str(blocked))


def test_with_a_moderation_service_a_line_waits_for_its_verdict(host, group):
    host.configure_host({"content_safety": {"baidu_aip": {"enable": True}}})
    host.say(1, "一句坏话", group)
    host.say(1, "一句好话", group)
    assert host.logged(group) == ["一句好话"]


def test_withdrawing_any_part_of_the_bots_reply_removes_it(host, group):
    host.model.script(
        "第一句话讲的是周末的天气很好。第二句话讲的是山上的花都开了。第三句话是记得带水。"
    )
    host.ask(1, "讲讲", group)
    assert len(host.logged(group)) == 2
    *_, last = parts = [reply for reply in host.replies if reply["group_id"] == group]
    assert len(parts) > 1
    host.configure()

    host.retract(last["message_id"])
    assert host.logged(group) == ["讲讲"]


@pytest.mark.parametrize("streaming", [False, True])
def test_text_beside_a_tool_call_is_logged_and_can_be_withdrawn(host, group, streaming):
    host.configure_host({"provider_settings": {"streaming_response": streaming}})
    host.model.script(CallTool("search_memory", {"query": "钥匙"}, "我去翻翻"), "没找到")
    host.ask(1, "钥匙呢", group)
    assert "\n".join(host.logged(group)) == "钥匙呢\n我去翻翻\n没找到"

    host.retract(host.replies[-1]["message_id"])
    assert "没找到" not in "".join(host.logged(group))


@pytest.mark.parametrize("streaming", [False, True])
def test_a_stopped_reply_is_not_logged(host, group, streaming):
    host.configure_host({"provider_settings": {"streaming_response": streaming}})
    release = threading.Event()
    host.model.chat = lambda request: release.wait(60) and "没说出口"
    host.say(ADMIN, "慢慢想", group, to_bot=True)
    wait_for(lambda: host.model.requests)
    host.ask(ADMIN, "/stop", group)
    release.set()
    assert host.logged(group) == ["慢慢想"]


def test_an_unprompted_message_can_be_withdrawn(host, group):
    host.configure(proactive={"mute_period": ""})
    host.model.chat = lambda request: '{"action": "speak", "message": "有人看球吗"}'
    host.ask(ADMIN, "/iris_reply enable", group)
    host.ask(ADMIN, "/iris_reply initiate", group)
    assert host.logged(group) == ["有人看球吗"]

    host.retract(next(one for one in host.replies if one["text"] == "有人看球吗")["message_id"])
    assert host.logged(group) == []


def test_a_reply_that_could_not_be_sent_is_not_logged(host, group):
    host.actions["send_group_msg"] = lambda params: None
    host.say(1, "在吗", group, to_bot=True)
    assert host.logged(group) == ["在吗"]


def test_a_scheduled_task_has_memory_is_logged_and_makes_no_chat(host, group):
    runner = {"config": {"persona": {"persona_id": "管家"}}}
    host.post("/api/persona/create", persona_id="管家", system_prompt="认识的人：{Impression}。")
    host.configure_host({"platform_settings": {"unique_session": True}, "agent_runner": runner})
    host.say(1, "降压药放在冰箱上面的铁盒里", group)
    host.say(2, "知道了", group)
    host.settle()
    before = host.sql("SELECT (SELECT count(*) FROM chat), (SELECT count(*) FROM person)")
    said = {"messages": [{"type": "plain", "text": "该吃药啦"}]}
    host.model.script(
        CallTool("search_memory", {"query": "药"}), CallTool("send_message_to_user", said), "完成"
    )

    task = {"name": "药", "note": "提醒吃降压药", "session": f"qq:GroupMessage:1_{group}"}
    job = host.post("/api/cron/jobs", **task, cron_expression="0 0 1 1 *")["job_id"]
    host.post(f"/api/cron/jobs/{job}/run")
    wait_for(lambda: "该吃药啦" in host.logged(group))
    wait_for(lambda: len(host.model.requests) == 3)
    host.dashboard.delete(f"/api/cron/jobs/{job}")

    asked = host.model.requests[0].text
    assert "铁盒" in asked and "认识的人" in asked and "{Impression}" not in asked
    assert host.sql("SELECT (SELECT count(*) FROM chat), (SELECT count(*) FROM person)") == before
    host.retract(host.replies[-1]["message_id"])
    assert "该吃药啦" not in host.logged(group)


def test_a_line_that_the_host_cuts_from_its_history_is_given_again(host, group):
    compression = {"max_turns": 2, "overflow_strategy": "truncate_by_turns"}
    host.configure_host({"agent_runner": {"config": {"compression": compression}}})
    lines = [f"第{number}个问题是这样的" for number in "一二三四五"]
    for count, line in enumerate(lines, 1):
        text = given(host, line, group)
        assert [text.count(earlier) for earlier in lines[:count]] == [1] * count


def test_one_members_reset_leaves_the_others_their_recent_lines(host, group):
    host.configure_host({"platform_settings": {"unique_session": True}})
    host.say(3, "晚饭吃酸菜鱼", group)
    given(host, "早", group, user=1)
    host.ask(1, "/reset", group)
    host.settle()
    assert "酸菜鱼" not in given(host, "嗯", group, user=1)
    assert "酸菜鱼" in given(host, "嗯", group, user=2)


def test_forgetting_takes_whole_turns_out_of_every_conversation(host, group):
    keeping = {"group_icl_enable": True, "group_message_history_enable": True}
    host.configure_host(
        {"platform_settings": {"unique_session": True}, "provider_ltm_settings": keeping}
    )
    host.model.script(CallTool("search_memory", {"query": "病"}), "保重", "好的")
    given(host, "我查出了甲状腺结节，验证码是 482913", group, user=7)
    host.ask(7, "/new", group)
    given(host, "今晚谁打球", group, user=7)
    host.say(7, "甲状腺结节要复查好烦", group)
    host.settle()
    assert "甲状腺结节" in histories(host, group)

    host.model.script(CallTool("forget_memory", {"query": "甲状腺结节"}), "忘啦")
    assert host.ask(7, "把甲状腺结节的事忘了吧", group) == "忘啦"
    host.settle(jobs=True)
    left = histories(host, group)
    assert "结节" not in left and "tool_call" not in left and "打球" in left

    host.model.script(CallTool("get_group_message_history", {}), "好的")
    searched = given(host, "翻翻群记录", group, user=7)
    assert "结节" not in searched and searched.count("打球") > 1


def histories(host, group):
    listed = host.dashboard.get("/api/conversation/list?page_size=100").json()["data"]
    keys = [one for one in listed["conversations"] if one["user_id"].endswith(str(group))]
    details = (
        host.post("/api/conversation/detail", user_id=k["user_id"], cid=k["cid"]) for k in keys
    )
    return json.dumps([json.loads(one["history"]) for one in details], ensure_ascii=False)


def test_only_the_standing_version_of_a_webchat_turn_is_kept(host):
    def shown(kind):
        page = host.dashboard.get("/api/chat/get_session", params={"session_id": session}).json()
        return [one["id"] for one in page["data"]["history"] if one["content"]["type"] == kind][-1]

    session = host.dashboard.get("/api/chat/new_session").json()["data"]["session_id"]
    host.model.script("早呀", "叫旺财吧", "叫团子吧", "叫咪咪吧")
    for text in ("早", "给狗起个名"):
        host.dashboard.post("/api/chat/send", json={"message": text, "session_id": session})
    again = {"session_id": session, "message_id": shown("bot")}
    host.dashboard.post("/api/chat/message/regenerate", json=again)
    assert host.logged("astrbot") == ["早", "早呀", "给狗起个名", "叫团子吧"]

    parts = [{"type": "plain", "text": "给猫起个名"}]
    content = {"type": "user", "message": parts}
    edited = host.post(
        "/api/chat/message/edit", session_id=session, message_id=shown("user"), content=content
    )
    resent = {
        "_skip_user_history": True,
        "_llm_checkpoint_id": edited["message"]["llm_checkpoint_id"],
    }
    host.dashboard.post("/api/chat/send", json={"message": parts, "session_id": session, **resent})
    assert host.logged("astrbot") == ["早", "早呀", "给猫起个名", "叫咪咪吧"]


def test_two_accounts_log_a_group_line_once_and_keep_private_chats_apart(host, group):
    host.connect(SECOND_BOT)
    friend, now = host.new_id(), time.time()
    host.ask(friend, "我的小号叫夜航星", None)
    host.ask(friend, "我的小号叫什么", None, account=SECOND_BOT)
    assert "<recalled>" not in host.model.last_reply_request.text
    for account in (BOT, SECOND_BOT):
        host.say(1, "周六去植物园", group, at=now, account=account)
    host.say(BOT, "一号机说的话", group, account=SECOND_BOT)
    assert host.logged(group) == ["周六去植物园"]
    assert len(host.sql("SELECT 1 FROM chat WHERE external_id = ?", str(friend))) == 2

    host.model.script(
        CallTool("send_message_to_user", {"messages": [{"type": "plain", "text": "到"}]}), "到"
    )
    assert host.ask(1, "二号在吗", group, account=SECOND_BOT) == "到"
    assert host.replies[-1]["self_id"] == SECOND_BOT
    host.settle()
    host.disconnect(SECOND_BOT)


def test_group_names_come_from_onebot_and_an_excluded_group_gets_no_row(host, group):
    hidden = host.new_id()
    names = {group: "爬山群", hidden: "密室"}
    host.actions["get_group_info"] = lambda params: {"group_name": names[params["group_id"]]}
    host.say(1, "大家好", group)
    host.retract(host.say(host.new_id(), "不该记的", hidden))
    host.settle()
    query = "SELECT name FROM chat WHERE external_id IN (?, ?)"
    assert host.sql(query, str(group), str(hidden)) == [("爬山群",)]


def test_only_listed_chats_are_served_yet_a_retraction_holds_everywhere(host, group):
    listed = host.new_id()
    earlier = host.say(1, "还在名单上时说的", group)
    host.settle()
    host.configure(general={"only_chats": [str(listed)]})
    for number in (group, listed):
        host.say(1, "之后说的", number)
    host.retract(earlier)
    assert (host.logged(group), host.logged(listed)) == ([], ["之后说的"])
    assert not host.sql("SELECT 1 FROM retraction WHERE external_id = ?", str(earlier))
    host.configure(general={"only_chats": []})


def test_mutes_and_removals_are_noted_until_they_end(host, group):
    def after(kind, sub_type, user=BOT, **more):
        notice = {"notice_type": kind, "sub_type": sub_type, "user_id": user, "group_id": group}
        host.push({"post_type": "notice", **notice, **more})
        return muted()

    def muted():
        host.settle()
        return host.sql("SELECT muted_until FROM chat WHERE external_id = ?", str(group))[0][0]

    assert after("group_ban", "ban", duration=600) == pytest.approx(time.time() + 600, abs=60)
    assert after("group_ban", "lift_ban") == 0
    assert after("group_ban", "ban", user=5, duration=600) == 0
    assert after("group_decrease", "kick_me") == INDEFINITELY
    assert after("group_increase", "invite") == 0
    assert after("group_ban", "ban", user=0, duration=-1) == INDEFINITELY
    host.say(1, "解禁了，通知没收到", group, at=time.time() + 2)
    assert muted() == 0


def test_what_was_shared_is_found_by_its_words(host, group):
    host.configure_host({"provider_stt_settings": {"enable": True}})
    video = {
        "title": "哔哩哔哩",
        "desc": "十分钟学会手冲咖啡",
        "qqdocurl": "https://b23.invalid/a1",
    }
    line = {"sender": {"nickname": "房东"}, "message": [segment("text", text="下月起涨租三百")]}
    host.actions["get_forward_msg"] = lambda params: {"messages": [line]}
    host.say(1, [segment("json", data=json.dumps({"meta": {"detail_1": video}}))], group)
    host.say(1, [segment("forward", id="f1")], group)
    host.say(1, [segment("record", file=SILENCE)], group)

    assert sorted(host.logged(group)) == [
        "[卡片: 哔哩哔哩 十分钟学会手冲咖啡 https://b23.invalid/a1]",
        "[语音] 我下周三去大理出差",
        "[转发: 房东: 下月起涨租三百]",
    ]
    assert "b23.invalid/a1" in host.ask(2, "/记忆 搜索 手冲咖啡", group)


def test_the_standalone_commands_are_answered_and_not_logged(host, group):
    host.say(1, "今天发版", group)
    for command in ("/省流", "/日报", "/日程", "/群榜", "/记忆"):
        assert host.ask(1, command, group) != "好的"
    assert host.logged(group) == ["今天发版"]


def test_a_reload_during_talk_and_under_a_lock_loses_no_line(host, group):
    withdrawn = host.say(1, "说错了", group)
    host.settle()
    with closing(apsw.Connection(str(host.database))) as browser:
        browser.set_busy_timeout(10_000)
        browser.execute("BEGIN EXCLUSIVE")
        host.retract(withdrawn)
        reload = threading.Thread(target=host.configure)
        reload.start()
        said = []
        while reload.is_alive():
            said.append(f"第{len(said)}句")
            host.say(1, said[-1], group)
            reload.join(0.05)
    logged = host.logged(group)
    delivered = [text for text in said if f"Amber was not loaded for {text}" not in host.log]
    assert sorted(logged) == sorted(delivered) and len(delivered) > len(said) / 2


def test_tools_follow_the_settings_the_dashboard_and_the_persona(host, group):
    def offered():
        host.ask(1, "在吗", group)
        return {tool["function"]["name"] for tool in host.model.last_reply_request.body["tools"]}

    def listed():
        return {tool["name"] for tool in host.dashboard.get("/api/tools/list").json()["data"]}

    assert {"save_memory", "search_memory"} <= offered()
    host.post("/api/tools/toggle-tool", name="save_memory", activate=False)
    assert "save_memory" not in offered()
    host.post("/api/plugin/reload", name=PLUGIN)
    assert "save_memory" not in offered()
    host.post("/api/tools/toggle-tool", name="save_memory", activate=True)
    assert "save_memory" in offered()

    assert "set_cooldown" in listed()
    host.configure(proactive={"enabled": False})
    assert "set_cooldown" not in listed()
    host.post("/api/persona/create", persona_id="少", system_prompt="少", tools=["search_memory"])
    host.configure_host({"agent_runner": {"config": {"persona": {"persona_id": "少"}}}})
    assert offered() & {"save_memory", "search_memory"} == {"search_memory"}
