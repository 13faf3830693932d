"""Boots a real AstrBot with Amber, replays a group chat, and shows what the model is given."""

import argparse
import asyncio
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from modules.core.db.queries import ROOT
from modules.core.language import Refusal
from modules.importing import operations
from modules.importing.reading import Options

from .fake_chat import FakeChat
from .real_host import ADMIN, UNLIMITED, RealHost

SAMPLE = Path(__file__).parent / "samples" / "hiking_group.csv"
QUESTIONS = ["阿林对什么过敏来着？", "国庆露营去的哪儿？", "明天又要去看牙了", "哈哈哈哈"]
STAND_IN = "（我是演示用的替身模型，不会真的作答。I am a stand-in, not a real model.）"

type Line = tuple[float, str, str]


async def read_chat(path: Path, scratch: Path) -> list[Line]:
    """Any chat history that Amber can import."""
    async with FakeChat(scratch) as chat:
        chat.clock.seconds = time.time()
        await operations.run(chat.env, str(path.resolve()), Options(group="demo"), snapshot=False)
        return chat.sql(
            "SELECT sent_at, speaker, b.text FROM browse_messages b JOIN message USING (id) "
            "ORDER BY sent_at, id"
        )


def replay(host: RealHost, lines: list[Line]) -> None:
    users: dict[str, int] = {}
    for number, (at, name, text) in enumerate(lines, 1):
        host.say(users.setdefault(name, 20000 + len(users)), text, name=name, at=at)
        if number % 200 == 0:
            host.ask(ADMIN, "/mem help")  # its answer shows that AstrBot has kept up
    print(f"Replayed {len(lines)} messages from {len(users)} people.")


def show(host: RealHost, question: str) -> None:
    answer = host.ask(ADMIN, question, name="访客")
    print(f"\n=== @bot {question}")
    for text in host.model.last_reply_request.texts[-1:]:
        print(
            f"--- Amber gave the model:\n{text}"
            if text.startswith("Background")
            else "--- Amber added nothing."
        )
    print(f"--- The model answered: {answer}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev.py demo", description=__doc__)
    parser.add_argument(
        "file", nargs="?", type=Path, help="a chat to replay in place of the sample"
    )
    parser.add_argument(
        "--ask", action="append", metavar="QUESTION", help="may be given several times"
    )
    parser.add_argument(
        "--serve", action="store_true", help="stay up with the dashboard, keeping data in .demo"
    )
    options = parser.parse_args()
    if options.file and not options.file.is_file():
        parser.error(f"{options.file} is not a file")

    with tempfile.TemporaryDirectory() as scratch:
        try:
            lines = asyncio.run(read_chat(options.file or SAMPLE, Path(scratch)))
        except Refusal as refusal:
            sys.exit(refusal.words.en)
        # For a chat of the user's, ask about its longest early line.
        about = max((text for _, _, text in lines[: len(lines) // 2 + 1]), key=len, default="")
        questions = options.ask or ([f"{about[:16]}？"] if options.file else QUESTIONS)
        print("Starting AstrBot on loopback ...", flush=True)
        host = RealHost(ROOT / ".demo" if options.serve else Path(scratch), host=UNLIMITED)
        host.model.chat = lambda request: STAND_IN if request.is_reply else "{}"
        with host:
            if not host.sql("SELECT 1 FROM message WHERE text = ?", lines[0][2]):
                replay(host, lines)
            for question in questions:
                show(host, question)
            if options.serve:
                print(f"\nDashboard: http://127.0.0.1:{host.web_port}  (astrbot / {host.password})")
                print(
                    "Add a real provider there and talk to it under Chat. Ctrl-C stops.", flush=True
                )
                with suppress(KeyboardInterrupt):
                    host.process.wait()


if __name__ == "__main__":
    main()
