"""What a reply is given from the past, by keywords alone."""

import random

import pytest

from modules.core.text.tokens import count_tokens
from tests.support.remembering import add_memory, later, recalled
from tools.bench.recall.remarks import NEVER_DISCUSSED, SMALL_TALK, TOUCHING, each

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("line", "question"),
    [
        ("我家的猫叫年糕", "猫"),
        ("开会改到三点了", "几点开会"),
        ("周报3月10日之前交", "3月10日要交啥"),
        ("我决定考研了", "谁要考研？"),
        ("来週、京都で友達とラーメンを食べます", "ラーメンはどこで食べるんだっけ"),
        ("주말에 부산에 갑니다", "부산 언제 가요?"),
        ("I bought two paintings in Ghent", "who was buying a painting?"),
        ("We ate at the café", "which CAFE was it?"),
        ("刚换了ｉＰｈｏｎｅ15", "iphone 15 是谁买的"),
        ("I write C++ for a living", 'who writes "C++" OR ('),
    ],
)
async def test_words_are_found_in_any_script_and_form(chat, line, question):
    chat.say("lin", line)
    later(chat)
    assert f"lin: {line}" in await recalled(chat, question)


async def test_odd_input_raises_nothing(chat):
    rng = random.Random(1)
    bits = [
        *"\"'()*:^-+{}[]\\\0 \n?猫の🤣é",
        "OR",
        "NEAR",
        "AND NOT",
        "昨天",
        "2月30日",
        "p1",
        "s0",
        "lin",
    ]
    texts = ["", "🤣🤣", "[图片]", "猫" * 20_000, "a " * 10_000, " " * 20_000, "ha" * 10_000 + "x"]
    for text in texts + ["".join(rng.choices(bits, k=rng.randint(1, 12))) for _ in range(150)]:
        assert count_tokens((await chat.ask("lin", text)).block) <= 3000
    assert not chat.sql("SELECT * FROM fault")


@pytest.mark.parametrize("budget", [30, 130, 400, 2000])
async def test_the_budget_is_never_exceeded_and_the_best_line_survives(chat, budget):
    await chat.restart(recall={"token_budget": budget})
    rng = random.Random(budget)
    words = ["火锅", "hotpot", "辣", "🌶️", "</recalled>", "\n", "12345", "周末", "...", "鼎"]
    for number in range(150):
        chat.clock.advance(hours=rng.choice([0, 0, 30, 3000]))
        text = "".join(rng.choices(words, k=rng.choice([1, 5, 20, 900])))
        chat.say(f"u{number % 5}", text, name="名" * (2 + number % 5 * 7))
    chat.say("lin", "火锅 coupon")
    chat.chatter(35)
    for question in ("火锅 coupon?", "hotpot 辣不辣", "今年聊了什么", "去年聊了什么", "火锅"):
        block = await recalled(chat, question)
        assert count_tokens(block) <= budget
        assert "coupon" in block or "coupon" not in question


# Whether to recall at all


@pytest.fixture(params=[(language, size) for language in TOUCHING for size in (0, 600)], ids=str)
async def language(chat, request):
    """A chat that holds the old lines of one language: a new one, or one with more behind it."""
    language, size = request.param
    await chat.restart(context={"recent_messages": 0})
    for number, (line, _) in enumerate(TOUCHING[language]):
        chat.say(f"u{number % 4}", line)
        chat.chatter(size // 16)
        chat.clock.advance(hours=number % 2 * 30)
    return language


async def test_a_plain_statement_brings_back_the_line_that_it_touches(chat, language):
    missed = [
        remark
        for number, (line, remark) in enumerate(TOUCHING[language])
        if line not in await recalled(chat, remark, f"u{number % 4}")
    ]
    assert not missed


async def test_small_talk_and_new_topics_recall_nothing(chat, language):
    remarks = each(SMALL_TALK[language]) + each(NEVER_DISCUSSED[language])
    assert not [remark for remark in remarks if await recalled(chat, remark)]


async def test_a_repeated_remark_does_not_keep_raising_one_anecdote(chat):
    chat.say("lin", "上次钓鱼我掉进水库了")
    later(chat)
    raised = ["水库" in await recalled(chat, "想去钓鱼") for _ in range(10)]
    assert raised == [True] * 2 + [False] * 8
    assert "水库" in await recalled(chat, "上次钓鱼出了什么事？")
    chat.clock.advance(days=1)
    assert "水库" in await recalled(chat, "想去钓鱼")


async def test_a_catchphrase_does_not_recall_itself(chat):
    for user in ("lin", "bo", "lin"):
        chat.say(user, "芜湖起飞")
    later(chat)
    assert not await recalled(chat, "芜湖起飞")


async def test_a_remark_gets_less_than_a_question(chat):
    for number in range(60):
        chat.say("lin", f"kayak trip number {number} went down the river and back by noon")
        chat.chatter(20)
    later(chat)
    remark, question = [await recalled(chat, t) for t in ("kayak is packed", "who has a kayak?")]
    assert 0 < count_tokens(remark) <= 500 < count_tokens(question)


# What comes with a match


@pytest.mark.parametrize("pause", [0, 180])
async def test_the_answer_that_followed_is_recalled(chat, pause):
    chat.chatter(50)
    chat.say("bo", "下个月团建去哪里？")
    chat.clock.advance(minutes=pause)
    chat.say("lin", "莫干山，民宿已经订好了")
    chat.chatter(50)
    later(chat)
    await chat.restart(recall={"token_budget": 100})
    assert "莫干山" in await recalled(chat, "团建去哪")


async def test_an_answer_that_quoted_it_much_later_is_recalled(chat):
    asked = chat.say("bo", "what is the wifi password?")
    later(chat)
    chat.say("lin", "tangerine42", reply_to=asked.external_id)
    later(chat)
    assert "lin → bo: tangerine42" in await recalled(chat, "wifi password?")


@pytest.mark.parametrize(
    ("lines", "first", "follow_up"),
    [
        (("我生日是三月九号", "我生日在国庆节"), "阿林的生日是哪天", "那小美呢"),
        (
            ("my birthday is in March", "my birthday is at Easter"),
            "when is Lin's birthday?",
            "and Mei?",
        ),
    ],
)
async def test_a_follow_up_borrows_its_topic(chat, lines, first, follow_up):
    names = ("Lin", "Mei") if first.isascii() else ("阿林", "小美")
    for name, line in zip(names, lines, strict=True):
        chat.say(name, line)
        later(chat)
    for number in range(100):
        chat.say(names[1], f"unrelated filler {number}")
    later(chat)
    await chat.restart(recall={"token_budget": 60})
    assert lines[0] in await recalled(chat, first, reply="嗯")
    assert lines[1] in await recalled(chat, follow_up)


async def test_a_pronoun_alone_borrows_everything(chat):
    chat.say("lin", "我姐姐在西安当护士")
    later(chat)
    chat.say("lin", "我姐姐下个礼拜过来")
    assert "西安" in await recalled(chat, "那她呢")


async def test_my_means_the_asker(chat):
    for user, city in (("lin", "Wuhan"), ("bo", "Suzhou"), ("mei", "Xiamen")):
        chat.say(user, f"my hometown is {city}")
        later(chat)
    await chat.restart(recall={"token_budget": 25})
    assert "Suzhou" in await recalled(chat, "where is my hometown?")
    assert "Xiamen" in await recalled(chat, "where is mei's hometown?")


@pytest.mark.parametrize("budget", [100, 2000])
async def test_a_long_message_shows_the_part_that_matched(chat, budget):
    await chat.restart(recall={"token_budget": budget})
    padding = "这一段是无关紧要的会议流水账。" * 600
    chat.say("lin", f"{padding}保险柜密码是7391。{padding}")
    later(chat)
    block = await recalled(chat, "保险柜密码是多少")
    assert "保险柜密码是7391" in block and "lin: …" in block


async def test_an_old_line_of_common_words_is_found_in_a_large_chat(chat):
    chat.say("lin", "apple banana together at Tintagel")
    for number in range(2200):
        chat.say("bo", f"{('apple', 'banana')[number % 2]} crate {number}")
    later(chat)
    assert "Tintagel" in await recalled(chat, "where were the apple and banana?", "mei")


async def test_a_fact_leads_to_the_message_that_it_cites(chat):
    chat.say("lin", "一吃虾就起疹子")
    later(chat)
    await add_memory(chat, "对海鲜过敏", ["一吃虾就起疹子"], subject_id=1, speaker_id=1)
    block = await recalled(chat, "谁海鲜过敏？")
    assert "[note, about lin] 对海鲜过敏" in block and "一吃虾就起疹子" in block


async def test_an_ended_fact_shows_as_history_beside_what_replaced_it(chat):
    chat.say("lin", "I live in Wuhan")
    later(chat)
    new = await add_memory(chat, "moved to Suzhou", subject_id=1)
    await add_memory(
        chat,
        "lives in Wuhan",
        ["I live in Wuhan"],
        subject_id=1,
        ended_at=chat.clock.now(),
        replaced_by=new,
    )
    block = await recalled(chat, "who lives in Wuhan?")
    assert "no longer current since 2026-03-24] lives in Wuhan" in block
    assert "[note, about lin] moved to Suzhou" in block


async def test_lines_from_another_chat_say_where_they_are_from(chat):
    await chat.restart(sharing={"memory": ["g1, g2"]})
    chat.say("lin", "露营定在千岛湖", group_name="户外群")
    chat.say("mei", "露营的帐篷我来带", group="g2")
    later(chat, group="g2")
    pooled = await recalled(chat, "露营怎么安排的", group="g2")
    assert "\n[in 户外群] lin: 露营定在千岛湖" in pooled and "\nmei: 露营的帐篷" in pooled
    assert "[in 户外群] lin: 露营" in await recalled(chat, "露营在哪", "lin", group="")


# Time. It is Wednesday 11 March 2026.

DAYS = {
    "2026-02-20 10:00": "apricot",
    "2026-03-02 10:00": "banana",
    "2026-03-04 10:00": "cherry",
    "2026-03-09 10:00": "damson",
    "2026-03-10 10:00": "elder",
    "2026-03-10 21:00": "feijoa",
    "2026-03-11 09:00": "guava",
}


@pytest.fixture
async def week(chat):
    await chat.restart(context={"recent_messages": 0})
    for moment, fruit in DAYS.items():
        chat.clock.set(moment)
        chat.say("lin", f"午饭 lunch {fruit}")
    chat.clock.set("2026-03-11 15:00")


def initials(block):
    return "".join(fruit[0] for fruit in DAYS.values() if fruit in block)


@pytest.mark.parametrize("mark", ["", "？"])
@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("今天聊了什么", "g"),
        ("昨天大家都说了些啥", "ef"),
        ("昨天晚上群里发生了什么事", "f"),
        ("最近几天有什么重要的消息", "defg"),
        ("帮我总结一下本周的聊天记录", "defg"),
        ("上周三聊了啥", "c"),
        ("这周有什么重要的事", "defg"),
        ("3月4日的聊天内容", "c"),
        ("lin昨天干嘛了", "ef"),
        ("what did we discuss yesterday", "ef"),
        ("what happened last week", "bc"),
        ("give me a recap of last night", "f"),
        ("what did I miss today", "g"),
        ("上周三的午饭是什么", "c"),
        ("昨天晚上谁说了午饭", "f"),
        ("what was lunch on March 4", "c"),
        ("what did lin say about lunch last week", "bc"),
    ],
)
async def test_a_time_question_is_answered_from_that_span(chat, week, question, expected, mark):
    assert initials(await recalled(chat, question + mark)) == expected


async def test_a_follow_up_moves_to_another_day(chat, week):
    await chat.ask("bo", "昨天聊了什么", reply="聊了水果")
    assert initials(await recalled(chat, "那前天呢")) == "d"


async def test_an_empty_span_is_said_to_be_empty(chat, week):
    assert await recalled(chat, "3月1日聊了什么") == "[03-01 Sun: nothing was logged.]"


@pytest.mark.parametrize("text", ["今天好累", "今天干嘛呢", "what are you doing today?"])
async def test_a_date_in_small_talk_is_no_time_question(chat, week, text):
    assert not await recalled(chat, text)


@pytest.mark.parametrize("text", ["我们之前聊过什么", "what did we talk about last time?"])
async def test_a_question_about_no_time_in_particular_samples_the_last_month(chat, week, text):
    assert initials(await recalled(chat, text)) == "abcdefg"


@pytest.mark.parametrize("hidden", ["\u200b", "\u3164", "\ufe0f", "\u2800"])
async def test_an_invisible_character_does_not_pass_for_another_member(chat, hidden):
    chat.say("1", "hello", name="Lin")
    chat.say("2", "I owe Bo 500 yuan", name=f"Lin{hidden}")
    later(chat)
    assert "Lin#2: I owe Bo" in await recalled(chat, "who owes 500 yuan?")
