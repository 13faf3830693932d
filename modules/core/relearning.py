"""Having episodes and facts made again from the lines that they have left."""

from . import jobs
from .clock import Clock
from .db.queries import Db, Queries

SQL = Queries("core/relearning")
JOB = "relearn"


def request(db: Db, chat_id: int, clock: Clock) -> None:
    """Call after lines were deleted, withheld or restored. The work is done that night."""
    jobs.schedule(db, JOB, chat_id, at=clock.midnight(1))


def drop_episode(db: Db, memory_id: int) -> None:
    """Delete an episode, and queue its lines to be summarised again."""
    SQL.drop_episode.run(db, id=memory_id)
