"""How a message's text stands for what is not text: [图片], or with its content, [图片: 一只猫]."""

import regex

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

_CONTENT = r"(?:[^\[\]]|\[\w{2,3}\])*+"  # a secret in it may have become a mask, such as [密钥]
PLACEHOLDER = regex.compile(rf"\[(?P<kind>{'|'.join(KINDS)})(?:: (?P<content>{_CONTENT}))?\]")


def placeholder(kind: str, content: str = "") -> str:
    """The content becomes one line that cannot leave its brackets."""
    content = quote(content).replace("[", "(").replace("]", ")")
    if len(content) > LONGEST_CONTENT:
        # Not within a word or an address: a key that is cut in two is no longer known for one.
        content = regex.sub(r"(?r)[!-~]*\Z", "", content[: LONGEST_CONTENT - 1], count=1) + "…"
    return f"[{kind}: {content}]" if content else f"[{kind}]"


def own_words(text: str) -> str:
    """What the sender wrote, without what they showed or passed on."""
    return PLACEHOLDER.sub(" ", text)


def without_blanks(text: str) -> str:
    """Without the placeholders that have no content, and so nothing to search for."""
    return PLACEHOLDER.sub(lambda found: found[0] if found["content"] else " ", text)
