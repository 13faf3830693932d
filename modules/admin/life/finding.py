"""Which lines and memories a request to forget means."""

from dataclasses import dataclass, field, replace
from functools import cache

from ...core.chats import Caller
from ...core.db.queries import Db, Row
from ...core.language import Refusal
from ...core.names import Names
from ...memory.matter import LEAST_WEIGHT, Matter, says_something
from ...people import profiles
from ...recall.entries import person_mark
from ...recall.vectors import Embedded
from . import asking, pointing, whose
from .asker import Asker
from .asking import Wanted
from .meaning import LEAST_SHARE, Life, Meant, Reader, Said, ids_of
from .spread import SQL, indexed

MOST_MATCHES = 200  # a word that has more is no particular matter
LONG_TEXT = 2000  # characters


@dataclass(frozen=True, kw_only=True)
class Found:
    asker: Asker  # an admin who speaks of their own asks as a member
    lines: list[Row] = field(default_factory=list)
    memories: list[Row] = field(default_factory=list)
    words: Matter | None = None  # None: all that the lines say
    # The clauses that tell it in other words, by their line's id.
    clauses: dict[int, list[str]] = field(default_factory=dict)
    near: list[Said] = field(default_factory=list)  # not surely meant

    def __bool__(self) -> bool:
        return bool(self.lines or self.memories)


def find(
    db: Db, caller: Caller, words: str, swept: list[Said], embedded: Embedded | None = None
) -> Found:
    """What `words` name. If they name nothing, the line that is quoted, or was said last."""
    if asking.is_everything(words):
        raise Refusal(
            "要删掉自己的全部记录，请用 /记忆 清除。",
            "Nothing was forgotten. To erase everything, the person sends /mem erase.",
        )
    if says_something(asking.matter_of(words)):
        found = _Search(db, caller, words, swept).find(embedded)
        if found or not asking.was_said_just_now(words):
            return found
    elif not asking.points_back(words):
        return Found(asker=Asker.of(caller))
    return Found(asker=Asker.of(caller), lines=pointing.lines(db, caller))


class _Search:
    """For a request that names one matter, or several."""

    def __init__(self, db: Db, caller: Caller, words: str, swept: list[Said]) -> None:
        self._db, self._caller, self._words, self._names = db, caller, words, Names(db)
        self._whole = Wanted.of(words, caller, self._names)
        self._asker = Asker.of(caller)
        names_another = self._whole.person != caller.person_id
        if asking.speaks_of_own(f"{words}\n{caller.message.text}") and not names_another:
            self._asker = replace(self._asker, is_admin=False)
        self._life_of = cache(lambda person: Life.read(db, self._asker, person, swept))

    def find(self, embedded: Embedded | None) -> Found:
        """我的工资和住址 is two matters, unless one thing that was said has all of it."""
        matter, _ = self._words_of(self._whole)
        matches = self._best_matches(self._whole)
        parts = asking.listed_in(self._words, self._caller, self._names)
        if parts and not any(matter.is_stated_by(said.text) for said in matches):
            meant = sum((self._surely(one, self._best_matches(one)) for one in parts), Meant())
        else:
            meant = self._surely(self._whole, matches)
            meant += self._perhaps(embedded, only_offer=bool(meant.taken))
        taken = self._in_full(meant.taken)
        # 我的病 is one matter, however often it was told.
        surely_meant = meant.clauses if self._whole.is_personal else {}
        if sum(said.key not in surely_meant for said in taken) > MOST_MATCHES:
            raise Refusal(
                f"对得上的超过 {MOST_MATCHES} 条，什么都没动。请说得具体些；要全部删除，请用 /记忆 清除。",
                f"Over {MOST_MATCHES} match, so nothing was forgotten. "
                "Be more specific, or use /mem erase.",
            )
        return Found(
            asker=self._asker,
            lines=[said.row for said in taken if not said.is_memory],
            memories=[said.row for said in taken if said.is_memory],
            words=matter,
            clauses={
                line: told for (is_memory, line), told in meant.clauses.items() if not is_memory
            },
            near=self._in_full(meant.near),
        )

    def _reader(self, wanted: Wanted) -> Reader:
        return Reader(self._db, self._names, self._life_of(wanted.person), wanted)

    def _surely(self, wanted: Wanted, matches: list[Said]) -> Meant:
        """By its words, by the aspect that it names, and by the profile's field."""
        reader = self._reader(wanted)
        return reader.among(matches) + reader.by_aspect() + self._in_named_field(wanted)

    def _perhaps(self, embedded: Embedded | None, *, only_offer: bool) -> Meant:
        """By cues, topics and vectors. What was said just now is surer than those."""
        reader = self._reader(self._whole)
        if only_offer or asking.was_said_just_now(self._words):
            return reader.beside_a_match()
        return reader.by_signs(embedded)

    def _in_named_field(self, wanted: Wanted) -> Meant:
        """忘掉我的职业 means what their profile has there, though no line has that word."""
        db, person = self._db, self._caller.person_id
        if wanted.person != person or wanted.owner != whose.SELF:
            return Meant()
        asked = wanted.matter.lower().removeprefix("my ").removeprefix("我").removeprefix("的")
        is_one_aspect = wanted.is_only_an_aspect and len(wanted.aspects) == 1
        named = wanted.aspects[0].field if is_one_aspect else None
        lines: list[int] = []
        memories: list[int] = []
        for name, rows in profiles.current(db, None, person).items():
            if name == named or asked in profiles.label(person, name):
                memories += [row["memory_id"] for row in rows]
                loose = [row["id"] for row in rows if not row["memory_id"]]
                lines += [line for row in loose for line in SQL.profile_sources.column(db, id=row)]
        return Meant(taken=self._visible(lines, memories))

    def _words_of(self, wanted: Wanted) -> tuple[Matter, set[int]]:
        """A matter's words, and the members whom it names."""
        called = self._names.called_in(wanted.text)
        matter = Matter.of(wanted.text, names=[name for some in called.values() for name in some])
        return (matter, set(called)) if matter else (Matter.of(wanted.text), set())

    def _best_matches(self, wanted: Wanted) -> list[Said]:
        """Those that have the greatest share of its words, among what the asker may take."""
        if wanted.aspects and wanted.character:
            return []  # 病 is also in 病毒
        db, asker = self._db, self._asker
        matter, called = self._words_of(wanted)
        chats, matches = SQL.chats_in_sight.column(db), [matter.match("AND"), matter.match("OR")]
        own = [f"{match} AND {person_mark(asker.person_id)}" for match in matches]
        lines = indexed(db, "message", chats, *(matches if asker.is_admin else own))
        memories = indexed(db, "memory", chats, *matches)
        scored = [
            (self._share(said, matter, called, wanted.text), said)
            for said in self._visible([one for one in lines if one != asker.line_id], memories)
        ]
        # A long paste may have all the words by chance, and must not hide the line that is meant.
        short = [pair for pair in scored if len(pair[1].text) <= LONG_TEXT]
        return list({said.key: said for said in _best(scored) + _best(short)}.values())

    def _share(self, said: Said, matter: Matter, called: set[int], request: str) -> float:
        people = {said.row.get(column, 0) for column in ("person_id", "subject_id", "speaker_id")}
        if not (self._asker.is_admin or self._asker.person_id in people):
            return 0
        text = f"{said.text} {said.row.get('keywords', '')}"
        if called and not called <= people | self._names.named_in(text):
            return 0
        share = matter.share_in(text)
        if share < 1 and matter.weight <= LEAST_WEIGHT:  # 生活 is not most of 生活费
            return 0
        if 0 < share < LEAST_SHARE:  # the request may say more than the line did
            told = Matter.of(said.text)
            return LEAST_SHARE if told.weight >= LEAST_WEIGHT and told.is_stated_by(request) else 0
        return share

    def _in_full(self, things: list[Said]) -> list[Said]:
        """Each once, in order, with all of its columns. A swept line may have gone since."""
        found = self._visible(ids_of(things, memories=False), ids_of(things, memories=True))
        by_key = {said.key: said for said in found}
        return [by_key[key] for key in dict.fromkeys(said.key for said in things) if key in by_key]

    def _visible(self, lines: list[int], memories: list[int]) -> list[Said]:
        return [
            *(Said(row, is_memory=False) for row in SQL.visible_lines.rows(self._db, ids=lines)),
            *(
                Said(row, is_memory=True)
                for row in SQL.visible_memories.rows(self._db, ids=memories)
            ),
        ]


def _best(scored: list[tuple[float, Said]]) -> list[Said]:
    best = max([LEAST_SHARE, *(share for share, _ in scored)])
    return [said for share, said in scored if share == best]
