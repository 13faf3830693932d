"""Rules that hold for every named query."""

import apsw
import apsw.ext
import pytest

from modules.core.queries import ROOT, Queries

# Tables that hold what people said, or what was learned from it.
GUARDED = {
    "message",
    "memory",
    "member",
    "past_name",
    "entry",
    "node",
    "edge",
    "profile",
    "impression",
    "favour",
    "expression",
    "jargon",
}
QUERIES = {
    f"{path.stem}.{name}": query.sql
    for path in sorted((ROOT / "queries").glob("*.sql"))
    for name, query in vars(Queries(path.stem)).items()
    if path.stem != "database" and name != "install"
}


def statements(db, sql, **wanted):
    while sql:
        info = apsw.ext.query_info(db, sql, **wanted)
        yield info
        sql = info.query_remaining


@pytest.mark.parametrize("name", QUERIES)
async def test_a_query_reads_through_the_visible_views_or_says_why_not(chat, name):
    triggers = {row[0] for row in chat.sql("SELECT name FROM sqlite_schema WHERE type = 'trigger'")}

    def direct_reads(db):
        return {
            action.table_name
            for info in statements(db, QUERIES[name], actions=True)
            for action in info.actions
            if action.action == apsw.SQLITE_READ
            and action.table_name in GUARDED
            and action.column_name not in ("", "id")
            and action.trigger_or_view not in triggers
            and not (action.trigger_or_view or "").startswith("visible_")
        }

    assert not await chat.env.db.run(direct_reads) or "Unscoped:" in QUERIES[name]
