"""Text as search terms."""

import threading
import unicodedata
from functools import lru_cache

import apsw
import regex

# Scripts written without spaces, or with endings joined on, are indexed by character and pair.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"
_WORDS = regex.compile(
    rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}]--[{_UNSPACED}\ufe0f]]+|\d+|\p{{Extended_Pictographic}})"
)
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_porter = apsw.Connection(":memory:").fts5_tokenizer("porter", ["ascii"])
_porter_lock = threading.Lock()


def fold(text: str) -> str:
    """Without differences of case and width."""
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[tuple[str, str]]:
    """Each (unspaced run, word) of a text, folded; one of the two is empty."""
    return _WORDS.findall(fold(text))


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    with _porter_lock:
        stems = _porter(word.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False)
    return "".join(token[0] for token in stems)  # type: ignore[misc]


def pieces(run: str) -> list[str]:
    return [*run, *(run[at : at + 2] for at in range(len(run) - 1))]


def terms(text: str) -> list[str]:
    """The distinct terms of a text, in order."""
    found = (term for run, word in words(text) for term in (pieces(run) if run else [stem(word)]))
    return [term for term in dict.fromkeys(found) if term]
