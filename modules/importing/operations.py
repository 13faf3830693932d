"""Finding, previewing and importing a source: "astrbot", "qq", a plugin's name, or a file's path."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

from ..core.env import Env
from ..core.language import Refusal
from ..storage import scrubbing, snapshots
from ..storage.export import reader, settings
from . import formats, from_host, sources
from .logged import SQL
from .reading import Options, Reading
from .records import Place
from .report import Report, look_ahead
from .staging import Stage
from .values import identifier, shown
from .writer import Writer

type Progress = Callable[[int, int], Awaitable[None]]  # records done, and in all

# Records in one transaction, for which a reply may have to wait. Lines take far less time each.
LINES_BATCH, BATCH = 400, 100


async def found(env: Env) -> list[str]:
    """The sources that this AstrBot has: its own conversations, and other plugins' data."""

    def plugins() -> list[str]:
        data = sources.data_folder(env.db.path)
        return [name for name in sources.PLUGINS if sources.files_of(data, name)]

    own = [from_host.ASTRBOT] if await from_host.has_older_conversations(env) else []
    return own + await asyncio.to_thread(plugins)


async def preview(env: Env, source: str, options: Options) -> Report:
    """Read and check all of a source, and write nothing."""
    _check_erased(options)
    if path := await _own_export(env, source):
        report, _ = await _read_own(env, path, options)
        await env.db.read(None, look_ahead, env, report, {}, [])
        return report
    async with _staged(env, source, options) as stage:
        await env.db.flush()
        await env.db.read(None, look_ahead, env, stage.report, stage.titles, stage.opening)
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
    _check_erased(options)

    async def prepare(report: Report) -> None:
        if snapshot:
            await snapshots.take(env, "import")
        # Before any row, or a chat that is to be excluded could reach a model meanwhile.
        for path, value in report.settings.items():
            env.change_setting(path, value)

    if path := await _own_export(env, source):
        report, renamed = await _read_own(env, path, options)
        await prepare(report)
        revives = bool(options.erased)
        wanted = nullcontext(path) if revives else scrubbing.without_erased_people(env, path)
        async with wanted as export:
            report.outcome = await reader.load(
                env.db, export, progress, renamed=renamed, revives=revives
            )
        if export != path:
            report.outcome["skipped"] += max(report.found.total() - report.outcome.total(), 0)
        return report
    async with _staged(env, source, options) as stage:
        await prepare(stage.report)
        await write(env, stage, progress)
        return stage.report


async def write(
    env: Env, stage: Stage, progress: Progress | None = None, *, digest: str = "held"
) -> None:
    """`digest` is the state in which messages arrive."""
    await env.db.flush()
    writer = await env.db.read(None, Writer, env, stage, digest)
    found, done = stage.report.found, Counter[str]()
    stage.report.outcome = done
    batch = await asyncio.to_thread(stage.take, BATCH)
    while batch:
        size = LINES_BATCH if done.total() + len(batch) + LINES_BATCH <= found["line"] else BATCH
        following = await asyncio.to_thread(stage.take, size)
        done += await env.db.write(None, writer.write, batch, is_last=not following)
        batch = following
        if progress:
            await progress(done.total(), found.total())


async def check(env: Env, source: str, options: Options) -> None:
    """Refuse at once whatever needs no reading to be refused."""
    _check_erased(options)
    if await _own_export(env, source):
        return
    reading = await _reading(env, options)
    if source.lower() == from_host.QQ:
        from_host.qq_group(env, reading)


@asynccontextmanager
async def new_stage(env: Env, options: Options) -> AsyncIterator[Stage]:
    stage = Stage(await _reading(env, options), env.host.platforms(), env.db.give_way)
    try:
        yield stage
    finally:
        await asyncio.to_thread(stage.close)


@asynccontextmanager
async def _staged(env: Env, source: str, options: Options) -> AsyncIterator[Stage]:
    name = source.lower()
    async with new_stage(env, options) as stage:
        if name == from_host.ASTRBOT:
            await from_host.stage_conversations(env, stage)
        elif name == from_host.QQ:
            await from_host.stage_group(env, stage)
        else:
            for path in sources.locate(env.db.path, source):
                opened = formats.opened(
                    stage.reading, path, name if name in sources.PLUGINS else ""
                )
                await asyncio.to_thread(stage.fill, path.name, opened)
        stage.finish()
        stage.report.settings, stage.report.kept_settings = settings.sort_out(
            env, stage.reading.settings
        )
        yield stage


async def _reading(env: Env, options: Options) -> Reading:
    _check_platform(env, options.platform)
    if options.group and options.user:
        raise Refusal("--group 和 --user 只能用一个。", "Give --group or --user, not both.")
    if not identifier(options.user).isascii():
        raise Refusal(
            f"--user 要填 ID，不能填昵称“{shown(options.user)}”。",
            f'--user takes an id, and not the nickname "{shown(options.user)}".',
        )
    if options.dates not in ("", "dmy", "mdy", "ymd"):
        raise Refusal("--dates 只能是 dmy、mdy 或 ymd。", "--dates is dmy, mdy or ymd.")
    from_host.message_limit(options.limit)
    await env.db.flush()
    known, groups = await env.db.run(
        lambda db: (SQL.known_platforms.tuples(db), SQL.groups.tuples(db))
    )
    reading = Reading(
        options,
        env.clock,
        platforms={(kind, key): platform for kind, key, platform in known},
        groups={Place("group", key, platform): name for key, platform, name in groups},
    )
    if options.group and reading.group(options.group).kind != "group":
        raise Refusal("私聊请改用 --user 用户ID。", "For a private chat, use --user ID.")
    return reading


def _check_erased(options: Options) -> None:
    if options.erased not in ("", "yes"):
        raise Refusal("--erased 只能是 yes。", "--erased can only be yes.")


def _check_platform(env: Env, platform: str) -> None:
    configured = env.host.platforms()
    if platform and configured and platform not in configured:
        names = ", ".join(configured)
        raise Refusal(
            f"AstrBot 里没有叫 {platform} 的平台，现有：{names}",
            f"AstrBot has no platform {platform}. There are: {names}",
        )


async def _own_export(env: Env, source: str) -> Path | None:
    if source.lower() in (from_host.ASTRBOT, from_host.QQ):
        return None
    path = sources.locate(env.db.path, source)[0]
    with snapshots.file_errors():
        is_own = await asyncio.to_thread(
            lambda: not formats.is_database(path) and reader.is_export(path)
        )
    return path if is_own else None


async def _read_own(env: Env, path: Path, options: Options) -> tuple[Report, dict[str, str]]:
    """Its report, and the platforms that get another name."""
    if options.group or options.user:
        raise Refusal(
            "琥珀的导出文件会整个导入，不能用 --group 或 --user。",
            "An Amber export is imported whole, and takes no --group or --user.",
        )
    with snapshots.file_errors():
        contents = await asyncio.to_thread(reader.survey, path)
    renamed = _renaming(env, options.platform, contents.platforms)
    report = Report("amber", contents.rows)
    for (platform, kind, key), count in contents.chats.items():
        report.chats[Place(kind, key, renamed.get(platform, platform))] += count
    offered = settings.on_platforms(contents.settings, renamed)
    report.settings, report.kept_settings = settings.sort_out(env, offered)
    return report, renamed


def _renaming(env: Env, given: str, exported: set[str]) -> dict[str, str]:
    """--platform NEW is for an export's one platform, or the one that AstrBot lacks; else OLD=NEW."""
    if not given:
        return {}
    old, _, new = given.rpartition("=")
    _check_platform(env, new)
    candidates = exported - {"webchat"}
    if old:
        candidates &= {old}
    elif len(candidates) > 1:
        candidates -= env.host.platforms().keys()
    if len(candidates) != 1:
        names = ", ".join(sorted(exported))
        raise Refusal(
            f"导出文件里的平台有：{names}。请写成 --platform 原来的={new}",
            f"The export has these platforms: {names}. Write --platform OLD={new}",
        )
    return {candidates.pop(): new}
