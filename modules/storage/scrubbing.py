"""Carrying erasures into the file's bytes, its snapshots and its exports."""

import asyncio
import json
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from mmap import ACCESS_READ, mmap
from pathlib import Path

import apsw

from ..core import tombstones
from ..core.clock import HOUR, MINUTE, Clock
from ..core.db import copies, datafile
from ..core.db.database import UNAVAILABLE, Database
from ..core.db.datafile import Lost
from ..core.db.queries import Row
from ..core.env import Env
from ..core.language import Refusal, logger
from . import alerts, choices, deletion, erasure, slim, snapshots, survey
from .deletion import SQL, Scope
from .erasure import Request
from .export import reader, writer

CLOCK_SLACK = 10 * MINUTE
REST_FACTOR = 20  # so erasures, however many, keep the disk busy for a twentieth of the time


class Pace:
    """A rest after work that any member can cause. What is asked meanwhile is done in one go."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._until = clock, 0

    def resting_until(self) -> int | None:
        return self._until if 0 < self._until - self._clock.now() <= HOUR else None

    @contextmanager
    def working(self) -> Iterator[None]:
        began = self._clock.now()
        yield
        now = self._clock.now()
        self._until = now + min(max(REST_FACTOR * (now - began), MINUTE), HOUR)


class Scrubber:
    def __init__(self, env: Env) -> None:
        self._env, self._pace = env, Pace(env.clock)
        # Reading an export is slow, so one is not read again for an erasure that it has had.
        self._clean: dict[tuple[Path, int], set[tuple[str, Scope]]] = {}

    async def finish(self, _: int) -> int | None:
        """The erasure job."""
        env = self._env
        if not (requests := await erasure.delete_rows(env)):
            return None
        if until := self._pace.resting_until():
            return until
        with self._pace.working(), snapshots.file_errors():
            if any(row["found"] for row, _ in requests):
                await deletion.purge(env.db, env.clock.now())
            await self._scrub_copies(requests)
        await env.db.write(None, SQL.done.run, last=requests[-1][0]["id"])
        return None

    async def _scrub_copies(self, requests: list[Request]) -> None:
        """One that is locked does not hold up the others. The job is then tried again."""
        db, failure = self._env.db, None
        async with db.snapshots_lock:  # one that is being taken may hold the rows
            copies.remove_drafts(db.path)
            paths = copies.snapshots(db.path)
        for path in paths:
            async with db.snapshots_lock:
                failure = await self._scrub(path, requests) or failure
        async with db.copies_lock:
            for path in filter(reader.is_export, list(db.path.parent.rglob("*.jsonl"))):
                failure = await self._scrub(path, requests) or failure
        if failure:
            raise failure

    async def _scrub(self, path: Path, requests: list[Request]) -> Exception | None:
        if not (wanted := await asyncio.to_thread(_concerning, path, requests)):
            return None
        try:
            if path.suffix == ".jsonl":
                await self._scrub_export(path, wanted)
            else:
                await _scrub_snapshot(self._env, path, wanted)
        except (OSError, *UNAVAILABLE) as error:
            return error
        except (Refusal, apsw.CorruptError, apsw.NotADBError, apsw.SQLError) as error:
            await _give_up(self._env, path, wanted, error)
        return None

    async def _scrub_export(self, path: Path, requests: list[Request]) -> None:
        env = self._env
        had = self._clean.get((path, path.stat().st_mtime_ns), set())
        broad = _broad(requests)
        asked = {(row["area"], deletion.scope_of(row)) for row in broad}
        if len(broad) == len(requests) and asked <= had:
            return
        with copies.draft(path.with_suffix(".db")) as part:
            async with opened(env, part) as scratch:
                await reader.load(scratch, path)
                changed = await apply(scratch, requests, env.clock.now())
            if changed:
                await asyncio.to_thread(writer.write, part, path, Scope(), env.db.give_way)
        self._clean[path, path.stat().st_mtime_ns] = had | asked


def _broad(requests: list[Request]) -> list[Row]:
    """Those for a person or a chat, and not for one row."""
    return [row for row, _ in requests if row["area"] not in deletion.ONE_ROW]


def _concerning(path: Path, requests: list[Request]) -> list[Request]:
    """The requests that a copy may have to do with. One that lacks an id has none of its rows."""
    if not (path.exists() and (status := path.stat()).st_size):
        return []
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:

        def concerns(row: Row) -> bool:
            key = row["person"] or row["chat"] or ""
            spellings = (key, json.dumps(key)[1:-1])
            is_named = any(data.find(one.encode(), 0) >= 0 for one in spellings)
            is_older = row["message"] and status.st_mtime < row["since"] - CLOCK_SLACK
            return is_named and not is_older

        return [request for request in requests if concerns(request[0])]


async def _scrub_snapshot(env: Env, path: Path, requests: list[Request]) -> None:
    """It is replaced whole, so a kill leaves it as it was."""
    if not await asyncio.to_thread(_may_hold, path, requests):
        return
    with copies.draft(path.with_suffix(".work")) as work, copies.draft(path) as part:
        await asyncio.to_thread(shutil.copyfile, path, work)
        async with opened(env, work) as snapshot:
            if not await apply(snapshot, requests, env.clock.now()):
                return
            await snapshot.write(None, choices.apply, await env.db.read(None, choices.read))
            await deletion.catch_up(snapshot, env.clock.now())  # which takes the vectors out
        await asyncio.to_thread(slim.write, work, part)
        await asyncio.to_thread(copies.publish, part, path)


def _may_hold(path: Path, requests: list[Request]) -> bool:
    """An older format cannot be asked without upgrading it."""
    with snapshots.reading(path) as db:
        if db.pragma("user_version") != datafile.current_version():
            return True
        return any(survey.is_held(db, row, others) for row, others in requests)


async def apply(copy: Database, requests: list[Request], now: int) -> bool:
    """False if the copy had nothing that the requests name."""
    changed = False
    for row, others in requests:
        if await copy.read(None, survey.is_held, row, others):
            await deletion.delete(copy, row, others, now)
            changed = True
    if changed:  # a snapshot taken part-way through an erasure holds the request too
        await copy.write(None, SQL.done.run, last=requests[-1][0]["id"])
    return changed


async def apply_tombstones(
    copy: Database, erased: list[Row], now: int, *, people_only: bool = False
) -> bool:
    """Erase again what a copy from outside the folder has missed. False if there was nothing."""
    had = dict(await copy.read(None, choices.SQL.tombstones.tuples))
    missed = {
        row["fingerprint"] for row in erased if row["erased_at"] > had.get(row["fingerprint"], 0)
    }
    # A snapshot that has lost only its messages has had an erasure that spared the rest.
    changed, sign = False, "all" if people_only else "messages"
    for scope in await copy.read(None, snapshots.SQL.scopes.rows):
        mark = tombstones.fingerprint(scope["kind"], scope["chat"], scope["person"])
        if mark in missed and (scope["person"] or not people_only):
            others = await copy.read(None, deletion.other_platforms, scope["platform"])
            if await copy.read(None, survey.is_held, scope | {"area": sign}, others):
                await deletion.delete(copy, scope | {"area": "all"}, others, now)
                changed = True
    return changed


@asynccontextmanager
async def without_erased_people(env: Env, export: Path) -> AsyncIterator[Path]:
    """An export to import: itself, or a draft of it less those who were erased since it was made."""
    erased = await env.db.read(None, choices.SQL.tombstones.rows)
    home = env.db.path
    with copies.draft(home.with_name("cleared.jsonl")) as cleared:
        changed = False
        with copies.draft(home.with_name("cleared.db")) as part:
            if erased:
                async with opened(env, part) as scratch:
                    await reader.load(scratch, export)
                    changed = await apply_tombstones(
                        scratch, erased, env.clock.now(), people_only=True
                    )
            if changed:
                await asyncio.to_thread(writer.write, part, cleared, Scope(), env.db.give_way)
        yield cleared if changed else export


async def _give_up(env: Env, path: Path, requests: list[Request], error: Exception) -> None:
    """Of the copies that cannot be edited, only a damaged one of Amber's own making is deleted."""
    logger.warning("%s could not be edited for an erasure: %s", path.name, error)
    if all(row["message"] for row, _ in requests):  # a retraction deletes no file
        return
    is_export = path.suffix == ".jsonl"
    is_own = not is_export or path.match("exports/amber-*-*-*.jsonl")
    is_damaged = is_export or isinstance(error, Lost | apsw.Error)
    if is_own and is_damaged and _broad(requests):
        await env.db.write(None, alerts.add_file, "copy_deleted", path.name, env.clock.now())
        path.unlink()
        copies.discard(copies.journal_of(path))
    else:
        await env.db.write(None, alerts.add_file, "copy_unreached", path.name, env.clock.now())


@asynccontextmanager
async def opened(env: Env, path: Path) -> AsyncIterator[Database]:
    """A copy, with a thread of its own."""
    database = Database(path, lambda: env.settings, env.clock, is_copy=True)
    try:
        yield database
    finally:
        await database.close()
