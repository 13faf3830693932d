"""Chats and people by their ids."""

from collections.abc import Iterable
from dataclasses import dataclass

from .db.queries import Db, Queries, Row
from .ports import INDEFINITELY, Incoming
from .text.secrets import asks_for_password
from .visibility import EVERYTHING, Viewer

SQL = Queries("core/chats")


@dataclass(frozen=True)
class Caller:
    """Whoever sent a message, placed in the database."""

    message: Incoming
    chat_id: int
    person_id: int
    message_id: int | None  # None if it was not logged, as a command is not

    @property
    def viewer(self) -> Viewer:
        """What this chat may see."""
        asker = self.person_id if asks_for_password(self.message.text) else None
        return Viewer(self.chat_id, self.message.persona, password_asker=asker)

    @property
    def reach(self) -> Viewer:
        """What a command may touch: everything for an admin in private, else what the chat sees."""
        return EVERYTHING if self.message.is_admin and not self.message.group else self.viewer


@dataclass(frozen=True)
class Logged:
    """A message that has just entered the log, as told to the features that follow it."""

    id: int
    chat_id: int
    person_id: int | None  # None: the bot
    text: str
    message: Incoming  # for the bot's reply, the message that it answers


def ensure_chat(db: Db, platform: str, kind: str, external_id: str, account: str = "") -> int:
    """A group is one chat, however many of the bot's accounts are in it."""
    account = account if kind == "private" else ""
    key = {"platform": platform, "kind": kind, "external_id": external_id, "account": account}
    if not (found := SQL.find_chat.row(db, **key)):
        return int(SQL.add_chat.value(db, **key))
    if account and not found["account"]:
        SQL.set_account.run(db, chat=found["id"], account=account)
    return int(found["id"])


def ensure_person(db: Db, platform: str, external_id: str) -> int:
    key = {"platform": platform, "external_id": external_id}
    return int(SQL.find_person.value(db, **key) or SQL.add_person.value(db, **key))


def find_person(db: Db, platform: str, external_id: str) -> int | None:
    person: int | None = SQL.find_person.value(db, platform=platform, external_id=external_id)
    return person


def see_member(db: Db, chat_id: int, person_id: int, name: str, at: int) -> None:
    SQL.see_member.run(db, chat=chat_id, person=person_id, name=name, at=at)


def see_handle(db: Db, person_id: int, handle: str) -> None:
    if handle and SQL.handle.value(db, person=person_id) != handle:
        SQL.set_handle.run(db, person=person_id, handle=handle)


def get_chat(db: Db, chat_id: int) -> Row | None:
    """None unless it is in sight, which a chat that is not served never is."""
    return SQL.chat.row(db, chat=chat_id)


def find_chat(db: Db, message: Incoming) -> int | None:
    found = SQL.find_chat.row(
        db,
        platform=message.platform,
        kind=message.kind,
        external_id=message.chat,
        account="" if message.group else message.account,
    )
    return int(found["id"]) if found else None


def mute(db: Db, where: Incoming, until: int) -> None:
    """The platform does not let the bot post there before then."""
    SQL.mute.run(db, chat=ensure_chat(db, where.platform, where.kind, where.chat), until=until)


def end_open_mute(db: Db, where: Incoming) -> None:
    SQL.unmute.run(db, chat=find_chat(db, where), since=INDEFINITELY)


def cite(db: Db, item: str, item_id: int, message_ids: Iterable[int], role: str = "source") -> None:
    """Record the messages that a row of the table `item` was learned from."""
    SQL.cite.run(db, item=item, id=item_id, messages=list(message_ids), role=role)
