"""Exports, backups and erasure."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import cast

from ..admin.parts import Parts
from ..core.db import copies
from ..core.db.queries import Row
from ..core.env import Env
from ..core.language import Refusal, Words
from ..core.visibility import OWNER
from ..storage import erasure, restoring, snapshots, survey
from ..storage.deletion import Area, Scope
from ..storage.export import writer
from .lists import place

AREAS = {
    "memories": Words("长期记忆", "Memories"),
    "graph": Words("图谱", "The graph"),
    "profile": Words("画像和印象", "Profiles and impressions"),
    "messages": Words("聊天记录及从中学到的一切", "Messages, and all learned from them"),
    "all": Words("全部数据", "Everything"),
}


def downloads(env: Env) -> dict[str, Path]:
    """The snapshots and exports by name, newest first. Nothing else can be fetched."""
    paths = [*copies.snapshots(env.db.path), *env.db.path.parent.glob("exports/amber-*.jsonl")]
    return {path.name: path for path in sorted(paths, key=lambda path: path.name, reverse=True)}


def exports(env: Env) -> list[Row]:
    """Newest first."""
    with snapshots.file_errors():
        found = {
            name: path.stat() for name, path in downloads(env).items() if path.suffix == ".jsonl"
        }
    return [{"name": name, "bytes": one.st_size, "at": one.st_mtime} for name, one in found.items()]


async def export(env: Env, chat: int | None = None, person: int | None = None) -> str:
    path, _ = await writer.export(env, await _scope(env, chat, person))
    return path.name


async def backup(env: Env) -> str:
    return (await snapshots.take(env, "manual")).name


def backups(env: Env) -> list[Row]:
    """Newest first."""
    return [
        {"name": one.path.name, "at": one.taken_at, "bytes": one.size, "reason": one.why}
        | {"is_usable": one.reason != "damaged"}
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
    return asdict(found) | {"counts": counted(found.counts), "beyond": survey.out_of_reach(found)}


async def erase(env: Env, area: str, chat: int, person: int | None = None) -> None:
    await erasure.erase(env, _area(area), await _scope(env, chat, person))


def counted(counts: Mapping[str, int]) -> list[Row]:
    return [
        {"name": name, "count": count, "label": survey.COUNTED[name]}
        for name, count in counts.items()
        if count
    ]


def _area(name: str) -> Area:
    if name not in AREAS:
        raise Refusal(f"没有 {name} 这类数据。", f"{name} is not a kind of data.")
    return cast(Area, name)


async def _scope(env: Env, chat: int | None, person: int | None) -> Scope:
    """Everything, a chat, or a member of that chat wherever they are."""
    if chat is None and person is None:
        return Scope()
    found = await env.db.read(OWNER, place, chat or 0, person)
    if person is None:
        return Scope(found["platform"], found["kind"], found["external_id"])
    return Scope(found["platform"], person=found["user"])
