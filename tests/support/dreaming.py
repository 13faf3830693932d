"""Laying out memories for the dream, and reading what it made of them."""

import re
from pathlib import Path

from modules.dream.sheet import INTRODUCTION

CASES = Path(__file__).parents[1] / "fixtures" / "dream"
SEEN = 63  # by every stage


def dream_calls(chat):
    return [call for call in chat.host.calls if call.system.startswith(INTRODUCTION)]


def answer_with(chat, answer):
    """`answer` is given a function from a note's text to its number."""

    def model(call):
        if not call.system.startswith(INTRODUCTION):
            return {}
        return answer(lambda text: int(re.search(rf"^(\d+).* {text}$", call.prompt, re.M)[1]))

    chat.host.model = model


async def remember(chat, subject, text, speaker=..., group="g1", **columns):
    """A memory with a message as its evidence. Its subject said it, unless `speaker` says who."""
    speaker = subject if speaker is ... else speaker
    for person in {subject, speaker} - {None}:
        chat.say(person, "嗯", group=group)
    message = chat.say(speaker or subject or "someone", f"… {text}", group=group)
    await chat.app.catch_up()
    ((message_id, chat_id),) = chat.sql(
        "SELECT id, chat_id FROM message WHERE external_id = ?", message.external_id
    )
    people = dict(chat.sql("SELECT external_id, id FROM person"))
    row = {
        "chat_id": chat_id,
        "persona": message.persona,
        "text": text,
        "subject_id": people.get(subject),
        "speaker_id": people.get(speaker),
        "said_at": message.sent_at,
        "source": "digest",
        "confidence": 0.8,
        "cues": "…",
    } | columns
    marks = ", ".join("?" * len(row))
    ((memory,),) = chat.sql(
        f"INSERT INTO memory ({', '.join(row)}) VALUES ({marks}) RETURNING id", *row.values()
    )
    chat.sql(
        "INSERT INTO evidence (item, item_id, message_id) VALUES ('memory', ?, ?)",
        memory,
        message_id,
    )
    chat.sql("UPDATE message SET digest = 'done'")
    return memory


async def lay_out(chat, case):
    """A fixture's memories, as what is expected of each by its id."""
    expected = {}
    for line in (CASES / f"{case}.txt").read_text("utf-8").splitlines():
        number, day, kind, subject, speaker, text, outcomes = (p.strip() for p in line.split("|"))
        chat.clock.set(f"2026-{day} 12:{int(number.rstrip('*')):02}")
        subject, speaker = (None if name == "-" else name for name in (subject, speaker))
        seen = 0 if number.endswith("*") else SEEN
        memory = await remember(chat, subject, text, speaker, kind=kind, dreamed=seen)
        expected[memory] = [outcome for outcome in outcomes.split(", ") if outcome]
    chat.clock.set("2026-03-04 03:00")
    return expected


def grade(chat, expected):
    """The outcomes that are right, wrong and missed, each as (text, outcome)."""
    right, wrong, missed = [], [], []
    for memory, wanted in expected.items():
        ((text, ended, merged, premise),) = chat.sql(
            "SELECT text, ended_at, archived_at AND replaced_by AND ended_at IS NULL,"
            " id IN (SELECT memory_id FROM premise) FROM memory WHERE id = ?",
            memory,
        )
        got = [
            name for name, it in [("ended", ended), ("merged", merged), ("premise", premise)] if it
        ]
        links = chat.sql(
            "SELECT s.name || ' ' || t.name FROM edge JOIN node s ON s.id = source_id"
            " JOIN node t ON t.id = target_id JOIN evidence e ON e.item = 'edge' AND e.item_id = edge.id"
            " JOIN message m ON m.id = e.message_id WHERE m.text = ?",
            f"… {text}",
        )
        got += [f"link {ends}" for (ends,) in links]
        for outcome in got:
            (right if any(_meets(outcome, w) for w in wanted) else wrong).append((text, outcome))
        missed += [(text, w) for w in wanted if w[0] != "?" and not any(_meets(o, w) for o in got)]
    return right, wrong, missed


def _meets(outcome, wanted):
    return all(word in outcome for word in wanted.lstrip("?").split())
