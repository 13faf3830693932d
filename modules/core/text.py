"""Counting, clipping and quoting members' text."""

import base64
import gzip
import math
from functools import cache
from pathlib import Path

import regex
import tiktoken

VOCABULARY = Path(__file__).with_name("vocabulary") / "cl100k_base.tiktoken.gz"
SPLIT_PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
SLICE = 2000  # tiktoken panics on very long runs of one kind of character

_BREAKS = regex.compile(r"[\s\p{Cc}]+")
_TAG_OPENING = regex.compile(r"<(?=[\s\p{Cf}]*/|\p{Cf}*[A-Za-z|])")
_UNSTORABLE = regex.compile(r"[\x00\p{Cs}]")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]")
_NAME_MARKS = str.maketrans("[]<>:：#→", "()‹›    ")


@cache
def _encoding() -> tiktoken.Encoding:
    with gzip.open(VOCABULARY) as lines:
        ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
    encoding = tiktoken.Encoding(
        "cl100k_base", pat_str=SPLIT_PATTERN, mergeable_ranks=ranks, special_tokens={}
    )
    ranks.clear()  # its core has a copy, and this one would be kept only for pickling
    return encoding


def count_tokens(text: str) -> int:
    encode = _encoding().encode_ordinary
    return sum(len(encode(text[at : at + SLICE])) for at in range(0, len(text), SLICE))


def unusualness(word: str) -> float:
    """From 0 for a word like "long" to 1 for one like "dentist", whatever the chat.

    The vocabulary lists its tokens from the most frequent down, and leaves rare words in pieces.
    """
    first, *rest = _encoding().encode_ordinary(f" {word}" if word.isascii() else word)
    return 1 if rest else min(max(math.log((first + 1) / 1500, 10), 0), 1)


def clip(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1] + "…"


def clip_tokens(text: str, tokens: int) -> str:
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


def storable(text: str) -> str:
    """Without NULs and the lone surrogates that a cut emoji leaves, which SQLite cannot take."""
    return _UNSTORABLE.sub("", text)


def quote(text: str) -> str:
    """Members' text as data: one line that can neither open nor close a section."""
    return _TAG_OPENING.sub("‹", _BREAKS.sub(" ", text).strip())


def quote_name(name: str) -> str:
    """A nickname without the marks that give a transcript its structure, or hide in it."""
    return clip(quote(_INVISIBLE.sub("", name).translate(_NAME_MARKS)), 32)
