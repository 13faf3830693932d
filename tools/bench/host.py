"""A reply in a real AstrBot, beside a plugin that does nothing but send the same tools and text.

The model answers at once, so what is timed is the host and the plugin. Three hosts run side by side
and are asked in turn: a bare one, the do-nothing plugin, and Amber.
"""

import argparse
import asyncio
import json
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from modules import tools
from modules.core.text.tokens import count_tokens

from ..real_host import UNLIMITED, RealHost
from .data import read_sets
from .speed import MEMBERS, Corpus, amber, random_vectors, ratio, summary

CHATS, WARM_UP = 50, 10
DO_NOTHING = """
import json, pathlib
from astrbot.api import FunctionTool
from astrbot.api.event import filter
from astrbot.api.star import Star
from astrbot.core.agent.message import TextPart

GIVEN = json.loads(pathlib.Path(__file__).with_name("given.json").read_text())

class Nothing(Star):
    async def initialize(self):
        self.context.add_llm_tools(*(FunctionTool(**tool) for tool in GIVEN["tools"]))

    @filter.on_llm_request()
    async def prepare(self, event, req):
        await self.context.get_provider_by_id("stand-in-embedding").get_embeddings([req.prompt])
        req.extra_user_content_parts.append(TextPart(text=GIVEN["text"]).mark_as_temp())
"""


def ask(host: RealHost, number: int, question: str) -> float:
    chat = number % CHATS + 1
    start = time.perf_counter()
    host.say((chat - 1) * MEMBERS + 1, question, chat, to_bot=True)
    host.replied.acquire(timeout=60)
    seconds = time.perf_counter() - start
    time.sleep(0.3)  # for the host to save its history, and Amber its log
    return seconds


def megabytes(host: RealHost) -> float:
    return psutil.Process(host.process.pid).memory_info().rss / 1e6


def new_host(root: Path, **options: object) -> RealHost:
    host = RealHost(root, host=UNLIMITED, **options)
    host.model.embed = lambda texts: random_vectors(len(texts), len(texts[0])).tolist()
    return host


def add_do_nothing(host: RealHost, definitions: list[dict], text: str) -> None:
    folder = host.data / "plugins" / "nothing"
    folder.mkdir()
    (folder / "main.py").write_text(DO_NOTHING)
    (folder / "metadata.yaml").write_text("name: nothing\ndesc: x\nversion: '1'\nauthor: x\n")
    (folder / "given.json").write_text(json.dumps({"tools": definitions, "text": text}))


async def filled(corpus: Corpus, folder: Path, count: int) -> Path:
    async with amber(corpus, folder, count, count // 2000) as chat:
        return chat.path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="conversations to draw text from")
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the file between runs")
    options = parser.parse_args()
    corpus = Corpus([talk for talks in read_sets(options.folder).values() for talk in talks])
    questions = corpus.questions()[: 100 + WARM_UP]

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ours = new_host(
            scratch / "amber", plugin={"recall": {"embedding_provider": "stand-in-embedding"}}
        )
        ours.database.parent.mkdir(parents=True)
        shutil.copy(
            asyncio.run(filled(corpus, options.keep or scratch, options.messages)), ours.database
        )
        ours.sql("UPDATE vector_space SET model = 'stand-in-embedding/toy'")
        stack.enter_context(ours)
        blocks = []
        for number, question in enumerate(questions[:WARM_UP]):
            ask(ours, number, question)
            blocks.append(ours.model.last_reply_request.texts[-1])
        names = {tool.name for tool in tools.ALL}
        sent = [
            t for t in ours.model.last_reply_request.body["tools"] if t["function"]["name"] in names
        ]

        nothing, bare = (new_host(scratch / name, installed=False) for name in ("nothing", "bare"))
        add_do_nothing(
            nothing, [t["function"] for t in sent], sorted(blocks, key=len)[WARM_UP // 2]
        )
        hosts = {"bare": bare, "do-nothing": nothing, "Amber": ours}
        for host in (nothing, bare):
            stack.enter_context(host)
            for number, question in enumerate(questions[:WARM_UP]):
                ask(host, number, question)
        times: dict[str, list[float]] = {name: [] for name in hosts}
        for number, question in enumerate(questions[WARM_UP:]):
            for name, host in hosts.items():
                times[name].append(ask(host, number, question))

        for name, host in hosts.items():
            print(f"{name}: {summary(times[name])}; {megabytes(host):.0f} MB")
        print(
            f"Amber takes {ratio(times['Amber'], times['do-nothing'])} the do-nothing plugin's time"
        )
        print(f"Amber adds {megabytes(ours) - megabytes(bare):.0f} MB to the bare host")
        print(f"Its {len(sent)} tools take {count_tokens(json.dumps(sent))} tokens as JSON")


if __name__ == "__main__":
    main()
