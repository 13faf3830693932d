"""SillyTavern's chat files: one person's talk with a character, who becomes the bot."""

import re
from functools import partial

from ..reading import Item, Items, Reading, Records
from ..values import text
from . import talk
from .talk import Chat, Said

_OLD_TIME = re.compile(r"(\S+?) ?@(\d+)h ?(\d+)m ?(\d+)s.*")


def read(reading: Reading, rows: Items) -> Records:
    return talk.read(reading, Chat("private"), rows, partial(_said, reading.options.user))


def _said(user: str, item: Item) -> Said | None:
    if "mes" not in item or item.get("is_system"):
        return None
    time = text(item["send_date"])
    if old := _OLD_TIME.fullmatch(time):
        time = "{} {}:{:0>2}:{:0>2}".format(*old.groups())
    return Said(time, item["mes"], user=user, name=item.get("name"), is_bot=not item.get("is_user"))
