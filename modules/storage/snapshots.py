"""Consistent copies of the live file: rotating backups, and scratch copies for long reads."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path

import apsw

from ..core.db import copies, datafile
from ..core.env import Env
from ..core.language import Refusal

KEPT = 2  # of each reason but "daily"


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"读写文件失败：{error}", f"A file cannot be used: {error}") from error


@asynccontextmanager
async def scratch(env: Env) -> AsyncIterator[Path]:
    """A copy for long reads, which on the live file would hold up every write."""
    async with env.db.copies_lock:
        with file_errors(), copies.draft(env.db.path.with_name("backups") / "scratch") as part:
            await env.db.copy_to(part)
            yield part
            await asyncio.to_thread(part.unlink, missing_ok=True)  # slow for a large file


async def take(env: Env, reason: str) -> Path:
    """Make a snapshot. Older ones of the same reason go only once it has proved sound."""
    path = env.db.path
    async with scratch(env) as part:
        if verdict := await asyncio.to_thread(_damage, part):
            raise datafile.damaged(path, verdict)
        target = copies.new_name(part.parent, env.clock.local(), f"{reason}.db")
        earlier = copies.snapshots(path, reason)[::-1]
        await asyncio.to_thread(copies.publish, part, target)
        kept = env.settings.data.daily_snapshots if reason == "daily" else KEPT
        for old in earlier[kept - 1 :]:
            await asyncio.to_thread(old.unlink)
    return target


def _damage(path: Path) -> str | None:
    try:
        with closing(apsw.Connection(str(path))) as db:
            return datafile.damage(db)
    except apsw.CorruptError as error:
        return str(error)
