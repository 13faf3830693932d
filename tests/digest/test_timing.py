"""When a batch is worth its call, and what a flood may cost."""

import pytest

from tests.support.digest_chats import digests, overnight, states


async def test_a_small_batch_waits_for_the_night_across_a_restart(chat):
    for number in range(20):
        chat.say("lin", f"第{number}章真好看")
        await chat.settle(minutes=31)
    await chat.restart()
    await chat.settle()
    assert not chat.host.calls

    await overnight(chat)
    assert len(digests(chat)) == 1 and states(chat) == {"done": 20}


async def test_half_a_batch_is_digested_once_the_chat_is_quiet(chat):
    for count in (49, 1):
        chat.chatter(count)
        await chat.settle()
        await chat.settle(minutes=20)
    assert not chat.host.calls

    await chat.settle(minutes=11)
    assert states(chat) == {"done": 50}


@pytest.mark.parametrize(
    ("text", "soon"),
    [
        *(
            (text, True)
            for text in ("后天去做胃镜", "下禮拜三答辯", "今晚八点有面试", "以后别用颜文字")
        ),
        *((text, True) for text in ("dentist on Friday", "please call me Sam", "聚餐取消了")),
        *(
            (text, False)
            for text in ("今天好热", "昨天去了动物园", "晚安，明天见", "nice weather today")
        ),
    ],
)
async def test_a_dated_plan_or_a_wish_is_learned_within_the_hour_though_talk_goes_on(
    chat, text, soon
):
    chat.say("lin", text, group="")
    for number in range(6):
        await chat.settle()
        chat.say("lin", f"第{number}集不错", group="")
        await chat.settle(minutes=9)
    assert len(digests(chat)) == soon


async def test_only_a_first_impression_brings_a_batch_forward(chat):
    for number in range(40):
        await chat.ask("lin", f"第{number}题怎么做", "这样做", group="")
        await chat.settle()
    assert len(digests(chat)) == 1


async def test_a_paste_is_read_once_however_it_arrives(chat):
    for wave in range(11):
        for _ in range(100):
            chat.say("bo", "加群领红包，先到先得，手慢无，机会难得")
        chat.say("lin", f"第{wave}段正经话")
        await chat.settle()
    await overnight(chat)
    (call,) = digests(chat)
    assert call.prompt.count("红包") == 1 and call.prompt.count("正经话") == 11


async def test_a_flood_within_one_second_is_still_read_once(chat):
    for _ in range(250):
        chat.say("bo", "加群领红包，先到先得，手慢无，机会难得", sent_at=1_772_596_800)
    await overnight(chat)
    (call,) = digests(chat)
    assert call.prompt.count("红包") == 1


async def test_near_copies_are_read_a_few_times_and_each_members_answer_once(chat):
    for number in range(130):
        chat.say("bo", f"团建取消了{'！' * (number % 4)}{number}")
    for member in range(8):
        chat.say(f"p{member}", "我也去")
    await overnight(chat)
    (call,) = digests(chat)
    assert call.prompt.count("团建") == 3 and call.prompt.count("我也去") == 8


async def test_one_chat_leaves_part_of_the_cap_to_the_others(chat):
    await chat.restart(general={"daily_tokens": 15_000})
    chat.chatter(900)
    await chat.settle()
    assert states(chat)["waiting"] >= 100

    chat.chatter(100, group="g2")
    await chat.settle()
    assert digests(chat)[-1].session.endswith("g2")


async def test_one_members_flood_is_held_and_the_group_goes_on_learning(chat):
    await chat.restart(general={"daily_tokens": 80_000})
    for number in range(400):
        chat.say("bo", f"{number} is " + "another long and useless line " * 10)
    chat.say("lin", "I adopted a tortoise")
    await overnight(chat)
    assert states(chat)["held"] >= 200 and "tortoise" in digests(chat)[-1].prompt
