"""The digest's section for profiles."""

from collections import Counter

from ...core.clock import HOUR
from ...core.db.queries import Db
from ...core.models.answers import Json, as_list, as_number, as_statement
from ...core.models.batch import Batch, Line, Section
from ...core.models.evidence import statement, support
from ...core.names import Names
from ...core.text.dates import anchor
from ...core.text.media import own_words
from ...core.text.relatives import left_out, opens_with_relative
from ...people import profiles
from ...people.profiles import PERSON, Entry
from ...people.vocabulary import claims_rank

_STATED = " ".join(name for name, field in PERSON.items() if field.tier == "stated")
_FIELDS = f"Fields: {_STATED}; of the group, blacklist_topics, citing all who agree."
WITH_FACTS = f"""\
- "profile":{{"location":"Suzhou"}} for what members say of themselves, in a few words. {_FIELDS}"""
WITHOUT_FACTS = f"""\
"profiles":[{{"about":"u1","field":"","value":"","lines":[3]}}] lasting things that members say of \
themselves, in a few words. {_FIELDS}"""
PORTRAITS = """\
"portraits":[{"about":"u1","<field>":["tag"]}] for those in <describe>: 1-3 short tags on how they \
come across, for each field listed."""

MOST_ITEMS = 30
MOST_PORTRAITS = 4  # people in one batch
PERSON_LINES, GROUP_LINES = 5, 20  # the least to judge from
THEIR_OWN = ("birthday", "occupation", "location", "interests", "dislikes", "allergies")
CONFIDENCE = {"mid": 0.6, "long": 0.7}


class PortraitsSection(Section):
    """The fields that are judged from how someone comes across."""

    occasional = True

    def instructions(self) -> str:
        return PORTRAITS if self._env.settings.people.profiles else ""

    def context(self, db: Db, batch: Batch) -> str | None:
        wanted: dict[str, list[str]] = {}
        for person, due in self._due(db, batch).items():
            wanted.setdefault(", ".join(due), []).append(
                batch.handle(person) if person else "group"
            )
        lines = [f"{' '.join(handles)}: {due}" for due, handles in wanted.items()]
        return "\n".join(["<describe>", *lines, "</describe>"]) if lines else None

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        due = self._due(db, batch)
        for item in batch.items(answer, "portraits", MOST_ITEMS):
            person = _subject(batch, item)
            judged = [_judge(db, batch, person, name, item) for name in due.get(person, ())]
            batch.tally["portraits" if any(judged) else "dropped"] += 1

    def _due(self, db: Db, batch: Batch) -> dict[int | None, list[str]]:
        """The judged fields that are due, for the group and for those who said most."""
        settings = self._env.settings.people
        hours = {"mid": settings.mid_hours, "long": settings.long_hours}
        at = batch.ended_at
        known = set(batch.people.values())
        spoken = Counter(line.person_id for line in batch.lines.values() if line.person_id in known)
        subjects = [person for person, count in spoken.most_common() if count >= PERSON_LINES]
        group = [None] if batch.is_group and spoken.total() >= GROUP_LINES else []
        due: dict[int | None, list[str]] = {}
        for person in (*group, *subjects):
            held = profiles.current(db, batch.chat_id, person)
            names = [
                name
                for name, field in profiles.fields(person).items()
                if field.tier in hours
                and all(
                    row["source"] != "manual" and row["said_at"] + hours[field.tier] * HOUR <= at
                    for row in held.get(name, ())
                )
            ]
            if names and len(due) < MOST_PORTRAITS + (None in due):
                due[person] = names
        return due


class ProfilesSection(Section):
    """The fields that people state."""

    def instructions(self) -> str:
        settings = self._env.settings
        if not settings.people.profiles:
            return ""
        return WITH_FACTS if settings.digest.facts else WITHOUT_FACTS

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        names = Names(db)
        in_facts = [
            fact | {"field": name, "value": value}
            for fact, _ in batch.stated
            if isinstance(fact.get("profile"), dict)
            for name, value in fact["profile"].items()
        ]
        for item in [*in_facts[:MOST_ITEMS], *batch.items(answer, "profiles", MOST_ITEMS)]:
            batch.tally["profiles" if self._state(db, batch, names, item) else "dropped"] += 1

    def _state(self, db: Db, batch: Batch, names: Names, item: Json) -> bool:
        person = _subject(batch, item)
        name = as_statement(item.get("field"), 24).lower().replace(" ", "_")
        known = profiles.fields(person)
        name = next((key for key, field in known.items() if name == field.zh), name)
        given = item.get("value")
        values = [
            statement(batch, names, str(value) if type(value) is int else value, 80)
            for value in as_list(given)[: profiles.field(person, name).most]
        ]
        confidence = as_number(item.get("sure"), 0, 0.95, 0.8)
        allowed = name in known if person is None else bool(person and name)
        if not allowed or profiles.field(person, name).tier != "stated" or confidence < 0.5:
            return False
        stored = False
        for value in filter(None, values):
            if (name == "preferred_name" or name not in known) and claims_rank(value):
                continue  # every reply would be told who is in charge
            lines = support(batch, item.get("lines"), value, person)
            if name in THEIR_OWN and lines and _is_a_relatives(item, value, lines[0]):
                continue  # said of their mother, not of them
            if _has_authority(lines, person) and as_statement(f"{name} {value}", 200):
                at = lines[0].sent_at
                called = [names[one] for one in names.named_in(value)]
                if name != "preferred_name":
                    value = anchor(value, self._env.clock.local(at), habitual=True, names=called)
                entry = Entry(batch.chat_id, batch.persona, person, name, value, confidence, at)
                profiles.state(db, entry, [line.message_id for line in lines])
                stored = True
        return stored


def _subject(batch: Batch, item: Json) -> int | None:
    """None for the group, and 0 for nobody."""
    about = str(item.get("about"))
    return None if about == "group" and batch.is_group else batch.people.get(about, 0)


def _is_a_relatives(item: Json, value: str, line: Line) -> bool:
    fact = str(item.get("text", ""))
    return opens_with_relative(fact) or bool(left_out(value, own_words(line.text[:2000])))


def _has_authority(lines: list[Line], person: int | None) -> bool:
    """People speak for themselves only, and no one member speaks for the group."""
    speakers = {line.person_id for line in lines}
    return speakers == {person} if person else len(speakers) > 1


def _judge(db: Db, batch: Batch, person: int | None, name: str, item: Json) -> bool:
    field = profiles.field(person, name)
    tags = [*dict.fromkeys(filter(None, (as_statement(t, 30) for t in as_list(item.get(name)))))]
    if not tags:
        return False
    # One line from each person judged, so that erasing any of them takes this along.
    last = {line.person_id: line for line in batch.lines.values() if line.person_id}
    lines = [last[person]] if person else [*last.values()]
    at = max(line.sent_at for line in lines)
    entries = [
        Entry(batch.chat_id, batch.persona, person, name, value, CONFIDENCE[field.tier], at)
        for value in (tags[: field.most] if field.most > 1 else [_listed(tags[:3])])
    ]
    profiles.judge(db, entries, [line.message_id for line in lines])
    return True


def _listed(tags: list[str]) -> str:
    return (", " if all(tag.isascii() for tag in tags) else "、").join(tags)
