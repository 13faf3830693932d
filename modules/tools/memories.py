"""Tools that save, correct and forget. AstrBot stores their answers, so those hold no memory's text."""

import regex

from ..admin.life import asking, correcting, forgetting, noting
from ..admin.life.asker import Asker
from ..admin.life.meaning import ids_of
from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.language import Refusal
from ..core.models.answers import Json, as_list, as_number, as_text
from ..core.text.terms import simplified
from ..memory import facts
from .tool import BOOLEAN, INTEGER, NUMBER, STRING, STRINGS, Tool

NAME_CHARACTERS = 64
LARGEST_ID = 2**53
NO_QUERY = ("", "null", "none")
LOOK_FURTHER = (
    "Look for what they mean, with search_memory if need be, and call again with its #id or its "
    "very words. If you find nothing, tell them so."
)
_ID_SEPARATOR = regex.compile(r"[\s,，、]+")
_CHANGE = regex.compile(
    r"搬[到去来家]|换[了成]|改[到期]|跳槽|[辞离]职|分手|不再|推迟|延期|提前到"
    r"|\b(?:moved|switched|no longer|any ?more|postponed|rescheduled|quit|broke up)\b",
    regex.I,
)
_ERROR = regex.compile(
    r"错|不对|不是|从[来没]|根本|压根|\b(?:wrong|mistake\w*|never|incorrect|typo)\b", regex.I
)


def _check_logged(caller: Caller) -> None:
    """What a tool stores rests on the message that is being answered."""
    if not caller.message_id:
        raise Refusal("这条消息没有被记录。", "Not saved: this message is not in the log.")


async def save_memory(parts: Parts, caller: Caller, arguments: Json) -> str:
    _check_logged(caller)
    about = arguments.get("about")
    note = noting.Note(
        text=arguments["content"],
        source="tool",
        about=as_text(str(about) if isinstance(about, int) else about, NAME_CHARACTERS),
        is_wish=str(arguments.get("kind")).lower() == "wish",
        confidence=as_number(arguments.get("confidence"), 0, 1, 1),
        keywords=facts.keywords(as_list(arguments.get("tags"))),
    )
    saved = await parts.env.db.write(caller.viewer, noting.save, parts.env.clock, caller, note)
    return f"Saved as #{saved}."


async def correct_memory(parts: Parts, caller: Caller, arguments: Json) -> str:
    _check_logged(caller)
    number = int(as_number(str(arguments["memory_id"]).lstrip("#m"), 0, LARGEST_ID, 0))
    correction = correcting.Correction(
        text=noting.one_line(arguments["correction"]),
        said_at=caller.message.sent_at,
        source="tool",
        changed=_has_changed(arguments.get("changed"), caller.message.text),
    )
    done = await parts.env.db.write(
        caller.viewer, correcting.correct, parts.env, Asker.of(caller), number, correction
    )
    if done.id == number:
        return f"#{number} already says that."
    return f"#{number} is replaced by #{done.id}."


def _has_changed(flag: object, said: str) -> bool:
    """A model that does not say is gone by the speaker's words: 搬到苏州了 finds no fault."""
    if str(flag).lower() in ("true", "false"):
        return str(flag).lower() == "true"
    return bool(_CHANGE.search(simplified(said))) and not _ERROR.search(simplified(said))


async def forget_memory(parts: Parts, caller: Caller, arguments: Json) -> str:
    env = parts.env
    asked = [str(part) for part in as_list(arguments.get("query"))]
    query = "、".join(part for part in asked if part.strip().lower() not in NO_QUERY)
    if not (query or caller.message.reply_to):
        query = asking.object_of(caller.message.text)
    if numbers := forgetting.memory_ids(_ID_SEPARATOR.split(query.strip()), marked=True):
        done = await env.db.write(
            caller.viewer, forgetting.forget_memories, env, numbers, Asker.of(caller)
        )
    else:
        try:
            done = await forgetting.forget_words(parts, caller.viewer, caller, query)
        except forgetting.NoMatch as refusal:
            near = _near(ids_of(refusal.near, memories=True))
            return f"Nothing matches, so nothing was forgotten. {LOOK_FURTHER}{near}"
    if done.lines == 1 and not done.memories:  # the request itself
        return (
            f"Only this message is forgotten (/mem restore f{done.request} undoes it). Nothing "
            f"earlier matches, and all that is earlier stays. {LOOK_FURTHER}{_near(done.near)}"
        )
    ids = "".join(f" #{number}" for number in done.memories)
    answer = (
        f"Forgotten. Messages: {done.lines}; your answers: {done.answers}; "
        f"memories: {len(done.memories)}{ids}. Do not repeat any of it. "
        f"/mem restore f{done.request} undoes this."
    )
    if done.spared:
        answer += f" Other members' messages on it stay ({done.spared}); an admin can remove those."
    return answer + _near(done.near)


def _near(memories: list[int]) -> str:
    ids = " ".join(f"#{number}" for number in memories)
    return f" Not forgotten, and perhaps unrelated: {ids}." if ids else ""


TOOLS = [
    Tool(
        "save_memory",
        "Save when asked. about: a person or group. wish: how to answer them.",
        properties={
            "content": STRING,
            "about": STRING,
            "kind": STRING | {"enum": ["fact", "wish"]},
            "confidence": NUMBER,
            "tags": STRINGS,
        },
        required=("content",),
        run=save_memory,
    ),
    Tool(
        "correct_memory",
        "Replace a wrong memory. changed: it was true.",
        properties={"memory_id": INTEGER, "correction": STRING, "changed": BOOLEAN},
        required=("memory_id", "correction"),
        run=correct_memory,
    ),
    Tool(
        "forget_memory",
        "Forget when asked: #ids or words. No query: last message.",
        properties={"query": STRING},
        required=(),
        run=forget_memory,
    ),
]
