"""Tools that look up expressions and jargon."""

from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.models.answers import Json
from ..style import emotions, selection, store
from .tool import STRING, Tool


async def get_conversation_style(parts: Parts, caller: Caller, arguments: Json) -> str:
    word = str(arguments.get("emotion") or "")
    emotion = emotions.named(word) or emotions.felt_in(word)
    if word and not emotion:
        return f"emotion must be one of {', '.join(emotions.CHINESE)}."
    pool = await parts.env.db.read(caller.viewer, selection.usable, parts.env, caller.chat_id)
    lines = [store.describe(item) for item in pool if emotion in (None, item["emotion"])]
    return "\n".join(lines[: selection.MOST]) or "Nothing of the kind has been learned here."


async def get_jargon_meaning(parts: Parts, caller: Caller, arguments: Json) -> str:
    env, text = parts.env, str(arguments["text"])
    lines = await env.db.read(caller.viewer, selection.explain, env, caller.chat_id, text)
    return "\n".join(lines) or "No known jargon in that."


TOOLS = [
    Tool(
        "get_conversation_style",
        "How people in this chat put things, optionally for one emotion such as happy.",
        {"emotion": STRING},
        (),
        get_conversation_style,
        enabled=lambda settings: settings.style.injection == "both" and settings.style.expressions,
    ),
    Tool(
        "get_jargon_meaning",
        "What the slang in a text means in this chat.",
        {"text": STRING},
        ("text",),
        get_jargon_meaning,
        enabled=lambda settings: settings.style.injection == "both" and settings.style.jargon,
    ),
]
