"""The file's tables as data, for work that treats them all alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .queries import Db, Queries, Query

SQL = Queries("templates/tables")


@dataclass(frozen=True)
class Table:
    name: str
    types: dict[str, str] = field(default_factory=dict)  # by column
    required: set[str] = field(default_factory=set)
    key: list[str] = field(default_factory=list)
    parents: dict[str, str] = field(default_factory=dict)  # the table that a column refers to

    def naming(self, parent: str) -> list[str]:
        return [column for column, table in self.parents.items() if table == parent]

    def query(self, template: Query, **parts: object) -> Query:
        return Query(fill(template, table=self.name, key=listed(self.key or ["rowid"]), **parts))


def read(db: Db) -> dict[str, Table]:
    """The ordinary tables, by name."""
    tables: dict[str, Table] = {}
    for owner, column, kind, required, in_key, parent in SQL.columns.tuples(db):
        table = tables.setdefault(owner, Table(owner))
        table.types[column] = kind
        if required:
            table.required.add(column)
        if in_key:
            table.key.append(column)
        if parent:
            table.parents[column] = parent
    return tables


def fill(template: Query, **parts: object) -> str:
    return template.sql.format(**parts)


def listed(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def matching(columns: Iterable[str], filled: Iterable[str] = ()) -> str:
    """A condition: each of `columns` equals the value of its name, and none of `filled` is NULL."""
    tests = [fill(SQL.equals, column=column) for column in columns]
    return " AND ".join(tests + [fill(SQL.filled, column=column) for column in filled]) or "1"
