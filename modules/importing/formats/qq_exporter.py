"""QQChatExporter, versions 4 to 6: its JSON, its folder of JSON Lines, and its text."""

import re
from collections.abc import Iterable, Iterator

from ...core.text import media
from ..reading import Item, Items, Reading, Records
from ..values import identifier, text
from . import talk
from .talk import Chat, Said

TEXT_MARK = "[QQChatExporter"
_KINDS = {"group": "group", "private": "private", "temp": "private"}
_TEXT_KINDS = {"群聊": "group", "私聊": "private", "临时会话": "private"}
# The quoted text may have lines and brackets of its own, and those may not be paired.
_PAIRED = r"\[回复 (?:[^\[\]]|\[[^\[\]]*\])*\]"
_REPLY = re.compile(
    rf"(?s)^\s*(?:\[回复消息\]|{_PAIRED}(?:\n|$)|\[回复 .*?\](?:\n|$)|{_PAIRED}|\[回复 [^\n]*?\])"
)
_MEDIA = re.compile(r"\[(图片|视频|语音|文件)[:：] ?((?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]")
_SPEAKER = re.compile(r"(?:\[[^\]]*\] )?(.+):")
_TIME = re.compile(r"时间: ?(\d.*)")
_AFTER_TEXT = re.compile(r"(?:\n(?:资源: \d.*|\s+- \w+: .*|提及: .*|回复: .*|\s*))*\Z")
_FOOTER = re.compile(r"(?s)\n={10,}\n\s*导出完成.*")


def read(reading: Reading, export: Item, messages: Items) -> Records:
    """`export` is empty for a chunk that has come alone."""
    info = export.get("chatInfo") or {}
    kind = _KINDS.get(info.get("type", ""), "")
    group = identifier(info.get("peerUid")) if kind == "group" else ""
    if kind == "group" and not group and "messages" in export:  # version 4 has it in each message
        receivers = (one.get("receiver") or {} for _, one in export["messages"])
        group = identifier(next(filter(None, (one.get("uid") for one in receivers)), ""))
    chat = Chat(
        kind,
        group,
        name=text(info.get("name")),
        adapter="aiocqhttp",
        parties=(identifier(info.get("peerUin")), identifier(info.get("selfUin"))),
    )
    return talk.read(reading, chat, messages, _said)


def _said(item: Item) -> Said | None:
    if item.get("system") or item.get("isSystemMessage"):
        return None
    content, sender = item.get("content") or {}, item["sender"] or {}
    user = sender.get("uin") if sender.get("uin") not in ("0", 0) else ""
    if not (user or sender.get("name")):  # a notice of QQ's that is not marked as one
        return None
    replies = (
        one.get("data") or {} for one in content.get("elements") or () if one.get("type") == "reply"
    )
    return Said(
        time=item["timestamp"],
        text=plain(text(content.get("text"))),
        user=user,
        name=sender.get("name"),
        id=item.get("id") or item.get("messageId"),
        reply_to=next(replies, content.get("reply") or {}).get("referencedMessageId"),
        is_recalled=bool(item.get("recalled") or item.get("isRecalled")),
    )


def plain(said: str) -> str:
    """Without the quoted message, and with media as the log has them."""
    if "[" not in said:
        return said
    return _MEDIA.sub(
        lambda mark: media.placeholder(mark[1], mark[2] if mark[1] == media.FILE else ""),
        _REPLY.sub("", said),
    )


def read_text(reading: Reading, top: list[str], lines: Iterable[str]) -> Records:
    head = dict(re.findall(r"(?m)^聊天(名称|类型)[:：] *(.*?)\s*$", "".join(top)))
    kind = _TEXT_KINDS.get(head.get("类型", ""), "")
    chat = Chat(kind, name=head.get("名称", ""), adapter="aiocqhttp")
    return talk.read(reading, chat, _text_messages(lines), _text_said)


def _text_said(item: Item) -> Said | None:
    body = _FOOTER.sub("", "\n".join(item["body"]))
    said = _AFTER_TEXT.sub("", body).removeprefix("内容:")
    return (
        None if item["name"] == "系统消息" else Said(item["time"], plain(said), name=item["name"])
    )


def _text_messages(lines: Iterable[str]) -> Iterator[tuple[int, Item]]:
    """A message begins after a blank line, with its speaker and then its time."""
    start, message = 0, None
    body = ["", ""]
    for number, line in enumerate((line.rstrip() for line in lines), 1):
        time = _TIME.fullmatch(line)
        speaker = time and len(body) > 1 and not body[-2] and _SPEAKER.fullmatch(body[-1])
        if time and speaker:
            body.pop()
            if message:
                yield start, message
            start, body = number, []
            message = {"name": speaker[1], "time": time[1], "body": body}
        else:
            body.append(line)
    if message:
        yield start, message
