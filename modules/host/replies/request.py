"""Reading and changing the request that AstrBot is about to send to its model."""

from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

from astrbot.api.event import AstrMessageEvent
from astrbot.api.provider import ProviderRequest
from astrbot.api.star import Context as HostContext
from astrbot.core.agent.message import TextPart

from ...core.settings.general import Context
from .. import turns

NEARLY_FULL = 0.8  # of the model's window, from where the host may sum its history up
SMALLEST_WINDOW, USUAL_WINDOW = 4000, 128_000  # tokens
HELD_MESSAGES = 200  # history further back than this is not searched for repeats


def limit_history(request: ProviderRequest, settings: Context) -> None:
    """Drop old rounds, if the admin asked. A persona's sample dialogue stays."""
    if not settings.take_over_history and not settings.history_rounds:
        return
    history = request.contexts or []
    fixed = [turns.is_fixed(entry) for entry in history]
    rounds = [
        at for at, entry in enumerate(history) if entry.get("role") == "user" and not fixed[at]
    ]
    kept = [] if settings.take_over_history else rounds[-settings.history_rounds :]
    first = kept[0] if kept else len(history)
    request.contexts = [entry for at, entry in enumerate(history) if at >= first or fixed[at]]


async def held_texts(
    context: HostContext, event: AstrMessageEvent, request: ProviderRequest
) -> list[str]:
    """Each message of the history that will be sent, and each line of the host's group context."""
    history = await _surviving(context, event, request)
    contents = [entry.get("content") for entry in history[-HELD_MESSAGES:]]
    held: list[str] = []
    for text in texts_of([*contents, request.extra_user_content_parts]):
        if "BEGIN CONTEXT" in text:
            held += turns.CONTEXT_LINE.split(text.partition("--- END CONTEXT")[0])[1:]
        else:
            held.append(text)
    return held


async def _surviving(
    context: HostContext, event: AstrMessageEvent, request: ProviderRequest
) -> list[turns.Entry]:
    """The host cuts its history after the last hook. In doubt, a line is taken for cut."""
    config = context.get_config(event.unified_msg_origin)
    rules = config.get("agent_runner", {}).get("config", {}).get("compression", {})
    older = config["provider_settings"]
    most = rules.get("max_turns", older.get("max_context_length", -1))
    step = max(rules.get("trim_turns", older.get("dequeue_context_length", 1)), 1)
    history = [e for e in request.contexts or [] if e.get("role") not in ("system", "_checkpoint")]
    if most >= 0 and (len(history) + 1) // 2 > most:
        # It keeps whole pairs, the new question among them, and begins with a member's line.
        kept = 2 * (most - min(step, max(most - 1, 1)) + 1) - 1
        history = history[-kept:] if kept > 0 else []
        history = list(dropwhile(lambda entry: entry.get("role") != "user", history))
    used = getattr(request.conversation, "token_usage", 0) or 0
    if used > NEARLY_FULL * SMALLEST_WINDOW:
        window = (await _model_config(context, event)).get("max_context_tokens")
        if used > NEARLY_FULL * (window or rules.get("fallback_max_tokens") or USUAL_WINDOW):
            return []
    return history


def texts_of(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for part in content:
            yield from texts_of(part)
    elif content is not None:
        yield from texts_of(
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
    listed = (await _model_config(context, event)).get("modalities")
    return not listed or ability in listed


async def _model_config(context: HostContext, event: AstrMessageEvent) -> Any:
    chosen = event.get_extra("selected_provider") or await context.get_current_chat_provider_id(
        event.unified_msg_origin
    )
    return context.get_provider_by_id(chosen).provider_config
