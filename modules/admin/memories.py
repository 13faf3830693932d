"""Operations on single memories. They run as the viewer, on the database thread."""

from ..core.language import Refusal
from ..core.queries import Db, Row
from ..memory.facts import SQL


def owned(db: Db, memory_id: int, owner: int | None) -> Row:
    """A memory in sight that is about `owner` or came from them. None stands for an admin."""
    if not (row := SQL.get.row(db, id=memory_id)):
        raise Refusal(f"这里没有 #{memory_id} 这条记忆。", f"There is no memory #{memory_id} here.")
    if owner and owner not in (row["subject_id"], row["speaker_id"]):
        raise Refusal("只能改动自己的记忆。", "You can change only your own memories.")
    return row


def forget(db: Db, memory_id: int, owner: int | None, now: int) -> None:
    SQL.archive.run(db, id=owned(db, memory_id, owner)["id"], now=now)
