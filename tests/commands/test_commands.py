"""Commands and settings in general."""

import random

import pytest

from modules import commands
from modules.commands import spelling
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


# Written out, so that opening a command to members fails a test.
MEMBERS_MAY = {
    *("mem list", "mem me", "mem recent", "mem search", "mem why", "mem stat", "mem images"),
    *("mem add", "mem edit", "mem forget", "mem restore", "mem share"),
    *("mem alias", "mem unalias"),
    *("mem recap", "mem report", "mem plans", "mem top", "mem links"),
    *("mem erase", "mem optout", "mem optin", "mem checkin"),
    *("iris_mem profile show", "iris_mem profile group", "osn check"),
    *("iris_mem l1 stats", "iris_mem l2 stats", "iris_mem l3 stats"),
    *("iris_mem l1 clear", "iris_mem l2 clear", "iris_mem l3 clear"),
    *("iris_mem profile reset", "iris_mem all clear"),
    *("style list", "style jargon", "style stats"),
}


async def test_members_may_use_only_these_commands_however_they_are_spelled(chat):
    for spell in (str, spelling.in_chinese):
        answers = {c.name: await chat.command("lin", f"/{spell(c.name)}") for c in commands.ALL}
        refused = {name for name, answer in answers.items() if "只有 AstrBot 管理员能用" in answer}

        assert answers.keys() - refused == MEMBERS_MAY & answers.keys()
        await chat.command("lin", "/mem optin")


async def test_help_is_one_screen_of_what_the_caller_may_do(chat):
    member, admin = await chat.command("lin", "/记忆"), await chat.command(ADMIN, "/memory help")

    assert len(member.splitlines()) < len(admin.splitlines()) <= 13
    assert "/记忆 搜索 <关键词>" in member and "体检" not in member and "/记忆 体检" in admin
    everything = await chat.command("lin", "/记忆 帮助 全部")
    assert "/记忆 停止记录" in everything and "/osn help" in everything and "主动" not in everything
    assert "/记忆 主动 开启" in await chat.command(ADMIN, "/记忆 主动")


def test_every_verb_has_a_chinese_name_that_leads_back_to_it():
    for command in commands.ALL:
        if command.name.startswith(("mem ", "iris_reply ", "style ")):
            assert commands.find(f"记忆 {spelling.VERBS[command.name]}") is command


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [
        ("/mem serach 猫", "/记忆 搜索"),
        ("/记忆 忘记 3", "/记忆 忘掉"),
        ("/记忆 表达 黑化", "/记忆 表达 黑话"),
        ("/iris_mem l2 stat", "/iris_mem l2 stats"),
        ("/mem zzzz", "/记忆 帮助"),
    ],
)
async def test_a_typo_gets_the_nearest_command(chat, typed, nearest):
    answer = await chat.command("lin", typed)

    assert nearest in answer and len(answer.splitlines()) <= 2


async def test_a_confirmation_may_be_given_in_chinese_and_is_otherwise_a_word(chat):
    chat.say("lin", "订单已经确认")

    assert "订单已经确认" in await chat.command("lin", "/记忆 搜索 确认")
    await chat.command("lin", "/记忆 清除 确认")
    assert not chat.sql("SELECT 1 FROM message")


@pytest.mark.parametrize(
    ("text", "is_one"),
    [("记忆 列表", True), ("记忆 真奇妙", False), ("日报 怎么写", False), ("", False)],
)
def test_without_a_slash_only_a_whole_command_counts(text, is_one):
    assert commands.is_command(text, prefixed=False) == is_one


@pytest.mark.slow
@pytest.mark.parametrize("command", commands.ALL, ids=lambda command: command.name)
async def test_every_command_answers_odd_arguments(chat, command):
    chat.say("lin", "你好")
    for word in ODD_WORDS:
        chat.clock.advance(minutes=1)  # some are answered once a minute
        for group in ("g1", ""):
            assert await chat.command(ADMIN, f"/{command.name} {word}", group=group)


async def test_replies_follow_the_language_setting(chat):
    await chat.restart(general={"language": "en"})

    assert await chat.command("lin", "/mem list") == "There are no memories yet."


async def test_a_bad_setting_is_named_and_gives_way_to_its_default(chat, caplog):
    await chat.restart(recall={"token_budget": -5})

    assert chat.env.settings.recall.token_budget == 2000
    assert "回忆最多占多少 token" in caplog.text
    assert "“回忆最多占多少 token”不能是“-5”" in await chat.command("lin", "/mem stat")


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
