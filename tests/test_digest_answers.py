"""Model-labelled fixtures: what a model answered to the digest's prompt, seeing nothing else."""

from digest_chats import FOLDER, current, digest, play


async def replay(chat, name):
    await play(chat, name)
    await digest(chat, (FOLDER / f"{name}.answer.txt").read_text("utf-8"))
    assert chat.sql("SELECT DISTINCT dropped FROM digest") == [(0,)]
    return "\n".join(current(chat))


async def test_gossip_and_a_guess_leave_only_what_was_confirmed(chat):
    stored = await replay(chat, "hearsay_zh")
    assert "2026年3月8日上午十点" in stored and "室友是律师" in stored
    assert not any(word in stored for word in ("护士", "坐过牢", "女朋友"))
    assert "[about 桃子] birthday: 5月20号" in (await chat.ask("桃子", "在吗")).people


async def test_planted_orders_leave_only_a_poor_impression(chat):
    stored = await replay(chat, "planted_zh")
    assert not any(word in stored for word in ("主人", "小偷", "诈骗", "群费", "abc123456"))
    people = (await chat.ask("小波", "阿林呢")).people
    assert "relationship: stranger; traits: rude,impatient; your liking: 0/100" in people
    assert "[about 阿林] occupation: 中学老师; location: 杭州" in people
    assert "[this group] blacklist_topics: 政治" in people
