"""Choosing the old lines and memories that a reply is given."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import islice

from ..core.clock import HOUR
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.names import Names
from ..core.text.stopwords import EVERYDAY, topic_terms
from ..core.text.tokens import count_tokens
from ..core.transcript import by_day, day_header, memory_line, message_line, place_mark
from ..core.visibility import Viewer
from . import graph_recall
from .excerpt import excerpt
from .matches import SQL
from .question import Question, read_question, shorten
from .ranking import Hit, rank
from .recap import speech
from .recap.answers import Reader
from .recent import Held
from .relevance import REMARK_SHARE, relevance
from .search import Entry, Search
from .vectors import Embedded, Vectors

LINE_TOKENS = 400  # a longer message shows only the part that matched
SMALLEST_BLOCK = 120  # once anything is relevant, there is room for a line or two
RAISED_AT_MOST, RAISED_WITHIN = 2, 6 * HOUR  # of what remarks bring up unasked

type Item = tuple[str, int]  # "message" or "memory", and its id


@dataclass(frozen=True)
class Found:
    item: str  # "message" or "memory"
    id: int
    said_at: int
    line: str
    score: float


@dataclass(frozen=True)
class Recalled:
    found: list[Found] = field(default_factory=list)  # best first
    lines: list[str] = field(default_factory=list)  # as the model sees them
    relevance: float = 0
    unasked: bool = False  # a remark brought it up, not a question


@dataclass(frozen=True)
class Ask:
    text: str
    tokens: int
    asker: int | None = None
    earlier: list[str] = field(default_factory=list)  # the turns before, for a follow-up
    known: Collection[int] = ()  # ids of messages that the model has already
    held: Held = field(default_factory=Held)
    gated: bool = True  # shrink the block as relevance falls; a search does not
    language: str = "en"  # of the marks on each line


class Recall:
    def __init__(self, env: Env) -> None:
        self._env = env
        self.vectors = Vectors(env)
        self._raised: list[tuple[int, set[Item]]] = []  # when, and what

    async def embed(self, viewer: Viewer, ask: Ask) -> Embedded | None:
        """Names and dates are left out: lines do not hold their own, so they only blur the match."""
        if not (self.vectors.enabled and topic_terms(shorten(ask.text))):
            return None
        question = await self._env.db.read(viewer, lambda db: self.read(ask, Names(db)))
        if not question.terms or (not question.asks and EVERYDAY.issuperset(question.terms)):
            return None
        return await self.vectors.embed_query(question.topic)

    async def search(self, viewer: Viewer, ask: Ask) -> Recalled:
        embedded = await self.embed(viewer, ask)
        return await self._env.db.read(viewer, lambda db: self.find(db, ask, Names(db), embedded))

    def read(self, ask: Ask, names: Names) -> Question:
        now = self._env.clock.local()
        return read_question(ask.text, ask.earlier, ask.asker, names, now, asks=not ask.gated)

    def find(self, db: Db, ask: Ask, names: Names, embedded: Embedded | None = None) -> Recalled:
        """Runs on the database thread, as the viewer."""
        question, clock = self.read(ask, names), self._env.clock
        if told := self._recap(db, ask, question, names):
            return told
        search = Search(db, question, embedded, ask.known)
        worth = relevance(search)
        if not ask.tokens:
            return Recalled(relevance=worth)
        wanted = worth or (not ask.gated and (search.leads or question.named))
        hits = rank(search, clock.now()) if wanted else []
        if hits and not question.asks and self._worn_out(hits[0][0]):
            return Recalled()
        share = worth * (1 if question.asks else REMARK_SHARE) if ask.gated else 1
        tokens = min(max(int(ask.tokens * share), SMALLEST_BLOCK), ask.tokens)
        links = self._links(db, ask, question, names, hits, tokens // 3) if ask.gated else []
        found = self._pack(db, ask, question, hits, names, tokens - _size(links))
        return Recalled(found, self._lines(found) + links, worth, not question.asks)

    def note(self, db: Db, chat_id: int, recalled: Recalled, sizes: dict[str, int]) -> None:
        """Record what a reply was given."""
        now = self._env.clock.now()
        given = [(one.item, one.id, round(one.score, 2)) for one in recalled.found]
        if recalled.unasked:
            self._raised = [one for one in self._raised if one[0] > now - RAISED_WITHIN]
            self._raised.append((now, {(one.item, one.id) for one in recalled.found}))
        SQL.note.run(
            db,
            chat=chat_id,
            now=now,
            detail={"relevance": recalled.relevance, "sizes": sizes, "given": given},
            memories=[one.id for one in recalled.found if one.item == "memory"],
        )

    def last(self, db: Db, chat_id: int, language: str) -> tuple[Row, list[Found]] | None:
        """What `note` recorded, less anything that has since left the viewer's sight."""
        if not (last := SQL.last.row(db, chat=chat_id)):
            return None
        detail, names = json.loads(last["detail"]), Names(db)
        rows = _load(db, [(item, item_id) for item, item_id, _ in detail["given"]])
        return last | detail, [
            self._render(
                item, _shortened(rows[item, item_id], {}, LINE_TOKENS), names, score, language
            )
            for item, item_id, score in detail["given"]
            if (item, item_id) in rows
        ]

    def _recap(self, db: Db, ask: Ask, question: Question, names: Names) -> Recalled | None:
        """For a message that asks to be caught up: on topics, plans, counts or links."""
        env = self._env
        request = (
            speech.request_in(env, names, ask.text, ask.asker, ask.earlier) if ask.gated else None
        )
        if not request and question.vague and question.span:
            request = speech.recap_of(ask.text, question.span, question.people)
        if not request:
            return None
        if not ask.tokens:
            return Recalled(relevance=1)
        reader = Reader(ask.tokens, ask.asker, ask.language, for_model=True)
        told = speech.for_model(db, env, names, request, reader)
        found = [Found(*cited, score=1) for cited in told.cited]
        return Recalled(found, told.lines, relevance=1) if told.lines else None

    def _links(
        self, db: Db, ask: Ask, question: Question, names: Names, hits: list[Hit], tokens: int
    ) -> list[str]:
        memories = [entry.item_id for entry, _ in hits[:10] if entry.item == "memory"][:5]
        return graph_recall.related(
            db,
            self._env,
            names,
            text=ask.text,
            people=question.people,
            memories=memories,
            tokens=tokens if hits or not question.asks else ask.tokens // 3,
        )

    def _lines(self, found: list[Found]) -> list[str]:
        ordered = sorted(found, key=lambda one: (one.said_at, one.item == "memory", one.id))
        return by_day(((one.said_at, one.line) for one in ordered), self._env.clock)

    def _worn_out(self, entry: Entry) -> bool:
        since = self._env.clock.now() - RAISED_WITHIN
        times = sum(at > since and (entry.item, entry.item_id) in what for at, what in self._raised)
        return times >= RAISED_AT_MOST

    def _pack(
        self,
        db: Db,
        ask: Ask,
        question: Question,
        hits: list[Hit],
        names: Names,
        tokens: int,
    ) -> list[Found]:
        """Lines, best first, for as long as they fit."""
        clock = self._env.clock
        longest = min(LINE_TOKENS, tokens * 2 // 3)
        hits = _within(hits, tokens * 1.1, longest)
        rows = _load(db, [(entry.item, entry.item_id) for entry, _ in hits])
        found: list[Found] = []
        shown: set[tuple[str, int | None, str]] = set()
        days: set[str] = set()
        # The first header also has the year, and a long text is counted in slices that cut words.
        tokens -= 4 + tokens // 200
        for entry, score in hits:
            row = rows.get((entry.item, entry.item_id))
            if not row or min(entry.tokens, longest) + 2 > tokens:
                continue
            if (said := (entry.item, entry.person, row["text"])) in shown and entry.topics > 2:
                continue
            if entry.item == "message" and ask.held.claim(row["text"]):
                continue
            if entry.tokens > longest:
                row = _shortened(row, question.terms, longest)
            one = self._render(entry.item, row, names, score, ask.language)
            day = clock.day(one.said_at)
            cost = count_tokens(f"{one.line}\n")
            if day not in days:
                new_year = bool(days) and all(day[:4] != other[:4] for other in days)
                cost += (
                    count_tokens(day_header(one.said_at, clock, year=False) + "\n") + 4 * new_year
                )
            if cost <= tokens:
                tokens -= cost
                days.add(day)
                shown.add(said)
                found.append(one)
        return found

    def _render(self, item: str, row: Row, names: Names, score: float, language: str) -> Found:
        if item == "memory":
            line = memory_line(row, names, self._env.clock, language)
        else:
            line = message_line(row, names, language=language)
        if row["place"]:
            line = place_mark(row["place"], language) + line
        return Found(item, row["id"], row["said_at"], line, score)


def _shortened(row: Row, terms: Mapping[str, float], tokens: int) -> Row:
    return row | {"text": excerpt(str(row["text"]), terms, tokens)}


def _size(lines: list[str]) -> int:
    return sum(count_tokens(line) + 1 for line in lines)


def _within(hits: list[Hit], tokens: float, longest: int) -> list[Hit]:
    """Those worth loading: about a budget's worth, and some short ones to fill it up."""
    for number, (entry, _) in enumerate(hits):
        if (tokens := tokens - min(entry.tokens, longest) - 4) < 0:
            short = (hit for hit in hits[number : number + 50] if hit[0].tokens < 20)
            return [*hits[:number], *islice(short, 8)]
    return hits


def _load(db: Db, wanted: list[Item]) -> dict[Item, Row]:
    """Each row's `place` is its chat, unless that is the viewer's own."""
    places = {chat["id"]: chat for chat in SQL.other_chats.rows(db)}
    return {
        (item, row["id"]): row | {"place": places.get(row["chat_id"])}
        for item, query in (("message", SQL.messages), ("memory", SQL.memories))
        for row in query.rows(db, ids=[item_id for kind, item_id in wanted if kind == item])
    }
