"""What differs between the adapters that AstrBot ships, in one table."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from astrbot.api.event import AstrMessageEvent as Event
from astrbot.api.star import Context

from ..core.language import Words
from ..core.text import media

ONEBOT, WEBCHAT = "aiocqhttp", "webchat"
SATORI_TEXT_CHANNEL = 0

NO_FIRST_WORD = Words(
    "机器人不能主动发消息，所以没有主动发言、定时日报和给管理员的提醒",
    "the bot cannot write first, so it does not speak up, post reports or warn admins",
)
ADDRESSED_ONLY = Words(
    "群里只有 @ 机器人的消息能被记住", "in groups, only what is said to the bot is remembered"
)
ADDRESSED_BY_DEFAULT = Words(
    "除非在平台上给机器人开通读取全部群消息，否则只有 @ 它的消息能被记住",
    "unless the platform lets the bot read all group messages, only what is said to it is remembered",
)
NO_NAMES = Words("平台不一定提供群成员的名字", "the platform may not give members' names")
NO_RETRACTIONS = Words(
    "撤回的消息不会自动删除，请用 /记忆 忘掉", "a withdrawn message stays until /mem forget"
)


def raw(event: Event, *path: str) -> Any:
    """A field of the platform's own message, be that made of objects or of dicts. None if absent."""
    value = getattr(event.message_obj, "raw_message", None)
    for key in path:
        value = value.get(key) if isinstance(value, Mapping) else getattr(value, key, None)
    return value


def _group(event: Event) -> str:
    return "" if event.is_private_chat() else str(event.get_group_id() or event.get_session_id())


def _nothing(event: Event) -> str:
    return ""


def _always(adapter: Any, session: str) -> bool:
    return True


def _never(adapter: Any, session: str) -> bool:
    return False


@dataclass(frozen=True)
class Traits:
    """The defaults hold for an adapter that is not in the table."""

    group: Callable[[Event], str] = _group  # '' in private; "group#part" for a channel or topic
    account: Callable[[Event], str] = _nothing  # where one adapter may serve several
    name: Callable[[Event], str] = Event.get_sender_name
    handle: Callable[[Event], str] = _nothing
    message_id: Callable[[Event], Any] = lambda event: getattr(event.message_obj, "message_id", "")
    sent_at: Callable[[Event], Any] = lambda event: getattr(event.message_obj, "timestamp", None)
    mentions: Callable[[Event], dict[str, str]] = lambda event: {}  # names by id, beyond its Ats
    mends_text: Callable[[Event, str], str] = lambda event, text: text
    writes_ats: bool = True  # False: the text has them already, or they have no names
    ats_are_handles: bool = False
    has_slash: Callable[[Event], bool | None] = lambda event: None  # None: as the text shows
    # Given the adapter and a session, whether a message sent unprompted arrives there.
    can_send: Callable[[Any, str], bool] = _always
    answers_once: bool = False  # so a reply cannot be split
    # How sessions are named. A private one that is named after a channel is known once seen.
    group_session: str = "{chat}"
    private_session: str = "{chat}"
    shared_session: str = ""  # a member's own, which serves all of their groups
    limits: tuple[Words, ...] = (NO_RETRACTIONS,)

    def is_session_of(self, session: str, kind: str, chat: str) -> bool:
        _, session_type, name = session.split(":", 2)
        if (session_type == "FriendMessage") != (kind == "private"):
            return False
        pattern = self.private_session if kind == "private" else self.group_session
        ids = {"chat": re.escape(chat), "part": re.escape(chat.rpartition("#")[2])}
        return bool(re.fullmatch(pattern.format(**ids), name))

    def is_shared(self, session: str) -> bool:
        _, session_type, name = session.split(":", 2)
        return session_type == "GroupMessage" and bool(re.fullmatch(self.shared_session, name))


def _name_unless_id(event: Event) -> str:
    """Some adapters fill in the id, or its beginning, for want of a name."""
    name: str = event.get_sender_name()
    return "" if event.get_sender_id().startswith(name) else name


def _listed_mentions(event: Event) -> dict[str, str]:
    return {
        str(user.id): getattr(user, "display_name", None) or getattr(user, "username", None) or ""
        for user in raw(event, "mentions") or ()
        if getattr(user, "id", None)
    }


def _satori_channel(event: Event) -> str:
    """AstrBot takes the guild for the group, though who may read differs from channel to channel."""
    guild, channel = str(raw(event, "guild", "id") or ""), str(raw(event, "channel", "id") or "")
    if not guild:
        is_direct = channel.startswith("private:") or channel == event.get_sender_id()
        is_open = raw(event, "channel", "type") == SATORI_TEXT_CHANNEL and not is_direct
        return channel if is_open else ""
    # A QQ group is its own only channel. An old Discord server shares its id with just one of many.
    is_whole = channel == guild and raw(event, "login", "platform") != "discord"
    return guild if is_whole else f"{guild}#{channel}"


def _telegram_mentions(event: Event) -> dict[str, str]:
    """Of members who have no user name."""
    entities = raw(event, "message", "entities") or raw(event, "message", "caption_entities") or ()
    return {str(entity.user.id): entity.user.full_name for entity in entities if entity.user}


def _telegram_text(event: Event, text: str) -> str:
    if venue := raw(event, "message", "venue"):
        return media.placeholder(media.PLACE, f"{venue.title} {venue.address}")
    if point := raw(event, "message", "location"):
        return media.placeholder(media.PLACE, f"{point.latitude},{point.longitude}")
    if emoji := raw(event, "message", "sticker", "emoji"):
        return text.replace(f"Sticker: {emoji}", media.placeholder(media.STICKER, emoji))
    if raw(event, "message", "forward_origin"):
        return media.placeholder(media.FORWARD, text)
    return text


def _telegram_slash(event: Event) -> bool | None:
    """The adapter puts one before every answer to the bot."""
    text = raw(event, "message", "text") or ""
    is_added = event.message_obj.message_str.startswith("/") and not text.startswith(("/", "@"))
    return False if text and is_added else None


def _discord_text(event: Event, text: str) -> str:
    stickers = [media.placeholder(media.STICKER, one.name) for one in raw(event, "stickers") or ()]
    text = re.sub(r"<a?:(\w+):\d+>", lambda own: media.placeholder(media.STICKER, own[1]), text)
    return " ".join([text, *stickers])


def _webchat_turn(event: Event) -> str:
    """A turn's checkpoint changes when it is edited or regenerated."""
    turn = event.get_extra("llm_checkpoint_id") or event.message_obj.message_id
    return f"{event.message_obj.session_id.split('!')[-1]}/{turn}"


def _qq_can_send(adapter: Any, session: str) -> bool:
    """The adapter drops a message for a group that it has not heard from since it started."""
    heard = getattr(adapter, "_session_scene", {})
    return ":FriendMessage:" in session or re.split("[:_]", session)[-1] in heard


def _qq_official(*, answers_once: bool) -> Traits:
    return Traits(
        sent_at=lambda event: raw(event, "timestamp"),
        mentions=_listed_mentions,
        can_send=_qq_can_send,
        answers_once=answers_once,
        group_session="(.+_)?{chat}",
        limits=(ADDRESSED_BY_DEFAULT, NO_NAMES, NO_RETRACTIONS),
    )


TABLE = {
    ONEBOT: Traits(
        account=Event.get_self_id,
        sent_at=lambda event: raw(event, "time"),
        group_session=r"(\d+_)?{chat}",
        limits=(),
    ),
    "qq_official": _qq_official(answers_once=False),
    "qq_official_webhook": _qq_official(answers_once=True),
    "telegram": Traits(
        name=lambda event: raw(event, "message", "from_user", "full_name") or "",
        handle=lambda event: raw(event, "message", "from_user", "username") or "",
        sent_at=lambda event: raw(event, "message", "date"),
        mentions=_telegram_mentions,
        mends_text=_telegram_text,
        writes_ats=False,
        ats_are_handles=True,
        has_slash=_telegram_slash,
        limits=(ADDRESSED_BY_DEFAULT, NO_RETRACTIONS),
    ),
    "discord": Traits(
        sent_at=lambda event: raw(event, "created_at"),
        mentions=_listed_mentions,
        mends_text=_discord_text,
        has_slash=lambda event: event.is_slash_command() or None,
    ),
    "satori": Traits(group=_satori_channel, account=Event.get_self_id, group_session="{part}"),
    "lark": Traits(
        name=_name_unless_id,
        group_session="(.+%)?{chat}",
        limits=(ADDRESSED_BY_DEFAULT, NO_NAMES, NO_RETRACTIONS),
    ),
    "dingtalk": Traits(
        writes_ats=False,
        can_send=lambda adapter, session: ":FriendMessage:" in session or ":cid" in session,
        answers_once=True,
        shared_session="(?!cid).+",
        limits=(ADDRESSED_ONLY, NO_RETRACTIONS),
    ),
    "wecom": Traits(
        can_send=lambda adapter, session: not hasattr(adapter.client, "kf_message"),
    ),
    # Whatever the session, the adapter posts to the one group that its push webhook belongs to.
    "wecom_ai_bot": Traits(
        can_send=_never,
        answers_once=True,
        group_session="wecom_ai_bot_wecomai_{chat}",
        private_session="wecom_ai_bot_wecomai_{chat}",
        limits=(ADDRESSED_ONLY, NO_RETRACTIONS),
    ),
    "weixin_official_account": Traits(name=_nothing, can_send=_never, answers_once=True),
    "weixin_oc": Traits(name=_nothing),
    WEBCHAT: Traits(
        message_id=_webchat_turn, answers_once=True, private_session="webchat!{chat}!.*", limits=()
    ),
    "slack": Traits(name=_name_unless_id, group_session="(.+_)?{chat}"),
    "mattermost": Traits(handle=Event.get_sender_name),
    "kook": Traits(sent_at=lambda event: raw(event, "msg_timestamp")),
    "line": Traits(name=_nothing, limits=(NO_NAMES, NO_RETRACTIONS)),
    # A note's "session" is the public timeline, and a member's own session in a room is no address.
    "misskey": Traits(
        sent_at=lambda event: raw(event, "createdAt"),
        can_send=lambda adapter, session: not re.search(":note%|:room%.*_", session),
        group_session="{chat}|room%{chat}(_.+)?",
        private_session="chat%{chat}",
    ),
}
OTHER = Traits(group_session="(.+_)?{chat}")


def is_whole_guild(adapter: str, chat: Mapping[str, Any]) -> bool:
    """A Satori chat from before channels were kept apart. It mixes them, so it must speak in none."""
    return (adapter, chat["kind"]) == ("satori", "group") and not TABLE[adapter].is_session_of(
        chat["session"], "group", chat["external_id"]
    )


def of(event: Event) -> Traits:
    return TABLE.get(event.get_platform_name(), OTHER)


def adapter_of(context: Context, session: str) -> Any:
    return context.get_platform_inst(session.partition(":")[0])


def of_session(context: Context, session: str) -> Traits:
    adapter = adapter_of(context, session)
    return TABLE.get(adapter.meta().name, OTHER) if adapter else OTHER


def can_send(context: Context, session: str) -> bool:
    adapter = adapter_of(context, session)
    return bool(adapter) and of_session(context, session).can_send(adapter, session)


def limits(context: Context) -> list[Words]:
    found = []
    for adapter in context.platform_manager.platform_insts:
        platform = adapter.meta().id
        lacks = list(TABLE.get(adapter.meta().name, OTHER).limits)
        if not can_send(context, f"{platform}:FriendMessage:"):
            lacks.insert(0, NO_FIRST_WORD)
        if lacks:
            zh, en = "；".join(one.zh for one in lacks), "; ".join(one.en for one in lacks)
            found.append(Words(f"{platform}：{zh}。", f"{platform}: {en}."))
    return found
