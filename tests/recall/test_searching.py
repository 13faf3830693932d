"""A search by hand says whether it found the words, only something near, or nothing."""

import pytest

NEAR, NOTHING = "没有完全对得上的，最接近的是：", "没有找到。"
LINES = ["我表哥是男护士", "坐过山车吐了一路", "把旧电脑卖了", "预产期十月底", "头有点疼，先睡了"]


@pytest.fixture
async def chat(chat):
    for line in LINES:
        chat.say("阿林", line)
        chat.chatter(12)
    return chat


@pytest.mark.parametrize("words", ["护照", "火山", "产品经理", "passport"])
async def test_a_stray_character_is_no_match(chat, words):
    assert await chat.command("小波", f"/mem search {words}") == NOTHING
    asking = chat.say("小波", "查一下", to_bot=True)
    assert await chat.tool(asking, "search_memory", query=words) == "Nothing found."


@pytest.mark.parametrize(("words", "line"), [("护士", 0), ("过山车", 1), ("十月", 3), ("有点", 4)])
async def test_the_line_with_the_words_comes_first(chat, words, line):
    answer = await chat.command("小波", f"/mem search {words}")
    assert answer.splitlines()[0] == f"2026-03-04 阿林: {LINES[line]}"


@pytest.mark.parametrize(("words", "line"), [("电脑坏掉", 2), ("头疼欲裂", 4)])
async def test_a_partial_match_is_called_one(chat, words, line):
    answer = await chat.command("小波", f"/mem search {words}")
    assert answer.splitlines()[:2] == [NEAR, f"2026-03-04 阿林: {LINES[line]}"]


async def test_plain_words_reach_no_other_chat_and_nothing_forgotten(chat):
    assert await chat.command("小波", "/mem search 十月", group="g2") == NOTHING
    assert await chat.command("小波", "/mem search 十月", group="") == NOTHING
    await chat.command("阿林", "/mem forget 预产期")
    assert await chat.command("小波", "/mem search 十月") == NOTHING


async def test_a_word_that_was_said_brings_its_answer_and_stray_lines_are_set_apart(chat):
    chat.say("阿林", "系统今晚维护")
    chat.say("阿林", "谁认识护士？")
    chat.say("老周", "我邻居就是")
    chat.say("老周", "明天降温")
    answer = await chat.command("小波", "/mem search 护士")
    exact, near = answer.split("\n可能有关的：\n")
    assert len(near.splitlines()) == 3
    said = {line.partition(": ")[2] for line in exact.splitlines()}
    assert said == {LINES[0], "谁认识护士？", "我邻居就是"}
