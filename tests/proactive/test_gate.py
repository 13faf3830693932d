"""Which messages earn a decision, and how many do."""

import random

import pytest

from modules.proactive import reading
from tests.support.proactive_group import QUESTION, SILENCE, Group, speak

pytestmark = pytest.mark.slow


@pytest.fixture
async def group(chat):
    return await Group.enabled(chat)


async def test_it_is_off_until_enabled_and_only_in_that_group(chat):
    group = Group(chat)
    await group.hear(f"lin: {QUESTION}")
    await group.command("enable")
    await group.hear(f"lin: {QUESTION}", group="g2")
    await group.hear(f"lin: {QUESTION}", group="")
    assert not group.prompts

    await group.hear(f"lin: {QUESTION}")
    await group.command("disable")
    await group.hear("bo: 请问食堂怎么走？")
    assert len(group.prompts) == 1


@pytest.mark.parametrize(
    "text",
    [
        QUESTION,
        "求推荐一款便宜的机械键盘",
        "地铁末班车是几点",
        "小珀觉得这部电影如何",
        "does anyone know a good pasta recipe",
        "amber, settle this",
        "小珀，帮 @小波 出个主意",
    ],
)
async def test_open_questions_and_its_name_pass(group, text):
    await group.hear(f"lin: {text}")
    assert group.decisions == [("chime_in", "spoke")]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("@小波 are you there?", "addressed"),
        ("小波，打印机怎么连？", "addressed"),
        ("打印机怎么连啊小波？", "addressed"),
        ("Kit: how do I mount the disk?", "addressed"),
        ("#天气 北京明天怎么样？", "command"),
        ("!help how do I roll dice?", "command"),
        ("？？？", "trivial"),
        ("[图片]", "trivial"),
        ("今天天气真不错", "weak"),
        ("你吃饭了吗", "weak"),
        ("我什么都不想吃", "weak"),
        ("the chamber is empty", "weak"),
    ],
)
async def test_other_talk_does_not(group, text, why):
    await group.hear("小波: 早", "Kit: hi", f"lin: {text}")
    assert not group.prompts
    assert group.counter("held") == why


async def test_mentions_and_quotes_of_others_stay_out_even_from_a_watched_person(group):
    first = await group.hear("bo: 早")
    await group.chat.tool(first, "add_follow_up")
    other = await group.hear("lin: 早")
    await group.hear(f"bo: {QUESTION}", mentions=("lin",))
    await group.hear(f"bo: {QUESTION}", reply_to=other.external_id)
    assert not group.prompts


async def test_members_get_to_answer_first(group):
    await group.hear(f"lin: {QUESTION}", wait=20)
    await group.hear("bo: 插上线就行")
    await group.hear("kit: 请问食堂怎么走？", "kit: 算了，找到了")
    assert not group.prompts


async def test_it_stays_out_of_a_tight_exchange(group):
    await group.hear("lin: 昨天去爬山了", "bo: 厉害", "lin: 腿疼", "bo: 那座山怎么上去比较快？")
    assert not group.prompts
    assert group.counter("held") == "exchange"


async def test_a_related_memory_tips_a_plain_question(group):
    group.answer = SILENCE
    question = "kit: 莫干山民宿退了没?"
    await group.hear("lin: 莫干山民宿退了，押金三天到账")
    group.chat.chatter(40)
    await group.chat.settle(hours=5)
    await group.hear(f"lin: {QUESTION}")  # with a call spent, the bar is higher
    await group.hear("bo: 羽毛球拍修好没?")
    assert len(group.prompts) == 1

    await group.hear(question)
    assert "押金三天到账" in group.prompts[1]
    assert "想起相关的事" in await group.command("status")


async def test_watched_words_and_people_pass_until_they_expire(group):
    group.answer = SILENCE | {"watch": ["lin", "nobody"], "watch_keywords": ["墨盒"]}
    await group.hear(f"lin: {QUESTION}")
    assert "关注：lin, 墨盒" in await group.command("status")
    await group.hear("bo: 墨盒好像快用完了")
    assert group.decisions[-1] == ("follow_up", "silent")

    await group.chat.settle(minutes=11)
    await group.hear("lin: 墨盒买回来了")
    assert len(group.prompts) == 2


@pytest.mark.parametrize(
    ("period", "time", "speaks"),
    [
        ("01:00-07:00", "2026-03-04 23:30+00:00", True),
        ("01:00-07:00", "2026-03-04 18:00+00:00", False),
        ("23:00～6:00", "2026-03-05 05:50", False),
        ("23:00～6:00", "2026-03-05 22:50", True),
        ("", "2026-03-05 03:00", True),
    ],
)
async def test_mute_hours_go_by_the_hosts_zone(chat, period, time, speaks):
    group = await Group.enabled(chat, mute_period=period)
    chat.clock.set(time)
    await group.hear(f"lin: {QUESTION}")
    assert bool(group.sent) == speaks


async def test_a_message_delivered_late_is_not_answered(group):
    await group.hear(f"lin: {QUESTION}", sent_at=group.chat.clock.now() - 3600)
    assert not group.prompts


async def test_calls_are_rationed_by_willingness_however_many_questions_come(group):
    group.answer, calls = SILENCE, []
    for level in ("低", "中", "高"):
        await group.command("reset")
        await group.command(f"willingness {level}")
        before = len(group.prompts)
        for number in range(120):
            await group.hear(f"p{number % 9}x: 请问第{number}题怎么做？", wait=31)
        calls.append(len(group.prompts) - before)
    assert calls[0] < calls[1] < calls[2]
    assert calls[1] <= 4 + 120 / 36


async def test_silence_raises_the_backoff_and_rest_lowers_it(group):
    group.answer = SILENCE
    for number in range(8):
        await group.hear(f"p{number}x: 小珀真可爱")
    assert len(group.prompts) == group.counter("backoff") < 8
    await group.chat.settle(hours=3)
    assert "克制程度 0 级" in await group.command("status")


@pytest.mark.parametrize("retort", ["小珀你说得对，然后呢？", "原来如此，然后怎么做呢？"])
async def test_a_loop_with_another_bot_stops_within_a_few_turns(group, retort):
    replies = (chr(0x4E00 + 7 * n) * 3 for n in range(99))
    group.answer = lambda: speak(next(replies), watch=["otherbot"])
    await group.hear(f"otherbot: {QUESTION}")
    for _ in range(40):
        await group.hear(f"otherbot: {retort}", wait=16)
    assert len(group.sent) == len(group.prompts) == 4


async def test_five_people_on_one_topic_get_one_reply(group):
    await group.hear(
        f"a1: {QUESTION}",
        "a2: 同问",
        "a3: 打印机到底怎么连？",
        "a4: 我也连不上",
        "a5: 求助，打印机连不上",
    )
    await group.idle(1)
    assert len(group.sent) == len(group.prompts) == 1


def test_reading_takes_any_text_and_any_name():
    chance = random.Random(5)
    bits = [
        *"?？@[]()\\*+.^$吗谁你 \n",
        "怎么",
        "[图片]",
        "http://",
        "😀",
        "İ",
        "anyone",
        "x" * 900,
    ]
    for _ in range(2000):
        raw, name = ("".join(chance.choices(bits, k=chance.randrange(n))) for n in (12, 4))
        text = reading.plain(raw)
        assert 0 <= reading.quality(text) <= 1
        assert not reading.question_signals(text) or reading.is_question(text)
        assert not reading.calls(text, name) or reading.contains(text, name)
