"""A reply in a real AstrBot, beside a plugin that does nothing but send the same tools and text.

The model answers at once, so what is timed is the host and the plugin. Three hosts run side by side
and are asked in turn: a bare one, the do-nothing plugin, and Amber.
"""

import argparse
import asyncio
import itertools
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

CHAT_SIZE, WARM_UP = 2000, 10
SMALL_TALK = ["哈哈哈", "早上好", "好的谢谢", "晚安", "在吗"] * 3
CHATTER_RATES, CHATTER_SECONDS = (10, 1), 15  # messages a second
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
        if GIVEN["embeds"]:
            await self.context.get_provider_by_id("stand-in-embedding").get_embeddings([req.prompt])
        req.extra_user_content_parts.append(TextPart(text=GIVEN["text"]).mark_as_temp())
"""


def ask(host: RealHost, chat: int, question: str) -> float:
    start = time.perf_counter()
    host.say((chat - 1) * MEMBERS + 1, question, chat, to_bot=True)
    host.replied.acquire(timeout=60)
    seconds = time.perf_counter() - start
    time.sleep(0.3)  # for the host to save its history, and Amber its log
    return seconds


def megabytes(host: RealHost) -> float:
    return psutil.Process(host.process.pid).memory_info().rss / 1e6


def cpu_seconds(host: RealHost) -> float:
    times = psutil.Process(host.process.pid).cpu_times()
    return times.user + times.system


def new_host(root: Path, **options: object) -> RealHost:
    host = RealHost(root, host=UNLIMITED, **options)
    host.model.embed = lambda texts: random_vectors(len(texts), len(texts[0])).tolist()
    return host


def add_do_nothing(host: RealHost, definitions: list[dict], text: str, *, embeds: bool) -> None:
    folder = host.data / "plugins" / "nothing"
    folder.mkdir()
    (folder / "main.py").write_text(DO_NOTHING)
    (folder / "metadata.yaml").write_text("name: nothing\ndesc: x\nversion: '1'\nauthor: x\n")
    given = {"tools": definitions, "text": text, "embeds": embeds}
    (folder / "given.json").write_text(json.dumps(given))


async def filled(corpus: Corpus, folder: Path, count: int, chats: int) -> Path:
    async with amber(corpus, folder, count, chats) as chat:
        return chat.path


def compare_replies(hosts: dict[str, RealHost], texts: list[str], chats: range) -> None:
    times: dict[str, list[float]] = {name: [] for name in hosts}
    before = {name: cpu_seconds(host) for name, host in hosts.items()}
    for chat, text in zip(itertools.cycle(chats), texts):
        for name, host in hosts.items():
            times[name].append(ask(host, chat, text))
    for name, host in hosts.items():
        cpu = 1000 * (cpu_seconds(host) - before[name]) / len(texts)
        print(f"  {name}: {summary(times[name])}; {cpu:.0f} ms of CPU, before and after included")
    for other in ("bare", "do-nothing"):
        print(f"  Amber against {other}: {ratio(times['Amber'], times[other])}", flush=True)


def compare_chatter(ours: RealHost, bare: RealHost, texts: list[str], rate: int) -> None:
    before = cpu_seconds(ours) - cpu_seconds(bare)
    for number, text in enumerate(texts):
        for host in (ours, bare):
            host.say(number % MEMBERS + 1, text, 1)
        time.sleep(1 / rate)
    time.sleep(1)
    added = 1000 * (cpu_seconds(ours) - cpu_seconds(bare) - before) / len(texts)
    print(f"A message that is only logged, at {rate} a second: {added:.1f} ms of CPU added")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="conversations to draw text from")
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the file between runs")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--vectors", action="store_true", help="set an embedding provider")
    options = parser.parse_args()
    chats = max(options.messages // CHAT_SIZE, 1)
    corpus = Corpus([talk for talks in read_sets(options.folder).values() for talk in talks])
    questions = corpus.questions()
    asked, firsts = questions[WARM_UP:][: options.questions], questions[::-1]

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        provider = "stand-in-embedding" if options.vectors else ""
        ours = new_host(scratch / "amber", plugin={"recall": {"embedding_provider": provider}})
        ours.database.parent.mkdir(parents=True)
        built = asyncio.run(filled(corpus, options.keep or scratch, options.messages, chats))
        shutil.copy(built, ours.database)
        ours.sql("UPDATE vector_space SET model = 'stand-in-embedding/toy'")
        stack.enter_context(ours)
        blocks = []
        for number, question in enumerate(questions[:WARM_UP]):
            ask(ours, number % chats + 1, question)
            blocks.append(ours.model.last_reply_request.texts[-1])
        names = {tool.name for tool in tools.ALL}
        sent = [
            t for t in ours.model.last_reply_request.body["tools"] if t["function"]["name"] in names
        ]

        nothing, bare = (new_host(scratch / name, installed=False) for name in ("nothing", "bare"))
        typical = sorted(blocks, key=len)[WARM_UP // 2]
        add_do_nothing(nothing, [t["function"] for t in sent], typical, embeds=options.vectors)
        hosts = {"bare": bare, "do-nothing": nothing, "Amber": ours}
        for host in (nothing, bare):
            stack.enter_context(host)
            for number, question in enumerate(questions[:WARM_UP]):
                ask(host, number % chats + 1, question)

        if chats > WARM_UP:
            print("Questions that are the first or second message of their conversation")
            new_chats = range(WARM_UP + 1, chats + 1)
            compare_replies(hosts, firsts[: 2 * len(new_chats)], new_chats)
        for title, texts in (("Questions", asked), ("Small talk", SMALL_TALK)):
            print(title)
            compare_replies(hosts, texts, range(1, chats + 1))
        for rate in CHATTER_RATES:
            chatter = [row[-1] for row in corpus.messages(rate * CHATTER_SECONDS, 1)]
            compare_chatter(ours, bare, chatter, rate)
        print(", ".join(f"{name}: {megabytes(host):.0f} MB" for name, host in hosts.items()))
        print(f"Amber adds {megabytes(ours) - megabytes(bare):.0f} MB to the bare host")
        print(f"Its {len(sent)} tools take {count_tokens(json.dumps(sent))} tokens as JSON")


if __name__ == "__main__":
    main()
