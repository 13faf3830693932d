"""A scripted model for style, and ways to have a chat say things."""

import re
from pathlib import Path

from tests.support.digest_chats import go_quiet

FIXTURES = Path(__file__).parents[1] / "fixtures" / "style"


def proposing(*items):
    """A digest's answer. Items are written `situation → style → emotion` or `term = meaning`."""
    expressions = [item.split(" → ") for item in items if " → " in item]
    jargon = [item.split(" =") for item in items if " =" in item]
    return {
        "expressions": [
            dict(zip(("situation", "style", "emotion"), one, strict=False)) for one in expressions
        ],
        "jargon": [{"term": term, "meaning": meaning} for term, meaning in jargon],
    }


def purpose(call):
    marks = {'"verdicts"': "check", '"picks"': "selection", "You keep a chat bot's": "digest"}
    marks |= {'"expressions"': "learn", '"jargon"': "learn"}
    return next((name for mark, name in marks.items() if mark in call.system), "other")


def script(chat, **answers):
    """An answer for each purpose; a function is given the call."""

    def model(call):
        answer = answers.get(purpose(call), {})
        return answer(call) if callable(answer) else answer

    chat.host.model = model


def calls(chat, name):
    return [call for call in chat.host.calls if purpose(call) == name]


async def digest(chat, lines, **where):
    """Say `speaker: text` lines and enough filler, then let the chat fall quiet."""
    chat.clock.advance(hours=2)
    for line in lines:
        speaker, text = line.split(": ", 1)
        if speaker == "bot":
            chat.app.finish(chat.say("bo", "在吗", **where), text)
        else:
            chat.say(speaker, text, **where)
    for number in range(30 - len(lines)):
        chat.say("bo" if where.get("group") == "" else "filler", f"zzz {number}", **where)
    await go_quiet(chat)


async def teach(chat, *items, check=None, **where):
    """Have three members use each item, and the model notice."""
    phrases = [item.split(" → ")[1] if " → " in item else item.split(" =")[0] for item in items]
    script(chat, digest=proposing(*items), check=check or {})
    speakers = ["bo"] if where.get("group") == "" else ["lin", "bo", "mei"]
    await digest(chat, [f"{who}: {' '.join(phrases)}" for who in speakers], **where)


def learned(chat):
    query = """SELECT style FROM expression WHERE review <> 'rejected'
               UNION SELECT term FROM jargon WHERE review <> 'rejected' """
    return {phrase for (phrase,) in chat.sql(query)}


def labels(text):
    return re.findall(r"^[ej]\d+", text, re.MULTILINE)


def written_chat(name):
    return (FIXTURES / f"{name}.chat.txt").read_text("utf-8").splitlines()
