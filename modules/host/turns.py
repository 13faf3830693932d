"""Finding the turns of AstrBot's history that hold given texts, though not letter for letter."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import regex

from ..core.text import media, secrets

type Entry = dict[str, Any]
type Tokens = tuple[str, ...]

SHORT = 4  # tokens. A shorter text, such as 好的, must be most of a line and not just occur in it
ALIKE = 0.6  # the share of a longer text's pairs of tokens that a passage must have

_MASKS = (secrets.KEY, secrets.IDENTITY, secrets.CARD, secrets.CODE, secrets.PASSWORD)
_TOKEN = regex.compile(r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}\p{So}]|[\w'--\p{Han}]+")
_NOT_SAID = regex.compile("|".join([r"@[^\s()]+\(\w+\)", r"@\S+ ", *map(regex.escape, _MASKS)]))
CONTEXT_LINE = regex.compile(r"(?m)^\[[^\n]*?/\d\d:\d\d:\d\d\]: (?:⚠️\[DIRECTED AT YOU\])?")


def _tokens(text: str) -> Tokens:
    """What both copies of a text have in common: no masks, secrets, mentions or punctuation."""
    return tuple(
        _TOKEN.findall(_NOT_SAID.sub(" ", secrets.masked(text)).casefold().replace("’", "'"))
    )


class Unwanted:
    """Texts to look for. One erased member may bring thousands, so they are indexed."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._whole = {text.strip() for text in texts} - {""}
        self._short: set[Tokens] = set()
        self._needed: list[float] = []  # pairs in common, for each longer text
        self._having: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for text in self._whole:
            shared = [found["content"] or "" for found in media.PLACEHOLDER.finditer(text)]
            for tokens in filter(None, map(_tokens, [media.own_words(text), *shared])):
                self._add(tokens)

    def _add(self, tokens: Tokens) -> None:
        if len(tokens) < SHORT:
            self._short.add(tokens)
            return
        pairs = set(pairwise(tokens))
        for pair in pairs:
            self._having[pair].append(len(self._needed))
        self._needed.append(min(len(pairs), max(ALIKE * len(pairs), SHORT - 1)))

    def is_in(self, text: str) -> bool:
        return any(map(self._is_in_passage, CONTEXT_LINE.split(text)))

    def _is_in_passage(self, passage: str) -> bool:
        if secrets.storable_form(passage).strip() in self._whole:
            return True
        pairs = set(pairwise(_tokens(passage)))
        shared = Counter(text for pair in pairs for text in self._having.get(pair, ()))
        if any(count >= self._needed[text] for text, count in shared.items()):
            return True
        return any(self._is_short_line(_tokens(line)) for line in passage.splitlines())

    def _is_short_line(self, line: Tokens) -> bool:
        return any(
            line[start : start + length] in self._short
            for length in range(len(line) // 2 + 1, SHORT)
            for start in range(len(line))
            if start + length <= len(line)
        )


def split(history: Sequence[Entry]) -> list[list[Entry]]:
    """A turn is a question and all that follows it, so no tool result loses its call."""
    turns: list[list[Entry]] = []
    for entry in history:
        # The host hands a tool's pictures to the model in the user's role.
        if not turns or (entry.get("role") == "user" and turns[-1][-1].get("role") != "tool"):
            turns.append([])
        turns[-1].append(entry)
    return turns


def without(history: Sequence[Entry], unwanted: Unwanted | None) -> list[Entry]:
    """With None, no turn stays. A persona's sample dialogue always does."""
    kept: list[Entry] = []
    for turn in split(history):
        if unwanted is None or holds(turn, unwanted):
            kept += filter(is_fixed, turn)
        else:
            kept += turn
    return kept


def holds(content: Any, unwanted: Unwanted) -> bool:
    return any(map(unwanted.is_in, _said(content)))


def is_fixed(entry: Entry) -> bool:
    return bool(entry.get("_no_save")) or entry.get("role") == "system"


def _said(content: Any) -> Iterator[str]:
    """Every text in a turn: its messages, the model's reasoning, and the tools' arguments."""
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for part in content:
            yield from _said(part)
    elif isinstance(content, dict):
        for key in ("content", "text", "think", "tool_calls", "function"):
            yield from _said(content.get(key))
        if arguments := content.get("arguments"):
            with suppress(TypeError, ValueError):
                arguments = json.loads(arguments)
            yield from _said(list(arguments.values()) if isinstance(arguments, dict) else arguments)
