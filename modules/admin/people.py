"""Operations on what is known of people. They run as the viewer, on the database thread."""

from dataclasses import dataclass

from ..core.chats import Caller, find_person
from ..core.db.queries import Db, Row
from ..core.language import Refusal
from ..core.names import Names, add_alias
from ..core.text.nicknames import plain
from ..people import profiles
from ..people.profiles import SQL
from ..people.standing import Standing, standing


@dataclass(frozen=True)
class Person:
    name: str
    past_names: list[str]
    aliases: list[str]
    standing: Standing
    fields: dict[str, list[Row]]
    shares_profile: bool


def find(db: Db, caller: Caller, word: str) -> int:
    """Someone in sight, by id or name; with no word, the caller."""
    return Names(db).find(word) if word.strip(" @") else caller.person_id


def find_mentioned(db: Db, caller: Caller, words: list[str]) -> int:
    """Whoever a command @-s, or else names."""
    message = caller.message
    mentioned = [find_person(db, message.platform, user) for user in message.mentions]
    in_sight = SQL.in_sight.column(db, people=mentioned, but=None)
    return int(in_sight[0]) if in_sight else find(db, caller, " ".join(words or message.mentions))


def person(db: Db, person_id: int) -> Person:
    return Person(
        name=Names(db)[person_id],
        past_names=SQL.past_names.column(db, person=person_id),
        aliases=[*dict.fromkeys(row["name"] for row in SQL.aliases.rows(db, person=person_id))],
        standing=standing(db, person_id),
        fields=profiles.current(db, None, person_id),
        shares_profile=bool(SQL.shares.value(db, person=person_id)),
    )


def group(db: Db, chat_id: int) -> dict[str, list[Row]]:
    return profiles.current(db, chat_id, None)


def acquaintances(db: Db, start: int, count: int) -> tuple[list[Row], int]:
    """A page of the people whom the bot has talked with, and how many there are."""
    rows, names = SQL.acquaintances.rows(db), Names(db)
    page = [
        row | {"name": names[row["id"]], "standing": standing(db, row["id"])}
        for row in rows[start : start + count]
    ]
    return page, len(rows)


def shareable(db: Db, person_id: int) -> tuple[dict[str, list[str]], int]:
    """What would follow a person: the values in sight, by field, and how many more there are."""
    here: dict[str, list[str]] = {}
    rows = SQL.shareable.rows(db, person=person_id)
    for row in rows:
        if row["is_here"] and row["value"] not in here.setdefault(row["field"], []):
            here[row["field"]].append(row["value"])
    elsewhere = {
        (r["field"], r["value"]) for r in rows if r["value"] not in here.get(r["field"], ())
    }
    return here, len(elsewhere)


def share(db: Db, person_id: int, shared: bool) -> None:
    SQL.share.run(db, person=person_id, shared=shared)


def give_alias(db: Db, now: int, chat: int, person: int, name: str) -> int:
    """Have a chat know one of its members by another name."""
    if not SQL.is_member.value(db, chat=chat, person=person):
        raise Refusal("这里没见过这个人。", "Nobody here has that name or id.")
    return add_alias(db, chat, person, name, source="manual", at=now)


def remove_alias(db: Db, chat: int, person: int, name: str) -> None:
    aliases = SQL.aliases.rows(db, person=person)
    named = [row for row in aliases if row["chat_id"] == chat and plain(row["name"]) == plain(name)]
    if not named:
        raise Refusal("这个人在这里没有这个外号。", "They have no such alias here.")
    SQL.remove_alias.each(db, named)
