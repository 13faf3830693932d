"""Remembering that something was erased, without keeping whose it was.

AstrBot and the platform still have their copies, which an import from them must not bring back.
"""

import hashlib
import json

from .chats import SQL
from .db.queries import Db


def leave(db: Db, *, kind: str | None, chat: str | None, person: str | None, at: int) -> None:
    """A chat, a person, that person in that chat, or with neither, everything."""
    SQL.leave_tombstone.run(db, fingerprint=_fingerprint(kind, chat, person), at=at)


def erased_at(db: Db, *, kind: str, chat: str, person: str | None) -> int:
    """When this person's lines in this chat were last erased; 0 if never."""
    scopes = [(kind, chat, person), (kind, chat, None), (None, None, person), (None, None, None)]
    fingerprints = [_fingerprint(*scope) for scope in scopes]
    return int(SQL.erased_at.value(db, fingerprints=fingerprints) or 0)


def _fingerprint(kind: str | None, chat: str | None, person: str | None) -> str:
    """The platform is left out, since it may be renamed."""
    return hashlib.sha256(json.dumps([kind, chat, person]).encode()).hexdigest()[:24]
