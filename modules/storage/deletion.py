"""Deleting from one database, live or a copy, in transactions short enough to let replies through."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from typing import Literal

import regex

from ..core.db import datafile, tables
from ..core.db.database import Database
from ..core.db.queries import Db, Queries, Row
from ..core.db.tables import Table
from ..recall import index

SQL = Queries("erasure")
BATCH = 100

type Area = Literal["all", "messages", "memories", "graph", "profile", "group"]
AREAS = {
    "messages": ["message"],
    "memories": ["memory"],
    "graph": ["edge", "node"],
    "profile": ["profile", "impression", "favour"],
    "group": ["profile"],
}
CHOICES = ("optout", "optin")  # requests that remove nothing
SWITCHES = {"proactive"}  # an admin's choices, which outlast a chat's data


@dataclass(frozen=True)
class Scope:
    """A chat, a person, that person in that chat, or with neither, everything."""

    platform: str = ""
    kind: str | None = None
    chat: str | None = None
    person: str | None = None


async def delete(database: Database, request: Row, others: list[str]) -> None:
    """Remove the rows that an `erasure` row names. `others` are the platforms that it spares."""

    async def find(**changes: object) -> list[int]:
        return await database.read(None, SQL.chats.column, **request | changes, others=others)

    area, person_key = request["area"], request["person"]
    if area in CHOICES:
        await database.write(None, SQL.carry_choice.run, **request, others=others)
        return
    if request["message"]:
        await database.write(None, SQL.delete_answers.run, **request, others=others)
    if request["kind"] == "private" and request["chat"] == person_key and area != "profile":
        person_key = None  # all of a private chat is its person's
    chats = await find() if request["chat"] else [None]
    people = (
        await database.read(None, SQL.people.column, person=person_key, others=others)
        if person_key
        else [None]
    )
    schema = datafile.blueprint()
    for chat in chats:
        if request["message"]:
            await _drain(database, schema["message"], chat_id=chat, external_id=request["message"])
            continue
        for person in people:
            await _clear(database, schema, area, chat, person)
    if area != "all" or request["chat"]:
        return
    for chat in await find(kind="private", chat=person_key):
        await _clear(database, schema, area, chat, None)
        await _drain(database, schema["chat"], id=chat)
    for person in people:
        await _drain(database, schema["person"], opted_out=0, **{"id": person} if person else {})


async def _clear(
    database: Database, schema: dict[str, Table], area: str, chat: int | None, person: int | None
) -> None:
    scope = {"chat": chat, "person": person, "limit": BATCH}
    if area not in ("all", "messages"):
        await pass_over(database, chat, person)
    elif person:
        if area == "all":
            await _delete_mentions(database, chat, person)
        times = [0]
        while times:
            times = await database.write(None, SQL.delete_lines.column, after=max(times), **scope)
    if area == "memories" and person:
        for ids in batched(await database.read(None, SQL.memories_from.column, **scope), BATCH):
            await database.write(None, SQL.relearn_others.run, ids=ids, person=person)
            await database.write(None, SQL.delete_memories.run, ids=ids)
    # Messages go first, so that a digest in flight finds its lines gone.
    for name in AREAS.get(area) or ["message", *sorted(schema.keys() - SWITCHES)]:
        for filled, values in _selections(schema[name], area, chat, person):
            await _drain(database, schema[name], *filled, **values)


async def pass_over(database: Database, chat: int | None, person: int | None) -> None:
    """Keep the lines that await a digest out of it."""
    while await database.write(None, SQL.pass_over.column, chat=chat, person=person, limit=BATCH):
        pass


async def _delete_mentions(database: Database, chat: int | None, person: int) -> None:
    """Amber's own words that call a person by name: the bot's lines, and summaries."""
    for place, name, since in await database.read(None, SQL.names.tuples, chat=chat, person=person):
        # "Bo" is not in "about", but Chinese has no spaces to go by.
        whole = regex.compile(rf"(?i)(?<![a-z0-9]){regex.escape(name)}(?![a-z0-9])")
        for find, drop in (
            (SQL.summaries_naming, SQL.delete_memories),
            (SQL.bot_lines_naming, SQL.delete_messages),
        ):
            found = await database.read(None, find.tuples, chat=place, name=name, since=since)
            for ids in batched((key for key, text in found if whole.search(text)), BATCH):
                await database.write(None, drop.run, ids=ids)


def _selections(
    table: Table, area: str, chat: int | None, person: int | None
) -> Iterator[tuple[list[str], Row]]:
    """The table's rows in scope: columns that must be filled, and values that others must have."""
    chats, people = table.naming("chat"), table.naming("person")
    here: Row = dict.fromkeys(chats, chat) if chat else {}
    if area == "group":
        yield [], here | dict.fromkeys(people)
    elif person:
        yield from (([], here | {column: person}) for column in people)
    elif here:
        yield people if area == "profile" else [], here
    elif not chat and (chats or people):
        yield [], {}


async def _drain(database: Database, table: Table, /, *filled: str, **values: object) -> None:
    query = table.query(tables.SQL.delete, where=tables.matching(values, filled))
    while len(await database.write(None, query.column, limit=BATCH, **values)) == BATCH:
        pass


async def expire(database: Database, before: int) -> bool:
    """Remove older messages, but not what was learned from them. False if there were none."""

    def step(db: Db, after: int) -> tuple[int | None, bool]:
        changes = db.total_changes()
        last = SQL.window_end.value(db, after=after, limit=BATCH)
        SQL.expire.run(db, after=after, last=last, before=before)
        return last, db.total_changes() > changes

    after: int | None = 0
    expired = False
    while after is not None:
        after, changed = await database.write(None, step, after)
        expired |= changed
    return expired


async def catch_up(database: Database, now: int) -> None:
    """Bring the index up to date where no running bot does."""
    while await database.write(None, index.sync, now) >= index.BATCH:
        pass


async def purge(database: Database, now: int) -> None:
    """Take the words of deleted rows out of the keyword index's bytes."""

    def merge(db: Db) -> bool:
        changes = db.total_changes()
        SQL.merge.run(db)
        return db.total_changes() - changes > 1

    await catch_up(database, now)
    if await database.read(None, SQL.is_small.value):
        await database.write(None, SQL.rewrite_terms.run)
        return
    await database.write(None, SQL.start_merge.run)
    while await database.write(None, merge):
        pass
