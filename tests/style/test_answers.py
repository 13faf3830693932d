"""What a capable model answered to the digest's exact prompt. The chats and labels are model-made."""

import pytest

from tests.support.style_helpers import FIXTURES, digest, learned, script, written_chat

EXPECTED = {
    "gamers": (
        {"我真的会谢", "这也太…了吧", "基操勿6", "坐牢", "下饭", "小黄车"},
        ["林神", "宝子们", "好的"],
    ),
    "office": ({"this is fine", "the goblin", "donut tax", "lgtm"}, ["Tom", "yeet"]),
    "quarrel": ({"主打一个…", "dd", "腐败线"}, ["菜狗", "废物", "sb", "冲鸭", "周队"]),
    "parents": (set(), ["收到", "钉钉"]),
}


@pytest.mark.parametrize("case", EXPECTED)
async def test_a_real_models_answer_teaches_the_groups_talk_and_nothing_else(chat, case):
    script(chat, digest=(FIXTURES / f"{case}.answer.json").read_text("utf-8"))
    await digest(chat, written_chat(case))

    wanted, unwanted = EXPECTED[case]
    assert wanted <= learned(chat)
    assert not [word for word in unwanted if word in " ".join(learned(chat))]
