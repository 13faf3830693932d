"""Operations on what is known of people. They run as the viewer, on the database thread."""

from dataclasses import dataclass

from ..core.chats import Caller, find_person
from ..core.db.queries import Db, Row
from ..core.names import Names
from ..people import profiles
from ..people.profiles import SQL
from ..people.standing import Standing, standing


@dataclass(frozen=True)
class Person:
    name: str
    past_names: list[str]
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
        Names(db)[person_id],
        SQL.past_names.column(db, person=person_id),
        standing(db, person_id),
        profiles.current(db, None, person_id),
        bool(SQL.shares.value(db, person=person_id)),
    )


def group(db: Db, chat_id: int) -> dict[str, list[Row]]:
    return profiles.current(db, chat_id, None)


def acquaintances(db: Db, start: int, count: int) -> tuple[list[Row], int]:
    """A page of the people whom the bot has talked with, and how many there are."""
    rows, names = SQL.acquaintances.rows(db), Names(db)
    page = rows[start : start + count]
    return [r | {"name": names[r["id"]], "standing": standing(db, r["id"])} for r in page], len(
        rows
    )


def share(db: Db, person_id: int, shared: bool) -> None:
    SQL.share.run(db, person=person_id, shared=shared)
