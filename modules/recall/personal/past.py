"""The past that the bot and a person share: how it began, and where it was left."""

from itertools import pairwise
from typing import NamedTuple

from ...core import log
from ...core.chats import Caller
from ...core.clock import DAY, Clock
from ...core.db.queries import Db
from ...core.names import Names
from .. import thresholds
from ..question import Question
from .lane import SQL

OPENING_LINES, CLOSING_LINES = 8, 6
LAST_EPISODES, OPEN_MATTERS = 2, 4
LOOKED_BACK = 200  # of a person's lines, for their first and last one to the bot
PROMISE_LASTS = 14 * DAY  # for one that has no date


class Past(NamedTuple):
    heading: list[str]
    items: list[tuple[str, int]]  # "message" or "memory", and its id; the most needed first
    share: float  # of the budget


def recall(db: Db, question: Question, clock: Clock, *, after_gap: bool) -> Past:
    person = question.asker
    if person and question.on_beginning:
        opening = SQL.opening.tuples(db, person=person, limit=OPENING_LINES)
        if opening:
            heading = f"[Their first words to you here were on {clock.day(opening[0][1])}.]"
            lines = [("message", line) for line, _ in opening]
            return Past([heading], lines, thresholds.SHARED_PAST_SHARE)
    if not (person and (after_gap or question.resumes)):
        return Past([], [], 0)
    episodes = SQL.last_episodes.column(
        db, person=person, story=question.on_story, limit=LAST_EPISODES
    )
    still_open = SQL.still_open.column(
        db, person=person, promised_after=clock.now() - PROMISE_LASTS, limit=OPEN_MATTERS
    )
    last, earlier = episodes[:1], episodes[1:]
    if not (question.resumes or question.goes_on):
        memories = [("memory", one) for one in (*last, *still_open, *earlier)]
        return Past([], memories, thresholds.AFTER_GAP_SHARE)
    # The last talk may not have been learned from yet; a story is found by its episode.
    story = last[0] if last and question.on_story else None
    closing = SQL.closing.column(db, person=person, episode=story, limit=CLOSING_LINES)
    items = [
        *(("memory", one) for one in last),
        *(("message", line) for line in closing),
        *(("memory", one) for one in (*earlier, *still_open)),
    ]
    return Past([], items, thresholds.SHARED_PAST_SHARE)


def is_after_gap(db: Db, caller: Caller, now: int) -> bool:
    """Whether this is among a private chat's first replies after a silence, /new or /reset."""
    if caller.message.group:
        return False
    limit = 2 * thresholds.REPLIES_AFTER_GAP
    rows = log.latest(db, caller.chat_id, limit, window=True, asker=caller.person_id)
    times = [row["sent_at"] for row in rows if row["id"] != caller.message_id]
    if len(times) < limit - 1:
        return True
    return any(later - earlier >= thresholds.GAP for earlier, later in pairwise([*times, now]))


def acquaintance(db: Db, caller: Caller, names: Names, clock: Clock) -> list[str]:
    """A line on how long and how lately the two have talked, from the second day on."""
    known = SQL.acquaintance.row(
        db, person=caller.person_id, but=caller.message_id, looked_back=LOOKED_BACK
    )
    since = known and (known["first_at"] or known["seen_at"])
    if not (known and since and (days := _days_since(since, clock)) > 0):
        return []
    began = "first talked with you" if known["first_at"] else "first spoke here"
    text = f"{began} on {clock.day(since)}, {_ago(days)}"
    if known["last_at"]:
        text += f"; last talked with you {_ago(_days_since(known['last_at'], clock))}"
    return [f"[about {names[caller.person_id]}] {text}"]


def _days_since(at: int, clock: Clock) -> int:
    return (clock.local().date() - clock.local(at).date()).days


def _ago(days: int) -> str:
    return {0: "today", 1: "yesterday"}.get(max(days, 0), f"{days} days ago")
