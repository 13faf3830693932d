"""Following a message through AstrBot's pipeline, to learn whether anything else answers it."""

import asyncio
from typing import Any

from astrbot.api.event import AstrMessageEvent
from astrbot.core.star.filter.command import CommandFilter
from astrbot.core.star.filter.command_group import CommandGroupFilter
from astrbot.core.star.filter.regex import RegexFilter
from astrbot.core.star.star_handler import EventType, star_handlers_registry

from .. import commands
from ..core.ports import Incoming
from ..proactive.floor import Floor
from . import events

ANY_TALK = ("zq", "嗯哼")  # a pattern that matches these is a listener's, not a command's


def is_own_command(event: AstrMessageEvent, wake_prefixes: list[str]) -> bool:
    prefixed = events.has_wake_prefix(event, wake_prefixes)
    return commands.is_command(event.message_str, prefixed=prefixed)


def is_command(event: AstrMessageEvent, wake_prefixes: list[str]) -> bool:
    """Any plugin's. The host has yet to match them when filters run."""
    if commands.REVIEW_ANSWER.match(event.message_str):
        return True
    if not event.is_at_or_wake_command:
        return False
    text = " ".join(event.message_str.split()) + " "
    if text.split(" ")[0] in commands.FIRST_WORDS:
        return is_own_command(event, wake_prefixes)
    return is_registered(text)


def is_registered(text: str) -> bool:
    """Whether it begins with the name of a plugin's command."""
    text = " ".join(text.split()) + " "
    return any(
        text.startswith(f"{name} ")
        for handler in star_handlers_registry.get_handlers_by_event_type(
            EventType.AdapterMessageEvent
        )
        for rule in handler.event_filters
        if isinstance(rule, (CommandFilter, CommandGroupFilter))
        for name in rule.get_complete_command_names()
    )


def follow(
    floor: Floor,
    event: AstrMessageEvent,
    message: Incoming,
    journey: asyncio.Task[Any] | None,
    admission: asyncio.Task[Any],
) -> None:
    """AstrBot runs each event's pipeline in a task of its own, and has no hook for its end."""

    def leave(_: object) -> None:
        floor.left(message, taken=_was_taken(event))

    if message.group and journey:
        floor.entered(message)
        # It must be in the log before it can be struck from the gate.
        journey.add_done_callback(lambda _: admission.add_done_callback(leave))


def _was_taken(event: AstrMessageEvent) -> bool:
    """The host also stops an event that no handler wanted, but that one was never awake."""
    patterns = [
        rule.regex
        for handler in event.get_extra("activated_handlers") or ()
        for rule in handler.event_filters
        if isinstance(rule, RegexFilter)
    ]
    return bool(
        event._has_send_oper
        or event.call_llm  # which, despite its name, forbids a reply
        or (event.is_wake and event.is_stopped())
        or any(not all(map(pattern.search, ANY_TALK)) for pattern in patterns)
    )
