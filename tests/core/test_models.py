"""The gateway to models, and the jobs that retry through it."""

import asyncio
from itertools import islice

import pytest

from modules.core import jobs
from modules.core.models.gateway import Filtered, ModelError, OverBudget, TooMuch
from modules.core.ports import Refused


def ask(chat, prompt="hello", purpose="test", **more):
    return chat.env.models.ask(purpose, system="", prompt=prompt, session="s", **more)


def schedule(chat, name="work", key=0):
    chat.env.db.later(jobs.schedule, name, key, at=chat.clock.now())


async def test_a_purposes_provider_comes_before_the_general_one_and_the_chats(chat):
    await ask(chat)
    await chat.restart(general={"provider": "general"})
    await ask(chat)
    await ask(chat, provider="own")
    assert [call.provider for call in chat.host.calls] == ["", "general", "own"]


async def test_the_ledger_counts_by_purpose_and_by_local_day(chat):
    chat.clock.set("2026-03-04 23:59")
    chat.host.answers += ["one", RuntimeError("503"), "two"]
    await ask(chat, purpose="a")
    with pytest.raises(ModelError):
        await ask(chat, purpose="a")
    await ask(chat, purpose="b")
    await chat.restart()
    spent = sorted(tuple(row.values()) for row in await chat.env.models.today())
    assert spent == [("a", 2, 1, 2), ("b", 1, 0, 2)]

    chat.clock.advance(minutes=1)
    assert await chat.env.models.today() == []


async def test_calls_made_together_cannot_pass_the_cap(chat):
    await chat.restart(general={"daily_tokens": 250})
    chat.host.model = lambda call: asyncio.Event().wait()
    calls = [asyncio.create_task(ask(chat, " word" * 100)) for _ in range(6)]
    for call in islice(asyncio.as_completed(calls, timeout=60), 4):
        with pytest.raises(OverBudget):
            await call
    for call in calls:
        call.cancel()
    await asyncio.gather(*calls, return_exceptions=True)
    assert len(chat.host.calls) == 2


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (RuntimeError("Content Exists Risk"), Filtered),
        (RuntimeError("输入包含敏感内容"), Filtered),
        (RuntimeError("429 rate limit"), ModelError),
        (RuntimeError("The model output failed Gemini platform safety checks."), Filtered),
        (RuntimeError("The model output violates Gemini platform policy."), Filtered),
        (RuntimeError("no usable output. stop_reason=refusal"), Filtered),
        (Refused("anything"), Filtered),
        (RuntimeError("400 model names are case-sensitive"), ModelError),
        (RuntimeError("400 invalid field safety_settings"), ModelError),
        (RuntimeError("403 账号审核中"), ModelError),
        (RuntimeError("ConnectTimeout"), ModelError),
        (RuntimeError("Request timed out."), TooMuch),
        (" \n", ModelError),
    ],
)
async def test_failures_are_told_apart(chat, answer, kind):
    chat.host.answers.append(answer)
    with pytest.raises(ModelError) as caught:
        await ask(chat)
    assert type(caught.value) is kind


async def test_a_call_that_hangs_is_given_up(chat):
    chat.host.model = lambda call: asyncio.Event().wait()
    with pytest.raises(ModelError, match="no answer within"):
        await ask(chat, seconds=0.01)


async def test_a_failing_job_backs_off_without_holding_up_other_keys(chat):
    began, runs = chat.clock.now(), {1: [], 2: []}

    async def work(key):
        runs[key].append(chat.clock.now() - began)
        if key == 1 and len(runs[1]) < 4:
            raise ModelError("down")

    chat.env.jobs.register("work", work)
    schedule(chat, key=1)
    schedule(chat, key=2)
    await chat.settle()
    for _ in range(20):
        await chat.settle(seconds=30)
    assert runs == {1: [0, 30, 90, 210], 2: [0]}
    assert chat.sql("SELECT name, error FROM fault") == [("work", "down")]


async def test_a_request_made_while_a_job_runs_is_not_lost(chat):
    runs = []

    async def work(key):
        runs.append(key)
        if len(runs) == 1:
            schedule(chat)

    chat.env.jobs.register("work", work)
    schedule(chat)
    await chat.settle()
    assert len(runs) == 2 and not chat.sql("SELECT * FROM job WHERE name = 'work'")
