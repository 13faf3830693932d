"""Showing only the part of a long message that matters."""

from collections import Counter
from collections.abc import Mapping

from ..core.text.terms import terms
from ..core.text.tokens import clip_tokens, count_tokens

EXCERPT_STEP = 40  # characters
SEARCHED_CHARACTERS = 30_000


def excerpt(text: str, wanted: Mapping[str, float], tokens: int) -> str:
    """The part of a long text that holds most of the wanted terms."""
    text = text[:SEARCHED_CHARACTERS]
    if (count := count_tokens(text)) <= tokens:
        return text
    steps = range(0, len(text), EXCERPT_STEP)
    held = [wanted.keys() & terms(text[at : at + 2 * EXCERPT_STEP]) for at in steps]
    spread = Counter(term for found in held for term in found)
    width = max(len(steps) * tokens // count // 2, 1)

    def worth(step: int) -> float:
        found = set().union(*held[step : step + width])
        return sum(wanted[term] / spread[term] for term in found) * (1 + 0.01 * bool(held[step]))

    start = max(range(len(steps)), key=worth) * EXCERPT_STEP
    if width > 2:
        start = max(start - EXCERPT_STEP, 0)
    else:  # too little room to spend on what leads up to the match
        end = start + 2 * EXCERPT_STEP
        lost = (
            at
            for at in range(start, end)
            if wanted.keys() & terms(text[at:end]) != held[start // EXCERPT_STEP]
        )
        start = max(next(lost, start) - 8, 0)
    return clip_tokens(f"…{text[start:]}" if start else text, tokens)
