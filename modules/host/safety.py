"""AstrBot's content safety, which looks at a message only after Amber has been shown it."""

import re
from contextlib import suppress
from typing import Any

from astrbot.api import message_components as parts
from astrbot.api.event import AstrMessageEvent

from ..core.text import media


def is_blocked(event: AstrMessageEvent, config: Any) -> bool:
    """By the host's keywords, which it also looks for in the quoted message."""
    quotes = (part.message_str for part in event.get_messages() if isinstance(part, parts.Reply))
    return has_keyword("\n".join([event.message_str, *filter(None, quotes)]), config)


def without_blocked_content(text: str, config: Any) -> str:
    """The host never reads a card or a forwarded chat, so its keywords have not been tried there."""

    def checked(found: Any) -> str:
        is_unfit = has_keyword(found["content"] or "", config)
        return media.placeholder(found["kind"]) if is_unfit else str(found[0])

    return media.PLACEHOLDER.sub(checked, text)


def asks_a_service(config: Any) -> bool:
    """Then only the host can tell, and a message must wait until it has passed."""
    return bool(config["content_safety"]["baidu_aip"]["enable"])


def has_keyword(text: str, config: Any) -> bool:
    rules = config["content_safety"]["internal_keywords"]
    for keyword in rules["extra_keywords"] or () if rules["enable"] else ():
        with suppress(re.error):
            if re.search(keyword, text):
                return True
    return False
