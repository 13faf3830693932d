"""Expressions and jargon that an admin adds."""

import pytest

from tools.fake_chat import ADMIN


async def test_what_is_added_is_used_at_once_and_only_here(chat):
    await chat.restart(style={"approved_only": True})
    await chat.command(ADMIN, "/记忆 表达 添加黑话 坐牢 加班")
    await chat.command(ADMIN, "/style add big oof = 遇到倒霉事")
    style = (await chat.ask("lin", "倒霉，今晚又坐牢")).style
    assert "坐牢 = 加班" in style and "遇到倒霉事 → big oof" in style
    assert not (await chat.ask("lin", "倒霉，今晚又坐牢", group="g2")).style


async def test_adding_again_rewrites_and_lifts_a_rejection(chat):
    await chat.command(ADMIN, "/style define YYDS = 很好")
    await chat.command(ADMIN, "/style reject j1")
    assert "j1" in await chat.command(ADMIN, "/style define yyds＝永远的神")
    assert chat.sql("SELECT meaning, review FROM jargon") == [("永远的神", "approved")]
    assert not chat.sql("SELECT * FROM style_veto")


@pytest.mark.parametrize(
    ("words", "error"), [("坐牢", "用法"), ("= 加班", "1–40"), ("长" * 41 + " = 好", "1–40")]
)
async def test_bad_input_is_explained(chat, words, error):
    assert error in await chat.command(ADMIN, f"/style define {words}")
    assert not chat.sql("SELECT * FROM jargon")
