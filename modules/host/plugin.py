"""Amber inside AstrBot: its life cycle, and what each of main.py's handlers does."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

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
from ..core.ports import IMPRESSION, Incoming
from ..storage import doctor
from ..tools.tool import Tool
from . import images, pipeline, platforms
from .intake import Intake
from .replies import delivery, request, scheduled
from .replies.shaping import Shaping
from .replies.toolbox import Toolbox
from .services import NAME, AstrBotHost
from .web import Web

NO_MEMORY = (*UNAVAILABLE, Refusal, TimeoutError)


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
        self.host.on_delivered = self.app.delivered
        self.intake = Intake(context, self.app, self.host)
        self.shaping = Shaping(context, self.app, self.host)
        self.toolbox = Toolbox(context, self.host.stand_ins, self._use_tool)
        self.web = Web(context, self.app.page, after_change=self._go_by_settings)
        self.intake.open()

    # Life cycle

    async def start(self) -> None:
        """With a refused file Amber stays loaded, so that the page can say why and restore a backup."""
        await self._go_by_settings()
        self.web.start()

    async def _go_by_settings(self) -> None:
        """At the start, and after each change made on the page."""
        logger.setLevel(logging.DEBUG if self.env.settings.general.debug else logging.INFO)
        await self.toolbox.follow(self.env.settings)
        if self.app.is_running:
            return
        try:
            await self.app.open()
        except Refusal as refusal:
            logger.error(self.env.say(*refusal.words))
            return
        with suppress(*UNAVAILABLE):
            await self._learn_sessions()
        self.app.start()

    async def _learn_sessions(self) -> None:
        adapters = self.host.platforms()
        for row in await self.env.db.run(chats.SQL.sessions.rows):
            if platforms.is_whole_guild(adapters.get(row["platform"], ""), row):
                self.env.db.later(chats.SQL.drop_session.run, chat=row["id"])
            else:
                self.host.conversations.note_earlier(row)

    def warn_of_overlaps(self) -> None:
        for finding in doctor.overlaps(self.env):
            logger.warning(self.env.say(finding.zh, finding.en))

    async def drain(self) -> None:
        """Wait for what was begun on the side."""
        await self.intake.drain()
        await self.host.conversations.drain()

    async def stop(self) -> None:
        self.web.stop()
        await self.intake.close()
        await self.host.conversations.drain()
        self.host.stand_ins.remove()
        await self.app.stop()

    # A message

    async def admit(self, event: AstrMessageEvent) -> None:
        self.intake.passed(event)
        await self.toolbox.follow(self.env.settings)
        if self.shaping.settings(event).guard and await self.intake.message(event):
            event.set_extra("enable_streaming", False)  # a stream passes every hook by

    async def receive(self, event: AstrMessageEvent) -> None:
        try:
            if message := await self.intake.message(event):
                images.receive(self.context, self.app, event, message)
                await self.shaping.debounce(event, message)
        except Exception:  # the host would post it in the chat, in place of the reply
            logger.exception("A message's images or burst could not be handled")

    async def command(self, event: AstrMessageEvent) -> None:
        """Answer one of Amber's commands. Talk that only looks like one goes on to the model."""
        prefixes = self.context.get_config(event.unified_msg_origin)["wake_prefix"]
        if not pipeline.is_own_command(event, prefixes):
            return
        if answer := await self._answer(
            event, lambda caller: commands.run(self.app.parts, caller, event.message_str)
        ):
            event.set_result(event.plain_result(answer).use_t2i(False))
        else:
            event.stop_event()

    # Its reply

    async def prepare(self, event: AstrMessageEvent, req: ProviderRequest) -> None:
        offered: set[str] = set()
        self.host.conversations.keep_out_of(req, event.unified_msg_origin)
        try:
            if message := await self.intake.message(event):
                config = self.context.get_config(message.session)
                request.limit_history(req, self.env.settings.context)
                await images.prepare(self.context, self.app, event, req, message)
                question, earlier = self.shaping.whole_question(event, message)
                held = await request.held_texts(self.context, event, req) + earlier
                ready = await self.app.prepare(question, req.system_prompt or "", held)
                req.system_prompt, offered = ready.system_prompt, ready.tools
                request.inject(req, ready.block, config)
        except NO_MEMORY as error:
            logger.warning("Replying without memory: %r", error)
        finally:
            req.system_prompt = (req.system_prompt or "").replace(IMPRESSION, "")
            self.toolbox.offer_only(req, offered)
        if message:
            await self.shaping.begin(event, req, message)

    async def begin(self, event: AstrMessageEvent, messages: list[Any]) -> None:
        if scheduled.is_scheduled(event):
            await self._prepare_task(event, messages)
        else:
            delivery.began(event)

    def finish(self, event: AstrMessageEvent, messages: list[Any], response: LLMResponse) -> None:
        delivery.ended(self.app, event, messages, response)
        if message := event.get_extra(scheduled.TASK):
            self.app.finish(message, "")

    async def sent(self, event: AstrMessageEvent) -> None:
        await self.shaping.send_rest(event)
        if event.get_extra("_clean_group_context_session") and (
            message := await self.intake.message(event)
        ):
            is_own_session = event.session_id != event.message_obj.session_id
            self.app.reset(message, alone=is_own_session)

    # A scheduled task

    async def _prepare_task(self, event: AstrMessageEvent, messages: list[Any]) -> None:
        prompt, block = scheduled.system_prompt(messages), ""
        session = event.unified_msg_origin
        try:
            task = scheduled.to_incoming(event, self.host.conversations, self.env.clock.now())
            # Where the bot cannot write first, the host may post the task's words somewhere else.
            if (
                task
                and await self.host.can_send(session)
                and (task := await self.intake.served(task))
            ):
                adapter = platforms.adapter_of(self.context, session)
                event.set_extra(scheduled.TASK, task)
                event.set_extra(scheduled.RECEIPTS, self.host.onebot.collect(adapter, task.account))
                held = request.texts_of([message.content for message in messages[1:]])
                ready = await self.app.prepare(task, prompt, list(held))
                prompt, block = ready.system_prompt, ready.block
        except NO_MEMORY as error:
            logger.warning("Running a task without memory: %r", error)
        finally:
            scheduled.inject(messages, prompt, block)

    def used_tool(self, event: AstrMessageEvent, tool: Any, arguments: Any, result: Any) -> None:
        """A task speaks only through the host's tool."""
        if (task := event.get_extra(scheduled.TASK)) and tool.name == delivery.SEND:
            text = scheduled.said_here(event, arguments, result)
            delivery.log(self.app, task, text, event.get_extra(scheduled.RECEIPTS))

    # Commands and tools

    async def _use_tool(self, event: AstrMessageEvent, tool: Tool, arguments: Any) -> str:
        return await self._answer(
            event, lambda caller: tools.run(self.app.parts, caller, tool, arguments)
        )

    async def _sender(self, event: AstrMessageEvent) -> Incoming | None:
        if scheduled.is_scheduled(event):
            task: Incoming | None = event.get_extra(scheduled.TASK)
            return task if task and task.user else None
        return await self.intake.message(event)

    async def _answer(
        self, event: AstrMessageEvent, work: Callable[[Caller], Awaitable[str]]
    ) -> str:
        """The host would post a handler's exception in the chat."""
        say = self.env.say
        try:
            if not (message := await self._sender(event)):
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
