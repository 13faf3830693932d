"""One chat's members with all of their names, read once and kept until a name changes."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import add, itemgetter
from typing import NamedTuple

from .clock import LAST_TIME
from .db.queries import Db, Queries
from .text import nicknames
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


class Named(NamedTuple):
    """What one person's nicknames add to a roll."""

    member: Member
    wholes: list[str]
    forms: list[tuple[str, Bearer]]


@dataclass(frozen=True)
class Roll:
    members: dict[int, Member]
    holders: dict[str, set[int]]  # of each whole name, now or earlier, in its plain form
    bearers: dict[str, list[Bearer]]  # by spoken form
    starts: set[str]
    histories: dict[History, Named]

    def may_be_in(self, text: str) -> bool:
        """A quick test that most texts fail."""
        text = nicknames.plain(text)
        return not self.starts.isdisjoint(map(add, text, text[1:]))

    def forms_in(self, text: str) -> Iterator[tuple[str, int]]:
        return nicknames.occurrences(text, self.bearers, self.starts)


_kept: OrderedDict[int, tuple[int, Roll]] = OrderedDict()  # by chat, with its edition


def of_chat(db: Db, chat_id: int) -> Roll:
    edition = SQL.edition.value(db, chat=chat_id)  # random, so no other file has the same
    kept_edition, roll = _kept.pop(chat_id, (None, None))
    if not roll or edition != kept_edition:
        roll = _read(db, chat_id, known=roll.histories if roll else {})
    if edition is not None:
        _kept[chat_id] = edition, roll
    if len(_kept) > KEPT_ROLLS:
        _kept.popitem(last=False)
    return roll


def of_member(db: Db, chat_id: int, person_id: int) -> Roll:
    """One person's own nicknames in a chat: no other member, and nothing that those call them."""
    return _read(db, chat_id, person_id, known={})


def _read(
    db: Db, chat_id: int, person_id: int | None = None, *, known: dict[History, Named]
) -> Roll:
    """Only the histories that are not `known` are worked through."""
    members: dict[int, Member] = {}
    holders: dict[str, set[int]] = defaultdict(set)
    bearers: dict[str, list[Bearer]] = defaultdict(list)
    histories: dict[History, Named] = {}
    rows = SQL.nicknames.tuples(db, chat=chat_id, person=person_id)
    for person, group in groupby(rows, key=itemgetter(0)):
        history = tuple(group)
        histories[history] = named = known.get(history) or _named(history)
        members[person] = named.member
        for whole in named.wholes:
            holders[whole].add(person)
        for form, bearer in named.forms:
            bearers[form].append(bearer)
    for person, name in [] if person_id else SQL.aliases.tuples(db, chat=chat_id):
        for form in nicknames.spoken_forms(name)[:1]:
            bearers[form].append(Bearer(person, 0, LAST_TIME, whole=True, alias=True))
    starts = {form[:2] for form in bearers}
    return Roll(members, dict(holders), dict(bearers), starts, histories)


def _named(history: History) -> Named:
    person, name, _, external_id, handle = history[-1]
    named = Named(Member(quote_name(name), external_id, handle), wholes=[], forms=[])
    ends = [since for _, _, since, _, _ in history[1:]] + [LAST_TIME]
    first_forms = nicknames.spoken_forms(history[0][1])
    for (_, name, since, _, _), until in zip(history, ends, strict=True):
        named.wholes.append(whole := nicknames.plain(quote_name(name)))
        forms = nicknames.spoken_forms(name)
        for form in forms:
            later = form not in first_forms
            alone = form == whole or len(forms) == 1
            named.forms.append((form, Bearer(person, since, until, alone, taken_later=later)))
    return named
