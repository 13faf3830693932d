"""/mem import."""

import asyncio
import re
from dataclasses import fields

from .. import importing
from ..admin import wording
from ..core.language import Refusal, Words
from ..importing import runs
from ..importing.wording import TITLES
from .command import Call, Commands

COMMANDS = Commands()
_OPTIONS = Words(
    "选项：--group 群号，--user 私聊对象的ID，--bot 机器人的ID，--platform 平台ID，--encoding gb18030，--dates dmy|mdy",
    "Options: --group ID, --user ID (a private chat), --bot ID, --platform ID, --encoding NAME, --dates dmy|mdy",
)
_QUOTES = "\"'“”"


@COMMANDS.add(
    "mem import [plugin|file] [--group number] [--yes]",
    "导入其他插件的数据、聊天记录或琥珀的导出文件；不加 --yes 只预览",
    "import another plugin's data, chat history or an Amber export; without --yes, a preview",
    admin=True,
)
async def import_(call: Call) -> str:
    env, say = call.env, call.say
    if not call.caller.reach.everything:
        raise Refusal(
            "导入会涉及其他聊天的内容，请私聊我使用。",
            "An import shows what other chats hold. Use it in private.",
        )
    if not call.words:
        return await _overview(call)
    # A path may hold spaces, and phones turn two hyphens into a dash.
    source, *given = re.split(r"(?:^| )(?:--|—+)(?=[a-z])", " ".join(call.words))
    values = {
        name: value.strip(_QUOTES)
        for name, _, value in (re.sub("^(\\w+)=", "\\1 ", one).partition(" ") for one in given)
    }
    confirmed = values.pop("yes", None) == ""
    names = {field.name for field in fields(importing.Options)}
    if not source or values.keys() - names or not all(values.values()):
        raise Refusal(
            f"{call.misuse().words.zh}\n{_OPTIONS.zh}", f"{call.misuse().words.en}\n{_OPTIONS.en}"
        )
    source, options = source.strip(_QUOTES), importing.Options(**values)
    if confirmed:
        await runs.start(env, source, options, call.caller.message.session)
        return say(
            "开始导入，会先做一份备份。完成后我会告诉你，也可以用 /mem import 查看进度。",
            "Importing, after a snapshot. I will report when it is done; /mem import shows progress.",
        )
    report = await importing.preview(env, source, options)
    again = f"/mem import {' '.join(call.words)} --yes"
    ending = say(
        f"这只是预览。确认导入请发送：{again}", f"This is a preview. To import, send: {again}"
    )
    return "\n".join([importing.describe(env, report), *([ending] if report.found else [])])


async def _overview(call: Call) -> str:
    env, say = call.env, call.say
    lines = [
        say(
            f"发现 {wording.name(env, TITLES[name])} 的数据：/mem import {name}",
            f"Found data of {TITLES[name]}: /mem import {name}",
        )
        for name in await asyncio.to_thread(importing.found, env)
    ] or [say("没有发现其他记忆插件的数据。", "No other memory plugin's data was found.")]
    for run in (await runs.runs(env))[-5:]:
        waiting = say(
            f"正在导入 {run['done']} / {run['total']}",
            f"importing, {run['done']} of {run['total']}",
        )
        state = run["result"] or (waiting if run["total"] else say("正在读取", "being read"))
        lines.append(f"[{run['source']}] {state}")
    folder = env.db.path.parent
    how = say(
        f"导入文件：把它放进 {folder}，然后发送 /mem import 文件名",
        f"To import a file, put it in {folder} and send /mem import NAME",
    )
    return "\n".join([*lines, how, say(*_OPTIONS)])
