"""What an admin does to a single message or memory."""

from dataclasses import asdict

from ..admin.life import correcting, forgetting, restoring
from ..admin.life.asker import PAGE, require_served, stored
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.models.answers import as_text
from ..core.visibility import Viewer
from ..memory import facts
from ..storage import erasure
from .files import counted
from .lists import SQL, place


def add_memory(db: Db, env: Env, now: int, chat: int, text: str, person: int | None = None) -> int:
    place(db, chat, person)
    enter(db, env, chat)
    fact = facts.Fact(
        chat_id=chat,
        persona="",
        text=checked_text(text, facts.MAX_CHARACTERS),
        said_at=now,
        source="manual",
        subject_id=person,
        from_admin=True,
    )
    return facts.save(db, facts.dated(fact, env.clock), [])


def correct_memory(
    db: Db, env: Env, now: int, memory_id: int, text: str, changed: bool = False
) -> int:
    """With `changed`, the old version was true until now."""
    longest = max(facts.MAX_CHARACTERS, len(str(stored(db, memory_id)["text"])))
    correction = correcting.Correction(
        text=checked_text(text, longest), said_at=now, source="manual", changed=changed
    )
    return correcting.correct(db, env, PAGE, memory_id, correction).id


def archive_memory(db: Db, env: Env, memory_id: int) -> Row:
    return asdict(forgetting.forget_memories(db, env, [memory_id], PAGE))


def archive_message(db: Db, env: Env, message_id: int) -> Row:
    return asdict(forgetting.forget_line(db, env, message_id))


def restore_memory(db: Db, env: Env, memory_id: int) -> Row:
    return asdict(restoring.restore_memory(db, env, memory_id, PAGE))


def restore_request(db: Db, env: Env, request: int) -> Row:
    return asdict(restoring.restore_request(db, env, request, PAGE))


def forgotten(db: Db, limit: int = 50) -> list[Row]:
    """The requests to forget that can be undone, each with a sample of what it holds."""
    requests = restoring.requests(db, PAGE, limit)
    return [row | SQL.withheld_sample.rows(db, request=row["id"])[0] for row in requests]


def preview_memory_erasure(db: Db, memory_id: int) -> list[Row]:
    stored(db, memory_id)
    return counted(SQL.going_with_memory.rows(db, id=memory_id)[0])


def preview_message_erasure(db: Db, message_id: int) -> list[Row]:
    return counted(SQL.going_with_message.rows(db, id=message_id)[0])


def erase_memory(db: Db, env: Env, now: int, memory_id: int) -> None:
    """Its source lines stay in the file, and are withheld as if it had been archived."""
    row = stored(db, memory_id)
    if not (row["withholding_id"] or row["wrong"]):
        forgetting.forget_memories(db, env, [memory_id], PAGE)
    erasure.erase_memory(db, memory_id, now)


def erase_message(db: Db, now: int, message_id: int) -> None:
    erasure.erase_message(db, message_id, now)


def enter(db: Db, env: Env, chat: int) -> None:
    """Look as the chat that is about to be added to."""
    env.db.look(db, Viewer(chat, alone=True))
    require_served(db, chat)


def checked_text(text: str, most: int) -> str:
    if not (clean := as_text(text, most)):
        raise Refusal(f"内容要有 1–{most} 个字。", f"The text takes 1–{most} characters.")
    return clean
