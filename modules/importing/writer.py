"""Writing records. What Amber has already, or has learned since, always wins."""

from collections import Counter
from typing import Any

from ..core import chats
from ..core.db.queries import Db
from ..core.env import Env
from ..core.text.quoting import clip
from ..memory import facts, graph
from ..people import profiles, vocabulary
from ..recall import index
from ..style import emotions, phrases, store
from .messages import SQL, Logged
from .records import (
    Edge,
    Impression,
    Line,
    Memory,
    Name,
    Node,
    Phrase,
    Place,
    Profile,
    Record,
    Switch,
    Who,
)
from .values import items

# Below a batch of the index, so that live messages are indexed in the same transaction.
BATCH = 100
TEXT_CHARACTERS, FIELD_CHARACTERS = 20_000, 200
LABELS = {label.lower(): label for label in graph.LABELS} | {
    "organization": "Group",
    "object": "Item",
}
FIELDS = {field.zh: name for name, field in profiles.PERSON.items()} | {
    "城市": "location",
    "爱好": "interests",
}


class Writer:
    """Runs on the database thread, a transaction for each batch."""

    def __init__(self, db: Db, env: Env, source: str, earliest: int) -> None:
        self._earliest = earliest
        self._env, self._source, self._now = env, source, env.clock.now()
        self._logged = Logged(db)
        self._memories: dict[int, dict[int, int]] = {}  # by chat, then by the hash of the text
        self._place, self._chat = Place("", ""), 0
        self._people: dict[Who, int | None] = {}

    def write(self, db: Db, batch: list[tuple[Place, Record]]) -> Counter[str]:
        # The last batch is left to the next tick, which also wakes the embedding of it all.
        index.sync(db, self._env.clock.now())
        self._place = Place("", "")  # anything may have been erased since the last batch
        return Counter(self._write(db, place, record) for place, record in batch)

    def _write(self, db: Db, place: Place, record: Record) -> str:
        if place != self._place:
            self._enter(db, place)
        if not self._chat or self._is_unwanted(db, record):
            return "skipped"
        writers: dict[type, Any] = {
            Line: self._line,
            Name: self._name,
            Memory: self._memory,
            Node: self._node,
            Edge: self._edge,
            Profile: self._profile,
            Impression: self._impression,
            Phrase: self._phrase,
            Switch: self._switch,
        }
        before = db.total_changes()
        writers[type(record)](db, record)
        return "added" if db.total_changes() > before else "present"

    def _enter(self, db: Db, place: Place) -> None:
        self._place, self._chat, self._people = place, 0, {}
        if place.kind != "unplaced" and not self._env.settings.general.serves(
            place.platform, place.id
        ):
            return
        if place.kind != "private" or not self._opted_out(db, Who(place.id)):
            self._chat = chats.ensure_chat(db, place.platform, place.kind, place.id)

    def _is_unwanted(self, db: Db, record: Record) -> bool:
        if isinstance(record, Line | Memory | Phrase) and not record.text.strip():
            return True
        if isinstance(record, Phrase) and record.review == "pending":
            return phrases.is_personal(record.text) or phrases.is_abusive(record.text)
        people = [getattr(record, "who", None)]
        if isinstance(record, Memory):
            people += map(Who, record.speakers)
        if isinstance(record, Edge):
            if record.memory and self._is_unwanted(db, record.memory):
                return True
            people += [end.who or Who("", end.name) for end in (record.source, record.target)]
        if any(who and self._opted_out(db, who) for who in people):
            return True
        return isinstance(record, Line) and bool(
            record.id and SQL.was_retracted.value(db, chat=self._chat, id=record.id, at=record.at)
        )

    def _opted_out(self, db: Db, who: Who) -> bool:
        where = {"platform": self._place.platform, "chat": self._chat}
        return who not in self._people and bool(SQL.opted_out.value(db, **where, **who._asdict()))

    def _person(self, db: Db, who: Who | None) -> int | None:
        if who and who not in self._people:
            self._people[who] = chats.ensure_person(db, *self._identity(who))
        return self._people[who] if who else None

    def _identity(self, who: Who) -> tuple[str, str]:
        """In a group, a nickname gets a stand-in of its own, and never an existing person."""
        kind, chat, platform, _ = self._place
        return platform, who.id or (chat if kind == "private" else f"nick:{chat}:{who.name}")

    def _see(self, db: Db, who: Who | None, at: int) -> int | None:
        """Make someone a member. A name older than the one in use becomes a past name."""
        if (person := self._person(db, who)) and who:
            key = {"chat": self._chat, "person": person, "name": who.name, "at": at}
            if not SQL.is_seen.value(db, **key):
                chats.see_member(db, self._chat, person, clip(who.name, FIELD_CHARACTERS), at)
        return person

    def _line(self, db: Db, line: Line) -> None:
        line = line._replace(at=min(line.at, self._now), text=clip(line.text, TEXT_CHARACTERS))
        # A file's own numbering must not be mistaken for the platform's.
        own, quoted = (
            (key if line.live_ids else f"file:{key}") if key else None
            for key in (line.id, line.reply_to)
        )
        row = {"chat": self._chat, "at": line.at, "text": line.text, "id": own}
        person = (chats.find_person(db, *self._identity(line.who)) or 0) if line.who else None
        if self._logged.claim(db, self._chat, person, line):
            return
        if not (own and SQL.has_message.value(db, **row, live=line.live_ids)):
            SQL.add_message.run(db, **row, person=self._see(db, line.who, line.at), quoted=quoted)

    def _name(self, db: Db, name: Name) -> None:
        self._see(db, name.who, name.at)
        if name.title:
            SQL.name_chat.run(db, chat=self._chat, name=clip(name.title, FIELD_CHARACTERS))

    def _known_memories(self, db: Db) -> dict[int, int]:
        if self._chat not in self._memories:
            rows = SQL.memories.tuples(db, chat=self._chat)
            self._memories = {self._chat: {hash((said, about)): key for key, said, about in rows}}
        return self._memories[self._chat]

    def _fact(self, db: Db, memory: Memory) -> facts.Fact:
        """With its dates anchored, or a dream would reword it and the next import repeat it."""
        subject = self._see(db, memory.who, 0) if memory.who and memory.who.id else None
        said, at = clip(memory.text, TEXT_CHARACTERS), self._row(memory)["at"]
        fact = facts.Fact(
            self._chat, memory.persona, said, at, self._source, memory.kind, subject_id=subject
        )
        return facts.dated(fact, self._env.clock)

    def _memory(self, db: Db, memory: Memory) -> None:
        known, fact = self._known_memories(db), self._fact(db, memory)
        if (key := hash((fact.text, fact.subject_id))) not in known:
            row = self._row(memory) | {"text": fact.text, "person": fact.subject_id}
            known[key] = SQL.add_memory.value(db, **row)
            # So that erasing a speaker erases the memory too.
            sources = SQL.sent_at.column(db, chat=self._chat, times=memory.source_times)
            chats.cite(db, "memory", known[key], sources)

    def _node(self, db: Db, node: Node) -> int:
        label = LABELS.get(node.label.lower(), "Concept")
        row = self._row(node) | {"person": self._see(db, node.who, 0), "label": label}
        return int(SQL.find_node.value(db, **row) or SQL.add_node.value(db, **row))

    def _edge(self, db: Db, edge: Edge) -> None:
        fact = self._fact(db, edge.memory) if edge.memory else None
        memory = fact and self._known_memories(db).get(hash((fact.text, fact.subject_id)))
        row = self._row(edge) | {
            "source": self._node(db, edge.source),
            "target": self._node(db, edge.target),
            "relation": edge.relation.lower().replace("_", " "),
            "memory": memory,
        }
        SQL.add_edge.run(db, **row, persona=edge.source.persona, person=self._person(db, edge.who))

    def _profile(self, db: Db, profile: Profile) -> None:
        person = self._see(db, profile.who, 0)
        field = FIELDS.get(profile.field, profile.field) if person else profile.field
        values = profile.values
        if field != profile.field and profiles.field(person, field).most > 1:
            values = items(",".join(values))
        kept = [clip(value, FIELD_CHARACTERS) for value in values]
        row = self._row(profile) | {"person": person, "field": field, "values": kept}
        if profile.values and not SQL.has_better_profile.value(db, **row):
            SQL.set_profile.run(db, **row)

    def _impression(self, db: Db, impression: Impression) -> None:
        known = vocabulary.relationship(impression.relationship)
        # Only a word of the vocabulary may follow a person about. Any other stays in the text.
        said = [impression.text] if known else [impression.relationship, impression.text]
        row = self._row(impression) | {
            "relationship": known,
            "text": " / ".join(filter(None, said)),
        }
        SQL.add_impression.run(db, **row, person=self._see(db, impression.who, impression.at))

    def _phrase(self, db: Db, phrase: Phrase) -> None:
        row = self._row(phrase) | {"emotion": emotions.named(phrase.emotion) or emotions.NEUTRAL}
        mark = phrases.fingerprint(phrase.text)
        if not SQL.is_vetoed.value(db, chat=self._chat, fingerprint=mark):
            (SQL.add_jargon if phrase.is_term else SQL.add_expression).run(db, **row)
            if phrase.review == "rejected" and db.changes():
                store.veto(db, {"chat_id": self._chat, "phrase": phrase.text}, rejected=True)

    def _switch(self, db: Db, switch: Switch) -> None:
        SQL.add_switch.run(db, **self._row(switch))

    def _row(self, record: Record) -> dict[str, Any]:
        # A profile with no time must compare alike on every run, and lose to any that has one.
        at = min(record.at or (0 if isinstance(record, Profile) else self._earliest), self._now)
        return record._asdict() | {
            "chat": self._chat,
            "at": at,
            "now": self._now,
            "importer": self._source,
        }
