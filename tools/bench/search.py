"""What a search by hand shows: for questions, for words that were said, and for ones that were not.

The folder and the recordings are those of `bench recall`. No embeddings are used.
"""

import argparse
import asyncio
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

from modules.commands.recall import SHOWN
from modules.core.text.terms import fold
from modules.recall.recall import Ask, Recalled

from .data import Json
from .recall.baselines import jieba_words
from .recall.probing import Prober, evidence_of
from .recall.replay import Recorded, complete_recording, incoming, message_rows, replayed
from .recall.sets import recall_sets

WORDS = 40  # of each kind, for each conversation
MEASURES = ("Evidence for questions", "Said words found", "Unsaid words shown as found", "As near")


def words_of(talk: Json) -> set[str]:
    found = {word for line in talk["messages"] for word in jieba_words(line["text"])}
    return {word for word in found if len(word) > 1 and word.isalpha()}


async def measure(
    name: str, talk: Json, recording: list[Recorded] | None, others: set[str]
) -> dict[str, list[float]]:
    """`others` are the words of the set's conversations."""
    scores: dict[str, list[float]] = {one: [] for one in MEASURES}
    async with replayed(talk, None, recording) as chat:
        rows = dict(zip([line["id"] for line in talk["messages"]], message_rows(chat), strict=True))
        facts_citing = Prober(chat, talk).facts_citing

        async def search(speaker: str, words: str) -> Recalled:
            caller = await chat.app.caller(incoming(chat, talk, speaker, words))
            ask = Ask(words, 4000, caller.person_id, gated=False)
            recalled = await chat.app.parts.recall.search(caller.viewer, ask)
            return replace(recalled, found=recalled.found[:SHOWN])

        for asked in filter(lambda asked: asked["evidence"], talk["questions"]):
            found = (await search(asked["asker"] or "visitor", asked["question"])).found
            lines = {one.id for one in found if one.item == "message"}
            facts = {one.id for one in found if one.item == "memory"}
            evidence = evidence_of(name, asked)
            shown = [bool(rows[key] in lines or facts_citing[key] & facts) for key in evidence]
            scores[MEASURES[0]].append(mean(shown))

        rng = random.Random(0)
        member = next(line["speaker"] for line in talk["messages"] if not line.get("from_bot"))
        known = chat.sql(
            "SELECT text FROM message UNION SELECT text || keywords || cues FROM memory"
        )
        all_text = fold("\n".join(text for (text,) in known))
        said = sorted(words_of(talk))
        unsaid = sorted(word for word in others if word not in all_text)
        for word in rng.sample(said, min(WORDS, len(said))):
            got = await search(member, word)
            has_it = any(word in fold(one.line) for one in got.found)
            scores[MEASURES[1]].append(has_it and got.found[0] not in got.near)
        for word in rng.sample(unsaid, min(WORDS, len(unsaid))):
            got = await search(member, word)
            scores[MEASURES[2]].append(bool(got.found) and got.found[0] not in got.near)
            scores[MEASURES[3]].append(bool(got.found) and got.found[0] in got.near)
    return scores


async def run(options: argparse.Namespace) -> None:
    print("| Set |", " | ".join(MEASURES), "|\n" + "|---" * (len(MEASURES) + 1) + "|")
    for name, talks in recall_sets(options.folder).items():
        if options.sets and name not in options.sets:
            continue
        talks = talks[: options.conversations]
        words, scores = set().union(*map(words_of, talks)), defaultdict(list)
        for number, talk in enumerate(talks):
            recording = complete_recording(options.answers, name, number, talk)
            for kind, some in (await measure(name, talk, recording, words)).items():
                scores[kind] += some
        cells = [f"{100 * mean(scores[one]):.1f}" if scores[one] else "-" for one in MEASURES]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("bench search", description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--answers", type=Path, help="the recordings of the folder's conversations")
    parser.add_argument("--sets", nargs="+", help="only these")
    parser.add_argument("--conversations", type=int, default=10, help="the first of each set")
    asyncio.run(run(parser.parse_args()))


if __name__ == "__main__":
    main()
