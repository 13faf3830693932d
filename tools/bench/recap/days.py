"""Conversations whose lines are labelled with their topic, or as filler.

To a message of the recall benchmark they add "topic", "tells" and "filler".
"""

import random
import re
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from ..data import Json

HERE = Path(__file__).parent
DAYS = ("day_a", "day_b")
MIDNIGHT = datetime(2025, 11, 10)
LINES = 3000
AMID_TOPICS, IN_BURSTS = 0.5, 0.25  # shares of the filler; the rest falls anywhere
QUOTING = 0.03  # the share of filler that quotes one of the lines before it
LONG_FILLER = 7  # characters
SITTING = timedelta(hours=3)
LEAST_LINES = 5  # of a topic in a public set
_LINE = re.compile(r"(\*?)(.+?)(?: >(\d+))?: (.*)")


def filler_pool(name: str) -> list[str]:
    return (HERE / f"{name}.txt").read_text("utf-8").partition("# filler\n")[2].splitlines()


def day(name: str, seed: int = 0, *, repeats: bool = True) -> Json:
    """Without `repeats`, each sentence of filler is said once, so that repetition cannot betray it."""
    rng = random.Random(seed)
    script = (HERE / f"{name}.txt").read_text("utf-8").partition("# filler\n")[0]
    topics = [
        _topic(block, number, rng)
        for number, block in enumerate(script.split("\n\n"))
        if block.strip()
    ]
    lines = [line for topic in topics for line in topic]
    speakers = sorted({line["speaker"] for line in lines})
    pool = [text for text in filler_pool(name) if text]
    once = [] if repeats else [text for text in pool if len(text) >= LONG_FILLER]
    pool = [text for text in pool if text not in once]
    first, last = lines[0]["at"], max(line["at"] for line in lines)
    bursts = [rng.uniform(first, last) for _ in range(12)]
    for number in range(LINES - len(lines)):
        where, topic = rng.random(), rng.choice(topics)
        if where < AMID_TOPICS:
            at = rng.uniform(topic[0]["at"], topic[-1]["at"] + 120)
        elif where < AMID_TOPICS + IN_BURSTS:
            at = rng.choice(bursts) + rng.uniform(0, 300)
        else:
            at = rng.uniform(first, last)
        text = once.pop() if once else rng.choice(pool)
        lines.append(
            {
                "id": f"f{number}",
                "speaker": rng.choice(speakers),
                "at": at,
                "text": text,
                "filler": True,
            }
        )
    lines.sort(key=lambda line: line["at"])
    for number, line in enumerate(lines):
        if line.get("filler") and number and rng.random() < QUOTING:
            line["reply_to"] = [rng.choice(lines[max(number - 10, 0) : number])["id"]]
        line["time"] = (MIDNIGHT + timedelta(seconds=int(line.pop("at")))).isoformat()
    return {"id": name, "lang": "zh", "messages": lines, "questions": []}


def _topic(block: str, number: int, rng: random.Random) -> list[Json]:
    heading, *said = block.strip().splitlines()
    hour, minute = map(int, heading.split()[1].split(":"))
    at, lines = hour * 3600.0 + minute * 60, []
    for position, text in enumerate(said, 1):
        if not (found := _LINE.fullmatch(text)):
            raise ValueError(f"not a line of a day: {text}")
        star, speaker, quoted, words = found.groups()
        lines.append(
            {
                "id": f"{number}.{position}",
                "speaker": speaker,
                "at": at,
                "text": words,
                "reply_to": [f"{number}.{quoted}"] if quoted else [],
                "topic": number,
                "tells": bool(star),
            }
        )
        at += rng.uniform(10, 90)
    return lines


def by_replies(talk: Json, *, quotes: bool) -> Json:
    """A topic is a tree of reply links. Filler is a line of up to three words, or outside any tree."""
    root: dict[str, str] = {}
    for line in talk["messages"]:
        parents = [root[parent] for parent in line.get("reply_to") or [] if parent in root]
        root[line["id"]] = parents[0] if parents else line["id"]
    sizes = Counter(root.values())
    labelled = [line for line in talk["messages"] if "reply_to" in line]
    messages = []
    for line in labelled:
        words, size = len(line["text"].split()), sizes[root[line["id"]]]
        labels = {"filler": words <= 3 or size == 1, "tells": words >= 6}
        if size >= LEAST_LINES:
            labels["topic"] = root[line["id"]]
        messages.append(line | labels | ({} if quotes else {"reply_to": []}))
    return talk | {"messages": messages}


def by_sittings(talk: Json) -> Json:
    """A topic is a run of lines with no long pause. The set has no filler of its own to label."""
    messages, topic, before = [], 0, datetime.min
    for line in talk["messages"]:
        at = datetime.fromisoformat(line["time"])
        topic += at - before > SITTING
        messages.append(line | {"topic": topic, "tells": len(line["text"]) >= 12})
        before = at
    sizes = Counter(line["topic"] for line in messages)
    for line in messages:
        if sizes[line["topic"]] < LEAST_LINES:
            del line["topic"]
    return talk | {"messages": messages}


def with_filler(talk: Json, each: int) -> Json:
    """With so many lines of filler after each of its own."""
    rng, pool, messages = random.Random(0), filler_pool(DAYS[0]), []
    speakers = sorted({line["speaker"] for line in talk["messages"]})
    for line in talk["messages"]:
        messages.append(line)
        for number in range(each):
            said = {"speaker": rng.choice(speakers), "text": rng.choice(pool), "filler": True}
            messages.append(said | {"id": f"{line['id']}f{number}", "time": line["time"]})
    return talk | {"messages": messages}
