"""PersonaFlow, Stardust Diary, Style Learner and LivingMemory."""

from collections.abc import Callable, Iterator
from datetime import UTC
from functools import partial

import regex

from ..databases import Tables
from ..reading import Item, Items, Reading, Records
from ..records import (
    UNPLACED,
    Edge,
    Impression,
    Line,
    Memory,
    Name,
    Node,
    Phrase,
    Place,
    Profile,
    Who,
    place_of,
    place_of_session,
)
from ..values import decoded, fraction, identifier, items, moment, stored_time, text

_EXCHANGE = regex.compile(r'[^\n]{0,100}?: "(.*?)"\s+[^\n"]{0,100}: "(.*)"', regex.S)
_PORTRAIT = regex.compile(r"【画像】([^=]*)：(.*)", regex.S)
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
        yield Impression(place_of("", who.id), at, who, relationship, said, None, exchanges)

    yield from reading.each(tables["message"], exchange)
    yield from reading.each(tables["impression"], impression)


def stardust(reading: Reading, tables: Tables) -> Records:
    nameless: dict[tuple[Place, str, str], Memory] = {}  # the newest of each attribute

    def place(row: Item) -> Place:
        chat = identifier(row.get("group_id"))
        return place_of("", chat[5:]) if chat.startswith("priv_") else place_of(chat)

    def line(row: Item) -> Records:
        who = Who(identifier(row.get("user_id")), text(row.get("user_name")))
        yield Line(place(row), moment(row["created_at"]), who, text(row["content"]))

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
        if (parts := _PORTRAIT.fullmatch(content)) and "=" in parts[2]:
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
            False,
            text(row["style"]),
            text(row["situation"]),
            int(row.get("count") or 1),
            review or "pending",
            text(row.get("emotion")),
        )

    def jargon(row: Item) -> Records:
        """Even a global term goes only to the chats that used it."""
        at, review = stored_time(row.get("created_at")), row.get("rejected") and "rejected"
        term, meaning = text(row["content"]), text(row.get("meaning"))
        for session, uses in decoded(row.get("chat_id")) or [("", row.get("count") or 1)]:
            place = place_of_session(session)
            yield Phrase(place, at, True, term, meaning, int(uses), review or "pending")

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


def living_memory(reading: Reading, tables: Tables) -> Records:
    """Its atoms restate its documents, and are left out."""

    sources = {row["memory_id"]: row["source_json"] for _, row in tables["memory_sources"]}

    def document(row: Item) -> Records:
        more = {"source_messages": sources.get(row["id"])}
        return _living_document(reading, str(row["id"]), text(row["text"]), row | more)

    def edge(row: Item) -> Records:
        memory = reading.memories.get(str(row["source_memory_id"]))
        if memory and row.get("status") in (None, "active"):
            node: Callable[[str, str], Node] = partial(
                Node, memory.place, memory.at, None, persona=memory.persona
            )
            source = node(text(row["source_name"]), text(row["source_type"]))
            target = node(text(row["target_name"]), text(row["target_type"]))
            relation, weight = text(row["relation_type"]), fraction(row.get("confidence"))
            yield Edge(memory.place, memory.at, None, source, target, relation, weight, memory)

    yield from reading.each(tables["messages"], _living_line)
    yield from reading.each(tables["documents"], document)
    yield from reading.each(tables["graph_edges"], edge)


def living_memory_export(reading: Reading, memories: Items) -> Records:
    def read(row: Item) -> Records:
        # Its CSV puts an apostrophe before a cell that a spreadsheet would take for a formula.
        content = regex.sub(r"^'(?=[-=+@])", "", text(row["content"]))
        return _living_document(reading, text(row.get("original_id")), content, row)

    return reading.each(memories, read)


def _living_document(reading: Reading, key: str, content: str, row: Item) -> Records:
    about = row | {k: v for k, v in (decoded(row.get("metadata")) or {}).items() if v is not None}
    if about.get("status") == "deleted":
        return
    people = [p for p in about.get("participant_identities") or () if not p.get("is_bot")]
    speakers = tuple(identifier(person.get("sender_id")) for person in people)
    session = text(about.get("source_session_id") or about.get("session_id"))
    place = place_of_session(session)
    if owner := regex.fullmatch("livingmemory:user:([^:]+):(.+)", session):
        # The identity may be an alias, which anybody could take.
        is_id = owner[2].isdecimal() or owner[2] in speakers
        place = Place("private", owner[2], adapter=owner[1]) if is_id else UNPLACED
    lines = [
        line
        for one in decoded(row.get("source_messages")) or ()
        for line in _living_line(one, place)
    ]
    topics = about.get("topics")
    memory = reading.memories[key] = Memory(
        place,
        stored_time(about.get("create_time") or row.get("created_at")),
        None,
        content,
        text(about.get("persona_id")),
        "summary",
        " ".join(items(decoded(topics) if str(topics).startswith("[") else topics)),
        archived=about.get("status") == "archived",
        speakers=(*speakers, *(line.who.id for line in lines if line.who)),
        source_times=tuple(line.at for line in lines),
    )
    yield from lines
    yield memory


def _living_line(row: Item, otherwise: Place = UNPLACED) -> Iterator[Line]:
    place = place_of_session(text(row["session_id"])) if row.get("session_id") else otherwise
    who = Who(identifier(row.get("sender_id")), text(row.get("sender_name")))
    if row.get("role") in ("user", "assistant"):
        # The same message may stand in both files. Its exact time tells it from a repeated one.
        key = f"lm{row['role']}{row['timestamp']}"
        speaker = who if row["role"] == "user" else None
        yield Line(place, moment(row["timestamp"]), speaker, text(row["content"]), key)
