"""AstrBot's events as Amber's messages. What differs between platforms is in platforms.py."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from astrbot.api import message_components as parts
from astrbot.api.event import AstrMessageEvent

from ..core.ports import Incoming
from ..core.text import media
from . import platforms, segments
from .platforms import raw

CLOCK_SKEW = 300  # a sender's time further ahead than this is not believed
MILLISECONDS_FROM = 10**11  # as seconds, it would be the year 5138
NOBODY = ("", "all", "qq_official")
NO_NAME = ("N/A", "Unknown", "unknown")
_INLINE_MENTION = re.compile(r"""<@!?(\w+)>|<qqbot-at-user id="(\w+)" ?/>""")


def is_onebot(event: AstrMessageEvent) -> bool:
    return bool(event.get_platform_name() == platforms.ONEBOT)


def retracted_id(event: AstrMessageEvent) -> str | None:
    """The message that this event withdraws. Only OneBot tells AstrBot of that."""
    is_notice = is_onebot(event) and raw(event, "notice_type") in ("group_recall", "friend_recall")
    return str(raw(event, "message_id")) if is_notice else None


def is_echo(event: AstrMessageEvent) -> bool:
    return bool(event.get_sender_id() == event.get_self_id())


def to_incoming(event: AstrMessageEvent, wake_prefixes: list[str], now: int) -> Incoming:
    traits, chain = platforms.of(event), event.get_messages()
    quote = next((part for part in chain if isinstance(part, parts.Reply)), None)
    ats = [str(part.qq) for part in chain if isinstance(part, parts.At)]
    mentions = [*(() if traits.ats_are_handles else ats), *traits.mentions(event)]
    if quote and quote.sender_id and quote.sender_nickname != event.get_self_id():
        mentions.append(str(quote.sender_id))
    name = traits.name(event)
    return Incoming(
        platform=event.get_platform_id(),
        group=traits.group(event),
        user=str(event.message_obj.sender.user_id),
        name="" if name in NO_NAME else name,
        text=text_of(event, wake_prefixes),
        sent_at=_seconds(traits.sent_at(event), now),
        external_id=retracted_id(event) or str(traits.message_id(event) or "") or None,
        session=event.unified_msg_origin,
        group_name=_group_name(event),
        reply_to=str(quote.id) if quote else None,
        quoted_text=(_chain_text(event, quote.chain or ()) or quote.message_str or "")
        if quote
        else "",
        mentions=_others(event, mentions),
        handles=_others(event, ats) if traits.ats_are_handles else (),
        images=tuple(filter(None, (p.url or p.file for p in chain if isinstance(p, parts.Image)))),
        to_bot=bool(event.is_at_or_wake_command),
        is_admin=event.is_admin(),
        account=str(traits.account(event)),
        handle=traits.handle(event),
    )


def has_wake_prefix(event: AstrMessageEvent, wake_prefixes: list[str]) -> bool:
    if (known := platforms.of(event).has_slash(event)) is not None:
        return known
    return str(event.message_obj.message_str).strip().startswith(tuple(filter(None, wake_prefixes)))


def text_of(event: AstrMessageEvent, wake_prefixes: list[str], opened: object = None) -> str:
    """`opened` stands for OneBot's segments, once the chats forwarded in them have been read."""
    chain = event.get_messages()
    if is_onebot(event) and raw(event, "message"):
        # The adapter drops the segments that it does not know, and much of those that it does.
        names = {str(part.qq): part.name for part in chain if isinstance(part, parts.At)}
        text = segments.text_of(opened or raw(event, "message"), event.get_self_id(), names)
    else:
        text = platforms.of(event).mends_text(event, _chain_text(event, chain)).strip()
    # The slash is no part of what was said, but a name that wakes the bot is.
    marks = [prefix for prefix in wake_prefixes if prefix and not prefix[-1].isalnum()]
    mark = next(
        (mark for mark in marks if event.is_at_or_wake_command and text.startswith(mark)), ""
    )
    return text.removeprefix(mark).strip()


def with_transcripts(text: str, as_sent: Sequence[Any], now: Sequence[Any]) -> str:
    """The host puts a voice message's words in its place. They are the sender's own: [语音] 你好."""
    words = iter(
        [
            after.text.strip() if isinstance(after, parts.Plain) else ""
            for before, after in zip(as_sent, now, strict=False)
            if isinstance(before, parts.Record)
        ]
    )
    voice = re.escape(media.placeholder(media.VOICE))
    return re.sub(voice, lambda found: f"{found[0]} {next(words, '')}".strip(), text)


def _chain_text(event: AstrMessageEvent, chain: Sequence[Any]) -> str:
    text = " ".join(filter(None, (_part_text(event, part) for part in chain)))
    names = platforms.of(event).mentions(event)

    def mention(found: re.Match[str]) -> str:
        user = found[1] or found[2]
        return f"@{names.get(user) or user}" if _others(event, [user]) else ""

    return _INLINE_MENTION.sub(mention, text).strip()


def _part_text(event: AstrMessageEvent, part: Any) -> str:
    match part:
        case parts.Plain():
            return str(part.text).strip()
        case parts.At():
            is_shown = platforms.of(event).writes_ats and str(part.qq) != "qq_official"
            is_bot = str(part.qq) == event.get_self_id()
            return f"@{part.name or part.qq}" if is_shown and not is_bot else ""
        case parts.File():
            return media.placeholder(media.FILE, part.name or "")
        case parts.Json():
            return segments.card(part.data)
        case parts.Node() | parts.Nodes():
            nodes = part.nodes if isinstance(part, parts.Nodes) else [part]
            lines = (f"{one.name}: {_chain_text(event, one.content)}" for one in nodes)
            return media.placeholder(media.FORWARD, " / ".join(lines))
        case parts.Reply():
            return ""
    return segments.describe(type(part).__name__.lower(), vars(part))  # modelled on OneBot's


def _others(event: AstrMessageEvent, users: list[str]) -> tuple[str, ...]:
    return tuple(one for one in dict.fromkeys(users) if one not in (event.get_self_id(), *NOBODY))


def _group_name(event: AstrMessageEvent) -> str:
    name = getattr(event.message_obj.group, "group_name", None) or ""
    channel = raw(event, "channel", "name") if event.get_platform_name() == "satori" else None
    return "-".join(dict.fromkeys(filter(None, (name, channel))))


def _seconds(stamp: Any, now: int) -> int:
    """The sender's time, in whichever form the platform gives it."""
    with suppress(TypeError, ValueError):
        if isinstance(stamp, str) and not stamp.isdigit():
            stamp = datetime.fromisoformat(stamp)
        seconds = int(stamp.timestamp() if isinstance(stamp, datetime) else stamp or 0)
        if seconds >= MILLISECONDS_FROM:
            seconds //= 1000
        if 0 < seconds <= now + CLOCK_SKEW:
            return seconds
    return now
