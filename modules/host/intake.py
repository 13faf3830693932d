"""Taking in every message ahead of the host's rate limit, under the host's other rules."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from astrbot.api.event import AstrMessageEvent
from astrbot.api.event.filter import CustomFilter
from astrbot.api.star import Context
from astrbot.core.star.filter.command import CommandFilter
from astrbot.core.star.filter.command_group import CommandGroupFilter
from astrbot.core.star.star_handler import EventType, star_handlers_registry

from .. import commands
from ..app import App
from ..core.language import logger
from ..core.ports import Incoming
from . import events, pipeline
from .conversations import Conversations
from .services import is_switched_on, is_whitelisted

ADMISSION = "amber_admission"
SESSION_SECONDS = 1  # a burst of chatter shares one look at its session's switches and persona


class Tap(CustomFilter):
    """Filters run before the rate limit, and handlers after it. This one only listens."""

    listener: ClassVar[Callable[[AstrMessageEvent], object] | None] = None

    def filter(self, event: AstrMessageEvent, cfg: Any) -> bool:
        try:
            if Tap.listener:
                Tap.listener(event)
        except Exception:  # the host would post it in the chat
            logger.exception("A message could not be read")
        return False


class Intake:
    def __init__(self, context: Context, app: App, conversations: Conversations) -> None:
        self._context, self._app, self._conversations = context, app, conversations
        self._order = asyncio.Lock()
        self._tasks: set[asyncio.Task[Incoming | None]] = set()
        self._sessions: dict[str, tuple[float, str | None]] = {}

    def see(self, event: AstrMessageEvent, *, logged: bool = True) -> None:
        # The host queues some events a second time, with the same extras.
        if event.get_extra(ADMISSION) is None:
            config = self._context.get_config(event.unified_msg_origin)
            message = events.to_incoming(event, config["wake_prefix"], self._app.env.clock.now())
            logged = logged and not events.is_echo(event) and not self._is_command(event)
            task = asyncio.create_task(self._admit(event, message, logged))
            event.set_extra(ADMISSION, task)
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
            pipeline.follow(self._app.parts.speaker.floor, event, message, task)

    async def message(self, event: AstrMessageEvent) -> Incoming | None:
        """The event's message, once it is taken in. None where Amber is to keep out."""
        self.see(event, logged=False)  # for events that the host makes up itself
        message: Incoming | None = await asyncio.shield(event.get_extra(ADMISSION))
        return message

    async def drain(self) -> None:
        await asyncio.gather(*self._tasks)

    def is_own_command(self, event: AstrMessageEvent) -> bool:
        prefixes = self._context.get_config(event.unified_msg_origin)["wake_prefix"]
        return commands.is_command(
            event.message_str, prefixed=events.has_wake_prefix(event, prefixes)
        )

    async def _admit(
        self, event: AstrMessageEvent, message: Incoming, logged: bool
    ) -> Incoming | None:
        try:
            async with self._order:
                if events.retracted_id(event):
                    self._app.retract(message)
                    return None
                if not self._is_served(event, message) or not (
                    persona := await self._persona(message)
                ):
                    return None
                message = replace(message, persona=persona)
                self._conversations.note(
                    (message.platform, message.kind, message.chat), message.session
                )
                if logged:
                    self._app.observe(message)
                else:
                    self._sessions.pop(message.session, None)  # a command may change either
                return message
        except Exception:
            logger.exception("A message could not be taken in")
            return None

    async def _persona(self, message: Incoming) -> str | None:
        """None if the session is switched off."""
        now, session = time.monotonic(), message.session
        self._sessions = {key: seen for key, seen in self._sessions.items() if seen[0] > now}
        if message.to_bot or session not in self._sessions:
            persona = (
                await self._app.env.host.persona(session) if await is_switched_on(session) else None
            )
            self._sessions[session] = now + SESSION_SECONDS, persona.id if persona else None
        return self._sessions[session][1]

    def _is_served(self, event: AstrMessageEvent, message: Incoming) -> bool:
        if not self._app.parts.chat_lists.admits(message):
            return False
        rules = self._context.get_config(message.session)["platform_settings"]
        exempt = rules["wl_ignore_admin_on_group" if message.group else "wl_ignore_admin_on_friend"]
        return bool(
            is_whitelisted(rules, message.session, message.group)
            or event.get_platform_name() == "webchat"
            or (message.is_admin and exempt)
        )

    def _is_command(self, event: AstrMessageEvent) -> bool:
        """Any plugin's. The host has yet to match them when filters run."""
        if commands.REVIEW_ANSWER.match(event.message_str):
            return True
        if not event.is_at_or_wake_command:
            return False
        text = " ".join(event.message_str.split()) + " "
        if text.split(" ")[0] in (*commands.ROOTS, "memory"):
            return self.is_own_command(event)
        return any(
            text.startswith(f"{name} ")
            for handler in star_handlers_registry.get_handlers_by_event_type(
                EventType.AdapterMessageEvent
            )
            for rule in handler.event_filters
            if isinstance(rule, (CommandFilter, CommandGroupFilter))
            for name in rule.get_complete_command_names()
        )
