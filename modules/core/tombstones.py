"""Remembering that something was erased, without keeping whose it was.

AstrBot, the platform and exported files still have their copies, which no import must bring back.
"""

import hashlib
import json

from .chats import SQL
from .db.queries import Db

ANYONE = "*"  # as a person: for a line whose author is not known


def leave(db: Db, *, kind: str | None, chat: str | None, person: str | None, at: int) -> None:
    """A chat, a person, that person in that chat, or with neither, everything."""
    for whose in (person, ANYONE) if person else (None,):
        SQL.leave_tombstone.run(db, fingerprint=fingerprint(kind, chat, whose), at=at)


def erased_at(db: Db, *, kind: str, chat: str, person: str | None) -> int:
    """When this person's lines in this chat were last erased; 0 if never."""
    scopes = [(kind, chat, person), (kind, chat, None), (None, None, person), (None, None, None)]
    fingerprints = [fingerprint(*scope) for scope in scopes]
    return int(SQL.erased_at.value(db, fingerprints=fingerprints) or 0)


def person_erased_at(db: Db, *, kind: str, chat: str, person: str) -> int:
    """The same, but for the clearing of a whole chat or of everything."""
    fingerprints = [fingerprint(kind, chat, person), fingerprint(None, None, person)]
    return int(SQL.erased_at.value(db, fingerprints=fingerprints) or 0)


def leave_line(db: Db, *, kind: str, chat: str, person: str | None, text: str, at: int) -> None:
    """One line, which AstrBot's history has without an id. With no person it is the bot's.

    A memory counts as a line of ANYONE.
    """
    SQL.leave_tombstone.run(db, fingerprint=fingerprint(kind, chat, person, text.strip()), at=at)


def line_erased_at(db: Db, *, kind: str, chat: str, person: str | None, text: str) -> int:
    fingerprints = [fingerprint(kind, chat, person, text.strip())]
    return int(SQL.erased_at.value(db, fingerprints=fingerprints) or 0)


def stand_in(group: str, nickname: str) -> str:
    """The id of whoever a file knows only by a nickname."""
    return f"nick:{group}:{nickname}"


def fingerprint(*parts: str | None) -> str:
    """The platform is never a part, since it may be renamed."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]
