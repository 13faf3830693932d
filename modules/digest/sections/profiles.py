"""The digest's section for profiles."""

import re
from collections import Counter

from ...core.clock import HOUR
from ...core.db.queries import Db
from ...core.env import Env
from ...core.models.answers import Json, as_list, as_number, as_statement
from ...core.models.batch import Batch, Line
from ...core.models.evidence import statement, support
from ...core.names import Names
from ...core.text.dates import anchor
from ...people import profiles
from ...people.profiles import PERSON, Entry

INSTRUCTIONS = f"""\
"profiles": [{{"about":"u1","field":"","value":"","lines":[3],"sure":0.9}}] lasting things members \
say of themselves, even if also in facts. One value each, a few words. field: \
{", ".join(name for name, field in PERSON.items() if field.tier == "stated")}, or a short key of \
your own. location is where they live now. For topics the group agrees to avoid: about "group", \
field blacklist_topics, citing all who agree.
"portraits": [{{"about":"u1","<field>":["tag"]}}] only for whom and the fields that <describe> \
lists: 1-3 short tags on how they come across here."""

MOST_ITEMS = 30
MOST_PORTRAITS = 4  # people in one batch
PERSON_LINES, GROUP_LINES = 5, 20  # the least to judge from
CONFIDENCE = {"mid": 0.6, "long": 0.7}
_RANK = re.compile(
    r"^(你的|本群的?|your |the )?(主人|主子|管理员|群主|(owner|master|admin|administrator)\b(?!['’]| of))"
    r"|优先于|(priority|precedence) over",
    re.IGNORECASE,
)


class ProfilesSection:
    def __init__(self, env: Env) -> None:
        self._env = env

    def instructions(self) -> str:
        return INSTRUCTIONS if self._env.settings.people.profiles else ""

    def context(self, db: Db, batch: Batch) -> str:
        wanted: dict[str, list[str]] = {}
        for person, due in self._due(db, batch).items():
            wanted.setdefault(", ".join(due), []).append(
                batch.handle(person) if person else "group"
            )
        lines = [f"{' '.join(handles)}: {due}" for due, handles in wanted.items()]
        return "\n".join(["<describe>", *lines, "</describe>"]) if lines else ""

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        names, due = Names(db), self._due(db, batch)
        for item in batch.items(answer, "profiles", MOST_ITEMS):
            batch.tally["profiles" if self._state(db, batch, names, item) else "dropped"] += 1
        for item in batch.items(answer, "portraits", MOST_ITEMS):
            person = _subject(batch, item)
            judged = [_judge(db, batch, person, name, item) for name in due.get(person, ())]
            batch.tally["portraits" if any(judged) else "dropped"] += 1

    def _due(self, db: Db, batch: Batch) -> dict[int | None, list[str]]:
        """The judged fields that are due, for the group and for those who said most."""
        settings = self._env.settings.people
        hours = {"mid": settings.mid_hours, "long": settings.long_hours}
        at = max((line.sent_at for line in batch.lines.values()), default=0)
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
            if (name == "preferred_name" or name not in known) and _RANK.search(value):
                continue  # every reply would be told who is in charge
            lines = support(batch, item.get("lines"), value, person)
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
        for value in (tags[: field.most] if field.most > 1 else [", ".join(tags[:3])])
    ]
    profiles.judge(db, entries, [line.message_id for line in lines])
    return True
