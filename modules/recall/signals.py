"""Measuring a search's candidates. Each signal is a column, with a number for each candidate."""

import math
import operator
from collections import Counter, defaultdict
from itertools import pairwise

from .entries import ASKS, SELF, TIMED, YOU
from .index import is_memory
from .matches import Scores, column, within_two
from .search import LEADS, Entry, Search

SCENE = 32  # consecutive lines
LONG_LINE = 80  # tokens, beyond which a line counts as no longer
_LENGTHS = {tokens: math.log(tokens + 6) for tokens in range(LONG_LINE + 1)}
_MATCHED_CONTEXT = ("around", "scene", "sitting", "near lead")
_FADING = [(step, 0.88 ** abs(step)) for step in range(-12, 13)]

type Signals = dict[str, list[float]]


def measure(search: Search) -> tuple[list[Entry], Signals]:
    """A signal that cannot apply to this search is left out."""
    search.widen()
    keys = sorted(search.entries)
    entries = [search.entries[key] for key in keys]
    sittings = list(map(search.shelves.sitting, keys))
    signals = _match(search, keys) | _line(search, entries) | _speaker(search, entries, sittings)
    context = _context(search, entries, keys, sittings)
    if any(map(is_memory, keys)):
        _lend_context(search, entries, context)
        signals |= _learned(search, entries)
    signals |= context
    return entries, signals | _during(search, entries, signals)


def _during(search: Search, entries: list[Entry], signals: Signals) -> Signals:
    """A match counts for more at the time asked about, and so do the members named."""
    if not search.question.span:
        return {}
    in_span = [search.nearness(e.said_at) for e in entries]
    return {"in span": in_span} | {
        f"{name} in span": list(map(operator.mul, signals[name], in_span))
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
        for values in context.values():
            values[number] = 0.0 if source is None else values[source]
        for name in _MATCHED_CONTEXT:
            context[name][number] = max(context[name][number], own)


def _learned(search: Search, entries: list[Entry]) -> Signals:
    """How well the memories that cite a line match, and the lines that a note cites."""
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


def _match(search: Search, keys: list[int]) -> Signals:
    """How well the line itself matches."""
    feedback = {
        key: (score * search.entries[key].brevity) ** 0.75
        for key, score in search.feedback.items()
        if key in search.entries
    }
    scores = {
        "words": search.words,
        "lead": search.leads,
        "feedback": feedback,
        "kindred": search.kindred,
        "meaning": search.meaning,
        "some meaning": {key: value**0.3 for key, value in search.meaning.items()},
    }
    return {name: column(by_key, keys) for name, by_key in scores.items() if by_key}


def _line(search: Search, entries: list[Entry]) -> Signals:
    """What kind of line it is, and how much it says for its tokens."""
    traits = [e.traits for e in entries]
    timed = [1.0 if one & TIMED else 0.0 for one in traits]
    return {
        "topics": [math.log1p(e.topics) for e in entries],
        "timed": timed,
        **({"tells when": timed} if search.question.asks_when else {}),
        "on self": [1.0 if one & SELF else 0.0 for one in traits],
        "on listener": [1.0 if one & YOU else 0.0 for one in traits],
        "no topic": [0.0 if e.topics else 1.0 for e in entries],
        "length": [_LENGTHS.get(e.tokens, _LENGTHS[LONG_LINE]) for e in entries],
    }


def _context(search: Search, entries: list[Entry], keys: list[int], sittings: list[int]) -> Signals:
    """How well the talk around it matches."""
    words, meaning, openings = search.words.get, search.meaning.get, search.shelves.openings
    near: Scores = {}
    for lead, score in list(search.leads.items())[:LEADS]:
        for step, fading in () if is_memory(lead) else _FADING:
            if near.get(lead + step, 0) < score * fading:
                near[lead + step] = score * fading
    answers = {
        answer.key: words(asking.key, 0.0) + meaning(asking.key, 0.0)
        for asking, answer in pairwise(entries)
        if asking.traits & ASKS and answer.key == asking.key + 1 and answer.person != asking.person
    }
    return {
        "around": search.matches.around(keys),
        "scene": column(search.matches.stretches(lines=SCENE), [key // SCENE for key in keys]),
        "sitting": column(search.sittings, sittings),
        "near lead": column(near, keys),
        "follows question": column(dict.fromkeys(answers, 1.0), keys),
        "answers": column(answers, keys),
        "opening": [4 / (4 + key - openings[s]) for key, s in zip(keys, sittings, strict=True)],
    } | _meaning_around(search, keys, sittings)


def _meaning_around(search: Search, keys: list[int], sittings: list[int]) -> Signals:
    if not search.meaning:
        return {}
    around: Scores = defaultdict(float)
    for key, value in search.meaning.items():
        around[key + 1] += 1.5 * value
        for step in (-2, -1, 2):
            around[key + step] += value
    meant = {search.shelves.sitting(key): value for key, value in reversed(search.meaning.items())}
    return {"meaning around": column(around, keys), "meaning in sitting": column(meant, sittings)}


def _speaker(search: Search, entries: list[Entry], sittings: list[int]) -> Signals:
    """Who said it, and whether the members named were there."""
    question, words = search.question, search.words.get
    voices = Counter(search.entries[key].person for key in list(search.leads)[:5])
    speakers = [e.person for e in entries]
    asker = [1.0 if person == (question.asker or 0) else 0.0 for person in speakers]
    signals = {
        "asker": asker,
        **({"asker on self": asker} if question.first_person else {}),
        "lead's speaker": [voices.get(person, 0) / 5 for person in speakers],
        "bot": [1.0 if e.person is None and e.item == "message" else 0.0 for e in entries],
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
