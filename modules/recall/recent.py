"""The latest lines of a chat that a request does not hold already."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import regex

from ..core import log
from ..core.chats import Caller
from ..core.clock import Clock
from ..core.db.queries import Db, Row
from ..core.names import Names
from ..core.text.tokens import count_tokens
from ..core.transcript import by_day, copies_mark, message_line
from . import floods

LINE_TOKENS = 200
DISTINCTIVE = 12  # characters, from which finding a line inside another text is no accident
# The host writes mentions, media and quotes in its own way.
_NOISE = regex.compile(r"\[[^\[\]]{0,300}\]|@[^\s(]{0,40}(?:\(\w+\))?|[\s\p{P}]")


def _fingerprint(text: str) -> str:
    return _NOISE.sub("", text)


class Held:
    """The texts that the host's request holds already: its prompt, history and group context."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts = texts

    @cached_property
    def _prints(self) -> Counter[str]:
        return Counter(map(_fingerprint, self._texts))

    @cached_property
    def _joined(self) -> str:
        return "\n".join(self._prints)

    def claim(self, text: str) -> bool:
        """Whether the request holds this line. One "+1" there accounts for one "+1" only."""
        if not self._prints:
            return False
        fingerprint = _fingerprint(text)
        if self._prints[fingerprint] > 0:
            self._prints[fingerprint] -= 1
            return True
        return len(fingerprint) >= DISTINCTIVE and fingerprint in self._joined


def recent(
    db: Db, caller: Caller, held: Held, names: Names, clock: Clock, *, limit: int, tokens: int
) -> tuple[list[str], set[int]]:
    """The lines, and the ids of the messages that the model now has in one way or the other."""
    kept: list[tuple[int, str]] = []
    known: set[int] = set()
    days: set[str] = set()
    line_tokens = min(LINE_TOKENS, max(tokens // 3, 1))  # one long line must not fill it
    rows: list[Row] = log.latest(db, caller.chat_id, limit + 1, window=True, asker=caller.person_id)
    rows = [row for row in reversed(rows) if row["id"] != caller.message_id][:limit]
    copies = floods.among([str(row["text"]) for row in rows]) or floods.Copies(-1, set())
    for number, row in enumerate(rows):
        if number not in copies.others and not held.claim(str(row["text"])):
            line = message_line(row, names, line_tokens)
            if number == copies.first:
                line = copies_mark(len(copies.others) + 1) + line
            day = clock.day(row["sent_at"])
            tokens -= count_tokens(line) + 5 + 10 * (day not in days)
            if tokens < 0:
                break
            days.add(day)
            kept.append((row["sent_at"], line))
        known.add(row["id"])
    return by_day(reversed(kept), clock, times=True), known
