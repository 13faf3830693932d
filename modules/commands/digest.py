"""Commands that run the digest, and show how far it has come."""

from ..admin import memories, wording
from ..core import log
from ..core.jobs import note_fault
from ..core.language import Refusal, Words
from ..core.models.gateway import ModelError, OverBudget
from ..core.visibility import Viewer
from ..digest.digest import JOB
from .command import Call, Commands

COMMANDS = Commands()
STUCK = {
    "held": Words(
        "导入的或刷屏的，未整理（/记忆 整理 积压）",
        "Imported or flooded, not digested (/mem digest held)",
    ),
    "failed": Words("反复整理失败（/记忆 整理 积压）", "Kept failing (/mem digest held)"),
    "filtered": Words(
        "被模型的内容审核拒绝，已搁置", "Set aside after a content filter refused them"
    ),
}


@COMMANDS.add("mem digest", "立刻整理这里的一批消息", "digest a batch here now", admin=True)
async def digest(call: Call) -> str:
    env = call.env
    try:
        tally = await call.parts.digest.run_now(call.caller.chat_id)
    except OverBudget:
        raise Refusal(
            "今天的 token 已用完，明天会接着整理。",
            "Today's tokens are spent; learning goes on tomorrow.",
        ) from None
    except ModelError as error:
        env.db.later(note_fault, JOB, env.clock.now(), error)
        raise Refusal(
            "模型没有给出可用的回答。消息都还在，稍后会自动重试；管理员私聊发送 /记忆 状态 可以看到原因。",
            "The model gave no usable answer. Nothing is lost, and it will be tried again; "
            "/mem stat in private shows an admin why.",
        ) from None
    done, kept, dropped = tally["done"], tally["kept"], tally["dropped"]
    head = call.say(
        f"整理了 {done} 条消息，记下 {kept} 项，另有 {dropped} 项没有采纳。",
        f"Digested {done} messages: {kept} items kept, {dropped} dropped.",
    )
    return "\n".join([head, *await backlog_lines(call, call.caller.viewer)])


@COMMANDS.add(
    "mem digest held [--yes]",
    "估算并整理导入的历史和失败的消息",
    "estimate, then digest, imported history and failed messages",
    admin=True,
)
async def held(call: Call) -> str:
    if call.words not in ([], ["--yes"]):
        raise call.misuse()
    caller, parts = call.caller, call.parts
    viewer = Viewer(caller.chat_id, alone=True) if caller.message.group else caller.reach
    cost = await call.env.db.read(viewer, parts.digest.estimate_held)
    if not cost.messages:
        return call.say(
            "没有等着整理的导入记录或失败消息。", "No imported or failed messages are waiting."
        )
    estimate = call.say(
        f"{cost.messages} 条消息，大约需要 {cost.calls} 次调用、{cost.tokens} 个输入 token。",
        f"{cost.messages} messages need about {cost.calls} calls and {cost.tokens} input tokens. ",
    )
    if not call.words:
        return estimate + call.say(
            "确定的话，请发送 /记忆 整理 积压 确认", "To go ahead, send /mem digest held --yes."
        )
    await call.env.db.write(viewer, parts.digest.release_held)
    return estimate + call.say(
        "已在后台开始；每天的 token 用到一半时会暂停到第二天。",
        "It has begun, and pauses each day once half of the token cap is spent.",
    )


@COMMANDS.add("iris_mem l1 stats", "消息记录与整理进度", "the log, and the digest's progress")
async def log_stats(call: Call) -> str:
    env, reach = call.env, call.caller.reach
    messages = await env.db.read(reach, log.SQL.counts.value)
    lines = [call.say(f"消息 {messages} 条", f"{messages} messages")]
    return "\n".join([*lines, *await backlog_lines(call, reach, totals=True)])


@COMMANDS.add("iris_mem l2 stats", "各类长期记忆的数量", "memories by kind")
async def memory_stats(call: Call) -> str:
    counts = await call.env.db.read(call.caller.reach, memories.counts, call.env.clock.now())
    return "\n".join(
        call.say(f"{words.zh}：{counts.get(kind, 0)}", f"{words.en}: {counts.get(kind, 0)}")
        for kind, words in (wording.KINDS | wording.STATES).items()
        if kind != "current"
    )


async def backlog_lines(call: Call, viewer: Viewer, *, totals: bool = False) -> list[str]:
    say, found = call.say, await call.env.db.read(viewer, memories.backlog)
    off = "" if call.parts.digest.enabled else say("（自动整理已关闭）", " (learning is off)")
    lines = [
        say(f"待整理：{found['waiting']} 条", f"Waiting to be digested: {found['waiting']}") + off
    ]
    for state, words in STUCK.items():
        if found[state]:
            lines.append(say(f"{words.zh}：{found[state]} 条", f"{words.en}: {found[state]}"))
    if totals and found["batches"]:
        batches, kept, dropped = found["batches"], found["kept"], found["dropped"]
        when = wording.when(call.env, found["digested_at"])
        lines.append(
            say(
                f"已整理 {batches} 批（最近一次 {when}），记下 {kept} 项，另有 {dropped} 项没有采纳",
                f"{batches} batches digested (latest {when}): {kept} items kept, {dropped} dropped",
            )
        )
    return lines
