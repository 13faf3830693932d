"""Reading and checking an export, of today's format or an older one."""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import batched, count, islice
from pathlib import Path

from ...core.db import copies, datafile, guards, tables
from ...core.db.database import Database
from ...core.db.queries import Row
from ...core.db.tables import SQL, Table
from ...core.language import Refusal
from ...core.text.quoting import clip
from ..deletion import Scope
from . import EXPORTED, FORMAT, VERSION, writer
from .loader import PARTS, Line, Loader, bad, insert, repeated, storable_row

BATCH = 100
LINE_CHARACTERS = 4_000_000
ORDER = {name: place for place, name in enumerate(EXPORTED)}


@dataclass(frozen=True)
class Survey:
    rows: Counter[str]  # by table
    chats: Counter[tuple[str, str, str]]  # messages and memories, by platform, kind and id
    platforms: set[str]
    settings: Row


def is_export(path: Path) -> bool:
    with suppress(Refusal):
        return next(_objects(path), (0, {}))[1].get("format") == FORMAT
    return False


async def preview(path: Path) -> Counter[str]:
    """Check the whole file, and count its rows by table."""
    return (await asyncio.to_thread(survey, path)).rows


def survey(path: Path) -> Survey:
    found = Survey(Counter(), Counter(), set(), writer.settings_in(path))
    chats = {}
    for line in _lines(path):
        found.rows[line.table] += 1
        if line.table in ("chat", "person"):
            found.platforms.add(line.row["platform"])
        if line.table == "chat":
            chat = line.row["platform"], line.row["kind"], line.row["external_id"]
            chats[line.row["id"]], found.chats[chat] = chat, 0
        elif line.table in ("message", "memory") and line.row["chat_id"] in chats:
            found.chats[chats[line.row["chat_id"]]] += 1
    return found


async def load(
    database: Database,
    path: Path,
    progress: Callable[[int, int], Awaitable[None]] | None = None,
    *,
    renamed: Mapping[str, str] | None = None,
    revives: bool = False,
) -> Counter[str]:
    """Counts the rows "added", "present" already, and "skipped" for want of what they belong to.

    `renamed` gives platforms new names, and `revives` lets in memories that were erased.
    The export's settings are for the caller to take over.
    """
    if await asyncio.to_thread(_format_of, path) < datafile.current_version():
        with copies.draft(database.path.with_name("upgraded.jsonl")) as upgraded:
            await asyncio.to_thread(_upgrade, path, upgraded, database.give_way)
            return await load(database, upgraded, progress, renamed=renamed, revives=revives)
    total = (await preview(path)).total()
    outcome: Counter[str] = Counter()
    lines = _lines(path)
    async with database.copies_lock:
        loader = await database.write(None, Loader, renamed or {}, revives=revives)
        while batch := await asyncio.to_thread(lambda: list(islice(lines, BATCH))):
            outcome += await database.write(None, loader.add, batch)
            if progress:
                await progress(outcome.total(), total)
        for links in batched(loader.links, BATCH):
            await database.write(None, loader.link, links)
        for memories in batched(loader.new_memories, BATCH):
            await database.write(None, PARTS.follow_withholdings.run, memories=memories)
        await database.write(None, SQL.start_import.run)  # frees the table of ids
    return outcome


def _objects(path: Path) -> Iterator[tuple[int, Row]]:
    with path.open(encoding="utf-8-sig") as file:
        for number in count(1):
            try:
                if not (text := file.readline(LINE_CHARACTERS)):
                    return
                if len(text) == LINE_CHARACTERS:
                    raise bad(number, "超过了 400 万字的上限", "over 4 million characters long")
                found = json.loads(text) if text.strip() else {}
            except UnicodeDecodeError:
                raise Refusal(
                    "导出文件不是 UTF-8 编码，请另存为 UTF-8。",
                    "The export is not in UTF-8; save it as UTF-8.",
                ) from None
            except (ValueError, RecursionError) as error:
                raise bad(number, f"不是有效的 JSON（{error}）", f"not JSON ({error})") from None
            if not isinstance(found, dict):
                raise bad(number, "不是 JSON 对象", "not a JSON object")
            if found:
                yield number, found


def _format_of(path: Path) -> int:
    """The format of the database that an export was written from."""
    number, header = next(_objects(path), (1, {}))
    if header.get("format") != FORMAT:
        raise bad(number, "不是琥珀导出文件的开头", "not the header of an Amber export")
    if header.get("version") != VERSION or header.get("schema") not in list(datafile.migrations()):
        raise bad(number, "版本不认识，请升级琥珀", "its version is unknown; upgrade Amber")
    return int(header["schema"])


def _upgrade(path: Path, target: Path, give_way: Callable[[], None]) -> None:
    """Write an older export again in today's format, by way of the database's own migrations."""
    with copies.draft(target.with_suffix(".db")) as scratch:
        with closing(datafile.create_older(scratch, _format_of(path))) as db, db:
            schema = tables.read(db)
            for line in _lines(path):
                give_way()
                table = schema[line.table]
                if not insert(db, table, storable_row(line.row), line.number) and "id" in line.row:
                    raise repeated(line)
        datafile.connect(scratch, keep_old=False).close()
        writer.write(scratch, target, Scope(), give_way)


def _lines(path: Path) -> Iterator[Line]:
    with closing(datafile.create_older(Path(":memory:"), _format_of(path))) as db:
        schema = tables.read(db)
    objects = _objects(path)
    number, _ = next(objects)
    place = 0
    for number, found in objects:
        name, row = found.get("table"), found.get("row")
        if found.get("end"):
            if extra := next(objects, None):
                raise bad(extra[0], "结束标记之后还有内容", "more follows the end mark")
            return
        if not (
            isinstance(name, str)
            and isinstance(row, dict)
            and name in schema
            and ORDER.get(name, -1) >= place
        ):
            raise bad(
                number,
                "缺少 table 或 row，或者表名不认识、顺序不对",
                "it lacks table or row, or its table is unknown or out of order",
            )
        place = ORDER[name]
        _check(number, schema[name], row)
        yield Line(number, name, row)
    raise bad(
        number, "文件到这里就断了，没有结束标记", "the file is cut off here, with no end mark"
    )


def _check(number: int, table: Table, row: Row) -> None:
    for column in (*table.key, *EXPORTED[table.name]):
        if column not in row:
            raise bad(number, f"缺少 {column}", f"{column} is missing")
    for column, value in row.items():
        name = f"{table.name}.{clip(column, 40)}"
        if column not in table.types:
            raise bad(number, f"没有 {name} 这一列", f"there is no column {name}")
        if value is None:
            fits = column not in table.required
        elif table.types[column] == "TEXT":
            fits = isinstance(value, str)
        else:
            low, high = guards.limits(column)
            fits = isinstance(value, int | float) and low <= value <= high
        if not fits:
            shown = clip(json.dumps(value), 40)
            raise bad(number, f"{name} 不能是 {shown}", f"{name} cannot be {shown}")
