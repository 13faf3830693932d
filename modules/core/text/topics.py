"""The areas of life that a text touches, going by the lists in wordlists/."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from .terms import WORDLISTS, stem, words

LONGEST_WORD = 4  # characters, in the Chinese list
MOST_TOPICS = 3  # of a memory


@cache
def _topics_by_word() -> dict[str, list[str]]:
    found = defaultdict(list)
    for language in ("en", "zh"):
        for line in (WORDLISTS / f"topics-{language}.txt").read_text("utf-8").splitlines():
            topic, _, listed = line.partition(":")
            for word in dict.fromkeys(
                map(stem, listed.split()) if language == "en" else listed.split()
            ):
                found[word].append(topic)
    return dict(found)


def is_listed(word: str) -> bool:
    """Whether a folded word is in a list, and so is a common one."""
    return (stem(word) if word.isascii() else word) in _topics_by_word()


def topics_of(text: str) -> list[str]:
    """The best attested first."""
    return [topic for topic, _ in topic_counts(text).most_common()]


def topic_counts(text: str) -> Counter[str]:
    """How many of a text's words belong to each."""
    listed = _topics_by_word()
    return Counter(topic for word in _listed_words(text) for topic in listed[word])


@cache
def all_topics() -> tuple[str, ...]:
    lines = (WORDLISTS / "topics-en.txt").read_text("utf-8").splitlines()
    return tuple(line.partition(":")[0] for line in lines)


def topics_among(terms: Iterable[str]) -> list[str]:
    """Quick, and loose: a term may be part of a longer word that means something else."""
    listed = _topics_by_word()
    return sorted({topic for term in filter(listed.__contains__, terms) for topic in listed[term]})


def main_topics(text: str, proposed: str = "") -> str:
    """A memory's `topics`: those that a model proposed, or else the best attested in its text."""
    known = [topic for topic in proposed.lower().split() if topic in all_topics()]
    return " ".join((known or topics_of(text))[:MOST_TOPICS])


def _listed_words(text: str) -> Iterator[str]:
    listed = _topics_by_word()
    for run, word in words(text):
        if word and stem(word) in listed:
            yield stem(word)
        at = 0
        while at < len(run):
            tries = (run[at : at + length] for length in range(LONGEST_WORD, 0, -1))
            if longest := next((one for one in tries if one in listed), ""):
                yield longest
            at += len(longest) or 1
