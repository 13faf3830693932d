"""Holding what a model proposes against the log, and storing what members really say."""

from collections import Counter
from difflib import get_close_matches
from functools import cached_property

from ..core.chats import cite
from ..core.db.queries import Db, Row
from ..core.language import logger
from ..core.models.answers import Json, as_list, as_statement, as_text
from ..core.models.batch import Batch
from ..core.names import Names
from ..core.settings import Settings
from ..core.text.terms import fold
from . import emotions, phrases, store
from .phrases import MAX_NOTE, MAX_PHRASE, bare, occurs, parts_of, spaced
from .store import EXPRESSION, JARGON, SQL

LOOK_BACK = 600  # messages in which a phrase's users are counted
USES_PER_SPEAKER = 3  # more than these, in one batch, add nothing to a count
SPAM_RATIO = 8  # one member's uses, to everyone else's
ALIKE = 0.8
CITED = 4
# The answer's key, an item's keys for its phrase and its note, and the most items taken.
_KEYS = {
    EXPRESSION: ("expressions", "style", "situation", 10),
    JARGON: ("jargon", "term", "meaning", 15),
}


class Lesson:
    """One batch. Who used a phrase is looked up here, never taken from the model."""

    def __init__(self, db: Db, batch: Batch, settings: Settings) -> None:
        self._db, self._batch, self._settings = db, batch, settings
        self._lines = [(line, spaced(line.text)) for line in batch.lines.values() if line.person_id]

    def known_in_use(self) -> list[Row]:
        text = "\n".join(text for _, text in self._lines)
        return [item for item in self._known if occurs(parts_of(item["phrase"]), text)]

    def recount(self) -> None:
        """Count new uses of what is known. That needs no model."""
        for item in self.known_in_use():
            parts = parts_of(item["phrase"])
            uses = [
                line
                for line, text in self._lines
                if line.sent_at > item["said_at"] and occurs(parts, text)
            ]
            if uses:
                count = item["count"] + _weigh(Counter(line.person_id for line in uses))
                tried_at = item["tried_at"] if item["note"] else None  # new uses may explain it
                at = max(line.sent_at for line in uses)
                item.update(count=count, said_at=at, tried_at=tried_at)
                store.change(self._db, item)

    def learn(self, answer: Json) -> int:
        """Store what is good in an answer, and return how many items are new or redefined."""
        tally, learned = self._batch.tally, 0
        for kind in store.kinds(self._settings):
            key, phrase_key, note_key, most = _KEYS[kind]
            for entry in self._batch.items(answer, key, most):
                phrase = as_text(entry.get(phrase_key), MAX_PHRASE)
                note = as_statement(entry.get(note_key), MAX_NOTE).strip("?？")
                if kind == JARGON:
                    phrase = fold(phrase)
                if fault := self._fault(kind, phrase, note):
                    logger.debug("Style: dropped %r: %s", phrase, fault)
                    tally["dropped"] += 1
                elif self._keep(kind, phrase, note, entry):
                    tally[key] += 1
                    learned += 1
        return learned

    def _fault(self, kind: str, phrase: str, note: str) -> str:
        letters, parts = bare(phrase), parts_of(phrase)
        if not (phrases.can_be_a_term(letters) if kind == JARGON else len(letters) > 1 and note):
            return "malformed"
        if phrases.is_abusive(phrase):
            return "abusive"
        if self._names_someone(phrase, note):
            return "names someone"
        if self._was_rejected(phrase):
            return "rejected before"
        if not any(occurs(parts, text) for _, text in self._lines):
            return "no member said it"
        speakers = Counter(row["person_id"] for row in self._uses(phrase))
        needed = self._settings.style.min_speakers if self._batch.is_group else 1
        if len(speakers) < needed:
            return "too few members use it"
        most = max(speakers.values())
        lopsided = most > SPAM_RATIO * max(speakers.total() - most, 1)
        return (
            "one member's spam" if self._batch.is_group and len(speakers) < 3 and lopsided else ""
        )

    def _was_rejected(self, phrase: str) -> bool:
        rejected = [item for item in self._known if item["review"] == "rejected"]
        return bool(
            phrases.fingerprint(phrase) in self._vetoes
            or any(occurs(parts_of(item["phrase"]), spaced(phrase)) for item in rejected)
            or _alike(phrase, EXPRESSION, rejected)
        )

    def _names_someone(self, phrase: str, note: str) -> bool:
        # In a large group some nickname is an everyday word, so notes answer for fewer names.
        present = {line.person_id for line, _ in self._lines}
        return bool(
            phrases.is_personal(f"{phrase} {note}")
            or self._names.named_in(phrase)
            or self._names.named_in(note) & present
            or any(occurs(parts_of(n), spaced(phrase)) for n in self._settings.general.bot_names)
        )

    def _keep(self, kind: str, phrase: str, note: str, entry: Json) -> bool:
        uses = self._uses(phrase)
        if old := _alike(phrase, kind, self._known):
            if kind == EXPRESSION or old["review"] == "approved" or note in ("", old["note"]):
                return False
            store.change(self._db, old, note=note, review="pending", tried_at=None, asked_at=None)
            item_id = old["id"]
        else:
            item_id = (SQL.add_jargon if kind == JARGON else SQL.add_expression).value(
                self._db,
                chat=self._batch.chat_id,
                persona=self._batch.persona,
                phrase=phrase,
                note=note,
                emotion=emotions.named(as_text(entry.get("emotion"), 20)) or emotions.NEUTRAL,
                keywords=",".join(
                    as_text(word, MAX_PHRASE) for word in as_list(entry.get("keywords"))[:8]
                ),
                count=_weigh(Counter(row["person_id"] for row in uses)),
                at=uses[0]["sent_at"],
            )
        if item_id:
            self._known.extend(SQL.item.rows(self._db, kind=kind, id=item_id))
            # Each speaker's longest line, which shows most about the phrase.
            by_speaker = {
                r["person_id"]: r["id"] for r in sorted(uses, key=lambda r: len(r["text"]))
            }
            cite(self._db, kind, item_id, sorted(by_speaker.values())[-CITED:])
        return bool(item_id)

    @cached_property
    def _known(self) -> list[Row]:
        return SQL.own.rows(self._db, chat=self._batch.chat_id)

    def _uses(self, phrase: str) -> list[Row]:
        """Members' lines that hold it, newest first."""
        parts = parts_of(phrase)
        return [row for row, text in self._history if occurs(parts, text)]

    @cached_property
    def _history(self) -> list[tuple[Row, str]]:
        until = max(line.sent_at for line, _ in self._lines)
        rows = SQL.lines.rows(self._db, chat=self._batch.chat_id, until=until, limit=LOOK_BACK)
        return [(row, spaced(row["text"])) for row in rows if row["person_id"]]

    @cached_property
    def _names(self) -> Names:
        return Names(self._db)

    @cached_property
    def _vetoes(self) -> set[str]:
        return set(SQL.vetoes.column(self._db, chat=self._batch.chat_id))


def _weigh(speakers: Counter[int | None]) -> int:
    return sum(min(uses, USES_PER_SPEAKER) for uses in speakers.values())


def _alike(phrase: str, kind: str, items: list[Row]) -> Row | None:
    """Expressions come in variants. Terms that differ by a letter are different terms."""
    by_letters = {bare(item["phrase"]): item for item in items if item["kind"] == kind}
    closest = get_close_matches(bare(phrase), by_letters, 1, ALIKE if kind == EXPRESSION else 1)
    return by_letters[closest[0]] if closest else None
