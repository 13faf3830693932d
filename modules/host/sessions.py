"""Each session's switches and persona. Asking AstrBot takes five queries, so its answer is kept."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from astrbot.api import sp
from astrbot.api.star import Context

from ..core.clock import HOUR
from .services import AstrBotHost, is_switched_on

KEPT_SECONDS = HOUR  # bounds a change that is made past AstrBot's own methods
PREFERENCE_WRITES = ("insert_preference_or_update", "remove_preference", "clear_preferences")
CONVERSATION_DELETIONS = ("delete_conversation", "delete_conversations_by_user_id")

type Write = Callable[..., Awaitable[Any]]


class Answer(NamedTuple):
    until: float
    defaults: str  # the settings that name the session's default persona, when it was asked
    persona: asyncio.Task[str | None]


class Sessions:
    """An answer is dropped as soon as the host writes something that it rests on."""

    def __init__(self, context: Context, host: AstrBotHost) -> None:
        self._context, self._host = context, host
        self._answers: dict[str, Answer] = {}
        for name in PREFERENCE_WRITES:
            host.stand_ins.place(sp.db_helper, name, self._write_preference)
        conversations = context.conversation_manager.db
        host.stand_ins.place(conversations, "update_conversation", self._update_conversation)
        for name in CONVERSATION_DELETIONS:
            host.stand_ins.place(conversations, name, self._write_and_drop_all)

    async def persona(self, session: str) -> str | None:
        """None if the session is switched off."""
        now, config = time.monotonic(), self._context.get_config(session)
        defaults = repr(
            (config.get("agent_runner"), config["provider_settings"].get("default_personality"))
        )
        answer = self._answers.get(session)
        if not answer or answer.until < now or answer.defaults != defaults:
            self._answers = {key: kept for key, kept in self._answers.items() if kept.until > now}
            asking = asyncio.create_task(self._ask(session))
            self._answers[session] = answer = Answer(now + KEPT_SECONDS, defaults, asking)
        try:
            return await asyncio.shield(answer.persona)
        except Exception:
            self._answers.pop(session, None)
            raise

    async def _ask(self, session: str) -> str | None:
        return (await self._host.persona(session)).id if await is_switched_on(session) else None

    async def _write_preference(
        self, write: Write, scope: str, scope_id: str, *args: Any, **kw: Any
    ) -> Any:
        try:
            return await write(scope, scope_id, *args, **kw)
        finally:
            self._answers.pop(scope_id, None)

    async def _update_conversation(self, write: Write, *args: Any, **kw: Any) -> Any:
        """Every reply saves its history this way, which changes no persona."""
        if args or kw.get("persona_id") is not None:
            return await self._write_and_drop_all(write, *args, **kw)
        return await write(**kw)

    async def _write_and_drop_all(self, write: Write, *args: Any, **kw: Any) -> Any:
        try:
            return await write(*args, **kw)
        finally:
            self._answers.clear()
