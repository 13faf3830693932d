"""Learning, using and reviewing style in a real AstrBot."""

import json

import pytest

from tests.support.style_helpers import proposing
from tools.real_host import ADMIN, wait_for
from tools.stand_in_model import CallTool

LESSON = proposing("坐牢 = 加班", "遇到倒霉事 → 我真的会谢 → resigned", "生气 → 土拨鼠脑袋 → angry")


def model(request):
    if request.is_reply:
        if request.body["messages"][-1]["role"] != "tool" and "查查" in request.text:
            return CallTool("get_jargon_meaning", {"text": "坐牢"})
        return "好的"
    if '"verdicts"' in request.text:
        return json.dumps({"verdicts": [{"id": "j1", "ok": True}]})
    return json.dumps(LESSON)


@pytest.fixture(scope="module")
def host(shared):
    settings = {
        "style": {"injection": "both", "review_chat": str(ADMIN)},
        "general": {"debug": True},
    }
    host = shared.reset(plugin=settings)
    host.model.chat = model
    host.ask(ADMIN, "你好", None)
    for member in (1, 2, 3):
        host.say(member, "又要坐牢，我真的会谢", 101)
    for number in range(120):
        host.say(4, f"你个土拨鼠脑袋 {number}", 101)
    for number in range(100):  # copies of one line do not fill a batch
        host.say(5, f"zzz {number}", 101)
    wait_for(lambda: host.sql("SELECT 1 FROM jargon WHERE review = 'checked'"))
    return host


def test_what_a_group_says_reaches_its_replies_and_no_others(host):
    host.ask(1, "真倒霉，今晚坐牢", 101)
    *earlier, block = host.model.last_reply_request.texts
    style = block.partition("<style>")[2]
    assert "坐牢 = 加班" in style and "我真的会谢" in style and "土拨鼠" not in style
    assert "<style>" not in "".join(earlier)
    assert "too few members use it" in host.log

    host.ask(1, "真倒霉，今晚坐牢", 102)
    assert "<style>" not in host.model.last_reply_request.text


def test_the_model_looks_a_term_up(host):
    host.ask(2, "查查那个词", 101)
    assert host.model.last_reply_request.body["messages"][-1]["content"] == "坐牢 = 加班"


def test_the_admin_is_asked_in_private_and_rejects(host):
    host.sql("UPDATE job SET due_at = 0, retry_at = 0 WHERE name = 'style_question'")
    wait_for(lambda: any("j1 坐牢 = 加班" in reply["text"] for reply in host.replies))
    assert "已拒绝" in host.ask(ADMIN, "/style reject e1", None)
    assert "我真的会谢" not in host.ask(1, "/style list", 101)
    assert "新增 0 条" in host.ask(ADMIN, "/style learn", 101)


def test_the_style_learners_answer_reviews_without_a_slash(host):
    def answer(user, text, group):
        before = len(host.replies)
        host.say(user, text, group)
        return wait_for(lambda: host.replies[before:])[0]["text"]

    assert "管理员" in answer(1, "表达ID: 1 通过", 101)
    assert "已通过" in answer(ADMIN, "表达ID: 1 通过", None)
    assert host.sql("SELECT review FROM expression WHERE id = 1") == [("approved",)]
    assert "已拒绝" in answer(ADMIN, "表达id：1，不通过。", 101)
    assert host.sql("SELECT review FROM expression WHERE id = 1") == [("rejected",)]
    assert not host.sql("SELECT 1 FROM message WHERE text LIKE '表达%'")
