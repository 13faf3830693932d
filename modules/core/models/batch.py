"""What the digest and the features that learn from it have in common."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Protocol

from ..db.queries import Db
from .answers import Json, as_list


@dataclass(frozen=True)
class Line:
    """A message as the digest showed it."""

    message_id: int
    person_id: int | None  # None: the bot
    text: str
    sent_at: int
    to_bot: bool


@dataclass(frozen=True)
class Batch:
    """Consecutive messages of one chat, under one persona."""

    chat_id: int
    is_group: bool
    persona: str
    lines: dict[int, Line]  # by the number that the model cites
    people: dict[str, int]  # person ids, by the handle that the model uses
    tally: Counter[str] = field(default_factory=Counter)  # items kept by section, and "dropped"
    voice: str = ""  # the persona's prompt, if known

    def handle(self, person_id: int | None) -> str:
        """As u3."""
        handles = (handle for handle, person in self.people.items() if person == person_id)
        return next(handles, "someone" if person_id else "bot")

    def items(self, answer: Json, key: str, most: int) -> list[Json]:
        """The first `most` objects under a key. Whatever else is there counts as dropped."""
        given = as_list(answer.get(key))
        found = [item for item in given if isinstance(item, dict)][:most]
        self.tally["dropped"] += len(given) - len(found)
        return found

    def cited(self, numbers: object) -> list[Line]:
        """The members' lines that an item cites. Invented numbers and the bot's lines are left out."""
        known = {str(number): line for number, line in self.lines.items() if line.person_id}
        return [known[key] for key in dict.fromkeys(map(str, as_list(numbers))) if key in known]


class Section(Protocol):
    """One feature's share of the digest. Its methods run as the batch's chat alone."""

    def instructions(self) -> str:
        """Its part of the system prompt, which depends on settings only; '' while it is off."""

    def context(self, db: Db, batch: Batch) -> str:
        """What the model should know beforehand, already quoted; may be ''."""

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        """Validate its own keys of the answer item by item, and store what is good."""
