"""Messages and memories as lines for a model or a person to read."""

from collections.abc import Iterable

from ..core.chats import Names
from ..core.clock import Clock
from ..core.queries import Row
from ..core.text import clip_tokens, quote


def message_line(row: Row, names: Names, tokens: int | None = None) -> str:
    """As `Bo → Lin: text`, where Bo quotes Lin."""
    speaker = names[row["person_id"]]
    if replied := row.get("replied_person_id"):
        speaker += f" → {names[replied]}"
    text = quote(str(row["text"]))
    return f"{speaker}: {clip_tokens(text, tokens) if tokens else text}"


def memory_line(row: Row, names: Names, clock: Clock) -> str:
    """As `[note, about Lin, claimed by Bo] text`; no nickname can begin like that."""
    marks = ["summary" if row["kind"] == "summary" else "note"]
    if row["subject_id"]:
        marks.append(f"about {names[row['subject_id']]}")
    if row["speaker_id"] and row["speaker_id"] != row["subject_id"]:
        marks.append(f"{'claimed' if row['subject_id'] else 'said'} by {names[row['speaker_id']]}")
    over = row["ended_at"] or row["expires_at"]
    if over and over <= clock.now():
        marks.append(f"no longer current since {clock.day(over)}")
    return f"[{', '.join(marks)}] {quote(str(row['text']))}"


def by_day(lines: Iterable[tuple[int, str]], clock: Clock, *, times: bool = False) -> list[str]:
    """Timed lines, already in order, under a header for each day."""
    out: list[str] = []
    day = None
    for at, line in lines:
        if (date := clock.date(at)) != day:
            out.append(f"[{date}]")
            day = date
        out.append(f"{clock.local(at):%H:%M} {line}" if times else line)
    return out
