"""Browsing. A list goes on from its last row: `until` is that row's time, and `before` its id."""

from ..admin.life.asker import stored
from ..admin.memories import sources
from ..core.db.queries import Db, Queries, Row
from ..core.env import Env
from ..core.names import Names
from ..core.text.terms import terms
from ..core.visibility import Viewer
from ..people import profiles
from ..recall.index import person_mark

SQL = Queries("page")
END = 2**62


def messages(
    db: Db,
    chat: int | None = None,
    person: str = "",
    search: str = "",
    since: int = 0,
    until: int = END,
    before: int = END,
    limit: int = 20,
) -> list[Row]:
    """A search is in the order of logging, and goes on by `before` alone."""
    who = find_person(db, person)
    page = {"chat": chat, "since": since, "until": until, "before": before, "limit": limit}
    if not search:
        return _named(db, SQL.messages.rows(db, **page, person=who))
    if not (wanted := terms(search)):
        return []
    match = " ".join(f'"{term}"' for term in [*wanted, *([person_mark(who)] if who else [])])
    return _named(db, SQL.matching.rows(db, **page, match=match))


def memories(
    db: Db,
    now: int,
    chat: int | None = None,
    person: str = "",
    search: str = "",
    kind: str = "",
    state: str = "",
    since: int = 0,
    until: int = END,
    before: int = END,
    limit: int = 20,
) -> list[Row]:
    page = {"chat": chat, "since": since, "until": until, "before": before, "limit": limit}
    filters = {"person": find_person(db, person), "search": search, "kind": kind, "state": state}
    return _named(db, SQL.memories.rows(db, **page, **filters, now=now))


def memory(db: Db, memory_id: int) -> dict[str, list[Row]]:
    """The messages that it was learned from, and its versions."""
    stored(db, memory_id)
    return {
        "evidence": _named(db, sources(db, "memory", memory_id, 50)),
        "history": SQL.history.rows(db, id=memory_id),
    }


def members(
    db: Db, chat: int | None = None, search: str = "", limit: int = 20, offset: int = 0
) -> list[Row]:
    return SQL.members.rows(db, chat=chat, search=search, limit=limit, offset=offset)


def profile(db: Db, env: Env, chat: int, person: int | None = None) -> list[Row]:
    """The values learned in one chat, of a person or else of the group."""
    env.db.look(db, Viewer(chat, alone=True))
    return [row for rows in profiles.current(db, chat, person).values() for row in rows]


def find_person(db: Db, word: str) -> int | None:
    return Names(db).find(word) if word else None


def _named(db: Db, rows: list[Row]) -> list[Row]:
    """With the name that each person goes by in the row's chat."""
    for row in rows:
        for role in ("person", "subject", "speaker"):
            if person := row.get(f"{role}_id"):
                member = SQL.member.row(db, chat=row["chat_id"], person=person)
                row[role] = member["name"] or member["external_id"] if member else f"#{person}"
    return rows
