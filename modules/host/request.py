"""Reading and changing the request that AstrBot is about to send to its model."""

import re
from collections.abc import Iterator
from typing import Any

from astrbot.api.event import AstrMessageEvent
from astrbot.api.provider import ProviderRequest
from astrbot.api.star import Context as HostContext
from astrbot.core.agent.message import TextPart

from ..core.settings.general import Context

_CONTEXT_LINE = re.compile(r"^\[[^\n]*?/\d\d:\d\d:\d\d\]: (?:⚠️)?", re.MULTILINE)
HELD_MESSAGES = 200  # history further back than this is not searched for repeats


def limit_history(request: ProviderRequest, settings: Context) -> None:
    """Drop old rounds, if the admin asked. A persona's sample dialogue stays."""
    if not settings.take_over_history and not settings.history_rounds:
        return
    history = request.contexts or []
    fixed = [bool(entry.get("_no_save")) or entry.get("role") == "system" for entry in history]
    rounds = [
        at for at, entry in enumerate(history) if entry.get("role") == "user" and not fixed[at]
    ]
    kept = [] if settings.take_over_history else rounds[-settings.history_rounds :]
    first = kept[0] if kept else len(history)
    request.contexts = [entry for at, entry in enumerate(history) if at >= first or fixed[at]]


def held_texts(request: ProviderRequest) -> list[str]:
    """Each message of the history, and each line of the host's own group context."""
    contents = [entry.get("content") for entry in (request.contexts or [])[-HELD_MESSAGES:]]
    held: list[str] = []
    for text in _texts([*contents, request.extra_user_content_parts]):
        if "BEGIN CONTEXT" in text:
            held += _CONTEXT_LINE.split(text.partition("--- END CONTEXT")[0])[1:]
        else:
            held.append(text)
    return held


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for part in content:
            yield from _texts(part)
    elif content is not None:
        yield from _texts(
            content.get("text") if isinstance(content, dict) else getattr(content, "text", None)
        )


def inject(request: ProviderRequest, block: str, host_config: Any) -> None:
    """Add the block last, as a part that the host never saves."""
    if not block:
        return
    runner = host_config.get("agent_runner", {}).get("runner_type")
    runner = runner or host_config["provider_settings"].get("agent_runner_type", "local")
    if runner == "local":
        request.extra_user_content_parts.append(TextPart(text=block).mark_as_temp())
    else:  # Dify, Coze and the like read nothing but the prompt
        request.prompt = f"{request.prompt or ''}\n\n{block}"


async def model_can(context: HostContext, event: AstrMessageEvent, ability: str) -> bool:
    """Whether the chat's model has "image" or "tool_use". To the host, no list means all."""
    chosen = event.get_extra("selected_provider") or await context.get_current_chat_provider_id(
        event.unified_msg_origin
    )
    listed = context.get_provider_by_id(chosen).provider_config.get("modalities")
    return not listed or ability in listed
