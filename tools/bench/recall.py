"""Evidence recall of the product's own reply path, over a folder of conversations."""

import argparse
import asyncio
import json
import statistics
import tempfile
from pathlib import Path

from modules.core.text import count_tokens, quote

from ..fake_chat import FakeChat


async def score(conversation: dict, budget: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        async with FakeChat(Path(folder), recall={"token_budget": budget}) as chat:
            for line in conversation["messages"]:
                chat.clock.set(line["time"])
                chat.app.observe(chat.message(line["speaker"], line["text"]))
            await chat.app.catch_up()
            chat.clock.advance(days=1)
            texts = {line["id"]: quote(line["text"]) for line in conversation["messages"]}
            scores = []
            for question in conversation["questions"]:
                message = chat.message(
                    question["asker"] or "visitor", question["question"], to_bot=True
                )
                block = (await chat.app.prepare(message, "", [])).block
                assert count_tokens(block) <= 3000
                block = block.partition("<recalled>")[2]
                scores.append(statistics.mean(texts[key] in block for key in question["evidence"]))
            return scores


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for path in sorted(parser.parse_args().folder.glob("*.jsonl")):
        conversations = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        if scores := [s for c in conversations if c["questions"] for s in await score(c, 2000)]:
            print(path.stem, f"{100 * statistics.mean(scores):.1f}")


asyncio.run(main())
