"""Commands that show what is remembered."""

import re

from ...core.chats import Names
from ...core.queries import Db
from ...core.text import clip
from ...memory import log
from ...memory.recall import Ask, Found
from ...memory.transcript import by_day, message_line
from . import wording
from .command import Call, Commands

COMMANDS = Commands()
SHOWN = 10


def _scored(call: Call, found: list[Found]) -> list[str]:
    day = call.env.clock.day
    return [
        f"{one.score:.0%} {day(one.said_at)} {f'#{one.id} ' * (one.item == 'memory')}"
        + clip(wording.line(call.env, one.line), 120)
        for one in found
    ]


@COMMANDS.add("mem recent [n]", "这里最近的消息", "the latest messages here")
async def recent(call: Call) -> str:
    def read(db: Db) -> list[str]:
        names, rows = Names(db), log.latest(db, call.caller.chat_id, call.number(SHOWN, 50))
        lines = ((r["sent_at"], wording.line(call.env, message_line(r, names, 100))) for r in rows)
        dated = by_day(lines, call.env.clock, times=True)
        return [re.sub(r"^(\[[\d-]+) \w+", r"\1", line) for line in dated]  # less English weekdays

    lines = await call.env.db.read(call.caller.viewer, read)
    return "\n".join(lines) or call.say("这里还没有记录。", "Nothing is logged here yet.")


@COMMANDS.add("mem search <words>", "搜索聊天记录和记忆", "search messages and memories")
async def search(call: Call) -> str:
    if not call.words:
        raise call.misuse()
    ask = Ask(" ".join(call.words), 4000, gated=False)
    recalled = await call.parts.recall.search(call.caller.reach, ask)
    return "\n".join(_scored(call, recalled.found[:SHOWN])) or call.say(
        "没有找到。", "Nothing found."
    )


@COMMANDS.add("mem why [n]", "上一次回复想起了什么", "what the last reply was given")
async def why(call: Call) -> str:
    caller = call.caller
    if not (last := await call.env.db.read(caller.viewer, call.parts.recall.last, caller.chat_id)):
        return call.say("这里还没有回复过。", "There has been no reply here yet.")
    detail, found = last
    when, relevance = wording.when(call.env, detail["replied_at"]), f"{detail['relevance']:.0%}"
    added = (f"{wording.name(call.env, name)} {size}" for name, size in detail["sizes"].items())
    sizes = call.say("，", ", ").join(added) or "0"
    head = call.say(
        f"{when} 的回复：相关度 {relevance}，想起 {len(found)} 条。附加的 token：{sizes}",
        f"Reply of {when}: relevance {relevance}, {len(found)} recalled. Tokens added: {sizes}",
    )
    return "\n".join([head, *_scored(call, found[: call.number(SHOWN, 200)])])
