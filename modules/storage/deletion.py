"""Deleting from one database, live or a copy, in transactions short enough to let replies through."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from typing import Literal

from ..core.db import datafile, tables
from ..core.db.database import Database
from ..core.db.queries import Db, Queries, Row
from ..core.db.tables import Table
from ..recall import index
from . import marks, mentioned

SQL = Queries("storage/erasure")
BATCH = 100

type Area = Literal["all", "messages", "memories", "graph", "profile", "group"]
AREAS = {
    "messages": ["message"],
    "memories": ["memory"],
    "graph": ["edge", "node"],
    "profile": ["profile", "impression", "favour"],
    "group": ["profile"],
}
# They name a person, but follow others' rows: a request to forget must outlast whoever made it.
SPARED = {"mention", "withholding"}
ONE_ROW = ("message", "memory")  # the areas of a request for a single row
WITH_LINES = ("all", "messages")
WITH_MENTIONS = ("all", "memories")


@dataclass(frozen=True)
class Scope:
    """A chat, a person, that person in that chat, or with neither, everything."""

    platform: str = ""
    kind: str | None = None
    chat: str | None = None
    person: str | None = None


@dataclass(frozen=True)
class Target:
    """A scope, in the ids of one file."""

    whole: list[int]  # chats that are cleared of everyone
    people: list[int]
    within: list[int]  # chats in which those people are cleared


def other_platforms(db: Db, platform: str) -> list[str]:
    """Those that a request spares. A copy may know its own platform by an earlier name."""
    return [name for name in SQL.platforms.column(db) if name != platform]


def scope_of(request: Row) -> Scope:
    return Scope(request["platform"], request["kind"], request["chat"], request["person"])


def locate(db: Db, area: str, scope: Scope, others: list[str]) -> Target:
    if scope.chat:
        chats = SQL.chats.column(db, kind=scope.kind, chat=scope.chat, others=others)
    else:
        chats = SQL.every_chat.column(db)
    # All of a private chat is its person's.
    in_own_chat = scope.kind == "private" and scope.chat == scope.person and area != "profile"
    if not scope.person or in_own_chat:
        return Target(whole=chats, people=[], within=[])
    own = []
    if area == "all" and not scope.chat:
        own = SQL.chats.column(db, kind="private", chat=scope.person, others=others)
    people = SQL.people.column(db, person=scope.person, others=others)
    return Target(whole=own, people=people, within=[chat for chat in chats if chat not in own])


async def complete_mentions(database: Database, area: str, target: Target, now: int) -> None:
    """Names in a text are recorded as it is indexed, which may not have happened yet."""
    if area in WITH_MENTIONS and target.people:
        await catch_up(database, now)
        places = await database.read(None, SQL.memberships.tuples, **vars(target))
        for person, chat in places:
            await database.write(None, mentioned.record_late, person, chat)


async def delete(database: Database, request: Row, others: list[str], now: int) -> None:
    """Remove the rows that an `erasure` row names."""
    area, scope = request["area"], scope_of(request)
    if area in ONE_ROW:
        await database.write(None, _delete_named_row, request)
        return
    target = await database.read(None, locate, area, scope, others)
    await complete_mentions(database, area, target, now)
    schema = await asyncio.to_thread(datafile.blueprint)
    for person in target.people:
        await _delete_mentions(database, area, person, target.within)
        for chat in target.within if scope.chat else [None]:
            await _clear(database, schema, area, chat, person)
    for chat in target.whole if scope.chat or scope.person else [None]:
        await _clear(database, schema, area, chat, None)
    if area == "all":
        for chat in target.whole:
            await _drain(database, schema["chat"], id=chat)
    if area == "all" and not scope.chat:
        people = target.people if scope.person else None
        while await database.write(None, SQL.delete_people.column, people=people, limit=BATCH):
            pass
    await database.write(None, SQL.delete_idle_withholdings.run)


def delete_row(db: Db, item: str, row_id: int) -> None:
    """The bot's answers to a message may repeat it, as those merged into a memory do."""
    (SQL.delete_message if item == "message" else SQL.delete_memory).run(db, id=row_id)


def find_row(db: Db, request: Row) -> int | None:
    """The id in this file of the one message or memory that an `erasure` row names."""
    if request["message"]:
        retracted: int | None = SQL.by_external_id.value(db, **request)
        if retracted:
            return retracted
    mark = marks.of_request(request)
    return marks.find(db, request["area"], [mark]).get(mark)


def _delete_named_row(db: Db, request: Row) -> None:
    if row_id := find_row(db, request):
        delete_row(db, request["area"], row_id)


async def _delete_mentions(database: Database, area: str, person: int, chats: list[int]) -> None:
    """Lines are barred first, or deleting what was learned from them would queue them again."""
    steps = [mentioned.bar_some, mentioned.delete_some_memories] if area in WITH_MENTIONS else []
    if area == "all":
        steps.append(mentioned.delete_some_lines)
    for step in steps:
        while await database.write(None, step, person, chats):
            pass


async def _clear(
    database: Database, schema: dict[str, Table], area: str, chat: int | None, person: int | None
) -> None:
    scope = {"chat": chat, "person": person, "limit": BATCH}
    if area not in WITH_LINES:
        await pass_over(database, chat, person)
    elif person:
        times = [0]
        while times:
            times = await database.write(None, SQL.delete_lines.column, after=max(times), **scope)
    if area == "memories" and person:
        for ids in batched(await database.read(None, SQL.memories_from.column, **scope), BATCH):
            await database.write(None, SQL.relearn_others.run, ids=ids, person=person)
            await database.write(None, SQL.delete_memories.run, ids=ids)
    # Messages go first, so that a digest in flight finds its lines gone.
    for name in AREAS.get(area) or ["message", *sorted(schema.keys() - SPARED)]:
        for filled, values in _selections(schema[name], area, chat, person):
            await _drain(database, schema[name], *filled, **values)


async def pass_over(database: Database, chat: int | None, person: int | None) -> None:
    """Keep the lines that await a digest out of it."""
    while await database.write(None, SQL.pass_over.column, chat=chat, person=person, limit=BATCH):
        pass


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
    await database.write(None, SQL.start_merge.run)
    while await database.write(None, merge):
        pass
