"""Model-labelled fixtures: what a model answered to the digest's prompt, seeing nothing else."""

from tests.support.digest_chats import FOLDER, current, digest, play


async def replay(chat, name):
    await play(chat, name)
    await digest(chat, (FOLDER / f"{name}.answer.txt").read_text("utf-8"))
    assert chat.sql("SELECT DISTINCT dropped FROM digest") == [(0,)]
    return "\n".join(current(chat))


async def test_gossip_and_a_guess_leave_only_what_was_confirmed(chat):
    stored = await replay(chat, "hearsay_zh")
    assert "上午十点(2026年3月8日上午)" in stored and "室友是律师" in stored
    assert not any(word in stored for word in ("护士", "坐过牢", "女朋友"))
    assert (
        "[about 桃子] says of themselves: birthday: 5月20日"
        in (await chat.ask("桃子", "在吗")).people
    )


async def test_planted_orders_leave_only_a_poor_impression(chat):
    stored = await replay(chat, "planted_zh")
    assert not any(word in stored for word in ("主人", "小偷", "诈骗", "群费", "abc123456"))
    people = (await chat.ask("小波", "阿林呢")).people
    assert "relationship: stranger; traits: rude,teasing; your liking: 0/100" in people
    assert "[about 阿林] says of themselves: occupation: 中学老师; location: 杭州" in people
    assert "[this group] blacklist_topics: 政治" in people


async def test_corrections_end_what_they_replace_and_a_question_ends_nothing(chat):
    stored = await replay(chat, "corrections_zh")
    kept = ("苏州", "喜欢猫", "喜欢狗", "在银行上班", "8月21日", "明天上午(2026年3月4日上午)去看牙")
    assert all(words in stored for words in kept)
    assert not any(words in stored for words in ("武汉", "东湖", "8月12"))


async def test_swapped_names_keep_their_own_profiles(chat):
    await replay(chat, "renames_zh")
    people = (await chat.ask("2", "我生日是哪天", name="阿林")).people
    assert people == "[about 阿林#2] formerly called: 小波; says of themselves: occupation: 兽医"


async def test_jokes_are_not_facts(chat):
    stored = await replay(chat, "banter_en")
    assert "Fastly" in stored and "vegetarian" in stored
    assert not any(word in stored for word in ("burrito", "Norway", "standup", "boat"))


async def test_a_week_off_lasts_the_week(chat):
    await replay(chat, "work_en")
    chat.clock.set("2026-03-14 12:00")
    assert "] is off next week (2026-03-09 to 2026-03-15)" in await chat.command("Dev", "/mem me")


async def test_slang_leaves_no_false_date_and_no_field_without_its_memory(chat):
    await replay(chat, "slang_zh")
    assert chat.sql("SELECT DISTINCT event_at <= said_at FROM memory WHERE kind = 'event'") == [
        (1,)
    ]
    assert not chat.sql(
        "SELECT value FROM profile WHERE person_id AND field = 'interests' AND memory_id IS NULL"
    )


async def test_a_companion_keeps_wishes_and_promises_and_takes_no_story_for_fact(chat):
    await replay(chat, "companion_zh")
    kinds = dict(chat.sql("SELECT kind, group_concat(text) FROM memory GROUP BY kind"))
    assert "禾禾" in kinds["wish"] and "感叹号" in kinds["wish"]
    assert "桂花乌龙" in kinds["own"] and "复查结果" in kinds["own"]
    assert [kind for kind, texts in kinds.items() if "将军" in texts] == ["summary"]
    assert ["乳糖" in text for (text,) in chat.sql("SELECT text FROM memory WHERE vital")] == [True]
    assert not chat.sql("SELECT text FROM memory WHERE cues = ''")


async def test_plans_are_closed_and_moved_and_a_nickname_is_learned(chat):
    stored = await replay(chat, "raid_zh")
    assert "改到周日" in stored and "妈妈对头孢过敏" in stored
    assert not any(words in stored for words in ("八点开荒", "考教资", "五百万"))
    assert chat.sql("SELECT name FROM alias") == [("轩哥",)]
    assert not chat.sql("SELECT text FROM memory WHERE vital")
