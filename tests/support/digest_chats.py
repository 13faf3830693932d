"""Plays the chats in fixtures/digest/.

A line is `name: text`, or `id=name: text`. `name>: text | reply` addresses the bot. `@time` sets
the clock, and `=json` digests what came before with that answer.
"""

import asyncio
from contextlib import suppress
from pathlib import Path

from modules.core.language import Refusal
from modules.core.models.gateway import ModelError

FOLDER = Path(__file__).parents[1] / "fixtures" / "digest"


async def play(chat, name):
    for line in (FOLDER / f"{name}.chat.txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            chat.clock.set(line[1:])
        elif line.startswith("="):
            await digest(chat, line[1:])
        else:
            who, _, text = line.partition(": ")
            user, *names = who.removesuffix(">").split("=")
            nickname = names[0] if names else user
            if who.endswith(">"):
                await chat.ask(user, *text.split(" | "), name=nickname)
            else:
                chat.say(user, text, name=nickname)


async def digest(chat, answer, **fields):
    """Digest what is waiting, with the model giving this answer. Returns the command's reply."""
    chat.host.answers.append(answer)
    return await chat.command("admin", "/mem digest", **fields)


async def go_quiet(chat):
    """Let half an hour pass, and have every chat digested without waiting for the night."""
    await chat.settle()
    await chat.settle(minutes=31)
    for (chat_id,) in chat.sql("SELECT DISTINCT chat_id FROM message WHERE digest = 'waiting'"):
        with suppress(Refusal, ModelError):
            while await chat.app.parts.digest.run_now(chat_id):
                pass
    await chat.settle()


async def overnight(chat):
    """Let the clock run, an hour at a time, until six the next morning."""
    await chat.settle()
    await chat.settle(hours=1)
    while chat.clock.local().hour != 6:
        await chat.settle(hours=1)


def episode(lines, text, **more):
    return {"lines": lines, "text": text, **more}


def fact(about, text, *lines, **more):
    return {"about": about, "text": text, "lines": lines, **more}


def field(about, name, value, *lines, **more):
    return {"about": about, "field": name, "value": value, "lines": lines, **more}


def current(chat):
    query = "SELECT text FROM memory WHERE ended_at IS NULL AND archived_at IS NULL ORDER BY id"
    return [text for (text,) in chat.sql(query)]


def digests(chat):
    return [call for call in chat.host.calls if "<chat>" in call.prompt]


def states(chat):
    return dict(chat.sql("SELECT digest, count(*) FROM message GROUP BY 1"))


async def hang(chat, answer):
    """Start a digest whose answer waits for the returned event."""
    asked, release = asyncio.Event(), asyncio.Event()

    async def model(call):
        asked.set()
        await release.wait()
        return answer

    chat.host.model = model
    await chat.app.catch_up()
    chat.clock.set("2026-03-05 03:00")
    await chat.app.tick()
    await asyncio.wait_for(asked.wait(), 60)
    chat.host.model = lambda call: {}
    return release
