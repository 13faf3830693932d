"""Named queries: the `-- name:` blocks of the files in queries/."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import apsw

ROOT = Path(__file__).parents[3]

_as_json = json.JSONEncoder(default=list, check_circular=False).encode

type Db = apsw.Connection
type Row = dict[str, Any]


@dataclass(frozen=True)
class Query:
    """One or more statements. Lists, tuples, sets and dicts are bound as JSON."""

    sql: str

    def run(self, db: Db, /, **values: object) -> None:
        self.tuples(db, **values)

    def each(self, db: Db, rows: Iterable[Mapping[str, object]]) -> None:
        db.executemany(self.sql, map(_bindings, rows)).fetchall()

    def tuples(self, db: Db, /, **values: object) -> list[Any]:
        return db.execute(self.sql, _bindings(values)).fetchall()

    def rows(self, db: Db, /, **values: object) -> list[Row]:
        cursor = db.execute(self.sql, _bindings(values))
        rows: list[Row] = []
        names: list[str] = []
        for row in cursor:
            names = names or [name for name, _ in cursor.get_description()]
            rows.append(dict(zip(names, row, strict=True)))
        return rows

    def row(self, db: Db, /, **values: object) -> Row | None:
        return next(iter(self.rows(db, **values)), None)

    def column(self, db: Db, /, **values: object) -> list[Any]:
        return [row[0] for row in self.tuples(db, **values)]

    def value(self, db: Db, /, **values: object) -> Any:
        return next(iter(self.column(db, **values)), None)


class Queries:
    """The queries of one file, as attributes."""

    def __init__(self, subject: str) -> None:
        source = (ROOT / "queries" / f"{subject}.sql").read_text("utf-8")
        _, *parts = re.split(r"^-- name: (\w+)$", source, flags=re.MULTILINE)
        for name, sql in zip(parts[::2], parts[1::2], strict=True):
            if name in vars(self):
                raise ValueError(f"{subject}.sql has two queries named {name}")
            setattr(self, name, Query(sql.strip()))

    def __getattr__(self, name: str) -> Query:
        raise AttributeError(f"no query is named {name}")


def _bindings(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _as_json(value) if isinstance(value, (list, tuple, set, dict)) else value
        for name, value in values.items()
    }
