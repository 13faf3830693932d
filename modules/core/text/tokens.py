"""Counting tokens, and fitting text into a number of them."""

import base64
import gzip
import math
from functools import cache
from pathlib import Path

import tiktoken

from .quoting import clip

VOCABULARY = Path(__file__).with_name("vocabulary") / "cl100k_base.tiktoken.gz"
# cl100k's own, less the look-ahead that halves its speed and only matters after two or more spaces.
SPLIT_PATTERN = r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]|\s+"
MOST_PER_CHARACTER = 4  # a token for each of its bytes
SLICE = 2000  # tiktoken is slow on very long runs of one kind of character


@cache
def encoding() -> tiktoken.Encoding:
    with gzip.open(VOCABULARY) as lines:
        ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
    loaded = tiktoken.Encoding(
        "cl100k_base", pat_str=SPLIT_PATTERN, mergeable_ranks=ranks, special_tokens={}
    )
    ranks.clear()  # its core has a copy, and this one would be kept only for pickling
    return loaded


def count_tokens(text: str) -> int:
    encode = encoding().encode_ordinary
    if len(text) <= SLICE:
        return len(encode(text))
    return sum(len(encode(text[at : at + SLICE])) for at in range(0, len(text), SLICE))


def unusualness(word: str) -> float:
    """From 0 for a word like "long" to 1 for one like "dentist", whatever the chat.

    The vocabulary lists its tokens from the most frequent down, and leaves rare words in pieces.
    """
    first, *rest = encoding().encode_ordinary(f" {word}" if word.isascii() else word)
    return 1 if rest else min(max(math.log((first + 1) / 1500, 10), 0), 1)


def clip_tokens(text: str, tokens: int) -> str:
    if len(text) * MOST_PER_CHARACTER <= tokens:
        return text
    text = clip(text, max(tokens, 1) * 8)
    while (count := count_tokens(text)) > tokens and len(text) > 1:
        text = clip(text, max(1, len(text) * tokens // count))
    return text


def fit(lines: list[str], tokens: int) -> list[str]:
    """The leading lines that fit in a budget."""
    for number, line in enumerate(lines):
        tokens -= count_tokens(line) + 1
        if tokens < 0:
            return lines[:number]
    return lines
