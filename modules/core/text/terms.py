"""Text as search terms."""

import re
import threading
import unicodedata
from array import array
from collections.abc import Iterable
from functools import lru_cache
from operator import add
from pathlib import Path

import apsw
import regex

# Scripts written without spaces, or with endings joined on, are indexed by character and pair.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"
_WORDS = regex.compile(
    rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}]--[{_UNSPACED}\ufe0f]]+|\d+|\p{{Extended_Pictographic}})"
)
_ASCII_WORDS = re.compile(r"()([a-z]+|[0-9]+)")  # the same, five times as fast
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
# Forms that no stemmer brings together, each after the word that stands for them.
_FORMS = """
    begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    choose chose chosen, come came, draw drew drawn, drink drank, drive drove driven, eat ate eaten,
    fall fallen, feel felt, fight fought, find found, fly flew flown flies, forget forgot forgotten,
    give gave given, go went gone goes, grow grew grown, hear heard, hold held, keep kept, lend lent,
    lose lost, make made, meet met, pay paid, ride rode, run ran, see saw seen, sell sold, send sent,
    sing sang sung, sleep slept, speak spoke spoken, spend spent, steal stole stolen, swim swam,
    take took taken, teach taught, throw threw thrown, wake woke, wear wore worn, win won,
    write wrote written, child children kid kids, foot feet, man men, tooth teeth, wife wives,
    woman women, mother mom mum, father dad, favorite favourite fav fave, color colour,
    photo photograph picture pictures pic pics, movie film films, birthday bday
"""
_USUAL = {form: first for first, *forms in map(str.split, _FORMS.split(",")) for form in forms}
WORDLISTS = Path(__file__).with_name("wordlists")


def translation(changes: dict[int, str]) -> str:
    """A table for str.translate, which is several times slower with a dict."""
    codes = array("I", range(max(changes) + 1))  # a string for each would take megabytes
    return codes.tobytes().decode("utf-32", "surrogatepass").translate(changes)


_SIMPLIFIED = translation(
    {ord(pair[0]): pair[1] for pair in (WORDLISTS / "simplified.txt").read_text("utf-8").split()}
)
# Names in which a sign tells one thing from another.
_SIGNED = regex.compile(r"(?<![a-z])(?:[cg]\+\+|[cf]#)")
_SIGNS = str.maketrans({"+": "plus", "#": "sharp"})
_porter = apsw.Connection(":memory:").fts5_tokenizer("porter", ["ascii"])
_porter_lock = threading.Lock()


def fold(text: str) -> str:
    """Without differences of case and width."""
    return unicodedata.normalize("NFKC", text).casefold()


def simplified(text: str) -> str:
    """Traditional characters as simplified ones, each in its place."""
    return text if text.isascii() else text.translate(_SIMPLIFIED)


@lru_cache(maxsize=1)  # a text's terms and its topic terms are asked for in turn
def words(text: str) -> list[tuple[str, str]]:
    """Each (unspaced run, word) of a text, folded; one of the two is empty."""
    text = simplified(fold(text))
    if "+" in text or "#" in text:
        text = _SIGNED.sub(lambda name: f"{name[0].translate(_SIGNS)} ", text)
    return (_ASCII_WORDS if text.isascii() else _WORDS).findall(text)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    word = _USUAL.get(word, word)
    with _porter_lock:
        stems = _porter(word.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False)
    return "".join(token[0] for token in stems)  # type: ignore[misc]


def pieces(run: str) -> list[str]:
    return [*run, *map(add, run, run[1:])]


def terms(text: str) -> list[str]:
    """The distinct terms of a text, in order."""
    found: list[str] = []
    for run, word in words(text):
        found += pieces(run) if run else [stem(word)]
    return list(filter(None, dict.fromkeys(found)))


class TermsOf:
    """Says whether a text has a term. For a few, it is quicker than listing all of its own."""

    def __init__(self, text: str) -> None:
        found = words(text)
        self._runs = " ".join([run for run, _ in found])
        self._stems = {stem(word) for _, word in found if word}

    def among(self, wanted: Iterable[str]) -> list[str]:
        return [term for term in wanted if term in self._runs or term in self._stems]
