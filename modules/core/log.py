"""The message log."""

from . import chats, mentions
from .chats import Caller, Logged
from .db.queries import Db, Queries, Row
from .ports import Incoming
from .text import secrets
from .text.quoting import storable

SQL = Queries("log")


def add(db: Db, message: Incoming) -> Logged | None:
    """Log a member's message, unless it is a duplicate, was withdrawn or its sender opted out."""
    caller = place(db, message)
    text = secrets.storable_form(storable(message.text))
    row = {
        "chat": caller.chat_id,
        "person": caller.person_id,
        "at": message.sent_at,
        "text": text,
        "external_id": message.external_id,
    }
    chats.SQL.describe_chat.run(
        db, chat=caller.chat_id, name=storable(message.group_name), session=message.session
    )
    if SQL.is_unwanted.value(db, **row):
        return None
    chats.see_member(db, caller.chat_id, caller.person_id, storable(message.name), message.sent_at)
    chats.see_handle(db, caller.person_id, storable(message.handle))
    quoted = SQL.find.value(db, chat=caller.chat_id, external_id=message.reply_to)
    added = SQL.add.value(
        db, **row, reply_to=quoted, to_bot=message.to_bot, persona=message.persona
    )
    mentioned = (chats.find_person(db, message.platform, user) for user in message.mentions)
    mentions.record(db, "message", added, filter(None, mentioned))
    return Logged(added, caller.chat_id, caller.person_id, text, message)


def add_reply(db: Db, message: Incoming, text: str, now: int) -> Logged | None:
    """Log the bot's answer, unless the message was kept out of the log: it may repeat it."""
    caller = place(db, message)
    if message.text and message.external_id and not caller.message_id:
        return None
    SQL.count_exchange.run(db, chat=caller.chat_id, person=caller.person_id)
    # The sender's clock may be ahead of ours, and an answer must sort after its question.
    at = max(now, message.sent_at)
    text = secrets.answer_form(text, message.text)
    added = add_bot_line(db, caller.chat_id, text, at, message.persona, caller.message_id)
    return Logged(added, caller.chat_id, None, text, message)


def add_bot_line(
    db: Db, chat_id: int, text: str, at: int, persona: str, reply_to: int | None
) -> int:
    added: int = SQL.add.value(
        db,
        chat=chat_id,
        person=None,
        at=at,
        text=secrets.storable_form(storable(text)),
        external_id=None,
        reply_to=reply_to,
        to_bot=False,
        persona=persona,
    )
    return added


def retract(db: Db, notice: Incoming, now: int) -> None:
    """Remove the message that a notice names, and whatever was learned from it."""
    chat = chats.ensure_chat(db, notice.platform, notice.kind, notice.chat, notice.account)
    key = {"chat": chat, "external_id": notice.external_id}
    SQL.retract.run(db, message=SQL.find.value(db, **key), now=now, **key)


def clear_recent(db: Db, message: Incoming) -> None:
    SQL.clear_recent.run(db, chat=place(db, message).chat_id)


def place(db: Db, message: Incoming) -> Caller:
    """Find a message's chat and sender. It writes only if one of them is new."""
    chat = chats.ensure_chat(db, message.platform, message.kind, message.chat, message.account)
    person = chats.ensure_person(db, message.platform, message.user)
    return Caller(
        message, chat, person, SQL.find.value(db, chat=chat, external_id=message.external_id)
    )


def latest(db: Db, chat_id: int, limit: int, *, window: bool = False) -> list[Row]:
    """A chat's last messages, oldest first. With `window`, none from before /new or /reset."""
    return SQL.latest.rows(db, chat=chat_id, limit=limit, window=window)[::-1]
