"""Imitations of how other memory plugins rank raw messages. Each fills the whole budget."""

import logging
import math
from collections import Counter, defaultdict

import jieba
import numpy as np

from modules.core.text.stopwords import CHARACTERS
from modules.core.text.tokens import count_tokens

from ..data import Json
from .embeddings import Embeddings

jieba.setLogLevel(logging.WARNING)
FUSED = 200  # results from each list


def jieba_words(text: str) -> list[str]:
    """With Chinese stop words only, and no stemming."""
    return [
        word
        for word in jieba.cut_for_search(text.lower())
        if word.isalnum() and not CHARACTERS.issuperset(word)
    ]


def fuse(*rankings: list[int]) -> list[int]:
    """Reciprocal rank fusion."""
    scores: Counter[int] = Counter()
    for ranking in rankings:
        scores.update({row: 1 / (60 + rank) for rank, row in enumerate(ranking[:FUSED], 1)})
    return [row for row, _ in scores.most_common()]


class Baselines:
    def __init__(self, messages: list[Json], embeddings: Embeddings | None) -> None:
        self._embeddings = embeddings
        self._ids = [line["id"] for line in messages]
        texts = [f"{line['speaker']}: {line['text']}" for line in messages]
        self._costs = [
            count_tokens(f"[{line['time'][:10]}] {text}\n")
            for line, text in zip(messages, texts, strict=True)
        ]
        counts = [Counter(jieba_words(text)) for text in texts]
        average = sum(count.total() for count in counts) / len(counts)
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        for row, count in enumerate(counts):
            damping = 1.2 * (0.25 + 0.75 * count.total() / average)
            for word, times in count.items():
                self._postings[word][row] = times * 2.2 / (times + damping)
        if embeddings:
            vectors = embeddings(texts)
            self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def rank(self, question: str) -> dict[str, list[int]]:
        scores: Counter[int] = Counter()
        for word in dict.fromkeys(jieba_words(question)):
            found = self._postings[word]
            weight = math.log(1 + (len(self._ids) - len(found) + 0.5) / (len(found) + 0.5))
            scores.update({row: weight * share for row, share in found.items()})
        rankings = {"BM25": [row for row, _ in scores.most_common()]}
        if self._embeddings:
            dense = np.argsort(-self._vectors @ self._embeddings([question])[0]).tolist()
            rankings |= {"Dense": dense, "BM25 + dense, RRF": fuse(rankings["BM25"], dense)}
        return rankings

    def pack(self, ranking: list[int], tokens: int) -> set[str]:
        """The ids of the messages that fit."""
        kept = set()
        for row in ranking[: 2 * FUSED]:
            if self._costs[row] <= tokens:
                tokens -= self._costs[row]
                kept.add(self._ids[row])
        return kept
