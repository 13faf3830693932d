"""OneBot's message segments as text. What was shared is named, and never fetched."""

import html
import json
from collections.abc import Mapping, Sequence
from typing import Any

import regex

from ..core.text import media

type Segment = Mapping[str, Any]

FORWARD_LINES = 20  # of a forwarded chat; media.py limits its characters
_CQ_CODE = regex.compile(r"\[CQ:(\w+)((?:,[^,\]]*)*)\]")
_XML_FIELD = regex.compile(r"<title[^>]*>([^<]+)<|<summary[^>]*>([^<]+)<|\burl=\"([^\"]+)\"")
_NO_NAME = ("", "动画表情", "图片", "表情", "商城表情")
_MUSIC_PAGES = {
    "163": "https://music.163.com/song?id={}",
    "qq": "https://i.y.qq.com/v8/playsong.html?songid={}",
}


def parse(message: object) -> list[Segment]:
    """A message in either of OneBot's formats: an array, or a string with CQ codes."""
    if isinstance(message, list):
        return [one for one in message if isinstance(one, Mapping)]
    if not isinstance(message, str):
        return []
    segments: list[Segment] = []
    end = 0
    for code in _CQ_CODE.finditer(message):
        pairs = (pair.partition("=") for pair in code[2].split(",") if pair)
        segments.append(_plain(message[end : code.start()]))
        segments.append({"type": code[1], "data": {k: html.unescape(v) for k, _, v in pairs}})
        end = code.end()
    return [*segments, _plain(message[end:])]


def _plain(escaped: str) -> Segment:
    return {"type": "text", "data": {"text": html.unescape(escaped)}}


def values(message: object, kind: str, key: str) -> list[str]:
    """Such as everyone @-ed, `values(m, "at", "qq")`, or the quoted id, `values(m, "reply", "id")`."""
    found = (_field(_data(one), key) for one in parse(message) if one.get("type") == kind)
    return [value for value in found if value]


def text_of(
    message: object,
    bot: str = "",
    names: Mapping[str, str] | None = None,
    *,
    is_forwarded: bool = False,
) -> str:
    """`names` holds the names of those @-ed, by id. An @ of the bot itself is left out."""
    pieces: list[str] = []
    was_text = False
    for segment in parse(message):
        kind, data = str(segment.get("type")), _data(segment)
        if kind == "text" and was_text:
            pieces[-1] += str(data.get("text", ""))
        elif kind == "text":
            pieces.append(str(data.get("text", "")))
        elif kind == "at":
            pieces.append(_mention(data, bot, names or {}))
        elif kind in ("forward", "node") and is_forwarded:
            pieces.append(media.placeholder(media.FORWARD))
        else:
            pieces.append(describe(kind, data))
        was_text = kind == "text"
    return " ".join(filter(None, (piece.strip() for piece in pieces)))


def _mention(data: Segment, bot: str, names: Mapping[str, str]) -> str:
    user = _field(data, "qq")
    if user == bot:
        return ""
    name = "全体成员" if user == "all" else names.get(user) or _field(data, "name").lstrip("@")
    return f"@{name or user}"


def describe(kind: str, data: Segment) -> str:
    """One segment that is not text. Nothing for one that shows nothing, such as a quote."""
    match kind:
        case "markdown":
            return _field(data, "markdown", "content")
        case "image":  # it keeps its place among the images, where its caption will go
            name = _sticker_name(data)
            sticker = media.placeholder(media.STICKER, name) if name else ""
            return _joined(media.placeholder(media.IMAGE), sticker)
        case "face" | "mface" | "marketface":
            return media.placeholder(media.STICKER, _sticker_name(data))
        case "dice" | "rps":
            return media.placeholder(media.STICKER, "骰子" if kind == "dice" else "猜拳")
        case "record":
            return media.placeholder(media.VOICE)
        case "video":
            return media.placeholder(media.VIDEO)
        case "file":
            return media.placeholder(media.FILE, _field(data, "file_name", "name", "file"))
        case "forward":
            return forwarded(data.get("content"))
        case "node":
            return forwarded([data])
        case "location":
            point = ",".join(filter(None, (_field(data, "lat"), _field(data, "lon"))))
            place = _joined(_field(data, "title"), _field(data, "content"))
            return media.placeholder(media.PLACE, place or point)
        case "share" | "music":
            page = _MUSIC_PAGES.get(_field(data, "type"), "").format(_field(data, "id"))
            return _link(
                _joined(_field(data, "title"), _field(data, "singer", "content")),
                _field(data, "url") or page,
            )
        case "json" | "lightapp":
            return card(data.get("data") or data.get("content"))
        case "xml":
            found = _XML_FIELD.findall(_field(data, "data"))
            words = [html.unescape(title or summary) for title, summary, _ in found]
            return _link(_joined(*words), next((html.unescape(u) for *_, u in found if u), ""))
        case "contact":
            return media.placeholder(media.CARD)
    return ""


def card(payload: object) -> str:
    """QQ's cards have many layouts, but each keeps what it shows in one object under "meta"."""
    content = _object(payload)
    if "meta" not in content and "data" in content:
        content = _object(content["data"])
    shown = next(filter(None, map(_object, _object(content.get("meta")).values())), content)
    if isinstance(lines := shown.get("news"), list):  # the preview of a forwarded chat
        texts = (_field(_object(line), "text") for line in lines)
        return media.placeholder(media.FORWARD, " / ".join(filter(None, texts)))
    if "lat" in shown or "address" in shown:
        place = _joined(_field(shown, "name"), _field(shown, "address"))
        return media.placeholder(media.PLACE, place)
    is_notice = "encode" in shown  # a group notice, whose fields are not plain text
    words = "" if is_notice else _joined(_field(shown, "title", "nickname"), _field(shown, "desc"))
    prompt = regex.sub(r"^\[[^\]]*\]", "", _field(content, "prompt"))
    return _link(words or prompt, _field(shown, "qqdocurl", "jumpUrl", "jump_url", "url"))


def forwarded(nodes: object) -> str:
    """A forwarded chat, as `get_forward_msg` gives it or as a segment holds it."""
    lines = []
    for node in nodes[:FORWARD_LINES] if isinstance(nodes, Sequence) else ():
        node = _data(_object(node)) or _object(node)
        name = _field(_object(node.get("sender")) or node, "card", "nickname", "name")
        if text := text_of(node.get("message") or node.get("content"), is_forwarded=True):
            lines.append(f"{name}: {text}" if name else text)
    return media.placeholder(media.FORWARD, " / ".join(lines))


def _link(title: str, address: str) -> str:
    title = title[: media.LONGEST_TITLE]
    return media.placeholder(media.CARD, _joined(title, address))


def _sticker_name(data: Segment) -> str:
    name = _field(data, "summary") or _field(_object(data.get("raw")), "faceText")
    name = name.strip("[]/ ")
    return "" if name in _NO_NAME else name


def _joined(*texts: str) -> str:
    return " ".join(dict.fromkeys(filter(None, texts)))


def _data(segment: Segment) -> Segment:
    return _object(segment.get("data"))


def _object(value: object) -> Segment:
    """Members can send any JSON as a card, so no shape is taken for granted."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, Mapping) else {}


def _field(data: Segment, *keys: str) -> str:
    """The first of these that is there, since clients name their fields differently."""
    found = (data.get(key) for key in keys)
    return next((str(v).strip() for v in found if isinstance(v, (str, int, float)) and v), "")
