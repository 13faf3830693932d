"""Reading an export into a file, empty or used. What the file has already is left as it is."""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import batched, count, islice
from pathlib import Path

import apsw

from ...core.db import copies, datafile, guards, tables
from ...core.db.database import Database
from ...core.db.queries import Db, Queries, Row
from ...core.db.tables import SQL, Table
from ...core.language import Refusal
from ...core.text.quoting import clip, storable
from ..deletion import Scope
from . import EXPORTED, FORMAT, VERSION, writer

OWN = Queries("portable")
BATCH = 100
LINE_CHARACTERS = 4_000_000
KEPT_IDS = 1 << 28  # a larger id is renumbered, since a chat's must fit in the index's keys
ORDER = {name: place for place, name in enumerate(EXPORTED)}


@dataclass(frozen=True)
class Line:
    number: int
    table: str
    row: Row


def is_export(path: Path) -> bool:
    with suppress(Refusal):
        return next(_objects(path), (0, {}))[1].get("format") == FORMAT
    return False


async def preview(path: Path) -> Counter[str]:
    """Check the whole file, and count its rows by table."""
    return await asyncio.to_thread(lambda: Counter(line.table for line in _lines(path)))


async def load(
    database: Database, path: Path, progress: Callable[[int, int], Awaitable[None]] | None = None
) -> Counter[str]:
    """Counts the rows "added", "present" already, and "skipped" for want of what they belong to."""
    if await asyncio.to_thread(_format_of, path) < datafile.current_version():
        with copies.draft(database.path.with_name("upgraded.jsonl")) as upgraded:
            await asyncio.to_thread(_upgrade, path, upgraded, database.give_way)
            return await load(database, upgraded, progress)
    total = (await preview(path)).total()
    outcome: Counter[str] = Counter()
    lines = _lines(path)
    async with database.copies_lock:
        loader = await database.write(None, Loader)
        while batch := await asyncio.to_thread(lambda: list(islice(lines, BATCH))):
            outcome += await database.write(None, loader.add, batch)
            if progress:
                await progress(outcome.total(), total)
        for links in batched(loader.links, BATCH):
            await database.write(None, loader.link, links)
        await database.write(None, SQL.start_import.run)  # frees the table of ids
    return outcome


def _bad(number: int, zh: str, en: str) -> Refusal:
    return Refusal(f"导出文件第 {number} 行：{zh}。", f"Line {number} of the export: {en}.")


def _objects(path: Path) -> Iterator[tuple[int, Row]]:
    with path.open(encoding="utf-8-sig") as file:
        for number in count(1):
            try:
                if not (text := file.readline(LINE_CHARACTERS)):
                    return
                if len(text) == LINE_CHARACTERS:
                    raise _bad(number, "超过了 400 万字的上限", "over 4 million characters long")
                found = json.loads(text) if text.strip() else {}
            except UnicodeDecodeError:
                raise Refusal(
                    "导出文件不是 UTF-8 编码，请另存为 UTF-8。",
                    "The export is not in UTF-8; save it as UTF-8.",
                ) from None
            except (ValueError, RecursionError) as error:
                raise _bad(number, f"不是有效的 JSON（{error}）", f"not JSON ({error})") from None
            if not isinstance(found, dict):
                raise _bad(number, "不是 JSON 对象", "not a JSON object")
            if found:
                yield number, found


def _format_of(path: Path) -> int:
    """The format of the database that an export was written from."""
    number, header = next(_objects(path), (1, {}))
    if header.get("format") != FORMAT:
        raise _bad(number, "不是琥珀导出文件的开头", "not the header of an Amber export")
    if header.get("version") != VERSION or header.get("schema") not in list(datafile.migrations()):
        raise _bad(number, "版本不认识，请升级琥珀", "its version is unknown; upgrade Amber")
    return int(header["schema"])


def _upgrade(path: Path, target: Path, give_way: Callable[[], None]) -> None:
    """Write an older export again in today's format, by way of the database's own migrations."""
    with copies.draft(target.with_suffix(".db")) as scratch:
        with closing(datafile.create_older(scratch, _format_of(path))) as db, db:
            schema = tables.read(db)
            for line in _lines(path):
                give_way()
                table = schema[line.table]
                if not _insert(db, table, _storable(line.row), line.number) and "id" in line.row:
                    raise _repeated(line)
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
                raise _bad(extra[0], "结束标记之后还有内容", "more follows the end mark")
            return
        if not (
            isinstance(name, str)
            and isinstance(row, dict)
            and name in schema
            and ORDER.get(name, -1) >= place
        ):
            raise _bad(
                number,
                "缺少 table 或 row，或者表名不认识、顺序不对",
                "it lacks table or row, or its table is unknown or out of order",
            )
        place = ORDER[name]
        _check(number, schema[name], row)
        yield Line(number, name, row)
    raise _bad(
        number, "文件到这里就断了，没有结束标记", "the file is cut off here, with no end mark"
    )


def _check(number: int, table: Table, row: Row) -> None:
    for column in (*table.key, *EXPORTED[table.name]):
        if column not in row:
            raise _bad(number, f"缺少 {column}", f"{column} is missing")
    for column, value in row.items():
        name = f"{table.name}.{clip(column, 40)}"
        if column not in table.types:
            raise _bad(number, f"没有 {name} 这一列", f"there is no column {name}")
        if value is None:
            fits = column not in table.required
        elif table.types[column] == "TEXT":
            fits = isinstance(value, str)
        else:
            low, high = guards.limits(column)
            fits = isinstance(value, int | float) and low <= value <= high
        if not fits:
            shown = clip(json.dumps(value), 40)
            raise _bad(number, f"{name} 不能是 {shown}", f"{name} cannot be {shown}")


class Loader:
    """Runs on the database thread. It gives rows new ids where theirs are taken."""

    def __init__(self, db: Db) -> None:
        SQL.start_import.run(db)
        self._schema = datafile.blueprint()
        # References to rows further down the file, by table, column and id.
        self.links: dict[tuple[str, str, int], int] = {}

    def add(self, db: Db, lines: list[Line]) -> Counter[str]:
        return Counter(self._add(db, line) for line in lines)

    def link(self, db: Db, links: tuple[tuple[str, str, int], ...]) -> None:
        for name, column, row_id in links:
            table, old = self._schema[name], self.links[name, column, row_id]
            # chat.recent_after marks a place in the log, where no message need be.
            find, item = (SQL.new_id_up_to, "message") if name == "chat" else (SQL.new_id, name)
            if new := find.value(db, item=item, old=old):
                table.query(SQL.link, column=column).run(db, id=row_id, new=new)

    def _add(self, db: Db, line: Line) -> str:
        table = self._schema[line.table]
        row = _storable(line.row)
        if (ahead := self._renumber(db, table, row)) is None:
            return "skipped"
        if not (identity := EXPORTED[table.name]):
            return "added" if _insert(db, table, row, line.number) else "present"
        old = line.row["id"]
        if SQL.new_id.value(db, item=table.name, old=old):
            raise _repeated(line)
        twin = table.query(SQL.twin, where=tables.matching(identity)).value(db, **row)
        if self._is_unwanted(db, table.name, row, twin):
            return "skipped"
        if not (new := twin):
            if not table.query(SQL.last_id).value(db) < old < KEPT_IDS:
                del row["id"]
            if not (new := _insert(db, table, row, line.number)):
                return "skipped"
        SQL.remember.run(db, item=table.name, old=old, new=new)
        if not (twin and table.name == "chat"):
            self.links |= {(table.name, column, new): value for column, value in ahead.items()}
        return "present" if twin else "added"

    def _renumber(self, db: Db, table: Table, row: Row) -> Row | None:
        """Give `row` this file's ids. Returns those to fill in later, or None if it is an orphan."""
        ahead = {}
        if table.name == "chat" and row.get("recent_after"):
            ahead["recent_after"] = row.pop("recent_after")
        parents = table.parents | ({"item_id": row["item"]} if "item" in table.types else {})
        for column, parent in parents.items():
            if (old := row.get(column)) is None:
                continue
            row[column] = SQL.new_id.value(db, item=parent, old=old)
            if row[column] is None and (column in table.required or parent == "person"):
                return None
            if row[column] is None and parent == table.name:
                ahead[column] = old
        return ahead

    def _is_unwanted(self, db: Db, name: str, row: Row, twin: int | None) -> bool:
        """What has been opted out or retracted since the export stays out."""
        if name == "person":
            return not row.get("opted_out") and bool(OWN.has_opted_out.value(db, id=twin))
        return name == "message" and not twin and bool(OWN.is_retracted.value(db, **row))


def _insert(db: Db, table: Table, row: Row, number: int) -> int | None:
    """The new row's key; None if it collides with another."""
    values = ", ".join(f":{column}" for column in row)
    query = table.query(SQL.insert, columns=tables.listed(row), values=values)
    try:
        key: int | None = query.value(db, **row)
    except (apsw.ConstraintError, apsw.MismatchError) as error:
        raise _bad(number, f"{error}；改正后可以再导入", f"{error}; mend it and repeat") from None
    return key


def _storable(row: Row) -> Row:
    return {key: storable(value) if isinstance(value, str) else value for key, value in row.items()}


def _repeated(line: Line) -> Refusal:
    return _bad(line.number, f"id {line.row['id']} 重复了", f"the id {line.row['id']} is repeated")
