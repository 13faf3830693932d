"""Reading a whole source into a scratch database, so that nothing is written from a bad one."""

import pickle
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

import apsw

from ..core.db.queries import Queries
from ..core.language import Refusal, Words
from . import sources
from .reading import MISSHAPEN, Reading, cause_of, in_file
from .records import KINDS, UNPLACED, Line, Place, Record, Who
from .values import EARLIEST

SQL = Queries("foreign/staging")


@dataclass
class Report:
    format: str = ""
    found: Counter[str] = field(default_factory=Counter)  # by kind of record
    chats: Counter[Place] = field(default_factory=Counter)
    speakers: Counter[Who] = field(default_factory=Counter)
    span: tuple[int, int] | None = None  # the times of the first and last messages
    settings: dict[str, object] = field(default_factory=dict)
    unreadable: int = 0
    problems: list[Words] = field(default_factory=list)
    outcome: Counter[str] | None = None  # added, present and skipped; None for a preview


class Stage:
    """Its methods block, and run off the event loop."""

    def __init__(self, reading: Reading, configured: dict[str, str]) -> None:
        self.report = Report()
        self.earliest = reading.clock.now()  # stands in where a record has no time
        self._reading, self._configured = reading, configured
        self._closing, self._lock = threading.Event(), threading.Lock()
        self._db = apsw.Connection("")  # a file that SQLite deletes, even after a crash
        self._cursor: apsw.Cursor | None = None
        SQL.create.run(self._db)

    def fill(self, paths: list[Path]) -> None:
        report, reading = self.report, self._reading
        with self._lock:
            for path in paths:
                reading.file = path.name
                try:
                    with sources.opened(reading, path) as (report.format, records), self._db:
                        self._db.executemany(SQL.add.sql, self._rows(records))
                except (Refusal, OSError, apsw.Error, *MISSHAPEN) as error:
                    raise in_file(path.name, Refusal(*cause_of(error))) from error
        report.unreadable, report.problems = reading.unreadable, reading.problems

    def take(self, size: int) -> list[tuple[Place, Record]]:
        """The next records with their full places: kind by kind, chat by chat, oldest first."""
        with self._lock:
            self._cursor = self._cursor or self._db.execute(SQL.in_order.sql)
            places, rows = list(self.report.chats), islice(self._cursor, size)
            return [(places[chat], pickle.loads(record)) for chat, record in rows]

    def close(self) -> None:
        self._closing.set()
        with self._lock:
            self._db.close(force=True)

    def _rows(self, records: Iterator[Record]) -> Iterator[tuple[int, int, int, bytes]]:
        report, resolved = self.report, cache(self._resolve)
        numbers = {place: number for number, place in enumerate(report.chats)}
        for record in records:
            if self._closing.is_set():
                return
            place = resolved(record.place)
            report.chats[place] += 1
            report.found[type(record).__name__.lower()] += 1
            if record.at > EARLIEST:
                self.earliest = min(self.earliest, record.at)
            if isinstance(record, Line):
                first, last = report.span or (record.at, record.at)
                report.span = min(first, record.at), max(last, record.at)
                report.speakers.update([record.who] if record.who else [])
            chat = numbers.setdefault(place, len(numbers))
            yield KINDS.index(type(record)), chat, record.at, pickle.dumps(record)

    def _resolve(self, place: Place) -> Place:
        """Give a place its platform."""
        chosen, configured = self._reading.options.platform, self._configured
        if place.platform:  # the plugin's own record of it, unless that has been renamed since
            platform = place.platform if place.platform in configured else chosen or place.platform
            return Place(place.kind, place.id, platform)
        fitting = [
            name
            for name, adapter in configured.items()
            if (place.adapter in (name, adapter) if place.adapter else adapter != "webchat")
        ]
        known = self._reading.platforms.get((place.kind, place.id))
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
        return Place(place.kind, place.id, chosen)
