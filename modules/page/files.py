"""Uploads, imports, exports, backups and erasure."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import cast

from .. import importing
from ..admin.parts import Parts
from ..core import jobs
from ..core.clock import HOUR
from ..core.db import copies
from ..core.db.queries import Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.visibility import EVERYTHING
from ..importing import runs
from ..importing.formats import TITLES
from ..importing.sources import TEXT_SUFFIXES
from ..storage import erasure, restoring, snapshots, survey
from ..storage.deletion import AREAS, Area, Scope
from ..storage.export import writer
from .editing import place

JOB = "upload"
UPLOAD_BYTES = 100 << 20
SUFFIXES = (*TEXT_SUFFIXES, ".db", ".sqlite", ".sqlite3")


def install(env: Env) -> None:
    env.jobs.register(JOB, partial(_discard, env))


async def receive(env: Env, name: str, read: Callable[[int], Awaitable[bytes]]) -> str:
    """Store an upload for an hour, and return it as an import's source. Only its suffix is used."""
    if (suffix := Path(name).suffix.lower()) not in SUFFIXES:
        kinds = " ".join(SUFFIXES)
        raise Refusal(f"只能上传这些文件：{kinds}", f"Only these files can be uploaded: {kinds}")
    key = secrets.randbits(40)
    source = f"uploads/{key}{suffix}"
    target = env.db.path.parent / source
    await env.db.write(None, jobs.schedule, JOB, key, at=env.clock.now() + HOUR)
    with snapshots.file_errors(), copies.draft(target) as part:
        with part.open("wb") as file:
            while chunk := await read(1 << 20):
                if file.tell() + len(chunk) > UPLOAD_BYTES:
                    most = UPLOAD_BYTES >> 20
                    raise Refusal(f"文件不能超过 {most} MB。", f"A file may be {most} MB at most.")
                await asyncio.to_thread(file.write, chunk)
        part.replace(target)
    return source


async def _discard(env: Env, key: int) -> int | None:
    """No erasure reaches an upload, so it does not stay."""
    if any(not run["ended_at"] for run in await runs.runs(env)):
        return env.clock.now() + HOUR
    for path in env.db.path.parent.glob(f"uploads/{key}.*"):
        path.unlink()
    return None


async def preview(env: Env, source: str, options: dict[str, str]) -> Row:
    report = await importing.preview(env, source, _options(options))
    return report.as_row() | {"text": importing.describe(env, report)}


async def start_import(env: Env, source: str, options: dict[str, str]) -> None:
    await runs.start(env, source, _options(options))


def _options(given: dict[str, str]) -> importing.Options:
    if unknown := ", ".join(given.keys() - vars(importing.Options()).keys()):
        raise Refusal(f"没有这些导入选项：{unknown}", f"An import has no option {unknown}.")
    return importing.Options(**given)


def downloads(env: Env) -> dict[str, Path]:
    """The snapshots and exports by name, newest first. Nothing else can be fetched."""
    paths = [*copies.snapshots(env.db.path), *env.db.path.parent.glob("exports/amber-*.jsonl")]
    return {path.name: path for path in sorted(paths, key=lambda path: path.name, reverse=True)}


async def listing(env: Env) -> Row:
    def read() -> Row:
        sizes = {name: path.stat() for name, path in downloads(env).items()}
        return {
            "files": [{"name": n, "bytes": s.st_size, "at": s.st_mtime} for n, s in sizes.items()],
        }

    with snapshots.file_errors():
        plugins = {name: TITLES[name] for name in await importing.found(env)}
        offered = {"plugins": plugins, "platforms": list(env.host.platforms())}
        return await asyncio.to_thread(read) | offered


async def export(env: Env, chat: int | None = None, person: int | None = None) -> str:
    path, _ = await writer.export(env, await _scope(env, chat, person))
    return path.name


async def backup(env: Env) -> str:
    return (await snapshots.take(env, "manual")).name


def backups(env: Env) -> list[Row]:
    """Newest first."""
    return [
        {"name": one.path.name, "at": one.taken_at, "bytes": one.size, "reason": one.why}
        for one in snapshots.listed(env)
    ]


async def restore_backup(parts: Parts, env: Env, name: str) -> str | None:
    """Returns the name of the backup that undoes it."""
    kept = await restoring.restore(env, snapshots.find(env, name))
    env.db.later(parts.resume)
    return kept.path.name if kept else None


async def delete_backup(env: Env, name: str) -> None:
    await snapshots.delete(env, snapshots.find(env, name))


async def preview_erasure(env: Env, area: str, chat: int, person: int | None = None) -> Row:
    found = await erasure.preview(env, _area(area), await _scope(env, chat, person))
    counts = [
        {"name": name, "count": count, "label": survey.COUNTED[name]}
        for name, count in found.counts.items()
    ]
    return asdict(found) | {"counts": counts, "beyond": survey.out_of_reach(found)}


async def erase(env: Env, area: str, chat: int, person: int | None = None) -> None:
    await erasure.erase(env, _area(area), await _scope(env, chat, person))


def _area(name: str) -> Area:
    if name not in ("all", *AREAS):
        raise Refusal(f"没有 {name} 这类数据。", f"{name} is not a kind of data.")
    return cast(Area, name)


async def _scope(env: Env, chat: int | None, person: int | None) -> Scope:
    """Everything, a chat, or a member of that chat wherever they are."""
    if chat is None and person is None:
        return Scope()
    found = await env.db.read(EVERYTHING, place, chat or 0, person)
    if person is None:
        return Scope(found["platform"], found["kind"], found["external_id"])
    return Scope(found["platform"], person=found["user"])
