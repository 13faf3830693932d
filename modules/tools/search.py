"""The tool that searches the past."""

from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.models.answers import Json, as_number
from ..core.names import Names
from ..recall import graph_recall
from ..recall.recall import Ask
from .tool import BOOLEAN, INTEGER, STRING, Tool


async def search_memory(parts: Parts, caller: Caller, arguments: Json) -> str:
    known = [caller.message_id or 0]
    ask = Ask(str(arguments["query"]), 2000, caller.person_id, known=known, gated=False)
    recalled = await parts.recall.search(caller.viewer, ask)
    day = parts.env.clock.day
    lines = [
        f"{f'#{one.id} ' * (one.item == 'memory')}{day(one.said_at)} {one.line}"
        for one in recalled.found[: int(as_number(arguments.get("top_k"), 1, 20, 5))]
    ]
    if arguments.get("with_graph_context") is True:
        lines += await parts.env.db.read(
            caller.viewer, lambda db: graph_recall.search(db, parts.env, Names(db), ask.text)
        )
    return "\n".join(lines) or "Nothing found."


TOOLS = [
    Tool(
        "search_memory",
        "Search past messages and memories by keywords or date.",
        {"query": STRING, "top_k": INTEGER, "with_graph_context": BOOLEAN},
        ("query",),
        search_memory,
    ),
]
