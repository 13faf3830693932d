"""Keeping pastes, and one member's flood, out of the batches."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator

import regex

from ..core.clock import DAY
from ..core.db.queries import Db, Row
from ..core.text.terms import fold, simplified
from .request import SQL

LOOK_BACK = 200  # lines that were read before
LONG = 36  # bytes; nobody types so much twice by chance
MOST_SENDERS = 3  # that a long text is read from, since each may be saying it of themselves
DISTINCT = 15  # bytes; from here on, a number at either end only counts the copies
NEAR_COPIES, NEARBY = 3, 30  # of one member's that are read, within so many lines
MEMBER_SHARE = 0.25  # of the daily cap, taking a character for a token
LEAST_ALLOWANCE = 20_000
_UNSPOKEN = regex.compile(r"[^\p{L}\p{N}]+")
_VARIATION = regex.compile(r"^\d+|(?:[x第]?\d++[遍次]?|[啊呀哈哦啦吧呢嘛]){1,10}$")


def skip_pastes(db: Db, chat_id: int, state: str, limit: int) -> int:
    """Mark as done the copies among the next lines in a state. Returns how many there were."""
    if not (rows := SQL.in_state.rows(db, chat=chat_id, state=state, limit=limit)):
        return 0
    first = rows[0]["sent_at"]
    earlier = SQL.read_before.rows(
        db, chat=chat_id, since=first - DAY, at=first, id=rows[0]["id"], limit=LOOK_BACK
    )
    queued = {row["id"] for row in rows}
    copies = [row["id"] for row in _copies([*reversed(earlier), *rows]) if row["id"] in queued]
    SQL.mark.run(db, ids=copies, state=state, new="done")
    return len(copies)


def hold_excess(db: Db, chat_id: int, daily_tokens: int, limit: int) -> int:
    """Hold back the lines of a member who has had their share of a day. Returns how many."""
    rows = SQL.in_state.rows(db, chat=chat_id, state="waiting", limit=limit)
    spoken = Counter(row["person_id"] for row in rows if row["person_id"])
    allowance = max(daily_tokens * MEMBER_SHARE, LEAST_ALLOWANCE)
    excess = []
    for person, count in spoken.items():
        if not daily_tokens or 4 * count < len(rows):
            continue
        theirs = [row for row in rows if row["person_id"] == person]
        at = theirs[0]["sent_at"]
        if SQL.characters_read.value(db, chat=chat_id, person=person, since=at - DAY) > allowance:
            excess += [row["id"] for row in theirs]
    SQL.mark.run(db, ids=excess, state="waiting", new="held")
    return len(excess)


def _copies(rows: list[Row]) -> Iterator[Row]:
    senders: defaultdict[str, set[int]] = defaultdict(set)
    nearby: deque[tuple[int, str]] = deque(maxlen=NEARBY)
    for row in rows:
        if not (person := row["person_id"]):
            continue
        letters = _UNSPOKEN.sub("", simplified(fold(str(row["text"])[:1000])))
        core = _VARIATION.sub("", letters)
        roughly = (person, core if len(core.encode()) >= DISTINCT else letters)
        before = senders[letters] if len(letters.encode()) >= LONG else set()
        pasted = person in before or len(before) >= MOST_SENDERS
        if pasted or (nearby.count(roughly) >= NEAR_COPIES and not row["to_bot"]):
            yield row
        else:
            before.add(person)
            nearby.append(roughly)
