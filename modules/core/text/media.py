"""How a message's text stands for what is not text: [图片], or with its content, [图片: 一只猫]."""

import regex

from . import secrets
from .quoting import quote

IMAGE = "图片"
STICKER = "表情"
VOICE = "语音"
VIDEO = "视频"
FILE = "文件"
FORWARD = "转发"
CARD = "卡片"
PLACE = "位置"
POKE = "戳一戳"
KINDS = (IMAGE, STICKER, VOICE, VIDEO, FILE, FORWARD, CARD, PLACE, POKE)
LONGEST_CONTENT = 600  # characters
LONGEST_TITLE = 200  # of a card, which leaves room for its address

PLACEHOLDER = regex.compile(rf"\[(?P<kind>{'|'.join(KINDS)})(?:: (?P<content>[^\[\]]*))?\]")


def placeholder(kind: str, content: str = "") -> str:
    """The content becomes one line that cannot leave its brackets."""
    content = quote(content).replace("[", "(").replace("]", ")")
    if len(content) > LONGEST_CONTENT:
        # Masked first: a key that is cut in two is no longer known for one.
        content = secrets.storable_form(content).replace("[", "(").replace("]", ")")
        content = content[: LONGEST_CONTENT - 1] + "…"
    return f"[{kind}: {content}]" if content else f"[{kind}]"


def own_words(text: str) -> str:
    """What the sender wrote, without what they showed or passed on."""
    return PLACEHOLDER.sub(" ", text)


def without_blanks(text: str) -> str:
    """Without the placeholders that have no content, and so nothing to search for."""
    return PLACEHOLDER.sub(lambda found: found[0] if found["content"] else " ", text)
