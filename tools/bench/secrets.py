"""What the masking of secrets changes in conversations that were written with none in mind."""

import argparse
import json
import time
from pathlib import Path

from modules.core.text import secrets


def main() -> None:
    parser = argparse.ArgumentParser("bench secrets", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of conversations, as for bench recall")
    texts = []
    for path in sorted(parser.parse_args().data.glob("*.jsonl")):
        for conversation in map(json.loads, path.read_text("utf-8").splitlines()):
            texts += [message["text"] for message in conversation["messages"]]
            texts += [question["question"] for question in conversation["questions"]]
    began = time.process_time()
    changed = [(text, shown) for text in texts if (shown := secrets.masked(text)) != text]
    spent = time.process_time() - began
    for text, shown in changed:
        print(f"- {text}\n+ {shown}")
    unstored = sum(secrets.storable_form(text) != text for text, _ in changed)
    print(f"{len(texts)} texts: {len(changed)} masked when read, {unstored} of them when stored")
    print(f"{spent / len(texts) * 1e6:.0f} microseconds a text")


if __name__ == "__main__":
    main()
