"""The file's background work: erasures, daily snapshots, retention and alerts."""

import asyncio
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import apsw

from ..core import jobs, turns
from ..core.chats import Caller
from ..core.clock import DAY, HOUR, MINUTE
from ..core.db import copies, datafile
from ..core.db.queries import Db
from ..core.env import Env
from . import alerts, choices, deletion, erasure, snapshots
from .deletion import SQL
from .scrubbing import Pace, Scrubber

SNAPSHOT, RETENTION, CHOICES = "snapshot", "retention", "choices"
LOOK_EVERY = 5 * MINUTE


def register(env: Env) -> None:
    add = env.jobs.register
    add(turns.JOB, partial(turns.carry_out, env), longest_wait=HOUR)
    add(erasure.JOB, Scrubber(env).finish, longest_wait=2 * HOUR)
    add(CHOICES, Carrier(env).carry, longest_wait=2 * HOUR)
    add(alerts.JOB, partial(_alert, env), longest_wait=HOUR)
    add(SNAPSHOT, partial(_snapshot, env), longest_wait=DAY + HOUR)
    add(RETENTION, Retention(env).expire, longest_wait=DAY + HOUR)


def resume(db: Db, env: Env) -> None:
    data, now = env.settings.data, env.clock.now()
    jobs.ensure(db, alerts.JOB, at=now + LOOK_EVERY)
    jobs.ensure(db, CHOICES, at=now + LOOK_EVERY)
    # An hour leaves time to correct a mistyped setting, and keeps the start light.
    if data.daily_snapshots:
        jobs.ensure(db, SNAPSHOT, at=now + HOUR)
    if data.retention_days:
        jobs.schedule(db, RETENTION, at=now + HOUR)


async def set_opted_out(env: Env, caller: Caller, out: bool) -> None:
    def choose(db: Db) -> None:
        if SQL.set_opted_out.value(db, person=caller.person_id, out=out):
            jobs.schedule(db, CHOICES, at=env.clock.now())

    await env.db.write(None, choose)
    if out:
        await deletion.pass_over(env.db, None, caller.person_id)


class Carrier:
    """Writes opt-outs and forgetting into the snapshots, so that they outlast the live file itself."""

    def __init__(self, env: Env) -> None:
        self._env, self._pace = env, Pace(env.clock)
        self._carried: object = None

    async def carry(self, _: int) -> int:
        env = self._env
        if until := self._pace.resting_until():
            return until
        edition = await env.db.read(None, choices.edition)
        if edition != self._carried and (paths := copies.snapshots(env.db.path)):
            with self._pace.working():
                chosen = await env.db.read(None, choices.read)
                reached = False
                for path in paths:
                    async with env.db.snapshots_lock:
                        reached |= await asyncio.to_thread(_write_choices, path, chosen)
            if not reached:  # as after an upgrade, when every one is in the old format
                await env.db.write(None, jobs.schedule, SNAPSHOT, at=env.clock.now())
        self._carried = edition
        return env.clock.now() + LOOK_EVERY


def _write_choices(path: Path, chosen: choices.Choices) -> bool:
    """False if it is damaged or in another format. It then gets them if it is ever restored."""
    unusable = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.CantOpenError)
    if path.name.endswith("-damaged.db"):
        return False
    flags = apsw.SQLITE_OPEN_READWRITE
    with suppress(*unusable), closing(apsw.Connection(str(path), flags=flags)) as db, db:
        if db.pragma("user_version") == datafile.current_version():
            choices.apply_withholdings(db, chosen)
            return True
    return False


async def _alert(env: Env, _: int) -> int:
    await alerts.review(env)
    return env.clock.now() + LOOK_EVERY


async def _snapshot(env: Env, _: int) -> int | None:
    if not env.settings.data.daily_snapshots:
        return None
    copies.remove_drafts(env.db.path)
    if not await env.db.read(None, snapshots.SQL.is_blank.value):
        await snapshots.take(env, "daily")
    fuller = await snapshots.far_fuller(env, "daily")
    await env.db.write(None, alerts.note_shrunk, fuller, env.clock.now())
    return env.clock.now() + DAY


class Retention:
    def __init__(self, env: Env) -> None:
        self._env, self._doubted_at = env, 0

    async def expire(self, _: int) -> int | None:
        """A clock that is far ahead of the latest message is believed only an hour later."""
        env = self._env
        days, now = env.settings.data.retention_days, env.clock.now()
        if not days:
            return None
        heard_at = await env.db.read(None, SQL.last_heard_at.value) or now
        if now - heard_at > 2 * DAY and not HOUR <= now - self._doubted_at <= 2 * DAY:
            self._doubted_at = now
            return now + HOUR
        if await deletion.expire(env.db, now - days * DAY):
            await deletion.purge(env.db, now)
        return now + DAY
