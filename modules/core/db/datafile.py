"""Opening amber.db: creating it, upgrading it, or refusing it untouched."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path

import apsw

from ..language import Refusal, logger
from . import copies, guards, tables
from .queries import ROOT, Db, Queries, Query

SQL = Queries("core/database")
APPLICATION_ID = int.from_bytes(b"Ambr")
MIGRATIONS = ROOT / "queries" / "migrations"
# Checking a larger file would hold up each start. Damage there is dealt with once it is met.
CHECKED_BYTES = 32 << 20
STATEMENTS = 400  # kept compiled: a reply, its logging and the jobs between two replies
LOCK_WAIT_MS = (
    50  # short, since one thread serves everyone: callers wait and retry without holding it
)
RETIRED = {"entry_by_item", "entry_by_person"}  # indexes that an older format had
INDEX_ONLY = "the keyword index is damaged"
_INDEX_UNUSABLE = re.compile(r"invalid fts5 file format|(failed|no such table): \S*entry_terms")


def migrations() -> dict[int, Path]:
    return {int(path.name[:3]): path for path in sorted(MIGRATIONS.glob("*.sql"))}


def current_version() -> int:
    return max(migrations())


class Lost(Refusal):
    """The file is missing, empty or damaged, so that only a snapshot can help."""


class IndexOutOfStep(apsw.Error):
    """As after a row has been replaced by hand, which fires no trigger for the old one."""


def damaged(path: Path, cause: object) -> Lost:
    return Lost(
        f"{path.name} 已损坏或不是琥珀的数据库（{cause}）。文件未被改动，请从备份恢复。",
        f"{path.name} is damaged or is not Amber's ({cause}). It is untouched; restore a backup.",
    )


def missing(path: Path) -> Lost:
    return Lost(
        f"{path.name} 不见了或者是空的，但还有备份。请从备份恢复。",
        f"{path.name} is missing or empty, though it has backups. Restore one.",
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
        db = apsw.Connection(str(path), statementcachesize=STATEMENTS)
        on_failure.callback(db.close)
        try:
            version = inspect(db, path)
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


def check(db: Db) -> str:
    """What a quick check finds first: "ok", INDEX_ONLY or the damage. The keyword index comes last."""
    try:
        verdict: str = SQL.check.value(db)
    except apsw.Error as error:
        if is_index_damage(error):
            return INDEX_ONLY
        raise
    return INDEX_ONLY if "fts5" in verdict.lower() else verdict


def damage(db: Db) -> str | None:
    """Any but the keyword index's, which can be rebuilt."""
    verdict = check(db)
    return None if verdict in ("ok", INDEX_ONLY) else verdict


def is_index_damage(error: Exception) -> bool:
    """Whether an error says that the keyword index, and nothing else, is at fault."""
    if isinstance(error, IndexOutOfStep):
        return True
    if getattr(error, "extendedresult", None) == apsw.SQLITE_CORRUPT_VTAB:
        return True
    return isinstance(error, apsw.Error) and bool(_INDEX_UNUSABLE.search(str(error)))


def configure(db: Db) -> None:
    db.set_busy_timeout(LOCK_WAIT_MS)
    # Otherwise a query with a bound LIMIT is planned again, views and all, each time that it runs.
    db.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
    SQL.configure.run(db)


def inspect(db: Db, path: Path) -> int:
    """The file's version; 0 for a new one."""
    configure(db)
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
        copies.discard(old)


def _upgrade(db: Db, version: int) -> None:
    """From an older format, or with 0 from an empty file."""
    if version == current_version():
        return
    with transaction(db):
        if version:
            _migrate(db, version)
        else:
            _run_script(db, ROOT / "schema.sql")
        guards.install(db)
        _mark(db, current_version())


def _migrate(db: Db, version: int) -> None:
    """Migrations change tables and rows. Views, triggers and indexes have their home in schema.sql."""
    before = SQL.fittings.tuples(db)
    for kind, name, _ in reversed(before):
        tables.Table(name).query(tables.SQL.drop, kind=kind).run(db)
    for number, script in migrations().items():
        if number > version:
            _run_script(db, script)
    with closing(apsw.Connection(":memory:")) as model:
        _run_script(model, ROOT / "schema.sql")
        for _, _, definition in SQL.fittings.tuples(model):
            Query(definition).run(db)
    # What the owner has added in a browser stays, if it still fits the tables.
    ours = {name for _, name, _ in SQL.fittings.tuples(db)} | RETIRED
    for _, name, definition in before:
        if name not in ours and not name.startswith("guard_"):
            try:
                Query(definition).run(db)
            except apsw.SQLError as error:
                logger.warning("%s does not fit the new format, and was dropped: %s", name, error)


def create_older(path: Path, version: int) -> Db:
    """The empty tables of an older format, for the rows of an export of that time."""
    db = apsw.Connection(str(path))
    SQL.configure_copy.run(db)
    for number, script in migrations().items():
        if number <= version:
            _run_script(db, script)
    _mark(db, version)
    return db


def _run_script(db: Db, script: Path) -> None:
    Query(script.read_text("utf-8")).run(db)


def _mark(db: Db, version: int) -> None:
    db.pragma("application_id", APPLICATION_ID)
    db.pragma("user_version", version)
