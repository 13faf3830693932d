"""PersonaFlow, Stardust Diary and the Style Learner."""

from datetime import UTC

import regex

from ..databases import Tables
from ..reading import Item, Reading, Records
from ..records import (
    Impression,
    Line,
    Memory,
    Name,
    Phrase,
    Place,
    Profile,
    Who,
    place_of,
    place_of_session,
)
from ..values import decoded, identifier, items, moment, stored_time, text

_EXCHANGE = regex.compile(r'[^\n]{0,100}?: "(.*?)"\s+[^\n"]{0,100}: "(.*)"', regex.S)
_PORTRAIT = regex.compile(r"【画像】([^=]*)：(.*)", regex.S)
_STATED_ID = regex.compile(r"(?<=[：；]\s*)QQ号?\s*[=：:]\s*(?=\d)", regex.I)
_LIST_OF_IDS = regex.compile(r"\W*群成员QQ对照[^。]*\d\W*")
_BOT_IN_NAME = regex.compile(r"memory_(.+)\.db")
_NAME_AND_ID = regex.compile(r"(.*?)(?:[(（](\d+)[)）])?", regex.S)


def personaflow(reading: Reading, tables: Tables) -> Records:
    """It mixes every chat of a person's, so all of it goes to their private one."""
    last_seen: dict[str, int] = {}

    def exchange(row: Item) -> Records:
        user, at = identifier(row["qq_number"]), moment(row["chat_time"], UTC)
        last_seen[user] = max(at, last_seen.get(user, 0))
        place, whole = place_of("", user), text(row["message"])
        if parts := _EXCHANGE.fullmatch(whole):
            yield Line(place, at, Who(user), parts[1], f"pf{row['id']}")
            yield Line(place, at, None, parts[2], "", f"pf{row['id']}")
        else:  # it may hold the bot's words, which must not become the person's
            yield Memory(place, at, Who(user), whole, kind="summary")

    def impression(row: Item) -> Records:
        who = Who(identifier(row["qq_number"]), text(row.get("name")))
        opinion = [text(row.get(column)) for column in ("relationship", "impression")]
        relationship, said = ("" if value == "无" else value for value in opinion)
        exchanges = int(row.get("dialogue_count") or 0)
        at = last_seen.get(who.id, 0)
        yield Impression(place_of("", who.id), at, who, relationship, said, exchanges=exchanges)

    yield from reading.each(tables["message"], exchange)
    yield from reading.each(tables["impression"], impression)


def stardust(reading: Reading, tables: Tables) -> Records:
    nameless: dict[tuple[Place, str, str], Memory] = {}  # the newest of each attribute
    bots = {"bot", "assistant", *_BOT_IN_NAME.findall(reading.file)}

    def place(row: Item) -> Place:
        return place_of(identifier(row.get("group_id")))

    def line(row: Item) -> Records:
        who = Who(identifier(row.get("user_id")), text(row.get("user_name")))
        speaker = None if who.id in bots else who
        yield Line(place(row), moment(row["created_at"]), speaker, text(row["content"]))

    def portrait(row: Item, heading: str, pairs: str) -> Records:
        name, user = _NAME_AND_ID.fullmatch(text(row.get("user_name")) or heading).groups("")  # type: ignore[union-attr]
        attributes = dict(regex.findall(r"\s*([^=；]+?)\s*=\s*([^；]+)", pairs))
        stated = attributes.pop("QQ", "").strip()
        who = Who(stated if stated.isdecimal() else user, name)
        for key, value in attributes.items():
            at = stored_time((decoded(row.get("kv_ts")) or {}).get(key) or row.get("created_at"))
            if who.id:
                yield Profile(place(row), at, who, key, [value])
            elif not (old := nameless.get((place(row), name, key))) or old.at <= at:
                memory = Memory(place(row), at, who, f"{name}的{key}：{value}")
                nameless[memory.place, name, key] = memory

    def memory(row: Item) -> Records:
        content = text(row["content"])
        if _LIST_OF_IDS.fullmatch(content):
            return
        if (parts := _PORTRAIT.fullmatch(_STATED_ID.sub("QQ=", content))) and "=" in parts[2]:
            yield from portrait(row, parts[1], parts[2])
            return
        user, keywords = identifier(row.get("user_id")), " ".join(items(row.get("keywords")))
        at, speakers = stored_time(row.get("created_at")), (user,) if user != "system" else ()
        yield Memory(place(row), at, None, content, keywords=keywords, speakers=speakers)

    yield from reading.each(tables["short_term"], line)
    yield from reading.each(tables["long_term"], memory)
    yield from nameless.values()


def style_learner(reading: Reading, tables: Tables) -> Records:
    def expression(row: Item) -> Records:
        review = "rejected" if row.get("rejected") else "approved" if row.get("checked") else ""
        yield Phrase(
            place_of_session(text(row.get("chat_id"))),
            stored_time(row.get("last_active_time") or row.get("created_at")),
            is_term=False,
            text=text(row["style"]),
            about=text(row["situation"]),
            uses=int(row.get("count") or 1),
            review=review or "pending",
            emotion=text(row.get("emotion")),
        )

    def jargon(row: Item) -> Records:
        """Even a global term goes only to the chats that used it."""
        for session, uses in decoded(row.get("chat_id")) or [("", row.get("count") or 1)]:
            yield Phrase(
                place_of_session(session),
                stored_time(row.get("created_at")),
                is_term=True,
                text=text(row["content"]),
                about=text(row.get("meaning")),
                uses=int(uses),
                review="rejected" if row.get("rejected") else "pending",
            )

    def line(row: Item) -> Records:
        who = None if row.get("role") == "assistant" else Who("", text(row.get("sender_name")))
        place = place_of_session(text(row.get("chat_id")))
        yield Line(place, moment(row["timestamp"]), who, text(row["text"]))

    def name(row: Item) -> Records:
        if (place := place_of_session(text(row["chat_id"]))).kind == "group":
            yield Name(place, 0, None, text(row["chat_name"]))

    yield from reading.each(tables["expressions"], expression)
    yield from reading.each(tables["jargons"], jargon)
    yield from reading.each(tables["message_buffer"], line)
    yield from reading.each(tables["chat_name_cache"], name)
