"""Reading memories, as the viewer, on the database thread. What changes them is in life/."""

from ..core.db.queries import Db, Row
from ..digest.request import SQL as DIGEST
from ..memory.facts import SQL


def sources(db: Db, item: str, item_id: int, limit: int = 3) -> list[Row]:
    """The messages in sight that a row of the table `item` was learned from."""
    return SQL.sources.rows(db, item=item, id=item_id, limit=limit)


def counts(db: Db, now: int) -> dict[str, int]:
    """Current memories by kind, and those "ended" and "archived"."""
    return dict(SQL.counts.tuples(db, now=now))


def backlog(db: Db) -> Row:
    """Messages by digest state, with the batches so far and their items kept and dropped."""
    states = dict.fromkeys(("waiting", "held", "failed", "filtered"), 0)
    return states | dict(DIGEST.backlog.tuples(db)) | DIGEST.totals.rows(db)[0]
