"""What the readers of chat history share: the record that they map to, and all of its checks."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from ...core.clock import DAY
from ...core.language import Refusal
from ...core.text import media
from ..reading import Item, Items, Reading, Records
from ..records import Line, Name, Place, Who
from ..values import identifier, moment, text

_PICTURE = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp|bmp|avif|heic)$")
_SOUND = re.compile(r"(?i)\.(?:ogg|opus|amr|silk|mp3|m4a|wav)$")
_FILM = re.compile(r"(?i)\.(?:mp4|mov|webm|mkv|avi)$")


class Chat(NamedTuple):
    """What a file says of the chat that it holds. It may say nothing."""

    kind: str = ""  # group or private
    id: str = ""  # a group's
    name: str = ""
    adapter: str = ""
    parties: tuple[str, ...] = ()  # the two ids of a private chat, either of which may be the bot
    topic: str = ""
    live_ids: bool = False  # its messages have the ids that the bot sees
    fixed: bool = False  # --group does not move it


class Said(NamedTuple):
    """One message, with its cells as the file has them."""

    time: object
    text: object
    user: object = ""
    name: object = ""
    id: object = ""
    reply_to: object = ""
    is_bot: bool = False
    is_recalled: bool = False
    chat: Chat | None = None  # where each message names its own


type Mapping = Callable[[Item], Said | None]  # None for what is not talk, such as a notice


def read(reading: Reading, chat: Chat, items: Items, mapping: Mapping) -> Records:
    """A mistake anywhere refuses the whole file."""
    options, zone, latest = reading.options, reading.clock.zone, reading.clock.now() + DAY

    @cache
    def place_for(own: Chat) -> Place:
        return _place(reading, own)

    @cache
    def speaker(user: object, name: object, place: Place) -> Who | None:
        return _speaker(Who(identifier(user), text(name)), place, options.bot)

    def line(item: Item) -> list[Line]:
        if not (said := mapping(item)):
            return []
        if said.is_recalled and not said.time:
            return []
        own = said.chat or chat
        place, at = place_for(own), moment(said.time, zone, options.dates)
        if at > latest:
            raise Refusal(f"时间“{said.time}”还没有到", f'"{said.time}" is in the future')
        if said.is_recalled:
            return [Line(place, at, None, "", identifier(said.id))]
        if not (words := text(said.text)):
            return []
        who = None if said.is_bot else speaker(said.user, said.name, place)
        key, quoted = identifier(said.id), identifier(said.reply_to)
        return [Line(place, at, who, words, key, quoted, own.live_ids)]

    if chat.kind:
        yield Name(place_for(chat), 0, None, chat.name)
    yield from reading.each(items, line, strict=True)


def _place(reading: Reading, chat: Chat) -> Place:
    options = reading.options
    if chat.kind == "private" and options.group:
        raise Refusal(
            "这是私聊记录，不能导入到群里，请改用 --user 用户ID",
            "this is a private chat, and no group may have it; use --user ID",
        )
    if chat.kind == "group" and options.user and not (chat.fixed and chat.id):
        raise Refusal(
            "这是群聊记录，不能当作私聊导入，请改用 --group 群号",
            "this is a group's talk, and not one person's; use --group ID",
        )
    if chat.kind == "private" or (options.user and not chat.id):
        return Place("private", _partner(reading, chat), adapter=chat.adapter)
    group = chat.id if chat.fixed else options.group or chat.id
    if not group and chat.fixed and not options.user:
        # Among rows that name their groups, this one may be from a private chat.
        raise Refusal(
            "群号是空的；如果这是私聊，请加上 --user 用户ID",
            "group_id is empty; if this is private talk, add --user ID",
        )
    if not group:
        raise Refusal(
            "文件里没写这是哪个聊天，请加上 --group 群号；私聊则加上 --user 用户ID",
            "the file does not say which chat this is; add --group ID, or --user ID for a private one",
        )
    place = reading.group(group)
    return place._replace(
        id=f"{place.id}#{chat.topic}" if chat.topic else place.id, adapter=chat.adapter
    )


def _partner(reading: Reading, chat: Chat) -> str:
    """Whose private chat with the bot it is."""
    user, bot = reading.options.user, reading.options.bot
    others = set(chat.parties) - {bot, ""}
    if not user and bot in chat.parties and bot and len(others) == 1:
        return others.pop()
    if not user:
        raise Refusal(
            "这是私聊记录，请加上 --user 用户ID 和 --bot 机器人的ID",
            "this is a private chat; add --user ID, and --bot ID for the bot",
        )
    return identifier(user)


def _speaker(who: Who, place: Place, bot: str) -> Who | None:
    if bot and bot == (who.id or who.name):
        return None
    if not any(who):
        raise Refusal("没有发送者，需要 user_id 或 name", "no sender; it needs a user_id or a name")
    if place.kind == "private" and (who.id != place.id if who.id else not bot):
        raise Refusal(
            f"不能确定 {who.id or who.name} 就是 {place.id}。请用 --bot 指明机器人；群聊请改用 --group",
            f"{who.id or who.name} may not be {place.id}; name the bot with --bot, or use --group for a group",
        )
    return who


def joined(*pieces: object) -> str:
    return " ".join(filter(None, map(text, pieces)))


def shown_as(kind: str | None, content: object) -> str:
    """A message that is all of one kind of media, or with no kind, text."""
    said = text(content)
    if not kind:
        return said
    # For these, exporters write a path, markup or a placeholder of their own.
    if kind in (media.IMAGE, media.STICKER, media.VOICE, media.VIDEO) or said.startswith("<"):
        return media.placeholder(kind)
    return media.placeholder(kind, re.sub(r"^\[[^\]:：]{1,6}(?:\]|[:：](.*)\]$)", r"\1", said))


def attachment(name: str) -> str:
    for pattern, kind in ((_PICTURE, media.IMAGE), (_SOUND, media.VOICE), (_FILM, media.VIDEO)):
        if pattern.search(name):
            return media.placeholder(kind)
    return media.placeholder(media.FILE, name)
