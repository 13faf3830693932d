"""Tools that save and change memories."""

import re
from dataclasses import replace
from datetime import datetime

from ..admin import memories
from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.db.queries import Db
from ..core.language import Refusal
from ..core.models.answers import Json, as_list, as_number, as_statement, as_text
from ..core.names import Names
from ..core.text.dates import find_dates
from ..core.text.terms import fold
from ..memory import facts
from .tool import INTEGER, NUMBER, STRING, STRINGS, Tool

MAX_CHARACTERS = 500
_SPEAKER = re.compile(r"我(?!们)|用户|\b(I|my|me|user|speaker)\b", re.IGNORECASE)
_YEARLY = re.compile("生日|纪念日|birthday|anniversary", re.IGNORECASE)
_HABIT_OR_PAST = re.compile(
    r"每|固定|通常|一般|总是|经常|都|[到至]周|出生|生于|已经|去了|过了|的\W*$"
    r"|\b(every|each|usually|always|weekly|since|born|was|were|went|had|did|got)\b"
    r"|(?<!is )(?<!are )\b[a-z]{3,}ed\b",
    re.IGNORECASE,
)


def _told(caller: Caller, content: object) -> facts.Fact:
    """What a tool stores is always the word of whoever is speaking, on their message's evidence."""
    if not as_text(content, MAX_CHARACTERS):
        raise Refusal(
            f"内容不能超过 {MAX_CHARACTERS} 字。",
            f"Give text of at most {MAX_CHARACTERS} characters.",
        )
    if not (text := as_statement(content, MAX_CHARACTERS)):
        raise Refusal(
            "不能给机器人立规矩。", "Not saved: members cannot set rules for you or own you."
        )
    if not caller.message_id:
        raise Refusal("这条消息没有被记录。", "Not saved: this message is not in the log.")
    message = caller.message
    return facts.Fact(
        caller.chat_id, message.persona, text, message.sent_at, "tool", speaker_id=caller.person_id
    )


def _subject(db: Db, caller: Caller, names: Names, about: str, text: str) -> int | None:
    """The member whom `about` names or, without it, whom the text begins with; else the speaker."""
    if about == "group":
        return None
    if about and not _SPEAKER.fullmatch(about):
        found = names.meant_by(about)
        if len(found) > 1 and caller.person_id not in found:
            raise Refusal(
                "不止一个人叫这个名字。", "Not saved: several have that name. Give name#id."
            )
    elif about or _SPEAKER.match(text):
        found = []
    else:
        leading = [one for one in names.named_in(text) if fold(text).startswith(fold(names[one]))]
        found = sorted(leading, key=lambda one: len(names[one]))[-1:]
    return found[0] if len(found) == 1 else caller.person_id


def _is_planned(text: str, said: datetime, names: Names) -> bool:
    """Whether it names a coming day. A bare "Friday" or "10 March" may also be a habit, or past."""
    called = [names[person] for person in names.named_in(text)]
    return not _YEARLY.search(text) and any(
        (when.relative and not when.recurring) or not _HABIT_OR_PAST.search(text)
        for when in find_dates(text, said, ahead=True, names=called)
        if when.start > said
    )


async def save_memory(parts: Parts, caller: Caller, arguments: Json) -> str:
    told, speaker = _told(caller, arguments["content"]), caller.person_id

    def save(db: Db) -> int:
        names, clock = Names(db), parts.env.clock
        subject = _subject(db, caller, names, as_text(arguments.get("about"), 64), told.text)
        confidence = as_number(arguments.get("confidence"), 0, 1, 1)
        fact = replace(
            told,
            kind="plan" if _is_planned(told.text, clock.local(told.said_at), names) else "fact",
            keywords=facts.keywords(as_list(arguments.get("tags"))),
            subject_id=subject,
            confidence=confidence if subject in (None, speaker) else min(confidence, facts.HEARSAY),
        )
        return facts.save(db, facts.dated(fact, clock, names), [caller.message_id or 0])

    return f"Saved as #{await parts.env.db.write(caller.viewer, save)}."


async def correct_memory(parts: Parts, caller: Caller, arguments: Json) -> str:
    told = _told(caller, arguments["correction"])
    number = int(as_number(str(arguments["memory_id"]).lstrip("#"), 0, 2**53, 0))

    def correct(db: Db) -> int:
        old = memories.owned(db, number, None)
        if not (caller.message.is_admin or facts.may_change(old, caller.person_id)):
            memories.owned(db, number, caller.person_id)
        if old["chat_id"] != caller.chat_id:
            # Ending it would let another chat see that something was said here.
            raise Refusal(
                "请在得知它的聊天里更正。", "It can be corrected only in the chat it came from."
            )
        return memories.correct(db, old, told, [caller.message_id or 0], parts.env.clock)

    return f"#{number} is replaced by #{await parts.env.db.write(caller.viewer, correct)}."


TOOLS = [
    Tool(
        "save_memory",
        'Save what the speaker asks you to remember. about: a member\'s name, or "group".',
        {"content": STRING, "about": STRING, "confidence": NUMBER, "tags": STRINGS},
        ("content",),
        save_memory,
    ),
    Tool(
        "correct_memory",
        "Replace a memory (#id from search_memory) that the speaker says is wrong.",
        {"memory_id": INTEGER, "correction": STRING, "reason": STRING},
        ("memory_id", "correction"),
        correct_memory,
    ),
]
