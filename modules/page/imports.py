"""Uploads and imports."""

import asyncio
import re
import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .. import importing
from ..admin.wording import PLUGINS
from ..core import jobs
from ..core.clock import HOUR
from ..core.db import copies
from ..core.db.queries import Row
from ..core.env import Env
from ..core.language import Refusal, Words
from ..core.settings import all_options
from ..importing import runs, wording
from ..importing.formats import TITLES
from ..importing.sources import TEXT_SUFFIXES
from ..storage import snapshots

JOB = "upload"
UPLOAD_BYTES = 100 << 20
SUFFIXES = (*TEXT_SUFFIXES, ".db", ".sqlite", ".sqlite3")
SHOWN_ROWS = 20
# The page's fields. An import's refusals name them as a command's flags.
OPTIONS = {
    "group": Words("导入到哪个群", "Into the group"),
    "user": Words("或哪个人的私聊", "Or the private chat with"),
    "bot": Words("记录里的机器人", "The bot in it"),
    "platform": Words("平台", "Platform"),
    "encoding": Words("文字编码", "Encoding"),
    "dates": Words("日期顺序", "Date order"),
    "limit": Words("最多读取几条", "Most messages"),
}
_FLAG = re.compile(rf" ?--({'|'.join(OPTIONS)})(?: (?:群号|[\u4e00-\u9fff]{{0,4}}ID))? ?")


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


async def offers(env: Env) -> Row:
    """What this AstrBot has to import from, less what has been, and the latest imports."""
    past = await runs.runs(env)
    done = {row["source"] for row in past if not row["failed"]}
    with snapshots.file_errors():
        found = await importing.found(env)
    adapters = env.host.platforms()
    return {
        "sources": [
            {"source": name, "title": _title(name), "done": name in done} for name in found
        ],
        "platforms": list(adapters),
        "has_qq": "aiocqhttp" in adapters.values(),
        "options": OPTIONS,
    }


async def progress(env: Env) -> list[Row]:
    """Newest first. A result is stored as it was told to a chat, with advice on commands."""
    latest = list(reversed(await runs.runs(env)))[:SHOWN_ROWS]
    for run in latest:
        run["result"] = "\n".join(
            line for line in run["result"].splitlines() if "/mem " not in line
        )
    return latest


async def preview(env: Env, source: str, options: dict[str, str]) -> Row:
    with _in_the_pages_words():
        report = await importing.preview(env, source, _options(options))
    chats = [row | {"state": wording.CHAT_STATES[row["state"]]} for row in report.chat_rows]
    return report.as_row() | {
        "title": _title(report.format),
        "counts": [
            (words, report.found[kind])
            for kind, words in wording.NOUNS.items()
            if report.found[kind]
        ],
        "chats": chats[:SHOWN_ROWS],
        "more_chats": len(chats[SHOWN_ROWS:]),
        "speakers": report.speaker_rows[:SHOWN_ROWS],
        "settings": [all_options()[path].title for path in report.settings],
        "problems": [_without_flags(words) for words in report.problems],
        "is_embedded": bool(env.settings.recall.embedding_provider),
    }


async def start(env: Env, source: str, options: dict[str, str]) -> None:
    with _in_the_pages_words():
        await runs.start(env, source, _options(options))


def _title(name: str) -> Words:
    if name == "astrbot":
        return Words("AstrBot 里以前的对话", "AstrBot's earlier conversations")
    return Words(PLUGINS.get(TITLES[name], TITLES[name]), TITLES[name])


def _options(given: dict[str, str]) -> importing.Options:
    if unknown := ", ".join(given.keys() - OPTIONS.keys()):
        raise Refusal(f"没有这些导入选项：{unknown}", f"An import has no option {unknown}.")
    return importing.Options(**given)


@contextmanager
def _in_the_pages_words() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(*_without_flags(refusal.words)) from None


def _without_flags(words: Words) -> Words:
    return Words(
        _FLAG.sub(lambda flag: f"“{OPTIONS[flag[1]].zh}”", words.zh),
        _FLAG.sub(lambda flag: f' "{OPTIONS[flag[1]].en}" ', words.en).strip(),
    )
