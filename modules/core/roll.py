"""One chat's members with all of their names, read once and kept until a name changes."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import add, itemgetter
from typing import NamedTuple

from .clock import LAST_TIME
from .db.queries import Db, Queries
from .text.nicknames import occurrences, plain, spoken_forms
from .text.quoting import quote_name

SQL = Queries("core/names")
KEPT_ROLLS = 600

# One person's rows of the query `nicknames`. The current name comes last.
type History = tuple[tuple[int, str, int, str, str], ...]


class Member(NamedTuple):
    name: str  # safe to print
    external_id: str
    handle: str


class Bearer(NamedTuple):
    """Someone who goes, or went, by one spoken form."""

    person: int
    since: int
    until: int
    whole: bool  # it is all of their name, and not a part that others' cards may have too
    alias: bool = False
    taken_later: bool = False  # they went by something else first

    @property
    def is_current(self) -> bool:
        return self.until == LAST_TIME


@dataclass(frozen=True)
class Roll:
    histories: dict[int, History] = field(default_factory=dict)  # by person
    aliases: dict[int, tuple[str, ...]] = field(default_factory=dict)
    members: dict[int, Member] = field(default_factory=dict)
    # Who has or had each whole name, in its plain form.
    holders: dict[str, tuple[int, ...]] = field(default_factory=dict)
    bearers: dict[str, tuple[Bearer, ...]] = field(default_factory=dict)  # by spoken form

    @cached_property
    def starts(self) -> set[str]:
        return {form[:2] for form in self.bearers}

    def may_be_in(self, text: str) -> bool:
        """A quick test that most texts fail."""
        text = plain(text)
        return not self.starts.isdisjoint(map(add, text, text[1:]))

    def forms_in(self, text: str) -> Iterator[tuple[str, int]]:
        return occurrences(text, self.bearers, self.starts)


_kept: OrderedDict[int, tuple[int, Roll]] = OrderedDict()  # by chat, with its edition


def of_chat(db: Db, chat_id: int) -> Roll:
    edition = SQL.edition.value(db, chat=chat_id)  # random, so no other file has the same
    kept_edition, roll = _kept.pop(chat_id, (None, None))
    if not roll or edition != kept_edition:
        roll = _read(db, chat_id, known=roll or Roll())
    if edition is not None:
        _kept[chat_id] = edition, roll
    if len(_kept) > KEPT_ROLLS:
        _kept.popitem(last=False)
    return roll


def of_member(db: Db, chat_id: int, person_id: int) -> Roll:
    """One person's own nicknames in a chat: no other member, and nothing that those call them."""
    return _read(db, chat_id, person_id, known=Roll())


def _read(db: Db, chat_id: int, person_id: int | None = None, *, known: Roll) -> Roll:
    """Only the people whose names differ from those `known` are worked through."""
    nicknames = SQL.nicknames.tuples(db, chat=chat_id, person=person_id)
    aliases = [] if person_id else sorted(SQL.aliases.tuples(db, chat=chat_id))
    roll = Roll(
        histories={person: tuple(rows) for person, rows in groupby(nicknames, itemgetter(0))},
        aliases={
            person: tuple(name for _, name in rows)
            for person, rows in groupby(aliases, itemgetter(0))
        },
        members=known.members.copy(),
        holders=known.holders.copy(),
        bearers=known.bearers.copy(),
    )
    for person in {*known.histories, *known.aliases, *roll.histories, *roll.aliases}:
        before = known.histories.get(person, ()), known.aliases.get(person, ())
        now = roll.histories.get(person, ()), roll.aliases.get(person, ())
        if now != before:
            _strike_off(roll, person, *before)
            _enter(roll, person, *now)
    return roll


def _enter(roll: Roll, person: int, history: History, aliases: tuple[str, ...]) -> None:
    if history:
        _, name, _, external_id, handle = history[-1]
        roll.members[person] = Member(quote_name(name), external_id, handle)
    for whole in _wholes(history):
        roll.holders[whole] = tuple(sorted([*roll.holders.get(whole, ()), person]))
    for form, bearer in _forms(person, history, aliases):
        roll.bearers[form] = tuple(sorted([*roll.bearers.get(form, ()), bearer]))


def _strike_off(roll: Roll, person: int, history: History, aliases: tuple[str, ...]) -> None:
    roll.members.pop(person, None)
    for whole in _wholes(history):
        if holders := tuple(one for one in roll.holders.pop(whole) if one != person):
            roll.holders[whole] = holders
    for form in {form for form, _ in _forms(person, history, aliases)}:
        if bearers := tuple(one for one in roll.bearers.pop(form) if one.person != person):
            roll.bearers[form] = bearers


def _wholes(history: History) -> set[str]:
    return {_whole(name) for _, name, _, _, _ in history}


def _whole(name: str) -> str:
    return plain(quote_name(name))


def _forms(person: int, history: History, aliases: tuple[str, ...]) -> Iterator[tuple[str, Bearer]]:
    for at, (_, name, since, _, _) in enumerate(history):
        until = history[at + 1][2] if at + 1 < len(history) else LAST_TIME
        forms = spoken_forms(name)
        for form in forms:
            alone = len(forms) == 1 or form == _whole(name)
            later = form not in spoken_forms(history[0][1])
            yield form, Bearer(person, since, until, alone, taken_later=later)
    for name in aliases:
        for form in spoken_forms(name)[:1]:
            yield form, Bearer(person, 0, LAST_TIME, whole=True, alias=True)
