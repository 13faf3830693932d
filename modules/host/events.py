"""AstrBot's events as Amber's messages. All that differs between platforms is here."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from astrbot.api import message_components as parts
from astrbot.api.event import AstrMessageEvent

from ..core.ports import Incoming
from ..core.text import media

PLACEHOLDERS = {
    parts.Image: media.placeholder(media.IMAGE),
    parts.Face: media.placeholder(media.STICKER),
    parts.Record: media.placeholder(media.VOICE),
    parts.Video: media.placeholder(media.VIDEO),
    parts.File: media.placeholder(media.FILE),
    parts.Forward: media.placeholder(media.FORWARD),
    parts.Node: media.placeholder(media.FORWARD),
    parts.Nodes: media.placeholder(media.FORWARD),
    parts.Json: media.placeholder(media.CARD),
    parts.Share: media.placeholder(media.CARD),
    parts.Music: media.placeholder(media.CARD),
    parts.Location: media.placeholder(media.PLACE),
}
CLOCK_SKEW = 300  # a sender's time further ahead than this is not believed
_DISCORD_MENTION = re.compile(r"<@!?(\d+)>")


def _raw(event: AstrMessageEvent) -> Any:
    return getattr(event.message_obj, "raw_message", None)


def _onebot(event: AstrMessageEvent) -> Mapping[str, Any]:
    raw = _raw(event)
    return raw if event.get_platform_name() == "aiocqhttp" and isinstance(raw, Mapping) else {}


def retracted_id(event: AstrMessageEvent) -> str | None:
    """The message that this event withdraws. Only OneBot tells AstrBot of that."""
    raw = _onebot(event)
    return (
        str(raw["message_id"])
        if raw.get("notice_type") in ("group_recall", "friend_recall")
        else None
    )


def is_echo(event: AstrMessageEvent) -> bool:
    return bool(event.get_sender_id() == event.get_self_id())


def to_incoming(event: AstrMessageEvent, wake_prefixes: list[str], now: int) -> Incoming:
    chain, bot = event.get_messages(), str(event.get_self_id())
    quote = next((part for part in chain if isinstance(part, parts.Reply)), None)
    mentions = [str(part.qq) for part in chain if isinstance(part, parts.At)]
    mentions += [str(user.id) for user in _discord_mentions(event)]
    if quote and quote.sender_id:
        mentions.append(str(quote.sender_id))
    name = event.get_sender_name() or ""
    return Incoming(
        platform=event.get_platform_id(),
        group=""
        if event.is_private_chat()
        else str(event.get_group_id() or event.get_session_id()),
        user=str(event.message_obj.sender.user_id),
        name="" if name in ("N/A", "Unknown") else name,
        text=_text(event, wake_prefixes),
        sent_at=_sent_at(event, now),
        external_id=retracted_id(event)
        or str(getattr(event.message_obj, "message_id", "") or "")
        or None,
        session=event.unified_msg_origin,
        group_name=getattr(event.message_obj.group, "group_name", None) or "",
        reply_to=str(quote.id) if quote else None,
        quoted_text=(quote.message_str or "") if quote else "",
        mentions=tuple(
            user for user in dict.fromkeys(mentions) if user not in (bot, "all", "qq_official")
        ),
        images=tuple(filter(None, (p.url or p.file for p in chain if isinstance(p, parts.Image)))),
        to_bot=bool(event.is_at_or_wake_command),
        is_admin=event.is_admin(),
    )


def has_wake_prefix(event: AstrMessageEvent, wake_prefixes: list[str]) -> bool:
    return str(event.message_obj.message_str).strip().startswith(tuple(filter(None, wake_prefixes)))


def _text(event: AstrMessageEvent, wake_prefixes: list[str]) -> str:
    pieces: list[str] = []
    # Telegram leaves mentions in the text as well.
    inline_mentions = event.get_platform_name() == "telegram"
    for part in event.get_messages():
        if isinstance(part, parts.Plain):
            pieces.append(part.text.strip())
        elif isinstance(part, parts.At):
            if not inline_mentions and str(part.qq) not in (
                str(event.get_self_id()),
                "qq_official",
            ):
                pieces.append(f"@{part.name or part.qq}")
        elif isinstance(part, parts.File) and part.name:
            pieces.append(f"{media.placeholder(media.FILE)} {part.name}")
        else:
            pieces.append(PLACEHOLDERS.get(type(part), ""))
    if any(segment.get("type") == "mface" for segment in _onebot(event).get("message") or ()):
        pieces.append(media.placeholder(media.STICKER))
    text = " ".join(filter(None, pieces))
    if names := {str(user.id): user.display_name for user in _discord_mentions(event)}:
        text = _DISCORD_MENTION.sub(lambda match: f"@{names.get(match[1], match[1])}", text)
    # The slash is no part of what was said, but a name that wakes the bot is.
    marks = [prefix for prefix in wake_prefixes if prefix and not prefix[-1].isalnum()]
    mark = next(
        (mark for mark in marks if event.is_at_or_wake_command and text.startswith(mark)), ""
    )
    return text.removeprefix(mark).strip()


def _discord_mentions(event: AstrMessageEvent) -> list[Any]:
    return (
        list(getattr(_raw(event), "mentions", ())) if event.get_platform_name() == "discord" else []
    )


def _sent_at(event: AstrMessageEvent, now: int) -> int:
    """The sender's time. AstrBot's own timestamp is the time of arrival."""
    raw = _raw(event)
    stamp = {
        "aiocqhttp": _onebot(event).get("time"),
        "telegram": getattr(getattr(raw, "message", None), "date", None),
        "discord": getattr(raw, "created_at", None),
        "qq_official": getattr(raw, "timestamp", None),
        "qq_official_webhook": getattr(raw, "timestamp", None),
    }.get(event.get_platform_name())
    with suppress(TypeError, ValueError):
        stamp = (
            datetime.fromisoformat(stamp)
            if isinstance(stamp, str) and not stamp.isdigit()
            else stamp
        )
        seconds = int(stamp.timestamp() if isinstance(stamp, datetime) else stamp or 0)
        if 0 < seconds <= now + CLOCK_SKEW:
            return seconds
    return now
