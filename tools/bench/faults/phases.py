"""The work that is killed: how each kind is prepared, and what it must leave."""

import uuid
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import apsw

from modules import importing
from modules.core.db import datafile, waiting
from modules.storage import restoring, snapshots
from modules.storage.deletion import Scope
from modules.storage.export import writer
from tools.fake_chat import ADMIN, FakeChat

LINES = 900
MESSAGES = "SELECT count(*) FROM message"
TEXTS = "SELECT text FROM message"


@dataclass(frozen=True)
class Phase:
    prepare: Callable[[FakeChat], Awaitable[object]]
    work: Callable[[FakeChat], Awaitable[object]]
    progress: str  # a number that committed work only raises
    result: str  # rows that work done twice would repeat or change
    rows: int  # of the result, at least
    spoil: Callable[[Path], object] | None = None  # the file, once prepared and closed
    starts_unreadable: bool = False


def folder_of(chat: FakeChat) -> Path:
    return chat.path.parent


async def nothing(chat: FakeChat) -> None:
    pass


async def talk(chat: FakeChat, first: int = 0, last: int = LINES) -> None:
    for number in range(first, last):
        chat.say(f"u{number % 3}", f"line {number} of the day", external_id=f"m{number}")
        if number % 20 == 19:
            await chat.app.catch_up()
    await chat.app.catch_up()


async def ingest(chat: FakeChat) -> None:
    """The platform delivers the last few again."""
    await talk(chat, max(0, chat.sql(MESSAGES)[0][0] - 10))


async def digest(chat: FakeChat) -> None:
    chat.host.model = lambda call: {
        "episodes": [{"text": f"They went through lines, {uuid.uuid4().hex}"}]
    }
    await chat.settle(days=1)


async def remember(chat: FakeChat) -> None:
    for group in range(8):
        chat.say("lin", "hello", group=f"g{group}")
    await chat.app.catch_up()
    chat.sql(f"""
        INSERT INTO memory (chat_id, subject_id, speaker_id, kind, text, said_at, confidence, source)
        SELECT chat.id, 1, 1, 'fact', 'likes dish ' || (value / 2), {chat.clock.now()} - value * 86400, 0.6, 'digest'
        FROM chat, json_each('{list(range(24))}');
        INSERT INTO evidence (item, item_id, message_id) SELECT 'memory', id, chat_id FROM memory
    """)


async def dream(chat: FakeChat) -> None:
    chat.host.model = lambda call: {
        "patterns": [{"text": f"likes many a dish, {uuid.uuid4().hex}", "notes": [1, 2, 3]}]
    }
    await chat.command(ADMIN, "/mem dream", group="")


async def write_history(chat: FakeChat) -> None:
    rows = (f"{1_700_000_000 + n // 2},{n // 2 % 3},same {n // 2}" for n in range(2 * LINES))
    (folder_of(chat) / "source.csv").write_text("\n".join(["time,user_id,text", *rows]))


async def write_export(chat: FakeChat) -> None:
    await talk(chat)
    await writer.export(chat.env, Scope(), folder_of(chat) / "source.jsonl")
    chat.sql("DELETE FROM chat")


def load(name: str, **options: str) -> Callable[[FakeChat], Awaitable[object]]:
    return lambda chat: importing.run(chat.env, name, importing.Options(**options))


def write_format_1(path: Path) -> None:
    """As the first release left it. Every third line names a member, for the upgrade to record."""
    path.unlink()
    with closing(datafile.create_older(path, 1)) as db, db:
        db.execute(f"""
            INSERT INTO chat (id, platform, kind, external_id) VALUES (1, 'qq', 'group', 'g1');
            INSERT INTO person (id, platform, external_id) VALUES (1, 'qq', 'u1'), (2, 'qq', 'u2');
            INSERT INTO member (chat_id, person_id, name) VALUES (1, 1, '李思远'), (1, 2, '王一帆');
            INSERT INTO message (chat_id, person_id, sent_at, text, digest)
            SELECT 1, 1, 1700000000 + value, iif(value % 3, 'line ', '问问王一帆 ') || value, 'done'
            FROM json_each('{list(range(LINES))}');
            INSERT INTO memory (id, chat_id, subject_id, speaker_id, text, said_at, source)
            SELECT id, 1, 1, 1, 'note on ' || text, sent_at, 'digest' FROM message WHERE id % 10 = 0;
            INSERT INTO evidence (item, item_id, message_id) SELECT 'memory', id, id FROM memory
        """)


async def back_up(chat: FakeChat) -> None:
    await talk(chat)
    await chat.command(ADMIN, "/mem backup")


async def erase(chat: FakeChat) -> None:
    """Asked once only, unless the kill came before the request was recorded."""
    if chat.sql(MESSAGES) == [(LINES,)]:
        await chat.command("u0", "/mem erase --yes")
    await chat.restart(digest={"enabled": False})
    await chat.settle(minutes=1)
    (snapshot,) = folder_of(chat).glob("backups/*.db")
    assert b"line 300 of" not in chat.path.read_bytes() + snapshot.read_bytes()


async def take_snapshots(chat: FakeChat) -> None:
    for _ in range(5):
        await snapshots.take(chat.env, "import")


async def back_up_and_go_on(chat: FakeChat) -> None:
    await back_up(chat)
    await talk(chat, LINES, LINES + 100)
    chat.app.retract(chat.message("u0", "", external_id="m0"))


async def restore(chat: FakeChat) -> None:
    """The retraction outlasts it, and the hundred later lines are kept for undoing it."""
    if chat.sql(MESSAGES)[0][0] > LINES:
        await restoring.restore(chat.env, *snapshots.listed(chat.env, "manual"))
    with snapshots.reading(snapshots.listed(chat.env, "restore")[0].path) as db:
        assert db.execute(MESSAGES).get == LINES + 99


def damage_table(name: str) -> Callable[[Path], None]:
    def spoil(path: Path) -> None:
        with closing(apsw.Connection(str(path))) as db:
            page = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", (name,)).get
            size = db.pragma("page_size")
        with path.open("r+b") as file:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)

    return spoil


def damage_terms(path: Path) -> None:
    with closing(apsw.Connection(str(path))) as db:
        db.execute("UPDATE entry_terms_data SET block = x'ffffffffffffffffff' WHERE id = 10")


async def talk_on(chat: FakeChat) -> None:
    await talk(chat, chat.sql(MESSAGES)[0][0] - 10, LINES + 200)


async def talk_under_a_lock(chat: FakeChat) -> None:
    """With no ids, so that nothing but the landing itself keeps a line from being logged twice."""
    with closing(apsw.Connection(str(chat.path))) as browser:
        browser.set_busy_timeout(5000)
        browser.execute("BEGIN IMMEDIATE")
        for number in range(LINES):
            chat.say("u0", f"line {number} of the day", external_id=None)
        await chat.app.stop()
    waiting.file_of(chat.path).rename(folder_of(chat) / "waited")  # until the phase begins
    await chat.__aenter__()


def leave_waiting(path: Path) -> None:
    path.with_name("waited").rename(waiting.file_of(path))


FOUND = """SELECT text FROM entry_terms('line') t JOIN entry e ON e.key = t.rowid
           JOIN message m ON e.item = 'message' AND m.id = e.item_id"""
MENTIONS = "SELECT item || item_id FROM mention UNION ALL SELECT text FROM memory"
PHASES = {
    "ingest": Phase(nothing, ingest, MESSAGES, TEXTS, LINES),
    "digest": Phase(
        talk,
        digest,
        f"{MESSAGES} WHERE digest = 'done'",
        "SELECT message_id FROM evidence WHERE item = 'memory' UNION ALL SELECT -batches FROM digest",
        LINES,
    ),
    "dream": Phase(
        remember,
        dream,
        "SELECT count(*) FROM memory WHERE dreamed",
        "SELECT chat_id, substr(text, 1, 14), confidence, replaced_by FROM memory",
        8 * 25,
    ),
    "history": Phase(write_history, load("source.csv", group="9"), MESSAGES, TEXTS, 2 * LINES),
    "export": Phase(write_export, load("source.jsonl"), MESSAGES, TEXTS, LINES),
    "migration": Phase(
        nothing,
        nothing,
        "PRAGMA user_version",
        f"{TEXTS} UNION ALL {MENTIONS}",
        LINES * 4 // 3,
        spoil=write_format_1,
    ),
    "erasure": Phase(back_up, erase, "SELECT -count(*) FROM message", TEXTS, LINES * 2 // 3),
    "snapshot": Phase(talk, take_snapshots, MESSAGES, TEXTS, LINES),
    "restore": Phase(back_up_and_go_on, restore, "SELECT -count(*) FROM message", FOUND, LINES - 1),
    "missing": Phase(
        back_up, nothing, MESSAGES, FOUND, LINES, spoil=Path.unlink, starts_unreadable=True
    ),
    "damaged": Phase(
        back_up,
        nothing,
        MESSAGES,
        FOUND,
        LINES,
        spoil=damage_table("message"),
        starts_unreadable=True,
    ),
    "repair": Phase(
        talk,
        nothing,
        MESSAGES,
        FOUND,
        LINES,
        spoil=damage_table("message_by_time"),
        starts_unreadable=True,
    ),
    "index": Phase(
        talk, talk_on, MESSAGES, FOUND, LINES + 200, spoil=damage_terms, starts_unreadable=True
    ),
    "waiting": Phase(talk_under_a_lock, nothing, MESSAGES, TEXTS, LINES, spoil=leave_waiting),
}
