"""ChatLab's own format, 0.0.1 and 0.0.2, as JSON or JSON Lines."""

import re
from functools import partial
from itertools import chain

from ...core.text import media
from ..reading import Item, Items, Reading, Records
from ..values import identifier, text
from . import talk
from .talk import Chat, Said

SYSTEM, RECALLED = 80, 81
_ID = re.compile(r"[\w@#.!:+=-]+", re.ASCII)
_MEDIA = {
    1: media.IMAGE,
    2: media.VOICE,
    3: media.VIDEO,
    4: media.FILE,
    5: media.STICKER,
    8: media.PLACE,
    22: media.POKE,
    26: media.FORWARD,
} | dict.fromkeys((20, 21, 23, 24, 27), media.CARD)


def read(reading: Reading, export: Item) -> Records:
    members = {text(one["platformId"]): one for _, one in export.get("members") or ()}
    return _read(reading, export["meta"], members, export["messages"])


def read_lines(reading: Reading, rows: Items) -> Records:
    rows = iter(rows)
    _, header = next(rows)
    members: dict[str, Item] = {}
    for number, row in rows:
        if row.get("_type") != "member":
            return _read(reading, header["meta"], members, chain([(number, row)], rows))
        members[text(row["platformId"])] = row
    return iter(())


def _read(reading: Reading, meta: Item, members: dict[str, Item], messages: Items) -> Records:
    chat = Chat(
        "group" if meta["type"] == "group" else "private",
        identifier(meta.get("groupId")),
        name=text(meta.get("name")),
        adapter=text(meta.get("platform")),
        parties=() if meta["type"] == "group" else tuple(members),
    )
    return talk.read(reading, chat, messages, partial(_said, members))


def _said(members: dict[str, Item], item: Item) -> Said | None:
    kind = int(item.get("type") or 0)
    if item.get("_type", "message") != "message" or kind == SYSTEM:
        return None
    if not (sender := text(item.get("sender"))) and kind != RECALLED:
        return None
    member = members.get(sender, {})
    names = (one.get(key) for key in ("groupNickname", "accountName") for one in (item, member))
    return Said(
        time=item["timestamp"],
        text=talk.shown_as(_MEDIA.get(kind), item.get("content")),
        # Where ChatLab's own source had no id, it puts the nickname in its place.
        user=sender if _ID.fullmatch(sender) else "",
        name=next(filter(None, names), "" if _ID.fullmatch(sender) else sender),
        id=item.get("platformMessageId"),
        reply_to=item.get("replyToMessageId"),
        is_recalled=kind == RECALLED,
    )
