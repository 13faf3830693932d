"""Storing memories, dating them, and who may change them."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta

from ..core import mentions
from ..core.chats import cite
from ..core.clock import DAY, Clock
from ..core.db.queries import Db, Queries, Row
from ..core.language import Refusal
from ..core.models.answers import as_text
from ..core.names import Names
from ..core.text import secrets
from ..core.text.dates import anchor, find_dates, time_after
from ..core.text.vital import is_vital

SQL = Queries("memory/facts")
MAX_CHARACTERS = 300
MOST_KEYWORDS, KEYWORD_CHARACTERS = 8, 32
LINE_CHARACTERS = 2000  # of a line, that are searched for its dates
HEARSAY = 0.5  # the most confidence that a claim about someone else gets
LIFETIME = {"state": 7 * DAY, "plan": 21 * DAY}  # where no date says otherwise


@dataclass(frozen=True)
class Fact:
    """A new row of `memory`."""

    chat_id: int
    persona: str
    text: str
    said_at: int
    source: str
    kind: str = "fact"
    keywords: str = ""
    subject_id: int | None = None
    speaker_id: int | None = None
    confidence: float = 1
    event_at: int | None = None
    expires_at: int | None = None
    lasting: bool = False
    cues: str = ""
    topics: str = ""
    vital: bool = False
    began_at: int | None = None
    from_admin: bool = False
    mentioned: tuple[int, ...] = ()  # people known by id; the index adds those whom the text names


def save(db: Db, fact: Fact, evidence: Iterable[int]) -> int:
    """Add a memory, or cite more evidence for the same one."""
    asked_for = fact.source in ("tool", "manual") and fact.speaker_id
    people = [fact.subject_id, fact.speaker_id, *fact.mentioned]
    if asked_for and any(SQL.opted_out.value(db, person=person) for person in people):
        raise Refusal("这个人已选择不被记录。", "Not saved: they asked not to be remembered.")
    self_told = fact.subject_id is not None and fact.subject_id == fact.speaker_id
    vital = fact.vital or (self_told and fact.kind in ("fact", "state") and is_vital(fact.text))
    row = asdict(fact) | {"text": secrets.storable_form(fact.text), "vital": vital}
    same = SQL.same.value(db, **row)
    memory_id: int = same or SQL.add.value(db, **row)
    cite(db, "memory", memory_id, evidence, "support" if same else "source")
    mentions.record(db, "memory", memory_id, fact.mentioned)
    return memory_id


def keywords(words: Iterable[object]) -> str:
    """The last few that are distinct and short."""
    distinct = dict.fromkeys(as_text(word, KEYWORD_CHARACTERS) for word in words)
    return " ".join(deque(filter(None, distinct), maxlen=MOST_KEYWORDS))


def dated(
    fact: Fact, clock: Clock, names: Names | None = None, *, spoken: str = "", date: object = None
) -> Fact:
    """With its dates resolved against the time it was said, and an expiry if it will pass.

    The day comes from its text, else from the line as `spoken`, else from a model's `date`,
    which otherwise gives only the hour: models miscount days.
    """
    said, ahead = clock.local(fact.said_at), fact.kind == "plan"
    timed, spoken = fact.kind in ("plan", "event"), spoken[:LINE_CHARACTERS]
    called = [names[person] for person in names.named_in(fact.text + spoken)] if names else []
    text = anchor(fact.text, said, ahead=ahead, habitual=not timed, names=called)
    expires_at = fact.said_at + LIFETIME[fact.kind] if fact.kind in LIFETIME else None
    written, heard = (
        [w for w in find_dates(words, said, ahead=ahead, names=called) if not w.vague]
        for words in (fact.text, spoken)
    )
    in_text, in_line = ([(w.start, w.end) for w in found] for found in (written, heard))
    guess = _moment(date, said)
    # "Playing tonight? I've just ranked up": what has happened cannot lie ahead.
    spans = in_text or [
        span for span in in_line if len(in_line) == 1 and (ahead or span[0] <= said)
    ]
    if guess and (not spans or (spans[0][1] - spans[0][0]).days > 1):
        day = guess.replace(hour=0, minute=0)
        if not spans or spans[0][0] <= day < spans[0][1]:
            spans = [(day, day + timedelta(1)), *spans]
    if not (timed and spans):
        last_day = max((int(end.timestamp()) for _, end in in_text), default=0)
        return replace(fact, text=text, expires_at=expires_at and max(expires_at, last_day))

    # Of "moved from Friday to Sunday" or "1 to 5 May", the model knows which day matters.
    start = next((a for a, b in spans if guess and a <= guess < b), spans[0][0])
    if not in_text:
        text += f" ({start.date()})"
    if guess and (guess.hour or guess.minute):
        start = start.replace(hour=guess.hour, minute=guess.minute)
    elif stated := next((time_after(fact.text, w) for w in written if w.start == start), None):
        start = stated
    end = int(max(end for _, end in spans).timestamp())
    expires_at = end if ahead and end > fact.said_at else expires_at
    return replace(fact, text=text, event_at=int(start.timestamp()), expires_at=expires_at)


def may_change(memory: Row, person_id: int | None) -> bool:
    """Whether a member's word may end or replace it.

    Its subject and its speaker may. Anyone may move the group's plans, and update what was merely
    overheard of the group; a note that somebody had saved is theirs.
    """
    subject, speaker = memory["subject_id"], memory["speaker_id"]
    if not person_id or memory["kind"] in ("own", "summary"):
        return False
    if memory["from_admin"]:
        return bool(person_id == speaker)
    if person_id in (subject, speaker):
        return True
    is_open = memory["kind"] == "plan" or memory["source"] == "digest"
    return bool(speaker and not subject and is_open)


def archive_unused(db: Db, memory_ids: Iterable[int], now: int) -> None:
    """Their lines stay, and can still be recalled."""
    SQL.archive_unused.run(db, ids=list(memory_ids), now=now)


def end(db: Db, memory_id: int, at: int, replaced_by: int | None = None) -> None:
    """Make a memory history. Its profile values and links end with it."""
    SQL.end.run(db, id=memory_id, at=at, replaced_by=replaced_by)


def supersede(db: Db, old: Row, new_id: int, said_at: int) -> None:
    """Of two memories that cannot both hold, end the one said first, whichever was learned first."""
    if old["id"] == new_id:
        return
    if said_at >= old["said_at"]:
        end(db, old["id"], said_at, new_id)
    else:
        end(db, new_id, old["said_at"], old["id"])


def _moment(date: object, said: datetime) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(as_text(date, 30)).replace(tzinfo=said.tzinfo)
        return moment if abs(moment.year - said.year) <= 10 else None
    return None
