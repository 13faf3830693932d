"""Taking forgotten and erased turns out of the host's own history, also across a kill."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from . import jobs
from .db.queries import Db, Queries
from .env import Env

SQL = Queries("core/turns")
JOB = "turns"


def remove(db: Db, chat_id: int, texts: Iterable[str] | None, now: int) -> None:
    """Call in the transaction that withholds or deletes the lines. None: the chat's whole history."""
    SQL.add.run(db, chat=chat_id, texts=[None] if texts is None else sorted(set(texts) - {""}))
    jobs.schedule(db, JOB, at=now)


def remove_private_chat(db: Db, platform: str, user: str, now: int) -> None:
    SQL.add_private_chat.run(db, platform=platform, user=user)
    jobs.schedule(db, JOB, at=now)


async def carry_out(env: Env, _: int = 0) -> None:
    """The job."""
    stale = await env.db.read(None, SQL.stale.rows)
    for (platform, kind, chat), group in groupby(stale, itemgetter("platform", "kind", "chat")):
        rows = list(group)
        texts = [row["text"] for row in rows]
        await env.host.remove_turns(platform, kind, chat, None if None in texts else texts)
        await env.db.write(None, SQL.done.run, ids=[row["id"] for row in rows])
