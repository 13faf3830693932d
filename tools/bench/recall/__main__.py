"""Evidence recall of Amber's own reply path, beside baselines, over a folder of conversations.

Each .jsonl file is a set, with a conversation a line:
{"lang", "messages": [{"id", "speaker", "time", "text"}], "questions": [{"question", "asker", "evidence"}]}.
The messages of smalltalk.jsonl, if there is one, are sent to every conversation.
"""

import argparse
import asyncio
from collections import defaultdict
from pathlib import Path
from statistics import mean

from modules.core.text.quoting import quote
from modules.core.text.tokens import count_tokens

from ...fake_chat import FakeChat, Given
from ..data import Json, read_sets
from .baselines import Baselines
from .embeddings import Embeddings
from .remarks import NEVER_DISCUSSED, SMALL_TALK, TOUCHING, each
from .replay import replayed
from .sets import is_held_out

BUDGETS = (2000, 800)


async def recalled(chat: FakeChat, user: str, text: str) -> str:
    """The message is not logged, so that one question cannot help the next."""
    prepared = await chat.app.prepare(chat.message(user, text, to_bot=True), "", [])
    await chat.app.catch_up()
    return Given(prepared.block, "", set()).recalled


def method_name(embeddings: Embeddings | None) -> str:
    return "Amber, with embeddings" if embeddings else "Amber, no embeddings"


class Results:
    def __init__(self) -> None:
        # By method, budget, set and whether the conversation is held out.
        self.scores: dict[tuple[str, int, str, bool], list[float]] = defaultdict(list)
        self.tokens: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.touched: dict[str, list[bool]] = defaultdict(list)

    async def run_amber(
        self, where: tuple[str, bool], talk: Json, remarks: list[str], embeddings: Embeddings | None
    ) -> None:
        method = method_name(embeddings)
        texts = {line["id"]: quote(line["text"]) for line in talk["messages"]}
        async with replayed(talk, embeddings) as chat:
            start = chat.clock.seconds
            kinds = {
                "small talk": remarks,
                "Amber's own small talk": each(SMALL_TALK.get(talk.get("lang"), "")),
                "topics never discussed": each(NEVER_DISCUSSED.get(talk.get("lang"), "")),
            }
            for kind, some in kinds.items():
                for remark in some:
                    block = await recalled(chat, talk["messages"][0]["speaker"], remark)
                    self.tokens[method, kind].append(count_tokens(block))
                    chat.clock.advance(hours=12)  # so that nothing counts as just raised
            chat.clock.seconds = start
            for budget in BUDGETS:
                await chat.restart(recall={"token_budget": budget})
                for asked in talk["questions"]:
                    block = await recalled(chat, asked["asker"] or "visitor", asked["question"])
                    if (size := count_tokens(block)) > budget:
                        raise RuntimeError(f"{size} tokens for {asked['question']!r}")
                    self.tokens[method, f"questions at {budget}"].append(size)
                    score = mean(f": {texts[key]}\n" in f"{block}\n" for key in asked["evidence"])
                    self.scores[method, budget, *where].append(score)

    async def run_statements(self, talk: Json, embeddings: Embeddings | None) -> None:
        """Lines are planted evenly in a conversation, and their speakers later touch on them."""
        messages, pairs = list(talk["messages"]), TOUCHING.get(talk.get("lang"), [])
        planted = []
        for number, (line, remark) in reversed(list(enumerate(pairs))):
            at = number * len(talk["messages"]) // len(pairs)
            messages.insert(
                at, messages[at] | {"id": f"planted{number}", "text": line, "reply_to": []}
            )
            planted.append((messages[at]["speaker"], line, remark))
        async with replayed({"messages": messages}, embeddings) as chat:
            for speaker, line, remark in planted:
                self.touched[method_name(embeddings)].append(
                    line in await recalled(chat, speaker, remark)
                )
                chat.clock.advance(hours=12)

    def run_baselines(
        self, where: tuple[str, bool], talk: Json, embeddings: Embeddings | None
    ) -> None:
        baselines = Baselines(talk["messages"], embeddings)
        for asked in talk["questions"]:
            for method, ranking in baselines.rank(asked["question"]).items():
                for budget in BUDGETS:
                    kept = baselines.pack(ranking, budget)
                    score = mean(key in kept for key in asked["evidence"])
                    self.scores[method, budget, *where].append(score)

    def cell(self, method: str, names: list[str], parts: tuple[bool, ...]) -> str:
        """Sets weigh equally."""
        figures = []
        for budget in BUDGETS:
            sets = [
                [s for part in parts for s in self.scores[method, budget, n, part]] for n in names
            ]
            figures.append(f"{100 * mean(map(mean, filter(None, sets))):.1f}" if any(sets) else "-")
        return " / ".join(figures)

    def show(self, names: list[str]) -> None:
        both = (False, True)
        print("| Method |", " | ".join(names), "| Mean | Fitted half | Held-out half |")
        print("|---" * (len(names) + 4) + "|")
        for method in dict.fromkeys(key[0] for key in self.scores):
            cells = [self.cell(method, [name], both) for name in names]
            cells += [self.cell(method, names, parts) for parts in (both, (False,), (True,))]
            print(f"| {method} |", " | ".join(cells), "|")
        print()
        for (method, kind), sizes in self.tokens.items():
            empty = mean(not size for size in sizes)
            print(f"{method}, {kind}: {mean(sizes):.0f} tokens on average, {empty:.0%} empty")
        for method, found in self.touched.items():
            print(f"{method}, statements that touch an old line: {mean(found):.0%} recall it")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", help="a sentence-transformers folder or name")
    parser.add_argument(
        "--cache", type=Path, default=Path(".venv/embeddings"), help="for its vectors"
    )
    parser.add_argument("--no-baselines", action="store_true")
    options = parser.parse_args()
    embeddings = Embeddings(options.model, options.cache) if options.model else None
    sets = read_sets(options.folder)
    remarks = [line["text"] for talk in sets.get("smalltalk", []) for line in talk["messages"]]
    names = [name for name, talks in sets.items() if any(talk["questions"] for talk in talks)]
    if not names:
        parser.error(f"{options.folder} has no .jsonl file with questions")
    results = Results()
    for name in names:
        for number, talk in enumerate(sets[name]):
            where = name, is_held_out(number)
            if not options.no_baselines:
                results.run_baselines(where, talk, embeddings)
            for source in dict.fromkeys([None, embeddings]):
                await results.run_amber(where, talk, remarks, source)
                await results.run_statements(talk, source)
    results.show(names)


if __name__ == "__main__":
    asyncio.run(main())
