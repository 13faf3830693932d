"""The digest's sections for facts and for the summary."""

import re
from dataclasses import replace

from ...core.chats import cite
from ...core.clock import DAY
from ...core.db.queries import Db, Row
from ...core.env import Env
from ...core.models.answers import Json, as_list, as_number
from ...core.models.batch import Batch, Line
from ...core.models.evidence import seconds, statement, support
from ...core.names import Names
from ...core.text.quoting import quote
from ...core.text.stopwords import topic_terms
from ...core.text.tokens import clip_tokens, fit
from ...memory import facts
from ...memory.facts import SQL, Fact

FACTS = """\
"facts": [{"about":"u1","text":"","kind":"","lines":[3],"keywords":[""],"sure":0.9}] \
up to 15 things worth knowing weeks from now; no small talk or passing wishes. One thing each, \
clear on its own.
- about: the member it concerns, even if another tells it (then cite the teller); null for the \
group's own affairs. Leave that member's name out of text: "allergic to shrimp", "sister lives in Xi'an".
- kind: fact (lasts), state (passes, like a cold), plan, or event (happened). A new job is a fact.
- Keep date words as spoken ("tomorrow", "周五"); they are resolved later. For a plan or event add \
"date":"YYYY-MM-DD HH:MM" as far as known; for a state, trip or undated plan, "days" it should last.
- keywords: 2-5 other words it may be asked by.
- Add "lasting":true for birthdays, allergies, family and the like.
- Add "replaces":"m12" if it and that one of the <notes> cannot both hold, whichever is newer. \
A further liking replaces nothing.
"confirms", "ends": [{"note":"m12","lines":[5]}] notes said again (do not repeat them as facts); \
notes that are cancelled or over, with nothing in their place."""
SUMMARY = """\
"summary": "" what was talked about and decided, in 1-3 sentences, with names. <earlier> led up \
to it; do not repeat that. Omit it for mere small talk."""

KINDS = ("fact", "state", "plan", "event")
MOST_ITEMS = 30
NOTE_TOKENS = 280
CANDIDATES = 1500  # notes read, shared among the subjects
LEAST_CONFIDENCE = 0.5


class FactsSection:
    def __init__(self, env: Env) -> None:
        self._env = env

    def instructions(self) -> str:
        return FACTS if self._env.settings.digest.facts else ""

    def context(self, db: Db, batch: Batch) -> str:
        """The notes that the batch is most likely to touch."""
        said = [(line.person_id, topic_terms(line.text[:2000])) for line in batch.lines.values()]
        anyone = {term for _, terms in said for term in terms}
        began = min((line.sent_at for line in batch.lines.values()), default=0)
        limit = CANDIDATES // (len(batch.people) + 1)
        ranked = []
        for subject in (None, *batch.people.values()):
            own = {term for person, terms in said if person and person == subject for term in terms}
            rows = SQL.about.rows(db, chat=batch.chat_id, subject=subject, at=began, limit=limit)
            for row in rows:
                terms = set(topic_terms(f"{row['text']} {row['keywords']}"))
                shared = (2 * len(terms & own) + len(terms & anyone)) / (len(terms) + 3)
                ranked.append((shared + 0.3 * (row["kind"] in ("plan", "state")), row["id"], row))
        notes = fit([self._note(batch, row) for *_, row in sorted(ranked)[:-61:-1]], NOTE_TOKENS)
        return "\n".join(["<notes>", *notes, "</notes>"]) if notes else ""

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        names = Names(db)
        for key, store in (("confirms", _confirm), ("ends", _end)):
            for item in batch.items(answer, key, MOST_ITEMS):
                batch.tally[key if store(db, batch, item) else "dropped"] += 1
        for item in batch.items(answer, "facts", MOST_ITEMS):
            batch.tally["facts" if self._add(db, batch, names, item) else "dropped"] += 1

    def _note(self, batch: Batch, row: Row) -> str:
        about = batch.handle(row["subject_id"]) if row["subject_id"] else "group"
        if row["subject_id"] and row["speaker_id"] not in (None, row["subject_id"]):
            about += " (hearsay)"
        return f"m{row['id']} {about}: {clip_tokens(quote(str(row['text'])), 60)}"

    def _add(self, db: Db, batch: Batch, names: Names, item: Json) -> bool:
        about = item.get("about")
        subject = batch.people.get(str(about))
        text = statement(batch, names, item.get("text"), facts.MAX_CHARACTERS)
        confidence = as_number(item.get("sure"), 0, 0.95, 0.8)
        if not (text and confidence >= LEAST_CONFIDENCE) or not (
            subject or about in (None, "", "null", "group")
        ):
            return False
        if not (lines := support(batch, item.get("lines"), text, subject)):
            return False
        speaker = lines[0].person_id
        hearsay = subject not in (None, speaker)
        fact = Fact(
            chat_id=batch.chat_id,
            persona=batch.persona,
            text=text,
            said_at=lines[0].sent_at,
            source="digest",
            kind=item["kind"] if item.get("kind") in KINDS else "fact",
            keywords=facts.keywords([*as_list(item.get("keywords")), subject and names[subject]]),
            subject_id=subject,
            speaker_id=speaker,
            confidence=min(confidence, facts.HEARSAY) if hearsay else confidence,
            lasting=item.get("lasting") is True and not hearsay,
        )
        days = as_number(item.get("days"), 0, 365, 0)
        fact = facts.dated(
            fact, self._env.clock, names, spoken=lines[0].text, date=item.get("date")
        )
        if days and fact.expires_at:
            until = int((fact.event_at or fact.said_at) + days * DAY)
            fact = replace(fact, expires_at=max(until, fact.expires_at) if fact.event_at else until)
        sources = [line.message_id for line in lines if not seconds(line, lines[0])]
        saved = facts.save(db, fact, sources)
        cite(db, "memory", saved, [line.message_id for line in lines], "support")
        for note in as_list(item.get("replaces"))[:5]:
            old = _current(db, note)
            if old and old["subject_id"] in (None, subject) and facts.may_change(old, speaker):
                facts.supersede(db, old, saved, fact.said_at)
        return True


def _current(db: Db, note: object) -> Row | None:
    number = re.fullmatch(r"m?(\d{1,15})", str(note))
    row = SQL.get.row(db, id=int(number[1])) if number else None
    return row if row and row["kind"] != "summary" and not row["ended_at"] else None


def _by_authority(db: Db, batch: Batch, item: Json) -> tuple[Row, list[Line]] | None:
    """An item's note, and the later lines that it cites from people who may change that note."""
    if not (row := _current(db, item.get("note"))):
        return None
    lines = [
        line
        for line in batch.cited(item.get("lines"))
        if facts.may_change(row, line.person_id) and line.sent_at > row["said_at"]
    ]
    return (row, lines) if lines else None


def _confirm(db: Db, batch: Batch, item: Json) -> bool:
    """Only by its speaker, or by its subject, who thereby makes a claim their own."""
    if not (found := _by_authority(db, batch, item)):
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


def _end(db: Db, batch: Batch, item: Json) -> bool:
    if found := _by_authority(db, batch, item):
        row, lines = found
        facts.end(db, row["id"], lines[0].sent_at)
        cite(db, "memory", row["id"], [lines[0].message_id], "ending")
    return bool(found)


class SummarySection:
    def __init__(self, env: Env) -> None:
        self._env = env

    def instructions(self) -> str:
        return SUMMARY if self._env.settings.digest.summaries else ""

    def context(self, db: Db, batch: Batch) -> str:
        began = min((line.sent_at for line in batch.lines.values()), default=0)
        text = SQL.summary_before.value(db, chat=batch.chat_id, at=began)
        return f"<earlier>{clip_tokens(quote(str(text)), 150)}</earlier>" if text else ""

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        if not answer.get("summary"):
            return
        names = Names(db)
        text = statement(batch, names, answer["summary"], 2 * facts.MAX_CHARACTERS)
        batch.tally["summary" if text else "dropped"] += 1
        if text:
            lines = batch.lines.values()
            at = max(line.sent_at for line in lines)
            fact = Fact(batch.chat_id, batch.persona, text, at, "digest", "summary", confidence=0.7)
            # Across midnight there is no telling which day a "tomorrow" was said on.
            clock = self._env.clock
            one_day = len({clock.day(line.sent_at) for line in lines}) == 1
            evidence = [line.message_id for line in lines]
            facts.save(db, facts.dated(fact, clock, names) if one_day else fact, evidence)
