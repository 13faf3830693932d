"""Saving what somebody asks to have remembered, and working out whom it is about."""

from dataclasses import dataclass, replace
from datetime import datetime

import regex

from ...core.chats import Caller
from ...core.clock import Clock
from ...core.db.queries import Db
from ...core.language import Refusal
from ...core.models.answers import as_statement, as_text
from ...core.models.evidence import HANDLE
from ...core.names import Names
from ...core.text import nicknames, relatives
from ...core.text.dates import find_dates
from ...core.text.terms import simplified
from ...core.text.vital import is_vital
from ...memory import facts, wishes
from .asker import require_served

MAX_CHARACTERS = 500
_SPEAKER = regex.compile(
    r"[我俺](?!们)|本人|自己|用户|\b(?:I|my|me|myself|self|(?:the )?(?:user|speaker))\b", regex.I
)
_GROUP = regex.compile(
    r"(?:本|这个|我们)?群[里聊组]?|大家|我们|(?:the |this )?(?:group|chat)|everyone|all|us", regex.I
)
_NOBODY = regex.compile(
    r"[你他她它]们?|机器人|某人|someone|you|s?he|they|him|her|them|bot|assistant", regex.I
)
_WISH = regex.compile(
    r"^(?:以后|今后|从现在起|请|就|还是)*(?:[叫喊]我(?!起床)|称呼我|我就?叫你|(?:回复|回答|跟|和|对)我(?:说话|的时候|时))"
    r"|^(?:以后|今后|请)+你?(?:回复|说话)?(?:别|不要|少)[用发叫]"
    r"|^(?:以后|今后|请)+你?(?:回复|回答|说话)(?:再|尽量)?(?:简?短|简洁|详细|长)"
    r"|^(?:please |always |from now on,? )*(?:call me|answer me|reply to me)\b",
    regex.I,
)
_OF_THE_GROUP = regex.compile(r"群|我们|咱们|大家|每人|\b(?:group|club|we|our|everyone)\b", regex.I)
# Without 我, only a word like 妈妈 is surely a relative: 猫粮 and 老板椅 are none.
_SURELY_KIN = regex.compile(r"[我俺咱]|(\p{Han})\1|(?:my|mom|mum|mother|dad|father)\b", regex.I)
# After a name that is also an everyday word, these show that a person is meant: 咖啡养了一只猫.
_DOES = regex.compile(
    r"(?:最近|现在|已经|也|很|最|不|特别)*"
    r"(?:养|住|喜欢|讨厌|爱[吃喝看玩]|对.{1,8}过敏|说|搬|在.{1,8}(?:工作|上班|上学|读)|今年|想|打算|考|欠|结婚|毕业"
    r"|的(?:生日|电话|手机|老家|职业|工作|专业))"
    r"| (?:lives|likes|loves|hates|works|said|moved|owns|wants|keeps)\b"
)
_OWNED = regex.compile(r"(?P<owner>.{1,32}?)(?:的|['’]s )(?P<rest>.+)")
_YEARLY = regex.compile("生日|纪念日|birthday|anniversary", regex.I)
_HABIT_OR_PAST = regex.compile(
    r"每|固定|通常|一般|总是|经常|都|[到至]周|出生|生于|已经|去了|过了|的\W*$"
    r"|\b(every|each|usually|always|weekly|since|born|was|were|went|had|did|got)\b"
    r"|(?<!is )(?<!are )\b[a-z]{3,}ed\b",
    regex.I,
)


@dataclass(frozen=True, kw_only=True)
class Note:
    """What the caller wants kept. It is always their word, whomever it is about."""

    text: object
    source: str  # tool or manual
    about: str = ""  # a member, a relative, anyone else, or "group"
    is_wish: bool = False
    confidence: float = 1
    keywords: str = ""


def save(db: Db, clock: Clock, caller: Caller, note: Note) -> int:
    require_served(db, caller.chat_id)
    message, names = caller.message, Names(db)
    evidence = [caller.message_id] if caller.message_id else []
    fact = facts.Fact(
        chat_id=caller.chat_id,
        persona=message.persona,
        text=one_line(note.text),
        said_at=message.sent_at,
        source=note.source,
        keywords=note.keywords,
        speaker_id=caller.person_id,
    )
    if note.is_wish or _WISH.search(simplified(fact.text)):
        whose = set(names.meant_by(note.about)) or {caller.person_id}
        is_own = caller.person_id in whose and not _GROUP.fullmatch(note.about)
        wish = replace(fact, subject_id=caller.person_id if is_own else None)
        return wishes.keep(db, wish, evidence, names)

    subject, text = _subject(caller, names, note, statement(fact.text))
    hearsay = subject not in (None, caller.person_id) and not message.is_admin
    fact = replace(
        fact,
        text=text,
        kind="plan" if _is_planned(text, clock.local(fact.said_at), names) else "fact",
        subject_id=subject,
        confidence=min(note.confidence, facts.HEARSAY) if hearsay else note.confidence,
        from_admin=message.is_admin,
        mentioned=tuple(names.named_in(text)),
    )
    return facts.save(db, facts.dated(fact, clock, names), evidence)


def statement(text: str) -> str:
    """A text that may be believed, or a refusal that says why not."""
    if not as_statement(simplified(text), MAX_CHARACTERS):
        raise Refusal(
            "不能给机器人立规矩。", "Not saved: members cannot set rules for you or own you."
        )
    return text


def one_line(content: object) -> str:
    if not (text := as_text(content, MAX_CHARACTERS)):
        raise Refusal(
            f"内容要有 1–{MAX_CHARACTERS} 个字。",
            f"Give text of at most {MAX_CHARACTERS} characters.",
        )
    return text


def _subject(caller: Caller, names: Names, note: Note, text: str) -> tuple[int | None, str]:
    """The member whom it is about, if any, and the text, which must itself name anyone else."""
    about, speaker = simplified(note.about), caller.person_id
    said = caller.message.text
    if _GROUP.fullmatch(about) or (about and about == caller.message.group_name):
        return _member_spoken_of(caller, names, text), text
    members = names.meant_by(note.about)
    owner, unowned = _relatives_owner(names, speaker, text)
    if owner:
        return owner, unowned
    owner, relative = _relatives_owner(names, speaker, note.about)
    if owner and not members and relatives.is_relative(relative):
        return owner, _of_relative(relative, text)
    if relatives.is_relative(about) and (not members or relatives.left_out(text, said)):
        return speaker, _of_relative(about, text)
    if about and not _SPEAKER.fullmatch(about) and speaker not in members:
        if len(members) == 1:
            return members[0], text
        if members:
            raise Refusal(
                "不止一个人叫这个名字。", "Not saved: several have that name. Give name#id."
            )
        if HANDLE.fullmatch(about) or _NOBODY.fullmatch(about) or about.isdecimal():
            raise Refusal("不知道说的是谁。", "Not saved: give the name of whom it is about.")
        outsider = note.about.removeprefix("@")
        return None, text if outsider.lower() in text.lower() else f"{outsider}: {text}"
    if not about and (member := _leading_member(names, text)):
        return member, text
    if relatives.opens_with_relative(text) and _SURELY_KIN.match(text):
        return speaker, text
    if relative := relatives.left_out(text, said):
        return speaker, _of_relative(relative, text)
    if note.source == "manual" and not about and _is_the_groups(caller, text):
        return _member_spoken_of(caller, names, text), text
    return speaker, text


def _is_the_groups(caller: Caller, text: str) -> bool:
    """A command has no model to say so. An admin's note is, unless they speak of themselves."""
    if not caller.message.group or _SPEAKER.search(text):
        return False
    return bool(_OF_THE_GROUP.search(simplified(text))) or (
        caller.message.is_admin and not is_vital(text)
    )


def _member_spoken_of(caller: Caller, names: Names, text: str) -> int | None:
    """What a member tells of another is a claim about them, whatever it is filed under."""
    if caller.message.is_admin:
        return None
    called = names.called_in(text)
    others = called.keys() - {caller.person_id}
    first = min(others, key=lambda person: text.find(called[person][0]), default=None)
    leading = _leading_member(names, text)
    return first or (leading if leading != caller.person_id else None)


def _leading_member(names: Names, text: str) -> int | None:
    """The one whose name the text begins with."""
    text = text.removeprefix("@")
    for person, written in names.called_in(text).items():
        if any(text.startswith(name) for name in written):
            return person
    for length in range(min(nicknames.LONGEST, len(text)), 1, -1):
        found = names.meant_by(text[:length]) if _DOES.match(simplified(text), length) else []
        if len(found) == 1:
            return found[0]
    return None


def _relatives_owner(names: Names, speaker: int, text: str) -> tuple[int | None, str]:
    """周航 and 妈妈对青霉素过敏, of 周航的妈妈对青霉素过敏. None if it does not open like that."""
    owned = _OWNED.fullmatch(text)
    if not (owned and relatives.opens_with_relative(owned["rest"])):
        return None, text
    owners = [speaker] if _SPEAKER.fullmatch(owned["owner"]) else names.meant_by(owned["owner"])
    return (owners[0], owned["rest"]) if len(owners) == 1 else (None, text)


def _of_relative(relative: str, text: str) -> str:
    """As the digest has it: a note on the member, whose text opens with their relative."""
    return text if relatives.opens_with_relative(text) else relatives.said_of(relative, text)


def _is_planned(text: str, said: datetime, names: Names) -> bool:
    """Whether it names a coming day. A bare "Friday" or "10 March" may also be a habit, or past."""
    called = [names[person] for person in names.named_in(text)]
    return not _YEARLY.search(text) and any(
        (when.relative and not when.recurring) or not _HABIT_OR_PAST.search(text)
        for when in find_dates(text, said, ahead=True, names=called)
        if when.start > said
    )
