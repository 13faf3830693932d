"""The command that runs the dream."""

from ..admin.wording import OUTCOMES
from ..core.models.gateway import OverBudget
from .command import Call, Commands

COMMANDS = Commands()


@COMMANDS.add(
    "mem dream",
    "现在就整理记忆（私聊里整理所有聊天）",
    "tidy memories now (in private: every chat's)",
    admin=True,
)
async def dream(call: Call) -> str:
    say = call.say
    report = await call.parts.dream.run_now(call.caller.reach.chat_id)
    tally = report.tally
    lines = [f"· {say(*words)}: {tally[key]}" for key, words in OUTCOMES.items() if tally[key]]
    if isinstance(report.error, OverBudget):
        head = say(
            "今天的 token 已用完，没有整理完。",
            "The dream stopped short: today's tokens are spent.",
        )
    elif report.error:
        head = say(
            "模型出错，没有整理完。管理员私聊发送 /记忆 状态 可以看到原因。",
            "The dream stopped short: the model failed. /mem stat in private shows why.",
        )
    elif lines:
        head = say("梦境整理完成。", "The dream is done.")
    else:
        head = say(
            "梦境整理完成，没有需要改动的记忆。", "The dream is done; nothing needed changing."
        )
    if report.unfinished:
        lines.append(say("还有一些记忆留到下一次。", "Some memories are left for the next dream."))
    return "\n".join([head, *lines])
