"""Sorting lines into threads of talk, and finding the lines that tell each, with no model."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from ...core.clock import MINUTE
from .telling import telling_terms

MOST_WEIGHED = 600  # different texts; of more, each part of the span gives its likeliest
PARTS = 12
SHORTEST = 4  # characters
QUIET = 30  # different sentences; among so few, any that says something is told
PAUSE = 15 * MINUTE  # ends a thread, unless one of its lines is quoted
OPEN_THREADS = 12
TOLD_LINES = 4  # of one thread, unless it is a long one

LEAST_SUBSTANCE = 0.45  # of a line that joins a thread without quoting it
FULL_SUBSTANCE = 6.0  # more adds nothing
LEAST_TOLD = 1.0  # of a line that is shown
LEAST_QUIET = 0.3  # of either, in a quiet chat
LEAST_ALONE = 3.0  # of a line that nobody took up
# What ties a line to a thread. It joins at 1.
TIES = {"word": 2.4, "speaker": 0.7, "addressed": 1.5, "next": 1.0, "next, but new": 0.3}
CROWDED_TIES = {"word": 0.3, "speaker": 1.0, "addressed": 2.0, "next": 0.1, "next, but new": 0.0}
CROWDED = 0.3  # the share of lines that quote or name someone
NEXT_WITHIN, SPEAKER_WITHIN = 4 * MINUTE, 6 * MINUTE
# What raises a line above the others of its thread.
WORTH = {"echo": 1.0, "answer": 0.5, "opens": 1.0, "date": 0.7, "question": -0.4}
_DATE = regex.compile(
    r"\d[月日号点:]|周[一二三四五六日末]|[明今后][天晚早]|https?://|day\b|tomorrow"
)
_QUESTION = regex.compile(r"(?:[?？吗呢]|[不没]$)\W*$")
_ADDRESSEE = regex.compile(r"@([^\s(:,，]+)|^([^\s:,，：]+)[:,，：]")


class Line(NamedTuple):
    id: int
    person_id: int
    sent_at: int
    text: str
    reply_to: int | None
    to_bot: bool
    digested: bool


@dataclass
class Thread:
    lines: list[Line] = field(default_factory=list)
    terms: Counter[str] = field(default_factory=Counter)  # in how many of its lines each stands
    spoke_at: dict[int, int] = field(default_factory=dict)  # by person, most lately
    weight: float = 0
    told: list[Line] = field(default_factory=list)  # the most telling first


def find_threads(lines: Sequence[Line], people: dict[str, int]) -> list[Thread]:
    """Those worth telling. `lines` are in order of time; `people` are by lower-case name."""
    answers = Counter(line.reply_to for line in lines if line.reply_to)
    quiet = len({line.text for line in lines if len(line.text) >= SHORTEST}) <= QUIET
    terms = _weigh(lines, answers, people)
    threads = _sort(lines, terms, people, least=LEAST_QUIET if quiet else LEAST_SUBSTANCE)
    for thread in threads:
        _judge(thread, terms, answers, quiet=quiet)
    return [thread for thread in threads if thread.told]


def _weigh(
    lines: Sequence[Line], answers: Counter[int], people: dict[str, int]
) -> dict[int, dict[str, float]]:
    """The terms of each line, by its id. What is said all day long tells little."""
    copies: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        if len(line.text) >= SHORTEST or len(lines) <= QUIET:
            copies[line.text].append(line)
    firsts = [same[0] for same in copies.values()]
    if len(firsts) > MOST_WEIGHED:
        size = math.ceil(len(firsts) / PARTS)
        firsts = [
            line
            for at in range(0, len(firsts), size)
            for line in heapq.nlargest(
                MOST_WEIGHED // PARTS,
                firsts[at : at + size],
                key=lambda line: min(len(line.text), 80) * (1 + answers[line.id]),
            )
        ]
    found = {line: telling_terms(line.text) for line in firsts}
    periods: dict[str, set[int]] = defaultdict(set)
    for line, terms in found.items():
        when = {copy.sent_at // PAUSE for copy in copies[line.text]}
        for term in terms:
            periods[term] |= when
    usual = 2 + len({line.sent_at // PAUSE for line in lines}) / 40
    rarity = {term: min(usual / len(when), 1) for term, when in periods.items()}
    weighed = {}
    for line, terms in found.items():
        # A chorus, or an announcement made twice, is one line. A stock phrase comes up all day.
        occasions = len({copy.sent_at // PAUSE for copy in copies[line.text]})
        share = 1 if occasions <= 2 else 1 / occasions
        weighed[line.id] = {
            term: worth * rarity[term] * share
            for term, worth in terms.items()
            if term not in people
        }
    return weighed


def _sort(
    lines: Sequence[Line], terms: dict[int, dict[str, float]], people: dict[str, int], least: float
) -> list[Thread]:
    said = {line.id for line in lines if sum(terms.get(line.id, {}).values()) >= least}
    addressees = {line.id: _addressee(line, people) for line in lines if line.id in said}
    # People quote and name each other where several talks run at once. Nearness then means little.
    directed = sum(bool(line.reply_to or addressees[line.id]) for line in lines if line.id in said)
    crowded = len(said) > QUIET and directed > CROWDED * len(said)
    ties = CROWDED_TIES if crowded else TIES
    threads: list[Thread] = []
    current: list[Thread] = []  # the latest last
    thread_of: dict[int | None, Thread] = {}
    latest: dict[int | None, Thread] = {}  # by person
    for line in lines:
        own = terms.get(line.id, {})
        thread = thread_of.get(line.reply_to)
        if not thread and line.id not in said:
            continue
        if not thread:
            current = [one for one in current if line.sent_at - one.lines[-1].sent_at < PAUSE]
            theirs = latest.get(addressees[line.id])
            scores = [
                _tie(line, own, one, ties) + (ties["addressed"] if one is theirs else 0)
                for one in current
            ]
            if scores and max(scores) >= 1:
                thread = current[scores.index(max(scores))]
            else:
                threads.append(thread := Thread())
        thread.lines.append(line)
        thread.terms.update(own.keys())
        thread.spoke_at[line.person_id] = line.sent_at
        thread_of[line.id] = latest[line.person_id] = thread
        current = [*(one for one in current[-OPEN_THREADS:] if one is not thread), thread]
    return threads


def _addressee(line: Line, people: dict[str, int]) -> int | None:
    called = _ADDRESSEE.search(line.text)
    return people.get((called[1] or called[2]).lower()) if called else None


def _tie(line: Line, own: dict[str, float], thread: Thread, ties: dict[str, float]) -> float:
    shared = sum(own[term] for term in own.keys() & thread.terms.keys())
    # A long thread shares a word with anything.
    tie = ties["word"] * shared / max(1, len(thread.terms) / 40)
    if line.sent_at - thread.spoke_at.get(line.person_id, 0) < SPEAKER_WITHIN:
        tie += ties["speaker"]
    if line.sent_at - thread.lines[-1].sent_at <= NEXT_WITHIN:
        # A line that says much, and nothing in common, opens a subject of its own.
        opens = not shared and sum(own.values()) >= LEAST_ALONE
        tie += ties["next, but new" if opens else "next"]
    return tie


def _judge(
    thread: Thread, terms: dict[int, dict[str, float]], answers: Counter[int], *, quiet: bool
) -> None:
    """Give a thread its weight, and the lines that tell it if it is worth telling."""
    substance = {line: sum(terms.get(line.id, {}).values()) for line in thread.lines}
    answered = sum(answers[line.id] for line in thread.lines)
    said = sum(min(amount, FULL_SUBSTANCE) for amount in substance.values())
    thread.weight = (said + answered) * math.sqrt(len(thread.spoke_at))
    taken_up = answered or any(count > 1 and len(t) > 1 for t, count in thread.terms.items())
    if not (quiet or taken_up or max(substance.values()) >= LEAST_ALONE):
        return

    def worth(line: Line) -> float:
        own = terms[line.id]
        echo = sum(weight * min(thread.terms[term] - 1, 2) for term, weight in own.items())
        return (
            min(substance[line], FULL_SUBSTANCE)
            + WORTH["echo"] * min(echo, FULL_SUBSTANCE)
            + WORTH["answer"] * min(answers[line.id], 4)
            + (WORTH["opens"] if line is thread.lines[0] else 0)
            + (WORTH["date"] if _DATE.search(line.text) else 0)
            + (WORTH["question"] if _QUESTION.search(line.text) else 0)
        )

    least = LEAST_QUIET if quiet else LEAST_TOLD
    fit = sorted(
        (line for line in thread.lines if substance[line] >= least), key=worth, reverse=True
    )
    known: set[str] = set()
    for line in fit:
        news = sum(weight for term, weight in terms[line.id].items() if term not in known)
        if quiet or (news >= LEAST_TOLD and len(thread.told) < max(TOLD_LINES, len(fit) // 4)):
            thread.told.append(line)
            known |= terms[line.id].keys()
