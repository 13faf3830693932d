import json

import pytest

from modules import importing
from modules.core.db import datafile
from modules.core.language import Refusal
from modules.storage.deletion import Scope
from modules.storage.export import DERIVED, EXPORTED, LOCAL, reader, writer
from tests.support.filled import OTHER, SECRET, contents, fill
from tools.fake_chat import ADMIN, FakeChat

pytestmark = pytest.mark.slow

# Without ids, which differ from file to file.
READABLE = """
    SELECT time, chat, speaker, text, (SELECT q.text FROM message m JOIN message q ON q.id = m.reply_to
                                       WHERE m.id = b.id) FROM browse_messages b;
    SELECT chat, about, said_by, text, state FROM browse_memories;
    SELECT old.text, new.text FROM memory old JOIN memory new ON new.id = old.replaced_by;
    SELECT a.text, b.text FROM premise JOIN memory a ON a.id = memory_id JOIN memory b ON b.id = pattern_id;
    SELECT f.text, m.text FROM evidence JOIN memory f ON item = 'memory' AND f.id = item_id
    JOIN message m ON m.id = message_id;
    SELECT chat, source, relation, target FROM browse_graph;
    SELECT chat, name, favour, impression, profile FROM browse_people;
    SELECT chat, phrase, meaning FROM browse_style;
"""


@pytest.fixture
async def export(chat):
    await fill(chat)
    for _ in range(2):
        chat.sql(
            "INSERT INTO message (chat_id, person_id, sent_at, text) VALUES (1, 2, 5, '+1\n\u2028😀')"
        )
    return (await writer.export(chat.env, Scope()))[0]


@pytest.fixture
async def other(tmp_path):
    async with FakeChat(tmp_path / "other") as other:
        yield other


def test_every_table_is_exported_or_declared_not_to_be():
    schema = datafile.blueprint()
    undeclared = schema.keys() - EXPORTED.keys() - LOCAL - DERIVED
    assert not undeclared, "list these in modules/storage/export/__init__.py"
    for place, (name, identity) in enumerate(EXPORTED.items()):
        table = schema[name]
        assert bool(identity) == ("id" in table.types) and set(identity) <= set(table.types)
        assert set(table.parents.values()) <= set(list(EXPORTED)[: place + 1]), name
        assert "BLOB" not in table.types.values(), "JSON has no bytes"
        unlinked = {c for c in table.types if c.endswith("_id")} - set(table.parents)
        assert unlinked <= {"external_id", "item_id"}, "declare it with REFERENCES"


async def test_everything_round_trips_into_an_empty_file(chat, export, other):
    assert all(contents(chat).values()), "give tests/filled.py a row for each table"
    await reader.load(other.env.db, export)
    assert contents(other) == contents(chat)
    assert (await writer.export(other.env, Scope()))[0].read_bytes() == export.read_bytes()
    assert OTHER in (await other.ask("bo", f"who is {OTHER}")).recalled


async def test_a_used_file_keeps_its_own_and_a_repeat_adds_nothing(chat, export, other):
    for group in ("g7", "g2", "g8"):
        other.chatter(9, group=group)
    await other.app.catch_up()
    other.sql("INSERT INTO memory (chat_id, text) VALUES (1, 'own'), (1, 'own too')")
    own = other.sql(READABLE)

    await reader.load(other.env.db, export)
    assert sorted(other.sql(READABLE), key=str) == sorted(own + chat.sql(READABLE), key=str)
    once = contents(other)
    assert set(await reader.load(other.env.db, export)) == {"present"}
    assert contents(other) == once and not other.sql("PRAGMA foreign_key_check")


async def test_an_import_cut_short_is_completed_by_a_repeat(chat, export, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "BATCH", 8)
    for last in range(16, (await reader.preview(export)).total(), 24):

        async def stop(done, total, last=last):
            if done == last:
                raise InterruptedError

        async with FakeChat(tmp_path / str(last)) as other:
            with pytest.raises(InterruptedError):
                await reader.load(other.env.db, export, stop)
            await reader.load(other.env.db, export)
            assert other.sql(READABLE) == chat.sql(READABLE)


async def test_a_chat_or_a_person_is_exported_alone(chat, export, other):
    await chat.command(ADMIN, "/mem export --group", group="g2")
    await chat.command(ADMIN, "/mem export @lin", mentions=("lin",))
    (group,), (person,) = (export.parent.glob(f"*-{what}.jsonl") for what in ("chat", "person"))
    assert OTHER not in group.read_text("utf-8") + person.read_text("utf-8")

    assert set(await reader.load(other.env.db, group)) == {"added"}
    assert other.sql("SELECT DISTINCT chat, count(*) FROM browse_messages") == [("g2", 3)]
    assert other.sql("SELECT source FROM browse_graph") == [(SECRET,)]
    assert "skipped" not in await reader.load(other.env.db, person)
    lines = "SELECT time, chat, text FROM browse_messages WHERE speaker LIKE 'lin%' ORDER BY 1"
    assert other.sql(lines) == chat.sql(lines)


async def test_what_was_opted_out_or_retracted_since_stays_out(chat, export, other):
    await other.command("lin", "/mem optout")
    ((said,),) = chat.sql("SELECT external_id FROM message WHERE text = ?", f"my cat is {OTHER}")
    other.clock.advance(minutes=1)
    other.app.retract(other.message("bo", "", external_id=said))
    await other.app.catch_up()
    await reader.load(other.env.db, export)
    assert other.sql("SELECT DISTINCT text FROM message WHERE person_id") == [
        ("hello",),
        ("+1\n\u2028😀",),
    ]
    assert not other.sql("SELECT 1 FROM memory WHERE 1 IN (subject_id, speaker_id)")


async def test_settings_move_with_a_full_export_and_outlast_an_erasure(chat, other):
    await chat.restart(
        general={"excluded_chats": ["qq:g9"], "provider": "elsewhere", "daily_tokens": 5},
        recall={"token_budget": 900},
    )
    await other.restart(general={"excluded_chats": ["g8"], "daily_tokens": 7})
    await fill(chat)
    path, _ = await writer.export(chat.env, Scope())
    await chat.command("bo", "/mem erase --yes")
    await chat.settle(days=1)
    assert OTHER not in path.read_text("utf-8")

    other.host.platform_ids = {"napcat": "aiocqhttp"}
    assert "AstrBot 没有这个平台" in await other.command(ADMIN, f"/mem import {path}", group="")
    preview = await other.command(ADMIN, f"/mem import {path} --platform napcat", group="")
    assert "= g8, napcat:g9" in preview and "= 900" in preview and "napcat:g1" in preview
    report = await importing.run(other.env, str(path), importing.Options("napcat"))

    assert report.kept_settings == ["general.provider", "general.daily_tokens"]
    assert other.host.config["general"] == {
        "excluded_chats": ["g8", "napcat:g9"],
        "daily_tokens": 7,
    }
    assert other.sql("SELECT session FROM chat WHERE external_id = 'g1'") == [
        ("napcat:GroupMessage:g1",)
    ]
    assert other.sql("SELECT platform FROM person WHERE external_id = 'lin'") == [("napcat",)]
    scoped, _ = await writer.export(chat.env, Scope("qq", "group", "g1"))
    assert not writer.settings_in(scoped)


async def test_of_several_platforms_the_one_to_rename_must_be_clear(chat, other):
    for platform in ("a", "b"):
        chat.say("lin", "hello", platform=platform)
    path, _ = await writer.export(chat.env, Scope())
    with pytest.raises(Refusal, match=r"a, b.*OLD=qq"):
        await importing.run(other.env, str(path), importing.Options("qq"))
    await importing.run(other.env, str(path), importing.Options("b=qq"))
    assert other.sql("SELECT platform FROM chat ORDER BY 1") == [("a",), ("qq",)]


async def test_a_persons_export_holds_the_memories_that_mention_them(chat, other):
    chat.say("zhou", "大家好", name="老周")
    chat.say("lin", "老周说得对")
    await chat.app.catch_up()
    chat.sql(
        "INSERT INTO memory (chat_id, text, said_at) VALUES (1, '周六爬山由老周带队', ?1), (1, '群费十元', ?1)",
        chat.clock.now(),
    )
    path, _ = await writer.export(chat.env, Scope("qq", person="zhou"))
    assert set(await reader.load(other.env.db, path)) == {"added"}
    assert other.sql("SELECT text FROM memory; SELECT text FROM message") == [
        ("周六爬山由老周带队",),
        ("大家好",),
    ]
    assert other.sql("SELECT item, name FROM mention") == [("memory", "老周")]


@pytest.mark.parametrize(
    "scope", [Scope("qq", "group", "g1"), Scope("qq", person="lin"), Scope("qq", person="bo")]
)
async def test_a_scoped_export_shows_nothing_that_was_withheld(chat, other, scope):
    chat.say("lin", "I take zopiclone")
    chat.say("bo", "poor you")
    await chat.app.catch_up()
    chat.sql(
        """INSERT INTO withholding (reason, asked_at, person_id) VALUES ('forgotten', 5, 1);
        INSERT INTO withheld VALUES (1, 1);
        INSERT INTO memory (chat_id, kind, text) VALUES (1, 'summary', 'bo heard of zopiclone');
        INSERT INTO evidence (item, item_id, message_id) VALUES ('memory', 1, 1), ('memory', 1, 2);
        INSERT INTO mention VALUES ('memory', 1, 1, ''), ('memory', 1, 2, '')"""
    )
    path, _ = await writer.export(chat.env, scope)
    await reader.load(other.env.db, path)
    assert "I take" not in (found := await other.command(ADMIN, "/mem search zopiclone", group=""))
    assert "heard of" not in found
    assert other.sql("SELECT count(*) FROM withheld") == [(scope.person != "bo",)]


@pytest.mark.parametrize("reworded", [False, True])
@pytest.mark.parametrize("change", ["/mem forget 1", "/mem edit 1 lives in Suzhou"])
async def test_an_export_undoes_no_later_forgetting_or_correction(chat, other, change, reworded):
    chat.say("lin", "I live in Wuhan [图片]")
    await chat.app.catch_up()
    chat.sql(
        """INSERT INTO memory (chat_id, text, subject_id, speaker_id, said_at)
        SELECT 1, 'lives in Wuhan', 1, 1, sent_at FROM message;
        INSERT INTO evidence (item, item_id, message_id) VALUES ('memory', 1, 1)"""
    )
    earlier, _ = await writer.export(chat.env, Scope())
    await reader.load(other.env.db, earlier)
    if reworded:
        chat.sql(
            "UPDATE memory SET text = text || ' now'; UPDATE message SET text = 'I live in Wuhan [图片: a bridge]'"
        )
    chat.clock.advance(hours=1)
    await chat.command(ADMIN, change)

    await reader.load(chat.env.db, earlier)
    assert "Wuhan" not in (await chat.ask("bo", "does lin live in Wuhan?")).recalled.replace(
        "live in Wuhan?", ""
    )
    if not reworded:  # and a file that has yet to hear of it learns it from a later export
        await reader.load(other.env.db, (await writer.export(chat.env, Scope()))[0])
        assert "lives in Wuhan" not in await other.command(ADMIN, "/mem list")


async def test_a_bom_crlf_and_blank_lines_change_nothing(chat, export, other):
    export.write_bytes(b"\xef\xbb\xbf\r\n" + export.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert reader.is_export(export)
    await reader.load(other.env.db, export)
    assert contents(other) == contents(chat)


def row(table, **values):
    return json.dumps({"table": table, "row": values})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1]", "not a JSON object"),
        (" " * 5_000_000, "4 million"),
        (row("job", name="x"), "unknown or out of order"),
        (row("spending", day="x"), "purpose is missing"),
        (row("spending", day="x", purpose="y", nope=1), "no column spending.nope"),
        (row("spending", day=1, purpose="y"), "spending.day cannot be 1"),
        (row("spending", day="x", purpose="y", calls=2**70), "calls cannot be"),
        (row("spending", day="x", purpose="y", calls=float("nan")), "calls cannot be"),
        (row("favour", person_id=1, persona="", changed_at=1.7e12), "changed_at cannot be"),
        ("", "cut off"),
    ],
    ids=lambda value: value[:24],
)
async def test_a_bad_export_is_refused_before_anything_is_written(export, other, line, cause):
    header, first, *_ = export.read_text("utf-8").split("\n")
    export.write_text("\n".join([header, first, line]), "utf-8")
    with pytest.raises(Refusal, match=f"Line {3 if line else 2} .*{cause}"):
        await reader.load(other.env.db, export)
    assert not other.sql("SELECT 1 FROM chat")


async def test_a_newer_export_is_refused(export):
    export.write_text('{"format": "amber", "version": 1, "schema": 999}\n{"end": true}')
    with pytest.raises(Refusal, match="upgrade"):
        await reader.preview(export)
