"""Writing a snapshot: the file less its indexes, which are made again when it is first opened.

Only the ordinary tables are read, so this also rescues a file whose damage is in an index.
"""

from contextlib import closing, suppress
from pathlib import Path

import apsw

from ..core.db import copies, datafile, derived, tables
from ..core.db.queries import Db, Queries, Query

SQL = Queries("templates/slim")
VECTORS = {"entry", "vector", "vector_signs"}  # an entry is kept only as the key to its vector
# Work in hand that must not begin again in a restored file, and may quote what is being erased.
LEFT_EMPTY = {"stale_turn", "alert", "fault", "candidate"}
OF_THE_INDEX = {"memory_terms", "former_text"}
LOCK_WAIT_MS = 5000


def write(source: Path, part: Path, *, vectors: bool = True) -> None:
    """Raises FullError where it would take the room that the log needs."""
    part.unlink(missing_ok=True)
    with closing(apsw.Connection(str(part))) as db:
        datafile.SQL.configure.run(db)
        datafile.SQL.configure_copy.run(db)
        db.pragma("max_page_count", max(copies.room(part.parent) // db.pragma("page_size"), 1))
        db.set_busy_timeout(LOCK_WAIT_MS)
        SQL.begin.run(db, source=str(source))
        keeps_vectors = vectors and SQL.has_vectors.value(db)
        objects = SQL.objects.tuples(db)
        for kind, name, definition in objects:
            is_empty = name in LEFT_EMPTY | OF_THE_INDEX or (name in VECTORS and not keeps_vectors)
            if kind == "table":
                _copy_table(db, name, definition, with_rows=not is_empty)
            elif kind == "virtual":
                with suppress(apsw.SQLError):  # the owner's, which may need an extension
                    _copy_table(db, name, definition, with_rows=True)
        SQL.copy_counters.run(db)
        for mark in ("application_id", "user_version"):
            db.pragma(mark, db.pragma(mark, schema="source"))
        if db.pragma("user_version") == datafile.current_version():
            SQL.drop_work_in_hand.run(db)
        for kind, name, definition in objects:
            if kind in ("view", "trigger", "index") and name not in derived.definitions():
                Query(definition).run(db)
        SQL.commit.run(db)


def _copy_table(db: Db, name: str, definition: str, *, with_rows: bool) -> None:
    Query(definition).run(db)
    if with_rows:
        columns = tables.listed(map(_escaped, SQL.columns.column(db, table=name)))
        Query(tables.fill(SQL.copy_rows, table=_escaped(name), columns=columns)).run(db)


def _escaped(name: str) -> str:
    return name.replace('"', '""')
