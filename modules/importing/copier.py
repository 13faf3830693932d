"""Run as a process of its own: `copier.py SOURCE COPY SQL` copies a database without changing it."""

import sys
from pathlib import Path

import apsw


def main(source: str, copy: str, sql: str) -> None:
    path = Path(source)
    with path.open("rb") as file:
        is_wal = file.read(20)[18:19] == b"\2"
    # Nobody has such a file open, and an ordinary reader would leave two more files beside it.
    at_rest = is_wal and not Path(f"{source}-wal").exists()
    db = apsw.Connection(
        f"{path.as_uri()}?mode=ro&immutable={at_rest:d}",
        apsw.SQLITE_OPEN_URI | apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE,
    )
    db.set_busy_timeout(10_000)
    db.execute(sql, {"copy": copy}).fetchall()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (apsw.Error, OSError) as error:
        sys.exit(str(error))
