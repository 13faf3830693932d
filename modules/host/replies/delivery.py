"""Logging what the bot really said: after the host's checks, its sending, and with the ids."""

from dataclasses import dataclass, field
from typing import Any

from astrbot.api.event import AstrMessageEvent, ResultContentType
from astrbot.api.provider import LLMResponse
from astrbot.core.agent.runners.tool_loop_agent_runner import ToolLoopAgentRunner

from ...app import App
from ...core.ports import Incoming
from ...core.settings.replies import Replies
from .. import turns
from ..onebot import Receipts

TURN = "amber_turn"
SEND = "send_message_to_user"


@dataclass
class Turn:
    """One reply of the chat model. Output without one is a command's or another plugin's."""

    message: Incoming
    settings: Replies
    receipts: Receipts
    guarded: bool = False
    is_streamed: bool = False
    said: list[str] = field(default_factory=list)  # through the tool
    leaving: str = ""  # what the host is sending just now
    unsent: list[str] = field(default_factory=list)  # the later parts of a split reply

    def withholds(self, text: str) -> bool:
        """Whether the model's plain output stays out of the chat."""
        return self.guarded or text.strip() in self.said


def turn_of(event: AstrMessageEvent) -> Turn | None:
    turn: Turn | None = event.get_extra(TURN)
    return turn


def plain(component: object) -> str:
    """The text of one of the send tool's components, which the model may have got wrong."""
    if isinstance(component, dict) and str(component.get("type")).lower() == "plain":
        return str(component.get("text", ""))
    return ""


def log(app: App, message: Incoming, text: str, receipts: Receipts) -> None:
    app.answered(message, text)
    app.delivered(message, text, receipts.take())


def began(event: AstrMessageEvent) -> None:
    if (turn := turn_of(event)) and (result := event.get_result()):
        turn.is_streamed = result.result_content_type == ResultContentType.STREAMING_RESULT


def ended(app: App, event: AstrMessageEvent, messages: list[Any], response: LLMResponse) -> None:
    """The model is done. A stream has passed every hook by, so its words are read from the run."""
    if not (turn := turn_of(event)):
        return
    last = response.completion_text or ""
    is_stopped = last == getattr(ToolLoopAgentRunner, "USER_INTERRUPTION_MESSAGE", None)
    if turn.is_streamed and response.role == "assistant" and not is_stopped:
        texts = [*_beside_tool_calls(messages), last]
        turn.leaving = "\n".join(text for text in texts if text and not turn.withholds(text))
    app.finish(turn.message, turn.leaving if turn.is_streamed else "")


def streamed(app: App, turn: Turn) -> None:
    app.delivered(turn.message, turn.leaving, turn.receipts.take())
    turn.leaving = ""


def sent(app: App, event: AstrMessageEvent, later_parts: list[str]) -> None:
    """The host calls its hook even if sending failed."""
    if (turn := turn_of(event)) and turn.leaving and not turn.is_streamed:
        if event._has_send_oper:
            log(app, turn.message, "\n".join([turn.leaving, *later_parts]), turn.receipts)
        turn.leaving = ""


def _beside_tool_calls(messages: list[Any]) -> list[str]:
    entries = [{"role": message.role, "message": message} for message in messages]
    this_turn = [entry["message"] for entry in turns.split(entries)[-1]] if entries else []
    return [_text(one.content) for one in this_turn if one.role == "assistant" and one.tool_calls]


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content.strip()
    return "".join(getattr(part, "text", "") for part in content or ()).strip()
