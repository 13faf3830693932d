"""Checking the file and its surroundings, and re-linking a platform."""

import asyncio
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import apsw

from ..core import jobs
from ..core.db import datafile, derived, tables
from ..core.db.database import UNAVAILABLE
from ..core.db.queries import Db, Queries, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.settings import all_options
from . import alerts, deletion, snapshots

SQL = Queries("storage/doctor")
# Plugins that do one of Amber's jobs, by a part of their names.
OVERLAPPING = ("personaflow", "stardust", "style_learner", "iris", "livingmemory", "mnemosyne")


class Finding(NamedTuple):
    ok: bool
    zh: str
    en: str


def report(env: Env, findings: list[Finding]) -> str:
    return "\n".join(f"{'✓' if ok else '✗'} {env.say(zh, en)}" for ok, zh, en in findings)


async def check_file(env: Env, *, details: bool = True) -> list[Finding]:
    """Without `details`, nothing is quoted that could have come from a chat."""
    try:
        async with snapshots.scratch(env) as copy:
            findings = await asyncio.to_thread(lambda: list(_check_copy(copy)))
    except Refusal as refusal:
        return [Finding(False, *refusal.words)]
    except UNAVAILABLE as error:
        return [Finding(False, f"无法检查数据库：{error}", f"The file cannot be checked: {error}")]
    for fault in await env.db.run(jobs.SQL.faults.rows):
        if fault["name"] in ("edit", "index", "snapshot", "erasure", "retention"):
            hidden = env.say("详情请私聊查看", "ask in private for details")
            when = f"{env.clock.local(fault['failed_at']):%Y-%m-%d %H:%M}"
            text = f"{when} {fault['error'] if details else hidden}"
            findings.append(Finding(False, f"最近出错：{text}", f"Last error: {text}"))
    if pending := len(await env.db.read(None, deletion.SQL.pending.rows)):
        zh, en = f"还有 {pending} 项删除在后台进行", f"{pending} erasures are being completed"
        findings.append(Finding(True, zh, en))
    if kept := snapshots.listed(env):
        when = f"{env.clock.local(kept[0].taken_at):%Y-%m-%d %H:%M}"
        zh = f"有 {len(kept)} 份备份，最新的是 {when}"
        findings.append(Finding(True, zh, f"{len(kept)} snapshots; the latest is from {when}"))
    return findings


def _check_copy(path: Path) -> Iterator[Finding]:
    with closing(apsw.Connection(str(path))) as db, closing(datafile.blank()) as blank:
        missing = dict(SQL.objects.tuples(blank)).keys() - dict(SQL.objects.tuples(db)).keys()
        if names := ", ".join(sorted(name for name in missing if not _is_of_search(name))):
            yield Finding(False, f"数据库里缺少：{names}", f"The file lacks: {names}")
        damage = list(filter(_is_of_search, missing))
        try:
            damage += [fault for fault in SQL.integrity.column(db) if fault != "ok"]
            if not damage:
                gaps, orphans = SQL.index_gaps.value(db), "; ".join(SQL.orphans.column(db))
        except (apsw.CorruptError, apsw.SQLError) as error:
            damage.append(str(error))
    if damage:
        yield _damaged(damage)
        return
    yield Finding(True, "数据库完整", "The file is sound")
    if gaps:
        zh = f"索引有 {gaps} 处对不上，用 /记忆 体检 重建"
        yield Finding(False, zh, f"The index is wrong in {gaps} places: /mem doctor rebuild")
    else:
        yield Finding(True, "索引一致", "The index matches")
    if orphans:
        yield Finding(
            False, f"有些行指向不存在的行（{orphans}）", f"Rows name missing rows ({orphans})"
        )


def _damaged(faults: list[str]) -> Finding:
    if other := "; ".join(fault for fault in faults if not _is_of_search(fault)):
        return Finding(
            False,
            f"数据库有损坏，用 /记忆 备份 恢复（{other}）",
            f"The file is damaged: /mem backup restore ({other})",
        )
    return Finding(
        False,
        "搜索用的索引坏了。用 /记忆 体检 重建，聊天记录和记忆不会丢",
        "The search index is damaged. /mem doctor rebuild mends it, and loses no message or memory",
    )


def _is_of_search(words: str) -> bool:
    """Whether SQLite's words are about the keyword index, which can be made again."""
    return derived.TERMS in words or "fts5" in words.lower()


async def check_host(env: Env) -> list[Finding]:
    findings = [
        *_check_providers(env),
        *(Finding(False, *p) for p in env.setting_problems.values()),
        *overlaps(env),
        *(Finding(False, *alert.words) for alert in await alerts.current(env)),
        *(Finding(True, *limit) for limit in env.host.limits()),
    ]
    configured = env.host.platforms()
    for name in await env.db.read(None, SQL.chat_platforms.column):
        if name not in configured:
            fix = f"{name} <{' | '.join(configured)}>"
            ways = "，或 ".join(f"/记忆 体检 改名 {name} {new}" for new in configured or ["新名字"])
            zh = f"AstrBot 里已经没有平台 {name}。如果是改了名，请发送 {ways}"
            findings.append(
                Finding(
                    False,
                    zh,
                    f"AstrBot has no platform {name}. If renamed: /mem doctor relink {fix}",
                )
            )
    return findings


def overlaps(env: Env) -> Iterator[Finding]:
    if names := ", ".join(
        n for n in env.host.plugins() if any(o in n.lower() for o in OVERLAPPING)
    ):
        zh = f"这些插件和琥珀功能重叠，会重复注入、重复花费，建议停用：{names}"
        yield Finding(False, zh, f"These plugins overlap with Amber; disable: {names}")


def chosen_providers(env: Env) -> dict[str, tuple[str, str]]:
    """Each one's kind and id, by the setting that names it."""
    return {
        f"{group}.{name}": ("embedding" if "embedding" in name else "chat", value)
        for group, values in vars(env.settings).items()
        for name, value in vars(values).items()
        if name.endswith("provider") and value
    }


def _check_providers(env: Env) -> Iterator[Finding]:
    offered = {(provider.kind, provider.id) for provider in env.host.providers()}
    chosen = chosen_providers(env)
    unknown = {path: one[1] for path, one in chosen.items() if one not in offered}
    if unknown:
        zh = "、".join(
            f"{name}（{all_options()[path].title.zh}）" for path, name in unknown.items()
        )
        en = ", ".join(f"{path} = {name}" for path, name in unknown.items())
        yield Finding(False, f"找不到设置里的模型：{zh}", f"No such provider: {en}")
    elif all(kind != "chat" for kind, _ in offered):
        yield Finding(False, "还没有对话模型，无法学习", "There is no chat provider to learn with")
    else:
        yield Finding(True, "设置里的模型都在", "The chosen providers exist")
    if (error := env.db.vectors_error) and env.settings.recall.embedding_provider:
        yield Finding(False, f"向量扩展无法加载：{error}", f"sqlite-vec did not load: {error}")


async def relink(env: Env, old: str, new: str) -> None:
    """Give a platform's chats and people its new name, merging with those that have it already."""
    if old == new or old not in await env.db.read(None, deletion.SQL.platforms.column):
        raise Refusal(
            f"没有平台 {old} 的记录可以迁移。", f"Nothing is recorded under {old} to move."
        )
    await snapshots.take(env, "relink")
    while await env.db.write(None, _relink_some, old, new):
        pass


def _relink_some(db: Db, old: str, new: str) -> bool:
    if twin := SQL.twins.row(db, old=old, new=new):
        _merge_some(db, twin, new)
    else:
        SQL.rename_platform.run(db, old=old, new=new)
    return bool(twin)


def _merge_some(db: Db, twin: Row, new: str) -> None:
    """The newer rows move, being fewer. Where only one row can stay, the older does."""
    is_chat = twin["item"] == "chat"
    move = SQL.move_chat_messages if is_chat else SQL.move_person_messages
    if len(move.column(db, **twin, limit=deletion.BATCH)) == deletion.BATCH:
        return
    for table in datafile.blueprint().values():
        for column in table.naming(twin["item"]):
            table.query(tables.SQL.repoint, column=column).run(
                db, old=twin["merged"], new=twin["kept"]
            )
    (SQL.absorb_chat if is_chat else SQL.absorb_person).run(db, **twin, new=new)
