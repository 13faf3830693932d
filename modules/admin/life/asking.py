"""Reading a request to forget: what it names, whose that is, and whether it only points back.

Patterns stay strings here, so that each is compiled when it is first used.
"""

from dataclasses import dataclass, replace

import regex

from ...core.chats import Caller
from ...core.names import Names
from ...core.text import relatives
from ...core.text.stopwords import CHARACTERS, EVERYDAY, topic_terms
from ...core.text.terms import simplified
from ...core.text.topics import topics_of
from ...memory.matter import Matter, says_something
from . import aspects, whose
from .aspects import Aspect

MOST_CHARACTERS = 200  # of a request
MOST_PARTS = 8  # of one that lists several matters
_FORGET = r"(?<!别|不要)忘[掉记了]|删[掉除了]|清除|(?:别|不要)再?(?:记[住得录着]?|提起?)"
_A_MOMENT_AGO = r"刚[才刚]?|[前上]面|之前|上一?[句条]"
_ON_A_DAY = r"(?:[今昨前那][天晚]|上[次周]|上个月|去年|以前|[早晚]上|[上中下]午)+"
_SAID = r"(?:[跟和对]你)?(?:[说发讲提聊]|告诉你)[过到]?的(?:事[情儿]?|话|消息|内容|东西)?"
# Words about the forgetting, and not about what is to be forgotten.
_ASKING = (
    rf"(?i)(?:{_A_MOMENT_AGO}|{_ON_A_DAY}|(?<=^|[\s我你他她里所户])){_SAID}"  # not 写小说的事
    rf"|{_FORGET}|撤回|记[住得录]|当我没说|算了|帮[我忙]|麻烦|请你?|关于|有关(?!于)|相关|用户"
    r"|刚[才刚]?|上一?[句条]|[前上]面(?=[的那这]|$)"
    r"|[那这][件个些条句段]?(?:事[情儿]?|话|消息)|[那这][条句]|的(?:事[情儿]?|话|消息|记忆|记录|信息|内容)"
    r"|\b(?:forget|delete|erase|never mind|user|stuff|info(?:rmation)?|earlier"
    r"|(?:last|previous) (?:message|line)|(?<=said |told you )(?:yesterday|today|last \w+))\b"
)
_POINTS_BACK = rf"(?i){_A_MOMENT_AGO}|[那这][句条件个些事]|\b(?:just|last|previous|earlier|above|that|this|it)\b"
_ANOTHER_DAY = rf"(?i){_ON_A_DAY}{_SAID}|\b(?:said|told you) (?:yesterday|today|last \w+)"
_SAID_JUST_NOW = r"(?i)刚[才刚]?[说发讲提]|上一[句条]|\bjust (?:said|told|mentioned)"
_EVERYTHING = (
    r"(?i)(?:[我的\s]|全部|所有|一切)*(?:全部|所有|一切|都)[我的\s]*(?:内容|东西|信息|记录|记忆)?"
    r"|(?:all|everything)(?: about me)?"
)
_WORDS = r"[^，。！？,.!?]"
_OBJECT = (
    rf"(?i)把(?P<it>{_WORDS}+?)给?(?:{_FORGET})"
    rf"|(?:{_FORGET}|\bforget(?: about)? )(?![了吧啊呀它])(?P<it>{_WORDS}+(?:[，,]\s*(?:还有|以及|and ){_WORDS}+)*)"
    rf"|(?P<it>我的{_WORDS}+?|{_WORDS}+的事[情儿]?)[，,]?[你就也请还是]*(?:{_FORGET})"
)
_SPEAKS_OF_OWN = r"(?i)(?<![帮给替])我(?!们)|用户|\b(?:I|my|mine|user|about me)\b"
# 我的电话 is a part of a life. 我说的电话 is any line with that word.
_OF_THEIR_LIFE = (
    r"(?i)\s*(?:关于|有关|about |the )?(?:(?:我|用户)(?!们|.{0,4}?[说发讲提]过?的)"
    r"|my |user'?s? |\w+(?: \w+)? I\b(?! said))"
)
_LISTED = r"[、;；]"
_AND = r"(?i)[，,]?\s*(?:以及|还有|\band\b)|[和与跟及,，]|(?<=\p{Han}) (?=\p{Han})"
_VAGUE = (
    r"(?i)问题|信息|记录|资料|内容|[金数]额|[情状]况|计划|打算|想法|经历|方面|具体|详细|个人|所有|全部|这个月|[想过]"
    r"|'s\b|\b(?:problems?|issues?|plans?|status|situation|details?|history|story|personal)\b"
)


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """One matter that a request asks for."""

    text: str  # less the words about the forgetting
    person: int | None  # the member whom it opens with, or else the caller
    owner: str  # whose.SELF, or a relative of that person's
    is_personal: bool  # it says whose the matter is: 我的工资, 阿林的工资
    matter: str  # less the person and the relative
    aspects: list[Aspect]
    rest: Matter  # its words, less those that name the aspects
    words: Matter
    topics: set[str]

    @classmethod
    def of(cls, words: str, caller: Caller, names: Names) -> "Wanted":
        text = matter_of(words)
        member, request = _member_asked_about(text, names)
        owner, matter = whose.relative_asked_about(request)
        if not topic_terms(matter):  # the relative is the matter
            owner, matter = whose.SELF, request
        named, rest = aspects.named_in(matter)
        rest = regex.sub(_VAGUE, " ", rest)
        # A model may pass on 工资 for 忘掉我的工资.
        said = whose.plain(caller.message.text).lower()
        is_own = regex.match(_OF_THEIR_LIFE, whose.plain(words)) or any(
            f"{my}{text.lower()}" in said for my in ("我的", "my ")
        )
        return cls(
            text=text,
            person=member or caller.person_id,
            owner=owner,
            is_personal=bool(member or is_own) or owner != whose.SELF,
            matter=matter,
            aspects=named,
            rest=Matter.of(rest if is_particular(rest) else ""),
            words=Matter.of(regex.sub(_VAGUE, " ", matter)),
            topics=set(topics_of(matter)),
        )

    @property
    def is_only_an_aspect(self) -> bool:
        """True of 我的工资, and not of 我在腾讯的工资."""
        return bool(self.aspects) and not self.rest

    @property
    def character(self) -> str:
        """As 车 for 我的车: a matter so short that it is part of many other words. Else ''."""
        found = regex.findall(r"\w", regex.sub(_VAGUE, "", self.matter))
        found = [one for one in found if one not in CHARACTERS]
        return found[0] if len(found) == 1 else ""

    @property
    def involves_a_relative(self) -> bool:
        """As 我和室友的矛盾 does."""
        return bool(relatives.relative_in(self.matter))


def matter_of(words: str) -> str:
    """A request, less its words about the forgetting."""
    return regex.sub(_ASKING, " ", whose.plain(words[:MOST_CHARACTERS])).strip()


def object_of(message: str) -> str:
    """What a message itself asks to have forgotten, as 我的工资. '' for 忘掉我刚说的."""
    for asked in regex.finditer(_OBJECT, whose.plain(message[:MOST_CHARACTERS])):
        words = asked["it"]
        matter = matter_of(words)
        is_named = is_particular(matter) or aspects.named_in(matter)[0]
        if is_named or is_everything(words) or regex.search(_ANOTHER_DAY, words):
            return words
    return ""


def listed_in(words: str, caller: Caller, names: Names) -> list[Wanted]:
    """Each matter of 我妈的病和住址, where the second is hers too. Empty if it is no list."""
    parts = []
    for item in regex.split(_LISTED, words[:MOST_CHARACTERS]):
        joined = [
            Wanted.of(part, caller, names) for part in regex.split(_AND, item) if part.strip()
        ]
        # 我和老板吵架 is one matter, and so is 工资 八千.
        is_list = len(joined) > 1 and joined[0].is_only_an_aspect
        if is_list and (" " not in item.strip() or all(part.aspects for part in joined)):
            parts += joined
        else:
            parts.append(Wanted.of(item, caller, names))
    parts = [part for part in parts if says_something(part.text)]
    if not 1 < len(parts) <= MOST_PARTS:
        return []
    first = parts[0]
    return [
        part
        if part.is_personal
        else replace(part, person=first.person, owner=first.owner, is_personal=first.is_personal)
        for part in parts
    ]


def is_everything(words: str) -> bool:
    return bool(regex.fullmatch(_EVERYTHING, matter_of(words)))


def points_back(words: str) -> bool:
    """Whether words that name no matter mean what was said last. 我昨天说的 does not."""
    words = simplified(words).strip()
    return not words or (
        bool(regex.search(_POINTS_BACK, words)) and not regex.search(_ANOTHER_DAY, words)
    )


def was_said_just_now(words: str) -> bool:
    return bool(regex.search(_SAID_JUST_NOW, simplified(words)))


def speaks_of_own(words: str) -> bool:
    return bool(regex.search(_SPEAKS_OF_OWN, words))


def is_particular(words: str) -> bool:
    """Whether they are more than grammar and everyday words."""
    return any(
        term not in EVERYDAY and not all(one in EVERYDAY or one in CHARACTERS for one in term)
        for term in topic_terms(words)
    )


def _member_asked_about(text: str, names: Names) -> tuple[int | None, str]:
    """The member whose name a request opens with, and the rest of it."""
    for person, written in names.called_in(text).items():
        for name in written:
            if text.removeprefix("@").startswith(name):
                return person, regex.sub(r"^(?:的|'s )", "", text.partition(name)[2])
    return None, text
