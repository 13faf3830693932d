"""Creating, upgrading and refusing the file; snapshots; hand edits and locks."""

import asyncio
import os
import re
import shutil
import subprocess
from collections import namedtuple
from contextlib import closing

import apsw
import pytest

from modules import tools
from modules.core.db import copies, database, datafile
from modules.core.db.queries import ROOT
from modules.core.language import Refusal
from modules.storage import snapshots
from tests.support.filled import OTHER, SECRET, fill
from tools.fake_chat import ADMIN

pytestmark = pytest.mark.slow

# Further shells to try, separated as in PATH.
SHELLS = [
    *filter(None, [shutil.which("sqlite3"), *os.getenv("SQLITE_SHELLS", "").split(os.pathsep)])
]


@pytest.fixture
def migrations(tmp_path, monkeypatch):
    folder = tmp_path / "migrations"
    shutil.copytree(datafile.MIGRATIONS, folder)
    monkeypatch.setattr(datafile, "MIGRATIONS", folder)
    return folder


async def test_an_upgrade_keeps_the_rows_and_a_snapshot_of_the_old_format(chat, migrations):
    await chat.ask("lin", "my cat is called Mochi")
    (migrations / "003_a.sql").write_text("ALTER TABLE fault ADD COLUMN seen_at INTEGER;")
    (migrations / "004_b.sql").write_text("ALTER TABLE digest DROP COLUMN kept;")
    await chat.restart()

    assert chat.sql("PRAGMA user_version") == [(4,)]
    assert "Mochi" in (await chat.ask("bo", "the cat?")).block
    chat.sql("INSERT INTO fault VALUES ('x', 1, '', 'never')")
    assert "fault.seen_at" in chat.sql("SELECT error FROM fault")[0][0]
    (snapshot,) = copies.snapshots(chat.path, "format2")
    with closing(apsw.Connection(str(snapshot))) as old:
        assert old.execute("PRAGMA user_version; SELECT count(*) FROM message").get == [2, 1]


async def test_a_failing_migration_changes_nothing_and_leaves_one_snapshot(chat, migrations):
    (migrations / "003_a.sql").write_text("CREATE TABLE half (x TEXT); SELECT * FROM absent;")
    before = chat.path.read_bytes()
    for _ in range(3):
        with pytest.raises(apsw.SQLError):
            datafile.connect(chat.path)
    assert chat.path.read_bytes() == before and len(copies.snapshots(chat.path)) == 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:60] + (99).to_bytes(4) + data[64:], "newer Amber"),
        (lambda data: data[:68] + b"Else" + data[72:], "not Amber's"),
        (lambda data: b"not a database" * 100, "damaged"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:8192] + b"\xff" * 16384 + data[24576:], "damaged"),
    ],
)
def test_a_newer_foreign_or_damaged_file_is_refused_untouched(tmp_path, spoil, cause):
    path = tmp_path / "amber.db"
    datafile.connect(path).close()
    path.write_bytes(spoiled := spoil(path.read_bytes()))
    with pytest.raises(Refusal, match=cause):
        datafile.connect(path)
    assert path.read_bytes() == spoiled and list(tmp_path.iterdir()) == [path]


async def test_daily_snapshots_rotate_and_one_restores(chat):
    await chat.restart(digest={"enabled": False})
    for day in range(6):
        await chat.ask("lin", f"day number {day}")
        await chat.settle(days=1)
    await chat.command(ADMIN, "/mem backup")
    daily = copies.snapshots(chat.path, "daily")
    assert len(daily) == 3 and len(list(daily[0].parent.iterdir())) == 4

    await chat.app.stop()
    shutil.copy(daily[0], chat.path)
    await chat.__aenter__()
    assert "number 3" in await chat.command("lin", "/mem search day number")
    assert chat.sql("SELECT count(*) FROM message") == [(4,)]


async def test_messages_are_logged_while_a_snapshot_is_taken(chat, monkeypatch):
    monkeypatch.setattr(database, "PAGES_PER_STEP", 8)
    taking, rounds = asyncio.create_task(snapshots.take(chat.env, "manual")), 0
    while not taking.done():
        chat.chatter(1)
        rounds += await chat.env.db.flush()
    with closing(apsw.Connection(str(await taking))) as copy:
        assert copy.pragma("integrity_check") == "ok"
        assert 5 < copy.execute("SELECT count(*) FROM message").get <= rounds


async def test_a_snapshot_is_refused_where_it_would_fill_the_disk(chat, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1 << 20))
    assert "磁盘空间不够" in await chat.command(ADMIN, "/mem backup")
    assert not list(chat.path.parent.glob("backups/*"))


async def test_rows_inserted_edited_replaced_and_deleted_by_hand_take_effect(chat):
    await chat.ask("lin", "hello")
    for edit, found in [
        ("INSERT INTO memory (id, chat_id, text) VALUES (7, 1, 'pet: quokka')", {"quokka"}),
        ("UPDATE memory SET text = 'pet: wombat'", {"wombat"}),
        ("REPLACE INTO memory (id, chat_id, text) VALUES (7, 1, 'pet: numbat')", {"numbat"}),
        ("DELETE FROM memory", set()),
    ]:
        chat.sql(edit)
        words = ("quokka", "wombat", "numbat")
        assert {w for w in words if "pet" in await chat.command("lin", f"/mem search {w}")} == found


@pytest.mark.parametrize("junk", ["'junk'", "x'ff00'", "1e15", "-7", "CAST(x'c3a8d6d0' AS TEXT)"])
async def test_no_bad_value_in_any_column_costs_a_reply_its_memory(chat, junk):
    await fill(chat)
    chat.chatter(25)
    await chat.restart(recall={"embedding_provider": "embed"})
    await chat.settle()
    await chat.settle(minutes=1)
    await chat.ask("lin", "hi")
    await chat.app.catch_up()
    sound = chat.path.read_bytes()
    for name, table in datafile.blueprint().items():
        with closing(apsw.Connection(str(chat.path))) as browser:
            # Keys and references say whose a row is; changing those is a move, not a bad value.
            fixed = {*table.key, *table.parents, "platform", "external_id", "item", "item_id"}
            for column in table.types.keys() - fixed:
                spared = (
                    "id <> 6" if name == "message" else "item_id <> 6" if name == "entry" else "1"
                )
                browser.execute(f'UPDATE OR IGNORE "{name}" SET "{column}" = {junk} WHERE {spared}')
        given = await chat.ask("lin", f"{SECRET}, whose cat is {OTHER}?")
        assert f"{OTHER}, nice" in given.recalled, name
        await chat.app.catch_up()
        await chat.env.db.while_closed(lambda: chat.path.write_bytes(sound))


async def test_a_bad_edit_is_skipped_and_reported_while_the_rest_of_its_statement_holds(chat):
    await chat.ask("lin", "hello")
    chat.sql(
        "INSERT INTO memory (chat_id, text, said_at) VALUES (1, 'a', '2026-03-04'), (1, 'b', '5')"
    )
    assert chat.sql("SELECT text FROM memory") == [("b",)]
    report = await chat.command(ADMIN, "/mem doctor", group="")
    assert "memory.said_at must be Unix seconds, not '2026-03-04'" in report
    assert "'2026-03-04'" not in await chat.command(ADMIN, "/mem doctor")


async def test_under_a_browsers_lock_replies_go_on_and_messages_wait_within_a_bound(
    chat, monkeypatch
):
    monkeypatch.setattr(database, "BUFFER_LIMIT", 50)
    await chat.ask("lin", "my cat is called Mochi")
    await chat.app.catch_up()
    with closing(apsw.Connection(str(chat.path))) as browser:
        browser.execute("BEGIN IMMEDIATE; UPDATE chat SET name = 'unsaved'")
        assert "Mochi" in (await chat.ask("lin", "what is my cat called")).block
        room = 50 - chat.env.db.buffered
        chat.chatter(60)
        await chat.app.catch_up()
        assert chat.env.db.buffered == 50 and chat.env.db.dropped == 60 - room
    await chat.app.catch_up()
    assert chat.sql("SELECT count(*) FROM message") == [(2 + room,)]


@pytest.mark.parametrize("shell", SHELLS)
async def test_a_plain_shell_reads_everything_and_runs_the_documented_queries(chat, shell):
    def run(sql):
        done = subprocess.run([shell, "-bail", chat.path], input=sql.encode(), capture_output=True)
        assert not done.stderr, sql
        return done.stdout.decode()

    await fill(chat)
    for name, kind in chat.sql(
        "SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view')"
    ):
        assert run(f"SELECT count(*) FROM {name};").strip() != "0" or kind == "table"
    for query in documented():
        run(query)
    run(
        "UPDATE message SET text = 'a quokka' WHERE id = 6; UPDATE message SET sent_at = 'x'; VACUUM;"
    )
    assert "quokka" in await chat.command("bo", "/mem search quokka")
    assert (
        run("DELETE FROM person; PRAGMA foreign_key_check; PRAGMA integrity_check;").strip() == "ok"
    )


def documented():
    return re.findall(r"```sql\n(.*?)```", (ROOT / "docs/queries.md").read_text("utf-8"), re.DOTALL)


async def test_each_documented_query_finds_or_changes_something(chat):
    await fill(chat)
    chat.sql("UPDATE message SET sent_at = unixepoch(); INSERT INTO fault VALUES ('edit', 1, 'x')")
    assert len(documented()) > 10
    for query in documented():
        assert (
            chat.sql(query)
            if query.startswith("SELECT")
            else chat.sql(f"{query} SELECT changes()")[0][0]
        ), query


@pytest.mark.parametrize("tool", ["get_profile", "search_knowledge_graph", "search_memory"])
async def test_half_an_emoji_in_a_tools_arguments_never_reaches_the_file(chat, tool):
    (found,) = [one for one in tools.ALL if one.name == tool]
    texts = [k for k, v in found.parameters["properties"].items() if v["type"] == "string"]
    message = chat.say("lin", "hello")
    cut = await chat.tool(message, tool, **dict.fromkeys(texts, "lin\ud83d"))
    assert cut == await chat.tool(message, tool, **dict.fromkeys(texts, "lin"))
