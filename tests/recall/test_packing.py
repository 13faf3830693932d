"""What stands in a block: changes, copies, repeats, spellings and quotes, and what was left out."""

import random

import pytest

from tests.support.remembering import add_memory, digest, later, learn, recalled

# Changes


async def test_an_old_line_is_marked_and_stands_beside_what_holds_now(chat):
    first = await learn(chat, "lin", "我住在武汉", "住在武汉")
    chat.clock.advance(days=1)
    second = await learn(chat, "lin", "搬到苏州了", "定居苏州", replaces=f"m{first}")
    chat.clock.advance(days=1)
    await learn(chat, "lin", "又搬了，厦门", "家在厦门", replaces=f"m{second}")
    later(chat)
    block = await recalled(chat, "武汉有谁？")
    assert "[out of date since 2026-03-05] lin: 我住在武汉" in block
    assert "[note, about lin] 家在厦门" in block


@pytest.mark.parametrize("budget", range(20, 90, 10))
async def test_an_old_line_is_never_given_without_its_successor(chat, budget):
    first = await learn(chat, "lin", "I live in Wuhan", "lives in Wuhan")
    await learn(chat, "lin", "moved to Suzhou", "has settled in Suzhou", replaces=f"m{first}")
    later(chat)
    await chat.restart(recall={"token_budget": budget})
    block = await recalled(chat, "who is in Wuhan?")
    assert "Suzhou" in block or "Wuhan" not in block


async def test_an_episode_that_told_the_old_version_is_marked(chat):
    chat.say("lin", "团建定在莫干山")
    facts = [{"about": "group", "text": "团建在莫干山", "lines": [1]}]
    await digest(chat, {"facts": facts, "episodes": [{"lines": "1", "text": "商量去莫干山玩"}]})
    ((old,),) = chat.sql("SELECT id FROM memory WHERE kind = 'fact'")
    chat.clock.advance(days=1)
    await learn(chat, "lin", "改千岛湖了", "改去千岛湖", about="group", replaces=f"m{old}")
    later(chat)
    assert "[out of date since 2026-03-05] [summary] 商量" in await recalled(chat, "莫干山去吗")


# Repeats


async def test_a_note_is_not_given_beside_the_line_that_it_only_repeats(chat):
    await learn(chat, "lin", "我家的猫叫年糕", "猫叫年糕", link=["u1", "养", "年糕", "Item"])
    later(chat)
    block = await recalled(chat, "年糕是谁的")
    assert block.count("年糕") == 1 and "lin: 我家的猫叫年糕" in block


async def test_a_gist_is_not_given_beside_all_of_its_lines(chat):
    chat.say("lin", "团建定在莫干山的民宿")
    chat.say("bo", "团建的大巴我来订")
    await digest(chat, {"episodes": [{"lines": "1-2", "text": "商量团建地点"}]})
    later(chat)
    block = await recalled(chat, "团建去哪")
    assert "莫干山" in block and "[summary]" not in block


async def test_links_that_have_nothing_to_do_with_the_message_stay_out(chat):
    await learn(chat, "lin", "我在学大提琴", "在学大提琴", link=["u1", "学", "大提琴", "Skill"])
    await learn(chat, "lin", "我住苏州", "住苏州", link=["u1", "住在", "苏州", "Location"])
    later(chat)
    assert "[link" not in await recalled(chat, "谁会大提琴")


async def test_neighbours_that_say_nothing_are_left_out_unless_they_answer(chat):
    for user, text in (
        ("lin", "团建去莫干山"),
        ("bo", "嗯"),
        ("mei", "好的"),
        ("bo", "笑死"),
        ("mei", "+1"),
    ):
        chat.say(user, text)
    chat.say("lin", "团建你开车吗？")
    chat.say("bo", "对")
    later(chat)
    block = await recalled(chat, "团建谁开车", "mei")
    assert "bo: 对" in block and not any(word in block for word in ("嗯", "好的", "笑死", "+1"))


@pytest.mark.parametrize("count", [130, 900])
async def test_a_flood_is_one_line_with_a_count_and_the_real_plan_survives(chat, count):
    rng = random.Random(count)
    chat.say("lin", "团建定在周六，莫干山，早上八点公司门口集合")
    later(chat)
    for number in range(count):
        before = rng.choice(["", "听说", "啊"])
        after = rng.choice(["", "！！", "哈哈哈", f" {number}", "吧", "😭"])
        chat.say(f"u{number % 9}", f"{before}团建取消了{after}")
    chat.say("lin", "团建没取消")
    later(chat)
    block = await recalled(chat, "团建怎么样了")
    assert "莫干山" in block and "lin: 团建没取消" in block
    assert block.count("团建取消了") == 1 and f"[one of {count} like it]" in block


async def test_a_flood_among_the_latest_lines_is_one_line_too_and_a_roll_call_is_not(chat):
    for number in range(15):
        chat.say(f"u{number}", "团建取消了" + "！啊"[: number % 3])
    recent = (await chat.ask("bo", "嗯")).recent
    assert recent.count("团建取消了") == 1 and "[one of 15 like it]" in recent
    for number in range(15):
        chat.say(f"u{number}", "+1")
    assert (await chat.ask("bo", "嗯")).recent.count(": +1") == 15


async def test_lines_that_differ_in_a_number_are_no_flood(chat):
    for number in range(8):
        chat.say(f"u{number}", f"我的房间号是30{number}")
    later(chat)
    assert (await recalled(chat, "房间号都是多少")).count("房间号是") == 8


async def test_the_askers_own_line_survives_a_flood(chat):
    for number in range(40):
        chat.say(f"u{number}", f"我的工号是{7000 + number}")
    later(chat)
    assert "u17: 我的工号是7017" in await recalled(chat, "我的工号是多少", "u17")


# Spellings, names and quotes


@pytest.mark.parametrize(
    ("line", "question"),
    [("我对芒果过敏", "誰對芒果過敏"), ("下個月去臺北", "谁去台北"), ("周五发版", "什麼時候發版")],
)
async def test_traditional_and_simplified_characters_are_one(chat, line, question):
    chat.say("lin", line)
    later(chat)
    assert line in await recalled(chat, question)


async def test_a_sign_tells_two_languages_apart(chat):
    chat.say("lin", "我写C++")
    later(chat)
    assert "C++" in await recalled(chat, "C++？")
    later(chat)
    assert "C++" not in await recalled(chat, "C#？")


async def test_an_alias_and_a_part_of_a_card_find_their_member(chat):
    chat.say("1", "大家好", name="研二-王一帆")
    chat.say("2", "老王来了", name="研二-李思远")
    await digest(chat, {"aliases": [{"about": "u1", "name": "老王", "lines": [2]}]})
    await add_memory(chat, "有哮喘", subject_id=1, vital=1)
    await add_memory(chat, "晕血", subject_id=2, vital=1)
    later(chat)
    for name, expected in (("老王", "哮喘"), ("思远", "晕血"), ("研二", "")):
        block = await recalled(chat, f"叫上{name}")
        assert "".join(word for word in ("哮喘", "晕血") if word in block) == expected


@pytest.mark.parametrize("is_logged", [True, False])
async def test_a_quoted_line_is_the_query(chat, is_logged):
    chat.say("lin", "青山湖那家民宿隔音很差")
    later(chat)
    quote = {"reply_to": "elsewhere", "quoted_text": "青山湖的民宿"}
    if is_logged:
        quote = {"reply_to": chat.say("mei", "青山湖的民宿").external_id}
    chat.chatter(5)
    assert "隔音很差" in await recalled(chat, "这个呢", **quote)


# What was left out


async def test_why_tells_what_came_close_and_what_kept_it_out(chat):
    chat.say("lin", "the long kayak trip down the river took all of Sunday")
    chat.say("lin", "a second kayak trip went up the coast, past the lighthouse")
    later(chat)
    await chat.ask("bo", "long day")
    assert "没给（不够相关）" in await chat.command("bo", "/mem why")
    await chat.restart(recall={"token_budget": 35})
    await chat.ask("bo", "who has a kayak?")
    assert "没给（放不下了）" in await chat.command("bo", "/mem why")
