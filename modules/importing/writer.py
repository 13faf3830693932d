"""Writing records. What Amber has already, or has learned since, always wins."""

import json
from collections import Counter
from collections.abc import Callable
from itertools import groupby
from typing import Any

from ..core import chats, tombstones
from ..core.db.queries import Db
from ..core.env import Env
from ..core.text.quoting import clip
from ..core.text.secrets import storable_form
from ..memory import facts, graph
from ..people import profiles, vocabulary
from ..recall import index
from ..style import emotions, phrases, store
from .logged import SQL, Old
from .records import (
    Edge,
    Impression,
    Line,
    Memory,
    Name,
    Node,
    Phrase,
    Profile,
    Record,
    Switch,
    Who,
)
from .report import COPIES
from .screen import ADDED, PRESENT, SKIPPED, Screen
from .staging import TEXT_CHARACTERS, Stage
from .values import items

FIELD_CHARACTERS = 200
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

    def __init__(self, db: Db, env: Env, stage: Stage, digest: str) -> None:
        self._env, self._stage, self._digest = env, stage, digest
        self._source, self._now = stage.report.format, env.clock.now()
        self._last_id = SQL.last_message.value(db)
        self._memories: dict[int, dict[int, int]] = {}  # by chat, then by the hash of the text
        self._screen: Screen
        self._chat = 0
        self._people: dict[Who, int] = {}
        self._names: dict[int, str] = {}  # what each person was last called in the source
        self._batch: list[Record] | None = None
        self._changes = 0

    def write(self, db: Db, batch: list[Record], *, is_last: bool) -> Counter[str]:
        # A transaction that met a lock is run again, and what was noted during it no longer holds.
        starts_anew = self._batch is None or batch is self._batch
        self._batch, outcome = batch, Counter[str]()
        for (place, kind), records in groupby(batch, key=lambda one: (one.place, type(one))):
            if starts_anew or place != self._screen.place:
                title, is_copy = self._stage.titles.get(place, ""), self._source in COPIES
                self._screen = Screen(
                    db,
                    self._env,
                    place,
                    title=title,
                    is_copy=is_copy,
                    revives=self._stage.report.revives,
                    last_id=self._last_id,
                )
                self._chat, self._people, self._names, self._memories = 0, {}, {}, {}
            elif db.total_changes() != self._changes:  # anything may have been erased meanwhile
                self._screen.refresh(db)
                self._chat, self._people = 0, {}
            if kind is Line:
                outcome += self._lines(db, list(records))  # type: ignore[arg-type]
            else:
                outcome.update(self._record(db, record) for record in records)
            starts_anew, self._changes = False, db.total_changes()
        # The last batch is left to the next tick, which also wakes the embedding of it all.
        if not is_last:
            index.sync(db, self._env.clock.now(), len(batch))
        self._changes = db.total_changes()
        return outcome

    def _open_chat(self, db: Db) -> None:
        """A chat is made only once something goes into it."""
        if not self._chat:
            place = self._screen.place
            self._chat = chats.ensure_chat(db, place.platform, place.kind, place.id)
            SQL.name_chat.run(db, chat=self._chat, name=clip(self._screen.name, FIELD_CHARACTERS))

    def _lines(self, db: Db, lines: list[Line]) -> Counter[str]:
        outcome, added = Counter[str](), []
        for given in lines:
            verdict, line, old = self._screen.judge(db, given)
            if line.text:
                outcome[verdict] += 1
            if verdict == ADDED:
                added.append(line if line.at <= self._now else line._replace(at=self._now))
            elif old and old.by_stand_in and line.who and line.who.id:
                self._identify(db, old, line, verdict)
        if added:
            self._open_chat(db)
            self._see_speakers(db, added)
            self._add_lines(db, added)
        if self._screen.place.kind == "private" and self._source not in COPIES:
            self._take_out_of_groups(db, lines)
        return outcome

    def _add_lines(self, db: Db, lines: list[Line]) -> None:
        rows = [
            (
                line.who and self._people[line.who],
                line.at,
                line.text,
                line.external_id,
                line.to_bot,
                line.persona,
            )
            for line in lines
        ]
        SQL.add_messages.run(
            db, chat=self._chat, digest=self._digest, lines=json.dumps(rows, ensure_ascii=False)
        )
        numbered = enumerate(lines, SQL.last_message.value(db) - len(lines) + 1)
        SQL.link_reply.each(
            db, ({"id": key, "quoted": line.quoted_id} for key, line in numbered if line.reply_to)
        )

    def _see_speakers(self, db: Db, lines: list[Line]) -> None:
        """Only the first and the last line under each name tell anything of a member."""
        first = {line.who: line.at for line in reversed(lines) if line.who}
        last = {line.who: line.at for line in lines if line.who}
        people = {who: self._person(db, who) for who in last}
        renamed = [
            (at, who) for who, at in first.items() if self._names.get(people[who]) != who.name
        ]
        sightings: list[dict[str, Any]] = []
        for at, who in sorted([*renamed, *((at, who) for who, at in last.items())]):
            self._names[people[who]] = who.name
            name = clip(who.name, FIELD_CHARACTERS)
            sightings.append({"chat": self._chat, "person": people[who], "name": name, "at": at})
        db.executemany(chats.SQL.see_member.sql, sightings)

    def _identify(self, db: Db, old: Old, line: Line, verdict: str) -> None:
        """A line that came in under a nickname turns out to be a member's, who may have opted out."""
        if verdict == SKIPPED:
            SQL.drop_message.run(db, id=old.id)
        else:
            self._open_chat(db)
            SQL.attribute_message.run(db, id=old.id, person=self._see(db, line.who, line.at))

    def _take_out_of_groups(self, db: Db, lines: list[Line]) -> None:
        """The same private talk may once have been imported into a group."""
        said = [(line.at, line.text) for line in lines if line.text]
        SQL.drop_misplaced.run(db, platform=self._screen.place.platform, lines=said)

    def _record(self, db: Db, record: Record) -> str:
        if not self._screen.is_open or self._is_unwanted(db, record):
            return SKIPPED
        writers: dict[type, Callable[[Db, Any], object]] = {
            Name: self._name,
            Memory: self._memory,
            Node: self._node,
            Edge: self._edge,
            Profile: self._profile,
            Impression: self._impression,
            Phrase: self._phrase,
            Switch: self._switch,
        }
        self._open_chat(db)
        before = db.total_changes()
        writers[type(record)](db, record)
        return ADDED if db.total_changes() > before else PRESENT

    def _is_unwanted(self, db: Db, record: Record) -> bool:
        if isinstance(record, Memory | Phrase) and not record.text.strip():
            return True
        if isinstance(record, Phrase) and record.review == "pending":
            return phrases.is_personal(record.text) or phrases.is_abusive(record.text)
        if isinstance(record, Memory) and self._was_erased(db, record):
            return True
        people = [getattr(record, "who", None)]
        if isinstance(record, Memory):
            people += map(Who, filter(None, record.speakers))
        if isinstance(record, Edge):
            if record.memory and self._is_unwanted(db, record.memory):
                return True
            people += [end.who or Who("", end.name) for end in (record.source, record.target)]
        return any(self._screen.keeps_out(db, who, record.at) for who in people)

    def _was_erased(self, db: Db, memory: Memory) -> bool:
        said = self._dated(memory, subject=None).text
        return self._screen.was_erased(db, tombstones.ANYONE, said, memory.at)

    def _person(self, db: Db, who: Who) -> int:
        if who not in self._people:
            platform, key = self._screen.place.platform, self._screen.identity(who)
            self._people[who] = chats.ensure_person(db, platform, key)
        return self._people[who]

    def _see(self, db: Db, who: Who | None, at: int) -> int | None:
        """Make someone a member. A name older than the one in use becomes a past name."""
        if not who:
            return None
        person, name = self._person(db, who), clip(who.name, FIELD_CHARACTERS)
        if not SQL.is_seen.value(db, chat=self._chat, person=person, name=name, at=at):
            chats.see_member(db, self._chat, person, name, at)
        return person

    def _name(self, db: Db, name: Name) -> None:
        self._see(db, name.who, name.at)

    def _known_memories(self, db: Db) -> dict[int, int]:
        if self._chat not in self._memories:
            rows = SQL.memories.tuples(db, chat=self._chat)
            known = {hash((storable_form(said), about)): key for key, said, about in rows}
            self._memories = {self._chat: known}
        return self._memories[self._chat]

    def _fact(self, db: Db, memory: Memory) -> facts.Fact:
        subject = self._see(db, memory.who, 0) if memory.who and memory.who.id else None
        return self._dated(memory, subject)

    def _dated(self, memory: Memory, subject: int | None) -> facts.Fact:
        """With its dates anchored, or a dream would reword it and the next import repeat it."""
        row = self._row(memory)
        fact = facts.Fact(
            self._chat,
            memory.persona,
            text=row["text"],
            said_at=row["at"],
            source=self._source,
            kind=memory.kind,
            subject_id=subject,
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
        speaker = self._person(db, edge.who) if edge.who else None
        SQL.add_edge.run(db, **row, persona=edge.source.persona, person=speaker)

    def _profile(self, db: Db, profile: Profile) -> None:
        person = self._see(db, profile.who, 0)
        field = FIELDS.get(profile.field, profile.field) if person else profile.field
        values = profile.values
        if field != profile.field and profiles.field(person, field).most > 1:
            values = items(",".join(values))
        kept = [storable_form(clip(value, FIELD_CHARACTERS)) for value in values]
        row = self._row(profile) | {"person": person, "field": field, "values": kept}
        if profile.values and not SQL.has_better_profile.value(db, **row):
            SQL.set_profile.run(db, **row)

    def _impression(self, db: Db, impression: Impression) -> None:
        known = vocabulary.relationship(impression.relationship)
        # Only a word of the vocabulary may follow a person about. Any other stays in the text.
        said = [impression.text] if known else [impression.relationship, impression.text]
        row = self._row(impression) | {
            "relationship": known,
            "text": storable_form(" / ".join(filter(None, said))),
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
        at = min(
            record.at or (0 if isinstance(record, Profile) else self._stage.earliest), self._now
        )
        row = record._asdict()
        for column in row.keys() & {"text", "about", "keywords", "name"}:
            row[column] = storable_form(clip(row[column], TEXT_CHARACTERS))
        return row | {
            "chat": self._chat,
            "at": at,
            "now": self._now,
            "importer": self._source,
        }
