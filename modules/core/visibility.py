"""Who is looking. What they may see is decided in queries/visibility.sql."""

from dataclasses import dataclass

from .queries import Db, Queries
from .settings import Settings

SQL = Queries("visibility")


@dataclass(frozen=True)
class Viewer:
    chat_id: int | None
    persona: str | None = None  # None: whichever
    alone: bool = False  # this chat's own rows only, as learning needs: nothing is copied across
    everything: bool = False


EVERYTHING = Viewer(None, everything=True)


def look(db: Db, viewer: Viewer, settings: Settings) -> None:
    """Point the visible_* views at a viewer, until the transaction ends."""
    SQL.look.run(
        db,
        chat=viewer.chat_id,
        persona=viewer.persona if settings.sharing.isolate_personas else None,
        alone=viewer.alone,
        everything=viewer.everything,
        pools=settings.sharing.pools(),
    )
