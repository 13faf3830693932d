"""The lane: notes on the speaker and on the people named, given outside the relevance gate.

A person has few enough notes to rank them all, by words, cues, topics and meaning. So one can be
given with no word in common with the message, and some on the mere chance that they matter.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from statistics import fmean, pstdev
from typing import NamedTuple

from ...core.clock import DAY
from ...core.db.queries import Db, Queries
from ...core.text.stopwords import EVERYDAY
from ...core.text.topics import topic_counts, topics_of
from .. import thresholds
from ..entries import ASKS, SELF, cue_term, main_topic_mark, topic_mark
from ..matches import rarity
from ..question import Question, term_weights
from ..vectors import Embedded, cosines

SQL = Queries("recall/personal")
NOTES, EPISODES = 500, 100  # the newest are ranked; older ones are left to the search
UNLEARNED, UNLEARNED_WITHIN = 60, 3 * DAY
MARK_TOKENS = 12  # a note's marks and heading, at a guess
MOST_NAMED, MOST_EPISODES = 3, 2
# What each kind of match adds to a note's score. Words and topics are weighed by their rarity too.
WEIGHTS = {
    "word": 0.7,
    "cue": 1.0,
    "everyday": 0.2,  # times those two
    "character": 0.5,  # likewise
    "main topic": 1.1,
    "topic": 0.4,
    "meaning": 2.0,  # for each standard deviation
    "over": -0.5,
    "event": -0.8,  # what happened once says less of a person than what holds
    "newest": 0.3,
}


class Note(NamedTuple):
    key: int
    id: int
    kind: str
    is_current: bool
    tokens: int
    terms: str


class Ranked(NamedTuple):
    id: int
    score: float
    tokens: int

    @property
    def match(self) -> float:
        """From 0, for a note that the message does not touch, towards 1."""
        return 1 - thresholds.LANE_TOUCHED / max(self.score, thresholds.LANE_TOUCHED)


@dataclass
class Lane:
    """Memory ids, best first."""

    notes: list[Ranked] = field(default_factory=list)
    share: float = 0  # of the budget, for `notes`
    tokens: int = 0  # about what they would take, all together
    own_words: list[Ranked] = field(default_factory=list)  # the bot's
    episodes: list[Ranked] = field(default_factory=list)


def choose(db: Db, question: Question, substance: float, embedded: Embedded | None) -> Lane:
    """`substance` is the number of telling words in the message."""
    share, fills_up = _allowance(question, substance)
    lane = Lane(share=share)
    named = question.named
    for person in _people(question):
        notes = _notes(SQL.notes.tuples(db, person=person, limit=NOTES))
        is_subject = person in named or not (question.wants_all and named)
        for note, score in _rank(db, notes, question, embedded):
            if score >= thresholds.LANE_TOUCHED or (fills_up and is_subject):
                lane.notes.append(Ranked(note.id, score, note.tokens))
                lane.tokens += note.tokens + MARK_TOKENS
    lane.notes.sort(key=lambda one: -one.score)
    if question.about_bot or question.on_bots_words:
        notes = _notes(SQL.own_words.tuples(db, person=question.asker, limit=NOTES))
        lane.own_words = [
            Ranked(note.id, score, note.tokens)
            for note, score in _rank(db, notes, question, embedded)
            if question.asks or question.on_bots_words or score >= thresholds.LANE_TOUCHED
        ]
    if question.asker and (question.feels or (fills_up and not question.asks)):
        notes = _notes(SQL.episodes.tuples(db, person=question.asker, limit=EPISODES))
        least = thresholds.LANE_TOUCHED if question.feels else thresholds.LANE_EPISODE
        ranked = _rank(db, notes, question, embedded)[:MOST_EPISODES]
        lane.episodes = [
            Ranked(note.id, score, note.tokens) for note, score in ranked if score >= least
        ]
    return lane


def unlearned(db: Db, question: Question, known: Collection[int], now: int) -> list[Ranked]:
    """Message ids. Learning may wait for the night; until then, lines stand in for their notes."""
    if question.is_task or not (question.wants_all or topic_counts(question.text)):
        return []
    rows = SQL.unlearned.tuples(
        db,
        person=question.asker,
        since=now - UNLEARNED_WITHIN,
        limit=UNLEARNED,
        speaks_of_self=SELF,
        asks=ASKS,
    )
    lines = [
        Note(key, line, "line", True, tokens, " ".join(map(main_topic_mark, topics_of(text))))
        for key, line, tokens, text in rows
        if line not in known
    ]
    return [
        Ranked(line.id, score, line.tokens)
        for line, score in _rank(db, lines, question, None)
        if score >= thresholds.LANE_TOUCHED or question.wants_all
    ]


def vital(db: Db, question: Question) -> list[int]:
    """Allergies, illnesses and taboo topics."""
    return [one for person in _people(question) for one in SQL.vital.column(db, person=person)]


def _people(question: Question) -> list[int]:
    return list(dict.fromkeys(filter(None, [question.asker, *list(question.named)[:MOST_NAMED]])))


def _allowance(question: Question, substance: float) -> tuple[float, bool]:
    """The lane's share of the budget, and whether notes that the message does not touch fill it."""
    if question.wants_all:
        return thresholds.LANE_SHARE_EVERYTHING, True
    if question.is_lookup or question.is_task:
        return thresholds.LANE_SHARE_LOOKUP, False
    least = thresholds.LANE_SHARE_LOOKUP if question.feels else thresholds.LANE_SHARE_LIGHT
    most = thresholds.LANE_SHARE_PERSONAL if question.is_personal else thresholds.LANE_SHARE
    fullness = thresholds.SUBSTANCE.share(substance)
    return least + (most - least) * fullness, question.is_personal and fullness > 0


def _notes(rows: Iterable[tuple[int, int, str, bool, int, str]]) -> list[Note]:
    return [Note(*row) for row in rows]


def _rank(
    db: Db, notes: list[Note], question: Question, embedded: Embedded | None
) -> list[tuple[Note, float]]:
    """Best first. `notes` come newest first."""
    if not notes:
        return []
    wanted = _wanted(question.text)
    looked_for = {term for ways in wanted for term in ways}
    held = [looked_for.intersection(note.terms.split()) for note in notes]
    scores = [_prior(note, 1 - number / len(notes)) for number, note in enumerate(notes)]
    for ways in wanted:
        holders = [number for number, terms in enumerate(held) if not terms.isdisjoint(ways)]
        # Among a handful of notes, one that matches is as telling as among twenty.
        weight = rarity(len(holders), max(len(notes), 20))
        for number in holders:
            scores[number] += weight * max(ways.get(term, 0) for term in held[number])
    if embedded:
        near = _standard_scores(cosines(db, embedded, [note.key for note in notes]))
        for number, note in enumerate(notes):
            scores[number] += WEIGHTS["meaning"] * near.get(note.key, 0)
    return sorted(zip(notes, scores, strict=True), key=lambda pair: -pair[1])


def _prior(note: Note, newness: float) -> float:
    score = WEIGHTS["newest"] * newness
    if note.kind == "event":
        score += WEIGHTS["event"]
    return score if note.is_current else score + WEIGHTS["over"]


def _wanted(text: str) -> list[dict[str, float]]:
    """For each word and topic of a message: the stored terms that answer to it, with weights."""
    wanted = []
    for term, weight in term_weights(text).items():
        if term in EVERYDAY or EVERYDAY.issuperset(term):
            weight *= WEIGHTS["everyday"]
        elif len(term) == 1:
            weight *= WEIGHTS["character"]
        wanted.append({term: weight * WEIGHTS["word"], cue_term(term): weight * WEIGHTS["cue"]})
    for topic, count in topic_counts(text).items():
        wanted.append(
            {
                main_topic_mark(topic): count**0.5 * WEIGHTS["main topic"],
                topic_mark(topic): count**0.5 * WEIGHTS["topic"],
            }
        )
    return wanted


def _standard_scores(values: dict[int, float]) -> dict[int, float]:
    """Models differ in what a cosine means, so each is measured against the others."""
    if len(values) < 2:
        return {}
    mean = fmean(values.values())
    spread = pstdev(values.values(), mean) or 1
    return {key: (value - mean) / spread for key, value in values.items()}
