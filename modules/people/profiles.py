"""Profiles of people and groups: their fields, and changing them with a history."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from ..core.chats import cite
from ..core.db.queries import Db, Queries, Row
from ..core.language import Words
from ..core.text.terms import fold

SQL = Queries("people/people")
MOST_CUSTOM = 10


@dataclass(frozen=True)
class Field:
    zh: str
    most: int = 1  # values at a time
    # "stated" is taken from what was said, at once. "mid" and "long" are judged, when due.
    tier: str = "stated"


PERSON = {
    "preferred_name": Field("称呼"),
    "birthday": Field("生日"),
    "occupation": Field("职业"),
    "location": Field("所在地"),
    "interests": Field("兴趣", 10),
    "dislikes": Field("不喜欢", 10),
    "allergies": Field("过敏", 10),
    "taboo_topics": Field("禁忌话题", 10),
    "important_dates": Field("重要日期", 10),
    "important_events": Field("重要经历", 10),
    "language_style": Field("语言风格", tier="mid"),
    "communication_style": Field("沟通方式", tier="mid"),
    "emotional_baseline": Field("情绪基调", tier="mid"),
    "personality_tags": Field("性格", 3, "long"),
}
GROUP = {
    "blacklist_topics": Field("禁忌话题", 10),
    "interests": Field("兴趣", 5, "mid"),
    "atmosphere_tags": Field("氛围", 3, "mid"),
    "long_term_tags": Field("长期特点", 3, "long"),
}


@dataclass(frozen=True)
class Entry:
    """A new row of `profile`."""

    chat_id: int
    persona: str
    person_id: int | None
    field: str
    value: str
    confidence: float
    said_at: int
    source: str = "digest"
    memory_id: int | None = None  # that states it; else one that cites the same lines is found


def fields(person_id: int | None) -> dict[str, Field]:
    return PERSON if person_id else GROUP


def field(person_id: int | None, name: str) -> Field:
    """Any name that is not built in is a custom field."""
    return fields(person_id).get(name, Field(name))


def label(person_id: int | None, name: str) -> Words:
    return Words(field(person_id, name).zh, name.replace("_", " "))


def current(db: Db, chat_id: int | None, person_id: int | None) -> dict[str, list[Row]]:
    """By field, built-in ones first. Where chats in sight disagree, the newest value counts."""
    found: dict[str, list[Row]] = {name: [] for name in fields(person_id)}
    for row in SQL.profile.rows(db, chat=chat_id, person=person_id):
        kept = found.setdefault(row["field"], [])
        if len(kept) < field(person_id, row["field"]).most and not _same(kept, row["value"]):
            kept.append(row)
    return {name: rows for name, rows in found.items() if rows}


def state(db: Db, entry: Entry, evidence: Iterable[int]) -> None:
    """Record a value that was said. The oldest gives way, which may be this one."""
    person, messages = entry.person_id, list(evidence)
    rows = SQL.profile.rows(db, chat=entry.chat_id, person=person)
    rivals = [row for row in rows if row["field"] == entry.field]
    same = _same(rivals, entry.value)
    row_id = same["id"] if same else SQL.add.value(db, **asdict(entry))
    cite(db, "profile", row_id, messages, "support" if same else "source")
    SQL.affirm.run(db, id=row_id, messages=messages, **asdict(entry))

    rows = SQL.profile.rows(db, chat=entry.chat_id, person=person)
    rivals = [row for row in rows if row["field"] == entry.field]
    most = field(person, entry.field).most
    custom = [row for row in rows if row["field"] not in fields(person)]
    for row in rivals[most:]:
        SQL.end.run(db, id=row["id"], at=rivals[0]["said_at"])
        # A new city makes the old one untrue. A full list, or a model's own key, proves nothing.
        if most == 1 and entry.field in fields(person) and row["memory_id"]:
            SQL.end_memory.run(db, id=row["memory_id"], **_succession(rivals[0]))
    for row in [row for row in custom if row not in rivals[most:]][MOST_CUSTOM:]:
        SQL.end.run(db, id=row["id"], at=entry.said_at)


def judge(db: Db, entries: list[Entry], evidence: list[int]) -> None:
    """Replace all the values of one field."""
    first = entries[0]
    for row in SQL.profile.rows(db, chat=first.chat_id, person=first.person_id):
        if row["field"] == first.field:
            SQL.drop.run(db, id=row["id"])
    for entry in entries:
        cite(db, "profile", SQL.add.value(db, **asdict(entry)), evidence)


def _succession(newer: Row) -> Row:
    return {"at": newer["said_at"], "replaced_by": newer["memory_id"]}


def _same(rows: list[Row], value: str) -> Row | None:
    return next((row for row in rows if fold(str(row["value"])) == fold(str(value))), None)
