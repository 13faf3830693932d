"""DiscordChatExporter's JSON."""

from functools import partial

from ...core.text import media
from ..reading import Item, Reading, Records
from ..values import identifier, text
from . import talk
from .talk import Chat, Said

FIRST_NUMBERED_TALK = 18  # a type that the exporter has no name for is written as its number


def read(reading: Reading, export: Item) -> Records:
    channel = export["channel"]
    is_private = channel.get("type") == "DirectTextChat"
    chat = Chat(
        "private" if is_private else "group",
        identifier(channel["id"]),
        name=text(channel.get("name")),
        adapter="discord",
        live_ids=True,
        fixed=channel.get("type") == "DirectGroupTextChat",
    )
    return talk.read(reading, chat, export["messages"], partial(_said, is_private))


def _said(is_private: bool, item: Item) -> Said | None:
    kind, author, reference = text(item["type"]), item["author"], item.get("reference") or {}
    if int(kind) < FIRST_NUMBERED_TALK if kind.isdecimal() else kind not in ("Default", "Reply"):
        return None
    is_forward = reference.get("type") == "Forward" or bool(item.get("forwardedMessage"))
    marks = [talk.attachment(text(one.get("fileName"))) for one in item.get("attachments") or ()]
    marks += [media.placeholder(media.STICKER) for _ in item.get("stickers") or ()]
    if is_forward:
        marks.append(media.placeholder(media.FORWARD))
    if item.get("embeds") and not item.get("content"):
        marks.append(media.placeholder(media.CARD, text(item["embeds"][0].get("title"))))
    return Said(
        time=item["timestamp"],
        text=talk.joined(item.get("content"), *marks),
        user=author["id"],
        name=author.get("nickname") or author.get("name"),
        id=item.get("id"),
        reply_to="" if is_forward else reference.get("messageId"),
        is_bot=is_private and bool(author.get("isBot")),  # in a group it may be any bot
    )
