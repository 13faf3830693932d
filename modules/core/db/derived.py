"""Making anew what follows from the ordinary tables: after damage, or in a restored snapshot."""

from contextlib import closing
from functools import cache

from . import datafile, tables
from .queries import Db, Queries, Query

SQL = Queries("core/derived")
TERMS = "entry_terms"


@cache
def definitions() -> dict[str, str]:
    """The keyword index and the tables' indexes, by name. A snapshot has none of them."""
    with closing(datafile.blank()) as blank:
        return dict(SQL.definitions.tuples(blank))


def is_missing(db: Db) -> bool:
    return TERMS not in SQL.names.column(db)


def add_missing(db: Db) -> None:
    """The keyword index comes empty."""
    present = set(SQL.names.column(db))
    for name, definition in definitions().items():
        if name not in present:
            Query(definition).run(db)


def rebuild(db: Db) -> None:
    """Start the keyword index afresh, and queue every row for it. Vectors cost money, and stay."""
    SQL.forget_terms.run(db)
    for name in SQL.names.column(db):
        if name.startswith(f"{TERMS}_"):
            tables.Table(name).query(tables.SQL.drop, kind="TABLE").run(db)
    add_missing(db)
    SQL.queue_everything.run(db)
