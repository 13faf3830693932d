"""Judging a search by a command or a tool. It always ranks something first, if only 护士 for 护照."""

from itertools import chain
from typing import Literal

from ..core.text.terms import terms
from . import thresholds
from .entries import ASKS
from .matches import all_of
from .packing import Item, Wanted
from .relevance import Overlap
from .search import Search

POSTINGS = 50  # of one chat, for plain words

type Fit = Literal["words", "near", "none"]


def fit(search: Search, shared: Overlap) -> Fit:
    question = search.question
    if not (search.leads or question.named):
        return "none"
    if not question.terms or shared.share >= thresholds.SEARCH_HAS_WORDS:
        return "words"
    by_words = max(shared.found, shared.share) >= thresholds.SEARCH_IS_NEAR
    return "near" if by_words or search.meaning or question.named or question.span else "none"


def exact_among(hits: list[Wanted], search: Search, shared: Overlap) -> list[Wanted]:
    """Of a search that found its words. For more than a bare word or two, that is all of them."""
    if not search.question.is_bare_words or shared.whole > thresholds.LOOKUP_WORDS:
        return hits
    wanted = _on_its_words(search)
    return [hit for hit in hits if (hit.item, hit.id) in wanted]


def as_plain_words(search: Search, text: str) -> list[Wanted]:
    """What holds all of a text, newest first. Grammar counts, and 十月 is a word and no time."""
    wanted = terms(text)
    keys = search.shelves.holding(all_of(wanted), POSTINGS) if wanted else set()
    search.load(keys)
    found = [search.entries[key] for key in keys if key in search.entries]
    found.sort(key=lambda entry: (entry.said_at, entry.key), reverse=True)
    return [Wanted(entry.item, entry.item_id, 1) for entry in found]


def _on_its_words(search: Search) -> set[Item]:
    """The good matches, the answers to those that ask, and what cites them or they cite."""
    entries, citations = search.entries, search.citations
    scores = chain(search.words.items(), search.meaning.items())
    keys = {key for key, score in scores if score >= thresholds.LOOKUP_MATCH} & entries.keys()
    keys |= {key + 1 for key in keys if entries[key].traits & ASKS}
    notes = {note for note, line in citations if line in keys}
    lines = {line for note, line in citations if note in keys and not entries[note].is_episode}
    found = [entries[key] for key in (keys | notes | lines) & entries.keys()]
    return {(entry.item, entry.item_id) for entry in found}
