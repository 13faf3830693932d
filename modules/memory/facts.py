"""Storing memories."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from ..core.chats import cite
from ..core.queries import Db, Queries

SQL = Queries("facts")


@dataclass(frozen=True)
class Fact:
    """A new row of `memory`."""

    chat_id: int
    persona: str
    text: str
    said_at: int
    source: str
    kind: str = "fact"
    keywords: str = ""
    subject_id: int | None = None
    speaker_id: int | None = None
    confidence: float = 1
    event_at: int | None = None
    expires_at: int | None = None
    lasting: bool = False


def save(db: Db, fact: Fact, evidence: Iterable[int]) -> int:
    """Add a memory, or cite more evidence for the same one."""
    row = asdict(fact)
    memory_id: int = SQL.same.value(db, **row) or SQL.add.value(db, **row)
    cite(db, "memory", memory_id, evidence)
    return memory_id
