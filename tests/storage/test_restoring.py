"""Snapshots, restoring one, and a file that is lost."""

import asyncio
import shutil
import sys
from collections import namedtuple
from contextlib import closing, suppress
from pathlib import Path

import apsw
import pytest

from modules.core.db import copies, handles, waiting
from modules.core.language import Refusal
from modules.storage import snapshots
from tests.core.test_migration import old_file
from tests.support.filled import OTHER, SECRET, contents, fill, holding
from tests.support.importing import imported
from tools.fake_chat import ADMIN

pytestmark = pytest.mark.slow


@pytest.fixture
async def chat(chat):
    off = {"enabled": False}
    await chat.restart(general={"language": "en"}, digest=off, dream=off)
    return chat


def texts(chat):
    return {text for (text,) in chat.sql("SELECT text FROM message")}


async def back_up(chat):
    await chat.command(ADMIN, "/mem backup")
    return snapshots.listed(chat.env)[0]


async def test_a_restore_brings_back_every_row_and_can_be_undone(chat):
    await fill(chat)
    await back_up(chat)
    before = contents(chat)
    chat.say("bo", "a later quokka")
    chat.sql("DELETE FROM memory WHERE kind = 'summary'")
    listing = await chat.command(ADMIN, "/记忆 备份 列表")
    assert "1. 2026-03-04 12:00 · manual · 0." in listing
    after = contents(chat)

    assert "--yes" in await chat.command(ADMIN, "/mem backup restore 1")
    assert contents(chat) == after
    answer = await chat.command(ADMIN, "/记忆 备份 恢复 1 确认")
    restored = contents(chat)
    assert all(restored[name] == before[name] for name in before.keys() - {"person"})
    assert OTHER in await chat.command("bo", f"/mem search {OTHER}")

    await chat.command(ADMIN, answer.rpartition("send ")[2])
    assert contents(chat)["memory"] == after["memory"] and "a later quokka" in texts(chat)
    assert "✗ The" not in await chat.command(ADMIN, "/mem doctor")


def lose(chat):
    chat.path.write_bytes(b"\xff" * 9000)


async def go_back(chat, snapshot, way, original):
    """`original` is the snapshot's bytes as they were taken."""
    if way in ("lost", "by hand"):
        await chat.app.stop()
        if way == "lost":
            lose(chat)
        else:
            shutil.copyfile(snapshot.path, chat.path)
        await chat.__aenter__()
    else:
        if way == "from elsewhere":
            snapshot.path.write_bytes(original)
        await chat.command(ADMIN, f"/mem backup restore {snapshot.id} --yes")


@pytest.mark.parametrize("way", ["at once", "from elsewhere", "lost", "by hand"])
async def test_opt_outs_erasures_retractions_and_forgetting_outlast_a_restore(chat, way):
    await fill(chat)
    withdrawn = chat.say("bo", "a withdrawn wombat")
    chat.say("bo", "a forgotten numbat")
    chat.say("bo", "a harmless quokka")
    chat.sql("INSERT INTO memory (chat_id, text) VALUES (1, 'forgotten bilby'), (1, 'wrong dingo')")
    snapshot = await back_up(chat)
    original = snapshot.path.read_bytes()

    chat.app.retract(withdrawn)
    await chat.command("cy", "/mem optout")
    await chat.command("lin", "/mem erase --yes")
    chat.sql("""
        INSERT INTO withholding (id, reason, asked_at) VALUES (9, 'forgotten', 5);
        INSERT INTO withheld SELECT id, 9 FROM message WHERE text LIKE '%numbat';
        UPDATE memory SET archived_at = 5, archived_as = 'forgotten', withholding_id = 9 WHERE text LIKE '%bilby';
        UPDATE memory SET wrong = 1, ended_at = 5 WHERE text LIKE '%dingo'
    """)
    if way != "at once":
        await chat.settle(minutes=10)
    await go_back(chat, snapshot, way, original)

    chat.say("cy", "an unlogged emu")
    words = ("wombat", "numbat", "bilby", "dingo", "emu", SECRET, "quokka")
    answers = {word: await chat.command(ADMIN, f"/mem search {word}", group="") for word in words}
    assert [word for word in words if word in answers[word]] == ["quokka"]
    await chat.settle(hours=1)
    assert "amber.db" not in holding(chat, SECRET)


HARMS = {
    "missing": Path.unlink,
    "empty": lambda path: path.write_bytes(b""),
    "garbage": lambda path: path.write_bytes(b"not a database" * 999),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:50_000]),
}


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("harm", HARMS)
async def test_a_lost_file_is_restored_from_the_newest_good_snapshot(chat, harm, running):
    for word in ("first", "second", "third"):
        chat.say("lin", word)
        newest = await back_up(chat)
    newest.path.write_bytes(newest.path.read_bytes()[:-20_000])
    if running:
        await chat.env.db.while_closed(lambda: HARMS[harm](chat.path))
    else:
        await chat.app.stop()
        HARMS[harm](chat.path)
    bad = [chat.path.read_bytes()] if chat.path.exists() else []
    if not running:
        await chat.__aenter__()
    chat.say("lin", "afterwards")
    await chat.settle()

    assert texts(chat) == {"first", "second", "afterwards"}
    assert [path.read_bytes() for path in copies.snapshots(chat.path, "damaged")] == bad
    (told,) = chat.host.told_admins
    assert "was restored" in told and "was restored" in await chat.command("lin", "/mem stat")
    await chat.settle(days=3)
    assert "restored" not in await chat.command("lin", "/mem stat")


async def test_a_file_that_was_begun_afresh_counts_as_lost_but_an_erased_one_does_not(chat):
    blank = chat.path.read_bytes()
    chat.say("lin", "first")
    await back_up(chat)
    await chat.app.stop()
    chat.path.write_bytes(blank)
    await chat.__aenter__()
    assert texts(chat) == {"first"}
    await chat.command(ADMIN, "/iris_mem all clear --all --yes")
    await chat.restart()
    assert texts(chat) == set()


@pytest.mark.parametrize("name", ["message_by_time", "entry_terms_data", "entry"])
async def test_damage_to_an_index_alone_is_repaired_with_nothing_lost(chat, name):
    await fill(chat)
    await chat.app.stop()
    before = contents(chat)
    ((page,),) = chat.sql("SELECT rootpage FROM sqlite_schema WHERE name = ?", name)
    with chat.path.open("r+b") as file:
        file.seek((page - 1) * 8192)
        file.write(b"\xff" * 8192)
    await chat.__aenter__()
    assert contents(chat) == before
    assert OTHER in await chat.command("bo", f"/mem search {OTHER}")
    assert chat.sql("PRAGMA integrity_check") == [("ok",)]


async def test_with_no_snapshot_a_damaged_file_is_refused_untouched(chat):
    await chat.app.stop()
    lose(chat)
    with pytest.raises(Refusal, match="damaged"):
        await chat.__aenter__()
    assert chat.path.read_bytes() == b"\xff" * 9000
    assert "has stopped" in chat.host.told_admins[0]


async def test_a_damaged_or_unknown_backup_changes_nothing(chat):
    chat.say("lin", "first")
    snapshot = await back_up(chat)
    snapshot.path.write_bytes(snapshot.path.read_bytes()[:30_000])
    assert "is damaged" in await chat.command(ADMIN, "/mem backup restore 1 --yes")
    assert "no backup" in await chat.command(ADMIN, "/mem backup restore ../amber.db --yes")
    assert texts(chat) == {"first"} and len(snapshots.listed(chat.env)) == 1


async def test_manual_backups_go_only_when_deleted(chat):
    chat.say("lin", "first")
    made = [await back_up(chat) for _ in range(5)]
    await chat.command(ADMIN, "/mem backup delete 2")
    assert snapshots.listed(chat.env) == made[::-1]
    await chat.command(ADMIN, f"/记忆 备份 删除 {made[3].id} 确认")
    assert made[3] not in snapshots.listed(chat.env) and len(snapshots.listed(chat.env)) == 4


async def test_a_snapshot_has_no_index_yet_restores_by_copying_with_its_vectors(chat):
    await chat.restart(recall={"embedding_provider": "embed"})
    await fill(chat)
    chat.sql(
        "CREATE TABLE mine (x, y AS (x + 1)); INSERT INTO mine VALUES (1); CREATE INDEX mine_by_x ON mine (x)"
    )
    await chat.settle()
    await chat.settle(minutes=1)
    snapshot = await back_up(chat)
    schema, vectors = (
        chat.sql(f"SELECT {what} ORDER BY 1")
        for what in ("name FROM sqlite_schema", "* FROM vector")
    )
    with closing(apsw.Connection(str(snapshot.path))) as copy:
        assert OTHER in str(copy.execute("SELECT * FROM browse_messages").fetchall())
        assert not copy.table_exists("main", "entry_terms")
    assert snapshot.size < 0.7 * chat.path.stat().st_size

    await chat.app.stop()
    shutil.copyfile(snapshot.path, chat.path)
    await chat.__aenter__()
    chat.host.embedded.clear()
    await chat.settle(minutes=20)
    assert not chat.host.embedded and vectors == chat.sql("SELECT * FROM vector ORDER BY 1")
    assert chat.sql("SELECT name FROM sqlite_schema ORDER BY 1") == schema
    assert "✗" not in await chat.command(ADMIN, "/mem doctor")


async def three_days(chat):
    chat.chatter(40)
    await chat.settle()
    for _ in range(3):
        await chat.settle(days=1)
    return snapshots.listed(chat.env, "daily")


async def test_no_snapshot_is_rotated_out_by_a_nearly_empty_one(chat):
    full = await three_days(chat)
    chat.sql("DELETE FROM message WHERE id > 2")
    for _ in range(5):
        await chat.settle(days=1)
    assert snapshots.listed(chat.env, "daily")[3:] == full
    (told,) = chat.host.told_admins
    assert f"/mem backup restore {full[0].id}" in told


async def test_a_clock_that_was_a_year_ahead_stops_no_snapshot_and_keeps_none_for_ever(chat):
    await three_days(chat)
    await chat.settle(days=365)
    chat.clock.advance(days=-365)
    for _ in range(4):
        await chat.settle(days=1)
        assert snapshots.listed(chat.env)[0].taken_at == chat.clock.now()
    assert not list(chat.path.parent.glob("backups/amber-2027*"))


async def test_a_clock_that_falls_a_year_behind_leaves_no_job_spinning(chat):
    await chat.restart(digest={"enabled": True})
    chat.say("bo", "a quokka")
    await chat.settle(hours=2)
    chat.clock.advance(days=-400)
    for _ in range(5):
        await asyncio.gather(*await chat.app.tick())
    assert not await chat.app.tick()


def limit_room(chat, monkeypatch, size):
    def usage(_):
        used = sum(path.stat().st_size for path in chat.path.parent.glob("backups/*"))
        return namedtuple("Usage", "free")(copies.SPARE_BYTES + size - used)

    monkeypatch.setattr(shutil, "disk_usage", usage)


async def test_with_room_for_three_copies_but_not_four_a_fresh_one_is_still_made(chat, monkeypatch):
    earlier = await three_days(chat)
    limit_room(chat, monkeypatch, 3.5 * earlier[0].size)
    await chat.settle(days=1)
    fresh, *rest = snapshots.listed(chat.env)
    assert fresh.taken_at == chat.clock.now() and rest == earlier[:2]


async def test_two_days_with_no_snapshot_are_told_once_and_the_last_one_is_kept(chat, monkeypatch):
    earlier = await three_days(chat)
    with monkeypatch.context() as patch:
        limit_room(chat, patch, 0)
        for hours in range(6, 73, 6):
            await chat.settle(hours=6)
            assert len(chat.host.told_admins) == (hours >= 48)
        assert earlier[0] in snapshots.listed(chat.env)
        assert "no daily backup" in await chat.command(ADMIN, "/mem stat")
    await chat.settle(hours=1)
    assert "no daily backup" not in await chat.command(ADMIN, "/mem stat")


async def test_writes_that_wait_for_a_lock_outlast_two_reloads(chat):
    withdrawn = chat.say("lin", "a withdrawn wombat")
    await chat.app.catch_up()
    with closing(apsw.Connection(str(chat.path))) as browser:
        browser.execute("BEGIN EXCLUSIVE")
        for part in range(2):
            for number in range(27):
                chat.say("bo", f"line {part} {number:02}", external_id=None)
            chat.app.retract(withdrawn)
            await chat.restart()
    chat.say("bo", "line 2")
    await chat.app.catch_up()
    logged = [text for (text,) in chat.sql("SELECT text FROM message ORDER BY id")]
    assert len(logged) == 55 and logged == sorted(set(logged))
    assert not waiting.file_of(chat.path).exists()


def open_files():
    found = []
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            found.append(descriptor.readlink())
    return found


async def test_as_on_windows_the_file_is_open_only_during_a_transaction(chat, monkeypatch):
    monkeypatch.setattr(handles, "NEEDED", True)
    await chat.restart()
    await chat.ask("lin", "before the host's backup")
    await chat.settle()
    folder = chat.path.parent
    saved = shutil.copytree(folder, folder.with_name("saved"), copy_function=shutil.copyfile)
    await chat.ask("lin", "after it")
    await back_up(chat)
    await chat.settle()
    chat.sql("PRAGMA journal_mode = WAL")
    chat.say("lin", "after a browser's change")
    await chat.app.catch_up()
    await chat.settle()
    assert "after a browser's change" in texts(chat)
    if sys.platform == "linux":
        assert chat.path not in open_files()

    # What AstrBot's restore does on Windows where renaming the folder fails.
    shutil.rmtree(folder)
    saved.rename(folder)
    await chat.ask("lin", "after its restore")
    await chat.settle()
    assert texts(chat) == {"before the host's backup", "after its restore"}


async def test_the_snapshot_from_before_the_upgrade_is_erased_from_and_restores(chat):
    await chat.app.stop()
    old_file(chat.path)  # in which a retraction has yet to reach the copies
    chat.sql(
        "INSERT INTO erasure (area, platform, person, rows_gone) VALUES ('optout', 'qq', 'bo', 1)"
    )
    await chat.__aenter__()
    ((user, group, line),) = chat.sql("""
        SELECT p.external_id, c.external_id, text FROM message m JOIN person p ON p.id = person_id
        JOIN chat c ON c.id = chat_id WHERE c.kind = 'group' ORDER BY length(text) DESC LIMIT 1""")
    (snapshot,) = snapshots.listed(chat.env)
    assert snapshot.path.name in holding(chat, line)
    await chat.command(user, "/mem erase --yes", group=group)
    left = texts(chat)
    assert "Restored" in await chat.command(ADMIN, f"/mem backup restore {snapshot.id} --yes")
    assert texts(chat) == left and line not in left
    await chat.settle(minutes=1)
    assert snapshot.path.exists() and holding(chat, line) == []


async def test_what_was_forgotten_by_asking_stays_so_and_its_asker_can_still_undo_it(chat):
    await chat.ask("lin", "I take sertraline every morning", group="")
    await back_up(chat)
    answer = await chat.tool(chat.say("lin", "forget that", group=""), "forget_memory")
    await chat.command(ADMIN, "/mem backup restore 1 --yes")
    assert "morning" not in await chat.command("lin", "/mem search sertraline", group=""), answer
    ((request,),) = chat.sql("SELECT id FROM withholding")
    await chat.command("lin", f"/mem restore f{request}", group="")
    assert "morning" in await chat.command("lin", "/mem search sertraline", group=""), answer


@pytest.mark.parametrize("way", ["lost", "asked for"])
async def test_an_opt_out_just_after_the_upgrade_outlasts_the_old_snapshots(chat, way):
    await chat.app.stop()
    old_file(chat.path)
    await chat.__aenter__()
    (old,) = snapshots.listed(chat.env)
    await chat.command("newcomer", "/mem optout")
    await chat.settle(minutes=6)
    if way == "lost":
        await chat.app.stop()
        lose(chat)
        await chat.__aenter__()
    else:
        await chat.command(ADMIN, f"/mem backup restore {old.id} --yes")
    assert chat.sql("SELECT opted_out FROM person WHERE external_id = 'newcomer'") == [(1,)]
    assert texts(chat)


async def test_restoring_the_snapshot_from_before_an_import_undoes_it_for_good(chat):
    chat.say("bo", "a live quokka")
    await imported(chat, "a.csv", "time,user_id,text\n2026-01-01 10:00,1,an imported wombat")
    assert len(texts(chat)) == 2
    await chat.command(ADMIN, "/mem backup restore 1 --yes")
    await chat.restart()
    await chat.settle(minutes=10)
    assert texts(chat) == {"a live quokka"}


@pytest.mark.parametrize("way", ["at once", "from elsewhere", "lost", "by hand"])
@pytest.mark.parametrize("taken_while_forgotten", [False, True])
async def test_what_was_forgotten_and_brought_back_stays_back(chat, way, taken_while_forgotten):
    for animal in ("numbat", "bilby"):
        chat.say("lin", f"I once met a {animal}")
        await chat.command("lin", f"/mem add I once met a {animal}")
    if not taken_while_forgotten:
        snapshot = await back_up(chat)
    for animal in ("numbat", "bilby"):  # in one second, so that a copy cannot tell them apart
        await chat.command("lin", f"/mem forget {animal}")
    if taken_while_forgotten:
        snapshot = await back_up(chat)
    await chat.settle(minutes=10)
    original = snapshot.path.read_bytes()

    await chat.command("lin", "/mem restore f1")
    if way in ("lost", "by hand"):
        await chat.settle(minutes=10)
    await go_back(chat, snapshot, way, original)

    found = await chat.command("lin", "/mem search once met")
    assert "lin: I once met a numbat" in found and "bilby" not in found
    assert "numbat" in await chat.command("lin", "/mem list")


async def test_a_file_that_never_knew_of_a_request_does_not_undo_it(chat):
    chat.say("lin", "I once met a numbat")
    await chat.command("lin", "/mem forget numbat")
    await back_up(chat)
    chat.sql("DELETE FROM withheld; DELETE FROM withholding")
    await chat.settle(minutes=10)
    await chat.command(ADMIN, "/mem backup restore 1 --yes")
    assert "met a" not in await chat.command("lin", "/mem search numbat")
