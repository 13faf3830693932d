"""Finding, previewing and importing a source: a plugin's name, or a file's path."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from ..core.env import Env
from ..core.language import Refusal
from ..core.settings import all_options
from ..storage import snapshots
from ..storage.export import reader
from .messages import SQL
from .reading import Options, Reading
from .sources import PLUGINS, TEXT_SUFFIXES, existing, files_of
from .staging import Report, Stage
from .values import identifier
from .writer import BATCH, Writer

type Progress = Callable[[int, int], Awaitable[None]]  # records done, and in all


def found(env: Env) -> list[str]:
    """The plugins whose data lies in AstrBot's data folder."""
    return [name for name in PLUGINS if files_of(_data_folder(env), name)]


async def preview(env: Env, source: str, options: Options) -> Report:
    """Read and check all of a source, and write nothing."""
    paths = locate(env, source)
    if own := await _own_export(paths[0]):
        return own
    async with _staged(env, paths, options) as stage:
        return stage.report


async def run(
    env: Env,
    source: str,
    options: Options,
    progress: Progress | None = None,
    *,
    snapshot: bool = True,
) -> Report:
    """Import a source. Running it again, after a crash or not, adds only what is missing."""
    paths = locate(env, source)
    if own := await _own_export(paths[0]):
        if snapshot:
            await snapshots.take(env, "import")
        own.outcome = await reader.load(env.db, paths[0], progress)
        return own
    async with _staged(env, paths, options) as stage:
        report = stage.report
        if snapshot:
            await snapshots.take(env, "import")
        await env.db.flush()
        writer = await env.db.read(None, Writer, env, report.format, stage.earliest)
        report.outcome = Counter()
        while batch := await asyncio.to_thread(stage.take, BATCH):
            report.outcome += await env.db.write(None, writer.write, batch)
            if progress:
                await progress(report.outcome.total(), report.found.total())
        for path, value in report.settings.items():
            env.change_setting(path, value)
        return report


def locate(env: Env, source: str) -> list[Path]:
    """A source's files. A relative path starts at Amber's folder or else at AstrBot's data."""
    data = _data_folder(env)
    if source.lower() in PLUGINS:
        if paths := files_of(data, source.lower()):
            return paths
        raise Refusal(
            f"在这个 AstrBot 里找不到 {source} 插件的数据。/mem import 会列出能导入的。",
            f"This AstrBot has no data of the plugin {source}. /mem import lists what there is.",
        )
    if not (paths := existing([env.db.path.parent / source, data / source])[:1]):
        raise Refusal(
            f"找不到 {source}。文件请放在 {env.db.path.parent} 里，或者写出完整路径。",
            f"{source} was not found. Put the file in {env.db.path.parent}, or give its full path.",
        )
    return paths


def _data_folder(env: Env) -> Path:
    return env.db.path.absolute().parent.parent.parent


async def _own_export(path: Path) -> Report | None:
    with snapshots.file_errors():
        if path.suffix.lower() in TEXT_SUFFIXES and await asyncio.to_thread(reader.is_export, path):
            return Report("amber", await reader.preview(path))
    return None


@asynccontextmanager
async def _staged(env: Env, paths: list[Path], options: Options) -> AsyncIterator[Stage]:
    configured = env.host.platforms()
    _check(options, configured)
    known = await env.db.run(SQL.known_platforms.tuples)
    reading = Reading(options, env.clock, {(kind, key): platform for kind, key, platform in known})
    stage = Stage(reading, configured)
    try:
        await asyncio.to_thread(stage.fill, paths)
        stage.report.settings = _untouched(env, reading.settings)
        yield stage
    finally:
        await asyncio.to_thread(stage.close)


def _check(options: Options, configured: dict[str, str]) -> None:
    if options.platform and configured and options.platform not in configured:
        names = ", ".join(configured)
        raise Refusal(
            f"AstrBot 里没有叫 {options.platform} 的平台，现有：{names}",
            f"AstrBot has no platform {options.platform}. There are: {names}",
        )
    if identifier(options.group) and identifier(options.user):
        raise Refusal("--group 和 --user 只能用一个。", "Give --group or --user, not both.")
    if options.dates not in ("", "dmy", "mdy"):
        raise Refusal("--dates 只能是 dmy 或 mdy。", "--dates is dmy or mdy.")


def _untouched(env: Env, offered: dict[str, object]) -> dict[str, object]:
    """The settings that are valid, and that the admin has left at their defaults."""
    wanted = {}
    for path, value in offered.items():
        option, (group, name) = all_options()[path], path.split(".")
        current = getattr(getattr(env.settings, group), name)
        if current == option.default and option.read(value) not in (None, current):
            wanted[path] = value
    return wanted
