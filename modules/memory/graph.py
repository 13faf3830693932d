"""Storing the knowledge graph. Each edge is stated by a memory, and ends with it."""

from collections.abc import Mapping
from dataclasses import dataclass

import regex

from ..core.db.queries import Db, Queries, Row
from ..core.models.answers import Json, as_list, as_statement, as_text
from ..core.models.evidence import HANDLE
from ..core.names import Names
from ..core.text.terms import fold, terms

SQL = Queries("memory/graph")
LABELS = (
    "Person", "Location", "Item", "Group", "Event", "Skill", "Topic",
    "Preference", "Trait", "Goal", "Belief", "Concept",
)  # fmt: skip
NAME_CHARACTERS, RELATION_CHARACTERS = 60, 40
_PRONOUN = regex.compile(r"[我你他她它]们?|自己|\[?me\]?|i|you|he|she|it|we|they", regex.I)


@dataclass(frozen=True)
class End:
    """One end of a link. A member is known by `person_id`; anything else by its name."""

    name: str
    label: str
    person_id: int | None = None


@dataclass(frozen=True)
class Link:
    source: End
    relation: str
    target: End

    @property
    def text(self) -> str:
        return f"{self.source.name} {self.relation} {self.target.name}"

    def is_stated_by(self, memory: Row, names: Names) -> bool:
        """Whether the memory speaks of both ends: of a member, or of half of a thing's name."""
        people = {memory["subject_id"], memory["speaker_id"], *names.named_in(memory["text"])}
        said = set(terms(f"{memory['text']} {memory['keywords']}"))
        # A memory leaves out its subject's name, which "Lin's sister" has.
        said.update(term for person in people if person for term in terms(f"{names[person]}'s 的"))
        return all(
            end.person_id in people
            if end.person_id
            else 2 * len(said.intersection(terms(end.name))) >= len(terms(end.name))
            for end in (self.source, self.target)
        )


def spell_out(text: str, names: Names, handles: Mapping[str, int]) -> str:
    """A model's text with names in place of handles; '' if it made one up."""
    if any(handle not in handles for handle in HANDLE.findall(text)):
        return ""
    return HANDLE.sub(lambda found: names[handles[found[0]]], text)


def read_end(value: object, label: object, names: Names, handles: Mapping[str, int]) -> End | None:
    """What a model means by a name. None if it is unusable, or several members go by it."""
    name = as_statement(value, NAME_CHARACTERS).removeprefix("@")
    if person := handles.get(name):
        return End(names[person], "Person", person)
    name = spell_out(name, names, handles)
    if not terms(name) or _PRONOUN.fullmatch(name):
        return None
    label = as_text(label, 20).title()
    # A member may be called Coffee, and so is the drink.
    members = names.meant_by(name) if label == "Person" or label not in LABELS else []
    if members:
        return End(names[members[0]], "Person", members[0]) if len(members) == 1 else None
    return End(name, label if label in LABELS else "Concept")


def read_link(item: Json, names: Names, handles: Mapping[str, int]) -> Link | None:
    """From {"from", "rel", "to", "types"}."""
    first, second = [*as_list(item.get("types")), None, None][:2]
    source = read_end(item.get("from"), first, names, handles)
    target = read_end(item.get("to"), second, names, handles)
    relation = as_statement(item.get("rel"), RELATION_CHARACTERS)
    if not (source and target and relation) or fold(source.name) == fold(target.name):
        return None
    return Link(source, relation, target)


def store(db: Db, link: Link, memory: Row) -> None:
    """Add the edge that a memory states, with that memory's speaker, date and evidence."""
    edge = memory | {
        "source_id": _node(db, link.source, memory),
        "target_id": _node(db, link.target, memory),
        "relation": link.relation,
    }
    edge_id = SQL.find_edge.value(db, **edge) or SQL.add_edge.value(db, **edge)
    SQL.cite_like_memory.run(db, item="edge", id=edge_id, memory=memory["id"])


def _node(db: Db, end: End, memory: Row) -> int:
    node = {
        "chat": memory["chat_id"],
        "persona": memory["persona"],
        "person": end.person_id,
        "name": end.name,
    }
    found = (SQL.find_member if end.person_id else SQL.find_thing).value(db, **node)
    return int(found or SQL.add_node.value(db, **node, label=end.label, at=memory["said_at"]))
