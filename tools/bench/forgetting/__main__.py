"""What a request to forget takes, when it is not in the words that were said."""

import argparse
import asyncio
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from modules.memory.matter import without_anchors
from tools.fake_chat import FakeChat

USER = "u"

type Embedder = Callable[[list[str]], list[list[float]]]


@dataclass(frozen=True)
class Request:
    words: str
    meant: set[str]  # keys of lines; none if the matter never came up
    allowed: set[str]  # neither meant nor unrelated


@dataclass
class Life:
    lines: dict[str, str] = field(default_factory=dict)
    facts: dict[str, dict[str, str]] = field(default_factory=dict)
    requests: list[Request] = field(default_factory=list)


def read(half: str) -> list[Life]:
    lives: list[Life] = []
    for row in Path(__file__).with_name(f"{half}.txt").read_text("utf-8").splitlines():
        first, *rest = (part.strip() for part in row.split("|"))
        if first.startswith("="):
            lives.append(Life())
        elif first.startswith("?"):
            meant, allowed = set(rest[0].split()), set(" ".join(rest[1:]).split())
            lives[-1].requests.append(Request(first.removeprefix("? "), meant, allowed))
        elif first:
            lives[-1].lines[first] = rest[0]
            if rest[1:]:
                lives[-1].facts[first] = dict(
                    zip(("text", "cues", "topics"), rest[1:], strict=True)
                )
    return lives


async def tell(chat: FakeChat, life: Life, *, learned: bool) -> None:
    for key, line in life.lines.items():
        chat.clock.advance(minutes=5)  # no line goes on from the one before
        chat.say(USER, line)
        if learned:
            facts = [life.facts[key] | {"about": "u1", "lines": [1]}] if key in life.facts else []
            chat.host.answers.append({"facts": facts})
            await chat.command("admin", "/mem digest")
            chat.host.answers.clear()
    await chat.settle()
    await chat.settle(minutes=1)


async def taken_by(chat: FakeChat, life: Life, words: str) -> tuple[set[str], str]:
    """The keys of the lines that a request takes, and its answer. It is then undone."""
    answer = await chat.command(USER, f"/mem forget {words}")
    rows = chat.sql("SELECT text FROM message WHERE id IN (SELECT message_id FROM withheld)")
    if request := re.search(r"恢复 (f\d+)", answer):
        await chat.command(USER, f"/mem restore {request[1]}")
        await chat.app.catch_up()
        await chat.settle(minutes=1)
    return {key for key, line in life.lines.items() if (line,) in rows}, answer


async def measure(
    half: str, *, learned: bool, embedder: Embedder | None = None, verbose: bool = False
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for life in read(half):
        with tempfile.TemporaryDirectory() as folder:
            recall = {"embedding_provider": "embed" if embedder else ""}
            async with FakeChat(Path(folder), recall=recall, dream={"enabled": False}) as chat:
                if embedder:
                    chat.host.embedder = embedder
                await tell(chat, life, learned=learned)
                for request in life.requests:
                    taken, answer = await taken_by(chat, life, request.words)
                    missed, wrong = request.meant - taken, taken - request.meant - request.allowed
                    offered = all(_is_offered(life, key, answer) for key in missed)
                    counts["requests"] += 1
                    counts["with a matter"] += bool(request.meant)
                    counts["found"] += bool(request.meant) and not missed
                    counts["only offered"] += bool(missed) and offered
                    counts["took something unrelated"] += bool(wrong)
                    if verbose and (missed or wrong):
                        print(f"  {request.words}: {missed=} {offered=} {wrong=}")
    return counts


def _is_offered(life: Life, key: str, answer: str) -> bool:
    return life.lines[key] in answer or life.facts[key]["text"] in without_anchors(answer)


def _embedder(model: str) -> Embedder:
    from tools.bench.recall.embeddings import Embeddings  # needs numpy, which the tests may lack

    embeddings = Embeddings(model, Path(tempfile.gettempdir()) / "amber-embeddings")
    return lambda texts: embeddings(texts).tolist()


def main() -> None:
    parser = argparse.ArgumentParser("bench forgetting", description=__doc__)
    parser.add_argument("half", choices=["seen", "unseen"])
    parser.add_argument("--embeddings", metavar="MODEL", help="as for bench recall")
    parser.add_argument("--verbose", action="store_true", help="list the requests that go wrong")
    given = parser.parse_args()
    embedder = _embedder(given.embeddings) if given.embeddings else None
    for learned in (False, True):
        counts = asyncio.run(
            measure(given.half, learned=learned, embedder=embedder, verbose=given.verbose)
        )
        figures = ", ".join(f"{name} {count}" for name, count in counts.items())
        print(f"{'After' if learned else 'Before'} the digest: {figures}")


if __name__ == "__main__":
    main()
