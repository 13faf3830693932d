"""Erasure: recorded first, so that it outlives a kill, then carried through the file and its copies."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from mmap import ACCESS_READ, mmap
from pathlib import Path

import apsw

from ..core import jobs
from ..core.chats import Caller
from ..core.clock import DAY, HOUR, MINUTE
from ..core.db import copies, datafile
from ..core.db.database import Database
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal, logger
from ..core.ports import Incoming
from ..core.text.quoting import quote_name
from . import deletion
from .deletion import SQL, Area, Scope
from .export import reader, writer
from .snapshots import file_errors

JOB = "erasure"
RETRACTION_DELAY = HOUR  # they are common, and each purge rewrites the whole keyword index
CLOCK_SLACK = 10 * MINUTE

type Request = tuple[Row, list[str]]  # an `erasure` row, and the platforms that it spares


async def erase(env: Env, area: Area, scope: Scope) -> None:
    """When this returns the rows are gone. Their bytes and copies follow in the background."""

    def ask(db: Db) -> None:
        SQL.ask.run(db, **asdict(scope), area=area, message=None, since=0, rows_gone=False)
        jobs.schedule(db, JOB, at=env.clock.now())

    await env.db.write(None, ask)
    await _delete_rows(env)


def note_retraction(db: Db, notice: Incoming, now: int) -> None:
    """Remove the bot's answers to a message, and its bytes later. Runs before the log drops it."""
    scope = Scope(notice.platform, notice.kind, notice.chat)
    named = asdict(scope) | {"message": notice.external_id}
    if sent_at := SQL.sent_at.value(db, **named):
        since = sent_at - CLOCK_SLACK
        SQL.delete_answers.run(db, **named, others=_others(db, notice.platform), since=sent_at)
        SQL.ask.run(db, **named, area="messages", since=since, rows_gone=True)
        jobs.schedule(db, JOB, at=now + RETRACTION_DELAY)


async def set_opted_out(env: Env, caller: Caller, out: bool) -> None:
    """Snapshots follow in the background, so that restoring one does not undo the choice."""
    named = asdict(Scope(caller.message.platform, person=caller.message.user))

    def choose(db: Db) -> None:
        if SQL.set_opted_out.value(db, person=caller.person_id, out=out):
            area = "optout" if out else "optin"
            SQL.ask.run(db, **named, area=area, message=None, since=0, rows_gone=True)
            jobs.schedule(db, JOB, at=env.clock.now())

    await env.db.write(None, choose)
    if out:
        await deletion.pass_over(env.db, None, caller.person_id)


def name_of(db: Db, scope: Scope) -> str:
    """A person's nickname, if one is in sight."""
    return quote_name(SQL.name.value(db, platform=scope.platform, person=scope.person) or "")


def find(db: Db, name: str, preferred: str = "", *, group: bool = False) -> Scope:
    """The person or group that `id` or `platform:id` names. Of several, the one on `preferred`."""
    prefix, _, key = name.partition(":")
    if prefix not in SQL.platforms_of.column(db, key=key, group=group):
        platforms, key = SQL.platforms_of.column(db, key=name, group=group), name
        if not platforms:
            raise Refusal(
                f"没找到 {name}。请写 ID（如 QQ 号），或者在群里从列表中 @ 对方。",
                f"{name} was not found. Give an id, or @ the person from the group's list.",
            )
        if preferred not in platforms and len(platforms) > 1:
            raise Refusal(
                f"多个平台上都有 {name}，请写成“平台ID:{name}”。",
                f"{name} is on several platforms; write platform:{name}.",
            )
        prefix = preferred if preferred in platforms else platforms[0]
    return Scope(prefix, "group", key) if group else Scope(prefix, person=key)


async def expire(env: Env) -> None:
    days, now = env.settings.data.retention_days, env.clock.now()
    if days and await deletion.expire(env.db, now - days * DAY):
        await deletion.purge(env.db, now)


async def finish(env: Env, _: int) -> None:
    """The job."""
    if not (requests := await _delete_rows(env)):
        return
    if _erasures(requests):
        await deletion.purge(env.db, env.clock.now())
    home = env.db.path
    async with env.db.copies_lock:
        with file_errors():
            copies.remove_drafts(home)
            exports = [path for path in home.parent.rglob("*.jsonl") if reader.is_export(path)]
            for path in [*copies.snapshots(home), *exports]:
                if wanted := await asyncio.to_thread(_concerning, path, requests):
                    await _erase_from_copy(env, path, wanted)
    await env.db.write(None, SQL.done.run, last=requests[-1][0]["id"])


async def _delete_rows(env: Env) -> list[Request]:
    async with env.db.erasing_lock:
        await env.db.flush()
        requests = await env.db.read(
            None, lambda db: [(row, _others(db, row["platform"])) for row in SQL.pending.rows(db)]
        )
        for row, others in requests:
            if not row["rows_gone"]:
                await deletion.delete(env.db, row, others)
                await env.db.write(None, SQL.rows_gone.run, id=row["id"])
    return requests


def _others(db: Db, platform: str) -> list[str]:
    return [name for name in SQL.platforms.column(db) if name != platform]


def _erasures(requests: list[Request]) -> list[Request]:
    return [request for request in requests if request[0]["area"] not in deletion.CHOICES]


def _concerning(path: Path, requests: list[Request]) -> list[Request]:
    """The requests that a copy has to do with. One that lacks a person's id has none of their rows."""
    if not (status := path.stat()).st_size:
        return []
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:

        def concerns(row: Row) -> bool:
            if row["area"] in deletion.CHOICES:
                return path.suffix == ".db"
            key = row["person"] or row["chat"] or ""
            spellings = (key, json.dumps(key)[1:-1])
            held = any(data.find(one.encode(), 0) >= 0 for one in spellings)
            return held and row["since"] <= status.st_mtime

        return [request for request in requests if concerns(request[0])]


async def _erase_from_copy(env: Env, path: Path, requests: list[Request]) -> None:
    """A copy that holds what is being erased and cannot be edited is deleted."""
    try:
        if path.suffix == ".jsonl":
            await _rewrite_export(env, path, requests)
            return
        await asyncio.to_thread(lambda: datafile.connect(path, keep_old=False).close())
        async with _opened(env, path) as snapshot:
            await _apply(snapshot, requests)
            if _erasures(requests):
                await deletion.purge(snapshot, env.clock.now())
    except (Refusal, apsw.CorruptError, apsw.SQLError):
        if _erasures(requests):
            logger.warning("%s could not be edited, so it was deleted for an erasure", path.name)
            path.unlink()


async def _rewrite_export(env: Env, path: Path, requests: list[Request]) -> None:
    with copies.draft(path.with_suffix(".db")) as part:
        async with _opened(env, part) as scratch:
            await reader.load(scratch, path)
            await _apply(scratch, requests)
        await asyncio.to_thread(writer.write, part, path, Scope(), env.db.give_way)


async def _apply(copy: Database, requests: list[Request]) -> None:
    for row, others in requests:
        await deletion.delete(copy, row, others)
    # A snapshot taken part-way through an erasure holds the request too.
    await copy.write(None, SQL.done.run, last=requests[-1][0]["id"])


@asynccontextmanager
async def _opened(env: Env, path: Path) -> AsyncIterator[Database]:
    database = Database(path, lambda: env.settings, env.clock)
    try:
        yield database
    finally:
        await database.close()
