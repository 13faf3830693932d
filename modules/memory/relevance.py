"""Whether a message touches the past at all, and so how much recall it deserves."""

from collections.abc import Iterator

from ..core.stopwords import CHARACTERS, EVERYDAY, topic_terms, topic_words
from .matches import rarity
from .signals import LEADS, Search



def relevance(search: Search, lift: float) -> float:
    """From 0 to 1. `lift` is how far the nearest embedding stands out from the rest."""
    question = search.question
    found, share, whole = overlap(search)
    if not question.asks:
        by_words = _ramp(found * share**0.5, 0.3, 1)
        return max(by_words, _ramp(lift, 0.5, 0.8) * (whole >= 0.7))
    pointed = bool(question.people or question.looks_back or question.span)
    if question.named and (found or not whole or lift > 0.3):
        return 1
    by_words = _ramp(found * share**0.5, *((0.05, 0.4) if pointed else (0.3, 0.9)))
    return max(by_words, _ramp(lift, 0.35, 0.6) * (whole >= 0.5))


def overlap(search: Search) -> tuple[float, float, float]:
    """About how many telling words the best lead shares with the message, their share of all
    its telling words, and the number of those."""
    units = list(_units(search.question.topic))
    whole = sum(weight for weight, _ in units)
    shelves, holders = search.shelves, search.matches.holders
    rare = rarity(0, shelves.size) / 2
    worth = {term: min(rarity(len(keys), shelves.size) / rare, 1) for term, keys in holders.items()}
    own = len(topic_terms(search.question.topic))
    top = (0.0, 0.0)
    for key in list(search.leads)[: 2 * LEADS]:
        held = {term: 1.0 for term, keys in holders.items() if key in keys}
        if not search.question.asks and search.entries[key].topics <= len(held) >= own:
            continue  # the same remark, made before
        if search.question.asks:
            beside = {t: 0.7 for t, keys in holders.items() if key - 1 in keys or key + 1 in keys}
            held = beside | held
        found = shared = 0.0
        for weight, ways in units:
            credit, term = max((credit * held.get(term, 0), term) for term, credit in ways.items())
            shared += weight * credit
            found += weight * credit * worth.get(term, 0)
        top = max(top, (found, shared / (whole or 1)))
    return *top, whole


def _units(topic: str) -> Iterator[tuple[float, dict[str, float]]]:
    """Each word or character: how telling it is, and how far each term would account for it."""
    for run, word in dict.fromkeys(topic_words(topic)):
        if word:
            yield 0.15 if word in EVERYDAY else 1 if word.isalpha() or len(word) > 2 else 0.3, {word: 1}
        for at, character in enumerate(run):
            if character in CHARACTERS:
                continue
            pairs = [pair for pair in (run[max(at - 1, 0) : at + 1], run[at : at + 2]) if len(pair) == 2]
            beside = set("".join(pairs)) - {character} - CHARACTERS
            ways = {pair: 1.0 for pair in pairs if CHARACTERS.isdisjoint(pair)}
            if character in EVERYDAY:
                yield 0.08, {character: 0.5} | ways
            elif beside - EVERYDAY:  # half of a word, which alone may mean something else
                yield 0.5, {character: 0.45} | ways
            else:
                yield 0.9, {character: 0.75 if beside else 1} | ways


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)
