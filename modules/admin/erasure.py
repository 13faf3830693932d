"""Erasure: recorded first, so that it outlives a kill, then carried through the file and its copies."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path

import apsw

from ..core import copies, datafile, jobs
from ..core.clock import DAY, HOUR, MINUTE
from ..core.database import Database
from ..core.env import Env
from ..core.language import Refusal, log
from ..core.ports import Incoming
from ..core.queries import Db, Row
from . import deletion
from .deletion import SQL, Area, Scope
from .portable import reader, writer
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
    """Have the bytes of a message removed. Runs before the log drops it."""
    scope = Scope(notice.platform, notice.kind, notice.chat)
    named = asdict(scope) | {"message": notice.external_id}
    if sent_at := SQL.sent_at.value(db, **named):
        SQL.ask.run(db, **named, area="messages", since=sent_at - CLOCK_SLACK, rows_gone=True)
        jobs.schedule(db, JOB, at=now + RETRACTION_DELAY)


def set_opted_out(db: Db, person_id: int, out: bool) -> None:
    SQL.set_opted_out.run(db, person=person_id, out=out)


def find(db: Db, name: str, preferred: str = "", *, group: bool = False) -> Scope:
    """The person or group that `id` or `platform:id` names. Of several, the one on `preferred`."""
    prefix, _, key = name.partition(":")
    if prefix not in SQL.platforms_of.column(db, key=key, group=group):
        platforms, key = SQL.platforms_of.column(db, key=name, group=group), name
        if preferred not in platforms and len(platforms) != 1:
            raise Refusal(
                f"ID {name} 不存在，或者在多个平台上都有（这时请写成“平台ID:ID”）。",
                f"The id {name} is unknown, or is on several platforms (then write platform:id).",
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
    await deletion.purge(env.db, env.clock.now())
    home = env.db.path
    async with env.db.copies_lock:
        with file_errors():
            copies.remove_drafts(home)
            exports = [path for path in home.parent.rglob("*.jsonl") if reader.is_export(path)]
            for path in [*copies.snapshots(home), *exports]:
                changed = path.stat().st_mtime
                if wanted := [one for one in requests if one[0]["since"] <= changed]:
                    await _erase_from_copy(env, path, wanted)
    await env.db.write(None, SQL.done.run, last=requests[-1][0]["id"])


async def _delete_rows(env: Env) -> list[Request]:
    async with env.db.erasing_lock:
        await env.db.flush()
        platforms = await env.db.read(None, SQL.platforms.column)
        requests = [
            (row, [name for name in platforms if name != row["platform"]])
            for row in await env.db.read(None, SQL.pending.rows)
        ]
        for row, others in requests:
            if not row["rows_gone"]:
                await deletion.delete(env.db, row, others)
                await env.db.write(None, SQL.rows_gone.run, id=row["id"])
    return requests


async def _erase_from_copy(env: Env, path: Path, requests: list[Request]) -> None:
    """A copy that cannot be edited is deleted: one that is damaged, or in an older format."""
    try:
        if path.suffix == ".jsonl":
            await _rewrite_export(env, path, requests)
        elif await asyncio.to_thread(datafile.is_current, path):
            async with _opened(env, path) as snapshot:
                await _apply(snapshot, requests)
                await deletion.purge(snapshot, env.clock.now())
        else:
            raise datafile.damaged(path, "not in today's format")
    except (Refusal, apsw.CorruptError, apsw.SQLError):
        log.warning("%s could not be edited, so it was deleted to complete an erasure", path.name)
        path.unlink()


async def _rewrite_export(env: Env, path: Path, requests: list[Request]) -> None:
    with copies.draft(path.with_suffix(".db")) as part:
        async with _opened(env, part) as scratch:
            await reader.load(scratch, path)
            await _apply(scratch, requests)
        await asyncio.to_thread(writer.write, part, path, Scope())


async def _apply(copy: Database, requests: list[Request]) -> None:
    for row, others in requests:
        await deletion.delete(copy, row, others)
    # A snapshot taken part-way through an erasure holds the request too.
    await copy.write(None, SQL.done.run, last=requests[-1][0]["id"])


@asynccontextmanager
async def _opened(env: Env, path: Path) -> AsyncIterator[Database]:
    database = Database(path, lambda: env.settings)
    try:
        yield database
    finally:
        await database.close()
