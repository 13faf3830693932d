"""The `amber` command: the bot's operations on its file, with or without the bot running."""

import argparse
import asyncio
import json
import sys
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import apsw

from . import importing
from .admin import search_results
from .core import chats
from .core.clock import Clock
from .core.db import derived
from .core.env import Env
from .core.language import Refusal, Words
from .core.ports import Persona, Provider
from .core.text.quoting import clip
from .core.visibility import EVERYTHING, Viewer
from .recall.recall import Ask, Found, Recall
from .storage import deletion, doctor, erasure, restoring, snapshots
from .storage.deletion import Scope
from .storage.export import writer

NAME = "astrbot_plugin_amber"
DEFAULT_FILE = Path("data", "plugin_data", NAME, "amber.db")


class NoBot:
    """A host that has no models, and knows AstrBot only by its config files."""

    def __init__(self, platforms: dict[str, str]) -> None:
        self._platforms = platforms

    async def generate(self, *_: Any, **__: Any) -> NoReturn:
        raise RuntimeError("models are reached only through AstrBot")

    embed = send = may_speak = generate

    async def persona(self, session: str) -> Persona:
        return Persona()

    async def can_send(self, session: str) -> bool:
        return False

    async def tell_admins(self, text: str) -> bool:
        return False

    async def remove_turns(self, platform: str, kind: str, chat: str, texts: object) -> None:
        print(f"AstrBot's own history of {platform}:{chat} is not changed.", file=sys.stderr)

    async def saved_conversations(self) -> AsyncGenerator[dict[str, Any]]:
        yield await self.group_history()

    async def group_history(self, *_: Any, **__: Any) -> NoReturn:
        raise Refusal(
            "这要在运行中的 AstrBot 里用 /记忆 导入 来做。它的对话也可以从 data_v4.db 导入。",
            "That takes /mem import in a running AstrBot. Its conversations are also in data_v4.db.",
        )

    def limits(self) -> list[Words]:
        return []

    def personas(self) -> list[str]:
        return []

    def providers(self) -> list[Provider]:
        return []

    def plugins(self) -> list[str]:
        return []

    def platforms(self) -> dict[str, str]:
        return self._platforms

    def save_setting(self, group: str, name: str, value: object) -> None:
        print(f"Not saved; set it in AstrBot's panel: {group}.{name} = {value}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("amber", description="Work on Amber's file without the bot.")
    verbs = parser.add_subparsers(dest="verb", required=True)

    def verb(name: str, about: str) -> argparse.ArgumentParser:
        one = verbs.add_parser(name, help=about, description=about)
        one.add_argument("--db", type=Path, default=DEFAULT_FILE, help="default: %(default)s")
        one.add_argument("--language", choices=("zh", "en"), help="default: the plugin's setting")
        return one

    load = verb("import", "import an export, a chat history or another plugin's data")
    load.add_argument("source", help="a file, or the name of a plugin")
    load.add_argument("--preview", action="store_true", help="check and count, but write nothing")
    for option in fields(importing.Options):
        load.add_argument(f"--{option.name}", default=option.default, help="as for /mem import")
    export = verb("export", "write everything, a group or a person as JSON Lines")
    export.add_argument("file", type=Path, nargs="?", help="default: a new file in exports/")
    whose = export.add_mutually_exclusive_group()
    whose.add_argument("--group", metavar="[PLATFORM:]ID")
    whose.add_argument("--user", metavar="[PLATFORM:]ID")
    search = verb("search", "search messages and memories by keywords")
    search.add_argument("words", nargs="+")
    search.add_argument("--group", metavar="[PLATFORM:]ID", help="only what this group sees")
    search.add_argument("--limit", type=int, default=20, help="default: %(default)s")
    check = verb("doctor", "check the file and its index; the status is 1 if anything is wrong")
    check.add_argument("--rebuild", action="store_true", help="first make the index anew")
    check.add_argument("--relink", nargs=2, metavar=("OLD", "NEW"), help="first rename a platform")
    backup = verb("backup", "take a snapshot, or list or delete those that there are")
    instead = backup.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="newest first")
    instead.add_argument("--delete", metavar="BACKUP", help="its number in the list, or its name")
    restore = verb("restore", "go back to a snapshot, keeping the present file first")
    restore.add_argument("backup", help="its number in `amber backup --list`, or its name")
    return parser


def _config(file: Path) -> Any:
    return json.loads(file.read_text("utf-8-sig")) if file.is_file() else {}


def _env(arguments: argparse.Namespace) -> Env:
    """With the plugin's settings and AstrBot's time zone, if the file lies where AstrBot keeps it."""
    path = arguments.db.absolute()
    data = path.parent.parent.parent
    host = _config(data / "cmd_config.json")
    config = _config(data / "config" / f"{NAME}_config.json")
    config.setdefault("recall", {})["embedding_provider"] = ""
    if arguments.language:
        config.setdefault("general", {})["language"] = arguments.language
    try:
        clock = Clock(ZoneInfo(host.get("timezone") or ""))
    except (ZoneInfoNotFoundError, ValueError):
        clock = Clock()
    return Env(path, config, NoBot({p["id"]: p["type"] for p in host.get("platform", [])}), clock)


async def _import(env: Env, arguments: argparse.Namespace) -> bool:
    async def progress(done: int, total: int) -> None:
        print(f"\r{done} / {total}", end="\n" if done >= total else "", file=sys.stderr, flush=True)

    file = Path(arguments.source)
    source = str(file.absolute()) if file.is_file() else arguments.source
    given = {option.name: getattr(arguments, option.name) for option in fields(importing.Options)}
    if arguments.preview:
        report = await importing.preview(env, source, importing.Options(**given))
    else:
        report = await importing.run(env, source, importing.Options(**given), progress)
        await deletion.catch_up(env.db, env.clock.now())
    print(importing.describe(env, report))
    return True


async def _export(env: Env, arguments: argparse.Namespace) -> bool:
    scope, file = Scope(), arguments.file
    if file and file.exists():
        raise Refusal(f"{file} 已经存在，请换个名字。", f"{file} exists; choose another name.")
    if name := arguments.group or arguments.user:
        scope = await env.db.read(None, erasure.find, name, group=bool(arguments.group))
    path, counts = await writer.export(env, scope, file)
    print(
        env.say(f"已导出 {counts.total()} 行到 {path}", f"Exported {counts.total()} rows to {path}")
    )
    return True


async def _search(env: Env, arguments: argparse.Namespace) -> bool:
    viewer = EVERYTHING
    await deletion.catch_up(env.db, env.clock.now())
    if arguments.group:
        scope = await env.db.read(None, erasure.find, arguments.group, group=True)
        viewer = Viewer(
            await env.db.read(None, chats.ensure_chat, scope.platform, "group", scope.chat or "")
        )
    ask = Ask(" ".join(arguments.words), 450 * max(arguments.limit, 1), gated=False)
    recalled = await Recall(env).search(viewer, ask)

    def line(one: Found) -> str:
        return f"{env.clock.stamp(one.said_at)} {clip(one.line, 300)}"

    print(search_results.listed(env, recalled, line, arguments.limit))
    return True


async def _doctor(env: Env, arguments: argparse.Namespace) -> bool:
    if arguments.relink:
        await doctor.relink(env, *arguments.relink)
    if arguments.rebuild:
        await env.db.write(None, derived.rebuild)
        await deletion.catch_up(env.db, env.clock.now())
    findings = await doctor.check_file(env)
    print(doctor.report(env, findings))
    return all(finding.ok for finding in findings)


async def _backup(env: Env, arguments: argparse.Namespace) -> bool:
    if arguments.list:
        lines = [
            f"{place}. {env.clock.stamp(one.taken_at)}  {one.size / 2**20:.1f} MB  {one.path.name}"
            for place, one in enumerate(snapshots.listed(env), 1)
        ]
        print("\n".join(lines) or env.say("还没有备份。", "No backups yet."))
    elif arguments.delete:
        await snapshots.delete(env, snapshot := snapshots.find(env, arguments.delete))
        print(env.say(f"已删除 {snapshot.path}", f"Deleted {snapshot.path}"))
    else:
        path = await snapshots.take(env, "manual")
        print(env.say(f"已备份到 {path}", f"Saved {path}"))
    return True


async def _restore(env: Env, arguments: argparse.Namespace) -> bool:
    snapshot = snapshots.find(env, arguments.backup)
    kept = await restoring.restore(env, snapshot)
    print(env.say(f"已从 {snapshot.path.name} 恢复。", f"Restored {snapshot.path.name}."))
    if kept:
        print(env.say(f"之前的文件在 {kept.path}", f"The file as it was is kept as {kept.path}"))
    return True


async def _run(arguments: argparse.Namespace) -> int:
    verbs = {
        "import": _import,
        "export": _export,
        "search": _search,
        "doctor": _doctor,
        "backup": _backup,
        "restore": _restore,
    }
    env = _env(arguments)
    try:
        # Only an import makes a new file, and only where it is told to or AstrBot would.
        creates = arguments.verb == "import" and (
            arguments.db != DEFAULT_FILE or Path("data").is_dir()
        )
        if not (env.db.path.is_file() or creates or snapshots.listed(env)):
            raise Refusal(
                f"找不到 {env.db.path}。请在 AstrBot 的目录里运行，或者用 --db 指定。",
                f"There is no {env.db.path}. Run this in AstrBot's folder, or give --db.",
            )
        return 0 if await verbs[arguments.verb](env, arguments) else 1
    except Refusal as refusal:
        print(env.say(*refusal.words), file=sys.stderr)
        return 1
    finally:
        with suppress(Refusal):
            await env.db.flush()
        await env.db.close()


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # Windows gives a redirected stream its local code page, which lacks most emoji.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        return asyncio.run(_run(arguments))
    except (OSError, apsw.Error, json.JSONDecodeError) as error:
        print(f"amber: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
