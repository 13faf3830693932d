"""Whether a message touches the past at all, and so how much recall it deserves."""

from collections.abc import Iterator
from typing import NamedTuple

from ..core.text.stopwords import CHARACTERS, EVERYDAY, topic_words
from ..core.text.terms import stem
from ..core.text.tokens import unusualness
from . import thresholds
from .matches import rarity
from .search import LEADS, Search
from .thresholds import Gate


class Overlap(NamedTuple):
    """In telling words, of which a common word or half of a Chinese word is a fraction."""

    whole: float  # in the message
    found: float  # of those in the best lead, less what the chat says all the time
    share: float  # of the whole, that the lead accounts for
    unheard: float  # the share of the whole that nobody in sight has ever said


def relevance(search: Search, shared: Overlap) -> float:
    """From 0 to 1."""
    question = search.question
    strength = shared.found * shared.share**0.5

    def opened(gate: Gate, words: float = strength) -> float:
        by_meaning = gate.meaning.share(search.lift) if shared.whole >= gate.least_words else 0
        return max(gate.words.share(words), by_meaning)

    confides = question.feels or (question.is_personal and shared.whole >= thresholds.FULL_REMARK)
    touched = opened(thresholds.CONFIDING if confides else thresholds.REMARK)
    if not question.asks:
        return touched
    if question.named:
        return 1
    if question.about_bot and not (question.first_person or question.looks_back):
        return touched * thresholds.REMARK_SHARE
    if question.first_person or question.looks_back or question.span:
        return opened(thresholds.QUESTION_ON_THE_PAST)
    # It may be about the world at large, and share a word with the chat by chance.
    heard_before = strength * (1 - shared.unheard) ** 2
    worth = max(opened(thresholds.OTHER_QUESTION, heard_before), touched * thresholds.REMARK_SHARE)
    return min(worth, thresholds.TASK_SHARE) if question.is_task else worth


def overlap(search: Search) -> Overlap:
    question, size, matches = search.question, search.shelves.size, search.matches
    holders = {term: keys | matches.cued.get(term, set()) for term, keys in matches.holders.items()}
    # Everyday characters also make words, such as 开会, that someone may well ask about.
    is_asked = question.asks and not question.about_bot
    everyday = thresholds.EVERYDAY_CHARACTER_ASKED if is_asked else thresholds.EVERYDAY_CHARACTER
    units = list(_units(f"{question.topic} {question.date}", everyday))
    whole = sum(weight for weight, _ in units)
    rare = rarity(0, size) / 2
    worth = {term: min(rarity(len(keys), size) / rare, 1) for term, keys in holders.items()}

    def accounted(held: dict[str, float]) -> tuple[float, float]:
        found = shared = 0.0
        for weight, ways in units:
            credit, term = max((credit * held.get(term, 0), term) for term, credit in ways.items())
            shared += weight * credit
            found += weight * credit * worth.get(term, 0)
        return found, shared / (whole or 1)

    top = (0.0, 0.0)
    for key in list(search.leads)[:LEADS]:
        held = {term: 1.0 for term, keys in holders.items() if key in keys}
        if question.asks:
            beside = (term for term, keys in holders.items() if key - 1 in keys or key + 1 in keys)
            top = max(top, accounted(dict.fromkeys(beside, thresholds.NEXT_LINE) | held))
        elif not search.entries[key].topics <= len(held) == len(holders):  # not the same remark
            top = max(top, accounted(held))
    _, heard = accounted({term: 1 for term, keys in holders.items() if keys})
    return Overlap(whole, *top, 1 - heard)


def _units(topic: str, everyday: float) -> Iterator[tuple[float, dict[str, float]]]:
    """Each word or character: how telling it is, and how far each term would account for it."""
    for run, word in dict.fromkeys(topic_words(topic)):
        if word:
            yield _telling(word), {stem(word): 1}
        for at, character in enumerate(run):
            if character in CHARACTERS:
                continue
            pairs = [run[start : start + 2] for start in (at - 1, at) if 0 <= start < len(run) - 1]
            ways = {pair: 1.0 for pair in pairs if CHARACTERS.isdisjoint(pair)}
            beside = set("".join(ways)) - {character}
            if character in EVERYDAY:
                yield everyday, {character: thresholds.EVERYDAY_ALONE} | dict.fromkeys(pairs, 1.0)
            elif beside - EVERYDAY:  # half of a word, which alone may mean something else
                yield thresholds.HALF_WORD, {character: thresholds.HALF_WORD_ALONE} | ways
            else:
                alone = thresholds.BESIDE_EVERYDAY_ALONE if beside else 1
                yield thresholds.LONE_CHARACTER, {character: alone} | ways


def _telling(word: str) -> float:
    if not (root := stem(word)) or root in EVERYDAY:
        return thresholds.EVERYDAY_WORD
    if not word.isalpha():  # a number, or an emoji
        return 1 if len(word) > 2 else thresholds.SHORT_NUMBER
    least, most = thresholds.COMMONEST_WORD, thresholds.RAREST_WORD
    return least + (most - least) * min(unusualness(word), unusualness(root))
