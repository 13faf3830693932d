"""Erasing a person from what speaks of them. It goes by the `mention` table, never by a nickname."""

import regex

from ..core import mentions, relearning, roll
from ..core.clock import LAST_TIME
from ..core.db.queries import Db, Queries, Row

SQL = Queries("storage/mentioned")
BATCH = 50
SHORTEST_ID = 5  # a shorter one, found in a note, could be any number
_CHINESE = regex.compile(r"\p{Han}")


def record_late(db: Db, person: int, chat: int) -> None:
    """The index cannot have known them before their first line, or by an alias learned since."""
    members = roll.of_chat(db, chat)
    for form, bearers in members.bearers.items():
        for bearer in bearers:
            if bearer.person != person or bearer.taken_later:
                continue
            since, until = bearer.since - mentions.BEFORE_ARRIVAL, bearer.since
            if bearer.alias:
                since, until = 0, LAST_TIME
            span = {"chat": chat, "since": since, "until": until}
            for row in SQL.saying.rows(db, **span, form=form):
                mentions.record_names(db, row["item"], row["id"], row, members)


def bar_some(db: Db, person: int, chats: list[int]) -> bool:
    """Keep others' lines about them from being learned again. False once none is left."""
    return bool(SQL.bar.column(db, person=person, chats=chats, limit=10 * BATCH))


def delete_some_memories(db: Db, person: int, chats: list[int]) -> bool:
    """An episode is remade from its other lines. An admin's note on the group only loses the name."""
    rows = SQL.memories.rows(db, person=person, chats=chats, limit=BATCH)
    for row in rows:
        if row["is_group_note"]:
            _take_name_out(db, row, person)
        elif row["kind"] == "summary":
            relearning.drop_episode(db, row["id"])
        else:
            SQL.delete_memory.run(db, id=row["id"])
    return bool(rows)


def delete_some_lines(db: Db, person: int, chats: list[int]) -> bool:
    """The bot's lines go. Others' stay, less whatever took the name from them."""
    rows = SQL.lines.rows(db, person=person, chats=chats, limit=BATCH)
    SQL.delete_repeats.each(db, (row for row in rows if row["name"]))
    SQL.let_go.each(db, (row | {"person": person} for row in rows))
    return bool(rows)


def _take_name_out(db: Db, note: Row, person: int) -> None:
    written = SQL.written.column(db, id=note["id"], person=person, shortest_id=SHORTEST_ID)
    # "Bo" is not in "about", but Chinese has no spaces to go by.
    name = regex.compile(
        r"(?i)@?(?:(?<![a-z0-9])|(?![a-z0-9]))\L<names>(?:(?![a-z0-9])|(?<![a-z0-9]))",
        names=written or ["\0"],
    )
    someone = "某人" if _CHINESE.search(note["text"]) else "someone"
    SQL.reword_note.run(
        db,
        id=note["id"],
        person=person,
        names=written,
        text=name.sub(someone, note["text"]),
        keywords=" ".join(name.sub("", note["keywords"]).split()),
        cues=" ".join(name.sub("", note["cues"]).split()),
    )
