"""Rules that hold for every named query."""

import asyncio
import re

import apsw
import apsw.ext
import pytest

from modules.core.db.queries import ROOT, Queries
from tools.fake_chat import FakeChat

# Every other table, a new one included, is taken to hold what people said or what was learned from it.
HARMLESS = {
    # ids, switches and the platform's own keys
    *("chat", "person", "retraction", "tombstone", "roll", "evidence", "premise", "asked_plan"),
    *(
        "withholding",
        "withheld",
        "style_veto",
        "candidate",
        "daily_report",
        "last_recall",
        "erasure",
        "alert",
        "stale_turn",
    ),
    # counters and work in hand
    *(
        "job",
        "dirty",
        "alert",
        "digest",
        "proactive",
        "style_progress",
        "spending",
        "chat_spending",
    ),
    # numbers that are reached only by the keys of visible entries
    *("vector", "vector_signs", "vector_space"),
    # the viewer, and SQLite's own
    *("sight", "viewer", "json_each", "sqlite_sequence", "sqlite_master"),
}
RULE = vars(Queries("visibility"))["install"].sql
VIEWS = set(re.findall(r"CREATE TEMP VIEW (\w+)", RULE))
SCOPED = {view for view in VIEWS if view.startswith(("visible_", "current_", "served_"))}
# Not these: scripts, statements with blanks to fill, and those for other files or for the connection.
APART = ("migrations/", "templates/", "foreign/", "core/database")
SUBJECTS = sorted(
    path.relative_to(ROOT / "queries").with_suffix("").as_posix()
    for path in (ROOT / "queries").rglob("*.sql")
)
QUERIES = {
    f"{subject}.{name}": query.sql
    for subject in SUBJECTS
    if not subject.startswith(APART)
    for name, query in vars(Queries(subject)).items()
    if name != "install"
}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """Amber's own connection, with its views and functions, shared by the checks of all queries."""

    async def open_file():
        chat = await FakeChat(tmp_path_factory.mktemp("queries")).__aenter__()
        return chat, await chat.env.db.run(lambda db: db)

    with asyncio.Runner() as runner:
        chat, connection = runner.run(open_file())
        yield connection
        runner.run(chat.app.stop())


def statements(db, sql, **wanted):
    while sql:
        info = apsw.ext.query_info(db, sql, **wanted)
        yield info
        sql = info.query_remaining


@pytest.mark.parametrize("name", QUERIES)
def test_a_query_reads_through_the_visible_views_or_says_why_not(db, name):
    triggers = {
        row[0] for row in db.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'")
    }

    def direct_reads(db):
        return {
            action.table_name
            for info in statements(db, QUERIES[name], actions=True)
            for action in info.actions
            if action.action == apsw.SQLITE_READ
            and action.table_name not in HARMLESS | VIEWS
            and action.column_name not in ("", "id")
            and action.trigger_or_view not in triggers
            and action.trigger_or_view not in VIEWS
        }

    sql = QUERIES[name]
    unscoped = (VIEWS - SCOPED).intersection(re.findall(r"\w+", sql))
    stored = {view for view in unscoped if view.startswith("stored_")}
    assert not stored or "Withheld:" in sql
    assert not (direct_reads(db) or unscoped - stored) or "Unscoped:" in sql


# These hold a few rows for each chat at most, or are queues that are emptied from the front.
BOUNDED = {
    "chat",
    "proactive",
    "job",
    "fault",
    "dirty",
    "erasure",
    "vector_space",
    "import_run",
    "sqlite_sequence",
}


def full_scans(db, sql):
    """The tables that a query, or a trigger that it fires, walks from one end.

    It goes by the bytecode, since a query plan gives only aliases and leaves triggers out.
    """
    tables = dict(db.execute("SELECT rootpage, tbl_name FROM sqlite_schema WHERE rootpage"))
    for info in statements(db, sql, explain=True):
        cursors = {}
        for step in info.explain:
            if step.opcode in ("OpenRead", "OpenWrite", "ReopenIdx"):
                cursors[step.p1] = tables.get(step.p2) if step.p3 == 0 else None
            elif step.opcode in ("OpenEphemeral", "OpenAutoindex", "OpenDup", "SorterOpen"):
                cursors[step.p1] = None
            elif step.opcode == "Last" and "max(id)" in info.first_query:
                continue  # it stops at the first row
            elif step.opcode in ("Rewind", "Last", "Count") and cursors.get(step.p1):
                yield cursors[step.p1]
            elif step.opcode == "VFilter" and step.p4 == "" and "entry_terms" in info.first_query:
                yield "entry_terms"


@pytest.mark.parametrize("name", QUERIES)
def test_a_query_scans_no_growing_table_or_says_why_it_must(db, name):
    scanned = set(full_scans(db, QUERIES[name]))
    assert scanned <= BOUNDED or "Scans:" in QUERIES[name]


@pytest.mark.parametrize(
    ("sql", "scanned"),
    [
        ("SELECT id FROM message m WHERE m.text = 'a'", {"message"}),
        ("SELECT count(*) FROM memory", {"memory"}),
        ("SELECT rowid FROM entry_terms WHERE terms LIKE '%a%'", {"entry_terms"}),
        ("SELECT rowid FROM entry_terms WHERE entry_terms MATCH 'a'", set()),
        ("SELECT text FROM message WHERE chat_id = 1 ORDER BY text", set()),
        ("DELETE FROM spending WHERE day = '' AND purpose = ''", {"message"}),
    ],
)
async def test_the_scan_check_sees_through_aliases_and_triggers(chat, sql, scanned):
    chat.sql(
        "CREATE TRIGGER t AFTER DELETE ON spending BEGIN SELECT 1 FROM message WHERE text = ''; END"
    )
    await chat.restart()
    assert await chat.env.db.run(lambda db: set(full_scans(db, sql))) == scanned
