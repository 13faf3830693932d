"""What differs between the adapters that AstrBot ships, in one table."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from astrbot.api.star import Context

from ..core.language import Words


@dataclass(frozen=True)
class Traits:
    # Given the adapter and a session's id, whether a message sent unprompted arrives there.
    can_send: Callable[[Any, str], bool] = lambda adapter, session: True
    shares_sessions: bool = False  # a member's own session serves all of their groups

    def is_session_of(self, session: str, kind: str, chat: str, *, surely: bool) -> bool:
        """By its name, in which the chat's id stands alone or beside a member's."""
        _, session_type, name = session.split(":", 2)
        if (session_type == "FriendMessage") != (kind == "private"):
            return False
        if self.shares_sessions and kind == "group" and not name.startswith("cid"):
            return not surely
        chat = re.escape(chat)
        return bool(re.fullmatch(rf"(.*[_%])?{chat}|room%{chat}_.*|webchat!{chat}!.*", name))


def _never(adapter: Any, session: str) -> bool:
    return False


TABLE = {
    "dingtalk": Traits(
        can_send=lambda adapter, session: ":FriendMessage:" in session or ":cid" in session,
        shares_sessions=True,
    ),
    "wecom": Traits(can_send=lambda adapter, _: not hasattr(adapter.client, "kf_message")),
    "wecom_ai_bot": Traits(can_send=_never),
    "weixin_official_account": Traits(can_send=_never),
}


def adapter_of(context: Context, session: str) -> Any:
    return context.get_platform_inst(session.partition(":")[0])


def of_session(context: Context, session: str) -> Traits:
    adapter = adapter_of(context, session)
    return TABLE.get(adapter.meta().name if adapter else "", Traits())


def limits(context: Context) -> list[Words]:
    return [
        Words(f"{meta.id}：不能主动发消息。", f"{meta.id}: the bot cannot write unprompted.")
        for meta in (adapter.meta() for adapter in context.platform_manager.platform_insts)
        if TABLE.get(meta.name, Traits()).can_send is _never
    ]
