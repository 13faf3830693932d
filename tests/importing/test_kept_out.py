"""No file brings back a member, a line or a memory that Amber has let go."""

import json
from dataclasses import replace

import pytest

from modules.storage import erasure, snapshots
from tests.support.importing import imported
from tools.fake_chat import ADMIN

SECRET, OTHER = "我在吃舍曲林", "周六照常爬山"


@pytest.fixture
async def chat(chat):
    await chat.restart(digest={"enabled": False}, dream={"enabled": False})
    return chat


def texts(chat, table="message"):
    return [text for (text,) in chat.sql(f"SELECT text FROM {table} ORDER BY id")]


async def talk(chat):
    said = chat.say("11", SECRET, name="阿林", group="100")
    chat.say("12", OTHER, name="小波", group="100")
    await chat.settle(minutes=1)
    return said


def table(said, column, shift=0):
    who = {"user_id": ("11", "12"), "name": ("阿林", "小波")}[column]
    at = said.sent_at + shift
    return f"time,{column},text\n{at},{who[0]},{SECRET}\n{at},{who[1]},{OTHER}\n"


async def export(chat):
    """It is taken out of the folder, where an erasure would reach it."""
    await chat.command(ADMIN, "/mem export", group="")
    await chat.settle()
    (path,) = chat.path.parent.glob("exports/*.jsonl")
    content = path.read_text("utf-8")
    path.unlink()
    return content


@pytest.mark.parametrize("form", ["user_id", "name", "amber"])
async def test_an_erased_member_returns_only_when_the_admin_says_so(chat, form):
    said = await talk(chat)
    content = await export(chat) if form == "amber" else table(said, form)
    options = "" if form == "amber" else "--group 100"
    await chat.command("11", "/mem erase --yes", name="阿林", group="100")
    await chat.settle(minutes=5)

    assert "新增 0 条" in await imported(chat, "a.txt", content, options)
    assert texts(chat) == [OTHER]
    await imported(chat, "a.txt", content, f"{options} --erased yes")
    assert texts(chat) == [OTHER, SECRET]


async def test_what_an_erased_member_said_afterwards_comes_in(chat):
    said = await talk(chat)
    await chat.command("11", "/mem erase --yes", group="100")
    await chat.settle(hours=2)
    await imported(chat, "a.csv", table(said, "user_id", shift=3600), "--group 100")
    assert SECRET in texts(chat)


@pytest.mark.parametrize("form", ["user_id", "amber"])
async def test_a_chat_that_was_cleared_can_be_filled_again(chat, form):
    said = await talk(chat)
    content = await export(chat) if form == "amber" else table(said, form)
    await chat.command(ADMIN, "/iris_mem all clear --group --yes", group="100")
    await chat.settle(minutes=5)
    assert not texts(chat)
    await imported(chat, "a.txt", content, "" if form == "amber" else "--group 100")
    assert texts(chat) == [SECRET, OTHER]


@pytest.mark.parametrize("how", ["retracted", "forgotten"])
async def test_a_line_stays_out_under_another_id_and_time(chat, how):
    said = await talk(chat)
    if how == "retracted":
        chat.app.retract(replace(said, text=""))
    else:
        chat.sql("""INSERT INTO withholding (reason, asked_at) VALUES ('forgotten', 1);
                    INSERT INTO withheld VALUES (1, 1)""")
    await chat.settle(minutes=5)
    before = texts(chat)
    await imported(chat, "a.csv", table(said, "user_id", shift=-8 * 3600), "--group 100")
    assert texts(chat) == [*before, OTHER]


def memories(chat, *said):
    platform = chat.message("11", "").platform
    rows = [
        {"session_id": f"{platform}:{where}", "content": text, "create_time": "2026-01-02T10:00"}
        for where, text in said
    ]
    return json.dumps({"export_time": "", "memories": rows})


@pytest.mark.parametrize("form", ["plugin", "amber"])
async def test_erased_memories_stay_out(chat, form):
    said = (
        ("FriendMessage:11", "在看医生"),
        ("GroupMessage:100", SECRET),
        ("GroupMessage:100", OTHER),
    )
    content = memories(chat, *said)
    await imported(chat, "a.txt", content, "")
    if form == "amber":
        content = await export(chat)
    ((key,),) = chat.sql("SELECT id FROM memory WHERE text = ?", SECRET)
    await chat.env.db.write(None, erasure.erase_memory, key, chat.clock.now())
    await chat.command("11", "/mem erase --yes", group="")
    await chat.settle(minutes=5)
    assert texts(chat, "memory") == [OTHER]
    await imported(chat, "a.txt", content, "")
    assert texts(chat, "memory") == [OTHER]


async def test_a_second_erasure_outlasts_a_backup_that_was_kept_elsewhere(chat):
    await talk(chat)
    await chat.command("11", "/mem erase --yes", group="100")
    await chat.settle(minutes=5)
    await talk(chat)
    await chat.command(ADMIN, "/mem backup")
    path = snapshots.listed(chat.env)[0].path
    kept = path.read_bytes()
    await chat.command("11", "/mem erase --yes", group="100")
    await chat.settle(minutes=5)
    path.write_bytes(kept)
    await chat.command(ADMIN, "/mem backup restore 1 --yes")
    assert texts(chat) == [OTHER, OTHER]
