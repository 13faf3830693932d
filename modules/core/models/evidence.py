"""Checking a model's item against the lines that it cites."""

import re
from functools import lru_cache

from ..names import Names
from ..text.stopwords import topic_terms
from .answers import as_statement
from .batch import Batch, Line

HANDLE = re.compile(r"(?<![A-Za-z\d])u\d+(?![A-Za-z\d])")
_AGREEMENT = re.compile(
    r"(@\S+ )?\W*(哈*[是对嗯好行]+[的啊呀滴哒呢]?|没错|确实|可以|同意|1|算我\w*|[我俺]也\w*|我来|yes|yeah"
    r"|yep|yup|right|true|correct|exactly|agreed|sure|ok|okay|same|me too|I['’]m in)\b(?![?？])",
    re.IGNORECASE,
)


def statement(batch: Batch, names: Names, value: object, limit: int) -> str:
    """As `as_statement`, with names in place of handles, which mean nothing outside the batch."""
    return HANDLE.sub(
        lambda match: names[batch.people[match[0]]] if match[0] in batch.people else match[0],
        as_statement(value, limit),
    )


def support(batch: Batch, numbers: object, text: str, subject: int | None) -> list[Line]:
    """The cited lines that `text` rests on. The first one's sender is who said it.

    There are none if the words are plainly from another line, such as a guess of the bot's,
    and the cited one does not agree to it.
    """
    wanted = set(topic_terms(text))

    def shared(line: Line) -> int:
        return len(wanted & _terms(line.text))

    def weight(line: Line) -> tuple[bool, int, bool]:
        own = line.person_id == subject
        return own and agrees(line), shared(line), own

    if not (cited := sorted(batch.cited(numbers), key=weight, reverse=True)):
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
    return frozenset(topic_terms(text[:2000]))
