"""Whether another text says all that a statement does, and of the same person."""

from dataclasses import dataclass

from ...core.clock import DAY, Clock
from ...core.db.queries import Row
from ...core.names import Names
from ...core.text import relatives
from ...core.text.dates import find_dates
from ...memory.matter import LEAST_WEIGHT, Matter
from . import whose

HALF = 0.5


@dataclass(frozen=True, kw_only=True)
class Statement:
    """Something that was said in a chat, and is to be said no more."""

    chat_id: int
    about: int | None
    text: str
    said_at: int
    memory_id: int | None = None
    correction: str = ""  # its words are not the ones at fault

    @classmethod
    def of(cls, memory: Row, correction: str = "") -> "Statement":
        return cls(
            chat_id=memory["chat_id"],
            about=memory["subject_id"],
            text=str(memory["text"]),
            said_at=memory["said_at"],
            memory_id=memory["id"],
            correction=correction,
        )


class Restating:
    def __init__(self, statement: Statement, matter: Matter, names: Names, clock: Clock) -> None:
        self._statement, self._matter, self._names = statement, matter, names
        text = statement.text
        self._people = names.named_in(text) | {statement.about}
        self._has_relative = bool(relatives.relative_in(text))
        self._is_of_speaker = not (
            self._has_relative or len(self._people) > 1 or whose.is_of_someone_else(text, matter)
        )
        dates = find_dates(text, clock.local(statement.said_at))
        # 我今天加班 says something else on another day.
        self.is_of_its_day = any(when.relative and not when.recurring for when in dates)

    def in_text(self, text: str, said_at: int) -> bool:
        statement, matter = self._statement, self._matter
        # A single word, like 护士, is restated only by a text that says little else.
        is_the_point = (
            matter.weight >= LEAST_WEIGHT or Matter.of(text).share_in(statement.text) >= HALF
        )
        return (
            matter.is_stated_by(text)
            and is_the_point
            and (not self.is_of_its_day or abs(said_at - statement.said_at) < DAY)
            and self._names.named_in(text) <= self._people
            and (self._has_relative or not relatives.opens_with_relative(text))
            and not relatives.left_out(statement.text, text)
        )

    def in_line(self, line: Row) -> bool:
        """Whomever else a member's line speaks of, one of its clauses may say it all."""
        if not self._matter.is_stated_by(line["text"]):
            return False
        is_own = self._is_of_speaker and line["person_id"] == self._statement.about
        return self._in_a_clause(line, is_own=is_own) or self._in_whole(line, is_own=is_own)

    def _in_a_clause(self, line: Row, *, is_own: bool) -> bool:
        return any(
            self.in_text(clause.text, line["sent_at"])
            for clause in whose.clauses(line["text"], {}, self._matter.is_stated_by)
            if (is_own and clause.speaks_of_self)
            or self._statement.about in self._names.named_in(clause.text)
        )

    def _in_whole(self, line: Row, *, is_own: bool) -> bool:
        text = line["text"]
        return (
            self._statement.about in (None, line["person_id"], *self._names.named_in(text))
            and self.in_text(text, line["sent_at"])
            and not (is_own and whose.is_of_someone_else(text, self._matter))
        )
