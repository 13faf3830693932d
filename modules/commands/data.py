"""Commands that export, check and repair the file."""

from ..core.db import derived
from ..core.language import Refusal
from ..storage import doctor, probes
from ..storage.deletion import Scope
from ..storage.export import writer
from .backups import shown
from .command import Call, Commands
from .erasure import read_scope

COMMANDS = Commands()


@COMMANDS.add(
    "mem export [@user|--group|--all]",
    "导出一个人、这个聊天或全部数据（默认）",
    "export a person, this chat or, by default, everything",
    admin=True,
)
async def export(call: Call) -> str:
    path, counts = await writer.export(call.env, await read_scope(call) or Scope())
    rows = counts.total()
    return call.say(f"已导出 {rows} 行到 {shown(path)}", f"Exported {rows} rows to {shown(path)}")


@COMMANDS.add(
    "mem doctor",
    "检查数据库、索引、模型和插件冲突",
    "check the file, providers and plugins",
    admin=True,
)
async def check(call: Call) -> str:
    if call.words:
        raise call.misuse()
    env, details = call.env, call.caller.reach.everything
    findings = await doctor.check_file(env, details=details) + await doctor.check_host(env)
    findings += await probes.check_models(env, call.caller.message.session, details=details)
    if details:
        unmatched = await call.parts.chat_lists.unmatched()
        findings += [doctor.Finding(False, *words) for words in unmatched]
    return doctor.report(env, findings)


@COMMANDS.add("mem doctor rebuild", "重建搜索索引", "rebuild the search index", admin=True)
async def rebuild(call: Call) -> str:
    await call.env.db.write(None, derived.rebuild)
    return call.say(
        "正在后台重建索引，完成之前回忆会不全。",
        "The index is being rebuilt. Recall is incomplete until it is done.",
    )


@COMMANDS.add(
    "mem doctor relink <old> <new>",
    "平台改名后接回原来的记忆",
    "reconnect the memory of a renamed platform",
    admin=True,
)
async def relink(call: Call) -> str:
    # A platform's name may have spaces in it.
    text, platforms = " ".join(call.words), call.env.host.platforms()
    if not (new := max((p for p in platforms if text.endswith(f" {p}")), key=len, default="")):
        names = ", ".join(platforms)
        raise Refusal(
            f"用法：{call.usage}。新名字须是 AstrBot 现有的平台：{names}",
            f"Usage: {call.usage}. The new name is one of AstrBot's platforms: {names}",
        )
    old = text.removesuffix(f" {new}")
    if old in platforms:
        raise Refusal(
            f"平台 {old} 还在使用，不能并入别的平台。", f"The platform {old} is still in use."
        )
    await doctor.relink(call.env, old, new)
    return call.say(f"已把 {old} 的记忆接到 {new}。", f"The memory of {old} now belongs to {new}.")
