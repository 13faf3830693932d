"""Opening amber.db: creating it, upgrading it, or refusing it untouched."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path

import apsw

from . import copies, guards, tables
from .language import Refusal
from .queries import ROOT, Db, Queries

SQL = Queries("database")
APPLICATION_ID = int.from_bytes(b"Ambr")
MIGRATIONS = ROOT / "queries" / "migrations"
# Checking a larger file would hold up each start. Damage there stops Amber once it is met.
CHECKED_BYTES = 32 << 20


def migrations() -> dict[int, Path]:
    return {int(path.name[:3]): path for path in sorted(MIGRATIONS.glob("*.sql"))}


def current_version() -> int:
    return max(migrations(), default=1)


def damaged(path: Path, cause: object) -> Refusal:
    return Refusal(
        f"{path.name} 已损坏或不是琥珀的数据库（{cause}）。文件未被改动，请从备份恢复。",
        f"{path.name} is damaged or is not Amber's ({cause}). It is untouched; restore a backup.",
    )


@contextmanager
def transaction(db: Db) -> Iterator[None]:
    SQL.begin.run(db)
    try:
        yield
        SQL.commit.run(db)
    finally:
        if db.in_transaction:
            SQL.rollback.run(db)


def connect(path: Path, *, keep_old: bool = True) -> Db:
    """Open the file at today's version."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as on_failure:
        db = apsw.Connection(str(path), statementcachesize=128)
        on_failure.callback(db.close)
        # Short, because one thread serves everyone: callers wait and retry without holding it.
        db.set_busy_timeout(50)
        try:
            version = _inspect(db, path)
        except (apsw.CorruptError, apsw.NotADBError) as error:
            raise damaged(path, error) from error
        SQL.use_rollback_journal.run(db)
        if keep_old and 0 < version < current_version():
            _keep_old_version(db, path, version)
        _upgrade(db, version)
        on_failure.pop_all()
    return db


def blank() -> Db:
    """Today's schema, in memory."""
    db = apsw.Connection(":memory:")
    _upgrade(db, 0)
    return db


@cache
def blueprint() -> dict[str, tables.Table]:
    with closing(blank()) as db:
        return tables.read(db)


def damage(db: Db) -> str | None:
    """What a quick check finds. The keyword index, which comes last, can be rebuilt."""
    verdict: str = SQL.check.value(db)
    return None if verdict == "ok" or "fts5" in verdict.lower() else verdict


def _inspect(db: Db, path: Path) -> int:
    """The file's version; 0 for a new one."""
    SQL.configure.run(db)
    application, version, size, objects = SQL.identify.tuples(db)[0]
    if not objects:
        return 0
    if application != APPLICATION_ID or version < 1:
        raise damaged(path, "unknown format")
    if version > current_version():
        raise Refusal(
            f"{path.name} 来自更新版本的琥珀（格式 {version}）。文件未被改动，请升级插件。",
            f"{path.name} is from a newer Amber (format {version}). It is untouched; upgrade the plugin.",
        )
    if size <= CHECKED_BYTES and (verdict := damage(db)):
        raise damaged(path, verdict)
    return int(version)


def _keep_old_version(db: Db, path: Path, version: int) -> None:
    """An upgrade that fails at each start must not fill the disk, so its last snapshot goes."""
    reason = f"format{version}"
    earlier = copies.snapshots(path, reason)
    target = copies.new_name(path.with_name("backups"), datetime.now(), f"{reason}.db")
    with copies.draft(target) as part:
        with closing(copies.open_blank(path, part)) as copy, copy.backup("main", db, "main") as job:
            job.step()
        copies.publish(part, target)
    for old in earlier:
        old.unlink()


def _upgrade(db: Db, version: int) -> None:
    steps = migrations() if version else {current_version(): ROOT / "schema.sql"}
    for number, script in steps.items():
        if number > version:
            with transaction(db):
                guards.remove(db)
                db.execute(script.read_text("utf-8")).fetchall()
                guards.install(db)
                db.pragma("application_id", APPLICATION_ID)
                db.pragma("user_version", number)
