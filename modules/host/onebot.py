"""What OneBot tells that AstrBot does not pass on: group names, mutes, forwards and sent ids."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from astrbot.api.event import AstrMessageEvent

from ..core.clock import HOUR, MINUTE
from ..core.language import logger
from ..core.ports import INDEFINITELY, Incoming
from . import segments
from .hooks import StandIns
from .platforms import ONEBOT, raw

ASK_SECONDS = 3
NAME_SECONDS, NO_NAME_SECONDS = HOUR, 5 * MINUTE  # until a group's name is asked for again
REMEMBERED_LINES = 2000  # for telling a second account's copy


@dataclass
class Receipts:
    """The ids of the messages that one piece of work sends."""

    account: str
    ids: list[str] = field(default_factory=list)

    def take(self) -> list[str]:
        taken, self.ids = self.ids, []
        return taken


_RECEIPTS = ContextVar[Receipts | None]("amber_receipts", default=None)


class OneBot:
    def __init__(self, stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins
        self._names: dict[tuple[str, str], tuple[str, float]] = {}  # and until when it holds
        self._name_queues = defaultdict[tuple[str, str], asyncio.Lock](asyncio.Lock)
        self._accounts: set[tuple[str, str]] = set()
        self._first_copies: dict[tuple[Any, ...], tuple[str, str | None]] = {}  # account and id
        self._first_ids: dict[tuple[str, str, str | None], str | None] = {}
        self._open_since: dict[tuple[str, str], float] = {}

    # Sending

    def collect(self, adapter: Any, account: str) -> Receipts:
        """From now on in this task. AstrBot throws away the id that OneBot gives a message."""
        if adapter and adapter.meta().name == ONEBOT:
            self._stand_ins.place(adapter.bot, "call_action", _noting)
        _RECEIPTS.set(receipts := Receipts(account))
        return receipts

    @contextmanager
    def collecting(self, adapter: Any, account: str) -> Iterator[Receipts]:
        outer = _RECEIPTS.get()
        try:
            yield self.collect(adapter, account)
        finally:
            _RECEIPTS.set(outer)

    # Receiving

    async def group_name(self, event: AstrMessageEvent, message: Incoming) -> str:
        """Most clients leave it out of their messages. A burst shares one question, in order."""
        key = message.platform, message.group
        async with self._name_queues[key]:
            name, good_until = self._names.get(key, ("", -math.inf))
            if time.monotonic() > good_until:
                answer = await _ask(event, "get_group_info", group_id=raw(event, "group_id"))
                name = str(answer.get("group_name") or "")
                lasts = NAME_SECONDS if answer else NO_NAME_SECONDS
                self._names[key] = name, time.monotonic() + lasts
        return name

    async def open_forwards(self, event: AstrMessageEvent) -> list[Any] | None:
        """The message's segments, with each forwarded chat's lines. None if there is none to add."""
        message = segments.parse(raw(event, "message"))
        if not segments.values(message, "forward", "id"):
            return None
        return [await _opened(event, segment) for segment in message]

    def as_first_seen(self, event: AstrMessageEvent, message: Incoming) -> tuple[Incoming, bool]:
        """The message under the ids that the log has, and whether another account has logged it.

        Each account in a group is given its own copy of a line, under an id of its own.
        """
        self._accounts.add((message.platform, message.account))
        if not message.group or not message.text:
            return message, False
        place = message.platform, message.group
        key = *place, message.user, message.sent_at, segments.text_of(raw(event, "message"))
        account, first_id = self._first_copies.setdefault(
            key, (message.account, message.external_id)
        )
        is_copy = account != message.account
        if is_copy:
            self._first_ids[*place, message.external_id] = first_id
        for remembered in (self._first_copies, self._first_ids):
            if len(remembered) > REMEMBERED_LINES:
                del remembered[next(iter(remembered))]
        message = replace(
            message,
            external_id=first_id if is_copy else message.external_id,
            reply_to=self._first_ids.get((*place, message.reply_to), message.reply_to),
        )
        return message, is_copy or (message.platform, message.user) in self._accounts

    async def muted_until(self, event: AstrMessageEvent, message: Incoming, now: int) -> int | None:
        """What a notice says of the bot's being able to post: 0 if it can, None if it says nothing."""
        notice, user = raw(event, "notice_type"), str(raw(event, "user_id"))
        is_all = notice == "group_ban" and user == "0"
        if not message.group or not (is_all or user == message.account):
            return None
        if notice == "group_increase" or raw(event, "sub_type") == "lift_ban":
            return 0
        if notice not in ("group_ban", "group_decrease") or (is_all and await _is_exempt(event)):
            return None
        self._open_since[message.platform, message.group] = message.sent_at
        seconds = int(raw(event, "duration") or 0)
        return now + seconds if seconds > 0 and not is_all else INDEFINITELY

    def proves_open(self, event: AstrMessageEvent, message: Incoming) -> bool:
        """The first plain member's line since the start or a mute, whose end may have been missed."""
        key = message.platform, message.group
        is_news = message.sent_at > self._open_since.get(key, 0)
        if not (message.group and is_news and raw(event, "sender", "role") == "member"):
            return False
        self._open_since[key] = INDEFINITELY
        return True


async def answer_to(call: Awaitable[Any], seconds: float | None = None) -> Any:
    """A deadline or a reload ends the wait, but never the call.

    aiocqhttp drops the bot's connection if an answer arrives for a call that was just cancelled.
    """
    async with asyncio.timeout(seconds):
        return await asyncio.shield(call)


async def _noting(original: Callable[..., Awaitable[Any]], action: str, **params: Any) -> Any:
    if not (receipts := _RECEIPTS.get()):
        return await original(action, **params)
    is_message = action.startswith("send_")
    # With two accounts connected, a message that names neither cannot be sent.
    if is_message and receipts.account:
        params.setdefault("self_id", receipts.account)
    answer = await answer_to(original(action, **params))
    if is_message and isinstance(answer, dict) and answer.get("message_id"):
        receipts.ids.append(str(answer["message_id"]))
    return answer


async def _ask(event: AstrMessageEvent, action: str, **params: Any) -> dict[str, Any]:
    try:
        call = event.bot.call_action(action, self_id=event.get_self_id(), **params)
        answer = await answer_to(call, ASK_SECONDS)
    except Exception as error:  # clients differ in what they can do, and in how they say no
        logger.debug("OneBot's %s failed: %r", action, error)
        return {}
    return answer if isinstance(answer, dict) else {}


async def _opened(event: AstrMessageEvent, segment: segments.Segment) -> segments.Segment:
    ids = segments.values([segment], "forward", "id")
    if not ids or segment["data"].get("content"):
        return segment
    answer = await _ask(event, "get_forward_msg", id=ids[0], message_id=ids[0])
    return {"type": "forward", "data": {"content": answer.get("messages") or answer.get("message")}}


async def _is_exempt(event: AstrMessageEvent) -> bool:
    """Muting a whole group leaves out its admins."""
    who = {"group_id": raw(event, "group_id"), "user_id": raw(event, "self_id")}
    return (await _ask(event, "get_group_member_info", **who)).get("role") in ("admin", "owner")
