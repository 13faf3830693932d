"""What a text is about, in pieces that can be looked for in other texts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from ..core.text.stopwords import CHARACTERS, ENGLISH, EVERYDAY, topic_words
from ..core.text.terms import TermsOf, fold, simplified, stem
from ..core.text.topics import is_listed

WORD = 2  # the weight of a word: one in English, or two characters in Chinese
LEAST_WEIGHT = 3  # with less, as in 喜欢猫, everyday words count too
LONG_WORD = 6  # letters
MOST_PIECES = 60
MOST_CHARACTERS = 2000  # that a matter is made from. It is looked for in a text of any length
_ANCHORED_DATE = regex.compile(r" ?\(\d{4}[-年][^()]*\)")
_CHINESE = regex.compile(r"\p{Han}*")
_CLAUSE_END = regex.compile(r"[，,。!！?？;；\n]|\.(?!\d)|另外|而且|还有|\b(?:and|but|also)\b")


@dataclass(frozen=True)
class Piece:
    """A word, or a Chinese character. A text holds it if it has any of its `signs` as a term."""

    signs: frozenset[str]
    weight: int

    @property
    def match(self) -> str:
        """As a query of the keyword index."""
        return "(" + " OR ".join(f'"{sign}"' for sign in sorted(self.signs)) + ")"


@dataclass(frozen=True)
class Matter:
    pieces: tuple[Piece, ...]

    @classmethod
    def of(cls, text: str, *, names: Iterable[str] = ()) -> "Matter":
        """Less grammar, and less the `names` of those whom it concerns."""
        text = without_anchors(text[:MOST_CHARACTERS])
        for name in names:
            text = text.replace(name, " ")
        matter = cls(tuple(dict.fromkeys(_pieces(text, everyday=False)))[:MOST_PIECES])
        if matter.weight < LEAST_WEIGHT:
            return cls(tuple(dict.fromkeys(_pieces(text, everyday=True)))[:MOST_PIECES])
        return matter

    def __bool__(self) -> bool:
        return bool(self.pieces)

    @cached_property
    def weight(self) -> int:
        return sum(piece.weight for piece in self.pieces)

    def within(self, text: str | TermsOf) -> "Matter":
        held = self._signs_in(text)
        return Matter(tuple(piece for piece in self.pieces if piece.signs & held))

    def outside(self, text: str | TermsOf) -> "Matter":
        held = self._signs_in(text)
        return Matter(tuple(piece for piece in self.pieces if not piece.signs & held))

    def share_in(self, text: str) -> float:
        return self.within(text).weight / self.weight if self else 0

    def is_stated_by(self, text: str) -> bool:
        return bool(self) and not self.outside(text)

    def is_touched_by(self, text: str | TermsOf) -> bool:
        """Whether the text has a word of it."""
        return bool(self) and self.within(text).weight >= min(WORD, self.weight)

    def match(self, operator: str) -> str:
        """A query of the keyword index for all of its pieces (AND), or for any (OR)."""
        return "(" + f" {operator} ".join(piece.match for piece in self.pieces) + ")"

    def _signs_in(self, text: str | TermsOf) -> set[str]:
        if isinstance(text, TermsOf):
            return set(text.among(self._signs))
        if self._is_chinese:  # so the text need not be split into words, which takes far longer
            folded = simplified(fold(text))
            return {sign for sign in self._signs if sign in folded}
        return set(TermsOf(text).among(self._signs))

    @cached_property
    def _signs(self) -> set[str]:
        return {sign for piece in self.pieces for sign in piece.signs}

    @cached_property
    def _is_chinese(self) -> bool:
        return bool(_CHINESE.fullmatch("".join(self._signs)))


def clauses(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(text) if clause.strip()]


def without_anchors(text: str) -> str:
    """Less the dates that Amber wrote beside words like "tomorrow"."""
    return _ANCHORED_DATE.sub("", text)


def says_something(text: str) -> bool:
    """False of 嗯, 好的 and "ok thanks"."""
    return any(_pieces(text[:MOST_CHARACTERS], everyday=True))


def _pieces(text: str, *, everyday: bool) -> Iterator[Piece]:
    def counts(term: str) -> bool:
        is_grammar = term in CHARACTERS or term in ENGLISH
        return not is_grammar and (everyday or term not in EVERYDAY)

    for run, word in topic_words(text):
        if word and stem(word) and counts(stem(word)):
            yield Piece(_forms(stem(word)), min(len(word), WORD))
        for at, character in enumerate(run):
            if not counts(character):
                continue
            neighbours = run[max(at - 1, 0) : at] + run[at + 1 : at + 2]
            pairs = {run[start : start + 2] for start in (at - 1, at) if 0 <= start < len(run) - 1}
            # 猫 is a word wherever it stands. The 武 of 武汉 is none.
            is_word = is_listed(character) or all(one in CHARACTERS for one in neighbours)
            yield Piece(frozenset(pairs | {character} if is_word else pairs), 1)


def _forms(stemmed: str) -> frozenset[str]:
    """The stemmer leaves an i between allergy and allergic, and diagnosis and diagnosed."""
    if len(stemmed) < LONG_WORD or not stemmed.isalpha():
        return frozenset([stemmed])
    root = stemmed.removesuffix("i")
    return frozenset([root, f"{root}i"])
