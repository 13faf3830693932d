"""What Amber does by itself between messages. Its own ticker runs here, a hundred times as fast."""

import asyncio

import pytest

from modules import app
from modules.core import jobs


@pytest.fixture
async def ticking(chat, monkeypatch):
    monkeypatch.setattr(app, "TICK_SECONDS", 0.008)
    monkeypatch.setattr(app, "IDLE_SECONDS", 3600)
    await chat.settle()
    chat.app.start()
    return chat


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


async def test_a_line_is_committed_and_then_found_before_it_is_worth_indexing(ticking):
    for text in ("a wombat", "a quokka bit me"):
        message = ticking.say("lin", text)
        await until(lambda: not ticking.env.db.buffered)
    assert ticking.sql("SELECT count(*) FROM dirty") == [(1,)]

    await ticking.app.caller(message)  # as each command and tool does
    assert ticking.sql("SELECT count(*) FROM entry_terms('quokka')") == [(1,)]


async def test_a_job_that_any_write_schedules_is_started_with_no_further_message(ticking):
    ran = asyncio.Event()

    async def job(_):
        ran.set()

    ticking.env.jobs.register("errand", job)
    await until(lambda: not ticking.env.db.buffered)
    await ticking.env.db.write(None, jobs.schedule, "errand", at=ticking.clock.now())
    await until(ran.is_set)


async def test_a_hand_edit_is_indexed_while_nobody_speaks(chat, monkeypatch):
    monkeypatch.setattr(app, "TICK_SECONDS", 0.008)
    monkeypatch.setattr(app, "IDLE_SECONDS", 0.05)
    chat.say("lin", "a wombat")
    await chat.settle()
    chat.clock.advance(minutes=1)
    chat.sql("UPDATE message SET text = 'a numbat'")
    chat.app.start()
    await until(lambda: chat.sql("SELECT 1 FROM entry_terms('numbat')"))
