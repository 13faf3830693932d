"""Files written by each released version open, whole, in this one."""

import gzip
import re
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from modules.core.db import datafile, tables
from modules.storage.export import DERIVED, EXPORTED, reader
from tools.fake_chat import ADMIN, FakeChat

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"
RENAMED = {"cue": "candidate", "cues": "keywords"}
DROPPED = {("vector_signs", "space")}  # all of them are now of the space in use
HIKERS = {"group": "g3"}


def old_file(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.decompress((FORMAT_1 / "amber.db.gz").read_bytes()))
    return path


def rows(db, table, columns):
    return sorted(db.execute(f"SELECT {tables.listed(columns)} FROM {table}"), key=repr)


def assert_holds_every_row(new_path, tmp_path, wanted):
    """`set_aside` is the one value that changes: into 'expired' or 'filtered'."""
    with (
        closing(apsw.Connection(str(old_file(tmp_path / "old.db")))) as old,
        closing(apsw.Connection(str(new_path))) as new,
    ):
        old.execute(
            "PRAGMA ignore_check_constraints = ON; UPDATE message"
            " SET digest = iif(text = '', 'expired', 'filtered') WHERE digest = 'set_aside'"
        )
        for name, table in tables.read(old).items():
            if wanted(name):
                kept = [column for column in table.types if (name, column) not in DROPPED]
                columns = [RENAMED.get(column, column) for column in kept]
                expected = rows(old, name, kept)
                assert expected, name
                assert rows(new, RENAMED.get(name, name), columns) == expected, name


def definitions(db):
    """Each object's SQL, less comments, quotes and spacing."""
    found = db.execute("SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL")
    return {name: re.sub(r'--.*|[\s"]', "", sql) for name, sql in found}


def test_a_format_1_database_keeps_every_row(tmp_path):
    datafile.connect(path := old_file(tmp_path / "amber.db")).close()

    assert_holds_every_row(path, tmp_path, lambda name: name != "dirty")


async def test_a_format_1_export_keeps_every_row(chat, tmp_path):
    outcome = await reader.load(chat.env.db, FORMAT_1 / "export.jsonl")

    assert set(outcome) == {"added"}
    assert_holds_every_row(chat.path, tmp_path, lambda name: name in EXPORTED.keys() - DERIVED)
    assert set(await reader.load(chat.env.db, FORMAT_1 / "export.jsonl")) == {"present"}


def test_a_migrated_schema_is_a_fresh_one(tmp_path):
    with (
        closing(datafile.connect(old_file(tmp_path / "amber.db"))) as db,
        closing(datafile.blank()) as fresh,
    ):
        assert definitions(db) == definitions(fresh)
        assert not db.execute("PRAGMA foreign_key_check").fetchall()


def test_the_owners_own_views_and_used_up_ids_outlast_a_migration(tmp_path):
    with closing(apsw.Connection(str(path := old_file(tmp_path / "amber.db")))) as old:
        old.execute(
            "CREATE VIEW mine AS SELECT count(*) FROM message;"
            " UPDATE sqlite_sequence SET seq = 900 WHERE name = 'message'"
        )
    with closing(datafile.connect(path)) as db:
        assert db.execute("SELECT * FROM mine").get == 23
        assert (
            db.execute("INSERT INTO message (chat_id, text) VALUES (1, '') RETURNING id").get == 901
        )


@pytest.fixture(params=["database", "export"])
async def upgraded(request, tmp_path):
    chat = FakeChat(tmp_path)
    if request.param == "database":
        old_file(chat.path)
    async with chat:
        if request.param == "export":
            await reader.load(chat.env.db, FORMAT_1 / "export.jsonl")
        chat.clock.advance(days=1)
        await chat.app.catch_up()
        yield chat


async def test_old_rows_get_the_state_that_they_most_likely_had(upgraded):
    assert upgraded.sql("SELECT text, archived_as FROM memory WHERE archived_at ORDER BY id") == [
        ("在吃舍曲林", "forgotten"),
        ("有点感冒", "unused"),
        ("养了叫团子的猫", "repeat"),
    ]
    assert "舍曲林" not in await upgraded.command(ADMIN, "/mem search 舍曲林", **HIKERS)
    assert "今天有点感冒" in await upgraded.command(ADMIN, "/mem search 感冒", **HIKERS)
    assert "起已过时] 住在武汉" in await upgraded.command(ADMIN, "/mem search 武汉", **HIKERS)


async def test_old_rows_get_their_mentions_and_none_for_an_everyday_word(upgraded):
    assert upgraded.sql(
        "SELECT m.text FROM mention JOIN memory m ON item = 'memory' AND m.id = item_id"
        " JOIN person p ON p.id = person_id WHERE p.external_id IN ('1002', '1003')"
        " AND p.id IS NOT m.subject_id ORDER BY m.id"
    ) == [
        ("和老周是大学同学",),
        ("周六(2026年3月7日)爬山由老周带队，大家记得带水",),
        ("阿林和老周聊了周六爬山的安排。",),
        ("群费交给老周，每月十元",),
    ]
    assert not upgraded.sql("SELECT 1 FROM mention WHERE name = '大家'")


async def test_an_old_secret_stays_in_the_file_and_is_masked_when_read(upgraded):
    assert upgraded.sql("SELECT 1 FROM message WHERE text LIKE '%sk-proj-a1B2%'")
    assert "测试用的 key 是 [密钥]" in await upgraded.command(ADMIN, "/mem recent 50", **HIKERS)


async def test_indexing_old_rows_again_keeps_their_vectors(tmp_path):
    chat = FakeChat(tmp_path)
    with closing(apsw.Connection(str(old_file(chat.path)))) as old:
        before = old.execute("SELECT count(*) FROM vector").get
    async with chat:
        await chat.app.catch_up()
        # A forgotten line and its summary are withheld.
        assert chat.sql("SELECT count(*) FROM vector") == [(before - 2,)]
