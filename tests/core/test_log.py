"""What enters the log, and who is who in it."""

import re
from dataclasses import replace

import pytest

from tools.fake_chat import ADMIN


async def texts(chat):
    await chat.settle()
    return [text for (text,) in chat.sql("SELECT text FROM message ORDER BY id")]


async def test_a_message_delivered_twice_is_logged_once(chat):
    message = chat.say("lin", "周六爬山")
    chat.app.observe(message)
    chat.app.observe(replace(message, sent_at=message.sent_at + 3))
    chat.say("lin", "周六爬山")

    assert await texts(chat) == ["周六爬山", "周六爬山"]


async def test_an_id_that_the_platform_reuses_loses_no_message(chat):
    chat.say("lin", "去年的话", external_id="7")
    chat.say("lin", "今年的话", external_id="7")

    assert await texts(chat) == ["去年的话", "今年的话"]


async def test_a_retracted_message_is_never_recalled(chat):
    message = chat.say("lin", "保险柜密码是芝麻开门")
    await chat.tool(message, "save_memory", content="保险柜密码是芝麻开门")
    chat.chatter(30)
    chat.app.retract(message)
    chat.app.observe(message)

    assert "芝麻" not in (await chat.ask("bo", "保险柜密码是什么")).block


async def test_a_retraction_that_overtakes_its_message_still_holds(chat):
    message = chat.message("lin", "手滑了")
    chat.app.retract(message)
    chat.app.observe(message)

    assert await texts(chat) == []


async def test_recent_lines_follow_the_senders_time(chat):
    now = chat.clock.now()
    chat.say("bo", "第二句", sent_at=now - 5)
    chat.say("lin", "第一句", sent_at=now - 9)

    assert (await chat.ask("lin", "嗯")).recent.splitlines()[1:] == [
        "11:59 lin: 第一句",
        "11:59 bo: 第二句",
    ]


async def test_a_quote_keeps_the_two_speakers_apart(chat):
    allergy = chat.say("lin", "我对虾过敏")
    chat.say("bo", "还好我不会", reply_to=allergy.external_id)

    recent = (await chat.ask("bo", "嗯")).recent
    assert "lin: 我对虾过敏" in recent
    assert "bo → lin: 还好我不会" in recent


async def test_a_name_taken_over_brings_none_of_its_past(chat):
    chat.say("1", "我的生日是三月九号", name="Lin")
    chat.say("1", "改名了", name="Moon")
    chat.chatter(30)

    given = await chat.ask("2", "我的生日是哪天？", name="Lin")
    assert "Moon: 我的生日是三月九号" in given.recalled
    assert "answering Lin#2;" in given.block


async def test_namesakes_and_nameless_senders_stay_apart(chat):
    for user, name in (("1", ""), ("2", ""), ("3", "Lin"), ("4", "Lin")):
        chat.say(user, "到", name=name)

    lines = (await chat.ask("bo", "嗯")).recent.splitlines()[1:]
    assert [line.split()[1] for line in lines] == ["#1:", "#2:", "Lin#3:", "Lin#4:"]


async def test_a_late_message_renames_nobody(chat):
    chat.say("1", "新的", name="Moon")
    chat.say("1", "旧的", name="Lin", sent_at=chat.clock.now() - 86400)

    assert "Moon: 旧的" in (await chat.ask("bo", "嗯")).recent


async def test_text_that_sqlite_cannot_store_is_mended(chat):
    chat.say("lin", "半个表情\ud83d和\x00空字符", name="名\ud83d字")

    assert await texts(chat) == ["半个表情和空字符"]


async def test_the_bots_answer_is_logged_after_its_question(chat):
    await chat.ask("lin", "在吗", reply="在的", sent_at=chat.clock.now() + 60)

    assert (await chat.command("lin", "/mem recent")).splitlines()[1:] == [
        "12:01 lin: 在吗",
        "12:01 机器人 → lin: 在的",
    ]


async def test_members_forget_only_their_own_memories(chat):
    await chat.tool(chat.say("lin", "记住我不吃香菜"), "save_memory", content="lin不吃香菜")

    assert "自己的" in await chat.command("bo", "/mem forget 1")
    assert "没有" in await chat.command(ADMIN, "/mem forget 1", group="g2")
    assert "香菜" in await chat.command("bo", "/mem list")
    assert "已忘掉" in await chat.command("lin", "/mem forget 1")
    assert "香菜" not in await chat.command("bo", "/mem list")


@pytest.mark.parametrize("ahead", [20, 3600])
async def test_recent_lines_alternate_though_the_computers_clock_is_fast(chat, ahead):
    for number in range(3):
        await chat.ask("lin", f"问{number}", f"答{number}", sent_at=chat.clock.now() - ahead)
        chat.clock.advance(seconds=5)
    given = await chat.ask("lin", "嗯", sent_at=chat.clock.now() - ahead)

    assert re.findall(r"[问答]\d", given.recent) == ["问0", "答0", "问1", "答1", "问2", "答2"]


async def test_a_line_delivered_late_moves_none_of_the_bots(chat):
    await chat.ask("lin", "早", "早呀")
    answered_at = chat.clock.now()
    chat.say("bo", "昨晚的消息", sent_at=answered_at - 36000)
    await chat.settle()
    assert chat.sql("SELECT sent_at FROM message WHERE person_id IS NULL") == [(answered_at,)]


async def test_a_retraction_in_an_excluded_chat_deletes_and_adds_nothing(chat):
    said = chat.say("lin", "说错了")
    await chat.restart(general={"excluded_chats": ["g1", "g2"]})
    chat.app.retract(said)
    chat.app.retract(chat.message("bo", "", group="g2"))
    await chat.settle()

    counts = [
        len(chat.sql(f"SELECT 1 FROM {table}")) for table in ("message", "retraction", "chat")
    ]
    assert counts == [0, 0, 1]
