"""Fits the weights in modules/memory/ranking.py, on the conversations that are not held out."""

import argparse
import asyncio
from pathlib import Path

import numpy as np

from modules.core.names import Names
from modules.recall import ranking, signals
from modules.recall.recall import Ask
from modules.recall.search import Search

from .data import Json, read_sets
from .recall.embeddings import Embeddings
from .recall.replay import replayed
from .recall.sets import is_held_out

# Set by judgement. The data has no bot, and its askers always wrote the evidence.
PINNED = ("asker", "asker on self", "bot")
TOKENS = 1600  # the aim is to have the evidence within about this many
CANDIDATES = 300
STEPS = 250


async def measure(conversation: Json, embeddings: Embeddings | None) -> list[tuple]:
    """For each question: its signals by name, its candidates' tokens, and which are evidence."""
    measured = []
    async with replayed(conversation, embeddings) as chat:
        recall = chat.app.parts.recall
        ids = dict(chat.sql("SELECT external_id, id FROM message"))
        for asked in conversation["questions"]:
            text = asked["question"]
            caller = await chat.app.caller(chat.message(asked["asker"] or "visitor", text))
            ask = Ask(text, 0, caller.person_id)
            embedded = await recall.embed(caller.viewer, ask)

            def search(db, ask=ask, embedded=embedded):
                return signals.measure(Search(db, recall.read(ask, Names(db)), embedded, ()))

            entries, columns = await chat.env.db.read(caller.viewer, search)
            evidence = {ids.get(key) for key in asked["evidence"]}
            measured.append(
                (
                    {name: np.array(column, "f4") for name, column in columns.items()},
                    np.array([entry.tokens + 7 for entry in entries], "f4"),
                    [n for n, entry in enumerate(entries) if entry.item_id in evidence],
                    len(evidence),
                )
            )
    return measured


def fit(sets: list[list[tuple]], names: list[str]) -> dict[str, float]:
    """Lower a smooth count of the tokens that rank ahead of each piece of evidence."""
    weights = np.array([ranking.WEIGHTS.get(name, 0) for name in names], "f4")
    gaps, costs, shares = [], [], []
    for measured in sets:
        for columns, tokens, evidence, count in measured:
            table = np.stack([columns.get(name, 0 * tokens) for name in names], 1)
            rivals = np.argsort(-table @ weights)[:CANDIDATES]
            padding = CANDIDATES - len(rivals)
            for row in evidence:
                gaps.append(np.pad(table[rivals] - table[row], ((0, padding), (0, 0))))
                costs.append(np.pad(tokens[rivals], (0, padding)))
                shares.append(1 / count / len(measured) / len(sets))
    gap, cost, share = np.concatenate(gaps), np.array(costs), np.array(shares, "f4")
    free = np.array([name not in PINNED for name in names])
    mean = square = 0
    for step in range(1, STEPS + 1):  # Adam
        ahead = 0.5 + 0.5 * np.tanh(gap @ weights).reshape(cost.shape)
        spent = (ahead * cost).sum(1) + 1
        missed = 1 / (1 + (TOKENS / spent) ** 1.6)
        slope = (3.2 * share * missed * (1 - missed) / spent)[:, None] * cost * ahead * (1 - ahead)
        gradient = slope.ravel() @ gap + 3e-4 * weights
        mean, square = 0.85 * mean + 0.15 * gradient, 0.98 * square + 0.02 * gradient**2
        rate = 0.15 * (1.05 - step / STEPS)
        weights -= free * rate * mean / np.sqrt(square / (1 - 0.98**step) + 1e-12)
    return {name: round(float(weight), 1) for name, weight in zip(names, weights, strict=True)}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", required=True, help="a sentence-transformers folder or name")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for its embeddings")
    options = parser.parse_args()
    sets = [
        [
            row
            for number, conversation in enumerate(conversations)
            if not is_held_out(number)
            for row in await measure(conversation, embeddings)
        ]
        for embeddings in (None, Embeddings(options.model, options.cache))
        for conversations in read_sets(options.folder).values()
        if conversations[0]["questions"]
    ]
    names = dict.fromkeys(name for rows in sets for row in rows for name in row[0])
    print(fit(sets, list(names)))


if __name__ == "__main__":
    asyncio.run(main())
