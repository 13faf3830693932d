"""Choosing the old lines and memories that a reply is given."""

import heapq
import json
from dataclasses import dataclass, field, replace

from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.names import Names
from ..core.text.stopwords import EVERYDAY, topic_terms
from ..core.visibility import Viewer
from . import by_hand, thresholds
from .entries import WISH
from .indexer import Indexer
from .matches import SQL
from .packing import (
    LINE_TOKENS,
    Block,
    Found,
    Item,
    Missed,
    Reason,
    Wanted,
    Wording,
    load,
    shortened,
    size,
)
from .personal import lane
from .question import Question, read_question, shorten
from .ranking import rank
from .recap import speech
from .recap.answers import Reader
from .relevance import Overlap, overlap, relevance
from .reply import Ask, Reply
from .search import Search
from .vectors import Embedded, Vectors

__all__ = ["Ask", "Found", "Recall", "Recalled"]

NEAR_MISSES = 10


@dataclass(frozen=True)
class Recalled:
    found: list[Found] = field(default_factory=list)  # in the order chosen
    lines: list[str] = field(default_factory=list)  # as the model sees them
    relevance: float = 0
    missed: list[Missed] = field(default_factory=list)
    raised: set[Item] = field(default_factory=set)  # what a remark brought up, and no question
    near: list[Found] = field(default_factory=list)  # of a search: the last, which lack its words


class Recall:
    def __init__(self, env: Env) -> None:
        self._env = env
        self.vectors = Vectors(env)
        self.indexer = Indexer(env, self.vectors)
        self._raised: list[tuple[int, set[Item]]] = []  # when, and what

    async def embed(self, viewer: Viewer, ask: Ask) -> Embedded | None:
        """Names and dates are left out: lines do not hold their own, so they only blur the match."""
        if not (self.vectors.enabled and topic_terms(shorten(f"{ask.text} {ask.quoted}"))):
            return None
        question = await self._env.db.read(viewer, lambda db: self.read(ask, Names(db)))
        is_everyday = not (question.asks or question.feels) and EVERYDAY.issuperset(question.terms)
        if not question.terms or is_everyday:
            return None
        return await self.vectors.embed_query(question.topic)

    async def search(self, viewer: Viewer, ask: Ask) -> Recalled:
        embedded = await self.embed(viewer, ask)
        return await self._env.db.read(viewer, lambda db: self.find(db, ask, Names(db), embedded))

    def read(self, ask: Ask, names: Names) -> Question:
        return read_question(
            ask.text,
            names,
            asker=ask.asker,
            now=self._env.clock.local(),
            earlier=ask.earlier,
            quoted=ask.quoted,
            is_search=not ask.gated,
        )

    def find(self, db: Db, ask: Ask, names: Names, embedded: Embedded | None = None) -> Recalled:
        """Runs on the database thread, as the viewer."""
        question = self.read(ask, names)
        wording = Wording(names, self._env.clock, ask.language)
        block = Block(db, wording, ask.tokens, ask.held, question.terms)
        if ask.gated and ask.tokens:
            vital = [Wanted("memory", memory) for memory in lane.vital(db, question)]
            block.add(vital, int(ask.tokens * thresholds.VITAL_SHARE), listed=True)
        on_shared_past = ask.gated and (question.on_beginning or question.resumes)
        rest = replace(ask, tokens=ask.tokens - size(block.lines()))
        if not on_shared_past and (told := self._recap(db, rest, question, names)):
            return Recalled([*told.found, *block.found.values()], told.lines + block.lines(), 1)
        search = Search(db, question, embedded, ask.known)
        shared = overlap(search)
        worth = relevance(search, shared)
        if not ask.tokens:
            return Recalled(relevance=worth)
        if not ask.gated:
            return self._by_hand(search, ask, block, shared)
        hits, kept_out = self._through_gate(search, ask, worth)
        chosen = lane.choose(db, question, shared.whole, embedded)
        chosen.episodes = [e for e in chosen.episodes if not self._is_worn_out(("memory", e.id))]
        reply = Reply(db, self._env, ask=ask, question=question, block=block)
        lines = reply.fill(hits, worth, chosen)
        left_out = {(one.item, one.id): one for one in (*kept_out, *block.missed)}
        missed = [one for item, one in left_out.items() if item not in block.found]
        return Recalled(
            found=list(block.found.values()),
            lines=lines,
            relevance=worth,
            missed=heapq.nlargest(NEAR_MISSES, missed, key=lambda one: one.score),
            raised=reply.raised,
        )

    def note(
        self, db: Db, chat_id: int, recalled: Recalled, sizes: dict[str, int], question: int | None
    ) -> None:
        """Record what a reply was given. A note that only filled the lane does not count as used."""
        now = self._env.clock.now()
        if recalled.raised:
            self._raised = [one for one in self._raised if one[0] > now - thresholds.RAISED_WITHIN]
            self._raised.append((now, recalled.raised))
        detail = {
            "relevance": recalled.relevance,
            "sizes": sizes,
            "question": question,
            "given": [(one.item, one.id, round(one.score, 2)) for one in recalled.found],
            "missed": [one._replace(score=round(one.score, 2)) for one in recalled.missed],
        }
        used = [one.id for one in recalled.found if one.item == "memory" and one.score > 0]
        SQL.note.run(db, chat=chat_id, now=now, detail=detail, memories=used)

    def last(self, db: Db, chat_id: int, language: str) -> tuple[Row, list[Found]] | None:
        """What `note` recorded, less anything that has since left the viewer's sight.

        The row's "missed" pairs each near miss, as a Found, with its reason.
        """
        if not (last := SQL.last.row(db, chat=chat_id)):
            return None
        detail = json.loads(last["detail"])
        missed = [Missed(*one) for one in detail.get("missed", [])]
        given = self.worded(db, [Wanted(*one) for one in detail["given"]], language)
        return last | detail | {"missed": self.near_misses(db, missed, language)}, given

    def near_misses(
        self, db: Db, missed: list[Missed], language: str
    ) -> list[tuple[Found, Reason]]:
        reasons = {(one.item, one.id): one.reason for one in missed}
        found = self.worded(db, [Wanted(one.item, one.id, one.score) for one in missed], language)
        return [(one, reasons[one.item, one.id]) for one in found]

    def worded(self, db: Db, wanted: list[Wanted], language: str) -> list[Found]:
        """Those that are in sight."""
        wording = Wording(Names(db), self._env.clock, language)
        rows = load(db, [(one.item, one.id) for one in wanted])
        return [
            wording.found(one.item, shortened(row, {}, LINE_TOKENS), one.score)
            for one in wanted
            if (row := rows.get((one.item, one.id)))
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
        has_answer = told.lines if ask.gated else found  # a search by hand shows only these
        return Recalled(found, told.lines, relevance=1) if has_answer else None

    def _by_hand(self, search: Search, ask: Ask, block: Block, shared: Overlap) -> Recalled:
        fits = by_hand.fit(search, shared)
        hits = [] if fits == "none" else self._hits(search, ask)
        if not hits:
            exact = by_hand.as_plain_words(search, shorten(ask.text))
        else:
            exact = by_hand.exact_among(hits, search, shared) if fits == "words" else []
        block.add(exact, ask.tokens)
        count = len(block.found)
        if len(exact) < len(hits):
            block.add(hits, ask.tokens)
        found = list(block.found.values())
        return Recalled(found, block.lines(), near=found[count:])

    def _hits(self, search: Search, ask: Ask) -> list[Wanted]:
        """A wish reaches only replies to its author, which have it in <people>."""
        copies = search.copies.get
        return [
            Wanted(entry.item, entry.item_id, score, copies(entry.key, 1), entry.tokens)
            for entry, score in rank(search)
            if not (ask.gated and entry.traits & WISH)
        ]

    def _through_gate(
        self, search: Search, ask: Ask, worth: float
    ) -> tuple[list[Wanted], list[Missed]]:
        """The hits that may be given, or else the best of those that may not."""
        if not worth:
            leads = [(search.entries[key], score) for key, score in search.leads.items()]
            return [], [Missed(e.item, e.item_id, score, "gate") for e, score in leads[:3]]
        hits = self._hits(search, ask)
        if hits and not search.question.asks and self._is_worn_out((hits[0].item, hits[0].id)):
            return [], [Missed(one.item, one.id, one.score, "raised") for one in hits[:3]]
        most = max(thresholds.FEWEST_HITS, int(search.shelves.size * thresholds.SHARE_OF_CHAT))
        return hits[:most], []

    def _is_worn_out(self, item: Item) -> bool:
        since = self._env.clock.now() - thresholds.RAISED_WITHIN
        times = sum(at > since and item in what for at, what in self._raised)
        return times >= thresholds.RAISED_AT_MOST
