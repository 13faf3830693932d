"""Health, background work and settings."""

from dataclasses import fields

from ..admin import memories, proactive, replies
from ..admin.parts import Parts
from ..admin.wording import OUTCOMES
from ..core import jobs
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.settings import Settings, all_options
from ..core.visibility import EVERYTHING
from ..people import profiles, vocabulary
from ..storage import doctor, probes
from ..style import emotions, templates
from .files import UPLOAD_BYTES
from .lists import SQL

DAYS = 14


def context(db: Db) -> Row:
    """The chats, and the words for every code that the page shows."""

    def worded(chinese: dict[str, str]) -> Row:
        return {key: (zh, key.replace("_", " ")) for key, zh in chinese.items()}

    return {
        "chats": SQL.chats.rows(db),
        "personFields": worded({key: one.zh for key, one in profiles.PERSON.items()}),
        "groupFields": worded({key: one.zh for key, one in profiles.GROUP.items()}),
        "relationships": worded(vocabulary.RELATIONSHIPS),
        "traits": worded(vocabulary.TRAITS),
        "emotions": worded(emotions.CHINESE),
        "modes": proactive.MODES,
        "signals": proactive.SIGNALS,
        "reasons": proactive.REASONS,
        "templates": list(templates.TEMPLATES),
        "uploadBytes": UPLOAD_BYTES,
    }


async def overview(parts: Parts, env: Env) -> Row:
    vectors, days = parts.recall.vectors, []
    for back in range(1 - DAYS, 1):
        start, end = env.clock.midnight(back), env.clock.midnight(back + 1)
        days += await env.db.read(
            None, SQL.day.rows, day=env.clock.day(start), start=start, end=end
        )
    return {
        "totals": await env.db.read(EVERYTHING, SQL.totals.row),
        "backlog": await env.db.read(EVERYTHING, memories.backlog),
        "days": days,
        "cap": env.settings.general.daily_tokens,
        "spent": await env.models.today(),
        "faults": await env.db.run(jobs.SQL.faults.rows),
        "findings": await doctor.check_host(env),
        "learning": parts.digest.enabled,
        "dropped": env.db.dropped,
        "unembedded": await env.db.run(vectors.pending) if vectors.enabled else None,
        "images": (await replies.image_report(env, EVERYTHING)).described_today,
    }


async def examine(env: Env) -> list[doctor.Finding]:
    findings = await doctor.check_file(env) + await doctor.check_host(env)
    return findings + await probes.check_models(env)


def held(db: Db, parts: Parts) -> object:
    return parts.digest.estimate_held(db)


def release_held(db: Db, parts: Parts) -> None:
    parts.digest.release_held(db)


async def dream(parts: Parts) -> list[object]:
    """What changed, as words and counts."""
    report = await parts.dream.run_now(None)
    if report.error:
        raise Refusal(f"没有整理完：{report.error}", f"The dream stopped short: {report.error}")
    return [(words, report.tally[key]) for key, words in OUTCOMES.items() if report.tally[key]]


def settings(env: Env) -> Row:
    values = {group: vars(chosen) for group, chosen in vars(env.settings).items()}
    return {
        "groups": {group.name: group.metadata["title"] for group in fields(Settings)},
        "options": all_options(),
        "values": values,
        "providers": env.host.providers(),
    }


def change_setting(parts: Parts, path: str, value: object) -> None:
    parts.env.change_setting(path, value)
    parts.env.db.later(parts.resume)
