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
from ..core.text.dates import When, anchor, find_dates, name_of_part
from ..core.text.vital import is_vital
from .matter import without_anchors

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

    `spoken` is the line that it was learned from, and `date` a model's guess at its time.
    """
    said, ahead = clock.local(fact.said_at), fact.kind == "plan"
    timed, spoken = fact.kind in ("plan", "event"), spoken[:LINE_CHARACTERS]
    called = [names[person] for person in names.named_in(fact.text + spoken)] if names else []
    text = anchor(fact.text, said, ahead=ahead, habitual=not timed, names=called)
    expires_at = fact.said_at + LIFETIME[fact.kind] if fact.kind in LIFETIME else None
    written, heard = (
        [when for when in find_dates(words, said, ahead=ahead, names=called) if not when.vague]
        for words in (fact.text, spoken)
    )
    # "Playing tonight? I've just ranked up": what has happened cannot lie ahead.
    line_names_it = len(heard) == 1 and (ahead or heard[0].start <= said)
    named = written or (heard if line_names_it else [])
    guess = _moment(date, said)
    if not (timed and (named or guess)):
        return replace(fact, text=text, expires_at=expires_at and max(expires_at, _end(written)))

    day = _choose_day(named, guess)
    start = _choose_hour(day, heard, guess)
    if not written:
        part = name_of_part(day, zh=not text.isascii()) if start == day.start else ""
        text += f" ({start.date()} {part})" if part else f" ({start.date()})"
    event_at = int(start.timestamp())
    end = max(_end([day, *named]), event_at)
    expires_at = end if ahead and end > fact.said_at else expires_at
    return replace(fact, text=text, event_at=event_at, expires_at=expires_at)


def _choose_day(named: list[When], guess: datetime | None) -> When:
    """Models miscount days, so a guess only chooses among those that are named, if any are."""
    if not guess:
        return named[0]
    midnight = guess.replace(hour=0, minute=0)
    guessed = When(midnight, midnight + timedelta(1), (0, 0), 0, relative=False)
    # Of "moved from Friday to Sunday" or "next week", the model knows which day matters.
    on_that_day = [when for when in named if when.start.date() == guess.date()]
    around = [when for when in named if when.start <= guess < when.end]
    if not (chosen := next(iter(on_that_day + around), None)):
        return named[0] if named else guessed
    return guessed if (chosen.end - chosen.start).days > 1 else chosen


def _choose_hour(day: When, heard: list[When], guess: datetime | None) -> datetime:
    """A model knows that dinner at 八点 is at 20:00, so its hour goes before the words'."""
    if guess and (guess.hour or guess.minute):
        at = day.start.replace(hour=guess.hour, minute=guess.minute)
        past_midnight = at + timedelta(1)  # as of 今晚一点
        is_that_night = day.end - day.start < timedelta(1) and past_midnight < day.end
        return past_midnight if is_that_night else at
    in_line = (when.at for when in heard if when.at and day.start <= when.at < day.end)
    return day.at or next(in_line, day.start)


def _end(days: list[When]) -> int:
    return max((int(when.end.timestamp()) for when in days), default=0)


def loose_time(text: str, said_at: int, event_at: int, clock: Clock) -> When | None:
    """The 明天上午 or 下周 of a plan whose `event_at` is no more than where that begins."""
    said = clock.local(said_at)
    for words in (text, without_anchors(text)):
        for when in find_dates(words, said, ahead=True):
            is_loose = not when.at and when.end - when.start != timedelta(1)
            if is_loose and when.start.timestamp() == event_at:
                return when
    return None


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
