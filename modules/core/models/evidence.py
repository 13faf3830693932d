"""Checking a model's item against the lines that it cites."""

import re
from functools import lru_cache

from ..names import Names
from ..text.media import own_words
from ..text.stopwords import topic_terms
from ..text.terms import words
from .answers import as_statement
from .batch import Batch, Line

HANDLE = re.compile(r"(?<![A-Za-z\d])u\d+(?![A-Za-z\d])")
_AGREEMENT = re.compile(
    r"(@\S+ )?\W*(哈*[是对嗯好行]+[的啊呀滴哒呢]?|没错|确实|可以|同意|1|算我\w*|[我俺]也\w*|我来|yes|yeah"
    r"|yep|yup|right|true|correct|exactly|agreed|sure|ok|okay|same|me too|I['’]m in)\b(?![?？])",
    re.IGNORECASE,
)


def statement(
    batch: Batch, names: Names, value: object, limit: int, *, reported: bool = False
) -> str:
    """As `as_statement`, with names in place of handles."""
    return spelled_out(batch, names, as_statement(value, limit, reported=reported))


def spelled_out(batch: Batch, names: Names, text: str) -> str:
    """Handles mean nothing outside the batch. '' if one is made up, and is no word of the chat."""
    strange = set(HANDLE.findall(text)) - batch.people.keys()
    if strange.difference(*(HANDLE.findall(line.text) for line in batch.lines.values())):
        return ""
    return HANDLE.sub(
        lambda match: names[batch.people[match[0]]] if match[0] in batch.people else match[0], text
    )


def handled(batch: Batch, value: object) -> tuple[int, ...]:
    """The people whose handles stand in a model's text."""
    handles = dict.fromkeys(HANDLE.findall(str(value)))
    return tuple(batch.people[handle] for handle in handles if handle in batch.people)


def support(batch: Batch, numbers: object, text: str, subject: int | None) -> list[Line]:
    """The cited lines that `text` rests on. The first one's sender is who said it.

    There are none if the words are plainly from another line, such as a guess of the bot's,
    and the cited one does not agree to it; or from something that its sender only passed on.
    """
    wanted = set(topic_terms(text))

    def shared(line: Line) -> int:
        return len(wanted & _terms(line.text))

    def weight(line: Line) -> tuple[bool, int, bool]:
        own = line.person_id == subject
        return own and agrees(line), shared(line), own

    def passes_on(line: Line) -> bool:
        """Whether it has more of the words in a forward, card or picture than of its own."""
        own = own_words(line.text)
        if own == line.text:
            return False
        shown = wanted.intersection(topic_terms(line.text[:4000])) - _terms(line.text)
        return not words(own) or len(shown) > 2 * shared(line)

    spoken = [line for line in batch.cited(numbers) if not passes_on(line)]
    if not (cited := sorted(spoken, key=weight, reverse=True)):
        return []
    best = cited[0]
    if not (shared(best) or agrees(best)) and any(
        2 * shared(line) >= len(wanted) > 0
        for line in batch.lines.values()
        if line.person_id != best.person_id
    ):
        return []
    # Withdrawing a cited line deletes the item, which nobody may do to another's own words.
    return [line for line in cited if best.person_id != subject or line.person_id == subject]


def seconds(line: Line, first: Line) -> bool:
    """Whether it only agrees with another line, or repeats it, so that nothing comes from it."""
    return line != first and _terms(_AGREEMENT.sub("", line.text[:2000], 1)) <= _terms(first.text)


def agrees(line: Line) -> bool:
    return bool(_AGREEMENT.match(line.text))


@lru_cache(maxsize=512)
def _terms(text: str) -> frozenset[str]:
    return frozenset(topic_terms(own_words(text)[:2000]))
