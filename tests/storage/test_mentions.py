"""An erased person goes from what speaks of them, and takes nothing else along."""

import asyncio
import re

import pytest

from modules.core import tombstones
from modules.core.db import copies
from modules.storage import erasure
from tests.support.filled import holding
from tools.fake_chat import ADMIN

PHONE = "13800001111"


def note(chat, text, *cited, **columns):
    """A memory in the first chat, which the index has not seen yet."""
    row = {"chat_id": 1, "text": text, "said_at": chat.clock.now(), **columns}
    marks = ", ".join("?" * len(row))
    ((added,),) = chat.sql(
        f"INSERT INTO memory ({', '.join(row)}) VALUES ({marks}) RETURNING id", *row.values()
    )
    for line in cited:
        chat.sql(
            "INSERT INTO evidence SELECT 'memory', ?, id, 'source' FROM message WHERE text = ?",
            added,
            line,
        )
    return added


def memories(chat):
    return {text for (text,) in chat.sql("SELECT text FROM memory")}


def copied(chat):
    return {path: path.read_bytes() for path in chat.path.parent.glob("*/*")}


@pytest.fixture
async def chat(chat):
    await chat.restart(dream={"enabled": False}, data={"daily_snapshots": 0})
    chat.say("zhou", "大家好，我刚进群", name="老周")
    chat.say("lin", "欢迎欢迎", name="阿林")
    chat.say("bo", "来啦来啦", name="小波")
    await chat.app.catch_up()
    return chat


async def test_what_names_him_goes_from_the_file_and_from_copies_that_had_not_indexed_it(chat):
    await chat.ask("lin", "周六谁带队", f"老周带队，电话{PHONE}", name="阿林")
    await chat.app.catch_up()
    note(chat, f"和老周是大学同学，他的电话是{PHONE}", subject_id=2, speaker_id=2)
    note(chat, "群费每月十元，交给老周保管", from_admin=1, keywords="老周 群费")
    note(chat, "阿林对花生过敏", subject_id=2, speaker_id=2)
    await chat.app.page.call("backup")
    await chat.app.page.call("export")

    asked = await chat.command("zhou", "/记忆 清除")
    assert all(part in asked for part in ("2 条消息", "1 条记忆", "1 条管理员备注", "不会删除"))
    assert "已删除" in await chat.command("zhou", "/记忆 清除 确认")
    await chat.settle()

    assert memories(chat) == {"群费每月十元，交给某人保管", "阿林对花生过敏"}
    assert holding(chat, PHONE) == holding(chat, "老周") == []
    assert len(holding(chat, "交给某人保管")) == len(holding(chat, "花生过敏")) == 3


@pytest.mark.parametrize("digested", [True, False])
async def test_others_lines_stay_but_are_never_learned_from_again(chat, digested):
    lines = ["周六老周带队爬山", "他的电话我存了，尾号八八", "我带三明治和水果", "我负责订车票"]
    said = [
        chat.say(user, line) for user, line in zip(("lin", "lin", "bo", "zhou"), lines, strict=True)
    ]
    await chat.app.catch_up()
    note(chat, "电话尾号八八", lines[1], subject_id=1, speaker_id=2)
    if digested:
        chat.sql("UPDATE message SET digest = 'done'")
        note(chat, "商量周六爬山", *lines, kind="summary")
        note(chat, "周六有爬山活动", lines[0], lines[2])
    assert "提到此人的 1 条消息" in await chat.command("zhou", "/mem erase --yes")
    if not digested:
        chat.app.retract(said[2])
    chat.say("bo", "我再带一个帐篷")
    for _ in range(3):
        await chat.settle(hours=8)

    shown = " ".join(call.prompt for call in chat.host.calls)
    assert "老周" not in shown and "尾号" not in shown and "帐篷" in shown
    assert ("三明治" in shown) == digested
    assert lines[0] in await chat.command("bo", "/mem search 带队爬山")


async def test_only_the_episodes_that_he_was_part_of_or_is_named_in_go(chat):
    for number in range(30):
        speakers = ("zhou", "bo") if number in (4, 9) else ("lin", "bo")
        lines = [f"{speaker} on topic{number}" for speaker in speakers]
        for speaker, line in zip(speakers, lines, strict=True):
            chat.say(speaker, line, name="")
        await chat.app.catch_up()
        note(
            chat,
            f"第{number}个话题" + ("，说到老周" if number == 20 else ""),
            *lines,
            kind="summary",
        )
    chat.sql("UPDATE message SET digest = 'done'")
    assert "3 段话题摘要" in await chat.command("zhou", "/mem erase")
    await chat.command("zhou", "/mem erase --yes")
    assert len(memories(chat)) == 27

    await chat.settle(days=1)
    shown = " ".join(call.prompt for call in chat.host.calls)
    assert set(re.findall(r"topic(\d+)", shown)) == {"4", "9", "20"} and "zhou on" not in shown


@pytest.mark.parametrize("word", ["大家", "周末", "螺蛳粉"])
async def test_a_lurker_who_takes_a_word_for_a_name_erases_nothing_that_says_it(chat, word):
    chat.say("lurker", "潜水", name="路人甲")
    await chat.ask("lin", f"说说{word}吧", f"{word}挺好")
    await chat.app.catch_up()
    note(chat, f"聊到{word}", kind="summary")
    chat.say("lurker", "改名了", name=word)
    await chat.ask("bo", "然后呢", f"还是{word}好")
    await chat.command("lurker", "/mem erase --yes")
    assert memories(chat) == {f"聊到{word}"}
    assert len(chat.sql("SELECT 1 FROM message WHERE instr(text, ?)", word)) >= 3


async def test_he_is_found_where_he_was_named_before_he_arrived_or_by_a_later_alias(chat):
    note(chat, "李思远下周入群")
    note(chat, "钥匙在周师傅那里")
    await chat.settle(days=1)
    chat.say("li", "我来了", name="李思远")
    chat.sql("INSERT INTO alias (chat_id, person_id, name) VALUES (1, 1, '周师傅')")
    for user in ("li", "zhou"):
        await chat.command(user, "/mem erase --yes")
    assert memories(chat) == set()


async def test_clearing_him_from_one_group_leaves_what_a_later_erasure_needs_in_another(chat):
    chat.say("zhou", "这边也在", name="老周", group="g2")
    await chat.ask("lin", "谁在", "老周在这边", group="g2")
    await chat.command("zhou", "/iris_mem all clear --yes")
    assert chat.sql("SELECT 1 FROM message WHERE text = '老周在这边'")
    await chat.command("zhou", "/mem erase --yes")
    assert not chat.sql("SELECT 1 FROM message WHERE text = '老周在这边'")


async def test_what_he_had_withheld_of_others_stays_withheld(chat):
    chat.say("lin", "我的工资是两万三")
    await chat.app.catch_up()
    chat.sql("""
        INSERT INTO withholding (id, reason, by_admin, asked_at, person_id) VALUES (1, 'forgotten', 1, 1, 1);
        INSERT INTO withheld SELECT id, 1 FROM message WHERE text LIKE '%工资%'
    """)
    await chat.command("zhou", "/mem erase --yes")
    assert "两万三" not in await chat.command("bo", "/mem search 工资")


async def test_his_turns_and_private_chat_leave_the_hosts_history_even_after_a_kill(chat):
    await chat.ask("zhou", "在吗", "在", name="老周")
    await chat.ask("lin", "谁带队", "老周带")
    chat.say("zhou", "好的", name="老周")
    await chat.command("zhou", "/mem erase --yes")
    await chat.restart()
    assert not chat.host.removed_turns
    await chat.settle()
    assert sorted(chat.host.removed_turns) == [
        ("qq", "group", "g1", ["在吗", "大家好，我刚进群", "老周带"]),
        ("qq", "private", "zhou", None),
    ]
    assert holding(chat, "老周带") == []
    key = {"kind": "group", "chat": "g1"}
    assert await chat.env.db.read(None, tombstones.erased_at, **key, person="zhou")
    assert not await chat.env.db.read(None, tombstones.erased_at, **key, person="lin")
    assert await chat.env.db.read(
        None, tombstones.line_erased_at, **key, person=None, text="老周带"
    )


async def test_a_cleared_chat_leaves_no_name_and_no_history(chat):
    chat.say("lin", "换个群名", group_name="地下读书会")
    await chat.command(ADMIN, "/mem backup")
    assert "4 条消息" in await chat.command(ADMIN, "/iris_mem all clear 本群 确认")
    await chat.settle()
    assert holding(chat, "地下读书会") == []
    assert chat.host.removed_turns == [("qq", "group", "g1", None)]


@pytest.mark.parametrize("item", ["message", "memory"])
async def test_one_row_erased_on_the_page_leaves_the_copies_and_its_twin_stays(chat, item):
    twins = [chat.message(user, "quokka", external_id=None) for user in ("lin", "bo")]
    for twin in twins:
        chat.app.observe(twin)
    await chat.app.catch_up()
    rows = {"message": 4, "memory": note(chat, "wombat")}
    await chat.command(ADMIN, "/mem backup")
    await chat.command(ADMIN, "/mem export")
    erase = erasure.erase_message if item == "message" else erasure.erase_memory
    await chat.env.db.write(None, erase, rows[item], chat.clock.now())
    await chat.settle()
    for path, data in copied(chat).items():
        assert data.count(b"quokka") == (1 if item == "message" else 2), path
        assert data.count(b"wombat") == (0 if item == "memory" else 1), path


async def test_a_user_name_finds_its_owner_and_an_unknown_one_finds_nobody(chat):
    here = {"platform": "tg"}
    chat.say("7001", "hello there", name="Bo", handle="bo_b", **here)
    for name, fields in [("@ghost", {"handles": ("ghost",)}), ("@9", {"mentions": ("9",)})]:
        answer = await chat.command(ADMIN, f"/iris_mem all clear {name} --yes", **here, **fields)
        assert "什么都没有做" in answer
    answer = await chat.command(ADMIN, "/iris_mem all clear @Bo_B --yes", handles=("Bo_B",), **here)
    assert "已删除" in answer and not chat.sql("SELECT 1 FROM message WHERE text = 'hello there'")
    again = await chat.command(ADMIN, "/iris_mem l2 clear lin --yes")
    assert "没有可删除" in again and "已删除" not in again


async def test_copies_are_rewritten_once_for_many_erasures_and_never_for_nothing(chat, monkeypatch):
    for number in range(8):
        chat.say(f"user{number}", f"word{number}x")
    await chat.command(ADMIN, "/mem backup")
    await chat.command(ADMIN, "/mem export")
    published, publish = [], copies.publish
    monkeypatch.setattr(copies, "publish", lambda *paths: published.append(publish(*paths)))
    for _ in range(3):
        for text in ("profile reset", "l3 clear", "l2 clear"):
            await chat.command("lin", f"/iris_mem {text} --yes")
            await chat.settle(minutes=2)
    assert not published

    for number in range(8):
        await chat.command(f"user{number}", "/mem erase --yes")
        await chat.settle(seconds=2)
    await chat.settle(minutes=1)
    assert len(published) <= 4  # two copies: for the first erasure, and for the other seven
    assert not any(holding(chat, f"word{number}x") for number in range(8))


async def test_the_owners_faulty_export_is_never_deleted(chat):
    said = chat.say("lin", "这句马上撤回", sent_at=1_700_000_000)
    await chat.command(ADMIN, "/mem export")
    (export,) = chat.path.parent.glob("exports/*")
    export.write_bytes(export.read_bytes()[:-20])
    mine = chat.path.with_name("我的导出.jsonl")
    mine.write_bytes(export.read_bytes())
    chat.app.retract(said)
    await chat.settle(hours=1)
    assert export.exists() and mine.exists() and not chat.host.told_admins

    await chat.command("lin", "/mem erase --yes")
    await chat.settle(minutes=1)
    assert mine.exists() and mine.name in "".join(chat.host.told_admins)


async def test_a_backup_does_not_wait_for_an_export_that_is_being_rewritten(chat):
    async with chat.env.db.copies_lock:
        assert "已备份" in await chat.command(ADMIN, "/mem backup")


async def test_a_digest_in_flight_over_others_lines_cannot_bring_him_back(chat):
    asked, release = asyncio.Event(), asyncio.Event()

    async def slow(call):
        if "老周" not in call.prompt:
            return {}
        asked.set()
        await release.wait()
        return {"facts": [{"about": "u1", "text": "和老周是大学同学", "lines": [1]}]}

    chat.sql("UPDATE message SET digest = 'done'")
    chat.host.model = slow
    chat.say("lin", "我和老周是大学同学，认识十年了", name="阿林")
    await chat.app.catch_up()
    settling = asyncio.create_task(chat.settle(days=1))
    await asyncio.wait_for(asked.wait(), 20)
    await chat.command("zhou", "/mem erase --yes")
    release.set()
    await settling
    await chat.settle(days=1)
    assert memories(chat) == set()


@pytest.mark.parametrize("taken_by_another", [False, True])
async def test_a_name_that_he_gave_up_is_his_until_another_takes_it(chat, taken_by_another):
    for name in ("周扒皮", "山顶的风"):
        chat.clock.advance(days=2)
        chat.say("zhou", "改名了", name=name)
    if taken_by_another:
        chat.say("new", "我也姓周", name="老周")
    chat.clock.advance(days=30)
    await chat.ask("lin", "周六谁带队", f"老周带队，电话{PHONE}", name="阿林")
    note(chat, "和老周是大学同学", subject_id=2, speaker_id=2)
    note(chat, "借给周扒皮一顶帐篷", subject_id=2, speaker_id=2)
    await chat.command("zhou", "/mem erase --yes")
    await chat.settle()
    assert memories(chat) == ({"和老周是大学同学"} if taken_by_another else set())
    assert bool(holding(chat, PHONE)) == taken_by_another


async def test_renaming_through_words_claims_none_of_their_later_uses(chat):
    for name in ("灯塔计划", "小波"):
        chat.say("bo", "改名了", name=name)
    chat.clock.advance(days=2)
    note(chat, "灯塔计划下周上线")
    await chat.command("bo", "/mem erase --yes")
    assert memories(chat) == {"灯塔计划下周上线"}
