"""Catching up: the wordings that are recognised, the topics that reach a recap, and its CPU time."""

import argparse
import asyncio
import json
from collections import Counter
from datetime import datetime
from pathlib import Path

from modules.core.names import Names
from modules.core.text.tokens import count_tokens
from modules.core.visibility import Viewer
from modules.recall.recap.requests import read_request

from ..data import Json, read_sets
from ..recall.replay import Player, Recorded, empty_chat, is_complete, message_rows, read_recording
from . import days, speed

ANSWERS = days.HERE / "answers"
MEMBERS = ("老周", "小王", "阿杰", "小鹿", "阿明", "Sam", "Alex")


async def wordings(name: str, *, show: bool) -> None:
    rows = [
        line.split("\t") for line in (days.HERE / f"{name}.tsv").read_text("utf-8").splitlines()
    ]
    async with empty_chat() as chat:
        for member in MEMBERS:
            chat.say(member, "hello")
        await chat.app.catch_up()
        names = await chat.env.db.read(Viewer(1), Names)
        read = [read_request(text, 1, names, chat.clock.local()) for _, text in rows]
    tally: Counter[str] = Counter()
    for (label, text), request in zip(rows, read, strict=True):
        kind, group = request.kind if request else "none", "alike" if label == "none" else "asks"
        tally[group] += 1
        tally[f"{group} right"] += kind == label
        if show and kind != label:
            print(f"  {label} read as {kind}: {text}")
    taken = tally["alike"] - tally["alike right"]
    print(
        f"{name}: {tally['asks right']}/{tally['asks']} recognised, {taken}/{tally['alike']} look-alikes taken"
    )


async def recap(
    talk: Json, recording: list[Recorded], *, monthly: bool = False, show: bool = False
) -> Counter[str]:
    """What replies are given when a newcomer asks about the whole talk, or about each month of it."""
    lines, tally = talk["messages"], Counter[str]()
    async with empty_chat(
        digest={"enabled": bool(recording)}, context={"recent_messages": 0}
    ) as chat:
        player = Player(chat, talk)
        for call in recording:
            await player.learn(call)
        await player.say(len(lines))
        by_row = dict(zip(message_rows(chat), lines, strict=True))
        months = sorted(
            {datetime.fromisoformat(line["time"]).strftime("%Y年%m月") for line in lines}
        )
        reached = set()
        for span in months if monthly else [f"最近{len(lines)}条"]:
            given = await chat.ask("visitor", f"总结一下{span}")
            tally["tokens"] += count_tokens(given.recalled)
            if show:
                print(given.recalled)
            await chat.app.catch_up()
            detail = chat.sql("SELECT detail FROM last_recall ORDER BY id DESC LIMIT 1")[0][0]
            for item, item_id, *_ in json.loads(detail)["given"]:
                rows, text = [item_id], by_row.get(item_id, {}).get("text", "")
                if item == "memory":
                    query = "SELECT message_id FROM evidence WHERE item = 'memory' AND item_id = ?"
                    rows = [row for (row,) in chat.sql(query, item_id)]
                    text = chat.sql("SELECT text FROM memory WHERE id = ?", item_id)[0][0]
                cited = [by_row[row] for row in rows]
                reached |= {
                    line["topic"] for line in cited if line.get("tells") and "topic" in line
                }
                if all(line.get("filler") for line in cited):
                    tally["filler"] += _tokens_of(text, given.recalled)
    topics = {line["topic"] for line in lines if "topic" in line}
    if show:
        print("Missed:", sorted(topics - reached))
    return tally + Counter(topics=len(topics), reached=len(reached))


def _tokens_of(text: str, block: str) -> int:
    """Of the whole line that shows a text, with its time and names."""
    shown = (line for line in block.splitlines() if " ".join(text.split())[:12] in line)
    return count_tokens(next(shown, text))


def say(name: str, tallies: list[Counter[str]]) -> None:
    total = sum(tallies, Counter[str]())
    print(
        f"{name}: {total['reached']}/{total['topics']} topics ({total['reached'] / total['topics']:.0%}), "
        f"filler {total['filler'] / total['tokens']:.1%}"
    )


def recorded(set_name: str, number: int, talk: Json) -> list[Recorded]:
    calls = read_recording(ANSWERS / f"{set_name}-{number}.jsonl")
    return calls if is_complete(calls, talk) else []


async def topics(options: argparse.Namespace) -> None:
    for number, name in enumerate(days.DAYS):
        if name[-1] not in options.sets:
            continue
        for label, repeats in (("", True), (", no sentence repeated", False)):
            talks = [days.day(name, seed, repeats=repeats) for seed in range(options.seeds)]
            say(name + label, [await recap(talk, [], show=options.show) for talk in talks])
        if calls := recorded("days", number, days.day(name)):
            say(f"{name}, with learning", [await recap(days.day(name), calls, show=options.show)])


async def public(folder: Path, *, show: bool) -> None:
    sets = read_sets(folder)
    for label, quotes in (("irc", True), ("irc, reply links hidden", False)):
        talks = [days.by_replies(talk, quotes=quotes) for talk in sets["irc"]]
        say(label, [await recap(talk, [], show=show) for talk in talks])
    team = days.by_sittings(sets["teamchat"][0])
    say("teamchat, by month", [await recap(days.with_filler(team, 5), [], monthly=True, show=show)])
    say("teamchat, at once", [await recap(days.with_filler(team, 5), [])])
    if calls := recorded("teamchat", 0, team):
        say("teamchat, by month, with learning", [await recap(team, calls, monthly=True)])
        say("teamchat, at once, with learning", [await recap(team, calls)])


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ("wordings", "topics", "public", "speed")
    parser.add_argument("parts", nargs="*", choices=parts, help="by default, the first two")
    parser.add_argument("--data", type=Path, help="a folder with irc.jsonl and teamchat.jsonl")
    parser.add_argument("--sets", default="abcd", help="the letters of the files to use")
    parser.add_argument("--seeds", type=int, default=3, help="ways of scattering each day")
    parser.add_argument("--lines", type=int, default=300_000, help="of the group that is timed")
    parser.add_argument("--keep", type=Path, help="a folder that keeps that group between runs")
    parser.add_argument("--show", action="store_true", help="print recaps and misread wordings")
    parser.add_argument("--export", type=Path, help="only write days.jsonl there, for bench record")
    options = parser.parse_args()
    if options.export:
        talks = (json.dumps(days.day(name), ensure_ascii=False) + "\n" for name in days.DAYS)
        (options.export / "days.jsonl").write_text("".join(talks), "utf-8")
        return
    if "public" in options.parts and not options.data:
        parser.error("public needs --data")
    for part in options.parts or parts[:2]:
        if part == "wordings":
            for path in sorted(days.HERE.glob(f"wordings_[{options.sets}].tsv")):
                await wordings(path.stem, show=options.show)
        elif part == "topics":
            await topics(options)
        elif part == "public":
            await public(options.data, show=options.show)
        else:
            await speed.measure(options.lines, options.keep)


if __name__ == "__main__":
    asyncio.run(main())
