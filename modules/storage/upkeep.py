"""The file's background work: erasures, daily snapshots and retention."""

from functools import partial

from ..core import jobs, turns
from ..core.clock import DAY, HOUR
from ..core.db import copies
from ..core.db.queries import Db
from ..core.env import Env
from . import erasure, snapshots
from .deletion import SQL

SNAPSHOT, RETENTION = "snapshot", "retention"


def register(env: Env) -> None:
    env.jobs.register(erasure.JOB, partial(erasure.finish, env))
    env.jobs.register(turns.JOB, partial(turns.carry_out, env))
    env.jobs.register(SNAPSHOT, partial(_snapshot, env))
    env.jobs.register(RETENTION, partial(_expire, env))


def resume(db: Db, env: Env) -> None:
    data, now = env.settings.data, env.clock.now()
    # An hour leaves time to correct a mistyped setting, and keeps the start light.
    if data.daily_snapshots:
        jobs.ensure(db, SNAPSHOT, at=now + HOUR)
    if data.retention_days:
        jobs.schedule(db, RETENTION, at=now + HOUR)


async def _snapshot(env: Env, _: int) -> int | None:
    if not env.settings.data.daily_snapshots:
        return None
    async with env.db.copies_lock:
        copies.remove_drafts(env.db.path)
    # Copies of a file that has been lost and made anew must not push out the good ones.
    if await env.db.read(None, SQL.platforms.column):
        await snapshots.take(env, "daily")
    return env.clock.now() + DAY


async def _expire(env: Env, _: int) -> int | None:
    await erasure.expire(env)
    return env.clock.now() + DAY if env.settings.data.retention_days else None
