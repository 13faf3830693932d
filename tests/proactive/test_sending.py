"""What is posted, where nothing can be, and who is not left without an answer."""

import asyncio
import random

import pytest

from modules.proactive import distress, marks, reading
from tests.support.proactive_group import QUESTION, Group, speak
from tools.fake_chat import ADMIN


@pytest.fixture
async def group(chat):
    return await Group.enabled(chat)


@pytest.mark.parametrize(
    ("written", "posted"),
    [
        ("[me] → 阿林: 好的", "好的"),
        ("▶ 12:03 [me]：好的", "好的"),
        ("[03-04 Wed]\n12:03 小珀 -> 阿林: 好的\n12:04 阿林: 谢谢", "好的"),
        (f"阿林: {QUESTION}\n[me]: 好的[图片]", "好的"),
        ("阿林: 好的", "好的"),
        ("*揉揉头* 没事的", "*揉揉头* 没事的"),
        ("12:30 见，北京 → 上海: 五小时", "12:30 见，北京 → 上海: 五小时"),
    ],
)
async def test_only_its_own_words_are_posted(group, written, posted):
    group.answer = speak(written)
    await group.hear(f"lin: {QUESTION}", name="阿林")
    assert group.sent == [posted]


def test_any_label_goes_whatever_the_member_is_called():
    chance = random.Random(1)
    for _ in range(200):
        name = "".join(chance.choices("林a.*(+?\\1", k=chance.randint(1, 6)))
        label = chance.choice(["", "▶ ", "09:15 "]) + chance.choice(["[me]", f"[me] → {name}"])
        assert marks.remove(f"{label}: 注意: 关机", members=[name], bot_names=[]) == "注意: 关机"


async def test_no_call_is_made_until_a_mute_ends(group, chat):
    chat.sql("UPDATE chat SET muted_until = ?", chat.clock.now() + 600)
    await group.hear(f"lin: {QUESTION}")
    assert "禁言" in await group.command("initiate") and not group.prompts
    await chat.settle(minutes=10)
    await group.hear(f"bo: {QUESTION}")
    assert group.sent


async def test_no_call_is_made_where_the_platform_cannot_send(group, chat):
    chat.host.unreachable.add("qq:GroupMessage:g1")
    await group.hear(f"lin: {QUESTION}")
    assert not group.prompts and "平台" in await group.command("status")


async def test_sends_that_fail_are_tried_ever_more_rarely(group, chat, monkeypatch):
    async def fail(session, text):
        return False

    monkeypatch.setattr(chat.host, "send", fail)
    for _ in range(30):
        await group.hear("lin: 小珀在吗", wait=7)
        await chat.settle(minutes=5)
    assert len(group.prompts) == 4


async def test_a_slow_decision_holds_up_no_other_group(group, chat):
    await chat.command(ADMIN, "/iris_reply enable", group="g2")
    second_asked = asyncio.Event()

    async def answer():
        if len(group.prompts) == 2:
            second_asked.set()
        await second_asked.wait()
        return speak()

    group.answer = answer
    chat.say("bo", QUESTION, group="g2")
    await asyncio.wait_for(group.hear(f"lin: {QUESTION}"), 30)
    assert len(group.sent) == 2


@pytest.mark.parametrize(
    ("after", "calls"), [([], 1), (["bo: 晚上开黑"], 1), (["bo: 怎么了？"], 0)]
)
async def test_distress_reaches_a_decision_unless_someone_answers(group, after, calls):
    await group.hear("lin: 今天被裁了，好难受", *after)
    assert len(group.prompts) == calls


HARD_TIMES = [
    *("我家猫昨晚走了", "真的撐不下去了", "最近压力好大", "和对象分手了", "感觉自己好没用"),
    *("just got laid off", "I’m so lonely these days", "my grandma passed away"),
]
OTHER_TALK = [
    *("别难过", "你是不是很难受", "笑得我想哭哈哈", "听说他被裁了", "想死你们了", "程序又崩溃了"),
    *("my laptop died", "I'm not sad", "the event was fired twice"),
]


@pytest.mark.parametrize("text", HARD_TIMES + OTHER_TALK)
def test_what_counts_as_distress(text):
    assert distress.is_voiced(reading.plain(text)) == (text in HARD_TIMES)
