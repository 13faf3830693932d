"""Boots a real AstrBot with Amber, replays a story or a chat of yours, and shows what the model is given."""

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

from ..fake_chat import FakeChat
from ..real_host import ADMIN, PLUGIN, UNLIMITED, RealHost
from . import story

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


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev.py demo", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="a chat to replay in place of the story")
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
            lines = asyncio.run(read_chat(options.file, Path(scratch))) if options.file else []
        except Refusal as refusal:
            sys.exit(refusal.words.en)
        print("Starting AstrBot on loopback ...", flush=True)
        host = RealHost(ROOT / ".demo" if options.serve else Path(scratch), host=UNLIMITED)
        with host:
            play(host, lines, options.ask or [])
            if options.serve:
                serve(host)


def play(host: RealHost, lines: list[Line], questions: list[str]) -> None:
    """What an earlier run with --serve has replayed is not replayed again."""
    _, _, first = lines[0] if lines else next(story.lines_of("private"))
    is_new = not host.sql("SELECT 1 FROM message WHERE text = ?", first)
    host.model.chat = story.recorded_answer
    if lines and is_new:
        replay(host, lines)
    elif is_new:
        story.replay(host)
    if not questions and lines:  # ask about its longest early line
        about = max((text for _, _, text in lines[: len(lines) // 2 + 1]), key=len)
        questions = [f"{about[:16]}？"]
    for question in questions:
        story.show(host, "阿林" if not lines else "访客", question)
    if not questions:
        story.tell(host)


def serve(host: RealHost) -> None:
    print(f"\nAmber's page: http://127.0.0.1:{host.web_port}/#/plugin-page/{PLUGIN}/amber")
    print(f"Log in as astrbot, with the password {host.password}")
    print("Add a real provider there and talk to it under Chat. Ctrl-C stops.", flush=True)
    with suppress(KeyboardInterrupt):
        host.process.wait()


if __name__ == "__main__":
    main()
