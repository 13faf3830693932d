"""How far a matter has spread: the lines, answers, memories and episodes that repeat it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from operator import itemgetter

from ...core import relearning, turns
from ...core.chats import cite
from ...core.db.queries import Db, Queries, Row
from ...core.env import Env
from ...core.names import Names
from ...core.text.terms import TermsOf
from ...core.visibility import Viewer
from ...memory.matter import WORD, Matter
from ...recall.entries import person_mark
from ...recall.index import shelf
from .asker import Asker
from .restating import HALF, Restating, Statement

SQL = Queries("memory/withholding")
MOST_CANDIDATES = 500  # of one chat, in one search of the index
DRAWN_FROM_LINES = ("summary", "pattern", "own")  # kinds that are withheld with any of their lines


class Spread:
    """Gathers all that one request takes. Nothing is written before `withhold`."""

    def __init__(self, db: Db, env: Env, asker: Asker) -> None:
        self._db, self._env, self.asker = db, env, asker
        self.lines: dict[int, Row] = {}
        self.memories: dict[int, Row] = {}
        self.spared: set[int] = set()  # source lines that are other members'
        self.audience: set[int] = set()  # the chats in which the bot may have quoted any of it
        self._uncited: dict[int, int] = {}  # episodes that repeat a line without citing it
        self._loose_values: dict[int, int] = {}  # profile rows, and the memories that state them
        self._searched: set[tuple[int, int | None, str, int]] = set()  # for restatements
        self._terms_of = cache(TermsOf)  # each statement asks about every line taken

    def take_lines(self, ids: Iterable[int]) -> None:
        for line in SQL.lines.rows(self._db, ids=list(ids)):
            if self.asker.may_withhold(line):
                self.lines[line["id"]] = line
            else:
                self.spared.add(line["id"])

    def take_memory(self, memory: Row) -> None:
        self.memories[memory["id"]] = memory
        self.take_lines(SQL.sources.column(self._db, memory=memory["id"]))

    def follow(self, statements: list[Statement], *, restated: bool = True) -> None:
        """Take whatever else states these, and leave the viewer changed.

        A bare value, like 武汉, cannot be `restated`: a member's line may have it in any sense.
        """
        for statement in statements:
            self._env.db.look(self._db, Viewer(statement.chat_id))
            names = Names(self._db)
            own_name = names.called_in(statement.text).get(statement.about or 0, [])
            matter = Matter.of(statement.text, names=own_name)
            audience = SQL.audience.column(
                self._db, chat=statement.chat_id, people=[statement.about]
            )
            self.audience.update(audience)
            if matter and restated:
                self._take_restatements(statement, matter, names)
                self._take_loose_values(statement, matter)
            if matter:
                self._take_echoes(statement, matter, names, audience)
        self.take_lines(SQL.answers.column(self._db, lines=list(self.lines)))

    def episodes(self) -> set[int]:
        """Those that lose a line."""
        citing = (row for line in self.lines for row in SQL.citing.rows(self._db, line=line))
        found = {row["id"] for row in citing if row["kind"] == "summary"} | set(self._uncited)
        return found - set(self.memories)

    def withhold(self, reason: str) -> int:
        """Record the request, and keep its lines from every model. Returns its id."""
        db, asker, clock = self._db, self.asker, self._env.clock
        request: int = SQL.add.value(
            db, reason=reason, person=asker.person_id, by_admin=asker.is_admin, now=clock.now()
        )
        for episode, line in self._uncited.items():
            cite(db, "memory", episode, [line], "support")
        for value, memory in self._loose_values.items():
            SQL.tie_value.run(db, id=value, memory=memory)
        SQL.withhold.run(db, request=request, lines=list(self.lines))
        for chat_id in {line["chat_id"] for line in self.lines.values()}:
            relearning.request(db, chat_id, clock)
        self._leave_the_hosts_history()
        return request

    def _leave_the_hosts_history(self) -> None:
        """A tool may have quoted a line or a memory wherever it could be seen."""
        rows = [*self.lines.values(), *self.memories.values()]
        # An answer leaves with its question. Its own words, like 好的, would take other turns along.
        wanted = [
            row for row in rows if row.get("person_id") or row.get("reply_to") not in self.lines
        ]
        private = {line["chat_id"] for line in self.lines.values() if line["is_private"]}
        for chat_id in self.audience | {row["chat_id"] for row in rows}:
            texts = [
                str(row["text"])
                for row in wanted
                if row["chat_id"] == chat_id or row["chat_id"] not in private
            ]
            if texts:
                turns.remove(self._db, chat_id, texts, self._env.clock.now())

    def _take_restatements(self, statement: Statement, matter: Matter, names: Names) -> None:
        """Members' lines and memories that say all of it, and of the same person."""
        db, chat, match = self._db, statement.chat_id, matter.match("AND")
        restating = Restating(statement, matter, names, self._env.clock)
        said_at = statement.said_at if restating.is_of_its_day else 0
        if (searched := (chat, statement.about, statement.text, said_at)) in self._searched:
            return
        self._searched.add(searched)
        for memory in SQL.memories.rows(db, chat=chat, ids=indexed(db, "memory", [chat], match)):
            if (
                memory["kind"] not in DRAWN_FROM_LINES
                and memory["subject_id"] == statement.about
                and self.asker.may_forget(memory)
                and restating.in_text(str(memory["text"]), memory["said_at"])
            ):
                self.take_memory(memory)
        for line in self._lines([chat], match):
            if line["person_id"] and self.asker.may_withhold(line) and restating.in_line(line):
                self.lines[line["id"]] = line

    def _take_loose_values(self, statement: Statement, matter: Matter) -> None:
        """Profile values that follow no memory, as imported ones do not, and say just this."""
        if not statement.memory_id or not (
            self.asker.is_admin or statement.about == self.asker.person_id
        ):
            return
        where = {"chat": statement.chat_id, "person": statement.about}
        for row in SQL.loose_values.rows(self._db, **where, taken=list(self.memories)):
            value = str(row["value"])
            is_theirs = self.asker.is_admin or row["source"] != "manual"
            if (
                is_theirs
                and Matter.of(value).is_stated_by(statement.text)
                and matter.share_in(value) >= HALF
            ):
                self._loose_values[row["id"]] = statement.memory_id

    def _take_echoes(
        self, statement: Statement, matter: Matter, names: Names, audience: list[int]
    ) -> None:
        """The bot's answers and the episodes that give it away."""
        telling = matter.outside(statement.correction) or matter
        first, told = self._as_told(telling)
        since = min(statement.said_at, first["sent_at"]) if first else statement.said_at
        unique = self._unique(told, replace(statement, said_at=since))

        def has_unique_word(text: str) -> bool:
            return unique.within(text).weight >= WORD

        matches = [telling.match("OR"), telling.match("AND")]
        matches += [unique.match("OR")] if unique else []
        for line in self._lines(audience, *(f"{one} AND {person_mark(None)}" for one in matches)):
            if line["person_id"] or line["sent_at"] < since:
                continue
            at_home = line["chat_id"] == statement.chat_id
            if (at_home and has_unique_word(line["text"])) or (
                _concerns(line, statement.about, names) and _gives_away(line, matter, telling)
            ):
                self.lines[line["id"]] = line
        if first and unique:
            ids = indexed(self._db, "memory", [statement.chat_id], unique.match("OR"))
            for row in SQL.memories.rows(self._db, chat=statement.chat_id, ids=ids):
                is_later_episode = row["kind"] == "summary" and row["said_at"] >= since
                if is_later_episode and has_unique_word(str(row["text"])):
                    self._uncited[row["id"]] = first["id"]

    def _as_told(self, matter: Matter) -> tuple[Row | None, Matter]:
        """The earliest line taken that touches a matter, and as much of it as such lines have."""
        first, untold = None, matter
        for line in sorted(self.lines.values(), key=itemgetter("sent_at")):
            terms = self._terms_of(line["text"])
            if untold.within(terms) and matter.is_touched_by(terms):
                first, untold = first or line, untold.outside(terms)
            if not untold:
                break
        return first, Matter(tuple(one for one in matter.pieces if one not in untold.pieces))

    def _unique(self, matter: Matter, statement: Statement) -> Matter:
        """The pieces that the bot can have had from nowhere else in the chat."""
        taken = [*self.lines, self.asker.line_id or 0]
        where = {"chat": statement.chat_id, "since": statement.said_at, "taken": taken}
        return Matter(
            tuple(
                piece
                for piece in matter.pieces
                if not SQL.said_elsewhere.value(self._db, match=piece.match, **where)
            )
        )

    def _lines(self, chats: list[int], *matches: str) -> list[Row]:
        ids = sorted(set(indexed(self._db, "message", chats, *matches)) - self.lines.keys())
        return [row for row in SQL.lines.rows(self._db, ids=ids) if row["chat_id"] in chats]


def indexed(db: Db, item: str, chats: list[int], *matches: str) -> list[int]:
    """Candidates only: they include rows that do not match, and rows of other chats.

    Each match gives its newest rows, so a narrow one reaches further back than a wide one.
    """
    where = {
        "item": item,
        "shelves": [shelf(chat, item) for chat in chats],
        "limit": MOST_CANDIDATES,
    }
    return sorted(
        {row for match in matches for row in SQL.indexed.column(db, match=match, **where)}
    )


def _concerns(answer: Row, person: int | None, names: Names) -> bool:
    named = names.named_in(f"{answer['question']}\n{answer['text']}")
    return answer["is_private"] or person in (None, answer["asker_id"], *named)


def _gives_away(answer: Row, matter: Matter, telling: Matter) -> bool:
    """It brings up most of the matter by itself, or confirms all of it with its question."""
    text, question = answer["text"], answer["question"]
    unasked = telling.outside(question)
    if unasked.is_touched_by(text) and telling.share_in(text) > HALF:
        return True
    return matter.is_stated_by(f"{question}\n{text}") and telling.is_touched_by(text)
