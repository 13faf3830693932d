"""Whom a name means, and whom a line mentions."""

import random

import pytest

from modules.core import roll
from modules.core.language import Refusal
from modules.core.names import Names, add_alias
from modules.core.text.terms import terms
from modules.core.visibility import Viewer

CARDS = {
    "1": "研二-李思远",
    "2": "研二-王一帆",
    "3": "今天吃什么",
    "4": "火锅",
    "5": "小明",
    "6": "小明",
    "7": "Kate Green | Design",
    "8": "陳雅婷(產品)",
    "9": "🍊柚子🍊",
}


@pytest.fixture
async def names(chat):
    for user, card in CARDS.items():
        chat.say(user, "早", name=card)
    await chat.app.catch_up()
    await chat.env.db.write(None, add_alias, 1, 2, "老王", source="manual", at=0)
    return await chat.env.db.read(Viewer(1), Names)


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("思远最近在忙啥", {1}),
        ("李思远和老王谁高", {1, 2}),
        ("研二的课多吗", set()),
        ("今天吃什么", set()),
        ("周末去吃火锅吗", set()),
        ("@火锅 在吗", {4}),
        ("火锅昨天说了什么", {4}),
        ("小明呢", {5, 6}),
        ("is kate's design green?", {7}),
        ("the design is green", set()),
        ("雅婷是做产品的吗", {8}),
        ("这个产品不行", set()),
        ("柚子的猫", {9}),
    ],
)
def test_people_are_found_by_what_they_are_called(names, text, people):
    assert names.named_in(text) == people


def test_a_word_finds_one_person_or_says_why_not(names):
    assert [names.find(word) for word in ("老王", "@火锅", "小明#6", "5", "陈雅婷")] == [
        2,
        4,
        6,
        5,
        8,
    ]
    with pytest.raises(Refusal, match="小明#5, 小明#6"):
        names.find("小明")
    with pytest.raises(Refusal, match="Nobody"):
        names.find("研二")


@pytest.mark.parametrize(
    ("alias", "cause"), [("大家", "everyday"), ("思远", "Someone else"), ("王", "2–12")]
)
async def test_an_alias_cannot_be_an_everyday_word_or_anothers_name(chat, names, alias, cause):
    with pytest.raises(Refusal, match=cause):
        await chat.env.db.write(None, add_alias, 1, 2, alias, source="manual", at=0)


async def test_an_alias_stays_in_its_chat_and_a_hand_edit_is_seen(chat, names):
    await chat.ask("2", "你好", group="")
    chat.sql("UPDATE member SET name = '阿橘' WHERE person_id = 9")

    assert not (await chat.env.db.read(Viewer(2), Names)).named_in("老王")
    assert (await chat.env.db.read(Viewer(1), Names)).named_in("阿橘和柚子") == {9}


async def mentioned(chat):
    await chat.app.catch_up()
    return chat.sql(
        "SELECT m.text, p.external_id FROM mention JOIN message m ON m.id = item_id"
        " JOIN person p ON p.id = mention.person_id WHERE item = 'message' ORDER BY m.id"
    )


async def test_a_name_mentions_whoever_bore_it_last(chat):
    chat.say("1", "早", name="阿林")
    chat.say("3", "阿林一号")
    chat.say("1", "改名了", name="月亮船")
    chat.say("3", "还有人叫阿林吗")
    chat.say("2", "我来", name="阿林")
    chat.say("3", "阿林二号")
    chat.say("3", "看这里", mentions=("1",))

    assert await mentioned(chat) == [
        ("阿林一号", "1"),
        ("还有人叫阿林吗", "1"),
        ("阿林二号", "2"),
        ("看这里", "1"),
    ]


@pytest.mark.parametrize("taken", ["大家", "团建", "灯塔计划", "老周"])
async def test_renaming_to_a_word_or_to_another_member_earns_no_mentions(chat, taken):
    chat.say("1", "早", name="老周")
    chat.say("2", f"关于{taken}的事", name="潜水员")
    chat.say("2", "改个名", name=taken)
    chat.say("3", f"再说说{taken}")

    assert "2" not in {user for _, user in await mentioned(chat)}


def test_spellings_match_and_signs_tell_languages_apart():
    assert terms("臺北 過敏") == terms("台北 过敏")
    assert len({*terms("C"), *terms("c#"), *terms("C++"), *terms("Ｃ＋＋")}) == 3


@pytest.mark.parametrize("seed", range(3))
async def test_names_that_are_kept_up_to_date_equal_those_read_afresh(chat, seed):
    rng = random.Random(seed)
    for step in range(40):
        chat.say(rng.choice("12345"), "早", name=rng.choice([*CARDS.values(), "李思远"]))
        await chat.app.catch_up()
        if step % 5 == 4:
            chat.sql(
                f"INSERT OR IGNORE INTO alias (chat_id, person_id, name) VALUES (1, 1, '老{'王李'[step % 2]}')"
            )
        if step % 13 == 12:
            chat.sql(f"DELETE FROM member WHERE person_id = {rng.randint(1, 5)}")
        kept = await chat.env.db.read(None, roll.of_chat, 1)
        assert kept == await chat.env.db.read(None, roll._read, 1, known=roll.Roll())
