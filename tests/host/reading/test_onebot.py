"""Amber's own calls to the QQ client, through the real aiocqhttp."""

import asyncio
import json
from types import SimpleNamespace as Stub

import pytest
from aiocqhttp import CQHttp
from aiocqhttp.api_impl import ResultStore

from modules.core.ports import Incoming
from modules.host import history
from modules.host.hooks import StandIns
from modules.host.onebot import OneBot

ACCOUNT, GROUP = "10000", "100"


@pytest.fixture
def calls():
    return asyncio.Queue()


@pytest.fixture
def bot(calls):
    bot = CQHttp()
    bot._wsr_api_clients[ACCOUNT] = Stub(send=calls.put)
    return bot


def answer(call, **data):
    """As aiocqhttp handles the frame. It closes the socket if this raises."""
    ResultStore.add({"status": "ok", "retcode": 0, "data": data, "echo": call["echo"]})


async def open_a_forward(adapter):
    message = Stub(raw_message={"message": [{"type": "forward", "data": {"id": "f1"}}]})
    event = Stub(bot=adapter.bot, get_self_id=lambda: ACCOUNT, message_obj=message)
    await OneBot(StandIns()).open_forwards(event)


async def read_history(adapter):
    config = {"content_safety": {"baidu_aip": {"enable": False}}}
    context = Stub(get_config=lambda _: config, get_platform_inst=lambda _: adapter)
    group = Incoming("qq", GROUP, "", name="", text="", sent_at=0)
    await history.of_group(context, group, limit=10, since=0)


async def speak(adapter):
    with OneBot(StandIns()).collecting(adapter, ACCOUNT):
        await adapter.bot.send_group_msg(group_id=int(GROUP), message="早")


@pytest.mark.parametrize("work", [open_a_forward, read_history, speak])
async def test_an_answer_that_comes_as_amber_gives_up_leaves_the_bot_connected(bot, calls, work):
    adapter = Stub(bot=bot, get_client=lambda: bot, meta=lambda: Stub(name="aiocqhttp"))
    working = asyncio.create_task(work(adapter))
    call = json.loads(await calls.get())

    working.cancel()  # as a deadline or a reload does
    answer(call)

    await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})
    assert working.cancelled()
    assert call["echo"]["seq"] not in ResultStore._futures


@pytest.mark.parametrize("turns", range(10))
async def test_no_message_overtakes_one_that_waits_for_the_groups_name(bot, calls, turns):
    raw = Stub(raw_message={"group_id": GROUP})
    event = Stub(bot=bot, get_self_id=lambda: ACCOUNT, message_obj=raw)
    onebot, taken_in = OneBot(StandIns()), []

    async def take_in(text):
        message = Incoming("qq", GROUP, "1", name="", text=text, sent_at=0)
        taken_in.append((text, await onebot.group_name(event, message)))

    first = asyncio.create_task(take_in("先"))
    answer(json.loads(await calls.get()), group_name="爬山群")
    for _ in range(turns):
        await asyncio.sleep(0)
    await take_in("后")
    await first
    assert taken_in == [("先", "爬山群"), ("后", "爬山群")]
    assert calls.empty()
