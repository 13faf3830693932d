"""Chinese replies hold none of the marks and codes that the model and the file go by."""

import re

import pytest

from modules import commands
from modules.admin import wording
from modules.core import jobs
from modules.memory.graph import LABELS
from tools.fake_chat import ADMIN


@pytest.mark.parametrize(
    ("columns", "chinese", "english"),
    [
        ({}, "[me], about x", "[note] [me], about x"),
        (
            {"subject_id": 1, "speaker_id": 2},
            "[关于阿林，Bo说的] [me]",
            "[note, about 阿林, claimed by Bo] [me]",
        ),
        ({"kind": "summary"}, "[摘要] [me]", "[summary] [me]"),
        (
            {"kind": "pattern", "ended_at": 1767312000},
            "[推测，2026-01-02 起已过时] [me]",
            "[inferred, no longer current since 2026-01-02] [me]",
        ),
    ],
)
async def test_marks_are_translated_and_what_was_said_is_not(chat, columns, chinese, english):
    chat.say("1", "早", name="阿林", group_name="爬山群")
    chat.say("2", "早", name="Bo")
    await chat.app.catch_up()
    row = {"chat_id": 1, "text": "[me], about x lychee"} | columns
    chat.sql(
        f"INSERT INTO memory ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values()
    )

    assert f" [爬山群] {chinese}" in await chat.command(ADMIN, "/mem search lychee", group="")
    await chat.restart(general={"language": "en"})
    assert f" [in 爬山群] {english}" in await chat.command(ADMIN, "/mem search lychee", group="")


async def test_every_job_and_label_has_a_chinese_name(chat):
    codes = [*chat.env.jobs._handlers, *LABELS]

    assert not [code for code in codes if wording.name(chat.env, code).isascii()]


async def test_help_names_arguments_in_chinese(chat):
    text = "".join([await chat.command(ADMIN, f"/{root} help all") for root in commands.ROOTS])
    words = set(re.findall(r"(?<![-\w])[a-z]+", " ".join(re.findall(r"[<\[].*?[>\]]", text))))

    assert words == {"show", "learn", "selection", "check", "style"}  # typed as they are
    assert "/记忆 列表 [条数]" in await chat.command("lin", "/mem list 很多")
    assert "10 分钟" in await chat.command(ADMIN, "/iris_reply cooldown 10分钟")


async def test_a_group_is_told_a_faults_cause_but_not_its_text(chat):
    await chat.env.db.write(None, jobs.note_fault, "digest", 0, "Error code: 401 for 秘密")
    text = await chat.command("lin", "/mem stat")

    assert "整理聊天" in text and "密钥或余额有问题" in text and "秘密" not in text
