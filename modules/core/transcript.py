"""Messages and memories as lines to read. Models are given the English marks."""

from collections.abc import Iterable

from .clock import Clock
from .db.queries import Row
from .language import Words
from .names import BOT, Names
from .text.quoting import clip, quote, quote_name
from .text.tokens import clip_tokens

PLACE_CHARACTERS = 16
_BOT = Words("机器人", BOT)
_NOTE = Words("", "note")
_KINDS = {
    "summary": Words("摘要", "summary"),
    "pattern": Words("推测", "inferred"),
    "wish": Words("心愿", "wish"),
    "own": Words("机器人说过", "your own words"),
}
_CHATS = {"group": "群", "private": "私聊", "unplaced": "未归属"}


def message_line(row: Row, names: Names, tokens: int | None = None, language: str = "en") -> str:
    """As `Bo → Lin: text`, where Bo quotes Lin."""
    speaker = names[row["person_id"]] if row["person_id"] else _BOT.in_language(language)
    if replied := row.get("replied_person_id"):
        speaker += f" → {names[replied]}"
    text = quote(str(row["text"]))
    return f"{speaker}: {clip_tokens(text, tokens) if tokens else text}"


def memory_line(row: Row, names: Names, clock: Clock, language: str = "en") -> str:
    """As `[note, about Lin, claimed by Bo] text`; no nickname can begin like that."""
    marks = [_KINDS.get(row["kind"], _NOTE)]
    if row["subject_id"]:
        subject = names[row["subject_id"]]
        own = row["kind"] == "own"
        marks.append(
            Words(f"对{subject}", f"to {subject}")
            if own
            else Words(f"关于{subject}", f"about {subject}")
        )
    return _marked(marks + _caveats(row, names, clock), language) + quote(str(row["text"]))


def notes_heading(row: Row, names: Names) -> str:
    """What a listed note stands under."""
    if row["kind"] != "own":
        return f"[notes about {names[row['subject_id']]}]"
    return (
        f"[your own words, to {names[row['subject_id']]}]"
        if row["subject_id"]
        else "[your own words]"
    )


def listed_note(row: Row, names: Names, clock: Clock) -> str:
    """As `- [claimed by Bo] text`. Only what may have passed is dated."""
    marks = [_KINDS["pattern"]] if row["kind"] == "pattern" else []
    if (
        row["kind"] in ("state", "plan", "event")
        and row["state"] == "current"
        and not row["event_at"]
    ):
        marks.append(Words(clock.day(row["said_at"]), clock.day(row["said_at"])))
    marks += _caveats(row, names, clock)
    place = place_mark(row["place"]) if row["place"] else ""
    return f"- {place}{_marked(marks, 'en')}{quote(str(row['text']))}"


def recall_marks(row: Row, copies: int, clock: Clock, language: str) -> str:
    """What stands before a recalled line: its chat, that it is out of date, how often it was said."""
    marks = place_mark(row["place"], language) if row["place"] else ""
    if row["changed_at"]:
        day = clock.day(row["changed_at"])
        marks += _marked([Words(f"{day} 起已有变化", f"out of date since {day}")], language)
    return marks + copies_mark(copies, language) if copies > 1 else marks


def copies_mark(copies: int, language: str = "en") -> str:
    return _marked([Words(f"相近的共 {copies} 条", f"one of {copies} like it")], language)


def _caveats(row: Row, names: Names, clock: Clock) -> list[Words]:
    """That a memory is someone else's word, or holds no longer."""
    marks = []
    if row["speaker_id"] and row["speaker_id"] != row["subject_id"]:
        speaker, verb = names[row["speaker_id"]], "claimed" if row["subject_id"] else "said"
        marks.append(Words(f"{speaker}说的", f"{verb} by {speaker}"))
    if row["state"] in ("ended", "expired"):
        day = clock.day(row["ended_at"] or row["expires_at"])
        marks.append(Words(f"{day} 起已过时", f"no longer current since {day}"))
    return marks


def place_mark(chat: Row, language: str = "en") -> str:
    """What stands before a line from another chat."""
    if chat["name"]:
        place = Words(chat["name"], chat["name"])
    else:
        number = chat["external_id"]
        place = Words(f"{_CHATS[chat['kind']]} {number}", f"{chat['kind']} {number}")
    zh, en = (clip(quote_name(name), PLACE_CHARACTERS) for name in place)
    return _marked([Words(zh, f"in {en}")], language)


def _marked(marks: list[Words], language: str) -> str:
    comma = Words("，", ", ").in_language(language)
    joined = comma.join(filter(None, (mark.in_language(language) for mark in marks)))
    return f"[{joined}] " if joined else ""


def day_header(at: int, clock: Clock, *, year: bool, language: str = "en") -> str:
    date = Words(clock.day(at), clock.date(at)).in_language(language)
    return f"[{date if year else date.partition('-')[2]}]"


def by_day(
    lines: Iterable[tuple[int, str]], clock: Clock, *, times: bool = False, language: str = "en"
) -> list[str]:
    """Timed lines, already in order, under a header for each day. A year is written once."""
    out: list[str] = []
    last = ""
    for at, line in lines:
        if (day := clock.day(at)) != last:
            out.append(day_header(at, clock, year=day[:4] != last[:4], language=language))
            last = day
        out.append(f"{clock.local(at):%H:%M} {line}" if times else line)
    return out
