"""Reviewing what was learned: by a model, by commands and from the page."""

import asyncio
import logging

import pytest

from modules.admin import style
from modules.core.language import Refusal
from modules.core.visibility import EVERYTHING
from tests.support.style_helpers import calls, labels, learned, proposing, script, teach

YYDS = "yyds = 永远的神"
THANKS = "遇到倒霉事 → 我真的会谢 → resigned"
MANY = [f"{letter * 3} = 含义{letter}" for letter in "abcdefghijkl"]


def verdicts(**given):
    return {"verdicts": [{"id": label, "ok": ok} for label, ok in given.items()]}


async def test_one_check_passes_rejects_and_corrects(chat, caplog):
    caplog.set_level(logging.DEBUG, "amber")
    answer = verdicts(e1="false", j3="maybe", j99=False)
    answer["verdicts"] += [{"id": "j1", "ok": True}, {"id": "j2", "ok": True, "meaning": "加班"}, 7]
    await teach(chat, THANKS, YYDS, "坐牢 = 入狱", "dd = 报名", check=answer)

    assert chat.sql("SELECT review FROM expression") == [("rejected",)]
    assert chat.sql("SELECT meaning, review FROM jargon ORDER BY id") == [
        ("永远的神", "checked"),
        ("加班", "checked"),
        ("报名", "pending"),
    ]
    assert len(calls(chat, "check")) == 1 and "e1 rejected" in caplog.text


@pytest.mark.parametrize("answer", [{}, "sorry", RuntimeError("content filter")])
async def test_checks_take_two_calls_in_a_thousand_messages(chat, answer):
    for item in MANY[:10]:
        script(chat, digest=proposing(item), check=answer)
        chat.clock.advance(hours=2)
        for number in range(100):
            chat.say(f"member{number % 5}", f"{item[:3]} {number}")
        await chat.settle()
    await chat.settle(hours=5)
    assert len(learned(chat)) == 10 and len(calls(chat, "check")) == 2


async def test_checks_keep_chats_apart_use_their_models_and_can_be_off(chat):
    await chat.restart(
        sharing={"style": ["*"]}, style_prompts={"check_provider": "c", "infer_provider": "i"}
    )
    await teach(chat, "dd = 报名", group="g2", check="sorry")
    await teach(chat, YYDS, THANKS)
    assert [(call.provider, labels(call.prompt)) for call in calls(chat, "check")] == [
        ("i", ["j1"]),
        ("c", ["e1"]),
        ("i", ["j2"]),
    ]
    await chat.restart(style={"auto_check": False})
    await teach(chat, YYDS, group="g3")
    assert len(calls(chat, "check")) == 3


async def test_an_admins_verdict_during_a_check_stands(chat):
    async def slow(call):
        await asyncio.to_thread(chat.sql, "UPDATE jargon SET review = 'approved'")
        return verdicts(j1=False)

    await teach(chat, YYDS, check=slow)
    assert chat.sql("SELECT review FROM jargon") == [("approved",)]


async def test_approved_only_waits_for_an_admin_not_a_model(chat):
    await chat.restart(style={"approved_only": True})
    await teach(chat, YYDS, THANKS, check=verdicts(e1=True, j1=True))
    assert not (await chat.ask("lin", "倒霉 yyds")).style
    assert "管理员" in await chat.command("lin", "/style approve e1")

    await chat.command("admin", "/style approve 1，YYDS")
    given = (await chat.ask("lin", "倒霉 yyds")).style
    assert "永远的神" in given and "我真的会谢" in given


async def test_the_admin_is_asked_one_question_at_a_time_with_a_time_out(chat):
    await teach(chat, *MANY)
    await teach(chat, "mmm = 私下的暗号", group="")
    chat.say("admin", "你好", group="")
    await chat.restart(style={"review_chat": "admin", "review_minutes": 120})
    await chat.settle()
    await chat.restart()
    await chat.settle(minutes=60)
    ((session, question),) = chat.host.sent
    assert session == "qq:FriendMessage:admin" and len(labels(question)) == 5

    command = next(line for line in question.splitlines() if "通过：" in line).split("：")[1]
    assert await chat.command("admin", command, group="") == "已通过。"
    for minutes, questions in ((16, 2), (60, 2), (61, 3), (500, 3)):
        await chat.settle(minutes=minutes)
        assert len(chat.host.sent) == questions
    asked = [label for _, text in chat.host.sent for label in labels(text)]
    assert sorted(asked) == sorted(f"j{number}" for number in range(1, 13))


async def test_a_review_group_is_asked_only_about_what_it_sees(chat):
    await chat.restart(style={"review_chat": "g2"})
    await teach(chat, YYDS)
    assert "还不认识审核用的聊天 g2" in chat.sql("SELECT error FROM fault")[0][0]
    await teach(chat, "dd = 报名", group="g2")
    await chat.settle(minutes=31)
    assert [labels(text) for _, text in chat.host.sent] == [["j2"]]


async def test_commands_list_filter_page_and_count_what_the_chat_sees(chat):
    await teach(chat, THANKS, "吃饭 → 干饭干饭 → happy", *MANY)
    await teach(chat, YYDS, group="g2")

    assert await chat.command("lin", "/style list 开心") == "e2 吃饭 → 干饭干饭 (开心 ×3 待审核)"
    assert len(labels(await chat.command("lin", "/style list"))) == 2
    assert "可选：开心" in await chat.command("lin", "/style list 发呆")
    assert "1/2" in await chat.command("lin", "/style jargon")
    assert len(labels(await chat.command("lin", "/style jargon 2"))) == 2
    assert labels(await chat.command("lin", "/style jargon 含义C")) == ["j3"]
    stats = await chat.command("admin", "/style stats")
    assert "黑话 12" in stats and "无奈 1" in stats
    assert "黑话 13" in await chat.command("admin", "/style stats", group="")

    await chat.command("admin", "/style reject e1")
    assert labels(await chat.command("admin", "/style rejected")) == ["e1"]
    assert labels(await chat.command("admin", "/style list")) == ["e2"]
    assert labels(await chat.command("admin", "/style pending", group="g2")) == ["j13"]


async def test_a_bad_id_is_named_and_nothing_changes(chat):
    await teach(chat, YYDS)
    await teach(chat, YYDS, group="g2")
    assert "j2" in await chat.command("admin", "/style reject j1 j2")
    assert "j1 j2" in await chat.command("admin", "/style reject yyds", group="")
    assert "9" * 30 in await chat.command("admin", f"/style delete {'9' * 30}")
    assert "用法" in await chat.command("admin", "/style approve")
    assert "1–120" in await chat.command("admin", f"/style edit j1 {'长' * 200}")
    assert chat.sql("SELECT DISTINCT review, meaning FROM jargon") == [("pending", "永远的神")]


async def test_the_pages_operations(chat):
    await teach(chat, THANKS, *MANY)
    await teach(chat, YYDS, group="g2")
    chat.chatter(7, group="g2")
    await chat.app.catch_up()
    db = chat.env.db

    page = await db.read(EVERYTHING, style.items, kind="jargon", chat=1, limit=5, offset=10)
    assert (page["total"], len(page["rows"])) == (12, 2) and "aaa" in page["rows"][0]["samples"][0]
    queue = await db.read(EVERYTHING, style.queue)
    assert [(row["chat"], row["messages"]) for row in queue["rows"]] == [("g2", 7)]

    await db.write(EVERYTHING, style.edit, "e1", phrase="栓Q", emotion="尴尬")
    assert (await db.read(EVERYTHING, style.stats))["emotions"] == {"awkward": 1}
    assert "遇到倒霉事 → 栓Q" in (await chat.ask("lin", "倒霉")).style
    with pytest.raises(Refusal, match="already"):
        await db.write(EVERYTHING, style.edit, "j1", phrase="BBB")

    with pytest.raises(Refusal, match="nmae"):
        style.set_template(chat.env, "style", "{nmae}")
    style.set_template(chat.env, "style", "说短点")
    assert (await chat.ask("lin", "倒霉")).style.startswith("说短点")
