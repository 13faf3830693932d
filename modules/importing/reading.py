"""What a reader is given: the admin's options, and somewhere to leave what is not a record."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..core.clock import Clock
from ..core.language import Refusal, Words
from ..core.text.terms import fold
from .records import Memory, Place, Record, place_of
from .values import identifier, shown

type Item = dict[str, Any]
type Items = Iterable[tuple[int, Any]]  # each with its line or row number
type Records = Iterator[Record]

# What a reader meets in an item that has another shape than it expects.
MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
# An id is ASCII with a digit in it, and does not read like "Team2026" or "2026hikers".
_LIKE_A_GROUP_ID = re.compile(r"(?i)(?![a-z_-]{3,}\d{1,4}$|\d{1,4}[a-z_-]{3,}$)(?=.*[\d!@])[!-~]+")


@dataclass(frozen=True)
class Options:
    platform: str = ""  # for ids that come without one
    group: str = ""  # the group, or
    user: str = ""  # the private chat, that a history is of
    bot: str = ""  # the bot's own id or name in it
    encoding: str = ""
    dates: str = ""  # dmy, mdy or ymd
    limit: str = ""  # how many of a QQ group's latest messages
    erased: str = ""  # "yes": a file may bring back what was erased


@dataclass
class Reading:
    options: Options
    clock: Clock
    platforms: dict[tuple[str, str], str]  # of the chats known so far, by kind and id
    groups: dict[Place, str]  # Amber's own, with their names
    file: str = ""
    unreadable: int = 0
    problems: list[Words] = field(default_factory=list)  # of the first few of those
    settings: dict[str, object] = field(default_factory=dict)  # by Amber's names for them
    # By the plugin's own ids, since a graph has no chat but that of its memories.
    memories: dict[str, Memory] = field(default_factory=dict)

    def group(self, given: str) -> Place:
        """The group that an id or a name stands for. Only an id may be a new one."""
        given = given.strip()
        for place in self.groups:
            if given == place.id:
                return Place("group", given)
            if given == f"{place.platform}:{place.id}":
                return place
        named = [
            place
            for place, name in self.groups.items()
            if fold(name).split() == fold(given).split()
            and self.options.platform in ("", place.platform)
        ]
        # Anyone can name a group after another's number.
        if len(named) == 1 and not given.lstrip("-").isdecimal():
            return named[0]
        if _LIKE_A_GROUP_ID.fullmatch(given) or given.startswith(("private:", "priv_")):
            return place_of(identifier(given))
        if named:
            ids = ", ".join(place.id for place in named)
            raise Refusal(
                f"不止一个群叫“{shown(given)}”（{ids}），请改用群号",
                f'several groups are called "{shown(given)}" ({ids}); give the number',
            )
        raise Refusal(
            f"没有见过叫“{shown(given)}”的群，请改用群号",
            f'no known group is called "{shown(given)}"; give its number',
        )

    def each(
        self, items: Items, read: Callable[[Item], Iterable[Record]], *, strict: bool = False
    ) -> Records:
        """Read every item. A bad one is skipped and reported or, if `strict`, refuses the file."""
        for number, item in items:
            try:
                yield from read(item)
            except (Refusal, *MISSHAPEN) as error:
                problem = at_line(number, *cause_of(error))
                if strict:
                    raise problem from error
                self.unreadable += 1
                if len(self.problems) < 3:
                    self.problems.append(in_file(self.file, problem).words)


def cause_of(error: Exception) -> Words:
    if isinstance(error, Refusal):
        return error.words
    if isinstance(error, KeyError):
        return Words(f"缺少 {error!s:.80}", f"{error!s:.80} is missing")
    return Words(f"读不懂（{error!s:.120}）", f"unreadable ({error!s:.120})")


def at_line(number: int, zh: str, en: str) -> Refusal:
    return Refusal(f"第 {number} 行：{zh}", f"line {number}: {en}")


def in_file(name: str, refusal: Refusal) -> Refusal:
    return Refusal(f"{name}：{refusal.words.zh}。", f"{name}: {refusal.words.en}.")
