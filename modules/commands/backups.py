"""Commands that take, list, restore and delete snapshots."""

from pathlib import Path

from ..admin import wording
from ..storage import restoring, snapshots
from ..storage.snapshots import Snapshot
from .command import Call, Commands
from .erasure import read_flags

COMMANDS = Commands()
PAGE = 15


def shown(path: Path) -> str:
    """From AstrBot's data folder on, so that a group does not learn the server's layout."""
    return f"{'/'.join(path.parts[-4:])} ({_megabytes(path.stat().st_size)})"


def _megabytes(size: int) -> str:
    return f"{size / 2**20:.1f} MB"


def _line(call: Call, snapshot: Snapshot) -> str:
    when, reason = wording.when(call.env, snapshot.taken_at), call.say(*snapshot.why)
    return f"{when} · {reason} · {_megabytes(snapshot.size)}"


def _chosen(call: Call) -> tuple[Snapshot, bool]:
    """The snapshot that is named, and whether the command is confirmed."""
    flags, words = read_flags(call, "--yes")
    if len(words) != 1:
        raise call.misuse()
    return snapshots.find(call.env, words[0]), bool(flags)


@COMMANDS.add("mem backup", "立即备份数据库", "take a snapshot now", admin=True)
async def backup(call: Call) -> str:
    if call.words:
        raise call.misuse()
    path = shown(await snapshots.take(call.env, "manual"))
    manual = snapshots.listed(call.env, "manual")
    size = _megabytes(sum(one.size for one in manual))
    return call.say(
        f"已备份到 {path}\n手动备份不会自动删除，现有 {len(manual)} 份，共 {size}。/记忆 备份 列表 可以查看。",
        f"Saved {path}\nManual backups stay until you delete them: {len(manual)} now, {size}. See /mem backup list.",
    )


@COMMANDS.add("mem backup list [page]", "列出备份", "list the backups", admin=True)
async def list_backups(call: Call) -> str:
    if not (every := snapshots.listed(call.env)):
        return call.say(
            "还没有备份。发送 /记忆 备份 立即备一份。", "No backups yet. /mem backup takes one."
        )
    pages = (len(every) + PAGE - 1) // PAGE
    page = call.number(default=1, most=pages)
    first, size = (page - 1) * PAGE, _megabytes(sum(one.size for one in every))
    lines = [
        call.say(
            f"{len(every)} 份备份，共 {size}（第 {page}/{pages} 页）",
            f"Backups: {len(every)}, {size} in all (page {page} of {pages})",
        )
    ]
    for place, snapshot in enumerate(every[first : first + PAGE], first + 1):
        lines.append(f"{place}. {_line(call, snapshot)}")
    lines.append(
        call.say(
            "/记忆 备份 恢复 编号，或 /记忆 备份 删除 编号",
            "/mem backup restore <id>, or /mem backup delete <id>",
        )
    )
    return "\n".join(lines)


@COMMANDS.add(
    "mem backup restore <id> [--yes]", "从一份备份恢复", "go back to a backup", admin=True
)
async def restore(call: Call) -> str:
    snapshot, confirmed = _chosen(call)
    line = _line(call, snapshot)
    if not confirmed:
        return call.say(
            f"这会让所有聊天的记忆回到这份备份：{line}\n现在的数据会先另存一份，所以可以撤销。"
            f"已经删除、撤回、忘掉的内容不会回来，停止记录的人也不受影响。\n"
            f"确定的话，请发送 /记忆 备份 恢复 {snapshot.id} 确认",
            f"This takes every chat's memory back to: {line}\nThe present data is kept first, so it can be "
            f"undone. Erasures, retractions, forgetting and opt-outs still hold.\n"
            f"To go on, send /mem backup restore {snapshot.id} --yes",
        )
    kept = await restoring.restore(call.env, snapshot)
    call.env.db.later(call.parts.resume)
    answer = call.say(
        f"已恢复到：{line}\n搜索索引正在后台重建，完成之前回忆会不全。",
        f"Restored: {line}\nRecall is incomplete until the index has been rebuilt in the background.",
    )
    if kept and kept.reason == "restore":
        answer += call.say(
            f"\n要撤销，请发送 /记忆 备份 恢复 {kept.id} 确认",
            f"\nTo undo it, send /mem backup restore {kept.id} --yes",
        )
    return answer


@COMMANDS.add("mem backup delete <id> [--yes]", "删除一份备份", "delete a backup", admin=True)
async def delete(call: Call) -> str:
    snapshot, confirmed = _chosen(call)
    line = _line(call, snapshot)
    if not confirmed:
        return call.say(
            f"这会永久删除备份：{line}\n确定的话，请发送 /记忆 备份 删除 {snapshot.id} 确认",
            f"This deletes for good: {line}\nTo go on, send /mem backup delete {snapshot.id} --yes",
        )
    await snapshots.delete(call.env, snapshot)
    return call.say(f"已删除备份：{line}", f"Deleted the backup: {line}")
