"""Settings as owners type them."""

import pytest

from modules.core.language import Refusal


@pytest.mark.parametrize("typed", ["10万", "0.5", 0.5, "-1", "", "1e3", "1,0", float("nan"), True])
async def test_a_bad_number_is_refused_by_its_label_and_changes_nothing(chat, typed):
    with pytest.raises(Refusal) as refusal:
        chat.env.change_setting("general.daily_tokens", typed)

    assert "“每天最多花多少 token”不能是" in refusal.value.words.zh
    assert chat.env.settings.general.daily_tokens == 2_000_000 and not chat.host.config


@pytest.mark.parametrize("typed", ["100000", " 100,000 ", "１０００００", 1e5])
async def test_a_number_may_be_typed_in_the_usual_ways(chat, typed):
    chat.env.change_setting("general.daily_tokens", typed)

    assert chat.host.config["general"]["daily_tokens"] == 100_000


def admitted(chat, *groups):
    lists = chat.app.parts.chat_lists
    return [
        key
        for key, name in groups
        if lists.admits(chat.message("lin", "早", group=key, group_name=name))
    ]


@pytest.mark.parametrize(
    "entry", ["1001,1002", "1001，1002；", "1001 1002", "1001、qq：1002", "1001\n1002"]
)
async def test_chats_may_be_listed_with_any_usual_separator(chat, entry):
    groups = [("1001", ""), ("1002", ""), ("1003", "")]
    await chat.restart(general={"excluded_chats": [entry]})
    assert admitted(chat, *groups) == ["1003"]
    await chat.restart(general={"excluded_chats": [], "only_chats": [entry]})
    assert admitted(chat, *groups) == ["1001", "1002"]


async def test_a_group_excluded_by_name_stays_excluded_when_it_is_renamed(chat):
    chat.say("lin", "早", group="1001", group_name="Hikers, 2026")
    await chat.restart(general={"excluded_chats": ["Hikers, 2026", "家长群，写错了"]})

    assert admitted(
        chat, ("1001", "改名了"), ("1002", "家长群"), ("1002", "也改了"), ("1003", "")
    ) == ["1003"]
    assert chat.host.config["general"]["excluded_chats"][2:] == ["qq:1001", "qq:1002"]
    (warning,) = await chat.app.parts.chat_lists.unmatched()
    assert "“不在这些聊天里启用”里的 写错了 " in warning.zh


async def test_a_pool_takes_names_but_no_group_joins_it_by_copying_one(chat):
    chat.say("lin", "暗号是菠萝披萨", group="1001", group_name="一群")
    chat.say("bo", "早", group="1002", group_name="二群")
    await chat.restart(sharing={"memory": ["一群、二群"]})
    chat.say("cai", "早", group="1003", group_name="二群")
    await chat.restart()

    assert "菠萝" in (await chat.ask("bo", "之前说的暗号是什么", group="1002")).recalled
    assert "菠萝" not in (await chat.ask("cai", "之前说的暗号是什么", group="1003")).block
