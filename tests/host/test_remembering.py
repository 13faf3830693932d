"""The main job, in a real AstrBot on default settings."""

import time
from itertools import pairwise

import pytest

from tools.real_host import ADMIN, BOT, PLUGIN, segment, wait_for
from tools.stand_in_model import CallTool


@pytest.fixture(scope="module")
def host(shared):
    """With the host's own rate limit."""
    return shared.reset(host={"platform_settings": {"rate_limit": {"count": 30}}})


def logged(host, group):
    query = "SELECT text FROM message JOIN chat ON chat.id = chat_id WHERE chat.external_id = ? ORDER BY message.id"
    return [text for (text,) in host.sql(query, str(group))]


def test_old_lines_the_nights_job_and_an_openers_count_outlive_a_kill(host):
    then = time.time() - 40 * 86400
    host.say(1, "我对芒果过敏，千万别给我带", 101, name="阿林", at=then)
    host.say(2, "下个月团建去哪里？", 101, name="小波", at=then + 60)
    host.say(1, "莫干山，民宿已经订好了", 101, at=then + 70)
    for number in range(300):  # ten times the host's rate limit
        host.say(3 + number % 4, f"今日份打卡 {number}", 101, at=then + 86400 + number * 600)
    wait_for(lambda: len(logged(host, 101)) == 303)

    host.configure(proactive={"mute_period": "", "proactive_enabled": True})
    host.ask(ADMIN, "/iris_reply enable", 107)
    host.model.chat = lambda request: '{"action": "speak", "message": "周末去哪玩"}'
    host.say(ADMIN, "/iris_reply initiate", 107)
    wait_for(lambda: host.replies[-1]["text"] == "已发起话题。")
    host.model.reset()
    night = host.sql("SELECT due_at FROM job WHERE name = 'dream'")

    host.stop(kill=True)
    host.start()

    assert night and host.sql("SELECT due_at FROM job WHERE name = 'dream'") == night
    assert "今天 1 次" in host.ask(ADMIN, "/iris_reply status", 107)
    host.ask(2, "阿林对什么过敏来着", 101)
    assert "阿林: 我对芒果过敏，千万别给我带" in host.model.last_reply_request.texts[-1]
    host.ask(2, "团建去哪", 101)
    assert "莫干山" in host.model.last_reply_request.texts[-1]


def test_the_log_leaves_out_duplicates_echoes_commands_and_retractions(host):
    first = host.say(1, "第一句", 102)
    wait_for(lambda: logged(host, 102))
    host.push(host.events[first])
    host.say(BOT, "机器人自己的回声", 102)
    host.retract(host.say(1, "说错了", 102))
    assert "/记忆 搜索" in host.ask(1, "/mem", 102)
    host.ask(1, "/sid", 102)
    quoting = [segment("reply", id=str(first)), segment("face", id=1), segment("text", text="同意")]
    host.say(2, quoting, 102)
    wait_for(lambda: "[表情] 同意" in logged(host, 102))
    host.ask(2, "在吗", 102)

    wait_for(lambda: "好的" in logged(host, 102))
    assert logged(host, 102) == ["第一句", "[表情] 同意", "在吗", "好的"]
    links = "SELECT q.text FROM message m JOIN message q ON q.id = m.reply_to WHERE m.text = '[表情] 同意'"
    assert host.sql(links) == [("第一句",)]


def test_the_prompt_cache_stays_intact_and_history_holds_none_of_our_text(host):
    requests = []
    for turn in range(10):
        host.say(1 + turn % 3, f"闲聊第{turn}句", 103)
        host.ask(1 + turn % 3, f"问题{turn}号", 103)
        requests.append(host.model.last_reply_request)

    for earlier, later in pairwise(requests):
        kept = earlier.body["messages"][:-1]
        assert later.body["messages"][: len(kept)] == kept
        assert later.body["tools"] == earlier.body["tools"]
    *history, block = requests[-1].texts
    assert "<recent>" in block and "<recent>" not in "".join(history)
    assert [requests[-1].text.count(line) for line in ("闲聊第8句", "问题8号")] == [1, 1]


def test_private_talk_stays_out_of_groups(host):
    host.ask(7, "我在偷偷面试星海公司", None, name="小七")
    host.ask(7, "我在面试哪家公司", 104)
    assert "星海" not in host.model.last_reply_request.text


def test_reset_clears_the_recent_window_only(host):
    host.say(1, "仓库钥匙放在花盆底下", 105)
    host.ask(ADMIN, "你好", 105)
    host.ask(ADMIN, "/reset", 105)
    wait_for(lambda: host.sql("SELECT 1 FROM chat WHERE external_id = '105' AND recent_after"))

    host.ask(1, "仓库钥匙在哪", 105)
    block = host.model.last_reply_request.texts[-1]
    assert "<recent>" not in block and "花盆底下" in block


def test_the_model_saves_and_searches_with_tools(host, monkeypatch):
    script = iter(
        [
            CallTool("save_memory", {"content": "小八的车位是B217"}),
            "记住了",
            CallTool("search_memory", {"query": "车位"}),
            "查到了",
        ]
    )
    monkeypatch.setattr(
        host.model, "chat", lambda request: next(script) if request.is_reply else "{}"
    )
    assert host.ask(8, "帮我记一下停车的位置", 106, name="小八") == "记住了"
    assert host.ask(8, "查一下", 106) == "查到了"

    assert "B217" in host.model.last_reply_request.body["messages"][-1]["content"]
    assert "B217" in host.ask(8, "/mem list", 106)


def test_talk_that_starts_like_a_command_is_answered_by_the_model(host):
    assert host.ask(9, "memory is a funny thing", None) == "好的"
    assert "memory is a funny thing" in host.ask(9, "mem recent", None)


def test_a_newer_file_is_refused_untouched_and_the_bot_still_answers(host):
    host.post("/api/plugin/off", name=PLUGIN)
    [(version,)] = host.sql("PRAGMA user_version")
    host.sql("PRAGMA user_version = 99")
    before = host.database.read_bytes()
    try:
        host.dashboard.post("/api/plugin/on", json={"name": PLUGIN})
        assert host.ask(1, "在吗") == "好的"
        assert "来自更新版本的琥珀" in host.log
        assert host.database.read_bytes() == before
    finally:
        host.sql(f"PRAGMA user_version = {version}")
        host.post("/api/plugin/reload", name=PLUGIN)
        host.reset()  # the refusal's traceback was meant
