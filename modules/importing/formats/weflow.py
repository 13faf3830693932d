"""WeFlow's export of a WeChat chat."""

from functools import partial

from ...core.text import media
from ..reading import Item, Reading, Records
from ..values import identifier, text
from . import talk
from .talk import Chat, Said

_MEDIA = {
    "图片消息": media.IMAGE,
    "语音消息": media.VOICE,
    "视频消息": media.VIDEO,
    "文件消息": media.FILE,
    "动画表情": media.STICKER,
    "位置消息": media.PLACE,
    "聊天记录": media.FORWARD,
}
_TEXT = ("文本消息", "引用消息", "")


def read(reading: Reading, export: Item) -> Records:
    session = export["session"]
    key = identifier(session.get("wxid"))
    is_group = key.endswith("@chatroom") or session.get("type") == "群聊"
    own = (one.get("senderUsername") for _, one in export["messages"] if one.get("isSend") == 1)
    chat = Chat(
        "group" if is_group else "private",
        key,
        name=text(session.get("displayName")),
        adapter="wechat",
        parties=() if is_group else (key, identifier(next(own, ""))),
    )
    return talk.read(reading, chat, export["messages"], partial(_said, key if is_group else None))


def _said(group: str | None, item: Item) -> Said | None:
    kind = text(item.get("type"))
    if kind == "系统消息" or (group and item.get("senderUsername") == group):
        return None
    if not (item.get("senderUsername") or item.get("senderDisplayName")):
        return None
    return Said(
        time=item["createTime"],
        text=talk.shown_as(
            None if kind in _TEXT else _MEDIA.get(kind, media.CARD), item.get("content")
        ),
        user=item.get("senderUsername"),
        name=item.get("senderDisplayName"),
        id=item.get("localId"),
    )
