"""What the bot wrote of its own accord, which the host's history never holds."""

from .db.queries import Db, Queries

SQL = Queries("core/unprompted")
FRESH_LINES = 10


def is_fresh(db: Db, chat_id: int) -> bool:
    """Whether one of the chat's last few lines is such a line, so that a reply must be shown it."""
    return bool(SQL.is_among_latest.value(db, chat=chat_id, lines=FRESH_LINES))
