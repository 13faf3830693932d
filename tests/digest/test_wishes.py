"""Which of a person's wishes a new one replaces."""

import pytest

from tests.support.remembering import learn


@pytest.mark.parametrize(
    ("old", "new", "both_stand"),
    [
        ("叫我禾禾", "别叫我宝宝", True),
        ("别叫我宝宝", "叫我禾禾", True),
        ("别叫我宝宝", "不要叫我亲", True),
        ("叫我禾禾", "十一点喊我睡觉", True),
        ("叫我禾禾", "不要叫我多喝热水", True),
        ("call me Captain", "don't call me buddy", True),
        ("叫我禾禾", "叫我船长", False),
        ("叫我禾禾", "别叫我禾禾了", False),
        ("别叫我宝宝", "还是叫我宝宝吧", False),
        ("叫我禾禾", "别叫我宝宝，叫我船长", False),
        ("call me Captain", "stop calling me Captain", False),
    ],
)
async def test_a_wish_ends_only_one_that_it_contradicts(chat, old, new, both_stand):
    for wish in (old, new):
        await learn(chat, "lin", wish, wish, group="", kind="wish")
    people = (await chat.ask("lin", "在吗", group="")).people

    assert f'"{new}"' in people and (f'"{old}"' in people) == both_stand
