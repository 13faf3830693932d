"""One person, or a group's own profile: what a reply is told, and changing it."""

from collections.abc import Sequence
from dataclasses import asdict

from ..admin.life import correcting
from ..admin.life.asker import PAGE
from ..admin.parts import Parts
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.names import Names
from ..core.text.quoting import quote
from ..core.text.terms import fold
from ..core.visibility import OWNER, Viewer
from ..memory import facts, wishes
from ..people import profiles, standing, vocabulary
from .editing import checked_text, enter
from .lists import SQL, look_from, named, place, sources
from .why import pretend

FIELD_CHARACTERS, IMPRESSION_CHARACTERS = 30, 200
TOLD_CHARACTERS = 60  # of a long value, whose end a reply is spared


async def person(parts: Parts, env: Env, chat: int, person: int) -> Row:
    """As that chat sees them. `told` marks what a reply to them is given, whatever they say."""
    caller = await pretend(env, chat, person, "")
    budget, recalled = await parts.composer.rehearse(caller)
    given = {one.id for one in recalled.found if one.item == "memory"}

    def read(db: Db) -> Row:
        member = SQL.member.rows(db, chat=chat, person=person)[0]
        member |= {"chats": SQL.chats_of.column(db, person=person)}
        is_served = look_from(db, env, caller.viewer)
        block = budget.section("people") if is_served else ""
        stands = standing.standing(db, person)
        always = SQL.always_told.rows(db, chat=chat, person=person)
        aliases = profiles.SQL.aliases.rows(db, person=person)
        return member | {
            "standing": asdict(stands),
            "standing_told": bool(stands.describe()) and stands.describe() in block,
            "band": None if stands.favour is None else vocabulary.band(stands.favour),
            "past_names": profiles.SQL.past_names.column(db, person=person),
            "aliases": [row["name"] for row in aliases if row["chat_id"] == chat],
            "values": [
                row | {"told": _is_in(block, row["value"])}
                for row in _values(db, chat, person)
                if is_served or row["chat_id"] == chat
            ],
            "always": [
                row | {"told": row["id"] in given or _is_in(block, row["text"])}
                for row in named(db, always)
                if is_served or row["chat_id"] == chat
            ],
            "block": "\n".join(filter(None, [block, budget.section("recalled")])),
        }

    return await env.db.read(OWNER, read)


def profile(db: Db, env: Env, chat: int, person: int | None = None) -> list[Row]:
    """The values learned in one chat, of a person or else of the group."""
    look_from(db, env, Viewer(chat, alone=True))
    return [row for row in _values(db, chat, person) if row["chat_id"] == chat]


def value_sources(db: Db, value_id: int) -> list[Row]:
    return sources(db, "profile", value_id)


def set_field(
    db: Db, env: Env, now: int, chat: int, person: int | None, field: str, value: str, old: int = 0
) -> None:
    """Add a value to a profile, in place of the row `old` if given. No value only ends that row."""
    place(db, chat, person)
    enter(db, env, chat)
    rows = profiles.SQL.profile.rows(db, chat=chat, person=person)
    replaced = next((row for row in rows if row["id"] == old), None)
    if old and not replaced:
        raise Refusal("这一项已经变了，请刷新。", "That value has changed meanwhile; refresh.")
    if replaced and not value:
        profiles.SQL.end.run(db, id=old, at=now)
        profiles.SQL.end_memory.run(db, id=replaced["memory_id"], at=now, replaced_by=None)
        return
    value = checked_text(value, correcting.VALUE_CHARACTERS)
    if not replaced:
        field = _field_named(person, checked_text(field, FIELD_CHARACTERS))
        _require_room(rows, person, field)
        entry = profiles.Entry(
            chat_id=chat,
            persona="",
            person_id=person,
            field=field,
            value=value,
            confidence=1,
            said_at=now,
            source="manual",
        )
        profiles.state(db, entry, [])
    elif value != replaced["value"]:
        correcting.correct_value(db, env, PAGE, replaced, value)


def add_wish(db: Db, env: Env, now: int, chat: int, person: int, text: str) -> list[str]:
    """Returns the wishes that it overrides."""
    place(db, chat, person)
    enter(db, env, chat)
    before = wishes.SQL.standing.rows(db, chat=chat, person=person)
    if len(before) >= wishes.MOST_WISHES:
        raise Refusal(
            f"一个人最多 {wishes.MOST_WISHES} 个心愿，请先忘掉一个。",
            f"A person has at most {wishes.MOST_WISHES} wishes. Forget one first.",
        )
    wish = facts.Fact(
        chat_id=chat,
        persona="",
        text=checked_text(text, wishes.MAX_CHARACTERS),
        said_at=now,
        source="manual",
        subject_id=person,
        speaker_id=person,
    )
    wishes.keep(db, wish, [], Names(db))
    kept = {row["id"] for row in wishes.SQL.standing.rows(db, chat=chat, person=person)}
    return [row["text"] for row in before if row["id"] not in kept]


def set_standing(
    db: Db,
    env: Env,
    now: int,
    chat: int,
    person: int,
    relationship: str = "",
    traits: Sequence[str] = (),
    impression: str = "",
    favour: str = "",
) -> None:
    """Favourability comes as it was typed, and stays as it is if it is empty."""
    place(db, chat, person)
    enter(db, env, chat)
    favour = fold(favour).strip()
    if favour and not (favour.isascii() and favour.isdecimal() and int(favour) <= 100):
        raise Refusal(
            "好感度要填 0 到 100 之间的整数。", "Favourability is a whole number, 0 to 100."
        )
    if len(traits) > vocabulary.MOST_TRAITS:
        most = vocabulary.MOST_TRAITS
        raise Refusal(f"特点最多选 {most} 个。", f"There are at most {most} traits.")
    if relationship not in {"", *vocabulary.RELATIONSHIPS} or set(traits) - set(vocabulary.TRAITS):
        raise Refusal(
            "关系和特点只能从列表里选。", "Pick the relationship and traits from the lists."
        )
    latest = SQL.impression.row(db, chat=chat, person=person)
    key = {
        "chat": chat,
        "person": person,
        "persona": latest["persona"] if latest else "",
        "now": now,
    }
    text = checked_text(impression, IMPRESSION_CHARACTERS) if impression else ""
    SQL.set_impression.run(db, **key, relationship=relationship, traits=",".join(traits), text=text)
    if favour:
        standing.SQL.set_favour.run(db, **key, value=int(favour))


def _values(db: Db, chat: int, person: int | None) -> list[Row]:
    return [row for rows in profiles.current(db, chat, person).values() for row in rows]


def _is_in(block: str, text: object) -> bool:
    return quote(str(text))[:TOLD_CHARACTERS] in block


def _field_named(person: int | None, name: str) -> str:
    """A built-in field, if that is what its label is."""
    built_in = (one for one in profiles.fields(person) if name in profiles.label(person, one))
    return next(built_in, name)


def _require_room(rows: list[Row], person: int | None, field: str) -> None:
    """The oldest value would give way without a word."""
    label, most = profiles.label(person, field), profiles.field(person, field).most
    if sum(row["field"] == field for row in rows) >= most:
        raise Refusal(
            f"“{label.zh}”最多 {most} 项，已经满了。请修改或移除已有的。",
            f'"{label.en}" holds at most {most}, and is full. Edit or remove what it has.',
        )
    custom = sum(row["field"] not in profiles.fields(person) for row in rows)
    if field not in profiles.fields(person) and custom >= profiles.MOST_CUSTOM:
        raise Refusal(
            f"自定义项最多 {profiles.MOST_CUSTOM} 个，请先移除一个。",
            f"There are at most {profiles.MOST_CUSTOM} custom fields. Remove one first.",
        )
