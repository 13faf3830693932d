"""Cues for memories that have none, and what the dream must leave alone."""

import re

from modules.dream.cueing import INSTRUCTIONS
from tests.support.digest_chats import current
from tests.support.dreaming import CASES, answer_with, dream_calls, lay_out, remember


async def dream(chat):
    return await chat.command("admin", "/mem dream")


def cue_calls(chat):
    return [call for call in chat.host.calls if call.system == INSTRUCTIONS]


def cue_all_but_tea(call):
    if "FORBIDDEN" in call.prompt:
        return RuntimeError("Content Exists Risk")
    notes = re.findall(r"^(\d+) (.*)$", call.prompt, re.M) if call.system == INSTRUCTIONS else []
    return {"notes": [{"note": n, "cues": "晚饭, 外卖"} for n, text in notes if "茶" not in text]}


async def test_memories_without_cues_get_them_once(chat):
    for text in ("对花生过敏", "爱喝茶", "FORBIDDEN"):
        await remember(chat, "lin", text, cues="", source="manual")
    await remember(chat, "lin", "养了猫", cues="宠物")
    chat.host.model = cue_all_but_tea

    assert "补上联想词: 1" in await dream(chat)
    rows = chat.sql("SELECT cues, vital, instr(topics, 'food') > 0 FROM memory ORDER BY id")
    assert rows[0] == ("晚饭 外卖", 1, 1) and [row[0] for row in rows[1:]] == ["", "", "宠物"]
    calls = len(chat.host.calls)
    await dream(chat)
    assert len(chat.host.calls) == calls and "养了猫" not in cue_calls(chat)[0].prompt


async def test_a_large_import_is_cued_over_several_nights_within_the_budget(chat):
    await remember(chat, "lin", "爱吃面")
    chat.sql(
        """WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
           INSERT INTO memory (chat_id, text, said_at) SELECT 1, '第' || i || '家店的招牌菜是红烧狮子头', ? FROM n""",
        chat.clock.now(),
    )
    chat.host.model = cue_all_but_tea
    assert "留到下一次" in await dream(chat)
    assert cue_calls(chat) and chat.sql("SELECT sum(input_tokens) FROM spending")[0][0] <= 6000


async def test_wishes_and_the_bots_words_are_neither_reviewed_nor_faded(chat):
    await remember(chat, "lin", "叫我阿林", kind="wish", confidence=0.1)
    await remember(chat, "lin", "答应讲故事", None, kind="own", confidence=0.1)
    await dream(chat)
    assert not dream_calls(chat)

    await remember(chat, "lin", "有哮喘", vital=1, confidence=0.1)
    await remember(chat, None, "群费每月十元", from_admin=1, confidence=0.1)
    await remember(chat, "lin", "路过了书店", kind="event", confidence=0.1)
    chat.clock.advance(days=700)
    await dream(chat)
    faded = chat.sql("SELECT text, archived_as FROM memory WHERE archived_at")
    assert faded == [("路过了书店", "unused")]


async def test_no_verdict_loses_an_allergy_or_an_admins_note(chat):
    texts = ("对花生过敏", "对虾过敏", "不爱吃花生", "搬到了苏州")
    for text in texts:
        await remember(chat, "lin", text, vital="过敏" in text)
    await remember(chat, "lin", "是本群的财务", None, from_admin=1)
    await remember(chat, "lin", "不是本群的财务")
    kept = current(chat)
    pairs = [("对花生过敏", other) for other in texts[1:]] + [("是本群的财务", "不是本群的财务")]
    answer_with(
        chat,
        lambda n: {
            "repeats": [{"keep": n(later), "drop": [n(old)]} for old, later in pairs],
            "outdated": [{"old": n(old), "by": n(new)} for old, new in pairs if "不爱" not in new],
        },
    )
    await dream(chat)
    assert current(chat) == kept and dream_calls(chat)


async def test_a_plan_is_closed_by_news_of_it_and_not_by_its_date_alone(chat):
    tomorrow = chat.clock.now() + 86400
    await remember(chat, "lin", "去面试", kind="plan", event_at=tomorrow, expires_at=tomorrow + 1)
    await remember(chat, "lin", "打算拔智齿", kind="plan")
    chat.clock.advance(days=2)
    await remember(chat, "lin", "拔完智齿了", kind="event")
    answer_with(chat, lambda n: [{"old": n("打算拔智齿"), "by": n("拔完智齿了")}])
    await dream(chat)
    assert chat.sql("SELECT text FROM memory WHERE ended_at") == [("打算拔智齿",)]


async def test_a_real_models_cues_are_stored_with_their_memories(chat):
    await lay_out(chat, "zh_plans")
    chat.sql("UPDATE memory SET cues = ''")
    chat.host.answers += ["{}", (CASES / "zh_plans.cues").read_text("utf-8")]
    await dream(chat)
    topics = dict(chat.sql("SELECT text, topics FROM memory WHERE cues <> ''"))
    assert len(topics) == 9
    assert "food" in topics["对芒果过敏"] and "travel" in topics["想找时间去趟敦煌"]
