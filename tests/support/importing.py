"""Importing a file as an admin does."""

from datetime import datetime
from zoneinfo import ZoneInfo

from tools.fake_chat import ADMIN

ZONE = ZoneInfo("Asia/Shanghai")
AT = int(datetime(2026, 1, 13, 21, 5, 3, tzinfo=ZONE).timestamp())


async def imported(chat, name, content, options="--group g1", encoding="utf-8"):
    chat.path.with_name(name).write_bytes(content.encode(encoding))
    await chat.command(ADMIN, f"/mem import {name} {options} --yes", group="")
    await chat.settle()
    return chat.host.sent[-1][1]
