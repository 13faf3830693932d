"""AstrBot's own history of a chat, out of which Amber takes what is forgotten or erased."""

import asyncio
import json
import sys
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from astrbot.api.provider import ProviderRequest
from astrbot.api.star import Context
from astrbot.core.utils.session_lock import session_lock_manager

from ..core.db.queries import Row
from ..core.ports import Incoming
from . import platforms, turns

type ChatKey = tuple[str, str, str]  # platform, kind and id

STOP_WAIT_SECONDS = 5


@dataclass(frozen=True)
class Removal:
    chat: ChatKey
    unwanted: turns.Unwanted | None  # None: everything


class Conversations:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Where a session's name does not say whose it is, having seen it is the only way to know.
        self.sessions: defaultdict[ChatKey, dict[str, None]] = defaultdict(dict)
        self.accounts: dict[str, str] = {}  # the bot's, that each session last wrote to
        self._under_way: dict[asyncio.Task[None], Removal] = {}

    def note(self, message: Incoming) -> None:
        """The latest comes last."""
        sessions = self.sessions[message.platform, message.kind, message.chat]
        sessions.pop(message.session, None)
        sessions[message.session] = None
        self.accounts[message.session] = message.account

    def note_earlier(self, chat: Row) -> None:
        """Where a chat was heard before this start."""
        key = chat["platform"], chat["kind"], chat["external_id"]
        self.sessions[key] = {chat["session"]: None} | self.sessions[key]
        self.accounts.setdefault(chat["session"], chat["account"])

    def chat_of(self, session: str) -> ChatKey | None:
        """None unless the session is that of one chat which Amber knows."""
        found = [chat for chat in self.sessions if self._is_of(chat, session)]
        is_shared = platforms.of_session(self._context, session).is_shared(session)
        return found[0] if len(found) == 1 and not is_shared else None

    async def remove(self, chat: ChatKey, texts: Sequence[str] | None) -> None:
        unwanted = None if texts is None else await asyncio.to_thread(turns.Unwanted, texts)
        removal = Removal(chat, unwanted)
        task = asyncio.create_task(self._remove(removal))
        self._under_way[task] = removal
        task.add_done_callback(self._under_way.pop)
        await asyncio.shield(task)

    def keep_out_of(self, request: ProviderRequest, session: str) -> None:
        """A reply that was already in the host's queue comes before the removal."""
        for removal in self._under_way.values():
            if self._concerns(removal, session):
                request.contexts = turns.without(request.contexts or [], removal.unwanted)

    async def drain(self) -> None:
        """What is left needs nothing of Amber's, and goes on through a reload."""
        if self._under_way:
            await asyncio.wait(self._under_way, timeout=STOP_WAIT_SECONDS)

    def _is_of(self, chat: ChatKey, session: str) -> bool:
        platform, kind, key = chat
        return session in self.sessions.get(chat, ()) or (
            session.startswith(f"{platform}:")
            and platforms.of_session(self._context, session).is_session_of(session, kind, key)
        )

    def _concerns(self, removal: Removal, session: str) -> bool:
        """A session that several groups share is searched, but not emptied on a guess."""
        platform, kind, _ = removal.chat
        may_hold = kind == "group" and removal.unwanted and session.startswith(f"{platform}:")
        return self._is_of(removal.chat, session) or bool(
            may_hold and platforms.of_session(self._context, session).is_shared(session)
        )

    async def _remove(self, removal: Removal) -> None:
        listed, _ = await self._context.conversation_manager.get_filtered_conversations(
            page_size=sys.maxsize, platform_ids=[removal.chat[0]], include_history=False
        )
        sessions = {one.user_id for one in listed} | set(self.sessions.get(removal.chat, ()))
        await asyncio.gather(
            *(self._clean(one, removal) for one in sessions if self._concerns(removal, one))
        )

    async def _clean(self, session: str, removal: Removal) -> None:
        manager = self._context.conversation_manager
        self._clean_group_context(session, removal.unwanted)
        # The host holds this lock from reading a conversation until it has saved the new turn.
        async with session_lock_manager.acquire_lock(session):
            for conversation in await manager.get_conversations(session):
                history = json.loads(conversation.history or "[]")
                kept = await asyncio.to_thread(turns.without, history, removal.unwanted)
                if len(kept) < len(history):
                    await manager.update_conversation(
                        session, conversation.cid, history=kept, token_usage=0
                    )
            if ":GroupMessage:" in session:
                await self._clean_stored_messages(session, removal.unwanted)

    async def _clean_stored_messages(self, session: str, unwanted: turns.Unwanted | None) -> None:
        """The host may keep a group's latest messages for a search tool of its own."""
        manager = self._context.message_history_manager
        for stored in await manager.get(session.partition(":")[0], session, page_size=sys.maxsize):
            if unwanted is None or turns.holds(stored.content.get("message"), unwanted):
                await manager.delete_by_id(stored.id)

    def _clean_group_context(self, session: str, unwanted: turns.Unwanted | None) -> None:
        """The chatter that the host keeps for its next reply would become part of that turn."""
        kept = group_context(self._context)
        if not kept or session not in kept.raw_records:
            return
        pairs = zip(kept._record_ids[session], kept.raw_records[session], strict=False)
        lines = {key: line for key, line in pairs if unwanted and not unwanted.is_in(line)}
        kept._record_ids[session], kept.raw_records[session] = deque(lines), deque(lines.values())


def group_context(context: Context) -> Any:
    """The host's "group context awareness", which has no public interface. None if it is absent."""
    builtin = context.get_registered_star("astrbot")
    return getattr(builtin and builtin.star_cls, "group_chat_context", None)
