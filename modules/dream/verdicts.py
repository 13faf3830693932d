"""Checking a model's answer to a sheet item by item, and storing what holds up."""

from collections import Counter

from ..core.clock import Clock
from ..core.db.queries import Db, Row
from ..core.models.answers import Json, as_list, as_statement
from ..core.names import Names
from ..core.text.stopwords import similarity, topic_terms
from ..memory import facts, graph
from .sheet import Sheet, is_whole
from .stages import REVIEWING, SQL, TIDYING, Stage, merge

MOST_ITEMS = 100
PREMISES = 3
PATTERN_CONFIDENCE = 0.6
SHAPES: dict[str, set[str] | None] = {
    "repeats": {"keep", "drop"},
    "outdated": {"old", "by"},
    "patterns": {"text", "notes"},
    "links": {"from", "to"},
}
_MEANING = ("text", "kind", "subject_id", "speaker_id", "said_at", "persona")


class Verdicts:
    """Lives for one transaction, as the sheet's chat alone."""

    def __init__(self, db: Db, sheet: Sheet, clock: Clock) -> None:
        self._db, self._sheet, self._clock, self._names = db, sheet, clock, Names(db)
        self._shown = {str(number): row for number, row in sheet.notes.items()}

    def apply(self, answer: Json, stages: Stage) -> Counter[str]:
        tally: Counter[str] = Counter()
        intact = [row["id"] for number in self._shown if (row := self._note(number))]
        # Free text may draw on any note, so none is taken if one has been erased or changed.
        if len(intact) < len(self._shown):
            stages &= ~Stage.PATTERNS
        for stage, key, count, judge in (
            (Stage.CONTRADICTIONS, "outdated", "ended", self._outdated),
            (Stage.KNOWLEDGE, "links", "links", self._link),
            (Stage.MERGE, "repeats", "merged", self._repeats),
            (Stage.PATTERNS, "patterns", "patterns", self._pattern),
        ):
            for item in as_list(answer.get(key))[:MOST_ITEMS] if stage & stages else []:
                kept = judge(item) if isinstance(item, dict) else 0
                tally[count if kept else "dropped"] += kept or 1
        reviewed = self._sheet.new.intersection(intact)
        SQL.mark.run(self._db, ids=reviewed, stages=stages)
        tally["reviewed"] = len(reviewed)
        return tally

    def _note(self, number: object) -> Row | None:
        """A memory as it is now, if it is still current and says what the model saw."""
        shown = self._shown.get(str(number).rstrip("*"))
        row = SQL.current.row(self._db, ids=[shown["id"]]) if shown else None
        return row if shown and row and all(row[key] == shown[key] for key in _MEANING) else None

    def _any_new(self, *rows: Row) -> bool:
        return any(row["id"] in self._sheet.new for row in rows)

    def _repeats(self, item: Json) -> int:
        merged = 0
        for number in as_list(item.get("drop"))[:MOST_ITEMS]:
            kept, repeat = self._note(item.get("keep")), self._note(number)
            if kept and repeat and self._any_new(kept, repeat) and is_whole(repeat):
                alike = similarity(kept["text"], repeat["text"]) > 0
                merged += alike and merge(self._db, kept, repeat, self._clock)
        return merged

    def _outdated(self, item: Json) -> int:
        old, later = self._note(item.get("old")), self._note(item.get("by"))
        if not (old and later and self._any_new(old, later) and _may_end(later, old)):
            return 0
        before, after = ((SQL.last_said.value(self._db, id=r["id"]), r["id"]) for r in (old, later))
        if before >= after:
            return 0
        at = later["said_at"] if later["said_at"] >= before[0] else after[0]
        facts.end(self._db, old["id"], at, later["id"])
        return 1

    def _link(self, item: Json) -> int:
        row = self._note(item.get("note"))
        link = graph.read_link(item, self._names, self._sheet.handles)
        if not (row and link and self._any_new(row)) or row["id"] in self._sheet.linked:
            return 0
        if stated := link.is_stated_by(row, self._names):
            graph.store(self._db, link, row)
        return int(stated)

    def _pattern(self, item: Json) -> int:
        cited = [self._note(number) for number in as_list(item.get("notes"))[:MOST_ITEMS]]
        rows = list({row["id"]: row for row in cited if row}.values())
        text = graph.spell_out(
            as_statement(item.get("text"), 150), self._names, self._sheet.handles
        )
        if not (text and all(cited) and self._any_new(*rows) and self._show_a_pattern(rows)):
            return 0
        subject, latest = rows[0]["subject_id"], max(rows, key=lambda row: row["said_at"])
        known = (row["text"] for row in self._shown.values() if row["subject_id"] == subject)
        if any(similarity(text, other) > 0.8 for other in known):
            return 0
        fact = facts.Fact(
            chat_id=latest["chat_id"],
            persona=max(row["persona"] for row in rows),
            text=text,
            said_at=latest["said_at"],
            source="dream",
            kind="pattern",
            subject_id=subject,
            confidence=min(PATTERN_CONFIDENCE, *(row["confidence"] for row in rows)),
        )
        pattern = facts.save(self._db, fact, [])
        SQL.mark.run(self._db, ids=[pattern], stages=REVIEWING | TIDYING)
        for row in rows:
            SQL.add_premise.run(self._db, memory=row["id"], pattern=pattern)
            graph.SQL.cite_like_memory.run(self._db, item="memory", id=pattern, memory=row["id"])
        return 1

    def _show_a_pattern(self, rows: list[Row]) -> bool:
        """A pattern has no speaker, so it must not turn one member's claims into the bot's belief."""
        subjects, speakers = ({row[key] for row in rows} for key in ("subject_id", "speaker_id"))
        days = {self._clock.day(row["said_at"]) for row in rows}
        if len(rows) < PREMISES or len(subjects) > 1 or len(days) < 2:
            return False
        if any(row["kind"] == "pattern" for row in rows):
            return False
        if subjects == {None}:
            return len(speakers) > 1 or speakers == {None}
        return speakers <= {None, *subjects}


def _may_end(later: Row, old: Row) -> bool:
    """People may overrule themselves, and what is said of them. Anyone may move the chat's plans."""
    if later["subject_id"] != old["subject_id"] or later["kind"] == "pattern":
        return False
    if old["from_admin"] and not later["from_admin"]:
        return False
    if old["vital"] and not _may_be_a_recovery(later, old):
        return False
    if later["speaker_id"] == old["speaker_id"]:
        return True
    if old["subject_id"]:
        return bool(later["speaker_id"] == old["subject_id"])
    return bool(old["kind"] == "plan")


def _may_be_a_recovery(later: Row, old: Row) -> bool:
    """Only a note on the same matter ends an allergy, and never another allergy."""
    said = set(topic_terms(later["text"]))
    return not later["vital"] and not said.isdisjoint(topic_terms(f"{old['text']} {old['cues']}"))
