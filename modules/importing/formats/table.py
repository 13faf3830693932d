"""Plain tables of messages, home-made or an exporter's: CSV, or JSON with the same names as keys."""

import re
from functools import lru_cache

from ...core.language import Refusal
from ...core.text.terms import fold, simplified
from ..reading import Item, Items, Options, Reading, Records
from ..records import read_session
from ..values import text
from . import qq_exporter, talk
from .talk import Chat, Said

_PERSON = (
    "(?:user|sender|author|speaker|member|from|发[送言][者人]|[说发]话人|用户|成员|群友|作者)的?"
)
# Each of our columns, and the headings that stand for it, the best first.
COLUMNS = {
    "time": "time timestamp sentat datetime createdat createtime sendtime (?:发[送言]|消息|日期)?时间 时间戳",
    "date": "date senddate (?:发[送言])?日期",
    "text": "text content message msg body (?:消息|聊天|发言)?内容 消息 正文 文本",
    "user": f"(?:{_PERSON})?(?:qq(?:号码?|id|number|[账帐]号)?|uin|wxid|微信(?:号|id)) "
    f"{_PERSON}(?:id|[账帐]号|号码|编号) (?:{_PERSON})?(?:userid|uid|openid) senderusername [账帐]号",
    "name": f"name nickname 群(?:[昵暱]称|名片) "
    f"(?:{_PERSON})?(?:(?:display|nick)?name|[昵暱]称|姓名|名字|名称) {_PERSON}",
    "group": "groupid group(?:number|no|uin) (?:qq)?群(?:号码?|聊?id|组id)",
    "group_name": "group(?:name)? 群聊?(?:名称?)?",
    "session": "session(?:id)? umo 会话id",
    "kind": "(?:chat|session|conversation|channel)type (?:聊天|会话)类型 scope scene 场景 来源",
    "type": "(?:message|msg)?type (?:消息)?类型",
    "is_private": "(?:is)?private 是否私聊",
    "is_group": "isgroup 是否群聊",
    "platform": "platform 平台",
    "id": "(?:message|msg|消息)?id",
    "reply_to": "replyto(?:(?:message)?id)?",
    "role": "role 角色",
    "recalled": "(?:is)?recalled (?:是否|已)?撤回",
}
_PRIVATE = re.compile(
    r"(?:private|friend|direct|personal)[ _]?(?:chat|message)?|dm|c2c|temp"
    r"|[私单]聊.*|私信|好友.*|临时会话"
)
_GROUP = re.compile(r"(?:super)?group[ _]?(?:chat|message)?|群(?:聊.*|组|消息)?")
_NOTICES = ("system", "notice", "tool", "系统", "系统消息", "系统提示")
_BOT, _HUMAN = ("assistant", "bot", "机器人"), ("user", "human", "用户")
_YES, _NO = ("1", "true", "yes", "y", "是", "已撤回"), ("0", "false", "no", "n", "否")
_NO_GROUP = ("0", "-", "null", "NULL", "None", "NaN", "N/A", "NA", "#N/A")
_CLOCK_ONLY = re.compile(r"\D{0,3}\d\d?[:：]")


@lru_cache(maxsize=64)
def _columns(header: tuple[str, ...]) -> dict[str, str]:
    """Which of a file's columns is each of ours. A heading may have a note in brackets."""
    folded = {name: simplified(fold(name)) for name in header}
    spelled = [
        (re.sub(noise, "", plain), name)
        for noise in (r"[\W_]", r"\(.*\)|\[.*\]|[\W_]")
        for name, plain in folded.items()
    ]
    found: dict[str, str] = {}
    for ours, patterns in COLUMNS.items():
        for pattern in patterns.split():
            for plain, name in spelled:
                if name not in found.values() and re.fullmatch(pattern, plain):
                    found.setdefault(ours, name)
    return found


def is_header(cells: list[str]) -> bool:
    found = _columns(tuple(cells))
    return "text" in found and ("time" in found or "date" in found)


def read(reading: Reading, rows: Items, head: Item | None = None) -> Records:
    """`head` is what stands beside the rows in a JSON document."""
    options = reading.options
    is_private = _chat(_ours(head or {}), options).kind == "private"
    common = {"is_private": "1"} if is_private else {}
    return talk.read(reading, Chat(), rows, lambda item: _said(item, common, options))


def _ours(item: Item) -> dict[str, str]:
    return {ours: text(item[theirs]) for ours, theirs in _columns(tuple(item)).items()}


def _said(item: Item, common: dict[str, str], options: Options) -> Said | None:
    if not isinstance(item, dict) or not is_header(list(item)):
        raise Refusal("每条消息都要有 time 和 text", "every message needs a time and a text")
    row = _ours(item) | common
    role, kind = row.get("role", "").lower(), row.get("type", "").lower()
    if role in _NOTICES or kind in _NOTICES:
        return None
    when = row.get("time") or row.get("date", "")
    if row.get("date") and _CLOCK_ONLY.match(when):
        when = f"{row['date']} {when}"
    # Only QQChatExporter's spreadsheet has this column, and it writes media in its own way.
    said = qq_exporter.plain(row["text"]) if "资源数量" in item else row["text"]
    files = text(item.get("Attachments")).split(",")  # DiscordChatExporter's addresses
    marks = [talk.attachment(re.sub(r".*[/\\]|\?.*", "", file)) for file in files if file]
    return Said(
        time=when,
        text=talk.joined(said, *marks),
        user=row.get("user") or (options.user if role in _HUMAN else ""),
        name=row.get("name"),
        id=row.get("id"),
        reply_to=row.get("reply_to"),
        is_bot=role in _BOT,
        is_recalled=row.get("recalled", "").lower() in _YES,
        chat=_chat(row, options),
    )


def _chat(row: dict[str, str], options: Options) -> Chat:
    adapter, session = row.get("platform", ""), read_session(row.get("session", ""))[0]
    kinds = [row.get(column, "").lower() for column in ("kind", "type", "group", "group_name")]
    if (
        any(map(_PRIVATE.fullmatch, kinds))
        or session.kind == "private"
        or row.get("is_private", "").lower() in _YES
        or row.get("is_group", "").lower() in _NO
    ):
        return Chat("private", adapter=adapter)
    kind = "group" if any(map(_GROUP.fullmatch, kinds)) else ""
    if session.kind == "group":
        return Chat("group", session.id, adapter=adapter or session.platform, fixed=True)
    if "group" in row and (row["group"] or not kind):
        return Chat(
            kind, "" if row["group"] in _NO_GROUP else row["group"], adapter=adapter, fixed=True
        )
    return Chat(
        kind, "" if options.group or options.user else row.get("group_name", ""), adapter=adapter
    )
