import asyncio
import random
import shutil
import string

import pytest

from modules import commands
from modules.core.db import copies, datafile
from modules.storage import deletion
from modules.storage.export import reader
from tests.support.filled import OTHER, SECRET, contents, fill, holding
from tools.fake_chat import ADMIN

pytestmark = pytest.mark.slow


@pytest.fixture
async def chat(chat):
    await chat.restart(general={"language": "en"})
    await fill(chat)
    return chat


def left(chat, word, group=None):
    """The tables in which a word still stands, in one group or anywhere."""
    place = group and chat.sql("SELECT total(id) FROM chat WHERE external_id = ?", group)[0][0]
    names = ("message", "memory", "node", "edge", "profile", "impression", "jargon", "member")
    return {
        name
        for name in names
        if word in str(chat.sql(f"SELECT * FROM {name} WHERE chat_id = ifnull(?, chat_id)", place))
    }


@pytest.mark.parametrize(("user", "text"), [("lin", "/mem erase"), (ADMIN, "/osn del lin")])
async def test_an_erased_person_leaves_the_file_its_snapshots_and_exports(chat, user, text):
    await chat.restart(recall={"embedding_provider": "embed"})
    await chat.settle()
    await chat.settle(minutes=1)
    await chat.command(ADMIN, "/mem backup")
    await chat.command(ADMIN, "/mem export")
    assert "--yes" in await chat.command(user, text)
    await chat.settle()
    assert len(holding(chat, SECRET)) == 3 and chat.sql("SELECT 1 FROM vector")

    assert "Erased" in await chat.command(user, f"{text} --yes")
    assert not left(chat, SECRET)
    await chat.settle()

    assert holding(chat, SECRET) == []
    assert len(holding(chat, OTHER)) == 3 and len(left(chat, OTHER)) == 8
    assert not chat.sql("SELECT 1 FROM person WHERE external_id = 'lin'")
    assert not chat.sql("SELECT 1 FROM chat WHERE external_id = 'lin'")
    assert not chat.sql("SELECT 1 FROM vector WHERE key NOT IN (SELECT key FROM entry)")
    assert not chat.sql("SELECT 1 FROM erasure") and not chat.sql("PRAGMA foreign_key_check")
    (export,) = chat.path.parent.glob("exports/*")
    assert (await reader.preview(export))["message"] == 3
    assert OTHER in (await chat.ask("bo", f"who is {OTHER}")).block


@pytest.mark.parametrize(
    ("verb", "gone"),
    [
        ("l1 clear", {"message", "memory", "node", "edge", "profile", "impression", "jargon"}),
        ("l3 clear", {"node", "edge"}),
        ("profile reset", {"profile", "impression"}),
        (
            "all clear",
            {"message", "memory", "node", "edge", "profile", "impression", "jargon", "member"},
        ),
    ],
)
@pytest.mark.parametrize(
    ("scope", "reached"),
    [
        ("", {"lin g1"}),
        ("@bo", {"bo g1"}),
        ("-g", {"lin g1", "bo g1"}),
        ("--all", {"lin g1", "bo g1", "lin g2"}),
    ],
)
async def test_clear_removes_its_layer_in_its_scope_only(chat, verb, gone, scope, reached):
    places = {"lin g1": (SECRET, "g1"), "bo g1": (OTHER, "g1"), "lin g2": (SECRET, "g2")}
    before = {name: left(chat, *place) for name, place in places.items()}
    mentions = ("bo",) if scope == "@bo" else ()
    await chat.command(
        "lin", f"/iris_mem {verb} {scope} —yes", is_admin=bool(scope), mentions=mentions
    )
    for name, place in places.items():
        assert left(chat, *place) == before[name] - (gone if name in reached else set()), name
    is_cleared = verb == "all clear" and scope in ("-g", "--all")
    row = (
        "SELECT willingness FROM chat LEFT JOIN proactive ON chat_id = id WHERE external_id = 'g1'"
    )
    assert chat.sql(row) == ([] if is_cleared else [("high",)])


async def test_clearing_someones_memories_takes_summaries_of_their_talk_too(chat):
    await chat.command("lin", "/iris_mem l2 clear --yes")
    assert "memory" not in left(chat, SECRET, "g1") and "message" in left(chat, SECRET, "g1")
    assert "memory" in left(chat, OTHER) & left(chat, SECRET, "g2")


async def test_group_and_personal_profiles_are_reset_apart(chat):
    groups = "SELECT count(*) FROM profile WHERE person_id IS NULL"
    await chat.command(ADMIN, "/iris_mem profile reset --group --yes")
    assert chat.sql(groups) == [(1,)]
    await chat.command(ADMIN, "/iris_mem profile group reset --yes")
    assert chat.sql(groups) == [(0,)] and "profile" in left(chat, SECRET, "g2")


@pytest.mark.parametrize(
    ("user", "text", "mentions"),
    [
        ("bo", "/osn del lin --yes", ()),
        ("bo", "/mem erase lin --yes", ()),
        ("bo", "/iris_mem all clear lin --yes", ()),
        ("bo", "/iris_mem all clear @lin --yes", ("lin",)),
        ("bo", "/iris_mem all clear --group --yes", ()),
        ("bo", "/iris_mem l2 clear --all --yes", ()),
        ("bo", "/iris_mem profile group reset --yes", ()),
        (ADMIN, "/iris_mem all clear --all", ()),
        (ADMIN, "/iris_mem all clear --grup --yes", ()),
        (ADMIN, "/iris_mem all clear --all @lin --yes", ("lin",)),
        (ADMIN, "/iris_mem all clear @lin @bo --yes", ("lin", "bo")),
        (ADMIN, "/osn del --all --yes", ()),
        (ADMIN, "/osn del nobody --yes", ()),
        (ADMIN, "/osn del --yes", ()),
    ],
)
async def test_nothing_goes_without_the_right_a_clear_target_and_a_yes(chat, user, text, mentions):
    await chat.command(user, "/mem stat")
    before = contents(chat)
    assert "Erased" not in await chat.command(user, text, mentions=mentions)
    assert contents(chat) == before


async def test_the_same_id_on_another_platform_is_someone_else(chat):
    chat.say("lin", "from telegram", platform="tg")
    await chat.command("lin", "/mem erase --yes")
    assert chat.sql("SELECT 1 FROM message WHERE text = 'from telegram'")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("/mem erase --yes", set()),
        ("/iris_mem l2 clear --yes", {"message"}),
        ("/mem erase", {"message", "memory"}),
    ],
)
async def test_a_digest_in_flight_cannot_bring_anything_back(chat, text, kept):
    asked, release = asyncio.Event(), asyncio.Event()

    async def slow(call):
        if "quokka" not in call.prompt:
            return {}
        asked.set()
        await release.wait()
        return {
            "facts": [{"about": "u1", "text": "keeps a quokka", "lines": [1]}],
            "episodes": [{"lines": "1-2", "text": "They spoke of a quokka"}],
        }

    chat.host.model = slow
    chat.say("lin", "I keep a quokka at home")
    chat.say("bo", "good for you")
    await chat.app.catch_up()
    settling = asyncio.create_task(chat.settle(days=1))
    await asked.wait()
    await chat.command("lin", text)
    release.set()
    await settling
    await chat.restart()
    await chat.settle(days=1)
    assert left(chat, "quokka") == kept
    assert kept or holding(chat, "quokka") == []


async def test_queued_lines_and_a_late_reply_go_too(chat):
    await chat.app.catch_up()
    caller = await chat.app.caller(chat.message("lin", ""))
    asked = chat.say("lin", f"queued {SECRET}", to_bot=True)
    await commands.run(chat.app.parts, caller, "mem erase --yes")
    chat.app.finish(asked, f"you said {SECRET}")
    await chat.settle()
    assert holding(chat, SECRET) == []


async def test_an_interrupted_erasure_is_completed_after_a_restart(chat, monkeypatch):
    for number in range(3 * deletion.BATCH):
        chat.say("lin", f"{SECRET} {number}")
    await chat.command(ADMIN, "/mem backup")
    erasing = asyncio.create_task(chat.command("lin", "/mem erase --yes"))
    while not await chat.env.db.read(None, deletion.SQL.pending.rows):
        pass
    erasing.cancel()
    await chat.restart()
    assert "message" in left(chat, SECRET)
    await chat.settle()
    assert holding(chat, SECRET) == []


async def test_a_copy_that_cannot_be_edited_is_deleted_and_other_files_are_left(chat):
    await chat.command(ADMIN, "/mem backup")
    await chat.command(ADMIN, "/mem export")
    (snapshot,), (export,) = copies.snapshots(chat.path), chat.path.parent.glob("exports/*")
    snapshot.write_bytes(b"torn" + snapshot.read_bytes()[4:])
    export.write_bytes(export.read_bytes()[:-20])
    export.with_name("left.1.amber-part").write_text(SECRET)
    export.with_name("history.jsonl").write_text(f'{{"text": "{SECRET}"}}')
    await chat.command("lin", "/mem erase --yes")
    await chat.settle()
    assert holding(chat, SECRET) == ["history.jsonl"]
    (told,) = chat.host.told_admins
    assert snapshot.name in told and export.name in told and "deleted" in told


async def test_a_retracted_message_leaves_the_bytes_in_the_background(chat):
    said = chat.say("bo", "my password is quokka")
    await chat.command(ADMIN, "/mem backup")
    await chat.command(ADMIN, "/mem export")
    chat.app.retract(said)
    assert "quokka" not in (await chat.ask("lin", "what is the password")).block
    await chat.settle(hours=1)
    assert holding(chat, "quokka") == [] and len(holding(chat, OTHER)) >= 3


async def test_words_leave_a_large_index_round_after_round(chat):
    await chat.restart(digest={"enabled": False})
    rng = random.Random(6)
    words = ["".join(rng.choices(string.ascii_lowercase[:4], k=14)) + "x" for _ in range(6)]
    for number in range(4500):
        speaker = rng.randrange(30)
        text = words[speaker] if speaker < len(words) else f"filler {number}"
        chat.say(f"u{speaker}", f"{text} {'啊' * rng.randrange(40)}", group=f"g{number % 3}")
    for speaker, word in enumerate(words):
        await chat.command(f"u{speaker}", "/mem erase --yes")
        chat.chatter(rng.randrange(300))
        await chat.settle(minutes=1)
        # The index drops the letters that a word shares with the one before.
        assert holding(chat, word[5:]) == []
    assert chat.sql("PRAGMA integrity_check") == [("ok",)]


async def test_opting_out_stops_the_log_outlasts_erasure_and_can_be_undone(chat):
    await chat.command("lin", "/mem optout")
    await chat.command("lin", "/mem erase --yes")
    await chat.command(ADMIN, "/iris_mem all clear --all --yes")
    await chat.ask("lin", "quokka", reply="a quokka?", group="g2")
    await chat.settle()
    assert holding(chat, "quokka") == []
    await chat.command("lin", "/mem optin")
    await chat.ask("lin", "quokka")
    assert left(chat, "quokka") == {"message"}


async def test_retention_is_off_by_default_and_spares_what_was_learned(chat):
    await chat.restart(dream={"enabled": False})
    chat.say("bo", "an idle quokka")
    await chat.settle(days=400)
    assert "message" in left(chat, "quokka")

    chat.say("bo", "a fresh wombat")
    await chat.restart(data={"retention_days": 30, "daily_snapshots": 0})
    await chat.settle()
    await chat.settle(hours=1)
    assert chat.sql("SELECT text FROM message WHERE text <> ''") == [("a fresh wombat",)]
    assert "amber.db" not in holding(chat, "quokka")
    assert "content filter" not in await chat.command(ADMIN, "/mem stat")
    assert f"has a cat, {SECRET}" in (await chat.ask("lin", f"who is {SECRET}")).recalled

    await chat.command("lin", "/mem erase --yes")
    await chat.settle()
    assert holding(chat, SECRET) == []


@pytest.mark.parametrize(
    ("text", "fields", "erased"),
    [
        ("/osn del lin --yes", {"reply_to": "1"}, {"lin"}),
        ("/osn del --yes", {"reply_to": "1"}, set()),
        ("/osn del @bo --yes", {"reply_to": "1"}, set()),
        ("/osn del lin --yes", {}, set()),
        ("/osn del @bo 111 --yes", {}, set()),
        ("/osn del @big bo(bo) --yes", {}, {"bo"}),
    ],
)
async def test_a_quote_or_a_stray_mention_never_redirects_an_erasure(chat, text, fields, erased):
    await chat.command(ADMIN, text, mentions=("bo",), **fields)
    assert {"lin", "bo"} - {key for (key,) in chat.sql("SELECT external_id FROM person")} == erased


async def test_the_bots_answer_goes_with_a_retracted_line(chat):
    await chat.ask("bo", "my code is quokka", "Noted: quokka", external_id="oops")
    await chat.command(ADMIN, "/mem backup")
    chat.app.retract(chat.message("bo", "", external_id="oops"))
    assert "quokka" not in (await chat.ask("lin", "what is the code")).block
    await chat.settle(hours=1)
    assert holding(chat, "quokka") == []


async def test_summaries_and_the_bots_lines_that_name_a_person_go_with_them(chat):
    before = chat.say("cy", "hi", name="阿丙").sent_at
    chat.say("cy", "hi again", name="Cy")
    await chat.ask("bo", "where?", "CY lives in Quince Road")
    await chat.ask("bo", "how?", "By bicycle")
    chat.sql(
        "INSERT INTO memory (chat_id, kind, text, said_at) VALUES (1, 'summary', '给阿丙买了quince', ?)",
        before,
    )
    assert "cy (Cy)" in await chat.command(ADMIN, "/osn del cy")
    await chat.command("cy", "/mem erase --yes")
    assert not left(chat, "uince") and left(chat, "bicycle") == {"message"}


async def test_renaming_to_a_common_word_erases_nothing_from_before(chat):
    await chat.ask("bo", "when?", "明天 at the quarry")
    chat.say("cy", "hi")
    await chat.ask("bo", "and?", "明天 by the quince")
    chat.say("cy", "hi")
    chat.say("cy", "bye", name="明天")
    chat.say("dee", "bye", name="明天")
    for user in ("cy", "dee"):
        await chat.command(user, "/mem erase --yes")
    assert left(chat, "quarry") == left(chat, "quince") == {"message"}


async def test_a_strangers_erasure_touches_no_copy(chat):
    await chat.command(ADMIN, "/mem backup")
    await chat.command(ADMIN, "/mem export")
    (export,) = chat.path.parent.glob("exports/*")
    export.write_bytes(export.read_bytes()[:-20])
    before = {path: path.read_bytes() for path in chat.path.parent.glob("*/*")}
    await chat.command("stranger", "/iris_mem l3 clear --yes", group="")
    await chat.settle()
    assert {path: path.read_bytes() for path in chat.path.parent.glob("*/*")} == before


async def test_a_snapshot_in_an_older_format_is_upgraded_and_edited(chat, tmp_path, monkeypatch):
    shutil.copytree(datafile.MIGRATIONS, tmp_path, dirs_exist_ok=True)
    (tmp_path / "003_a.sql").write_text("ALTER TABLE fault ADD COLUMN note TEXT;")
    monkeypatch.setattr(datafile, "MIGRATIONS", tmp_path)
    await chat.restart()
    await chat.command("lin", "/mem erase --yes")
    await chat.settle()
    assert holding(chat, SECRET) == [] and len(holding(chat, OTHER)) == 2


@pytest.mark.parametrize("user", ["lin", "newcomer"])
async def test_an_opt_out_holds_after_an_older_snapshot_is_restored(chat, user):
    await chat.command(ADMIN, "/mem backup")
    await chat.command(user, "/mem optout")
    await chat.command(user, "/mem erase --yes")
    await chat.settle()
    await chat.env.db.while_closed(lambda: copies.snapshots(chat.path)[0].replace(chat.path))
    await chat.ask(user, "quokka")
    assert not left(chat, "quokka") and left(chat, OTHER)


async def test_lines_that_await_a_digest_are_kept_from_it_by_an_opt_out(chat):
    chat.say("lin", "I keep a quokka at home")
    chat.say("bo", "I keep a wombat at home")
    await chat.command("lin", "/mem optout")
    await chat.settle(days=1)
    assert "wombat" in str(chat.host.calls) and "quokka" not in str(chat.host.calls)


async def test_retention_does_not_believe_a_clock_that_is_a_year_ahead_for_a_minute(chat):
    await chat.restart(data={"retention_days": 30})
    await chat.settle()
    await chat.settle(days=365)
    await chat.settle(days=-365, minutes=1)
    assert "message" in left(chat, OTHER)
    await chat.settle(days=40)
    await chat.settle(hours=1)
    assert "message" not in left(chat, OTHER)
