"""Who is looking. What they may see is decided in queries/visibility.sql."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .db.queries import Db, Queries
from .settings import Settings
from .text import secrets
from .text.sensitive import is_sensitive

SQL = Queries("visibility")


@dataclass(frozen=True)
class Viewer:
    chat_id: int | None
    persona: str | None = None  # None: whichever
    alone: bool = False  # this chat's own rows only, as learning needs: nothing is copied across
    everything: bool = False  # every chat that is served
    unserved: bool = False  # and the excluded ones too
    password_asker: int | None = None  # someone who is asking for their own password


EVERYTHING = Viewer(None, everything=True)  # an admin's commands in private
OWNER = Viewer(None, everything=True, unserved=True)  # the page, which shows no chat anything


def install(db: Db, settings: Callable[[], Settings]) -> None:
    """Give a new connection the views, and the functions that they call."""

    def served(platform: Any, chat: Any, name: Any) -> bool:
        return settings().general.serves(platform, chat, name)

    def masked(text: Any, shared: Any = False, own: Any = False) -> Any:
        return secrets.masked(text, bool(shared), bool(own)) if isinstance(text, str) else text

    functions: dict[str, Any] = {
        "served": served,
        "masked": masked,
        "is_sensitive": lambda text: is_sensitive(str(text)),
    }
    for name, function in functions.items():
        db.create_scalar_function(name, function)
    SQL.install.run(db)


def look(db: Db, viewer: Viewer, settings: Settings, now: int) -> None:
    """Point the visible_* views at a viewer, until the transaction ends."""
    SQL.look.run(
        db,
        chat=viewer.chat_id,
        persona=viewer.persona if settings.sharing.isolate_personas else None,
        alone=viewer.alone,
        everything=viewer.everything,
        unserved=viewer.unserved,
        password_asker=viewer.password_asker,
        pools=settings.sharing.pools(),
        now=now,
    )
