"""Chat history: Telegram Desktop's JSON, QQ's text export, and plain tables of messages."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import Any

from ...core.clock import DAY
from ...core.language import Refusal, Words
from ...core.text import media
from ..reading import Item, Items, Reading, Records, at_line
from ..records import Line, Name, Place, Who, place_of
from ..values import identifier, moment, text

COLUMNS = {
    "time": "time timestamp sentat datetime createdat 时间 发送时间 时间戳",
    "date": "date 日期",
    "text": "text content message 内容 消息 消息内容",
    "user": "userid senderid qq uin qq号 用户id 发送者id",
    "name": "name nickname sender sendername username user speaker author 昵称 发送者 发送人",
    "group": "groupid 群号",
    "platform": "platform 平台",
    "id": "id messageid 消息id",
    "reply_to": "replyto",
    "role": "role",
}
_PRIVATE = Words(
    "这是私聊记录，不能导入到群里，请改用 --user 用户ID",
    "this is a private chat, and no group may have it; use --user ID",
)
_COMMAND = re.compile(r"/[a-z_]+(@\w+)?(\s|$)")
_QQ_HEADER = re.compile(
    r"(?P<time>\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?\s+(?:星期.\s|周.\s)?(?:[上下]午\s?)?"
    r"\d\d?:\d\d:\d\d(?:\s[AP]M)?)(?: +(?:【[^】]*】)?(?P<name>.{0,200}?)"
    r"(?:\((?P<number>\d{5,})\)|<(?P<email>[^<>\s]+@[^<>\s]+)>)?)?"
)
_QQ_SYSTEM = (Who("10000", "系统消息"), Who("10000"), Who("1000000", "系统消息"), Who("1000000"))
_TELEGRAM_GROUPS = {"private_group": "-", "private_supergroup": "-100", "public_supergroup": "-100"}
_TELEGRAM_MEDIA = {
    "sticker": media.placeholder(media.STICKER),
    "animation": media.placeholder(media.IMAGE),
    "voice_message": media.placeholder(media.VOICE),
    "video_message": media.placeholder(media.VIDEO),
    "video_file": media.placeholder(media.VIDEO),
}


def _chosen_place(reading: Reading) -> Place:
    if not (reading.options.group or reading.options.user):
        raise Refusal(
            "文件里没写这是哪个聊天，请加上 --group 群号；私聊则加上 --user 用户ID",
            "the file does not say which chat this is; add --group ID, or --user ID for a private one",
        )
    return place_of(reading.options.group, reading.options.user)


def _line(reading: Reading, place: Place, when: object, who: Who | None, said: str) -> list[Line]:
    """The line as the live log would have it, which is without commands."""
    options, now = reading.options, reading.clock.now()
    at = moment(when, reading.clock.zone, options.dates)
    if at > now + DAY:
        raise Refusal(f"时间“{when}”还没有到", f'"{when}" is in the future')
    if who and options.bot and options.bot == (who.id or who.name):
        who = None
    if who and not any(who):
        raise Refusal("没有发送者，需要 user_id 或 name", "no sender; it needs a user_id or a name")
    if who and place.kind == "private" and (who.id != place.id if who.id else not options.bot):
        raise Refusal(
            f"不能确定 {who.id or who.name} 就是 {place.id}。请用 --bot 指明机器人；群聊请改用 --group",
            f"{who.id or who.name} may not be {place.id}; name the bot with --bot, or use --group for a group",
        )
    return [Line(place, at, who, said)] if said and not _COMMAND.match(said) else []


# Plain tables


@lru_cache(maxsize=64)
def _columns(header: tuple[str, ...]) -> dict[str, str]:
    """Which of a file's columns is each of ours."""
    spelled = {re.sub(r"[\s_-]", "", name).lower(): name for name in header}
    return {
        ours: spelled[alias]
        for ours, aliases in COLUMNS.items()
        for alias in reversed(aliases.split())
        if alias in spelled
    }


def is_header(cells: list[str]) -> bool:
    found = _columns(tuple(cells))
    return "text" in found and ("time" in found or "date" in found)


def plain(reading: Reading, rows: Items) -> Records:
    return reading.each(rows, partial(_plain_row, reading), strict=True)


def _plain_row(reading: Reading, item: Item) -> Records:
    if isinstance(item, list):
        raise Refusal(
            "这是一个数组，这样的文件请命名为 .json", "this is an array; name such a file .json"
        )
    if not isinstance(item, dict) or not is_header(list(item)):
        raise Refusal("每条消息都要有 time 和 text", "every message needs a time and a text")
    row = {ours: item[theirs] for ours, theirs in _columns(tuple(item)).items()}
    group = identifier(row.get("group"))
    if not group and "group" in row and not reading.options.user:
        # Among rows that name their groups, this one may be from a private chat.
        raise Refusal(
            "群号是空的；如果这是私聊，请加上 --user 用户ID",
            "group_id is empty; if this is private talk, add --user ID",
        )
    place = place_of(group, reading.options.user) if "group" in row else _chosen_place(reading)
    when = text(row.get("time")) or row.get("date")
    if row.get("date") and re.match(r"\D{0,3}\d\d?:", text(when)):
        when = f"{row['date']} {when}"
    who = Who(identifier(row.get("user")), text(row.get("name")))
    is_bot = text(row.get("role")).lower() in ("assistant", "bot")
    place = place._replace(adapter=text(row.get("platform")))
    for line in _line(reading, place, when, None if is_bot else who, text(row["text"])):
        yield line._replace(id=identifier(row.get("id")), reply_to=identifier(row.get("reply_to")))


# QQ


def is_qq(top: Iterable[str]) -> bool:
    return any(line.startswith("消息对象") or _QQ_HEADER.fullmatch(line.strip()) for line in top)


def qq(reading: Reading, lines: Iterable[str]) -> Records:
    place = _chosen_place(reading)._replace(adapter="aiocqhttp")

    def read(item: Item) -> list[Line]:
        who = Who(item["number"] or item["email"] or "", text(item["name"]))
        said = text("\n".join(item["body"]))
        return [] if who in _QQ_SYSTEM else _line(reading, place, item["time"], who, said)

    return reading.each(_qq_messages(lines, place.kind == "group"), read, strict=True)


def _qq_messages(lines: Iterable[str], is_group: bool) -> Iterator[tuple[int, Item]]:
    start, message, previous, chats = 0, dict[str, Any](), "", 0
    for number, line in enumerate((line.rstrip() for line in lines), 1):
        chats += line.startswith("消息对象") and previous.startswith("====")
        if chats > 1:
            raise at_line(
                number,
                "文件里不止一个聊天，请一次只导出一个",
                "a second chat begins here; export one chat at a time",
            )
        header = _QQ_HEADER.fullmatch(line.strip())
        if header and is_group and not (header["number"] or header["email"]):
            if not message:  # only a private chat's export goes without ids
                raise at_line(number, *_PRIVATE)
            header = None
        # Without a blank line before it, an earlier time is a log that somebody pasted.
        if header and not (message and previous and _digits(line) < _digits(message["time"])):
            yield from [(start, message)] if message else []
            start, message = number, header.groupdict() | {"body": []}
        elif message:
            message["body"].append(line)
        previous = line
    yield from [(start, message)] if message else []


def _digits(header: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", header)[:6]]


# Telegram


def telegram(reading: Reading, export: Item) -> Records:
    """One chat, or the groups in the export of a whole account."""
    options = reading.options
    for chat in export["chats"]["list"] if "chats" in export else [export]:
        prefix = _TELEGRAM_GROUPS.get(text(chat.get("type")))
        place = place_of(prefix + identifier(chat.get("id")) if prefix and chat.get("id") else "")
        if chat is not export and (not prefix or options.group not in ("", place.id)):
            continue
        if options.group and chat.get("type") in ("personal_chat", "bot_chat", "saved_messages"):
            raise Refusal(*_PRIVATE)
        if chat is export and (options.group or options.user or place.kind != "group"):
            place = _chosen_place(reading)
        place = place._replace(adapter="telegram")
        read = partial(_telegram_message, reading, place, prefix == "-100", {})
        records = reading.each(chat["messages"], read, strict=True)
        yield from chain(records, [Name(place, 0, None, text(chat.get("name")))] if prefix else [])


def _telegram_message(
    reading: Reading, place: Place, live_ids: bool, topics: dict[str, str], item: Item
) -> Records:
    own, quoted = identifier(item.get("id")), identifier(item.get("reply_to_message_id"))
    # AstrBot takes each topic of a forum for a group. An export shows topics as chains of replies.
    if topic := own if item.get("action") == "topic_created" else topics.get(quoted):
        topics[own] = topic
        place = place._replace(id=f"{place.id}#{topic}")
    if item.get("type") == "service":
        return
    parts = item["text"] if isinstance(item["text"], list) else [item["text"] or ""]
    said = "".join(str(part["text"] if isinstance(part, dict) else part) for part in parts)
    marks = [
        media.placeholder(media.FORWARD) if "forwarded_from" in item else "",
        media.placeholder(media.IMAGE)
        if item.get("photo")
        else _TELEGRAM_MEDIA.get(item.get("media_type") or "", ""),
        media.placeholder(media.PLACE) if item.get("location_information") else "",
    ]
    if item.get("file") and not marks[1]:
        marks.append(f"[文件] {text(item.get('file_name'))}".strip())
    who = Who(identifier(item.get("from_id")).removeprefix("user"), text(item.get("from")))
    when = item.get("date_unixtime") or item["date"]
    for line in _line(reading, place, when, who, " ".join(filter(None, [*marks, text(said)]))):
        yield line._replace(id=own, reply_to=quoted, live_ids=live_ids)
