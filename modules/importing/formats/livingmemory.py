"""LivingMemory's databases and exports. Its atoms restate its documents, and are left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import regex

from ...core.text import media
from ..databases import Tables
from ..reading import Item, Items, Reading, Records
from ..records import UNPLACED, Edge, Line, Memory, Node, Place, Who, place_of_session
from ..values import decoded, fraction, identifier, items, moment, stored_time, text

COLUMNS = ["session_id", "persona_id", "metadata", "source_messages", "status", "topics"]
TALKED_ABOUT = "talked about"  # all that sharing a fact shows of a person and a topic
# A quote holds the first 30 characters of another message, which may have marks of its own.
_QUOTE = regex.compile(r"\[引用消息\]|\[引用: (?:[^\[\]]|\[[^\[\]]*\])*\]|\[引用: [^\]]*\]")
_MENTION = regex.compile(r"\[At:([^\]]+)\] ?")
_FACE = regex.compile(r"\[表情:\d+\]")


@dataclass
class People:
    """Those whom a message's marks may name."""

    bots: set[str]
    names: dict[tuple[Place, str], str] = field(default_factory=dict)

    def meet(self, messages: Iterable[Item], otherwise: Place = UNPLACED) -> None:
        for row in messages:
            user = text(row.get("sender_id"))
            if row.get("role") == "user":
                self.names[_place(row, otherwise), user] = text(row.get("sender_name"))
                self.bots.discard(user)
            elif (_place(row, otherwise), user) not in self.names:
                self.bots.add(user)

    def spelled(self, place: Place, content: str) -> str:
        """A message as the live log has it."""

        def mention(mark: regex.Match[str]) -> str:
            name = self.names.get((place, mark[1])) or mark[1]
            return "" if mark[1] in self.bots else f"@{name} "

        said = _FACE.sub(media.placeholder(media.STICKER), _QUOTE.sub("", content))
        said = said.replace("[转发消息]", media.placeholder(media.FORWARD))
        return _MENTION.sub(mention, said).strip()


def database(reading: Reading, tables: Tables) -> Records:
    people = People({reading.options.bot})
    people.meet(row for _, row in tables["messages"])
    sources = {row["memory_id"]: row["source_json"] for _, row in tables["memory_sources"]}

    def document(row: Item) -> Records:
        more = {"original_id": row["id"], "source_messages": sources.get(row["id"])}
        return _document(reading, people, text(row["text"]), row | more)

    yield from reading.each(tables["messages"], lambda row: _line(people, row))
    yield from reading.each(tables["documents"], document)
    yield from _graph(reading, tables)


def export(reading: Reading, memories: Items) -> Records:
    people = People({reading.options.bot})

    def read(row: Item) -> Records:
        # Its CSV puts an apostrophe before a cell that a spreadsheet would take for a formula.
        return _document(reading, people, regex.sub(r"^'(?=[-=+@])", "", text(row["content"])), row)

    return reading.each(memories, read)


def _document(reading: Reading, people: People, content: str, row: Item) -> Records:
    about = row | {k: v for k, v in (decoded(row.get("metadata")) or {}).items() if v is not None}
    if about.get("status") == "deleted":
        return
    present = about.get("participant_identities") or ()
    speakers = tuple(identifier(one.get("sender_id")) for one in present if not one.get("is_bot"))
    session = text(about.get("source_session_id") or about.get("session_id"))
    place = place_of_session(session)
    if owner := regex.fullmatch("livingmemory:user:([^:]+):(.+)", session):
        # The identity may be an alias, which anybody could take.
        is_id = owner[2].isdecimal() or owner[2] in speakers
        place = Place("private", owner[2], adapter=owner[1]) if is_id else UNPLACED
    messages = decoded(row.get("source_messages")) or ()
    people.bots |= {text(one.get("sender_id")) for one in present if one.get("is_bot")}
    people.meet(messages, place)
    lines = [line for one in messages for line in _line(people, one, place)]
    topics = about.get("topics")
    memory = reading.memories[text(row.get("original_id"))] = Memory(
        place,
        stored_time(about.get("create_time") or row.get("created_at")),
        who=None,
        text=content,
        persona=text(about.get("persona_id")),
        kind="summary",
        keywords=" ".join(items(decoded(topics) if str(topics).startswith("[") else topics)),
        archived=about.get("status") == "archived",
        speakers=(*speakers, *(line.who.id for line in lines if line.who)),
        source_times=tuple(line.at for line in lines),
    )
    yield from lines
    yield memory


def _place(row: Item, otherwise: Place) -> Place:
    return place_of_session(text(row["session_id"])) if row.get("session_id") else otherwise


def _line(people: People, row: Item, otherwise: Place = UNPLACED) -> Iterator[Line]:
    place = _place(row, otherwise)
    who = Who(identifier(row.get("sender_id")), text(row.get("sender_name")))
    said = people.spelled(place, text(row["content"]))
    if said and row.get("role") in ("user", "assistant"):
        yield Line(
            place,
            moment(row["timestamp"]),
            who=who if row["role"] == "user" else None,
            text=said,
            # The same message may stand in both files. Its exact time tells it from a repeated one.
            id=f"lm{row['role']}{row['timestamp']}",
        )


def _graph(reading: Reading, tables: Tables) -> Records:
    """Nodes are shared by all chats, so a link is placed by its memory. Facts only repeat that."""
    nodes = {row["id"]: row for _, row in tables["graph_nodes"]}
    around: dict[tuple[Memory, object], list[Node]] = defaultdict(list)  # each fact of a memory

    def link(memory: Memory, source: Node, target: Node, relation: str, weight: float = 1) -> Edge:
        ends = {"source": source, "target": target}
        return Edge(
            memory.place, memory.at, None, relation=relation, weight=weight, memory=memory, **ends
        )

    def edge(row: Item) -> Records:
        memory = reading.memories.get(text(row["source_memory_id"]))
        if not memory or row.get("status") not in (None, "active"):
            return
        source, target = (
            _node(memory, nodes[row[f"{end}_node_id"]]) for end in ("source", "target")
        )
        if not source or not target or source.label == "fact":
            return
        if target.label == "fact":
            around[memory, row["target_node_id"]].append(source)
        else:
            yield link(
                memory, source, target, text(row["relation_type"]), fraction(row.get("confidence"))
            )

    yield from reading.each(tables["graph_edges"], edge)
    pairs = (
        (memory, person, topic)
        for (memory, _), ends in around.items()
        for person in ends
        for topic in ends
        if (person.label, topic.label) == ("person", "topic")
    )
    for memory, person, topic in dict.fromkeys(pairs):
        yield link(memory, person, topic, TALKED_ABOUT)


def _node(memory: Memory, row: Item) -> Node | None:
    about, name = decoded(row.get("metadata")) or {}, text(row["node_value"])
    if about.get("is_bot"):
        return None
    member = identifier(about.get("sender_id"))
    who = Who(member, name) if member else None
    return Node(
        memory.place,
        memory.at,
        who,
        name=name,
        label=text(row["node_type"]),
        persona=memory.persona,
    )
