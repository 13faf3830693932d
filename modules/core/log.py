"""The message log."""

from collections.abc import Sequence
from dataclasses import replace

from . import chats, mentions
from .chats import Caller, Logged
from .db.queries import Db, Queries, Row
from .ports import Incoming
from .text import secrets
from .text.quoting import storable

SQL = Queries("core/log")
NOBODY = 0  # the person of a scheduled task that no member set
SEARCHED_FOR_PARTS = 5000  # of a chat's latest lines


def add(db: Db, message: Incoming) -> Logged | None:
    """Log a member's message, unless it is a duplicate, was withdrawn or its sender opted out."""
    caller = place(db, message)
    message = caller.message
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
    SQL.keep_bot_before.run(db, chat=caller.chat_id, at=message.sent_at)
    quoted, _ = _find(db, caller.chat_id, message.reply_to)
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
    if SQL.has_opted_out.value(db, person=caller.person_id):
        return None
    if message.external_id:  # and not a scheduled task's note
        SQL.count_exchange.run(
            db, chat=caller.chat_id, person=caller.person_id, message=caller.message_id
        )
    # The sender's clock may be ahead of ours, and an answer must sort after its question.
    at = max(now, message.sent_at)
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


def note_ids(db: Db, where: Incoming, text: str, ids: Sequence[str]) -> None:
    """Give the bot's latest such line the ids under which it was sent: one for each of its parts."""
    text = secrets.storable_form(storable(text))
    SQL.note_ids.run(db, chat=chats.find_chat(db, where), text=text, ids=" ".join(ids))


def as_logged(db: Db, notice: Incoming) -> Incoming:
    """A notice about one part of the bot's reply is about all of it."""
    _, whole = _find(db, chats.find_chat(db, notice), notice.external_id)
    return replace(notice, external_id=whole or notice.external_id)


def retract(db: Db, notice: Incoming, now: int, *, is_served: bool = True) -> None:
    """Remove the message that a notice names, and whatever was learned from it.

    Its id is kept against a late delivery or an import, but not where Amber is to add nothing.
    """
    if is_served:
        chats.ensure_chat(db, notice.platform, notice.kind, notice.chat, notice.account)
    chat = chats.find_chat(db, notice)
    SQL.delete.run(db, message=SQL.find.value(db, chat=chat, external_id=notice.external_id))
    if is_served and notice.external_id:
        SQL.note_retraction.run(db, chat=chat, ids=notice.external_id.split(" "), now=now)


def last_id(db: Db, where: Incoming, prefix: str) -> str | None:
    """The platform's id of a chat's latest line, among those that begin with `prefix`."""
    found: str | None = SQL.last_id.value(db, chat=chats.find_chat(db, where), prefix=prefix)
    return found


def clear_recent(db: Db, message: Incoming, *, alone: bool = False) -> None:
    """For the whole chat or, where each member has their own session, for the sender `alone`."""
    caller = place(db, message)
    if alone:
        SQL.clear_own_recent.run(db, chat=caller.chat_id, person=caller.person_id)
    else:
        SQL.clear_recent.run(db, chat=caller.chat_id)


def place(db: Db, message: Incoming) -> Caller:
    """Find a message's chat and people. It writes only if the chat or the sender is new."""
    chat = chats.ensure_chat(db, message.platform, message.kind, message.chat, message.account)
    person = chats.ensure_person(db, message.platform, message.user) if message.user else NOBODY
    if message.handles:
        found = (
            chats.SQL.find_by_handle.value(db, platform=message.platform, chat=chat, handle=handle)
            for handle in message.handles
        )
        mentioned = tuple(dict.fromkeys([*filter(None, found), *message.mentions]))
        message = replace(message, mentions=mentioned, handles=())
    return Caller(
        message, chat, person, SQL.find.value(db, chat=chat, external_id=message.external_id)
    )


def latest(
    db: Db, chat_id: int, limit: int, *, window: bool = False, asker: int | None = None
) -> list[Row]:
    """A chat's last messages, oldest first.

    With `window`, none from before the chat's /new or /reset, or the `asker`'s own.
    """
    return SQL.latest.rows(db, chat=chat_id, limit=limit, window=window, asker=asker)[::-1]


def _find(db: Db, chat_id: int | None, external_id: str | None) -> tuple[int | None, str | None]:
    """The line that has this id, or has a part with it, and all of its ids."""
    key = {"chat": chat_id, "external_id": external_id}
    if not external_id:
        return None, None
    if found := SQL.find.value(db, **key):
        return found, external_id
    row = SQL.find_by_part.row(db, **key, among=SEARCHED_FOR_PARTS)
    return (row["id"], row["external_id"]) if row else (None, None)
