"""Finding the copies of one line among a search's matches, so that they count as one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ..core.text.stopwords import CHARACTERS, ENGLISH
from ..core.text.terms import stem, words
from . import thresholds
from .index import is_memory
from .matches import Scores, Shelves, all_of, best

LOOKED_AT = 120  # of the best matches
SAMPLE = 16
MOST_COPIES = 5000
MOST_ADDED = 2  # words or characters that a near-copy has besides the common ones
LONGEST, LEAST_CORE = 200, 3  # characters read of a recent line, and words that its copies share
LINES_APART = 5  # typically, in a flood
_NEGATIONS = frozenset({"不", "没", "别", "未", "not", "no", "t", "never"})
_GRAMMAR = (CHARACTERS | ENGLISH | {""}) - _NEGATIONS

type Wording = frozenset[str]


class Copies(NamedTuple):
    first: int  # the key of the one that stands for them all
    others: set[int]


def find(shelves: Shelves, scores: Scores) -> Copies | None:
    """Copies match equally well, so only the largest tie is examined."""
    ties: dict[float, list[int]] = defaultdict(list)
    for key in best(scores, LOOKED_AT):
        if not is_memory(key):
            ties[scores[key]].append(key)
    tied = max(ties.values(), key=len, default=[])
    if len(tied) < thresholds.COPIES:
        return None
    if not (core := _core([_wording(text) for text in shelves.texts(tied[:SAMPLE]).values()])):
        return None
    holders = {key for key in shelves.holding(all_of(core), MOST_COPIES) if not is_memory(key)}
    return _copies({key: _wording(text) for key, text in shelves.texts(holders).items()}, core)


def among(texts: Sequence[str]) -> Copies | None:
    """For a few consecutive lines, of which the copies are most. Their numbers serve as keys."""
    wordings = [_wording(text[:LONGEST]) for text in texts]
    core = _core(wordings)
    # With a round of "+1", what matters is who said it.
    return _copies(dict(enumerate(wordings)), core) if len(core) >= LEAST_CORE else None


def _core(sample: list[Wording]) -> Wording:
    """What most of some lines have in common, if enough of them have little else."""
    counts = Counter(word for wording in sample for word in wording)
    core = frozenset(word for word, count in counts.items() if count > len(sample) / 2)
    is_copied = sum(_is_near(wording, core) for wording in sample) >= thresholds.COPIES
    return core if is_copied else frozenset()


def _copies(wordings: dict[int, Wording], core: Wording) -> Copies | None:
    copies = sorted(key for key, wording in wordings.items() if _is_near(wording, core))
    if not _is_flood(copies):
        # A few lines that differ in a word or a number may each be news.
        copies = [key for key in copies if wordings[key] == core]
    if len(copies) < thresholds.COPIES:
        return None
    first = min(copies, key=lambda key: len(wordings[key]))
    return Copies(first, set(copies) - {first})


def _wording(text: str) -> Wording:
    """A line's words and characters, less its grammar."""
    found = words(text)
    characters = frozenset("".join([run for run, _ in found]))
    return characters.union([stem(word) for _, word in found if word]) - _GRAMMAR


def _is_near(wording: Wording, core: Wording) -> bool:
    added = wording - core
    return core <= wording and len(added) <= MOST_ADDED and added.isdisjoint(_NEGATIONS)


def _is_flood(keys: list[int]) -> bool:
    if len(keys) < thresholds.FLOOD:
        return False
    return median(later - earlier for earlier, later in pairwise(keys)) <= LINES_APART
