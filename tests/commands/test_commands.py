"""Commands and settings in general."""

import random

import pytest

from modules import commands
from modules.core.settings import Settings, all_options, read_settings
from tools.fake_chat import ADMIN

ODD_WORDS = [
    "",
    "0",
    "-1",
    "9" * 40,
    "²",
    "１２",
    "#",
    "--",
    "%",
    "'",
    '"C++" OR (',
    "😀",
    "@x(1)",
    "x" * 5000,
]


async def test_help_names_all_five_families_and_hides_what_a_member_cannot_use(chat):
    text = await chat.command("lin", "/mem help")

    assert all(f"/{root} help" in text for root in commands.ROOTS)
    assert "/mem models" not in text
    assert "/mem models" in await chat.command(ADMIN, "/memory")


@pytest.mark.parametrize("command", commands.ALL, ids=lambda command: command.name)
async def test_every_command_answers_odd_arguments_and_guards_its_door(chat, command):
    chat.say("lin", "你好")
    for word in ODD_WORDS:
        for group in ("g1", ""):
            assert await chat.command(ADMIN, f"/{command.name} {word}", group=group)
    assert ("只有 AstrBot 管理员" in await chat.command("lin", f"/{command.name}")) == command.admin


async def test_replies_follow_the_language_setting(chat):
    await chat.restart(general={"language": "en"})

    assert await chat.command("lin", "/mem list") == "There are no memories yet."


async def test_a_bad_setting_is_named_and_gives_way_to_its_default(chat, caplog):
    await chat.restart(recall={"token_budget": -5})

    assert chat.env.settings.recall.token_budget == 2000
    assert "recall.token_budget" in caplog.text
    assert "recall.token_budget 不能是 -5" in await chat.command("lin", "/mem stat")


def test_any_value_is_either_used_or_named():
    rng = random.Random(1)
    values = [True, -1, 0, 1.5, 10**12, float("nan"), "", "zh", "很多", [], [1, " 2 "], {}]
    for path in rng.choices(list(all_options()), k=500):
        group, name = path.split(".")
        settings, problems = read_settings({group: {name: rng.choice(values)}})

        assert type(getattr(getattr(settings, group), name)) is type(all_options()[path].default)
        assert not problems or (list(problems) == [path] and settings == Settings())


def test_every_default_is_allowed():
    assert all(option.read(option.default) == option.default for option in all_options().values())


async def test_an_admin_chooses_the_background_model(chat):
    assert "embed" in await chat.command(ADMIN, "/mem models")
    assert "没有叫 embed" in await chat.command(ADMIN, "/mem model embed")
    await chat.command(ADMIN, "/mem model chat")
    await chat.restart()

    assert "✓ chat" in await chat.command(ADMIN, "/mem models")
