"""Evidence recall of Amber's own reply path, with and without learning, beside baselines.

Each .jsonl file of the folder is a set, with a conversation a line:
{"lang", "messages": [{"id", "speaker", "time", "text"}], "questions": [{"question", "asker", "evidence"}]}.
The messages of smalltalk.jsonl, if there is one, are sent to every conversation. The Chinese set is
always there. Learning replays the answers that `bench record` took down.
"""

import argparse
import asyncio
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from ..data import Json
from .embeddings import Embeddings
from .probing import Prober, evidence_of
from .remarks import NEVER_DISCUSSED, SMALL_TALK, each
from .replay import Recorded, complete_recording, replayed
from .sets import is_held_out, recall_sets

BUDGETS = (2000, 800)
HALVES = {"all": (False, True), "fitted": (False,), "held out": (True,)}


@dataclass(frozen=True)
class Conversation:
    set_name: str
    held_out: bool
    talk: Json
    recording: list[Recorded] | None

    @property
    def group(self) -> str:
        """Conversations with no recording are reported apart from those that have one."""
        return self.set_name if self.recording else f"{self.set_name} (not recorded)"


class Results:
    def __init__(self, options: argparse.Namespace, small_talk: list[str]) -> None:
        self._options, self._small_talk = options, small_talk
        # By group and method, then by budget and whether the conversation is held out.
        self._scores: dict[tuple[str, str], dict] = defaultdict(lambda: defaultdict(list))
        self._tokens: dict[tuple[str, str], list[int]] = defaultdict(list)

    async def run_amber(
        self, one: Conversation, embeddings: Embeddings | None, *, learning: bool
    ) -> None:
        talk, options = one.talk, self._options
        method = ("Learning" if learning else "No learning") + (
            ", embeddings" if embeddings else ""
        )
        recording = one.recording if learning else None
        async with replayed(talk, embeddings, recording, options.keep) as chat:
            prober = Prober(chat, talk)
            for kind, speaker, text in self._needing_nothing(talk):
                self._tokens[method, kind].append((await prober.send(speaker, text, [])).tokens)
            for budget in options.budgets:
                await chat.restart(recall={"token_budget": budget})
                for asked in filter(lambda asked: asked["evidence"], talk["questions"]):
                    evidence = evidence_of(one.set_name, asked)
                    got = await prober.send(
                        asked["asker"] or "visitor", asked["question"], evidence
                    )
                    if got.tokens > budget:
                        raise RuntimeError(f"{got.tokens} tokens for {asked['question']!r}")
                    self._tokens[method, f"{one.set_name} at {budget}"].append(got.tokens)
                    self._note(one, method, budget, got.cited)
                    if learning:
                        self._note(one, f"{method}, raw lines only", budget, got.raw)
                    if options.misses and got.cited < 1 and not one.held_out:
                        print(f"{method}, {talk['id']}, {budget}: {asked['question']} {evidence}")

    def run_baselines(self, one: Conversation, embeddings: Embeddings | None) -> None:
        from .baselines import Baselines  # jieba takes a while to load

        baselines = Baselines(one.talk["messages"], embeddings)
        for asked in filter(lambda asked: asked["evidence"], one.talk["questions"]):
            for method, ranking in baselines.rank(asked["question"]).items():
                for budget in self._options.budgets:
                    kept = baselines.pack(ranking, budget)
                    score = mean(key in kept for key in evidence_of(one.set_name, asked))
                    self._note(one, method, budget, score)

    def show(self) -> None:
        print("| Set | Method | Questions |", " | ".join(map(str.capitalize, HALVES)), "|")
        print("|---" * (len(HALVES) + 3) + "|")
        for (group, method), scores in sorted(self._scores.items()):
            count = sum(map(len, scores.values())) // len(self._options.budgets)
            cells = [self._cell(scores, halves) for halves in HALVES.values()]
            print(f"| {group} | {method} | {count} |", " | ".join(cells), "|")
        print()
        for (method, kind), sizes in sorted(self._tokens.items()):
            empty = mean(not size for size in sizes)
            print(f"{method}, {kind}: {mean(sizes):.0f} tokens on average, {empty:.0%} empty")

    def _needing_nothing(self, talk: Json) -> list[tuple[str, str, str]]:
        """The kind, sender and text of each message that needs no memory."""
        if self._options.no_small_talk:
            return []
        speaker = next(filter(None, (asked["asker"] for asked in talk["questions"])), None)
        speaker = speaker or talk["messages"][0]["speaker"]
        kinds = {
            "small talk": self._small_talk,
            "Amber's own small talk": each(SMALL_TALK.get(talk.get("lang"), "")),
            "topics never discussed": each(NEVER_DISCUSSED.get(talk.get("lang"), "")),
        }
        probes = [asked for asked in talk["questions"] if not asked["evidence"]]
        return [(kind, speaker, text) for kind, texts in kinds.items() for text in texts] + [
            ("probes that need no memory", asked["asker"], asked["question"]) for asked in probes
        ]

    def _note(self, one: Conversation, method: str, budget: int, score: float) -> None:
        self._scores[one.group, method][budget, one.held_out].append(score)

    def _cell(self, scores: dict, halves: tuple[bool, ...]) -> str:
        by_budget = [
            [score for half in halves for score in scores[budget, half]]
            for budget in self._options.budgets
        ]
        return " / ".join(f"{100 * mean(some):.1f}" if some else "-" for some in by_budget)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, nargs="?")
    add("--answers", type=Path, help="the recordings of the folder's conversations")
    add("--sets", nargs="+", help="only these")
    add("--half", choices=HALVES, default="all")
    add("--budgets", nargs="+", type=int, default=BUDGETS)
    add("--learning", choices=("with", "without", "both"), default="both")
    add("--model", help="an embedding model's folder or name")
    add("--cache", type=Path, default=Path(".venv/embeddings"), help="for its vectors")
    add("--keep", type=Path, help="a folder for replayed files; empty it when writing changes")
    add("--misses", action="store_true", help="list the fitted half's")
    add("--no-baselines", action="store_true")
    add("--no-small-talk", action="store_true")
    return parser.parse_args()


async def main() -> None:
    options = read_options()
    embeddings = Embeddings(options.model, options.cache) if options.model else None
    sets = recall_sets(options.folder)
    if unknown := set(options.sets or ()) - sets.keys():
        raise SystemExit(f"There is no set called {unknown.pop()}; there are {', '.join(sets)}")
    small_talk = [line["text"] for talk in sets.get("smalltalk", []) for line in talk["messages"]]
    results = Results(options, small_talk)
    for name in options.sets or sets:
        for number, talk in enumerate(sets[name]):
            if not talk["questions"] or is_held_out(number) not in HALVES[options.half]:
                continue
            recording = complete_recording(options.answers, name, number, talk)
            one = Conversation(name, is_held_out(number), talk, recording)
            if not options.no_baselines:
                results.run_baselines(one, embeddings)
            if options.learning != "with":
                await results.run_amber(one, embeddings, learning=False)
            if options.learning != "without" and recording:
                await results.run_amber(one, embeddings, learning=True)
    results.show()


if __name__ == "__main__":
    asyncio.run(main())
