"""What an admin does to a single chat, message, memory or profile."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from ..admin.life import correcting, forgetting, restoring
from ..admin.life.asker import PAGE, require_served, stored
from ..admin.parts import Parts
from ..core.chats import Caller, get_chat
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.models.answers import as_text
from ..core.ports import Incoming
from ..core.visibility import OWNER, Viewer
from ..memory import facts
from ..people import profiles, standing, vocabulary
from ..storage import erasure
from .lists import SQL, find_person

FIELD_CHARACTERS, IMPRESSION_CHARACTERS = 30, 200


def place(db: Db, chat: int, person: int | None = None) -> Row:
    """A chat, with `user`, the platform's id for a member of it."""
    member = SQL.member.row(db, chat=chat, person=person)
    if not (found := get_chat(db, chat)) or (person is not None and not member):
        raise Refusal("这个聊天或这个人已经不在了。", "That chat or member is no longer here.")
    return found | {"user": member["external_id"] if member else ""}


async def pretend(env: Env, chat: int, person: int, text: str) -> Caller:
    """A member addressing the bot, in a message that is never logged."""
    found = await env.db.read(OWNER, place, chat, person)
    group, session = found["external_id"] if found["kind"] == "group" else "", found["session"]
    message = Incoming(found["platform"], group, found["user"], "", text, env.clock.now())
    persona = (await env.host.persona(session)).id if session else ""
    return Caller(
        replace(message, session=session, persona=persona, to_bot=True), chat, person, None
    )


async def rehearse(parts: Parts, chat: int, person: int, text: str) -> Row:
    """What a reply would be given. Nothing is logged or counted as recalled."""
    budget, recalled = await parts.composer.rehearse(await pretend(parts.env, chat, person, text))
    return {"block": budget.text(), "sizes": budget.sizes, "recalled": recalled}


def add_memory(db: Db, env: Env, now: int, chat: int, text: str, person: str = "") -> int:
    place(db, chat, subject := find_person(db, person))
    _enter(db, env, chat)
    fact = facts.Fact(
        chat_id=chat,
        persona="",
        text=_text(text, facts.MAX_CHARACTERS),
        said_at=now,
        source="manual",
        subject_id=subject,
        from_admin=True,
    )
    return facts.save(db, facts.dated(fact, env.clock), [])


def correct_memory(
    db: Db, env: Env, now: int, memory_id: int, text: str, changed: bool = False
) -> int:
    """With `changed`, the old version was true until now."""
    longest = max(facts.MAX_CHARACTERS, len(str(stored(db, memory_id)["text"])))
    correction = correcting.Correction(
        text=_text(text, longest), said_at=now, source="manual", changed=changed
    )
    return correcting.correct(db, env, PAGE, memory_id, correction).id


def archive_memory(db: Db, env: Env, memory_id: int) -> Row:
    return asdict(forgetting.forget_memories(db, env, [memory_id], PAGE))


def restore_memory(db: Db, env: Env, memory_id: int) -> Row:
    return asdict(restoring.restore_memory(db, env, memory_id, PAGE))


def restore_request(db: Db, env: Env, request: int) -> Row:
    return asdict(restoring.restore_request(db, env, request, PAGE))


def forgotten(db: Db, limit: int = 50) -> list[Row]:
    """The requests to forget that can be undone."""
    return restoring.requests(db, PAGE, limit)


def erase_memory(db: Db, env: Env, now: int, memory_id: int) -> None:
    """Its source lines stay in the file, and are withheld as if it had been archived."""
    if not stored(db, memory_id)["withholding_id"]:
        forgetting.forget_memories(db, env, [memory_id], PAGE)
    erasure.erase_memory(db, memory_id, now)


def erase_message(db: Db, now: int, message_id: int) -> None:
    erasure.erase_message(db, message_id, now)


def set_field(
    db: Db, env: Env, now: int, chat: int, person: int | None, field: str, value: str, old: int = 0
) -> None:
    """Add a value to a profile, in place of the row `old` if given. No value only ends that row."""
    place(db, chat, person)
    _enter(db, env, chat)
    rows = profiles.SQL.profile.rows(db, chat=chat, person=person)
    replaced = next((row for row in rows if row["id"] == old), None)
    if old and not replaced:
        raise Refusal("这一项已经变了，请刷新。", "That value has changed meanwhile; refresh.")
    if not replaced:
        entry = profiles.Entry(
            chat_id=chat,
            persona="",
            person_id=person,
            field=_text(field, FIELD_CHARACTERS),
            value=_text(value, correcting.VALUE_CHARACTERS),
            confidence=1,
            said_at=now,
            source="manual",
        )
        profiles.state(db, entry, [])
    elif not value:
        profiles.SQL.end.run(db, id=old, at=now)
        profiles.SQL.end_memory.run(db, id=replaced["memory_id"], at=now, replaced_by=None)
    elif value != replaced["value"]:
        correcting.correct_value(db, env, PAGE, replaced, _text(value, correcting.VALUE_CHARACTERS))


def set_standing(
    db: Db,
    now: int,
    chat: int,
    person: int,
    persona: str = "",
    relationship: str = "",
    traits: Sequence[str] = (),
    impression: str = "",
    favour: int | None = None,
) -> None:
    place(db, chat, person)
    if not 0 <= (favour or 0) <= 100 or len(traits) > vocabulary.MOST_TRAITS:
        raise Refusal(
            f"好感度要在 0 到 100 之间，特点最多选 {vocabulary.MOST_TRAITS} 个。",
            f"Favourability is from 0 to 100, and there are at most {vocabulary.MOST_TRAITS} traits.",
        )
    key = {"chat": chat, "person": person, "persona": persona, "now": now}
    SQL.set_impression.run(
        db,
        **key,
        relationship=vocabulary.relationship(relationship),
        traits=vocabulary.traits(traits),
        text=impression and _text(impression, IMPRESSION_CHARACTERS),
    )
    if favour is not None:
        standing.SQL.set_favour.run(db, **key, value=favour)


def _enter(db: Db, env: Env, chat: int) -> None:
    env.db.look(db, Viewer(chat, alone=True))
    require_served(db, chat)


def _text(text: str, most: int) -> str:
    if not (clean := as_text(text, most)):
        raise Refusal(f"内容要有 1–{most} 个字。", f"The text takes 1–{most} characters.")
    return clean
