"""Fitting what was chosen into the budget, and wording it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from ..core import transcript
from ..core.clock import Clock
from ..core.db.queries import Db, Row
from ..core.names import Names
from ..core.text.stopwords import topic_terms
from ..core.text.tokens import count_tokens
from . import thresholds
from .excerpt import excerpt
from .matches import SQL
from .recent import Held

LINE_TOKENS = 400  # a longer message shows only the part that matched
YEAR_TOKENS = 4
LEAST_LINE = 4  # tokens
MOST_MISFITS = 40  # lines that did not fit, after which no shorter one is looked for
FEW_TERMS = 3  # a line with no more is no loss to its episode
VERBATIM = 8  # of the first lines chosen: these are given even if a note already tells of them

type Item = tuple[str, int]  # "message" or "memory", and its id
type Reason = Literal["gate", "budget", "repeat", "held", "raised"]


class Wanted(NamedTuple):
    item: str
    id: int
    score: float = 1
    copies: int = 1
    tokens: int = 0  # of its text, if that is known without loading it


class Found(NamedTuple):
    item: str  # "message" or "memory"
    id: int
    said_at: int
    line: str
    score: float
    heading: str = ""  # of a note in the lane; the rest stand under their days


class Missed(NamedTuple):
    """Something that came close, and why it was not given.

    gate: the message did not touch the past enough. budget: no room was left. repeat: another line
    says the same. held: the request has it already. raised: remarks have brought it up lately.
    """

    item: str
    id: int
    score: float
    reason: Reason


@dataclass(frozen=True)
class Wording:
    """How rows become lines."""

    names: Names
    clock: Clock
    language: str

    def found(self, item: str, row: Row, score: float, copies: int = 1) -> Found:
        if item == "memory":
            line = transcript.memory_line(row, self.names, self.clock, self.language)
        else:
            line = transcript.message_line(row, self.names, language=self.language)
        marks = transcript.recall_marks(row, copies, self.clock, self.language)
        return Found(item, row["id"], row["said_at"], marks + line, score)

    def note(self, row: Row, score: float) -> Found:
        line = transcript.listed_note(row, self.names, self.clock)
        heading = transcript.notes_heading(row, self.names)
        return Found("memory", row["id"], row["said_at"], line, score, heading)


class Block:
    """The lines of one <recalled> section. Each call adds to it, best first, within an allowance."""

    def __init__(
        self, db: Db, wording: Wording, tokens: int, held: Held, terms: Mapping[str, float]
    ) -> None:
        self._db, self.wording, self._held, self._terms = db, wording, held, terms
        # The first header also has the year, and a long text is counted in slices that cut words.
        self.room = tokens - YEAR_TOKENS - tokens // 200
        self.found: dict[Item, Found] = {}
        self.missed: list[Missed] = []
        self._redundant_items: set[Item] = set()
        self._rows: dict[Item, Row] = {}
        self._said: set[tuple[str, int | None, str]] = set()
        self._headers: set[str] = set()
        self._years: set[str] = set()
        self._notes_citing: dict[int, list[Row]] = defaultdict(list)  # by message id

    def add(self, wanted: Sequence[Wanted], tokens: int, *, listed: bool = False) -> None:
        """`listed` notes stand under a heading for their subject, which takes fewer tokens."""
        floor, misfits = max(self.room - tokens, 0), 0
        longest = min(LINE_TOKENS, tokens * 2 // 3)
        for number, one in enumerate(wanted):
            item = (one.item, one.id)
            if item in self.found or item in self._redundant_items:
                continue
            if self.room - floor < LEAST_LINE or misfits == MOST_MISFITS:
                self.missed.append(Missed(*item, one.score, "budget"))
                return
            if min(one.tokens, longest) + LEAST_LINE > self.room - floor:
                self.missed.append(Missed(*item, one.score, "budget"))
                misfits += 1
                continue
            if item not in self._rows:
                self._load(_likely_to_fit(wanted[number:], self.room - floor))
            if not (row := self._rows[item]):
                continue
            if reason := self._redundant(one, row, verbatim=number < VERBATIM):
                self._leave_out(item, one.score, reason)
            elif not self._place(one, row, self.room - floor, longest, listed=listed):
                self.missed.append(Missed(*item, one.score, "budget"))
                misfits += 1

    def drop_told_episodes(self, *, but: set[Item]) -> None:
        """A gist adds nothing beside all that was said."""
        shown = [item_id for item, item_id in self.found if item == "message"]
        memories = [item_id for item, item_id in self.found.keys() - but if item == "memory"]
        for episode in SQL.gists_told.column(self._db, ids=memories, shown=shown, few=FEW_TERMS):
            self._drop(("memory", episode))

    def tells(self, memory_id: int | None) -> bool:
        """Whether a memory is in the block, or was left out for a line that says the same."""
        return ("memory", memory_id) in self.found or ("memory", memory_id) in self._redundant_items

    def lines(self) -> list[str]:
        dated = [one for one in self.found.values() if not one.heading]
        dated.sort(key=lambda one: (one.said_at, one.item == "memory", one.id))
        lines = transcript.by_day(((one.said_at, one.line) for one in dated), self.wording.clock)
        for heading in dict.fromkeys(one.heading for one in self.found.values() if one.heading):
            lines += [heading, *(one.line for one in self.found.values() if one.heading == heading)]
        return lines

    def _leave_out(self, item: Item, score: float, reason: Reason) -> None:
        self._redundant_items.add(item)
        self.missed.append(Missed(*item, score, reason))

    def _load(self, items: Iterable[Item]) -> None:
        missing = [item for item in items if item not in self._rows]
        self._rows |= {item: {} for item in missing} | load(self._db, missing)

    def _redundant(self, one: Wanted, row: Row, *, verbatim: bool) -> Reason | None:
        if (one.item, row["person_id"], row["text"]) in self._said and _says_much(row):
            return "repeat"
        if one.item == "memory":
            lines = [
                self._rows["message", line]
                for line in row["sources"]
                if ("message", line) in self.found
            ]
            return "repeat" if _only_repeats(row, lines) else None
        notes = self._notes_citing.get(one.id)
        if notes and not verbatim and any(_only_repeats(note, [row]) for note in notes):
            return "repeat"
        return "held" if self._held.claim(row["text"]) else None

    def _place(self, one: Wanted, row: Row, room: int, longest: int, *, listed: bool) -> bool:
        """What has changed is given only beside what holds now, so that goes in first."""
        successor = ("memory", row["successor"])
        if row["successor"] and successor not in self.found:
            self._load([successor])
            before = self.room
            if newer := self._rows[successor]:
                if not self._place(
                    Wanted(*successor, one.score), newer, room, longest, listed=False
                ):
                    return False
                room -= before - self.room
        shown = row if 0 < one.tokens <= longest else shortened(row, self._terms, longest)
        if listed:
            found = self.wording.note(shown, one.score)
        else:
            found = self.wording.found(one.item, shown, one.score, one.copies)
        header, header_cost = self._header(found)
        cost = count_tokens(f"{found.line}\n") + header_cost
        if cost > room:
            return False
        self.room -= cost
        self.found[one.item, one.id] = found
        self._said.add((one.item, row["person_id"], row["text"]))
        self._headers.add(header)
        if not found.heading:
            self._years.add(header[:4])
        if one.item == "message":
            self._drop_notes_repeating(row)
        for line in row.get("sources", ()):
            self._notes_citing[line].append(row)
        return True

    def _header(self, found: Found) -> tuple[str, int]:
        """What a line stands under, and the tokens that this adds."""
        clock = self.wording.clock
        header = found.heading or clock.day(found.said_at)
        if header in self._headers:
            return header, 0
        if found.heading:
            return header, count_tokens(f"{header}\n")
        cost = count_tokens(transcript.day_header(found.said_at, clock, year=False) + "\n")
        is_new_year = bool(self._years) and header[:4] not in self._years
        return header, cost + (YEAR_TOKENS if is_new_year else 0)

    def _drop_notes_repeating(self, line: Row) -> None:
        for note in self._notes_citing.get(line["id"], ()):
            if ("memory", note["id"]) in self.found and _only_repeats(note, [line]):
                self._drop(("memory", note["id"]))

    def _drop(self, item: Item) -> None:
        dropped = self.found.pop(item)
        self.room += count_tokens(f"{dropped.line}\n")
        self._leave_out(item, dropped.score, "repeat")


def load(db: Db, wanted: list[Item]) -> dict[Item, Row]:
    """Rows, with what their marks need.

    `place` is the chat, unless it is the viewer's own. `changed_at` is when what the row states
    ended, and `successor` the memory that holds in its stead. A note's `sources` are message ids.
    """
    places = {chat["id"]: chat for chat in SQL.other_chats.rows(db)}
    rows: dict[Item, Row] = {}
    for item, query in (("message", SQL.messages), ("memory", SQL.memories)):
        if not (ids := [item_id for kind, item_id in wanted if kind == item]):
            continue
        for row in query.rows(db, ids=ids):
            row |= {"place": places.get(row["chat_id"]), "changed_at": None, "successor": None}
            rows[item, row["id"]] = row | {"sources": []} if item == "memory" else row
        for item_id, changed_at, successor in SQL.changed.tuples(db, item=item, ids=ids):
            if (item, item_id) in rows:
                rows[item, item_id] |= {"changed_at": changed_at, "successor": successor}
        if item == "memory":
            for memory, line in SQL.sources.tuples(db, ids=ids):
                rows["memory", memory]["sources"].append(line)
    return rows


def shortened(row: Row, terms: Mapping[str, float], tokens: int) -> Row:
    text = str(row["text"])
    # No character takes more than three tokens, emoji sequences aside.
    return row if 3 * len(text) <= tokens else row | {"text": excerpt(text, terms, tokens)}


def size(lines: list[str]) -> int:
    return sum(count_tokens(line) + 1 for line in lines)


def _likely_to_fit(wanted: Sequence[Wanted], room: int) -> Iterator[Item]:
    for one in wanted:
        yield one.item, one.id
        room -= min(one.tokens or thresholds.TYPICAL_LINE, LINE_TOKENS) + LEAST_LINE
        if room < 0:
            return


def _says_much(row: Row) -> bool:
    """A short line such as "yes" means something else each time."""
    return len(topic_terms(str(row["text"])[:200])) > 2


def _only_repeats(note: Row, lines: list[Row]) -> bool:
    """A date that was worked out, a change, and whom a claim is about are all news."""
    if not lines or note["state"] != "current" or note["event_at"] or note["replaces"]:
        return False
    if note["subject_id"] not in (None, *(line["person_id"] for line in lines)):
        return False
    stated = _words(str(note["text"]))
    said = set().union(*(_words(str(line["text"])[:2000]) for line in lines))
    return len(stated & said) >= thresholds.REPEATS * len(stated)


@lru_cache(maxsize=512)
def _words(text: str) -> frozenset[str]:
    """Pairs of characters are left out: they differ with the order of words."""
    return frozenset(term for term in topic_terms(text) if term.isascii() or len(term) != 2)
