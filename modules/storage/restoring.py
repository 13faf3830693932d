"""Putting a snapshot in the live file's place: when asked to, and by itself when the file is lost."""

import asyncio
import shutil
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import apsw

from ..core import jobs, turns
from ..core.clock import DAY
from ..core.db import copies, datafile, derived
from ..core.db.database import UNAVAILABLE, Database
from ..core.db.datafile import Lost
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal, logger
from . import alerts, choices, deletion, erasure, scrubbing, slim, snapshots, upkeep
from .choices import Choices
from .snapshots import SQL, Snapshot

DAMAGE = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError)


@dataclass
class Carried:
    """What outlasts a restore, oldest first."""

    choices: list[Choices] = field(default_factory=list)
    requests: list[erasure.Request] = field(default_factory=list)
    stale_turns: list[Row] = field(default_factory=list)
    counters: list[Row] = field(default_factory=list)

    def take_from(self, db: Db) -> "Carried":
        self.choices.append(choices.read(db))
        self.requests += erasure.pending(db)
        self.stale_turns += turns.SQL.stale.rows(db)
        self.counters += SQL.counters.rows(db)
        return self


async def restore(env: Env, snapshot: Snapshot) -> Snapshot | None:
    """Returns the snapshot that undoes it, or the unusable file as it was put aside."""
    async with env.db.erasing_lock:
        await env.jobs.stop()
        return await _restore(env, snapshot, opens=await _opens(env))


async def open_file(env: Env) -> None:
    """At the start. Raises a Refusal if there is no file that Amber could use."""
    with suppress(Lost):
        is_blank = await env.db.run(SQL.is_blank.value)
        if not (is_blank and any(map(_has_rows, snapshots.listed(env)))):
            return
    await recover(env)


async def recover(env: Env) -> None:
    """With the least loss: the file's own tables if they can be read, else the newest good snapshot."""
    async with env.db.erasing_lock:
        if await _opens(env) and not await env.db.run(SQL.is_blank.value):
            return
        await env.jobs.stop()
        if await _salvage(env):
            return
        for snapshot in filter(_has_rows, snapshots.listed(env)):
            try:
                await _restore(env, snapshot, opens=False, alert="recovered")
            except Lost as error:
                logger.warning("%s cannot be restored: %s", snapshot.path.name, error)
            else:
                return
        live = env.db.path
        if not (live.exists() and live.stat().st_size):
            await env.db.while_closed(lambda: datafile.connect(live).close())
            if any(one.reason == "damaged" or _is_unreadable(one) for one in snapshots.listed(env)):
                await env.db.write(None, alerts.add, "started_afresh", "", env.clock.now())
        try:
            await env.db.run(lambda db: None)
        except Lost as lost:  # it is left as it is
            await alerts.tell_of_stop(env, lost.words)
            raise


async def _opens(env: Env) -> bool:
    try:
        await env.db.run(lambda db: None)
    except Refusal:
        return False
    return True


def _has_rows(snapshot: Snapshot) -> bool:
    with suppress(apsw.Error), snapshots.reading(snapshot.path) as db:
        is_known = db.pragma("user_version") <= datafile.current_version()
        return is_known and snapshot.reason != "damaged" and bool(deletion.SQL.platforms.column(db))
    return False


def _is_unreadable(snapshot: Snapshot) -> bool:
    with suppress(apsw.Error), snapshots.reading(snapshot.path) as db:
        return bool(datafile.damage(db))
    return True


async def _restore(
    env: Env, snapshot: Snapshot, *, opens: bool, alert: str = "restored"
) -> Snapshot | None:
    kept = None
    with snapshots.file_errors(), copies.draft(env.db.path) as part:
        # Erasures that finish from here on have reached the snapshot, or are among these.
        carried = await env.db.read(None, Carried().take_from) if opens else Carried()
        async with env.db.snapshots_lock:
            await asyncio.to_thread(_copy_checked, snapshot.path, part)
        if opens:
            with suppress(Lost):  # damage that had not been met yet
                kept = await snapshots.take(env, "restore")
        if not kept:
            carried = await asyncio.to_thread(_rescue_choices, env, snapshot)
        async with scrubbing.opened(env, part) as copy:
            await _erase_again(copy, carried, env.clock.now())
            await copy.write(None, _prepare, env, alert, snapshot.id)
        await env.jobs.stop()  # what one has read of the present file must not land in the other
        if kept:
            await env.db.run_patiently(lambda live: _overwrite(live, part, env))
        else:
            kept = await env.db.while_closed(lambda: _replace(env, part, carried))
    logger.warning("%s was restored from %s", env.db.path.name, snapshot.path.name)
    return snapshots.find(env, kept.name) if kept else None


def _copy_checked(source: Path, part: Path) -> None:
    if copies.room(part.parent) < source.stat().st_size:
        raise copies.no_room(source)
    try:
        with snapshots.reading(source) as db:
            if not datafile.inspect(db, source):
                raise datafile.damaged(source, "empty")
            verdict = datafile.damage(db)
    except DAMAGE as error:
        verdict = str(error)
    except Lost:
        verdict = "unreadable"
    if verdict:
        raise Lost(
            f"备份 {source.name} 已损坏（{verdict}），无法恢复。现在的数据没有改动。",
            f"The backup {source.name} is damaged ({verdict}). The present data is untouched.",
        )
    shutil.copyfile(source, part)


def _rescue_choices(env: Env, snapshot: Snapshot) -> Carried:
    """With no usable live file, from the later snapshots and from whatever of it can be read."""
    every = snapshots.listed(env)
    later = [one.path for one in reversed(every) if one.taken_at >= snapshot.taken_at]
    carried = Carried()
    for path in (*later, env.db.path):
        with suppress(apsw.Error, UnicodeDecodeError), snapshots.reading(path) as db:
            carried.take_from(db)
    return carried


async def _erase_again(copy: Database, carried: Carried, now: int) -> None:
    """Erasures that have yet to reach the snapshot, or never could as it lay outside the folder."""
    await scrubbing.apply(copy, carried.requests, now)
    erased = [row for chosen in carried.choices for row in chosen.tombstones]
    await scrubbing.apply_tombstones(copy, erased, now)


def _prepare(db: Db, env: Env, alert: str, detail: str) -> None:
    now = env.clock.now()
    derived.rebuild(db)
    alerts.add(db, alert, detail, now)
    # An overdue snapshot would at once rotate out another that the admin may want to try.
    jobs.schedule(db, upkeep.SNAPSHOT, at=now + DAY, postpone=True)
    upkeep.resume(db, env)


def _carry_into(part: Path, carried: Carried, env: Env) -> None:
    with closing(datafile.connect(part, keep_old=False)) as db, datafile.transaction(db):
        for chosen in carried.choices:
            choices.apply(db, chosen)
        SQL.raise_counter.each(db, carried.counters)
        SQL.add_request.each(db, (row for row, _ in carried.requests))
        SQL.add_stale_turn.each(db, carried.stale_turns)
        erasure.request_relearning(db, env.clock)
        for job in (erasure.JOB, turns.JOB):
            jobs.schedule(db, job, at=env.clock.now())


def _overwrite(live: Db, part: Path, env: Env) -> None:
    """In one transaction, which needs no renaming and is safe beside another process."""
    _carry_into(part, Carried().take_from(live), env)
    with snapshots.reading(part) as copy, live.backup("main", copy, "main") as job:
        job.step()


def _replace(env: Env, part: Path, carried: Carried | None = None) -> Path | None:
    """Put an unusable file aside, with the journal that would otherwise be played into the new one."""
    if carried:
        _carry_into(part, carried, env)
    live, aside = env.db.path, snapshots.new_path(env, "damaged")
    aside.parent.mkdir(exist_ok=True)
    if live.exists():
        try:
            aside.hardlink_to(live)  # so that no kill leaves the path empty
        except OSError:
            live.replace(aside)
    if (journal := copies.journal_of(live)).exists():
        journal.replace(copies.journal_of(aside))
    copies.publish(part, live)
    return aside if aside.exists() else None


async def _salvage(env: Env) -> bool:
    """False unless the damage is only in what can be made again."""
    with snapshots.file_errors(), copies.draft(env.db.path) as part:
        if not await env.db.while_closed(lambda: _copy_tables(env.db.path, part)):
            return False
        await env.db.while_closed(lambda: _replace(env, part))
    await env.db.write(None, alerts.add, "repaired", "", env.clock.now())
    logger.warning("%s was damaged, and has been repaired", env.db.path.name)
    return True


def _copy_tables(live: Path, part: Path) -> bool:
    for vectors in (True, False) if live.exists() else ():
        try:
            slim.write(live, part, vectors=vectors)
            with snapshots.reading(part) as db:
                datafile.inspect(db, live)
                return bool(deletion.SQL.platforms.column(db))
        except UNAVAILABLE:
            raise
        except (apsw.Error, Lost, UnicodeDecodeError):
            continue
    return False
