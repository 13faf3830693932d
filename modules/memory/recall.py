"""Choosing the old lines and memories that a reply is given."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field

from ..core.chats import Names
from ..core.env import Env
from ..core.queries import Db, Row
from ..core.stopwords import topic_terms
from ..core.text import count_tokens
from ..core.visibility import Viewer
from .question import read_question, shorten
from .ranking import SQL, Hit, rank
from .recent import Held
from .transcript import by_day, memory_line, message_line
from .vectors import Embedded, Vectors

LINE_TOKENS = 400
HEADER_TOKENS = 10
SMALLEST_BLOCK = 40
VAGUE_HINT = "[This is an even sample of that time. For details, ask them for a keyword.]"
EMPTY_SPAN = "[Nothing was logged at that time.]"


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


@dataclass(frozen=True)
class Ask:
    text: str
    tokens: int
    asker: int | None = None
    earlier: list[str] = field(default_factory=list)  # the turns before, for a follow-up
    known: Collection[int] = ()  # ids of messages that the model has already
    held: Held = field(default_factory=Held)
    gated: bool = True  # shrink the block as relevance falls


class Recall:
    def __init__(self, env: Env) -> None:
        self._env = env
        self.vectors = Vectors(env)

    async def embed(self, text: str) -> Embedded | None:
        text = shorten(text)
        return await self.vectors.embed_query(text) if topic_terms(text) else None

    async def search(self, viewer: Viewer, ask: Ask) -> Recalled:
        embedded = await self.embed(ask.text)
        return await self._env.db.read(viewer, lambda db: self.find(db, ask, Names(db), embedded))

    def find(self, db: Db, ask: Ask, names: Names, embedded: Embedded | None = None) -> Recalled:
        """Runs on the database thread, as the viewer."""
        clock = self._env.clock
        question = read_question(ask.text, ask.earlier, ask.asker, names, clock.local())
        ranking = rank(db, question, embedded, ask.known)
        tokens = int(ask.tokens * (ranking.relevance if ask.gated else 1))
        if tokens < SMALLEST_BLOCK:
            return Recalled(relevance=ranking.relevance)
        timed = question.vague
        found = self._pack(db, ask, ranking.hits, names, tokens - 20 * timed, 5 if timed else 1)
        ordered = sorted(found, key=lambda one: (one.said_at, one.id))
        lines = by_day(((one.said_at, one.line) for one in ordered), clock, times=timed)
        if timed and (lines or not ask.known):
            lines.append(VAGUE_HINT if lines else EMPTY_SPAN)
        return Recalled(found, lines, ranking.relevance)

    def _pack(
        self, db: Db, ask: Ask, hits: list[Hit], names: Names, tokens: int, overhead: int
    ) -> list[Found]:
        """Whole lines, best first, for as long as they fit."""
        hits = hits[: tokens // 6]
        rows = load(db, [(hit.item, hit.item_id) for hit in hits])
        found: list[Found] = []
        days: set[str] = set()
        for hit in hits:
            row = rows.get((hit.item, hit.item_id))
            if not row or min(hit.tokens, LINE_TOKENS) + 3 > tokens:
                continue
            if hit.item == "message" and ask.held.claim(row["text"]):
                continue
            one = self.render(hit.item, row, names, hit.score, long=hit.tokens > LINE_TOKENS)
            day = self._env.clock.day(one.said_at)
            cost = count_tokens(one.line) + overhead + HEADER_TOKENS * (day not in days)
            if cost <= tokens:
                tokens -= cost
                days.add(day)
                found.append(one)
        return found

    def render(self, item: str, row: Row, names: Names, score: float, *, long: bool) -> Found:
        if item == "memory":
            return Found(
                item, row["id"], row["said_at"], memory_line(row, names, self._env.clock), score
            )
        line = message_line(row, names, LINE_TOKENS if long else None)
        return Found(item, row["id"], row["sent_at"], line, score)

    def note(self, db: Db, chat_id: int, recalled: Recalled, sizes: dict[str, int]) -> None:
        """Record what a reply was given."""
        given = [(one.item, one.id, round(one.score, 2)) for one in recalled.found]
        SQL.note.run(
            db,
            chat=chat_id,
            now=self._env.clock.now(),
            detail={"relevance": recalled.relevance, "sizes": sizes, "given": given},
            memories=[one.id for one in recalled.found if one.item == "memory"],
        )

    def last(self, db: Db, chat_id: int) -> tuple[Row, list[Found]] | None:
        """What `note` recorded, less anything that has since left the viewer's sight."""
        if not (last := SQL.last.row(db, chat=chat_id)):
            return None
        detail, names = json.loads(last["detail"]), Names(db)
        rows = load(db, [(item, item_id) for item, item_id, _ in detail["given"]])
        return last | detail, [
            self.render(item, rows[item, item_id], names, score, long=True)
            for item, item_id, score in detail["given"]
            if (item, item_id) in rows
        ]


def load(db: Db, wanted: list[tuple[str, int]]) -> dict[tuple[str, int], Row]:
    return {
        (item, row["id"]): row
        for item, query in (("message", SQL.messages), ("memory", SQL.memories))
        for row in query.rows(db, ids=[item_id for kind, item_id in wanted if kind == item])
    }
