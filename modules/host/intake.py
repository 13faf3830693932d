"""Taking in every message ahead of the host's rate limit, under the host's other rules."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from astrbot.api import message_components as parts
from astrbot.api.event import AstrMessageEvent
from astrbot.api.event.filter import CustomFilter
from astrbot.api.star import Context

from ..app import App
from ..core import chats
from ..core.language import logger
from ..core.ports import Incoming
from . import events, pipeline, platforms, safety
from .services import AstrBotHost, is_whitelisted
from .sessions import Sessions

ARRIVAL = "amber_arrival"
BACKLOG = "amber_backlog"  # an attribute of the host's context, which outlives a reload
LONGEST_BACKLOG = 2000


def _future() -> asyncio.Future[None]:
    return asyncio.get_running_loop().create_future()


@dataclass
class Arrival:
    """An event on its way through the host's pipeline."""

    event: AstrMessageEvent
    is_talk: bool  # False for one that the host made up itself
    chain: list[Any]  # as it was sent
    journey: asyncio.Task[Any] | None = field(default_factory=asyncio.current_task)
    checked: asyncio.Future[None] = field(default_factory=_future)  # it has reached the handlers
    admission: asyncio.Task[Incoming | None] | None = None


def _arrival(event: AstrMessageEvent, *, is_talk: bool) -> Arrival | None:
    """None if it has been seen: the host queues some events a second time, with the same extras."""
    if event.get_extra(ARRIVAL):
        return None
    event.set_extra(ARRIVAL, arrival := Arrival(event, is_talk, list(event.get_messages())))
    return arrival


class Tap(CustomFilter):
    """Filters run before the rate limit, and handlers after it. This one only listens."""

    backlog: ClassVar[deque[Arrival]] = deque(maxlen=LONGEST_BACKLOG)  # during a reload
    listener: ClassVar[Callable[[Arrival], object]] = backlog.append

    def filter(self, event: AstrMessageEvent, cfg: Any) -> bool:
        try:
            if arrival := _arrival(event, is_talk=True):
                Tap.listener(arrival)
        except Exception:  # the host would post it in the chat
            logger.exception("A message could not be read")
        return False


class Intake:
    def __init__(self, context: Context, app: App, host: AstrBotHost) -> None:
        self._context, self._app, self._host = context, app, host
        self._order = asyncio.Lock()
        self._tasks: set[asyncio.Task[Incoming | None]] = set()
        self._sessions = Sessions(context, host)
        self._closed = _future()

    def open(self) -> None:
        """Begin with what arrived while the last Amber was stopping and this one was loading."""
        Tap.listener = self._take
        for backlog in (getattr(self._context, BACKLOG, deque()), Tap.backlog):
            while backlog:
                self._take(backlog.popleft())

    async def close(self) -> None:
        Tap.listener = Tap.backlog.append
        setattr(self._context, BACKLOG, Tap.backlog)
        self._closed.set_result(None)
        await self.drain()

    async def drain(self) -> None:
        await asyncio.gather(*self._tasks)

    def passed(self, event: AstrMessageEvent) -> None:
        """The host's checks have let it through, and its voice has been transcribed."""
        if (arrival := event.get_extra(ARRIVAL)) and not arrival.checked.done():
            arrival.checked.set_result(None)

    async def message(self, event: AstrMessageEvent) -> Incoming | None:
        """The event's message, once it is taken in. None where Amber is to keep out."""
        # One that passed the filters while Amber was being loaded is talk all the same.
        is_talk = event.get_extra("activated_handlers") is not None
        if not self._closed.done() and (unseen := _arrival(event, is_talk=is_talk)):
            self._take(unseen)
        self.passed(event)
        arrival: Arrival | None = event.get_extra(ARRIVAL)
        return await asyncio.shield(arrival.admission) if arrival and arrival.admission else None

    async def served(self, message: Incoming) -> Incoming | None:
        """The message with its persona, if Amber's lists and its session's switches let it in."""
        if not self._app.parts.chat_lists.admits(message):
            return None
        persona = await self._sessions.persona(message.session)
        return replace(message, persona=persona) if persona else None

    def _take(self, arrival: Arrival) -> None:
        event = arrival.event
        prefixes = self._context.get_config(event.unified_msg_origin)["wake_prefix"]
        message = events.to_incoming(event, prefixes, self._app.env.clock.now())
        logged = arrival.is_talk and not (
            events.is_echo(event) or pipeline.is_command(event, prefixes)
        )
        arrival.admission = task = asyncio.create_task(self._admit(arrival, message, logged))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        pipeline.follow(self._app.parts.speaker.floor, event, message, arrival.journey, task)

    async def _admit(self, arrival: Arrival, message: Incoming, logged: bool) -> Incoming | None:
        event = arrival.event
        config = self._context.get_config(message.session)
        try:
            is_allowed = self._is_allowed(event, message, config)
            if is_allowed and events.is_onebot(event):
                message = await self._completed(event, message, config)
            is_blocked = logged and safety.is_blocked(event, config)
            if is_allowed and logged and not is_blocked and _must_wait(arrival, message, config):
                await asyncio.wait(
                    filter(None, (arrival.checked, arrival.journey, self._closed)),
                    return_when=asyncio.FIRST_COMPLETED,
                )
                if self._closed.done() and not arrival.checked.done():
                    Tap.backlog.append(arrival)
                    return None
                is_blocked = safety.asks_a_service(config) and not arrival.checked.done()
            text = events.with_transcripts(message.text, arrival.chain, event.get_messages())
            message = replace(message, text=safety.without_blocked_content(text, config))
            async with self._order:
                served = await self.served(message) if is_allowed else None
                if is_blocked or events.retracted_id(event):
                    self._app.retract(message, is_served=bool(served))
                    return None
                return await self._enter(event, served, logged) if served else None
        except Exception:
            logger.exception("A message could not be taken in")
            return None

    async def _completed(self, event: AstrMessageEvent, message: Incoming, config: Any) -> Incoming:
        """With what OneBot gives only when asked."""
        onebot = self._host.onebot
        if message.group and not message.group_name:
            message = replace(message, group_name=await onebot.group_name(event, message))
        if self._app.parts.chat_lists.admits(message) and (
            opened := await onebot.open_forwards(event)
        ):
            message = replace(message, text=events.text_of(event, config["wake_prefix"], opened))
        return message

    async def _enter(self, event: AstrMessageEvent, message: Incoming, logged: bool) -> Incoming:
        self._host.conversations.note(message)
        if events.is_onebot(event):
            onebot, now = self._host.onebot, self._app.env.clock.now()
            message, is_copy = onebot.as_first_seen(event, message)
            logged = logged and not is_copy
            if (until := await onebot.muted_until(event, message, now)) is not None:
                self._app.env.db.later(chats.mute, message, until)
            elif onebot.proves_open(event, message):
                self._app.env.db.later(chats.end_open_mute, message)
        elif event.get_platform_name() == platforms.WEBCHAT:
            await self._drop_replaced_turn(message)
        if logged:
            self._app.observe(message)
        return message

    async def _drop_replaced_turn(self, message: Incoming) -> None:
        """WebChat tells nobody of an edit or a regeneration, but its page no longer has that turn."""
        page, _, turn = str(message.external_id).partition("/")
        shown = await self._context.message_history_manager.get(message.platform, page)
        turns = {getattr(one, "llm_checkpoint_id", None) for one in shown}
        if turn in turns:
            self._app.retract_replaced(message, f"{page}/", [f"{page}/{one}" for one in turns])

    def _is_allowed(self, event: AstrMessageEvent, message: Incoming, config: Any) -> bool:
        rules = config["platform_settings"]
        exempt = rules["wl_ignore_admin_on_group" if message.group else "wl_ignore_admin_on_friend"]
        return bool(
            is_whitelisted(rules, message.session, event.get_group_id())
            or event.get_platform_name() == platforms.WEBCHAT
            or (message.is_admin and exempt)
        )


def _must_wait(arrival: Arrival, message: Incoming, config: Any) -> bool:
    """For the host's verdict, or for its transcript."""
    has_voice = any(isinstance(part, parts.Record) for part in arrival.chain)
    return bool(message.text) and (
        safety.asks_a_service(config) or (has_voice and config["provider_stt_settings"]["enable"])
    )
