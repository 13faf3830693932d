"""Fits the weights in modules/recall/ranking.py, on the conversations that are not held out."""

import argparse
import asyncio
from pathlib import Path
from typing import NamedTuple

import numpy as np

from modules.core.names import Names
from modules.recall import ranking, signals
from modules.recall.recall import Ask
from modules.recall.search import Search

from .data import Json
from .recall.embeddings import Embeddings
from .recall.probing import Prober
from .recall.replay import Recorded, complete_recording, incoming, message_rows, replayed
from .recall.sets import is_held_out, recall_sets

# Set by judgement. The data has hardly any bot, and its askers always wrote the evidence.
PINNED = ("asker", "asker on self", "bot")
FOR_THE_LANE = ("locomoplus", "prefeval")  # sets that the search is not meant to answer
TOKENS = 1300  # the aim is to have the evidence within about this many
LINE_OVERHEAD, NOTE_OVERHEAD = 7, 12  # tokens
CANDIDATES = 200
ROUNDS, STEPS = 2, 80
STEADINESS = 1e-3  # the pull towards the weights in use


class Measured(NamedTuple):
    """One question. Its candidates are numbered."""

    signals: dict[str, np.ndarray]
    tokens: np.ndarray
    evidence: list[list[int]]  # for each line of evidence: itself, and the facts that cite it


async def measure(
    talk: Json, embeddings: Embeddings | None, recording: list[Recorded] | None, keep: Path | None
) -> list[Measured]:
    measured = []
    async with replayed(talk, embeddings, recording, keep) as chat:
        recall, citing = chat.app.parts.recall, Prober(chat, talk).facts_citing
        rows = dict(zip((line["id"] for line in talk["messages"]), message_rows(chat), strict=True))
        for asked in talk["questions"]:
            if asked["category"] in ("indirect", "none"):
                continue
            text = asked["question"]
            caller = await chat.app.caller(incoming(chat, talk, asked["asker"] or "visitor", text))
            ask = Ask(text, 0, caller.person_id)
            embedded = await recall.embed(caller.viewer, ask)

            def search(db, ask=ask, embedded=embedded):
                return signals.measure(Search(db, recall.read(ask, Names(db)), embedded, ()))

            entries, columns = await chat.env.db.read(caller.viewer, search)
            numbers = {(entry.item, entry.item_id): n for n, entry in enumerate(entries)}
            ways = [
                [("message", rows[key]), *(("memory", fact) for fact in citing[key])]
                for key in asked["evidence"]
            ]
            costs = [
                entry.tokens + (LINE_OVERHEAD if entry.item == "message" else NOTE_OVERHEAD)
                for entry in entries
            ]
            measured.append(
                Measured(
                    {name: np.array(column, "f4") for name, column in columns.items()},
                    np.array(costs, "f4"),
                    [[numbers[item] for item in items if item in numbers] for items in ways],
                )
            )
    return measured


def fit(sets: list[list[Measured]], free: set[str]) -> dict[str, float]:
    """Lower a smooth count of the tokens that rank ahead of each piece of evidence."""
    names = list(ranking.WEIGHTS)
    start = np.array(list(ranking.WEIGHTS.values()), "f4")
    weights, movable = start.copy(), np.array([name in free for name in names])
    for _ in range(ROUNDS):
        gap, cost, share = _rivalries(sets, names, weights)
        mean = square = 0
        for step in range(1, STEPS + 1):  # Adam
            ahead = 0.5 + 0.5 * np.tanh(gap @ weights).reshape(cost.shape)
            spent = (ahead * cost).sum(1) + 1
            missed = 1 / (1 + (TOKENS / spent) ** 1.6)
            pressure = 3.2 * share * missed * (1 - missed) / spent
            slope = pressure[:, None] * cost * ahead * (1 - ahead)
            gradient = slope.ravel() @ gap + STEADINESS * (weights - start)
            mean, square = 0.85 * mean + 0.15 * gradient, 0.98 * square + 0.02 * gradient**2
            rate = 0.15 * (1.05 - step / STEPS)
            weights -= movable * rate * mean / np.sqrt(square / (1 - 0.98**step) + 1e-12)
    return {name: round(float(weight), 1) for name, weight in zip(names, weights, strict=True)}


def _rivalries(sets: list[list[Measured]], names: list[str], weights: np.ndarray) -> tuple:
    """For each piece of evidence: how its rivals' signals differ, their tokens, and its weight."""
    gaps, costs, shares = [], [], []
    for measured in sets:
        for one in measured:
            table = np.stack([one.signals.get(name, 0 * one.tokens) for name in names], 1)
            scores = table @ weights
            rivals = np.argsort(-scores)[:CANDIDATES]
            padding = CANDIDATES - len(rivals)
            for ways in filter(None, one.evidence):
                row = max(ways, key=scores.__getitem__)
                gaps.append(np.pad(table[rivals] - table[row], ((0, padding), (0, 0))))
                costs.append(np.pad(one.tokens[rivals], (0, padding)))
                shares.append(1 / len(one.evidence) / len(measured) / len(sets))
    return np.concatenate(gaps), np.array(costs), np.array(shares, "f4")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path)
    add("--answers", type=Path, help="the recordings of the folder's conversations")
    add("--sets", nargs="+", help="only these")
    add("--only", nargs="+", metavar="SIGNAL", help="move only these weights")
    add("--learned-only", action="store_true", help="leave out the runs without learning")
    add("--model", help="an embedding model's folder or name")
    add("--cache", type=Path, default=Path(".venv/embeddings"), help="for its vectors")
    add("--keep", type=Path, help="a folder for replayed files")
    options = parser.parse_args()
    embeddings = Embeddings(options.model, options.cache) if options.model else None
    runs: dict[tuple, list[Measured]] = {}
    for name, talks in recall_sets(options.folder).items():
        if name in FOR_THE_LANE or name not in (options.sets or [name]):
            continue
        for number, talk in enumerate(talks):
            if is_held_out(number) or not talk["questions"]:
                continue
            recording = complete_recording(options.answers, name, number, talk)
            plays = [recording] if recording else []
            for played in plays if options.learned_only else [None, *plays]:
                for source in dict.fromkeys([None, embeddings]):
                    run = runs.setdefault((name, bool(played), bool(source)), [])
                    run += await measure(talk, source, played, options.keep)
    print(fit(list(runs.values()), set(options.only or ranking.WEIGHTS.keys() - PINNED)))


if __name__ == "__main__":
    asyncio.run(main())
