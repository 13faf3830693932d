"""Chats and people by their ids, and the names to show for them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from .ports import Incoming
from .queries import Db, Queries, Row
from .stopwords import ENGLISH
from .terms import fold, words
from .text import quote_name
from .visibility import EVERYTHING, Viewer

SQL = Queries("chats")
BOT = "[me]"  # no nickname can pass for it, since quoted names have no square brackets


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
        return Viewer(self.chat_id, self.message.persona)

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


def ensure_chat(db: Db, platform: str, kind: str, external_id: str) -> int:
    key = {"platform": platform, "kind": kind, "external_id": external_id}
    return int(SQL.find_chat.value(db, **key) or SQL.add_chat.value(db, **key))


def ensure_person(db: Db, platform: str, external_id: str) -> int:
    key = {"platform": platform, "external_id": external_id}
    return int(SQL.find_person.value(db, **key) or SQL.add_person.value(db, **key))


def find_person(db: Db, platform: str, external_id: str) -> int | None:
    person: int | None = SQL.find_person.value(db, platform=platform, external_id=external_id)
    return person


def see_member(db: Db, chat_id: int, person_id: int, name: str, at: int) -> None:
    SQL.see_member.run(db, chat=chat_id, person=person_id, name=name, at=at)


def get_chat(db: Db, chat_id: int) -> Row | None:
    return SQL.chat.row(db, chat=chat_id)


def cite(db: Db, item: str, item_id: int, message_ids: Iterable[int], role: str = "source") -> None:
    """Record the messages that a row of the table `item` was learned from."""
    SQL.cite.run(db, item=item, id=item_id, messages=list(message_ids), role=role)


class Names:
    """The current names of the people in sight, safe to print.

    An id is added to a name that someone else has or had, since old lines may mean them by it.
    """

    def __init__(self, db: Db) -> None:
        self._members = {
            person: (_quoted(name), key) for person, name, key in SQL.members.tuples(db)
        }
        borne = {(_folded(name), person) for person, (name, _) in self._members.items()}
        borne.update((_folded(name), person) for person, name in SQL.past_names.tuples(db))
        self._bearers = Counter(name for name, _ in borne)

    def __getitem__(self, person_id: int | None) -> str:
        if person_id is None:
            return BOT
        name, key = self._members.get(person_id, ("", f"p{person_id}"))
        return name if name and self._bearers[_folded(name)] == 1 else f"{name}#{quote_name(key)}"

    def named_in(self, text: str) -> set[int]:
        """The people whom a text calls by name, or by the first word of it."""
        folded = fold(text)
        spoken = {word for _, word in words(text)}
        return {
            person
            for person, (name, _) in self._members.items()
            for run, word in _calling_name(name)
            if (run in folded if run else word in spoken)
        }


_quoted = lru_cache(maxsize=4096)(quote_name)


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    return fold(quote_name(name))


@lru_cache(maxsize=4096)
def _calling_name(name: str) -> list[tuple[str, str]]:
    return [
        (run, word)
        for run, word in words(name)
        if len(run) > 1 or (len(word) > 1 and not word.isdigit() and word not in ENGLISH)
    ][:1]
