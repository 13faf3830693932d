"""Telling which imported lines the log has already."""

from collections import defaultdict, deque

from ..core.db.queries import Db, Queries
from .records import Line

SQL = Queries("importing")
SAME_MOMENT = 2  # seconds by which two records of one message may differ
NEARBY = 60  # the same for the bot's lines, which are logged before they are sent


class Logged:
    """The lines from before the import. Each answers for one imported line, so repeats survive.

    Lines must be asked about chat by chat, oldest first.
    """

    def __init__(self, db: Db) -> None:
        self._last_id = SQL.last_message.value(db)
        self._chat = self._loaded_to = 0
        self._window: dict[int | None, deque[tuple[int, str]]] = defaultdict(deque)

    def claim(self, db: Db, chat: int, person: int | None, line: Line) -> bool:
        self._slide(db, chat, line.at)
        said = _squeezed(line.text)
        # A spreadsheet drops the seconds.
        early, late = line.at - SAME_MOMENT, line.at + (SAME_MOMENT if line.at % 60 else 59)
        # With only a nickname to go by, it may be anybody's. With an id, it may still be the bot's.
        by_name = line.who and not line.who.id
        for speaker in [person, *(self._window if by_name else [None])]:
            lines = self._window[speaker]
            while lines and lines[0][0] < line.at - NEARBY:
                lines.popleft()
            for old in lines:
                if old[1] == said and (early <= old[0] <= late or speaker is None):
                    lines.remove(old)
                    return True
        # An export has the @ that woke the bot, and spells media in its own way.
        for old in self._window[person] if "@" in said or "[" in said or said[0] == "/" else ():
            if early <= old[0] <= late and (old[1] in said or said in old[1]):
                self._window[person].remove(old)
                return True
        return False

    def _slide(self, db: Db, chat: int, at: int) -> None:
        if chat != self._chat or at - NEARBY > self._loaded_to:
            self._chat, self._loaded_to = chat, at - NEARBY - 1
            self._window.clear()
        if at + NEARBY > self._loaded_to:
            span = {"after": self._loaded_to, "until": at + 5 * NEARBY}
            for person, sent_at, said in SQL.around.tuples(
                db, chat=chat, last=self._last_id, **span
            ):
                self._window[person].append((sent_at, _squeezed(str(said))))
            self._loaded_to = span["until"]


def _squeezed(said: str) -> str:
    return "".join(said.split())
