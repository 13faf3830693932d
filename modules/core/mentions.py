"""Recording whom a message or a memory speaks of, so that erasure never has to go by names."""

from collections.abc import Iterable, Sequence

from .clock import DAY
from .db.queries import Db, Row
from .roll import SQL, Bearer, Roll
from .text import nicknames
from .text.terms import terms

# A group may speak of 老周 before he first speaks himself.
BEFORE_ARRIVAL = 7 * DAY
# For a name to stick. Else a member could claim any number of words by renaming through them.
LONG_ENOUGH = DAY


def record(db: Db, item: str, item_id: int, people: Iterable[int]) -> None:
    """Those who are known by id: from an @, or from the digest's handles."""
    for person in people:
        SQL.mention.run(db, item=item, id=item_id, person=person, name="")


def record_names(db: Db, item: str, item_id: int, row: Row, members: Roll) -> None:
    """Those whom the row's text calls by a name that was theirs, or last theirs, at the time."""
    text = f"{row['text']} {row['keywords']}"
    for form, at in members.forms_in(text):
        pointed_at = text[:at].endswith("@")
        if nicknames.is_everyday(form) and not pointed_at:
            continue
        bearers = _bearers_at(members.bearers[form], form, row["said_at"])
        if len({one.person for one in bearers}) > 1:  # taking another's name does not make it yours
            bearers = [one for one in bearers if not one.taken_later]
        if len({one.person for one in bearers}) != 1:
            continue
        if pointed_at or not all(_was_a_word(db, row["chat_id"], form, one) for one in bearers):
            written = text[at : at + len(form)]
            SQL.mention.run(db, item=item, id=item_id, person=bearers[0].person, name=written)


def _bearers_at(bearers: Sequence[Bearer], form: str, at: int) -> list[Bearer]:
    first = min(bearers, key=lambda one: one.since)
    if first.since - BEFORE_ARRIVAL <= at < first.since and not first.taken_later:
        return [first] if nicknames.is_unmistakable(form) else []
    return [one for one in bearers if one.since <= at < one.until] or _last_bearer(bearers, at)


def _last_bearer(bearers: Sequence[Bearer], at: int) -> list[Bearer]:
    """People go on calling someone by a name that they have given up."""
    former = [
        one
        for one in bearers
        if one.until <= at and (not one.taken_later or one.until - one.since >= LONG_ENOUGH)
    ]
    return [max(former, key=lambda one: one.until)] if former else []


def _was_a_word(db: Db, chat_id: int, form: str, bearer: Bearer) -> bool:
    """Whether the chat already said it before a member renamed to it. No list has every word."""
    if not bearer.taken_later or nicknames.is_unmistakable(form):
        return False
    match = " ".join(f'"{term}"' for term in terms(form))
    first = SQL.first_said.value(db, chat=chat_id, match=match)
    return first is not None and first < bearer.since
