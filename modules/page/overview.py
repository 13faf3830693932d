"""Health, activity and background work."""

from collections import Counter

from ..admin import memories, replies
from ..admin.parts import Parts
from ..admin.wording import OUTCOMES
from ..core import jobs
from ..core.clock import Clock
from ..core.db import derived
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal, Words
from ..core.models.gateway import ModelError, OverBudget
from ..core.visibility import EVERYTHING, OWNER
from ..digest.digest import HISTORY_JOB, Estimate
from ..storage import alerts, doctor, probes, snapshots
from ..style.errors import diagnosis
from .lists import SQL

DAYS = 14


def days(db: Db, clock: Clock, chat: int | None = None) -> list[Row]:
    """Messages and tokens for each of the last days, today last."""
    spans = [
        (clock.day(clock.midnight(day)), clock.midnight(day), clock.midnight(day + 1))
        for day in range(1 - DAYS, 1)
    ]
    return SQL.days.rows(db, chat=chat, days=spans)


async def overview(parts: Parts, env: Env) -> Row:
    vectors, spent = parts.recall.vectors, await env.models.today()
    faults = await env.db.read(None, SQL.faults.rows)
    is_capped = any(alert.name == "cap" for alert in await alerts.current(env))
    return {
        "totals": await env.db.read(OWNER, SQL.totals.row),
        "days": await env.db.read(None, days, env.clock),
        "backlog": await env.db.read(EVERYTHING, memories.backlog),
        "waiting_chats": await env.db.read(EVERYTHING, SQL.waiting_chats.column),
        "learning_history": bool(await env.db.read(None, SQL.has_job.value, name=HISTORY_JOB)),
        "learning": parts.digest.enabled,
        "provider": env.settings.general.provider,
        "cap": env.settings.general.daily_tokens,
        "capped_until": env.clock.midnight(1) if is_capped else None,
        "spent": spent,
        "faults": [fault | {"cause": _cause(fault["error"])} for fault in faults],
        "findings": await _findings(parts),
        "backed_up_at": next((one.taken_at for one in snapshots.listed(env)), None),
        "unembedded": await env.db.run(vectors.pending) if vectors.enabled else None,
        "images": (await replies.image_report(env, EVERYTHING)).described_today,
    }


async def examine(parts: Parts, env: Env) -> list[doctor.Finding]:
    return await doctor.check_file(env) + await _findings(parts) + await probes.check_models(env)


def rebuild_index(db: Db) -> None:
    derived.rebuild(db)


def retry_now(db: Db) -> None:
    jobs.SQL.clear_waits.run(db)


def clear_faults(db: Db) -> None:
    SQL.clear_faults.run(db)


def held(db: Db, parts: Parts, env: Env) -> Estimate:
    env.db.look(db, EVERYTHING)
    return parts.digest.estimate_held(db)


def release_held(db: Db, parts: Parts, env: Env) -> None:
    env.db.look(db, EVERYTHING)
    parts.digest.release_held(db)


async def learn(parts: Parts, chat: int) -> Counter[str]:
    """One batch of a chat's waiting messages."""
    try:
        return await parts.digest.run_now(chat)
    except OverBudget:
        raise Refusal(
            "今天的 token 上限用完了，明天会继续。也可以在设置里调高上限。",
            "Today's token cap is reached. Learning goes on tomorrow, or once the cap is raised.",
        ) from None
    except ModelError as error:
        cause = _cause(str(error))
        raise Refusal(f"没学成：{cause.zh}。", f"Nothing was learned: {cause.en}") from error


async def dream(parts: Parts, chat: int | None = None) -> list[tuple[Words, int]]:
    """What changed."""
    report = await parts.dream.run_now(chat)
    if report.error:
        cause = _cause(str(report.error))
        raise Refusal(f"没有整理完：{cause.zh}。", f"The dream stopped short: {cause.en}")
    return [(words, report.tally[key]) for key, words in OUTCOMES.items() if report.tally[key]]


async def _findings(parts: Parts) -> list[doctor.Finding]:
    findings = await doctor.check_host(parts.env)
    findings += [doctor.Finding(False, *words) for words in await parts.chat_lists.unmatched()]
    if lost := parts.env.db.dropped:
        zh, en = f"数据库写不进去，丢了 {lost} 条消息", f"{lost} messages could not be written"
        findings.append(doctor.Finding(False, zh, en))
    return findings


def _cause(error: str) -> Words:
    unknown = "原因不明，详情见 AstrBot 日志" if error.isascii() else error
    return Words(diagnosis(error) or unknown, error)
