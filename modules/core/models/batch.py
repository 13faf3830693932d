"""What the digest and the features that learn from it have in common."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, field

from ..db.queries import Db
from ..env import Env
from .answers import Json, as_list

_RANGE = re.compile(r"(?<![\w.-])(\d{1,6})(?:\s*[-–—~]\s*(\d{1,6}))?(?![\w.])")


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
    # The ids of what was shown beside the lines, any of which the answer may repeat.
    shown_memories: set[int] = field(default_factory=set)
    shown_messages: set[int] = field(default_factory=set)
    # The answer's facts that were stored, each with its memory's id.
    stated: list[tuple[Json, int]] = field(default_factory=list)

    @property
    def began_at(self) -> int:
        return min((line.sent_at for line in self.lines.values()), default=0)

    @property
    def ended_at(self) -> int:
        return max((line.sent_at for line in self.lines.values()), default=0)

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

    def lines_at(self, numbers: object) -> list[Line]:
        """The lines that an item cites, as [3, 5] or "3-9,14". Invented numbers are left out."""
        written = ",".join(str(one) for one in as_list(numbers) if isinstance(one, int | str))
        cited = [
            number
            for first, last in _RANGE.findall(written)[: len(self.lines) * 2]
            for number in self.lines
            if int(first) <= number <= int(last or first)
        ]
        return [self.lines[number] for number in dict.fromkeys(cited)]

    def cited(self, numbers: object) -> list[Line]:
        """Those of `lines_at` that are members', since the bot's are no evidence."""
        return [line for line in self.lines_at(numbers) if line.person_id]


class Section(ABC):
    """One feature's share of the digest. Its methods run as the batch's chat alone."""

    # Whether only some batches call for it. Its instructions then go with those batches alone.
    occasional = False

    def __init__(self, env: Env) -> None:
        self._env = env

    @abstractmethod
    def instructions(self) -> str:
        """Its part of the instructions, which depends on settings only; '' while it is off."""

    def context(self, db: Db, batch: Batch) -> str | None:
        """What the model should know beforehand, already quoted; None if it is not called for."""
        return ""

    @abstractmethod
    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        """Validate its own keys of the answer item by item, and store what is good."""
