"""Holding back and reshaping the replies of AstrBot's chat model."""

import asyncio
import copy
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from astrbot.api import FunctionTool
from astrbot.api import message_components as parts
from astrbot.api.event import AstrMessageEvent, MessageChain, ResultContentType
from astrbot.api.provider import ProviderRequest
from astrbot.api.star import Context

from ...app import App
from ...core.ports import Incoming
from ...core.settings.replies import Replies
from ...style import errors
from ...style.shaping import Debounce, Smoothing, in_force, shape, typing_seconds
from .. import platforms
from ..onebot import Receipts
from ..services import AstrBotHost
from . import delivery
from .delivery import SEND, TURN, Turn, plain, turn_of
from .request import model_can

BURST = "amber_burst"
GUARD_DESCRIPTION = (
    "Say something in this chat. It is the only way to be heard: ordinary replies go here too, "
    "as `plain` components."
)
GUARD_RULE = (
    f"\n\nThe chat sees only what you send with the {SEND} tool; any other output is discarded. "
    "To reply, call it once with your whole reply. If there is nothing worth saying, do not call "
    "it. Either way, end your turn with the single word DONE."
)
# A failure has the same result type as a plugin's message, so the host's heading must be there too.
FAILURE_HEADINGS = ("LLM 响应错误", "Error occurred during AI execution")


class SendTool(FunctionTool):
    """Stands in for the host's tool of that name, in one request."""

    original: FunctionTool
    shaping: "Shaping"

    async def call(self, context: Any, /, **arguments: Any) -> str:
        event = context.context.event
        components, session = arguments.get("messages"), arguments.get("session")
        if session and session not in (event.unified_msg_origin, event.session_id):
            if not await self.shaping.host.can_send(_in_full(event, str(session))):
                return "error: this platform cannot send to another chat."
            return str(await self.original.call(context, **arguments))
        if not isinstance(components, list) or not components:
            return "error: messages must be a list of components."
        turn, sent = event.get_extra(TURN), list[str]()
        with self.shaping.collecting(turn.message) as receipts:
            try:
                for number, batch in enumerate(self.shaping.batches(event, components)):
                    text = "".join(map(plain, batch))
                    await asyncio.sleep(typing_seconds(text) if number else 0)
                    if (outcome := await self._send(context, batch)).startswith("error"):
                        return outcome
                    sent.append(text)
            finally:
                delivery.log(self.shaping.app, turn.message, "\n".join(sent), receipts)
        turn.said.append("".join(map(plain, components)).strip())
        return outcome

    async def _send(self, context: Any, batch: list[Any]) -> str:
        """The host's tool writes as if unprompted, which some platforms refuse or post elsewhere."""
        event = context.context.event
        if await self.shaping.host.can_send(event.unified_msg_origin):
            return str(await self.original.call(context, messages=batch))
        if not (text := "".join(map(plain, batch))):
            return "error: only plain text can be sent in this chat."
        await event.send(MessageChain().message(text))
        return "Message sent."


def _in_full(event: AstrMessageEvent, session: str) -> str:
    """The host completes a bare id from the present session."""
    platform, session_type, _ = event.unified_msg_origin.split(":", 2)
    return session if ":" in session else f"{platform}:{session_type}:{session}"


class Shaping:
    def __init__(self, context: Context, app: App, host: AstrBotHost) -> None:
        self._context, self.app, self.host = context, app, host
        self._debounce = Debounce[tuple[AstrMessageEvent, Incoming]]()
        self._smoothing = Smoothing(app.env.clock)
        self._send_tool = SendTool(name=SEND, description="", parameters={})

    def settings(self, event: AstrMessageEvent) -> Replies:
        return in_force(self.app.env.settings.replies, private=event.is_private_chat())

    async def debounce(self, event: AstrMessageEvent, message: Incoming) -> None:
        """Cancel all but the last reply to a burst. That one is asked the whole of it."""
        if not (seconds := self.settings(event).debounce) or not self._will_be_answered(event):
            return
        key = message.platform, message.group, message.user
        if not (burst := await self._debounce.gather(key, (event, message), seconds)):
            event.should_call_llm(True)  # which, despite its name, forbids the call
            return
        event.set_extra(BURST, [earlier.text for _, earlier in burst[:-1]])
        event.message_str = "\n".join(filter(None, (one.message_str for one, _ in burst)))
        event.message_obj.message[:0] = [
            part
            for earlier, _ in burst[:-1]
            for part in earlier.get_messages()
            if not isinstance(part, (parts.Plain, parts.At))
        ]

    def whole_question(
        self, event: AstrMessageEvent, message: Incoming
    ) -> tuple[Incoming, list[str]]:
        """The message with the rest of its burst, and those earlier texts."""
        earlier = event.get_extra(BURST, [])
        return replace(message, text="\n".join([*earlier, message.text])), earlier

    async def begin(self, event: AstrMessageEvent, req: ProviderRequest, message: Incoming) -> None:
        """Just before the model is called."""
        if event.get_extra("provider_request") and event.get_extra("handlers_parsed_params"):
            event.set_extra(TURN, None)  # another plugin's command is using the model
            return
        adapter = platforms.adapter_of(self._context, message.session)
        receipts = self.host.onebot.collect(adapter, message.account)
        event.set_extra(TURN, turn := Turn(message, self.settings(event), receipts))
        if original := req.func_tool and req.func_tool.get_tool(SEND):
            # Guarding a model that cannot call tools would strike the bot dumb.
            turn.guarded = (
                turn.settings.guard
                and event.get_extra("enable_streaming") is False
                and await model_can(self._context, event, "tool_use")
            )
            tool = copy.copy(self._send_tool)  # building one checks its schema, which takes 5 ms
            tool.description = GUARD_DESCRIPTION if turn.guarded else original.description
            tool.parameters, tool.original, tool.shaping = original.parameters, original, self
            req.func_tool.add_tool(tool)
            if turn.guarded:
                req.system_prompt = (req.system_prompt or "") + GUARD_RULE
        if gap := turn.settings.smoothing:
            chat = message.platform, message.kind, message.chat
            await asyncio.sleep(self._smoothing.book(chat, gap))

    def collecting(self, message: Incoming) -> AbstractContextManager[Receipts]:
        adapter = platforms.adapter_of(self._context, message.session)
        return self.host.onebot.collecting(adapter, message.account)

    def decorate(self, event: AstrMessageEvent) -> None:
        if not (turn := turn_of(event)) or not (result := event.get_result()):
            return
        if result.result_content_type == ResultContentType.STREAMING_FINISH:
            delivery.streamed(self.app, turn)
            return
        turn.leaving, turn.unsent = "", []
        text, kind = result.get_plain_text(), result.result_content_type
        if kind == ResultContentType.LLM_RESULT:
            if turn.withholds(text):
                event.clear_result()
                return
            if not self._becomes_picture(event, result):
                self._reshape(event, turn, result)
            turn.leaving = result.get_plain_text()
            turn.receipts.take()  # of the host's own notes, such as "calling a tool"
        elif _is_failure(event, kind, text):
            # To the host, a guarded model that has nothing more to say has failed.
            finished = turn.guarded and (turn.said or "EmptyModelOutput" in text)
            if finished or (turn.settings.friendly_errors and not turn.message.to_bot):
                event.clear_result()
            elif turn.settings.friendly_errors:
                result.chain = [parts.Plain(self.app.env.say(*errors.friendly(text)))]

    async def send_rest(self, event: AstrMessageEvent) -> None:
        """The host sends the first part, with its quote and mention. These follow it."""
        turn, later_parts = turn_of(event), []
        try:
            while turn and turn.unsent:
                part = turn.unsent.pop(0)
                await asyncio.sleep(typing_seconds(part))
                await event.send(MessageChain().message(part))
                later_parts.append(part)
        finally:
            delivery.sent(self.app, event, later_parts)

    def batches(self, event: AstrMessageEvent, components: list[Any]) -> list[list[Any]]:
        """The tool's components, shaped, as one list for each message to send."""
        settings, adapter = event.get_extra(TURN).settings, event.get_platform_name()
        batches: list[list[Any]] = [[]]
        for number, component in enumerate(components, 1):
            if text := plain(component):
                may_split = number == len(components) and self._fits_in_chat(event, text)
                first, *rest = shape(text, settings, adapter, may_split=may_split)
                batches[0].append(component | {"text": first})
                batches += [[component | {"text": part}] for part in rest]
            else:
                batches[0].append(component)
        return batches

    def _reshape(self, event: AstrMessageEvent, turn: Turn, result: Any) -> None:
        config = self._context.get_config(event.unified_msg_origin)
        may_split = (
            len(result.chain) == 1
            and self._fits_in_chat(event, result.get_plain_text())
            and not config["platform_settings"]["segmented_reply"]["enable"]
            and not config["provider_tts_settings"]["enable"]
        )
        adapter, chain = event.get_platform_name(), []
        for part in result.chain:
            if isinstance(part, parts.Plain):
                first, *turn.unsent = shape(part.text, turn.settings, adapter, may_split=may_split)
                part = parts.Plain(first)  # the old one is also the model's response
            chain.append(part)
        result.chain = chain

    def _fits_in_chat(self, event: AstrMessageEvent, text: str) -> bool:
        """Not where a platform allows one answer a message, or the host would fold it into a card."""
        limit = self._context.get_config(event.unified_msg_origin)["platform_settings"]
        return not platforms.of(event).answers_once and len(text) <= limit["forward_threshold"]

    def _becomes_picture(self, event: AstrMessageEvent, result: Any) -> bool:
        config = self._context.get_config(event.unified_msg_origin)
        drawn = config["t2i"] if result.use_t2i_ is None else result.use_t2i_
        # The host measures the text with two line breaks before it.
        return bool(drawn) and len(result.get_plain_text()) + 2 > max(
            int(config["t2i_word_threshold"]), 50
        )

    def _will_be_answered(self, event: AstrMessageEvent) -> bool:
        """The host's own conditions. A message that gets no reply must not cancel another's."""
        if not event.is_at_or_wake_command or event._has_send_oper or event.call_llm:
            return False
        prefix = self._context.get_config(event.unified_msg_origin)["provider_settings"][
            "wake_prefix"
        ]
        texts = event.message_str, event.message_obj.message_str.strip()
        media = (parts.Image, parts.File, parts.Record, parts.Video, parts.Reply)
        return any(text.startswith(prefix) for text in texts) and bool(
            event.message_str.strip() or any(isinstance(p, media) for p in event.get_messages())
        )


def _is_failure(event: AstrMessageEvent, kind: ResultContentType, text: str) -> bool:
    """A persona's own wording for errors is left as it is."""
    if event.get_extra("persona_custom_error_message"):
        return False
    return bool(kind == ResultContentType.AGENT_RUNNER_ERROR) or (
        kind == ResultContentType.GENERAL_RESULT and any(h in text for h in FAILURE_HEADINGS)
    )
