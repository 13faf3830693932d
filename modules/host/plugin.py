"""Amber inside AstrBot: its life cycle, and what each of main.py's handlers does."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from astrbot.api import FunctionTool
from astrbot.api import logger as host_logger
from astrbot.api.event import AstrMessageEvent
from astrbot.api.provider import LLMResponse, ProviderRequest
from astrbot.api.star import Context, StarTools

from .. import commands, tools
from ..app import App
from ..core import chats
from ..core.chats import Caller
from ..core.clock import Clock
from ..core.db.database import UNAVAILABLE
from ..core.env import Env
from ..core.language import Refusal, logger
from ..core.ports import IMPRESSION
from ..storage import doctor
from ..tools.tool import Tool
from . import images, request
from .intake import Intake, Tap
from .services import NAME, AstrBotHost
from .shaping import Shaping
from .web import Web


class AmberTool(FunctionTool):
    """AstrBot finds a tool's plugin by the module of its class."""

    answer: Callable[[AstrMessageEvent, dict[str, Any]], Awaitable[str]]

    async def call(self, context: Any, /, **arguments: Any) -> str:
        return await self.answer(context.context.event, arguments)


class _ToHostLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        host_logger.log(max(record.levelno, logging.INFO), "[Amber] %s", self.format(record))


def _clock(zone: str | None) -> Clock:
    try:
        return Clock(ZoneInfo(zone) if zone else None)
    except (ZoneInfoNotFoundError, ValueError):
        logger.warning("The time zone %s is unknown here; using the system's", zone)
        return Clock()


class Plugin:
    def __init__(self, context: Context, config: Any) -> None:
        logger.handlers, logger.propagate = [_ToHostLog()], False
        path = StarTools.get_data_dir(NAME) / "amber.db"
        clock = _clock(context.get_config().get("timezone"))
        self.context = context
        self.host = AstrBotHost(context, config)
        self.env = Env(path, config, self.host, clock)
        self.app = App(self.env)
        self.intake = Intake(context, self.app, self.host.conversations)
        self.shaping = Shaping(context, self.app)
        self.web = Web(context, self.app.page)
        logger.setLevel(logging.DEBUG if self.env.settings.general.debug else logging.INFO)

    async def start(self) -> None:
        """A refused file fails the load, which the dashboard shows with the reason."""
        try:
            await self.app.open()
        except Refusal as refusal:
            await self.app.stop()
            raise RuntimeError(self.env.say(*refusal.words)) from None
        with suppress(*UNAVAILABLE):
            for chat, session in await self.env.db.run(chats.sessions):
                self.host.conversations.note(chat, session)
        self.context.add_llm_tools(*map(self._wrap, tools.ALL))
        self.app.start()
        self.web.start()
        Tap.listener = self.intake.see

    def warn_of_overlaps(self) -> None:
        for finding in doctor.overlaps(self.env):
            logger.warning(self.env.say(finding.zh, finding.en))

    async def drain(self) -> None:
        """Wait for what was begun on the side."""
        await self.intake.drain()
        await self.host.conversations.drain()

    async def stop(self) -> None:
        Tap.listener = None
        self.web.stop()
        await self.drain()
        await self.app.stop()

    async def admit(self, event: AstrMessageEvent) -> None:
        if self.shaping.settings(event).guard and await self.intake.message(event):
            event.set_extra("enable_streaming", False)  # a stream passes every hook by

    async def receive(self, event: AstrMessageEvent) -> None:
        try:
            if message := await self.intake.message(event):
                images.receive(self.context, self.app, event, message)
                await self.shaping.debounce(event, message)
        except Exception:  # the host would post it in the chat, in place of the reply
            logger.exception("A message's images or burst could not be handled")

    async def prepare(self, event: AstrMessageEvent, req: ProviderRequest) -> None:
        offered: set[str] = set()
        self.host.conversations.keep_out_of(req, event.unified_msg_origin)
        try:
            if message := await self.intake.message(event):
                request.limit_history(req, self.env.settings.context)
                await images.prepare(self.context, self.app, event, req, message)
                question, earlier = self.shaping.whole_question(event, message)
                held = request.held_texts(req) + earlier
                ready = await self.app.prepare(question, req.system_prompt or "", held)
                req.system_prompt, offered = ready.system_prompt, ready.tools
                request.inject(req, ready.block, self.context.get_config(message.session))
        except (*UNAVAILABLE, Refusal, TimeoutError) as error:
            logger.warning("Replying without memory: %r", error)
        finally:
            req.system_prompt = (req.system_prompt or "").replace(IMPRESSION, "")
            for tool in tools.ALL:
                if req.func_tool and tool.name not in offered:
                    req.func_tool.remove_tool(tool.name)
        if message:
            await self.shaping.begin(event, req, message)

    async def finish(self, event: AstrMessageEvent, response: LLMResponse) -> None:
        if (message := await self.intake.message(event)) and response.role == "assistant":
            text = response.completion_text or ""
            self.app.finish(message, "" if self.shaping.withholds(event, text) else text)

    async def sent(self, event: AstrMessageEvent) -> None:
        await self.shaping.send_rest(event)
        if event.get_extra("_clean_group_context_session") and (
            message := await self.intake.message(event)
        ):
            self.app.reset(message)

    async def command(self, event: AstrMessageEvent) -> None:
        """Answer one of Amber's commands. Talk that only looks like one goes on to the model."""
        if self.intake.is_own_command(event):
            answer = await self._answer(
                event, lambda c: commands.run(self.app.parts, c, event.message_str)
            )
            event.set_result(event.plain_result(answer).use_t2i(False))

    def _wrap(self, tool: Tool) -> AmberTool:
        wrapped = AmberTool(
            name=tool.name, description=tool.description, parameters=tool.parameters
        )
        wrapped.answer = lambda event, arguments: self._answer(
            event, lambda caller: tools.run(self.app.parts, caller, tool, arguments)
        )
        return wrapped

    async def _answer(
        self, event: AstrMessageEvent, work: Callable[[Caller], Awaitable[str]]
    ) -> str:
        """The host would post a handler's exception in the chat."""
        say = self.env.say
        try:
            if not (message := await self.intake.message(event)):
                return say("琥珀没有在这个聊天里启用。", "Amber is not enabled in this chat.")
            return await work(await self.app.caller(message))
        except Refusal as refusal:
            return say(*refusal.words)
        except UNAVAILABLE as error:
            return say(
                f"数据库暂时不可用（{error}）。是不是有别的程序正开着它，或者磁盘满了？",
                f"The database is unavailable ({error}). Is it open elsewhere, or is the disk full?",
            )
        except Exception:
            logger.exception("A command or tool failed")
            return say(
                "出了点问题，详情见 AstrBot 日志。", "That failed; AstrBot's log has the details."
            )
