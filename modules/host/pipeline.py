"""Following a message through AstrBot's pipeline, to learn whether anything else answers it."""

import asyncio
from typing import Any

from astrbot.api.event import AstrMessageEvent
from astrbot.core.star.filter.regex import RegexFilter

from ..core.ports import Incoming
from ..proactive.floor import Floor

ANY_TALK = ("zq", "嗯哼")  # a pattern that matches these is a listener's, not a command's


def follow(
    floor: Floor, event: AstrMessageEvent, message: Incoming, admission: asyncio.Task[Any]
) -> None:
    """AstrBot runs each event's pipeline in a task of its own, and has no hook for its end."""

    def leave(_: object) -> None:
        floor.left(message, taken=_was_taken(event))

    if message.group and (pipeline := asyncio.current_task()):
        floor.entered(message)
        # It must be in the log before it can be struck from the gate.
        pipeline.add_done_callback(lambda _: admission.add_done_callback(leave))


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
