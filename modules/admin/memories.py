"""Operations on memories. They run as the viewer, on the database thread."""

from dataclasses import replace

from ..core.clock import Clock
from ..core.db.queries import Db, Row
from ..core.language import Refusal
from ..core.names import Names
from ..digest.request import SQL as DIGEST
from ..memory import facts
from ..memory.facts import SQL, Fact


def owned(db: Db, memory_id: int, owner: int | None) -> Row:
    """A memory in sight that is about `owner` or came from them. None stands for an admin."""
    if not (row := SQL.stored.row(db, id=memory_id)):
        raise Refusal(f"这里没有 #{memory_id} 这条记忆。", f"There is no memory #{memory_id} here.")
    if owner and owner not in (row["subject_id"], row["speaker_id"]):
        raise Refusal("只能改动自己的记忆。", "You can change only your own memories.")
    return row


def forget(db: Db, memory_id: int, owner: int | None, now: int) -> None:
    SQL.archive.run(db, id=owned(db, memory_id, owner)["id"], now=now, by_admin=not owner)


def restore(db: Db, memory_id: int, owner: int | None) -> None:
    """Bring back a forgotten memory, or make one that was ended hold again."""
    row = owned(db, memory_id, owner)
    if not (row["archived_at"] or row["ended_at"]):
        raise Refusal(f"#{memory_id} 并没有被忘掉。", f"#{memory_id} has not been forgotten.")
    if owner and row["subject_id"] not in (None, owner):
        raise Refusal(
            "关于别人的记忆，只有本人或管理员能恢复。",
            "Only the person it is about, or an admin, can restore that.",
        )
    if owner and (row["by_admin"] or (row["replaced_by"] and not row["archived_at"])):
        raise Refusal(
            "被管理员忘掉或已被更正的记忆，只有管理员能恢复。",
            "Only an admin can restore what an admin forgot, or what has been replaced.",
        )
    (SQL.restore if row["archived_at"] else SQL.reopen).run(db, id=memory_id)


def correct(db: Db, old: Row, correction: Fact, evidence: list[int], clock: Clock) -> int:
    """End a memory, and put another about the same subject in its place. Returns the new id."""
    if old["ended_at"] or old["archived_at"]:
        raise Refusal(f"#{old['id']} 已经过时了。", f"#{old['id']} is no longer current.")
    hearsay = correction.speaker_id and old["subject_id"] not in (None, correction.speaker_id)
    fact = replace(
        correction,
        kind=old["kind"],
        subject_id=old["subject_id"],
        confidence=facts.HEARSAY if hearsay else 1,
        lasting=old["lasting"],
    )
    fact = facts.dated(fact, clock, Names(db))
    if old["event_at"] and not fact.event_at:
        fact = replace(fact, event_at=old["event_at"], expires_at=old["expires_at"])
    saved = facts.save(db, fact, evidence)
    if saved != old["id"]:
        facts.end(db, old["id"], fact.said_at, saved)
    return saved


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
