"""AstrBot's scheduled tasks, which run its agent with no message and past the request hook."""

from typing import Any

from astrbot.api.event import AstrMessageEvent
from astrbot.core.agent.message import TextPart

from ...core.ports import IMPRESSION, Incoming
from ..conversations import Conversations
from .delivery import plain

TASK, RECEIPTS = "amber_task", "amber_receipts"


def is_scheduled(event: AstrMessageEvent) -> bool:
    return bool(event.get_platform_name() == "cron")


def to_incoming(event: AstrMessageEvent, conversations: Conversations, now: int) -> Incoming | None:
    """The task's note, as if from whoever set it. Its event has only the session for both ids."""
    session = event.unified_msg_origin
    if not (found := conversations.chat_of(session)):
        return None
    platform, kind, chat = found
    setter = str((event.get_extra("cron_payload") or {}).get("sender_id") or "")
    return Incoming(
        platform=platform,
        group=chat if kind == "group" else "",
        user=setter if kind == "group" else chat,
        name="",
        text=event.message_str,
        sent_at=now,
        session=session,
        account=conversations.accounts.get(session, ""),
    )


def said_here(event: AstrMessageEvent, arguments: Any, result: Any) -> str:
    """What a call of the host's send tool posted in the task's own chat."""
    outcome = "".join(getattr(part, "text", "") for part in getattr(result, "content", ()))
    if not outcome.endswith(f"sent to session {event.unified_msg_origin}"):
        return ""
    return "".join(map(plain, arguments.get("messages") or ()))


def system_prompt(messages: list[Any]) -> str:
    first = messages[0] if messages else None
    return (
        first.content if first and first.role == "system" and isinstance(first.content, str) else ""
    )


def inject(messages: list[Any], filled_prompt: str, block: str) -> None:
    if system_prompt(messages):
        messages[0].content = filled_prompt.replace(IMPRESSION, "")
    if block:
        asked = messages[-1].content
        asked = [TextPart(text=asked)] if isinstance(asked, str) else asked
        messages[-1].content = [*asked, TextPart(text=block).mark_as_temp()]
