"""The text that QQ's own message manager exports."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ...core.language import Refusal
from ..reading import Item, Reading, Records, at_line
from ..values import moment
from . import talk
from .talk import Chat, Said

_HEADER = re.compile(
    r"(?P<time>\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?\s+(?:星期.\s|周.\s)?(?:[上下]午\s?)?"
    r"\d\d?:\d\d:\d\d(?:\s[AP]M)?)(?:[ \xa0\u3000]+(?:【[^】]*】)?(?P<name>.{0,200}?)"
    r"(?:[(（](?P<number>\d{5,})[)）]|<(?P<address>[\w@.+-]+)>)?)?"
)
_FRIENDS = re.compile(r"消息分组[:：]\s*(?:我的好友|临时会话|陌生人)\s*$")
_GROUPS = re.compile(
    r"消息分组[:：]\s*(?:我的群聊|我的QQ群|已退出的群|我的多人聊天|我的讨论组)\s*$"
)
_SYSTEM = ("10000", "1000000")


def is_qq(top: Iterable[str]) -> bool:
    return any(line.startswith("消息对象") or _HEADER.fullmatch(line.strip()) for line in top)


def read(reading: Reading, top: list[str], lines: Iterable[str]) -> Records:
    messages = _messages(reading, lines)
    first = next(messages, None)
    # Only a private chat's export goes without ids, or is filed under friends.
    head = top[: first[0]] if first else top
    lacks_ids = first and not first[1]["user"] and not any(map(_GROUPS.match, head))
    is_private = lacks_ids or any(map(_FRIENDS.match, top))
    chat = Chat("private" if is_private else "", adapter="aiocqhttp")
    return talk.read(reading, chat, chain([first] if first else [], messages), _said)


def _said(item: Item) -> Said | None:
    if item["user"] in _SYSTEM and item["name"] in ("", "系统消息"):
        return None
    return Said(item["time"], "\n".join(item["body"]), user=item["user"], name=item["name"])


def _messages(reading: Reading, lines: Iterable[str]) -> Iterator[tuple[int, Item]]:
    message: Item = {}
    start, previous, chats = 0, "", 0
    for number, line in enumerate((line.rstrip() for line in lines), 1):
        if line.startswith("消息对象") and previous.startswith("====") and (chats := chats + 1) > 1:
            raise at_line(
                number,
                "文件里不止一个聊天，请一次只导出一个",
                "a second chat begins here; export one chat at a time",
            )
        header = _HEADER.fullmatch(line.strip())
        user = header and (header["number"] or header["address"])
        if header and not (
            message and _is_pasted(reading, message, header["time"], user, previous)
        ):
            if message:
                yield start, message
            start = number
            message = {"time": header["time"], "name": header["name"], "user": user, "body": []}
        elif message:
            message["body"].append(line)
        previous = line
    if message:
        yield start, message


def _is_pasted(reading: Reading, message: Item, time: str, user: object, previous: str) -> bool:
    """Whether a header is part of a log that somebody pasted: it lacks an id, or goes back in time."""
    if not previous:
        return False
    if message["user"] and not user:
        return True
    try:
        own, before = (moment(one, dates=reading.options.dates) for one in (time, message["time"]))
    except Refusal:
        return False
    return own < before
