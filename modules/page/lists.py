"""Browsing. A list goes on from its last row: `until` is that row's time, and `before` its id."""

import heapq

from ..admin import wording
from ..admin.life import spread
from ..admin.life.asker import stored
from ..core.chats import get_chat
from ..core.db.queries import Db, Queries, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.text.terms import terms
from ..core.visibility import Viewer
from ..recall.entries import person_mark

SQL = Queries("page")
END = 2**62


def messages(
    db: Db,
    chat: int | None = None,
    person: int | None = None,
    search: str = "",
    since: int = 0,
    until: int = END,
    before: int = END,
    limit: int = 20,
) -> list[Row]:
    """A search is in the order of logging, and goes on by `before` alone."""
    page = {"chat": chat, "since": since, "until": until, "before": before, "limit": limit}
    if not search:
        return named(db, SQL.messages.rows(db, **page, person=person))
    if not (wanted := terms(search)):
        return []
    if person:
        wanted = [*wanted, person_mark(person)]
    match = " ".join(f'"{term}"' for term in wanted)
    newest: list[int] = []
    for chat_id, last_id in SQL.chats_by_last_line.tuples(db, chat=chat, limit=limit):
        if newest and len(newest) == limit and last_id < newest[-1]:
            break  # the other chats were quiet while these lines were said
        found = SQL.matching.column(db, **page | {"chat": chat_id}, match=match)
        newest = heapq.nlargest(limit, newest + found)
    return named(db, spread.SQL.visible_lines.rows(db, ids=newest))


def memories(
    db: Db,
    chat: int | None = None,
    person: int | None = None,
    search: str = "",
    kind: str = "",
    state: str = "",
    since: int = 0,
    until: int = END,
    before: int = END,
    limit: int = 20,
) -> Row:
    """The `total` comes with the first page."""
    span = {"chat": chat, "since": since, "until": until}
    filters = span | {"person": person, "search": search, "kind": kind, "state": state}
    rows = SQL.memories.rows(db, **filters, before=before, limit=limit)
    total = (rows[0]["total"] if rows else 0) if before == END else None
    return {"rows": named(db, rows), "total": total}


def memory(db: Db, memory_id: int) -> Row:
    """With the messages that it was learned from, and its versions."""
    (row,) = named(db, [stored(db, memory_id)])
    return row | {
        "origin": wording.SOURCES.get(row["source"], wording.IMPORTED),
        "evidence": sources(db, "memory", memory_id),
        "history": SQL.history.rows(db, id=memory_id),
    }


def sources(db: Db, item: str, item_id: int) -> list[Row]:
    return named(db, SQL.sources.rows(db, item=item, id=item_id))


def members(
    db: Db, chat: int | None = None, search: str = "", limit: int = 20, offset: int = 0
) -> Row:
    rows = SQL.members.rows(db, chat=chat, search=search, limit=limit, offset=offset)
    return {"rows": rows, "total": rows[0]["total"] if rows else 0}


def place(db: Db, chat: int, person: int | None = None) -> Row:
    """A chat, with `user`, the platform's id for a member of it."""
    member = SQL.member.row(db, chat=chat, person=person)
    if not (found := get_chat(db, chat)) or (person is not None and not member):
        raise Refusal("这个聊天或这个人已经不在了。", "That chat or member is no longer here.")
    return found | {"user": member["external_id"] if member else ""}


def look_from(db: Db, env: Env, viewer: Viewer) -> bool:
    """An excluded chat sees nothing, so the page's own sight is kept for it."""
    chat = place(db, viewer.chat_id or 0)
    is_served = env.settings.general.serves(chat["platform"], chat["external_id"], chat["name"])
    if is_served:
        env.db.look(db, viewer)
    return is_served


def name_in(db: Db, chat: int, person: int) -> str:
    """What a chat calls someone, with their number if it has two of that name."""
    if not (member := SQL.member.row(db, chat=chat, person=person)):
        return "?"
    name, number = member["name"], member["external_id"]
    return f"{name}#{number}" if name and member["has_namesake"] else str(name or number)


def named(db: Db, rows: list[Row]) -> list[Row]:
    """With the name that each person goes by in the row's chat."""
    for row in rows:
        for role in ("person", "subject", "speaker"):
            if person := row.get(f"{role}_id"):
                row[role] = name_in(db, row["chat_id"], person)
    return rows
