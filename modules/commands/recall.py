"""Commands that show what is remembered."""

from ..admin import search_results, wording
from ..core import log
from ..core.db.queries import Db
from ..core.names import Names
from ..core.text.quoting import clip
from ..core.transcript import by_day, message_line
from ..recall.recall import Ask, Found
from .command import Call, Commands

COMMANDS = Commands()
SHOWN = 10
NEAR_MISSES = 3


def _dated(call: Call, one: Found) -> str:
    number = f"#{one.id} " if one.item == "memory" else ""
    return f"{call.env.clock.day(one.said_at)} {number}{clip(one.line, 120)}"


def _scored(call: Call, one: Found) -> str:
    return f"{one.score:.0%} {_dated(call, one)}"


@COMMANDS.add("mem recent [n]", "这里最近的消息", "the latest messages here")
async def recent(call: Call) -> str:
    def read(db: Db) -> list[str]:
        names, rows = Names(db), log.latest(db, call.caller.chat_id, call.number(SHOWN, 50))
        lines = ((r["sent_at"], message_line(r, names, 100, call.language)) for r in rows)
        return by_day(lines, call.env.clock, times=True, language=call.language)

    lines = await call.env.db.read(call.caller.viewer, read)
    return "\n".join(lines) or call.say("这里还没有记录。", "Nothing is logged here yet.")


@COMMANDS.add("mem search <words>", "搜索聊天记录和记忆", "search messages and memories")
async def search(call: Call) -> str:
    if not call.words:
        raise call.misuse()
    ask = Ask(" ".join(call.words), 4000, gated=False, language=call.language)
    recalled = await call.parts.recall.search(call.caller.reach, ask)
    return search_results.listed(call.env, recalled, lambda one: _dated(call, one), SHOWN)


@COMMANDS.add("mem why [n]", "上一次回复想起了什么", "what the last reply was given")
async def why(call: Call) -> str:
    caller = call.caller
    if not (
        last := await call.env.db.read(
            caller.viewer, call.parts.recall.last, caller.chat_id, call.language
        )
    ):
        return call.say("这里还没有回复过。", "There has been no reply here yet.")
    detail, found = last
    when, relevance = wording.when(call.env, detail["replied_at"]), f"{detail['relevance']:.0%}"
    added = (f"{wording.name(call.env, name)} {size}" for name, size in detail["sizes"].items())
    sizes = call.say("，", ", ").join(added) or "0"
    head = call.say(
        f"{when} 的回复：相关度 {relevance}，想起 {len(found)} 条。附加的 token：{sizes}",
        f"Reply of {when}: relevance {relevance}, {len(found)} recalled. Tokens added: {sizes}",
    )
    lines = [head, *(_scored(call, one) for one in found[: call.number(SHOWN, 200)])]
    for one, reason in detail["missed"][:NEAR_MISSES]:
        cause, line = wording.MISSES[reason], _scored(call, one)
        lines.append(call.say(f"没给（{cause.zh}）：{line}", f"Not given ({cause.en}): {line}"))
    return "\n".join(lines)
