"""The earlier memories that the digest is shown, and confirming, ending or replacing one."""

import heapq
import re

from ...core.chats import cite
from ...core.db.queries import Db, Row
from ...core.models.answers import Json, as_list
from ...core.models.batch import Batch, Line
from ...core.models.evidence import support
from ...core.text.quoting import quote
from ...core.text.stopwords import topic_terms
from ...core.text.tokens import clip_tokens, fit
from ...memory import facts
from ...memory.facts import SQL

GROUP_TOKENS, PRIVATE_TOKENS = 280, 400
NOTE_TOKENS = 60
CANDIDATES = 1500  # notes read, shared among the subjects
MOST_NOTES = 60
MOST_REPLACED = 5
# These end in words that they do not share, such as 考完了, so they are shown unasked.
HEAD_START = {"plan": 0.3, "state": 0.3, "wish": 0.4}


def shown(db: Db, batch: Batch) -> str:
    """The notes that the batch is most likely to touch."""
    lines = batch.lines.values()
    said = [(line.person_id, topic_terms(line.text[:2000])) for line in lines]
    anyone = {term for _, terms in said for term in terms}
    addressing = {line.person_id for line in lines if line.to_bot}
    limit = CANDIDATES // (len(batch.people) + 1)
    ranked = []
    for subject in (None, *batch.people.values()):
        own = {term for person, terms in said if person and person == subject for term in terms}
        for row in SQL.about.rows(
            db, chat=batch.chat_id, subject=subject, at=batch.began_at, limit=limit
        ):
            if row["kind"] == "wish" and subject not in addressing:
                continue
            terms = set(topic_terms(f"{row['text']} {row['keywords']}"))
            shared = (2 * len(terms & own) + len(terms & anyone)) / (len(terms) + 3)
            cues = set(topic_terms(str(row["cues"])))
            cued = len(cues & own) / (len(cues) + 3)
            ranked.append((shared + cued + HEAD_START.get(row["kind"], 0), row["id"], row))
    ids = {_note(batch, row): row["id"] for *_, row in heapq.nlargest(MOST_NOTES, ranked)}
    notes = fit(list(ids), GROUP_TOKENS if batch.is_group else PRIVATE_TOKENS)
    batch.shown_memories.update(ids[note] for note in notes)
    return "\n".join(["<notes>", *notes, "</notes>"]) if notes else ""


def _note(batch: Batch, row: Row) -> str:
    nobody = "bot" if row["kind"] == "own" else "group"
    about = batch.handle(row["subject_id"]) if row["subject_id"] else nobody
    if row["kind"] in ("plan", "wish", "own"):
        about += f" ({row['kind']})"
    if row["subject_id"] and row["speaker_id"] not in (None, row["subject_id"]):
        about += " (hearsay)"
    return f"m{row['id']} {about}: {clip_tokens(quote(str(row['text'])), NOTE_TOKENS)}"


def replaced(db: Db, item: Json) -> list[Row]:
    """The notes that a new fact is said to replace."""
    found = (_unended(db, note) for note in as_list(item.get("replaces"))[:MOST_REPLACED])
    return [row for row in found if row]


def may_change(row: Row, person_id: int | None) -> bool:
    """None is the bot, which answers for its own words, as does whoever it gave a promise."""
    if row["kind"] == "own" and not row["from_admin"]:
        return person_id in (None, row["subject_id"])
    return not row["from_admin"] and facts.may_change(row, person_id)


def confirm(db: Db, batch: Batch, item: Json) -> bool:
    """Only by its speaker, or by its subject, who thereby makes a claim their own."""
    if not (found := _by_authority(db, batch, item)) or found[0]["kind"] == "own":
        return False
    row, lines = found
    numbers = [number for number, line in batch.lines.items() if line in lines]
    for line in support(batch, numbers, str(row["text"]), row["subject_id"]):
        if line.person_id in (row["subject_id"], row["speaker_id"]):
            speaker = row["speaker_id"] if line.person_id != row["subject_id"] else line.person_id
            SQL.confirm.run(db, id=row["id"], speaker=speaker, at=line.sent_at)
            role = "support" if speaker == row["speaker_id"] else "source"
            cite(db, "memory", row["id"], [line.message_id], role)
            return True
    return False


def end(db: Db, batch: Batch, item: Json) -> bool:
    if found := _by_authority(db, batch, item):
        row, lines = found
        facts.end(db, row["id"], lines[0].sent_at)
        cite(db, "memory", row["id"], [lines[0].message_id], "ending")
    return bool(found)


def _unended(db: Db, note: object) -> Row | None:
    number = re.fullmatch(r"m?(\d{1,15})", str(note))
    row = SQL.get.row(db, id=int(number[1])) if number else None
    return row if row and row["kind"] != "summary" and not row["ended_at"] else None


def _by_authority(db: Db, batch: Batch, item: Json) -> tuple[Row, list[Line]] | None:
    """An item's note, and the later lines that it cites from those who may change that note."""
    if not (row := _unended(db, item.get("note"))):
        return None
    lines = [
        line
        for line in batch.lines_at(item.get("lines"))
        if may_change(row, line.person_id) and line.sent_at > row["said_at"]
    ]
    return (row, lines) if lines else None
