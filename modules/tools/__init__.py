"""The tools that the model may call. Each sees only what its chat sees, whoever is asking."""

from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.db.queries import Db
from ..core.language import Refusal
from ..core.models.answers import Json
from ..core.text.quoting import storable
from . import counts, graph, memories, people, proactive, search, style
from .tool import Tool

ALL: list[Tool] = [
    *memories.TOOLS,
    *search.TOOLS,
    *counts.TOOLS,
    *people.TOOLS,
    *graph.TOOLS,
    *style.TOOLS,
    *proactive.TOOLS,
]


def is_offered(db: Db, parts: Parts, caller: Caller, tool: Tool) -> bool:
    return tool.enabled(parts.env.settings) and tool.offered(db, caller)


async def run(parts: Parts, caller: Caller, tool: Tool, arguments: Json) -> str:
    if not await parts.env.db.read(None, is_offered, parts, caller, tool):
        return f"{tool.name} is not available in this chat."
    arguments = {key: storable(v) if isinstance(v, str) else v for key, v in arguments.items()}
    if missing := [name for name in tool.required if arguments.get(name) in (None, "", [])]:
        return f"Missing: {', '.join(missing)}."
    try:
        return await tool.run(parts, caller, arguments)
    except Refusal as refusal:
        return refusal.words.en
