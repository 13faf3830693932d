"""Amber under AstrBot settings other than the defaults, and through its life cycle."""

from pathlib import Path

import pytest

from tools.real_host import ADMIN, PLUGIN, wait_for

SETTINGS = {
    "platform_settings": {
        "unique_session": True,
        "enable_id_white_list": True,
        "id_whitelist": [str(group) for group in range(200, 220)],
    },
    "provider_ltm_settings": {"group_icl_enable": True},
}


@pytest.fixture(scope="module")
def host(shared):
    plugin = {"general": {"excluded_chats": ["201"]}, "sharing": {"isolate_personas": True}}
    return shared.reset(host=SETTINGS, plugin=plugin)


def is_logged(host, text):
    return bool(host.sql("SELECT 1 FROM message WHERE text = ?", text))


def set_rule(host, session, key, value):
    rule = {"umo": session, "rule_key": key, "rule_value": value}
    assert host.dashboard.post("/api/session/update-rule", json=rule).json()["status"] == "ok"


def test_the_whitelist_session_switches_and_ambers_own_list_are_obeyed(host):
    set_rule(host, "qq:GroupMessage:1_202", "session_service_config", {"session_enabled": False})
    set_rule(host, "qq:GroupMessage:1_203", "session_plugin_config", {"disabled_plugins": [PLUGIN]})
    for group in (999, 201, 202, 203, 200):
        host.say(1, f"这里是{group}", group)

    wait_for(lambda: is_logged(host, "这里是200"))
    assert host.sql("SELECT text FROM message WHERE text LIKE '这里是%'") == [("这里是200",)]
    host.ask(1, "你好", 203)
    assert "save_memory" not in str(host.model.requests[-1].body)


def test_per_user_sessions_share_one_group_memory(host):
    host.say(1, "周六下午三点在植物园门口集合", 204)
    host.ask(2, "植物园几点集合", 204)

    assert "下午三点" in host.model.last_reply_request.texts[-1]


def test_each_line_appears_once_beside_the_hosts_group_context(host):
    for turn in range(3):
        host.say(1, f"自己的闲话{turn}", 205)
        host.say(2, f"别人的闲话{turn}", 205)
        wait_for(lambda turn=turn: is_logged(host, f"别人的闲话{turn}"))
        host.ask(1, f"提问{turn}", 205)

    text = host.model.last_reply_request.text
    assert "BEGIN CONTEXT" in text
    assert [text.count(f"{who}的闲话{turn}") for who in ("自己", "别人") for turn in range(3)] == [
        1
    ] * 6


def test_isolated_personas_share_nothing(host):
    def become(persona):
        set_rule(host, "qq:GroupMessage:1_206", "session_service_config", {"persona_id": persona})
        host.ask(1, "/new", 206)

    for persona in ("Knight", "Tutor"):
        created = host.dashboard.post(
            "/api/persona/create", json={"persona_id": persona, "system_prompt": persona}
        )
        assert created.json()["status"] == "ok"
    become("Knight")
    host.ask(1, "我们已经在城堡里成婚了", 206)

    become("Tutor")
    host.ask(1, "我们在哪里成婚的", 206)
    assert "城堡" not in host.model.last_reply_request.text
    become("Knight")
    host.ask(1, "我们在哪里成婚的", 206)
    assert "城堡" in host.model.last_reply_request.text


def test_webchat_remembers_across_its_sessions(host):
    for text in ("我家的狗叫麻薯", "我家的狗叫什么"):
        session = host.dashboard.get("/api/chat/new_session").json()["data"]["session_id"]
        host.dashboard.post("/api/chat/send", json={"message": text, "session_id": session})

    assert "麻薯" in host.model.last_reply_request.texts[-1]


def test_many_reloads_leave_one_worker_and_lose_nothing(host):
    def threads():
        return len(list(Path(f"/proc/{host.process.pid}/task").glob("*")))

    before = threads()
    for number in range(12):
        host.ask(1, f"重载前的第{number}句", 207)
        assert (
            host.dashboard.post("/api/plugin/reload", json={"name": PLUGIN}).json()["status"]
            == "ok"
        )

    host.ask(1, "还在吗", 207)
    assert host.sql("SELECT count(*) FROM message WHERE text LIKE '重载前的%'") == [(12,)]
    assert threads() < before + 10
    tools = [tool["function"]["name"] for tool in host.model.last_reply_request.body["tools"]]
    assert tools.count("save_memory") == 1


def test_history_is_limited_or_taken_over_when_the_admin_asks(host):
    def configure(**context):
        config = host.dashboard.get(f"/api/config/get?plugin_name={PLUGIN}").json()["data"][
            "config"
        ]
        config["context"] |= context
        saved = host.dashboard.post(f"/api/config/plugin/update?plugin_name={PLUGIN}", json=config)
        assert saved.json()["status"] == "ok"

    def roles():
        return [
            m["role"]
            for m in host.model.last_reply_request.body["messages"]
            if m["role"] != "system"
        ]

    configure(history_rounds=2)
    for turn in range(5):
        host.ask(ADMIN, f"第{turn}轮", None)
    assert roles() == ["user", "assistant"] * 2 + ["user"]

    configure(take_over_history=True)
    host.ask(ADMIN, "接着说", None)
    assert roles() == ["user"]
    assert "第4轮" in host.model.last_reply_request.texts[-1]


def test_a_switch_takes_effect_at_once_in_a_session_already_heard(host):
    for text, disabled in (("开着的时候", []), ("关着的时候", [PLUGIN]), ("又开了", [])):
        set_rule(
            host, "qq:GroupMessage:1_200", "session_plugin_config", {"disabled_plugins": disabled}
        )
        host.ask(1, text, 200)

    wait_for(lambda: is_logged(host, "又开了"))
    assert is_logged(host, "开着的时候")
    assert not is_logged(host, "关着的时候")
