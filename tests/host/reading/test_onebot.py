"""QQ's answer to a call that Amber has stopped waiting for must not end the bot's connection.

aiocqhttp closes the socket when handling a frame raises, and `answer` is how it handles this one.
"""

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


def answer(call):
    ResultStore.add({"status": "ok", "retcode": 0, "data": {}, "echo": call["echo"]})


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
async def test_an_answer_that_comes_as_amber_gives_up_is_taken(work):
    bot, calls = CQHttp(), asyncio.Queue()
    bot._wsr_api_clients[ACCOUNT] = Stub(send=calls.put)
    adapter = Stub(bot=bot, get_client=lambda: bot, meta=lambda: Stub(name="aiocqhttp"))
    working = asyncio.create_task(work(adapter))
    call = json.loads(await calls.get())

    working.cancel()  # as a deadline or a reload does
    answer(call)

    await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})
    assert working.cancelled()
    assert call["echo"]["seq"] not in ResultStore._futures
