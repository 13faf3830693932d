"""/mem import."""

import re
from dataclasses import fields

from .. import importing
from ..admin import wording
from ..core.language import Refusal, Words
from ..importing import from_host, runs
from ..importing.formats import TITLES
from .command import Call, Commands

COMMANDS = Commands()
_OPTIONS = Words(
    "选项：--group 群号或群名，--user 私聊对象的ID，--bot 机器人的ID，"
    "--platform 平台ID，--encoding big5，--dates dmy|mdy|ymd，--limit 条数，--erased yes（连已删除的也导入）",
    "Options: --group ID or name, --user ID (a private chat), --bot ID, "
    "--platform ID, --encoding NAME, --dates dmy|mdy|ymd, --limit N, "
    "--erased yes (to bring back what was erased)",
)
_SOURCES = {
    "qq": from_host.QQ,
    "群历史": from_host.QQ,
    "本群": from_host.QQ,
    "对话": from_host.ASTRBOT,
}
_QUOTES = "\"'“”"


@COMMANDS.add(
    "mem import [plugin|file] [--group number] [--yes]",
    "导入 AstrBot 的旧对话（astrbot）、QQ 群历史（qq）、聊天记录文件、其他插件的数据或琥珀的导出；不加“确认”只预览",
    "import AstrBot's conversations (astrbot), a QQ group's history (qq), a file or a plugin's data; "
    "without --yes, a preview",
    admin=True,
)
async def import_(call: Call) -> str:
    env, say = call.env, call.say
    if not call.words and call.caller.reach.everything:
        return await _overview(call)
    # A path may hold spaces, and phones turn two hyphens into a dash.
    source, *given = re.split(r"(?:^| )(?:--|—+)(?=[a-z])", " ".join(call.words))
    source = _SOURCES.get(source.lower(), source)
    values = {
        name: value.strip(_QUOTES)
        for name, _, value in (re.sub("^(\\w+)=", "\\1 ", one).partition(" ") for one in given)
    }
    confirmed = values.pop("yes", None) == ""
    if not call.caller.reach.everything:
        message = call.caller.message
        if source != from_host.QQ or values.pop("group", "") not in ("", message.group):
            raise Refusal(
                "导入会涉及其他聊天的内容，请私聊我使用。在群里只能导入本群的历史：/记忆 导入 qq",
                "An import shows what other chats hold. Use it in private. In a group, only /mem import qq works.",
            )
        values |= {"group": message.group, "platform": message.platform}
    names = {field.name for field in fields(importing.Options)}
    if not source or values.keys() - names or not all(values.values()):
        raise Refusal(
            f"{call.misuse().words.zh}\n{_OPTIONS.zh}", f"{call.misuse().words.en}\n{_OPTIONS.en}"
        )
    source, options = source.strip(_QUOTES), importing.Options(**values)
    if confirmed:
        await runs.start(env, source, options, call.caller.message.session)
        return say(
            "开始导入，会先做一份备份。完成后我会告诉你，也可以用 /记忆 导入 查看进度。",
            "Importing, after a snapshot. I will report when it is done; /mem import shows progress.",
        )
    report = await importing.preview(env, source, options)
    again = " ".join(call.words)
    ending = say(
        f"这只是预览。确定的话，请发送 /记忆 导入 {again} 确认",
        f"This is a preview. To import, send: /mem import {again} --yes",
    )
    return "\n".join(
        [importing.describe(env, report), *([ending] if report.found or report.settings else [])]
    )


async def _overview(call: Call) -> str:
    env, say = call.env, call.say
    lines = [
        say(
            f"发现 {wording.name(env, TITLES[name])} 的数据：/记忆 导入 {name}",
            f"Found data of {TITLES[name]}: /mem import {name}",
        )
        for name in await importing.found(env)
    ] or [say("没有发现其他记忆插件的数据。", "No other memory plugin's data was found.")]
    if "aiocqhttp" in env.host.platforms().values():
        lines.append(
            say(
                f"读取一个 QQ 群最近的 {from_host.USUAL_MESSAGES} 条消息：/记忆 导入 qq --group 群号",
                f"To read a QQ group's latest {from_host.USUAL_MESSAGES} messages: /mem import qq --group ID",
            )
        )
    for run in (await runs.runs(env))[-5:]:
        waiting = say(
            f"正在导入 {run['done']} / {run['total']}",
            f"importing, {run['done']} of {run['total']}",
        )
        state = run["result"] or (waiting if run["total"] else say("正在读取", "being read"))
        lines.append(f"[{run['source']}] {state}")
    folder = env.db.path.parent
    how = say(
        f"导入文件：把它放进 {folder}，然后发送 /记忆 导入 文件名",
        f"To import a file, put it in {folder} and send /mem import NAME",
    )
    return "\n".join([*lines, how, say(*_OPTIONS)])
