"""Tools that save and search memories."""

from ...core.answers import Json, as_list, as_number, as_text
from ...core.chats import Caller, Names
from ...core.queries import Db
from ...memory import facts
from ...memory.recall import Ask
from ..parts import Parts
from .tool import BOOLEAN, INTEGER, NUMBER, STRING, STRINGS, Tool

MAX_CHARACTERS = 500


async def save_memory(parts: Parts, caller: Caller, arguments: Json) -> str:
    if not (text := as_text(arguments["content"], MAX_CHARACTERS)):
        return f"content must be text of at most {MAX_CHARACTERS} characters."
    if not (evidence := caller.message_id):
        return "Not saved: this message is not in the log."

    def save(db: Db) -> int:
        named = Names(db).named_in(text)
        fact = facts.Fact(
            chat_id=caller.chat_id,
            persona=caller.message.persona,
            text=text,
            said_at=caller.message.sent_at,
            source="tool",
            keywords=" ".join(as_text(tag, 30) for tag in as_list(arguments.get("tags"))[:8]),
            subject_id=named.pop() if len(named) == 1 else None,
            speaker_id=caller.person_id,
            confidence=as_number(arguments.get("confidence"), 0, 1, 1),
        )
        return facts.save(db, fact, [evidence])

    return f"Saved as #{await parts.env.db.write(caller.viewer, save)}."


async def search_memory(parts: Parts, caller: Caller, arguments: Json) -> str:
    known = [caller.message_id or 0]
    ask = Ask(str(arguments["query"]), 2000, caller.person_id, known=known, gated=False)
    recalled = await parts.recall.search(caller.viewer, ask)
    day = parts.env.clock.day
    lines = [
        f"{f'#{one.id} ' * (one.item == 'memory')}{day(one.said_at)} {one.line}"
        for one in recalled.found[: int(as_number(arguments.get("top_k"), 1, 20, 5))]
    ]
    return "\n".join(lines) or "Nothing found."


TOOLS = [
    Tool(
        "save_memory",
        "Save something the speaker asks you to remember. Name whom it is about.",
        {"content": STRING, "confidence": NUMBER, "tags": STRINGS},
        ("content",),
        save_memory,
    ),
    Tool(
        "search_memory",
        "Search past messages and memories by keywords or date.",
        {"query": STRING, "top_k": INTEGER, "with_graph_context": BOOLEAN},
        ("query",),
        search_memory,
    ),
]
