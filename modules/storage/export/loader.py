"""Adding an export's rows to a file, empty or used. What the file has already stays as it is."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import apsw

from ...core import tombstones
from ...core.db import datafile, tables
from ...core.db.queries import Db, Queries, Row
from ...core.db.tables import SQL, Table
from ...core.language import Refusal
from ...core.text.quoting import storable
from . import EXPORTED

OWN = Queries("storage/portable")
PARTS = Queries("templates/export")
KEPT_IDS = 1 << 28  # a larger id is renumbered, since a chat's must fit in the index's keys


@dataclass(frozen=True)
class Line:
    number: int
    table: str
    row: Row


def bad(number: int, zh: str, en: str) -> Refusal:
    return Refusal(f"导出文件第 {number} 行：{zh}。", f"Line {number} of the export: {en}.")


class Loader:
    """Runs on the database thread. It gives rows new ids where theirs are taken."""

    def __init__(self, db: Db, renamed: Mapping[str, str], *, revives: bool) -> None:
        SQL.start_import.run(db)
        self._schema, self._renamed = datafile.blueprint(), renamed
        self._revives = revives
        self._chats: dict[int, Row] = {}  # each one's kind and id on its platform
        self.new_memories: list[int] = []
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
        row = storable_row(line.row)
        if platform := self._renamed.get(row.get("platform", "")):
            row["platform"] = platform
            if row.get("session"):
                row["session"] = f"{platform}:{row['session'].partition(':')[2]}"
        if (ahead := self._renumber(db, table, row)) is None:
            return "skipped"
        if not (identity := EXPORTED[table.name]):
            return "added" if insert(db, table, row, line.number) else "present"
        old = line.row["id"]
        if SQL.new_id.value(db, item=table.name, old=old):
            raise repeated(line)
        twin = table.query(SQL.twin, where=tables.matching(identity)).value(db, **row)
        if not twin and table.name == "message":
            twin = PARTS.withheld_twin.value(db, **row)
        if self._is_unwanted(db, table.name, row, twin):
            return "skipped"
        if twin and table.name == "memory":
            OWN.take_withholding.run(db, **dict.fromkeys(table.types) | row | {"id": twin})
        if not (new := twin):
            if not table.query(SQL.last_id).value(db) < old < KEPT_IDS:
                del row["id"]
            if not (new := insert(db, table, row, line.number)):
                return "skipped"
            if table.name == "memory":
                self.new_memories.append(new)
        if table.name == "chat":
            self._chats[new] = {"kind": row["kind"], "chat": row["external_id"]}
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
            # A request to forget holds without whoever made it.
            is_owner = parent == "person" and table.name != "withholding"
            if row[column] is None and (column in table.required or is_owner):
                return None
            if row[column] is None and parent == table.name:
                ahead[column] = old
        return ahead

    def _is_unwanted(self, db: Db, name: str, row: Row, twin: int | None) -> bool:
        """What has been opted out, retracted or erased since the export stays out."""
        if name == "person":
            return not row.get("opted_out") and bool(OWN.has_opted_out.value(db, id=twin))
        if name == "memory" and not (twin or self._revives):
            where = self._chats[row["chat_id"]] | {"person": tombstones.ANYONE}
            erased_at = tombstones.line_erased_at(db, **where, text=row["text"])
            return erased_at > 0 and row["said_at"] <= erased_at
        return name == "message" and not twin and bool(OWN.is_retracted.value(db, **row))


def insert(db: Db, table: Table, row: Row, number: int) -> int | None:
    """The new row's key; None if it collides with another."""
    values = ", ".join(f":{column}" for column in row)
    query = table.query(SQL.insert, columns=tables.listed(row), values=values)
    try:
        key: int | None = query.value(db, **row)
    except (apsw.ConstraintError, apsw.MismatchError) as error:
        raise bad(number, f"{error}；改正后可以再导入", f"{error}; mend it and repeat") from None
    return key


def storable_row(row: Row) -> Row:
    return {key: storable(value) if isinstance(value, str) else value for key, value in row.items()}


def repeated(line: Line) -> Refusal:
    return bad(line.number, f"id {line.row['id']} 重复了", f"the id {line.row['id']} is repeated")
