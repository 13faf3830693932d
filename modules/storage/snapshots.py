"""Snapshots of the live file: taking, listing and deleting them. And scratch copies for long reads."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import apsw

from ..core.clock import DAY
from ..core.db import copies, datafile, derived
from ..core.db.queries import Db, Queries
from ..core.env import Env
from ..core.language import Refusal, Words
from ..core.text.quoting import quote_name
from . import slim

SQL = Queries("storage/snapshots")
REASONS = {
    "daily": Words("每日", "daily"),
    "manual": Words("手动", "manual"),
    "import": Words("导入前", "before an import"),
    "relink": Words("平台改名前", "before a re-link"),
    "restore": Words("恢复前", "before a restore"),
    "format": Words("升级前", "before an upgrade"),
    "damaged": Words("无法使用的原文件", "the unusable file"),
}
KEPT = {"import": 2, "relink": 2}  # daily ones go by a setting, and the rest stay until deleted
# A snapshot with this many times the rows of the live file, and more than a few, is not rotated out.
FAR_FULLER, FEW_ROWS = 4, 10
_NAME = re.compile(r"amber-(?P<id>(?P<time>\d{8}-\d{6})\d*)-(?P<reason>\D+)\d*\.db")


@dataclass(frozen=True)
class Snapshot:
    id: str  # as 20260304-12000000
    path: Path
    taken_at: int
    reason: str
    size: int

    @property
    def why(self) -> Words:
        return REASONS.get(self.reason, Words(self.reason, self.reason))


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"读写文件失败：{error}", f"A file cannot be used: {error}") from error


def reading(path: Path) -> closing[Db]:
    """A connection that cannot change the copy."""
    return closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY))


def listed(env: Env, reason: str = "*") -> list[Snapshot]:
    """Newest first. One that is dated in the future was taken by a wrong clock, and comes last."""
    found = []
    for path in copies.snapshots(env.db.path, reason):
        with suppress(FileNotFoundError):
            found.append(_describe(env, path))
    soon = env.clock.now() + DAY
    return sorted(found, key=lambda one: (one.taken_at < soon, one.taken_at, one.id), reverse=True)


def _describe(env: Env, path: Path) -> Snapshot:
    status = path.stat()
    with suppress(ValueError):
        if name := _NAME.fullmatch(path.name):
            moment = datetime.strptime(name["time"], "%Y%m%d-%H%M%S").replace(tzinfo=env.clock.zone)
            taken_at = int(moment.timestamp())
            return Snapshot(name["id"], path, taken_at, name["reason"], status.st_size)
    return Snapshot(path.name, path, int(status.st_mtime), "manual", status.st_size)


def find(env: Env, word: str) -> Snapshot:
    """By its place in the list, its id or its file's name."""
    for place, snapshot in enumerate(listed(env), 1):
        if word in (str(place), f"#{place}", snapshot.id, snapshot.path.name):
            return snapshot
    raise Refusal(
        f"没有 {quote_name(word)} 这份备份。用 /记忆 备份 列表 查看。",
        f"There is no backup {quote_name(word)}. /mem backup list shows them.",
    )


async def delete(env: Env, snapshot: Snapshot) -> None:
    async with env.db.snapshots_lock:
        with file_errors():
            await asyncio.to_thread(snapshot.path.unlink, missing_ok=True)
            copies.discard(copies.journal_of(snapshot.path))


@asynccontextmanager
async def scratch(env: Env) -> AsyncIterator[Path]:
    """A copy for long reads, which on the live file would hold up every write."""
    async with env.db.copies_lock:
        with file_errors(), copies.draft(env.db.path.with_name("backups") / "scratch") as part:
            await env.db.copy_to(part)
            yield part
            await asyncio.to_thread(copies.discard, part)  # slow for a large file


def new_path(env: Env, reason: str) -> Path:
    return copies.new_name(env.db.path.with_name("backups"), env.clock.local(), f"{reason}.db")


async def take(env: Env, reason: str) -> Path:
    """Make a snapshot. Older ones of the same reason go once it is whole, or to make room for it."""
    kept = env.settings.data.daily_snapshots if reason == "daily" else KEPT.get(reason)
    await env.db.flush()
    async with env.db.snapshots_lock:
        with file_errors(), copies.draft(target := new_path(env, reason)) as part:
            fuller = await far_fuller(env, reason) if kept else []
            earlier = [one for one in listed(env, reason) if one not in fuller] if kept else []
            while not await _write(env, part):
                if len(earlier) < 2:  # the newest stays, whatever happens
                    raise copies.no_room(env.db.path)
                copies.discard(part)
                await asyncio.to_thread(copies.discard, earlier.pop().path)
            await asyncio.to_thread(copies.publish, part, target)
            for old in earlier[(kept or 1) - 1 :]:
                await asyncio.to_thread(copies.discard, old.path)
    return target


async def far_fuller(env: Env, reason: str) -> list[Snapshot]:
    """Those beside which the live file is nearly empty, though not through retention."""
    days = env.settings.data.retention_days
    since = env.clock.now() - days * DAY if days else 0
    live = await env.db.read(None, SQL.rows.value, since=since)

    def is_fuller(snapshot: Snapshot) -> bool:
        with suppress(apsw.Error), reading(snapshot.path) as db:
            return bool(SQL.rows.value(db, since=since) >= FAR_FULLER * live + FEW_ROWS)
        return False

    return await asyncio.to_thread(lambda: list(filter(is_fuller, listed(env, reason))))


async def _write(env: Env, part: Path) -> bool:
    """False for want of room. With too little for a scratch copy, new lines wait a few seconds."""
    live = env.db.path
    try:
        if copies.room(part.parent) < 2 * live.stat().st_size:
            await asyncio.to_thread(slim.write, live, part)
            return True
        with copies.draft(part.with_name("whole")) as whole:
            await env.db.copy_to(whole)
            if not await asyncio.to_thread(_is_index_sound, whole, live):
                await env.db.write(None, derived.rebuild)
            await asyncio.to_thread(slim.write, whole, part)
            await asyncio.to_thread(copies.discard, whole)
    except apsw.FullError:
        return False
    except (apsw.CorruptError, apsw.NotADBError) as error:
        raise datafile.damaged(live, error) from error
    return True


def _is_index_sound(whole: Path, live: Path) -> bool:
    """Any other damage is raised."""
    with closing(apsw.Connection(str(whole))) as db:
        verdict = datafile.check(db)
    if verdict not in ("ok", datafile.INDEX_ONLY):
        raise datafile.damaged(live, verdict)
    return verdict == "ok"
