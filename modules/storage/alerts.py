"""Trouble that the owner has to hear of: told once in private, and shown until it is over."""

from dataclasses import dataclass

from ..core import jobs
from ..core.clock import DAY, HOUR
from ..core.db.queries import Db, Queries, Row
from ..core.env import Env
from ..core.language import Words
from . import snapshots

SQL = Queries("storage/alerts")
JOB = "alerts"
NEWS_LASTS = 3 * DAY  # after admins were told of something that happened once
MOST_DETAIL = 600
# How long a state must have lasted to be worth a message.
PATIENCE = {"learning": 3 * HOUR, "cap": 0, "backups": 2 * DAY, "erasing": 3 * HOUR}
FAULTS = {"learning": "digest", "backups": "snapshot", "erasing": "erasure"}  # the job behind each
HEADING = Words("琥珀（记忆插件）提醒：", "From Amber, the memory plugin:")
WORDS = {
    "learning": Words(
        "从 {since} 起一直没能整理聊天，新的内容记不住（消息仍在记录，之后会补上）。"
        "请发送 /记忆 体检，检查模型的密钥和余额，或者用 /记忆 模型 换一个。",
        "Learning has been failing since {since}. Messages are still logged, and will be caught up. "
        "Send /mem doctor, check the model's key and balance, or choose another with /mem model.",
    ),
    "cap": Words(
        "今天的 token 上限（或某个聊天的份额）用完了，学习暂停到明天，记录和回忆不受影响。"
        "用 /记忆 状态 看花在了哪里；需要的话在插件设置里调高每日上限。",
        "Today's token cap, or one chat's share of it, is used up. Learning waits until tomorrow; logging "
        "and recall go on. /mem stat shows where it went, and the plugin's settings raise the cap.",
    ),
    "backups": Words(
        "从 {since} 起没有新的每日备份。请检查磁盘空间，用 /记忆 备份 列表 找出可以删掉的，"
        "再发送 /记忆 备份 试一次。",
        "There has been no daily backup since {since}. Check the disk's free room, see what can go "
        "with /mem backup list, and try /mem backup.",
    ),
    "erasing": Words(
        "从 {since} 起，有删除请求没能在备份里完成。请检查磁盘空间，并关掉打开着备份的程序。",
        "Since {since} an erasure has not been able to reach the backups. Check the disk's free room, "
        "and close any program that has one open.",
    ),
    "shrunk": Words(
        "现在的数据比备份 {detail} 少得多，所以那份备份不会被自动清理。如果是误删，发送 "
        "/记忆 备份 恢复 {detail}；否则发送 /记忆 备份 删除 {detail}。",
        "The file holds far less than the backup {detail}, which is therefore not rotated out. If that "
        "is a mistake, send /mem backup restore {detail}; if not, /mem backup delete {detail}.",
    ),
    "restored": Words(
        "{since} 已按要求从备份 {detail} 恢复。要撤销，用 /记忆 备份 列表 找到“恢复前”的那一份再恢复。",
        "On {since} the backup {detail} was restored on request. To undo that, restore the one that "
        "/mem backup list shows as taken before a restore.",
    ),
    "recovered": Words(
        "{since} 发现数据库丢失或损坏，已自动从备份 {detail} 恢复，那之后的消息不在了。"
        "原文件（如果还在）留在 backups 文件夹里。请检查磁盘；/记忆 备份 列表 可以看到其他备份。",
        "On {since} the file was found lost or damaged, and the backup {detail} was restored. Later messages "
        "are gone. The bad file, if any, is in the backups folder. Check the disk; /mem backup list shows the others.",
    ),
    "repaired": Words(
        "{since} 发现数据库的索引损坏，已自动修复，消息和记忆都在。原文件留在 backups 文件夹里。请检查磁盘。",
        "On {since} the file's indexes were found damaged, and were repaired with no message or memory lost. "
        "The bad file is in the backups folder. Check the disk.",
    ),
    "started_afresh": Words(
        "{since} 发现数据库丢失，备份也都无法使用，只能从头开始。如果别处还有备份，"
        "放进 backups 文件夹后用 /记忆 备份 列表 找到并恢复。",
        "On {since} the file was found lost with no usable backup, so Amber began afresh. If you have one "
        "elsewhere, put it in the backups folder and restore it from /mem backup list.",
    ),
    "copy_deleted": Words(
        "这些备份或导出文件已损坏，又可能含有被删除的数据，所以删掉了：{detail}。建议发送 /记忆 备份 再备一份。",
        "These copies were damaged and may have held erased data, so they were deleted: {detail}. "
        "/mem backup makes a new one.",
    ),
    "copy_unreached": Words(
        "这些文件无法修改，里面可能还有已被删除的数据，请自行处理：{detail}",
        "These files could not be edited, and may still hold erased data. See to them yourself: {detail}",
    ),
}


@dataclass(frozen=True)
class Alert:
    name: str
    began_at: int
    words: Words  # what happened and what to do; it quotes no chat
    error: str  # the latest failure behind it, which may. For admins in private
    told: bool


def add(db: Db, name: str, detail: str, now: int) -> None:
    """Something that has happened once."""
    SQL.add.run(db, name=name, detail=detail, now=now)
    jobs.schedule(db, JOB, at=now)


def add_file(db: Db, name: str, file: str, now: int) -> None:
    """One more for an alert that lists files."""
    if file not in (earlier := SQL.detail.value(db, name=name) or ""):
        add(db, name, f"{file}, {earlier}"[:MOST_DETAIL] if earlier else file, now)


def note_shrunk(db: Db, fuller: list[snapshots.Snapshot], now: int) -> None:
    if fuller and not SQL.detail.value(db, name="shrunk"):
        add(db, "shrunk", fuller[0].id, now)


async def current(env: Env) -> list[Alert]:
    """As things stand now. It writes nothing, and so works on a full disk too."""
    now, states = env.clock.now(), await _states(env)
    stored = {row["name"]: row for row in await env.db.read(None, SQL.stored.rows)}
    faults = {row["name"]: row["error"] for row in await env.db.run(jobs.SQL.faults.rows)}
    alerts = []
    for name, template in WORDS.items():
        row = stored.get(name, {"began_at": now, "told_at": None, "detail": ""})
        began = min(row["began_at"], states.get(name, row["began_at"]))
        if name in PATIENCE:
            holds = name in states and now - began >= PATIENCE[name]
        else:
            holds = name in stored and not _is_over(env, row)
        if holds:
            values = {"since": f"{env.clock.local(began):%Y-%m-%d %H:%M}", "detail": row["detail"]}
            words = Words(template.zh.format(**values), template.en.format(**values))
            error = faults.get(FAULTS.get(name), "")
            alerts.append(Alert(name, began, words, error, told=bool(row["told_at"])))
    return alerts


async def review(env: Env) -> None:
    """Note what has begun and ended, and tell admins of whatever they have not heard."""
    states = await _states(env)
    stored = await env.db.read(None, SQL.stored.rows)
    over = [row["name"] for row in stored if row["name"] not in states and _is_over(env, row)]
    if states or over:
        await env.db.write(None, SQL.settle.run, states=states, over=over)
    if not (news := [alert for alert in await current(env) if not alert.told]):
        return
    lines = [env.say(*HEADING)]
    for alert in news:
        lines.append(env.say(*alert.words))
        if alert.error:
            lines.append(env.say(f"最近的错误：{alert.error}", f"Last error: {alert.error}"))
    if await env.host.tell_admins("\n".join(lines)):
        names = [alert.name for alert in news]
        await env.db.write(None, SQL.mark_told.run, names=names, now=env.clock.now())


async def tell_of_stop(env: Env, cause: Words) -> None:
    """With no file to note it in, this is said once and shown nowhere else."""
    advice = env.say(
        "没有找到可用的备份，记忆已暂停。把一份备份放进 backups 文件夹，或者把这个文件移走以从头开始，然后重载插件。",
        "No usable backup was found, so Amber has stopped. Put one in the backups folder, or move the "
        "file away to begin afresh, and then reload the plugin.",
    )
    await env.host.tell_admins("\n".join([env.say(*HEADING), env.say(*cause), advice]))


def _is_over(env: Env, row: Row) -> bool:
    if row["name"] in PATIENCE:
        return True  # unless it is among the present states
    if row["name"] == "shrunk":
        return row["detail"] not in {one.id for one in snapshots.listed(env, "daily")}
    # Where no admin can be reached, /mem stat is the only word that they get.
    heard_at = row["told_at"] or row["began_at"] + NEWS_LASTS
    return bool(env.clock.now() - heard_at >= NEWS_LASTS)


async def _states(env: Env) -> dict[str, int]:
    """What is amiss just now, and since when as far as that shows."""
    now, settings = env.clock.now(), env.settings
    failing = await env.db.read(None, SQL.failing_jobs.column)
    states = {name: now for name, job in FAULTS.items() if job in failing}
    if not settings.digest.enabled:
        states.pop("learning", None)
    if cap := settings.general.daily_tokens:
        spent = sum(row["tokens"] for row in await env.models.today())
        if spent >= cap or await env.db.read(None, SQL.waits_for_tokens.value, now=now):
            states["cap"] = now
    newest = next((one.taken_at for one in snapshots.listed(env, "daily")), None)
    if not settings.data.daily_snapshots:
        states.pop("backups", None)
    elif newest and "backups" in states:
        states["backups"] = min(newest, now)
    elif newest and now - newest > DAY + HOUR:  # a PC that was off is given time to take one
        states["backups"] = now
    return states
