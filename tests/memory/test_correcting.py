"""A correction reaches all that stated the old version, and nothing else."""

import pytest

from modules.memory import rewording
from tests.support.digest_chats import current, digest, fact, field
from tests.support.life import known, lives_in_wuhan, profile, tool, withheld
from tools.fake_chat import ADMIN


async def by_tool(chat, number, text, said="", **more):
    """The speaker and the bot both repeat the old version."""
    ((old,),) = chat.sql("SELECT text FROM memory WHERE id = ?", number)
    city = old.removeprefix("住在")
    said, reply = said or f"不是{city}，你记错了", f"抱歉，不是{city}，已经改好了"
    arguments = {"memory_id": number, "correction": text, **more}
    return await tool(chat, "阿林", said, "correct_memory", reply=reply, **arguments)


async def by_command(chat, number, text):
    return await chat.command("阿林", f"/记忆 修改 {number} {text}")


async def by_page(chat, number, text):
    return await chat.app.page.call("memory/correct", memory_id=number, text=text)


async def by_profile(chat, number, text):
    ((row,),) = chat.sql("SELECT id FROM profile WHERE memory_id = ?", number)
    value = text.removeprefix("住在")
    await chat.app.page.call(
        "profile/set", chat=1, person=1, field="location", value=value, old=row
    )


def newest(chat):
    return chat.sql("SELECT max(id) FROM memory")[0][0]


@pytest.mark.parametrize("correct", [by_tool, by_command, by_page, by_profile])
async def test_only_the_last_version_is_given_and_it_keeps_its_place(chat, correct):
    number = await lives_in_wuhan(chat)
    await chat.ask("小波", "阿林家在哪个城市", "武汉呀")
    await correct(chat, number, "住在芜湖")
    await correct(chat, newest(chat), "住在苏州")

    shown = await known(chat, "阿林", "阿林住在哪")
    assert "苏州" in shown and "武汉" not in shown and "芜湖" not in shown
    assert "苏州" in await chat.command("小波", "/mem search 城市")
    assert "苏州" in await chat.tool(chat.say("小波", "查"), "search_knowledge_graph", query="苏州")
    assert profile(chat) == ["苏州"]
    assert chat.sql("SELECT subject_id, cues FROM memory WHERE text = '住在苏州'") == [
        (1, "寄快递")
    ]

    await chat.app.page.call("memory/erase", memory_id=newest(chat))
    shown = await known(chat, "阿林", "阿林住在哪")
    assert not any(city in shown for city in ("武汉", "芜湖", "苏州")) and profile(chat) == []


async def test_no_background_model_is_given_the_old_version(chat):
    number = await lives_in_wuhan(chat)
    chat.say("阿林", "我住武汉好几年了")
    await by_tool(chat, number, "住在苏州，不是武汉")
    chat.host.calls.clear()
    chat.say("小波", "周末出去玩吧")
    for _ in range(3):
        await chat.settle(days=1)
    assert chat.host.calls and not any("武汉" in call.prompt for call in chat.host.calls)
    assert "住在苏州" in current(chat)


async def test_lines_that_only_share_the_word_stay(chat):
    number = await lives_in_wuhan(chat)
    chat.say("阿林", "我姐住在武汉")
    chat.say("小波", "我也住在武汉")
    await chat.ask("阿林", "武汉天气怎么样", "武汉今天下雨")
    await by_tool(chat, number, "住在苏州", said="记错啦，是苏州")
    await chat.settle()
    assert withheld(chat) == ["我住在武汉", "武汉是个好地方", "抱歉，不是武汉，已经改好了"]


@pytest.mark.parametrize(
    ("said", "more"), [("我搬到苏州了", {}), ("现在是苏州", {"changed": True})]
)
async def test_a_change_only_ends_the_old_version(chat, said, more):
    number = await lives_in_wuhan(chat)
    await by_tool(chat, number, "住在苏州", said=said, **more)
    await chat.settle()
    assert withheld(chat) == chat.host.removed_turns == [] and profile(chat) == ["苏州"]
    assert "已过时" in await chat.command("阿林", "/mem search 武汉")


async def test_a_claims_lines_go_only_at_an_admins_word(chat):
    chat.say("小波", "阿林是湖南人，爱吃折耳根")
    chat.say("阿林", "在呢")
    await digest(chat, {"facts": [fact("u2", "是湖南人", 1), fact("u2", "爱吃折耳根", 1)]})

    assert "别人说的 1 条原话还在" in await chat.command("阿林", "/mem edit 1 是湖北人")
    assert withheld(chat) == []
    await chat.command(ADMIN, "/mem edit 2 爱吃香菜", group="")
    assert withheld(chat) == ["阿林是湖南人，爱吃折耳根"]


async def test_an_edit_that_changes_nothing_leaves_a_claim_a_claim(chat):
    chat.say("阿林", "在呢")
    await tool(chat, "小波", "记一下", "save_memory", content="欠我五十块", about="阿林")
    before = chat.sql("SELECT * FROM memory")
    assert await by_page(chat, 1, " 欠我五十块 ") == 1
    assert chat.sql("SELECT * FROM memory") == before and withheld(chat) == []


async def test_an_expired_plan_is_current_once_edited(chat):
    await tool(chat, "阿林", "记一下", "save_memory", content="明天去看牙")
    chat.clock.advance(days=10)
    await by_page(chat, 1, "要去看眼科")
    assert "要去看眼科" in await chat.command("阿林", "/mem list")


async def test_a_second_memory_that_says_the_same_is_wrong_too(chat):
    number = await lives_in_wuhan(chat)
    await tool(chat, "阿林", "记一下", "save_memory", content="阿林目前住在武汉")
    await tool(chat, "阿林", "这个也记", "save_memory", content="在武汉读的大学")
    await by_command(chat, number, "住在苏州")
    assert [text for text in current(chat) if "说" not in text] == ["在武汉读的大学", "住在苏州"]


async def test_the_profile_follows_whichever_copy_is_corrected(chat):
    await lives_in_wuhan(chat)
    await chat.command("阿林", "/mem add 我住在武汉")
    await by_command(chat, newest(chat), "我住在苏州")
    assert profile(chat) == ["苏州"]


async def test_an_imported_value_follows_the_memory_that_states_it(chat):
    for text in ("我住在武汉", "我在长沙读的大学", "我老家在长沙"):
        await chat.command("阿林", f"/mem add {text}")
    chat.say("阿林", "在")
    await chat.settle()
    for pair in (("location", "武汉"), ("老家", "长沙")):
        columns = "chat_id, person_id, source, field, value"
        chat.sql(f"INSERT INTO profile ({columns}) VALUES (1, 1, 'iris', ?, ?)", *pair)
    await by_command(chat, 1, "我住在苏州")
    await by_command(chat, 2, "我在西安读的大学")
    assert sorted(profile(chat)) == ["苏州", "长沙"]


async def test_editing_an_episode_keeps_its_lines_and_goes_with_them(chat):
    line = chat.say("阿林", "周六去爬香山")
    await digest(chat, {"episodes": [{"lines": "1", "text": "阿林想去爬泰山。"}]})
    await by_page(chat, 1, "阿林想去爬香山。")
    shown = await known(chat, "小波", "阿林想爬什么山")
    assert "想去爬香山" in shown and "周六去爬香山" in shown and "泰山" not in shown
    chat.app.retract(line)
    await chat.settle()
    assert current(chat) == []


async def test_editing_a_value_that_no_memory_states_withholds_its_line(chat):
    await chat.ask("阿林", "我是兽医", "兽医很辛苦吧")
    await digest(chat, {"profiles": [field("u1", "occupation", "兽医", 1)]})
    await chat.app.page.call(
        "profile/set", chat=1, person=1, field="occupation", value="牙医", old=1
    )
    shown = await known(chat, "阿林", "我的职业")
    assert "牙医" in shown and "兽医" not in shown


async def test_a_member_may_still_change_what_an_admin_mended_of_theirs(chat):
    await by_page(chat, await lives_in_wuhan(chat), "住在苏州")
    chat.say("阿林", "我搬到南京了")
    await digest(chat, {"facts": [fact("u1", "住在南京", 1, replaces=f"m{newest(chat)}")]})
    assert "住在苏州" not in current(chat)


@pytest.mark.parametrize(
    ("value", "old", "new", "followed"),
    [
        ("武汉", "住在武汉", "阿林现在住在苏州园区。", "苏州园区"),
        ("武汉", "住在武汉", "其实是苏州", "苏州"),
        ("湖北武汉", "在武汉生活", "在苏州生活", "苏州"),
        ("花生", "对花生过敏", "对芒果过敏，很严重", "芒果"),
        ("花生", "对花生过敏", "对花生不过敏", ""),
        ("花生", "对花生过敏", "对花生严重过敏", "花生"),
        ("猫", "喜欢猫", "讨厌猫", ""),
        ("香菜", "不吃香菜", "不吃芹菜", "芹菜"),
        ("nurse", "works as a nurse in Leeds", "works as an ICU doctor in Leeds", "ICU doctor"),
        ("Leeds", "works as a nurse in Leeds", "works as a doctor in Leeds", "Leeds"),
        ("2 May", "birthday is 2 May", "Her birthday is 12 June.", "12 June"),
        ("2 May", "birthday is 2 May", "birthday is 12 May", "12 May"),
    ],
)
def test_a_value_is_followed_into_the_correction(value, old, new, followed):
    assert rewording.follow(value, old, new) == followed


@pytest.mark.parametrize("correct", [by_tool, by_command, by_page, by_profile])
async def test_the_old_version_leaves_the_hosts_history(chat, correct):
    await chat.ask("阿林", "周末想去学陶艺", "好呀")
    await digest(chat, {})
    await correct(chat, await lives_in_wuhan(chat), "住在苏州")
    await chat.settle()
    ((*where, texts),) = chat.host.removed_turns
    assert where == ["qq", "group", "g1"] and "我住在武汉" in texts
    assert all("武汉" in text for text in texts)
