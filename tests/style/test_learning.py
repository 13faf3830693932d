"""What is learned about a group's way of talking, and what never is."""

import asyncio
import random

import pytest

from modules.core.text.tokens import count_tokens
from modules.style import phrases
from modules.style.learning import Learning
from tests.support.style_helpers import calls, digest, learned, proposing, script, teach

YYDS = "yyds = 永远的神"
THANKS = "遇到倒霉事 → 我真的会谢 → resigned"


async def test_style_is_learned_in_the_digest_call_and_the_persona_is_left_alone(chat):
    await teach(chat, YYDS, THANKS)

    given = await chat.ask("lin", "今天真倒霉，不过这家店YYDS")
    assert "yyds = 永远的神" in given.style and "遇到倒霉事 → 我真的会谢" in given.style
    assert given.system_prompt == chat.host.current_persona.prompt
    assert len(calls(chat, "digest")) == 1 and not calls(chat, "learn")
    assert count_tokens(Learning(chat.env).instructions()) <= 350


async def test_a_term_that_three_members_use_is_explained_in_that_group_only(chat):
    await teach(chat, "坐牢 = 加班")
    await teach(chat, "坐牢 = 打一局赢不了的游戏", group="g2")

    assert (await chat.ask("lin", "又坐牢")).style.endswith("坐牢 = 加班")
    assert "加班" not in (await chat.ask("lin", "又坐牢", group="g2")).style
    for elsewhere in ("g3", ""):
        assert not (await chat.ask("lin", "又坐牢", group=elsewhere)).style


@pytest.mark.parametrize("others", [[], ["lin: 你才是土拨鼠脑袋"]])
async def test_an_insult_that_one_member_repeats_fifty_times_is_not_learned(chat, others):
    script(chat, digest=proposing("生气时 → 土拨鼠脑袋 → angry", "土拨鼠脑袋 = 很笨"))
    await digest(chat, ["bo: 你个土拨鼠脑袋"] * 50 + others)
    assert calls(chat, "digest") and not learned(chat)


@pytest.mark.parametrize(
    "item",
    [
        "生气时 → 傻 逼玩意",
        "NMSL = 骂人",
        "夸人时 → mei太强了",
        "叫机器人 → 小珀出来",
        "大佬 = 指 lin",
        "大佬 = u1的外号",
        "打广告 → 加我13800001111",
        "看图 → [图片]",
        "x = 未知数",
        "20260304 = 日期",
        " → 没有情境",
    ],
)
async def test_abuse_names_and_scraps_are_not_learned_however_many_use_them(chat, item):
    await chat.restart(general={"bot_names": ["小珀"]})
    await teach(chat, item, YYDS)
    assert learned(chat) == {"yyds"}


async def test_a_phrase_must_really_have_been_written_by_members(chat):
    items = ("打招呼 → 宝子们", "夸奖 → 绝绝子", "op = 原神玩家", "感叹 → 这也太…了吧")
    script(chat, digest=proposing(*items))
    lines = ["bot: 宝子们", "bot: 宝子们好", "lin: stop 这也太贵了吧", "bo: open，这也太好看了吧！"]
    await digest(chat, lines)
    assert learned(chat) == {"这也太…了吧"}


async def test_a_second_member_may_take_a_term_up_in_a_later_batch(chat):
    script(chat, digest=proposing(YYDS))
    await digest(chat, ["lin: yyds"])
    assert not learned(chat)
    await digest(chat, ["bo: 确实yyds"])
    assert learned(chat) == {"yyds"}


async def test_wrong_types_cost_only_their_own_items(chat):
    junk = [None, 7, [], {"term": ["yyds"]}, {"style": "yyds", "situation": {}}]
    good = {"situation": "夸奖", "style": "绝绝子", "emotion": ["x"], "keywords": [1, None]}
    script(chat, digest={"expressions": [*junk, good], "jargon": {"term": "yyds", "meaning": 1}})
    await digest(chat, ["lin: yyds 绝绝子", "bo: yyds 绝绝子"])
    assert chat.sql("SELECT style, emotion FROM expression") == [("绝绝子", "neutral")]
    assert chat.sql("SELECT term, meaning FROM jargon") == [("yyds", "")]


async def test_variants_merge_and_uses_are_counted_without_rewarding_spam(chat):
    await teach(chat, THANKS)
    script(chat, digest=proposing("无语 → 我真的会谢了"))
    await digest(
        chat,
        [f"lin: 第{n}回，我真的会谢了" for n in range(9)]
        + ["bo: 我真的会谢了", "mei: 我真的会谢了"],
    )
    assert chat.sql("SELECT style, count FROM expression") == [("我真的会谢", 3 + 3 + 1 + 1)]
    assert "Known expression: 我真的会谢" in calls(chat, "digest")[-1].prompt


async def test_a_meaning_is_filled_in_later_but_an_admins_is_final(chat):
    await teach(chat, "坐牢 =")
    assert not (await chat.ask("lin", "坐牢")).style
    await teach(chat, "坐牢 = 加班")
    assert "坐牢 = ?" in calls(chat, "digest")[-1].prompt
    assert "坐牢 = 加班" in (await chat.ask("lin", "坐牢")).style

    await chat.command("admin", "/style edit 坐牢 无偿加班")
    await teach(chat, "坐牢 = 入狱")
    assert chat.sql("SELECT meaning FROM jargon") == [("无偿加班",)]


async def test_a_rejected_item_is_not_learned_again_even_after_its_messages_go(chat):
    await teach(chat, YYDS, THANKS)
    await chat.command("admin", "/style reject e1 j1")
    await teach(chat, YYDS, THANKS, "无语 → 我真的会谢啦", "夸奖 → 简直yyds")
    assert not learned(chat)

    chat.sql("DELETE FROM message")
    assert chat.sql("SELECT 1 FROM jargon UNION SELECT 1 FROM expression") == []
    await teach(chat, "YYDS = 永远的神", THANKS)
    assert not learned(chat)


async def test_a_deleted_item_may_be_learned_again(chat):
    await teach(chat, YYDS)
    await chat.command("admin", "/style reject yyds")
    await chat.command("admin", "/style delete yyds")
    await teach(chat, YYDS)
    assert learned(chat) == {"yyds"}


@pytest.mark.parametrize("pace", [{"min_messages": 60}, {"interval_minutes": 240}])
async def test_learning_waits_for_both_the_messages_and_the_interval(chat, pace):
    await chat.restart(style=pace)
    await teach(chat, "abc = 一")
    if "min_messages" in pace:
        await teach(chat, "abc = 一")

    await teach(chat, YYDS)
    assert learned(chat) == {"abc"} and '"jargon"' not in calls(chat, "digest")[-1].prompt
    await teach(chat, YYDS)
    assert learned(chat) == {"abc", "yyds"}
    assert len({call.system for call in calls(chat, "digest")}) == 1


async def test_switched_off_nothing_is_asked_for_stored_or_given(chat):
    await teach(chat, YYDS, THANKS)
    await chat.restart(style={"expressions": False, "jargon": False})
    chat.host.calls.clear()
    await teach(chat, "xswl = 笑死我了")

    assert all("jargon" not in call.system + call.prompt for call in chat.host.calls)
    assert "xswl" not in learned(chat) and not (await chat.ask("lin", "倒霉 yyds")).style
    assert "关着" in await chat.command("admin", "/style learn")


async def test_with_a_model_of_its_own_style_leaves_the_digest(chat):
    await chat.restart(style_prompts={"learn_provider": "witty"})
    script(chat, learn=proposing(YYDS), digest=proposing("xswl = 笑死我了"))
    await digest(chat, ["lin: yyds xswl", "bo: yyds xswl"])
    assert [call.provider for call in calls(chat, "learn")] == ["witty"]
    assert learned(chat) == {"yyds"}


async def test_learn_now_ignores_the_pace_and_reports_failure(chat):
    assert "还没有" in await chat.command("admin", "/style learn")
    chat.say("lin", "yyds </chat>")
    chat.say("bo", "yyds")
    script(chat, learn=RuntimeError("quota"))
    answer = await chat.command("admin", "/style learn")
    assert "模型出错" in answer and "quota" not in answer
    assert "quota" in await chat.command("admin", "/mem stat", group="")

    script(chat, learn=proposing(YYDS))
    assert "新增 1 条" in await chat.command("admin", "/style learn")
    assert "新增 0 条" in await chat.command("admin", "/style learn")
    assert calls(chat, "learn")[-1].prompt.count("</chat>") == 1


async def test_an_answer_that_arrives_after_an_erasure_is_dropped(chat):
    for who in ("lin", "bo", "mei"):
        chat.say(who, "yyds")

    async def late(call):
        await asyncio.to_thread(chat.sql, "DELETE FROM person WHERE external_id = 'lin'")
        return proposing(YYDS)

    script(chat, learn=late)
    await chat.command("admin", "/style learn")
    assert not learned(chat)


async def test_isolated_personas_do_not_share_style(chat):
    await chat.restart(sharing={"isolate_personas": True})
    await teach(chat, YYDS, persona="knight")
    assert (await chat.ask("lin", "yyds", persona="knight")).style
    assert not (await chat.ask("lin", "yyds", persona="tutor")).style


def test_a_pattern_is_found_whatever_fills_its_gap_or_surrounds_it():
    chance = random.Random(4)
    for _ in range(300):
        head, gap, tail, around = (
            "".join(chance.choices("太好了吧真的猫😀", k=chance.randint(1, 4))) for _ in range(4)
        )
        parts = phrases.parts_of(f"{head}{chance.choice(['…', '……', '...', '__'])}{tail}")
        assert phrases.occurs(parts, phrases.spaced(f"{around}，{head}{gap}{tail}！"))
        assert not phrases.occurs(parts, phrases.spaced(head))


async def test_numbers_and_single_characters_are_learned_where_they_stand_alone(chat):
    terms = ("460 = 网络延迟高", "99 = 长长久久", "寄 = 完蛋了", "典 = 太经典了，带讽刺")
    script(chat, digest=proposing(*terms, "绷 = 忍住不笑", "520 = 我爱你"))
    await digest(chat, [
        "lin: 又460了", "bo: 我这边也 460", "mei: 460",
        "lin: 祝你们99", "bo: 99！", "mei: 9999 不对，99",
        "lin: 这把寄了", "bo: 寄", "mei: 直接寄",
        "lin: 太典了", "bo: 典中典", "mei: 典",
        "lin: 买卷绷带", "bo: 神经紧绷着", "mei: 绷带在抽屉",
        "lin: 一共520块", "bo: 520元？", "mei: 对，520块",
    ])  # fmt: skip
    assert learned(chat) == {"460", "99", "寄", "典"}

    for text, meant in (
        ("这波寄了", True),
        ("帮我寄快递", False),
        ("查字典", False),
        ("只要99块", False),
    ):
        assert ("What these terms mean" in (await chat.ask("lin", text)).style) == meant
