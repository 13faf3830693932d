"""Messages and memories as lines for a model or a person to read."""

from collections import Counter
from collections.abc import Iterable, Mapping

from ..core.chats import Names
from ..core.clock import Clock
from ..core.queries import Row
from ..core.terms import terms
from ..core.text import clip_tokens, count_tokens, quote

_KINDS = {"summary": "summary", "pattern": "inferred"}
EXCERPT_STEP = 40  # characters
SEARCHED_CHARACTERS = 30_000


def message_line(row: Row, names: Names, tokens: int | None = None) -> str:
    """As `Bo → Lin: text`, where Bo quotes Lin."""
    speaker = names[row["person_id"]]
    if replied := row.get("replied_person_id"):
        speaker += f" → {names[replied]}"
    text = quote(str(row["text"]))
    return f"{speaker}: {clip_tokens(text, tokens) if tokens else text}"


def memory_line(row: Row, names: Names, clock: Clock) -> str:
    """As `[note, about Lin, claimed by Bo] text`; no nickname can begin like that."""
    marks = [_KINDS.get(row["kind"], "note")]
    if row["subject_id"]:
        marks.append(f"about {names[row['subject_id']]}")
    if row["speaker_id"] and row["speaker_id"] != row["subject_id"]:
        marks.append(f"{'claimed' if row['subject_id'] else 'said'} by {names[row['speaker_id']]}")
    over = row["ended_at"] or row["expires_at"]
    if over and over <= clock.now():
        marks.append(f"no longer current since {clock.day(over)}")
    return f"[{', '.join(marks)}] {quote(str(row['text']))}"


def excerpt(text: str, wanted: Mapping[str, float], tokens: int) -> str:
    """The part of a long text that holds most of the wanted terms."""
    text = text[:SEARCHED_CHARACTERS]
    if (count := count_tokens(text)) <= tokens:
        return text
    steps = range(0, len(text), EXCERPT_STEP)
    held = [wanted.keys() & terms(text[at : at + 2 * EXCERPT_STEP]) for at in steps]
    spread = Counter(term for found in held for term in found)
    width = max(len(steps) * tokens // count // 2, 1)

    def worth(step: int) -> float:
        found = set().union(*held[step : step + width])
        return sum(wanted[term] / spread[term] for term in found) * (1 + 0.01 * bool(held[step]))

    start = max(range(len(steps)), key=worth) * EXCERPT_STEP
    if width > 2:
        start = max(start - EXCERPT_STEP, 0)
    else:  # too little room to spend on what leads up to the match
        end = start + 2 * EXCERPT_STEP
        lost = (
            at
            for at in range(start, end)
            if wanted.keys() & terms(text[at:end]) != held[start // EXCERPT_STEP]
        )
        start = max(next(lost, start) - 8, 0)
    return clip_tokens("…" * bool(start) + text[start:], tokens)


def day_header(at: int, clock: Clock, *, year: bool) -> str:
    return f"[{clock.date(at)[0 if year else 5 :]}]"


def by_day(lines: Iterable[tuple[int, str]], clock: Clock, *, times: bool = False) -> list[str]:
    """Timed lines, already in order, under a header for each day. A year is written once."""
    out: list[str] = []
    last = ""
    for at, line in lines:
        if (day := clock.day(at)) != last:
            out.append(day_header(at, clock, year=day[:4] != last[:4]))
            last = day
        out.append(f"{clock.local(at):%H:%M} {line}" if times else line)
    return out
