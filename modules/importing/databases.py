"""Other programs' SQLite files, read from a private copy.

AstrBot and its plugins keep theirs open in this very process, and closing any descriptor on a file
drops all of a process's POSIX locks on it. So only a child process ever opens the original.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import apsw

from ..core.db.queries import Db, Queries
from ..core.language import Refusal
from .reading import Item

SQL = Queries("foreign/databases")
COPY_SECONDS = 600


class Tables:
    """The tables that foreign/databases.sql has a query for. One that is missing is empty."""

    def __init__(self, db: Db) -> None:
        self._db = db
        self.names = set(SQL.tables.column(db))

    def __getitem__(self, name: str) -> Iterator[tuple[int, Item]]:
        if name in self.names:
            cursor = self._db.execute(getattr(SQL, name).sql)
            for number, row in enumerate(cursor, 1):
                columns = (column for column, _ in cursor.get_description())
                yield number, dict(zip(columns, row, strict=True))


@contextmanager
def copied(path: Path, *, only_preferences: bool = False) -> Iterator[Tables]:
    with TemporaryDirectory(prefix="amber-import-") as folder:
        copy = Path(folder, "copy.db")
        query = SQL.copy_preferences if only_preferences else SQL.copy
        script = Path(__file__).with_name("copier.py")
        # The host may have put its packages where a new interpreter would not look.
        packages = Path(apsw.__file__).parents[1]
        try:
            subprocess.run(
                [sys.executable, "-P", script, path.absolute(), copy, query.sql],
                env=os.environ | {"PYTHONPATH": str(packages), "PYTHONUTF8": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=COPY_SECONDS,
                check=True,
            )
            with closing(apsw.Connection(str(copy))) as db:
                SQL.distrust.run(db)
                yield Tables(db)
        except (subprocess.SubprocessError, apsw.Error, UnicodeDecodeError) as error:
            cause = (getattr(error, "stderr", "") or str(error)).strip()[-200:]
            raise Refusal(
                f"读不了这个数据库（{cause}）", f"this database cannot be read ({cause})"
            ) from error
