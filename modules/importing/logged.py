"""Telling which imported lines the log has already."""

from collections import defaultdict
from dataclasses import dataclass

import regex

from ..core.clock import LAST_TIME, MINUTE
from ..core.db.queries import Db, Queries
from ..core.text import media, secrets
from .records import Line

SQL = Queries("importing")
SAME_MOMENT = 2  # seconds by which two records of one message may differ
NEARBY = MINUTE  # the same for the bot's lines, which are logged before they are sent
WINDOW = 1000  # lines of the log that are read at a time
TELLING = 4  # characters; a shorter text inside another does not make them the same line
_NOT_WORDS = regex.compile(r"@\S+|\W")


@dataclass(slots=True)
class Old:
    """A line of the log."""

    id: int
    person: int | None
    at: int
    text: str
    external_id: str | None
    by_stand_in: bool
    has_rough_time: bool
    is_claimed: bool = False


class Logged:
    """One chat's lines from before the import, which must be asked about oldest first.

    Each answers for one imported line, so that what was said twice stays twice.
    """

    def __init__(self, chat: int, last_id: int) -> None:
        self._where = {"chat": chat, "last": last_id}
        self._loaded_to = 0
        self._window: list[Old] = []
        self._by_text: dict[str, list[Old]] = {}
        self._by_person: dict[int | None, list[Old]] = {}
        self._by_id: dict[str | None, Old] = {}
        self._between: tuple[int, int] | None = None
        self._exchanges: list[Old] = []
        self._claimed_exchanges: set[int] = set()

    def claim(self, db: Db, person: int | None, line: Line) -> Old | None:
        """`person` is None for the bot, and 0 for someone who is new."""
        if line.between:
            return self._claim_roughly(db, person, line, line.between)
        if line.at + NEARBY > self._loaded_to:
            self._slide(db, line.at)
        if not self._window:
            return None
        found = self._same_id(person, line) or self._same_text(person, line)
        if found := found or self._spelled_otherwise(person, line):
            found.is_claimed = True
        return found

    def _same_id(self, person: int | None, line: Line) -> Old | None:
        """Then an edited message is still the same one."""
        old = self._by_id.get(line.external_id) if line.id else None
        same = old and not old.is_claimed and old.at == line.at
        return old if old and same and (line.live_ids or old.person == person) else None

    def _same_text(self, person: int | None, line: Line) -> Old | None:
        """With only a nickname, it may be anybody's. With an id, it may still be the bot's."""
        by_name = bool(line.who and not line.who.id)
        alike = [old for old in self._by_text.get(_squeezed(line.text), ()) if _fits(old, line)]
        others = (old for old in alike if by_name or old.by_stand_in or old.person is None)
        return next((old for old in alike if old.person == person), None) or next(others, None)

    def _spelled_otherwise(self, person: int | None, line: Line) -> Old | None:
        """An export has the @ or the slash that woke the bot, and spells media in its own way."""
        said = _squeezed(line.text)
        if not ("@" in said or "[" in said or said.startswith("/")):
            return None
        own = (old for old in self._by_person.get(person, ()) if old.text and _fits(old, line))
        return next((old for old in own if old.text in said or said in old.text), None)

    def _slide(self, db: Db, at: int) -> None:
        after = max(self._loaded_to, at - NEARBY - 1)
        end = SQL.window_end.value(db, **self._where, after=at + NEARBY, lines=WINDOW)
        self._loaded_to = end or LAST_TIME
        rows = SQL.around.tuples(db, **self._where, after=after, until=self._loaded_to)
        self._window = [old for old in self._window if old.at >= at - NEARBY]
        self._by_text, self._by_person = defaultdict(list), defaultdict(list)
        for old in (Old(*row) for row in rows):
            old.text = _squeezed(secrets.storable_form(old.text))
            self._window.append(old)
        for old in self._window:
            self._by_text[old.text].append(old)
            self._by_person[old.person].append(old)
        self._by_id = {old.external_id: old for old in self._window}

    def _claim_roughly(
        self, db: Db, person: int | None, line: Line, between: tuple[int, int]
    ) -> Old | None:
        """A turn of AstrBot's, whose time is inexact and whose text the host may have added to."""
        if between != self._between:
            span = {"after": between[0] - NEARBY, "until": between[1]}
            self._between = between
            self._exchanges = [Old(*row) for row in SQL.exchanges.tuples(db, **self._where, **span)]
            for old in self._exchanges:
                old.text = bare(old.text)
        said = bare(line.text)
        for old in self._exchanges:
            anybody = line.who and old.person and (not line.who.id or old.by_stand_in)
            if old.id in self._claimed_exchanges or not (old.person == person or anybody):
                continue
            if overlaps(said, old.text):
                self._claimed_exchanges.add(old.id)
                return old
        return None


def bare(said: str) -> str:
    """What every copy of a line has in common: no media, mentions, secrets or punctuation."""
    return _NOT_WORDS.sub("", media.own_words(secrets.masked(said))).casefold()


def overlaps(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return one == other or (len(shorter) >= TELLING and shorter in longer)


def _fits(old: Old, line: Line) -> bool:
    if old.is_claimed:
        return False
    if old.person is None or old.has_rough_time:
        return abs(old.at - line.at) <= NEARBY
    # A spreadsheet drops the seconds.
    latest = line.at + (SAME_MOMENT if line.at % MINUTE else MINUTE - 1)
    return line.at - SAME_MOMENT <= old.at <= latest


def _squeezed(said: str) -> str:
    if "[" in said:
        said = media.PLACEHOLDER.sub(r"[\g<kind>]", said)
    return "".join(said.split())
