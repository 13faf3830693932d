"""Measuring a search's candidates. Each signal is a column, with a number for each candidate."""

import math
import operator
from collections import Counter, defaultdict

from .index import ASKS, SELF, TIMED, YOU, is_memory
from .matches import Scores, within_two
from .search import LEADS, Entry, Search

SCENE = 32  # consecutive lines
_MATCHED_CONTEXT = ("around", "scene", "sitting", "near lead")
_FADING = [(step, 0.88 ** abs(step)) for step in range(-12, 13)]

type Signals = dict[str, list[float]]


def measure(search: Search) -> tuple[list[Entry], Signals]:
    search.widen()
    entries = sorted(search.entries.values())
    sittings = [search.shelves.sitting(entry.key) for entry in entries]
    signals = (
        _line(search, entries) | _meaning(search, entries) | _speaker(search, entries, sittings)
    )
    context = _context(search, entries, sittings)
    _lend_context(search, entries, context)
    signals |= context | _learned(search, entries)
    return entries, signals | _during(search, signals)


def _during(search: Search, signals: Signals) -> Signals:
    """A match counts for more at the time asked about, and so do the members named."""
    if not search.question.span:
        return {}
    return {
        f"{name} in span": list(map(operator.mul, signals[name], signals["in span"]))
        for name in ("sitting", "named nearby", "named in sitting")
        if name in signals
    }


def _lend_context(search: Search, entries: list[Entry], context: Signals) -> None:
    """A memory stands where its best line does. One with no lines is its own context."""
    numbers = {entry.key: number for number, entry in enumerate(entries)}
    lines: dict[int, list[int]] = defaultdict(list)
    for memory, line in search.citations:
        lines[memory].append(numbers[line])
    for number, entry in enumerate(entries):
        if entry.item != "memory":
            continue
        own = max(search.words.get(entry.key, 0), search.meaning.get(entry.key, 0))
        source = max(sorted(lines[entry.key]), key=context["near lead"].__getitem__, default=None)
        for column in context.values():
            column[number] = 0.0 if source is None else column[source]
        for name in _MATCHED_CONTEXT:
            context[name][number] = max(context[name][number], own)


def _learned(search: Search, entries: list[Entry]) -> Signals:
    """How well the memories that cite a line match, and the lines that a note cites."""
    if not any(entry.item == "memory" for entry in entries):
        return {}
    by_note: Scores = {}
    by_episode: Scores = {}
    by_line: Scores = {}
    for memory, line in search.citations:
        is_episode = search.entries[memory].is_episode
        cited = by_episode if is_episode else by_note
        cited[line] = max(cited.get(line, 0.0), search.own_match(memory))
        if not is_episode:
            by_line[memory] = max(by_line.get(memory, 0.0), search.own_match(line))
    notes = [float(e.item == "memory" and not e.is_episode) for e in entries]
    return {
        "noted": [float(e.key in by_note) for e in entries],
        "its note": [by_note.get(e.key, 0.0) for e in entries],
        "its episode": [by_episode.get(e.key, 0.0) for e in entries],
        "episode": [float(e.is_episode) for e in entries],
        "note": notes,
        "note's match": [
            search.own_match(e.key) if note else 0.0 for e, note in zip(entries, notes, strict=True)
        ],
        "note's line": [by_line.get(e.key, 0.0) for e in entries],
    }


def _line(search: Search, entries: list[Entry]) -> Signals:
    """How well the line itself matches, and how much it says for its tokens."""
    words, feedback, leads = search.words.get, search.feedback.get, search.leads.get
    timed = [1.0 if e.traits & TIMED else 0.0 for e in entries]
    return {
        "words": [words(e.key, 0.0) for e in entries],
        "lead": [leads(e.key, 0.0) for e in entries],
        "feedback": [(feedback(e.key, 0.0) * e.brevity) ** 0.75 for e in entries],
        "kindred": [search.kindred.get(e.key, 0.0) for e in entries],
        "topics": [math.log(e.topics + 1) for e in entries],
        "timed": timed,
        "tells when": timed if search.question.asks_when else [0.0] * len(entries),
        "in span": [search.nearness(e.said_at) for e in entries],
        "on self": [1.0 if e.traits & SELF else 0.0 for e in entries],
        "on listener": [1.0 if e.traits & YOU else 0.0 for e in entries],
        "no topic": [0.0 if e.topics else 1.0 for e in entries],
        "length": [math.log(min(e.tokens, 80) + 6) for e in entries],
    }


def _context(search: Search, entries: list[Entry], sittings: list[int]) -> Signals:
    """How well the talk around it matches."""
    keys = [entry.key for entry in entries]
    words, meaning, openings = search.words.get, search.meaning.get, search.shelves.openings
    scenes = search.matches.stretches(lambda key: key // SCENE)
    near = dict.fromkeys(keys, 0.0)
    for lead, score in list(search.leads.items())[:LEADS]:
        for step, fading in () if is_memory(lead) else _FADING:
            if near.get(lead + step, 1) < score * fading:
                near[lead + step] = score * fading
    askers = {e.key + 1: e.person for e in entries if e.traits & ASKS}
    answering = [askers.get(e.key, e.person) != e.person for e in entries]
    return {
        "around": search.matches.around(keys),
        "scene": [scenes.get(key // SCENE, 0.0) for key in keys],
        "sitting": [search.sittings.get(sitting, 0.0) for sitting in sittings],
        "near lead": list(near.values()),
        "follows question": list(map(float, answering)),
        "answers": [
            words(key - 1, 0.0) + meaning(key - 1, 0.0) if answers else 0.0
            for key, answers in zip(keys, answering, strict=True)
        ],
        "opening": [4 / (4 + key - openings[s]) for key, s in zip(keys, sittings, strict=True)],
    } | _meaning_around(search, keys, sittings)


def _meaning(search: Search, entries: list[Entry]) -> Signals:
    if not search.meaning:
        return {}
    meaning = [search.meaning.get(e.key, 0.0) for e in entries]
    return {"meaning": meaning, "some meaning": [value**0.3 for value in meaning]}


def _meaning_around(search: Search, keys: list[int], sittings: list[int]) -> Signals:
    if not search.meaning:
        return {}
    meaning = search.meaning.get
    meant = {search.shelves.sitting(key): value for key, value in reversed(search.meaning.items())}
    return {
        "meaning around": [
            1.5 * meaning(k - 1, 0.0)
            + meaning(k + 1, 0.0)
            + meaning(k - 2, 0.0)
            + meaning(k + 2, 0.0)
            for k in keys
        ],
        "meaning in sitting": [meant.get(sitting, 0.0) for sitting in sittings],
    }


def _speaker(search: Search, entries: list[Entry], sittings: list[int]) -> Signals:
    """Who said it, and whether the members named were there."""
    question, words = search.question, search.words.get
    voices = Counter(search.entries[key].person for key in list(search.leads)[:5])
    asker = [float(e.person == (question.asker or 0)) for e in entries]
    signals = {
        "asker": asker,
        "asker on self": asker if question.first_person else [0.0] * len(entries),
        "lead's speaker": [voices.get(e.person, 0) / 5 for e in entries],
        "bot": [float(e.person is None and e.item == "message") for e in entries],
    }
    if not search.present:
        return signals
    nearby, attended = Counter[int](), Counter[int]()
    # Someone who names themselves along with others was there all along.
    others = {person: keys for person, keys in search.present.items() if person != question.asker}
    for person, newest in (others or search.present).items():
        present = newest | {entry.key for entry in entries if entry.person == person}
        nearby.update(within_two(present))
        attended.update(set(map(search.shelves.sitting, present)))
    people = len(others or search.present)
    named = [(e.person in question.named, e) for e in entries]
    return signals | {
        "named": [theirs / people for theirs, _ in named],
        "named on self": [float(theirs and bool(e.traits & SELF)) for theirs, e in named],
        "named by a match": [
            theirs * (words(e.key, 0.0) + max(words(e.key - 1, 0.0), words(e.key + 1, 0.0)))
            for theirs, e in named
        ],
        "named nearby": [
            (e.person in question.named if e.item == "memory" else nearby[e.key]) / people
            for e in entries
        ],
        "named in sitting": [
            1.0 if e.item == "memory" else attended[sitting] / people
            for e, sitting in zip(entries, sittings, strict=True)
        ],
    }
