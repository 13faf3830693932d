"""Replays chats through the gate on a simulated clock: what it costs, and what it lets through."""

import argparse
import asyncio
import itertools
import json
import random
import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from modules.core.clock import Clock
from modules.proactive.decision import INSTRUCTIONS

from ..fake_chat import ADMIN, FakeChat, ModelCall

CONFIG = {"proactive": {"mute_period": ""}, "digest": {"enabled": False}}
TUNED = slice(0, None, 2)  # the conversations of irc.jsonl that the weights were chosen on
HELD_OUT = slice(1, None, 2)
SPEAKING = (0, 0.2, 1)  # shares of decisions in which the scripted model speaks


@dataclass
class Replay:
    heard: list[dict] = field(default_factory=list)
    passed: set[str] = field(default_factory=set)  # ids of messages that a call was made for
    calls: int = 0


def spread(messages: list[dict], clock: Clock) -> list[float]:
    """Each message's time. Those stamped alike are spaced over their minute, and none goes back."""
    times: list[float] = []
    for stamp, alike in itertools.groupby(message["time"] for message in messages):
        start, count = datetime.fromisoformat(stamp).replace(tzinfo=clock.zone), len(list(alike))
        times += [start.timestamp() + 60 * number / count for number in range(count)]
    return list(itertools.accumulate(times, max))


def name_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"@?(?<!\w){re.escape(name)}(?!\w)[:,;>\s]*", re.IGNORECASE)


async def replay(messages: list[dict], willingness: str, speaking: float, bot: str = "") -> Replay:
    """`bot` stands in for the bot. The gate is never shown a reply label or a mention list."""
    result, chance = Replay(), random.Random(0)
    candidate = None
    with tempfile.TemporaryDirectory() as folder:
        async with FakeChat(Path(folder), **CONFIG) as chat:

            def model(call: ModelCall) -> dict:
                if call.system != INSTRUCTIONS:
                    return {}
                result.calls += 1
                result.passed.add(candidate[0])
                speaks = chance.random() < speaking
                return {"action": "speak" if speaks else "none", "message": f"r{chance.random()}"}

            async def run_until(time: float) -> None:
                nonlocal candidate
                await chat.app.catch_up()
                query = "SELECT external_id, due_at FROM candidate JOIN message ON id = message_id"
                candidate = next(iter(chat.sql(query)), None)
                if candidate and candidate[1] <= time:
                    chat.clock.seconds = max(chat.clock.seconds, candidate[1])
                    await chat.settle()

            chat.host.model = model
            times = spread(messages, chat.clock)
            chat.clock.seconds = times[0]
            await chat.command(ADMIN, "/iris_reply enable")
            await chat.command(ADMIN, f"/iris_reply willingness {willingness}")
            said = {}
            for line, time in zip(messages, times, strict=True):
                # The stand-in's line would not exist without a decision, so a pending one is made.
                await run_until(float("inf") if line["speaker"] == bot else time)
                chat.clock.seconds = max(chat.clock.seconds, time)
                if line["speaker"] == bot:
                    parent = next((said[p] for p in line.get("reply_to", ()) if p in said), None)
                    nobody = chat.message(ADMIN, "", external_id=None)
                    chat.app.finish(parent or nobody, line["text"])
                    continue
                text = name_pattern(bot).sub("", line["text"]) if bot else line["text"]
                said[line["id"]] = chat.say(
                    line["speaker"], text, external_id=line["id"], sent_at=chat.clock.now()
                )
                chat.clock.advance(seconds=-1)
                result.heard.append(line)
            await run_until(float("inf"))
    return result


def labelled(messages: list[dict]) -> list[dict]:
    return [message for message in messages if "reply_to" in message]


async def judge(messages: list[dict], rank: int) -> Counter[str]:
    """The participant who answered others most often (or next most, by `rank`) is the bot."""
    author = {message["id"]: message["speaker"] for message in messages}
    answers = [
        (message["speaker"], parent)
        for message in labelled(messages)
        for parent in message["reply_to"]
        if author[parent] != message["speaker"]
    ]
    bot = Counter(speaker for speaker, _ in answers).most_common()[rank][0]
    answered = {parent for speaker, parent in answers if speaker == bot}
    run = await replay(messages, "medium", 0, bot)
    others = {name.lower() for name in author.values()} - {bot.lower()}
    addressed = {
        line["id"]
        for line in run.heard
        if re.split(r"[:,;>\s]", line["text"].lower().lstrip("@"))[0]
        in others - {line["speaker"].lower()}
    }
    replies = {
        line["id"]
        for line in labelled(run.heard)
        if {author[parent] for parent in line["reply_to"]} - {bot, line["speaker"]}
    }
    counts = Counter(heard=len(run.heard), calls=run.calls)
    for name, ids in {"answered": answered, "addressed": addressed, "replies": replies}.items():
        counts[name] = len(ids)
        counts[f"{name} passed"] = len(ids & run.passed)
        # Every nth message, averaged over where the count starts.
        counts[f"{name} counted"] = len(ids) * run.calls / len(run.heard)
    return counts


def report(title: str, counts: Counter[str]) -> None:
    rate = 1000 * counts["calls"] / counts["heard"]
    print(f"{title}: {counts['calls']} calls, {rate:.1f} per 1,000 messages")
    for name, about in {
        "answered": "really answered by the stand-in",
        "addressed": "opening with someone else's name",
        "replies": "labelled as replies to someone else",
    }.items():
        total, passed, counted = (counts[name + kind] for kind in ("", " passed", " counted"))
        print(
            f"  {about}: {passed} of {total} pass ({passed / total:.1%}); "
            f"counting gate {counted:.1f} (x{passed / counted:.2f})"
        )


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds irc.jsonl and teamchat.jsonl")
    parser.add_argument("--willingness", default="medium", help="for the count of calls")
    parser.add_argument("--tuning", action="store_true", help="leave the held-out chats unseen")
    arguments = parser.parse_args()
    chats = {
        name: [
            json.loads(line)["messages"]
            for line in (arguments.folder / f"{name}.jsonl").read_text("utf-8").splitlines()
        ]
        for name in ("irc", "teamchat")
    }
    halves = {"tuned on": chats["irc"][TUNED], "held out": chats["irc"][HELD_OUT]}
    if arguments.tuning:
        chats["irc"] = halves["tuned on"]
        del halves["held out"]
    for name, speaking in itertools.product(chats, SPEAKING):
        runs = [await replay(one, arguments.willingness, speaking) for one in chats[name]]
        rate = 1000 * sum(run.calls for run in runs) / sum(len(run.heard) for run in runs)
        print(
            f"{name}, the model speaking in {speaking:.0%} of decisions: {rate:.1f} calls per 1,000"
        )
    for title, half in halves.items():
        counts = [await judge(one, rank) for one in half for rank in (0, 1)]
        report(f"irc, {title}", sum(counts, Counter()))


if __name__ == "__main__":
    asyncio.run(main())
