"""Telegram Desktop's result.json."""

from functools import partial

from ...core.text import media
from ..reading import Item, Reading, Records
from ..values import identifier, text
from . import talk
from .talk import Chat, Said

_ID_PREFIXES = {"private_group": "-", "private_supergroup": "-100", "public_supergroup": "-100"}
_PRIVATE = ("personal_chat", "bot_chat", "saved_messages")
_MEDIA = {
    "sticker": media.STICKER,
    "animation": media.IMAGE,
    "voice_message": media.VOICE,
    "video_message": media.VIDEO,
    "video_file": media.VIDEO,
}
_MARKED = {"forwarded_from", "photo", "media_type", "location_information", "file"}


def is_export(export: Item) -> bool:
    kind = export.get("type", "")
    return "chats" in export or kind in (*_ID_PREFIXES, *_PRIVATE) or kind.endswith("_channel")


def read(reading: Reading, export: Item) -> Records:
    """One chat, or the groups in the export of a whole account."""
    chosen = reading.group(reading.options.group).id if reading.options.group else ""
    for one in export["chats"]["list"] if "chats" in export else [export]:
        prefix = _ID_PREFIXES.get(text(one.get("type")))
        chat = Chat(
            "group" if prefix else "private" if one.get("type") in _PRIVATE else "",
            prefix + identifier(one["id"]) if prefix and one.get("id") else "",
            name=text(one.get("name")),
            adapter="telegram",
            live_ids=prefix == "-100",
        )
        if one is export or (prefix and chosen in ("", chat.id)):
            yield from talk.read(reading, chat, one["messages"], partial(_said, chat, {}))


def _said(chat: Chat, topics: dict[object, Chat], item: Item) -> Said | None:
    own, quoted = item.get("id"), item.get("reply_to_message_id")
    # AstrBot takes each topic of a forum for a group. An export shows topics as chains of replies.
    if item.get("action") == "topic_created":
        topics[own] = chat._replace(topic=identifier(own))
    elif quoted in topics:
        topics[own] = topics[quoted]
    if item.get("type") == "service":
        return None
    said = item["text"]
    if isinstance(said, list):
        said = "".join(str(part["text"] if isinstance(part, dict) else part) for part in said)
    return Said(
        time=item.get("date_unixtime") or item["date"],
        text=said if _MARKED.isdisjoint(item) else talk.joined(*_marks(item), said),
        user=text(item.get("from_id")).removeprefix("user"),
        name=item.get("from"),
        id=own,
        reply_to=quoted,
        chat=topics.get(own),
    )


def _marks(item: Item) -> list[str]:
    shown = media.IMAGE if item.get("photo") else _MEDIA.get(item.get("media_type") or "")
    kinds = [
        media.FORWARD if "forwarded_from" in item else None,
        shown,
        media.PLACE if item.get("location_information") else None,
    ]
    marks = [media.placeholder(kind) for kind in kinds if kind]
    if item.get("file") and not shown:
        marks.append(media.placeholder(media.FILE, text(item.get("file_name"))))
    return marks
