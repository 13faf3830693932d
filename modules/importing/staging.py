"""Reading a whole source into a scratch database, so that nothing is written from a bad one."""

import marshal
import pickle
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any

import apsw

from ..core.db.queries import Queries
from ..core.language import Refusal
from ..core.text import secrets
from ..core.text.quoting import clip
from .formats import Found
from .reading import MISSHAPEN, Reading, cause_of, in_file
from .records import KINDS, UNPLACED, Line, Name, Place, Record, Who
from .report import Report
from .values import EARLIEST

SQL = Queries("foreign/staging")
TEXT_CHARACTERS = 20_000
OPENING_LINES = 200  # are kept for the preview, which shows the first few that may come in
BATCH_CHARACTERS = 200_000
ADAPTERS = {"qq": "aiocqhttp", "onebot": "aiocqhttp", "tg": "telegram"}
COMMAND = re.compile(r"(?:@\S+\s+)?/(?:[a-z_]+(?:@\w+)?|记忆|省流|日报|日程|群榜)(?:\s|$)")


class Stage:
    """Its methods block, and run off the event loop."""

    def __init__(
        self, reading: Reading, configured: dict[str, str], give_way: Callable[[], None]
    ) -> None:
        self.reading, self.report = reading, Report(revives=bool(reading.options.erased))
        self.earliest = reading.clock.now()  # stands in where a record has no time
        self.titles: dict[Place, str] = {}
        self.opening: list[Line] = []
        self._configured, self._give_way = configured, give_way
        self._places: list[Place] = []
        self._numbers: dict[Place, int] = {}  # by a place as its reader gave it
        self._speakers: dict[Who | None, int] = {None: 0}
        self._counts: Counter[tuple[int, int]] = Counter()  # of lines, by those two numbers
        self._closing, self._lock = threading.Event(), threading.Lock()
        self._db = apsw.Connection("")  # a file that SQLite deletes, even after a crash
        self._cursor: apsw.Cursor | None = None
        SQL.create.run(self._db)

    def fill(self, name: str, source: AbstractContextManager[Found]) -> None:
        with self._lock:
            self.reading.file = name
            try:
                with source as (self.report.format, records), self._db:
                    self._db.executemany(SQL.add.sql, self._rows(records))
            except (Refusal, OSError, apsw.Error, *MISSHAPEN) as error:
                raise in_file(self.reading.file, Refusal(*cause_of(error))) from error

    def finish(self) -> None:
        """Complete the report, once every file has been read."""
        report, speakers = self.report, list(self._speakers)
        report.unreadable, report.problems = self.reading.unreadable, self.reading.problems
        for (chat, speaker), count in self._counts.items():
            report.found["line"] += count
            report.chats[self._places[chat]] += count
            if who := speakers[speaker]:
                report.speakers[self._places[chat], who] += count

    def take(self, size: int) -> list[Record]:
        """The next records, with their full places: kind by kind, chat by chat, oldest first."""
        with self._lock:
            self._cursor = self._cursor or self._db.execute(SQL.in_order.sql)
            speakers, batch, characters = list(self._speakers), list[Record](), 0
            for kind, chat, at, packed in islice(self._cursor, size):
                if KINDS[kind] is Line:
                    speaker, rest = marshal.loads(packed)
                    batch.append(Line(self._places[chat], at, speakers[speaker], *rest))
                else:
                    batch.append(pickle.loads(packed)._replace(place=self._places[chat]))
                if (characters := characters + len(packed)) > BATCH_CHARACTERS:
                    break
            return batch

    def close(self) -> None:
        self._closing.set()
        with self._lock:
            self._db.close(force=True)

    def _rows(self, records: Iterator[Record]) -> Iterator[tuple[int, int, int, bytes]]:
        for record in records:
            self._give_way()
            if self._closing.is_set():
                return
            if (chat := self._numbers.get(record.place)) is None:
                chat = self._numbers[record.place] = self._number(record.place)
            if EARLIEST < record.at < self.earliest:
                self.earliest = record.at
            if isinstance(record, Line):
                yield KINDS.index(Line), chat, record.at, self._packed(chat, record)
            elif isinstance(record, Name) and not record.who:
                if record.place.kind == "group":
                    self.titles[self._places[chat]] = record.title
            else:
                self.report.chats[self._places[chat]] += 1
                self.report.found[type(record).__name__.lower()] += 1
                yield KINDS.index(type(record)), chat, record.at, pickle.dumps(record)

    def _packed(self, chat: int, line: Line) -> bytes:
        """As the live log would have it. Lines are many, so they are packed as plain values."""
        rest: list[Any]
        _, at, who, said, *rest = line
        said = "" if COMMAND.match(said) else secrets.storable_form(clip(said, TEXT_CHARACTERS))
        if who and who.id and who.id == self.reading.options.bot:
            who = None
        speaker = self._speakers.setdefault(who, len(self._speakers))
        if said:
            self._counts[chat, speaker] += 1
            first, last = self.report.span or (at, at)
            self.report.span = (at if at < first else first, at if at > last else last)
        if len(self.opening) < OPENING_LINES:
            self.opening.append(line._replace(place=self._places[chat], who=who, text=said))
        return marshal.dumps((speaker, (said, *rest)))

    def _number(self, given: Place) -> int:
        place = Place(given.kind, given.id, self._platform(given))
        if place not in self._places:
            self._places.append(place)
        return self._places.index(place)

    def _platform(self, place: Place) -> str:
        chosen, configured = self.reading.options.platform, self._configured
        if place.platform:  # the plugin's own record of it, unless that has been renamed since
            return (
                place.platform
                if place.platform in (*configured, "webchat")
                else chosen or place.platform
            )
        wanted = {place.adapter, ADAPTERS.get(place.adapter.lower(), place.adapter.lower())}
        fitting = [
            name
            for name, adapter in configured.items()
            if (wanted & {name, adapter} if place.adapter else adapter != "webchat")
        ]
        known = self.reading.platforms.get((place.kind, place.id), "")
        if not chosen and (len(fitting) == 1 or known in fitting):
            chosen = known if known in fitting else fitting[0]
        if not chosen and place == UNPLACED:
            chosen = next(iter(fitting), "unknown")
        if not chosen:
            choices = ", ".join(fitting or configured) or "?"
            raise Refusal(
                f"不能确定 {place.id} 在哪个平台上，请加上 --platform 平台ID（现有：{choices}）",
                f"the platform of {place.id} is not clear; add --platform ID (there are: {choices})",
            )
        return chosen
