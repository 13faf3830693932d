"""Cutting a long reply into a few messages, between sentences.

Time is linear: each pattern is bounded, or stops at the next character that could start it again.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

PART_CHARACTERS = 15  # a reply gets at most one part for each this many
LEAST_PART = 4
_HAN = r"\u3040-\u30fa\u4e00-\u9fff\uac00-\ud7af"
_WORDS_AHEAD = rf"""(?=[-+$¥@#*_`"“‘「『《【（(\[]{{0,3}}(?:[{_HAN}]|[0-9]|[A-Za-z]['A-Za-z ]))"""
# The closing quotes, emoji and kaomoji after a stop belong to the sentence before them.
_TAIL = rf"(?:\([^()\n{_HAN}]{{1,12}}\)|[^\n0-9A-Za-z{_HAN}]){{0,24}}?"
_STOP = rf"[。！？…]|[!?](?=[\s{_HAN}])|[~～](?= \D)|(?<=[a-z]{{3}})\.(?= [A-Z])"
_BREAK = re.compile(
    rf"(?:{_STOP}){_TAIL}(?!\([^()\n{_HAN}]{{1,12}}\)){_WORDS_AHEAD}|(?<![:：\n])\n++(?![ \t|]|[-*_]{{3}})"
)
_ARM = r"[^\s。！？，…\u4e00-\u9fff()（）]{0,6}+"
_WHOLE = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"(?s:(`{3,6}+).*?(?:\1|\Z))|^~~~[a-z](?s:.*?)(?:~~~|\Z)|`[^`\n]++`",
        r"https?://[^\s。！？，]++",
        r'"[^"]*+"',
        r"(?<![*/0-9A-Za-z])\*++(?=[\w“「《（])[^*\n]++\*++",
        r"(?<!_)_++[^_\n]++_++",
        r"~~[^~\n]++~~",
        r"^[ \t]*+(?:[-*•|>] |#++ |\d++[.、)](?!\d)).*+",  # a list's item, a table's row, a heading
        rf"{_ARM}[(（][^()（）\n]{{1,12}}[)）]{_ARM}",  # a kaomoji
        r"[0oOT=]。[0oOT=]",
    )
]
_OPENERS = dict(zip("”’」』》】）)]}", "“‘「『《【(([{", strict=True))
_BRACKET = re.compile(f"[{re.escape(''.join([*_OPENERS, *_OPENERS.values(), '（']))}]")


def split(text: str, most: int) -> list[str]:
    """At most `most` parts of similar length. Only the white space at a cut is lost."""
    count = min(most, len(text) // PART_CHARACTERS)
    breaks = _breaks(text) if count > 1 else []
    cuts = [0]
    for left in range(count, 1, -1):
        start = cuts[-1]
        share = (len(text) - start) / left
        detour = share / 2  # how far out of the way a line's end is worth going
        costs = [
            (abs(at - start - share) - (detour if text[at - 1] == "\n" else 0), at)
            for at in breaks
            if start + LEAST_PART <= at <= len(text) - LEAST_PART
        ]
        if costs:
            cuts.append(min(costs)[1])
    parts = (text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))
    return [part.rstrip().lstrip("\n") for part in parts if part.strip()] or [text]


def _breaks(text: str) -> list[int]:
    steps = [0] * (len(text) + 2)
    for start, end in _unbreakable(text):
        steps[start + 1] += 1
        steps[end] -= 1
    depth = list(accumulate(steps))
    return [found.end() for found in _BREAK.finditer(text) if not depth[found.end()]]


def _unbreakable(text: str) -> Iterator[tuple[int, int]]:
    for pattern in _WHOLE:
        yield from (found.span() for found in pattern.finditer(text))
    waiting: dict[str, list[int]] = {opener: [] for opener in _OPENERS.values()}
    for found in _BRACKET.finditer(text):
        bracket = found[0].replace("（", "(")  # kaomoji mix the two widths
        if bracket in waiting:
            waiting[bracket].append(found.start())
        elif starts := waiting[_OPENERS[bracket]]:
            yield starts.pop(), found.end()
