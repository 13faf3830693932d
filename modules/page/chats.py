"""Chats: their activity, their switches, and what has been going on in one."""

import re
from collections.abc import Sequence
from dataclasses import asdict

from ..admin import proactive
from ..admin.parts import Parts
from ..core.clock import MINUTE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal, Words
from ..core.models.gateway import OverBudget
from ..core.ports import INDEFINITELY
from ..core.settings.general import General, chats_in
from ..core.visibility import OWNER, Viewer
from ..proactive import state
from ..recall.recap.links import find_links
from ..recall.recap.plans import coming_days, find_plans
from ..recall.recap.report import make_report
from ..recall.recap.scope import Scope
from ..recall.recap.spans import Span
from ..recall.recap.topics import Topic
from .context import POOLS
from .lists import SQL, look_from, name_in, place
from .overview import days

MOST_RANKED, MOST_LINKS, MOST_SPEAKERS = 8, 20, 4
LONGEST_REPORT = 30  # days
DAY_MINUTES = 24 * 60
EXCLUDED = Words("这个聊天没有在记录", "This chat is not being remembered")
SWITCHED_OFF = Words("设置里关闭了主动发言", "Speaking unprompted is off in the settings")
NO_ADDRESS = Words("机器人还没在这里收到过消息", "The bot has yet to receive a message here")
HOST_OFF = Words("AstrBot 的设置不允许在这里发言", "AstrBot's settings keep the bot out")
CANNOT_SEND = Words("这个平台不让机器人主动发消息", "The platform allows no unprompted messages")
MUTED = Words(
    "机器人被禁言、被移出群，或刚才没发出去", "The bot is muted or removed, or a send failed"
)
MUTE_HOURS = Words("现在是静音时段", "These are its mute hours")
COOLING = Words("冷却中", "It is cooling down")


def key_of(chat: Row) -> str:
    """As the settings list it."""
    return f"{chat['platform']}:{chat['external_id']}"


async def details(env: Env, chats: Sequence[int]) -> list[Row]:
    """Activity, cost and switches. `blocked` says why a switch that is on cannot act just now."""

    def read(db: Db) -> list[tuple[Row, state.State]]:
        every, rows = SQL.chats.rows(db), []
        for chat_id in chats:
            row = place(db, chat_id) | next(one for one in every if one["id"] == chat_id)
            row |= SQL.chat_counts.rows(db, chat=chat_id)[0]
            row |= {"days": days(db, env.clock, chat_id), "pools": _pools(env, row, every)}
            rows.append((row, state.load(db, chat_id)))
        return rows

    return [
        row
        | {"speaking": bool(group.enabled), "willingness": group.willingness}
        | {"blocked": await _blocked(env, row, group)}
        for row, group in await env.db.read(OWNER, read)
    ]


async def set_remembering(parts: Parts, env: Env, chat: int, on: bool) -> None:
    """Only this chat changes, even where one entry of a list covers several."""
    every = await env.db.read(OWNER, SQL.chats.rows)
    row, general = await env.db.read(OWNER, place, chat), env.settings.general
    if row["kind"] == "unplaced":
        raise Refusal("这不是一个真正的聊天。", "That is not a real chat.")
    if not on:
        excluded = [*general.excluded_chats, key_of(row)]
    else:
        excluded = [rest for entry in general.excluded_chats for rest in _without(entry, row)]
        others = [one for one in every if key_of(one) != key_of(row)]
        excluded += [
            key_of(one)
            for one in others
            if _covers(general.excluded_chats, one) and not _covers(excluded, one)
        ]
    env.change_setting("general.excluded_chats", list(dict.fromkeys(excluded)))
    if on and not env.settings.general.serves(row["platform"], row["external_id"], row["name"]):
        env.change_setting("general.only_chats", [*general.only_chats, key_of(row)])
    env.db.later(parts.resume)


async def set_report_hour(parts: Parts, chat: int, hour: int | None) -> None:
    if hour is not None and hour not in range(24):
        raise Refusal("时间要在 0 到 23 点之间。", "The hour is from 0 to 23.")
    await parts.daily_report.set_hour(chat, hour)


async def set_pool(env: Env, chat: int, area: str, partners: Sequence[int]) -> None:
    """Take a group out of its pools, and put it into one with these. The rest stay together."""
    if area not in POOLS:
        raise Refusal("没有这种共享。", f"{area} cannot be pooled.")
    groups = [await env.db.read(OWNER, place, one) for one in dict.fromkeys([chat, *partners])]
    if any(one["kind"] != "group" for one in groups):
        raise Refusal("只有群可以共享，私聊永远不会。", "Only groups can be pooled.")
    pools = [chats_in(entry) for entry in getattr(env.settings.sharing, area)]
    if any("*" in pool for pool in pools):
        raise Refusal(
            "现在是所有群互通。请先到设置里去掉“所有群”。",
            'All groups are pooled. First remove "All groups" in the settings.',
        )
    own, new = _keys(groups[0]), [key_of(one) for one in groups]
    absorbed = {key for one in groups for key in _keys(one)}
    rest = [[key for key in pool if key not in own] for pool in pools]
    kept = [pool for pool in [*rest, new] if pool is new or not absorbed.issuperset(pool)]
    env.change_setting(f"sharing.{area}", [", ".join(pool) for pool in kept if len(pool) > 1])


def speaking(db: Db, parts: Parts, chat: int) -> Row:
    """A group's counters for speaking unprompted."""
    look_from(db, parts.env, Viewer(chat, alone=True))
    return proactive.status(db, parts, chat)


def report(db: Db, env: Env, chat: int, first: int = 0, last: int = 0) -> Row:
    """What the group's own report would say of the days `first` to `last`, counted back from today."""
    if not 0 <= last <= first <= LONGEST_REPORT:
        raise Refusal("一份报告最多统计一个月。", "A report covers a month at most.")
    look_from(db, env, Viewer(chat, alone=True))
    clock = env.clock
    scope = Scope(chat, Span(clock.midnight(-first), clock.midnight(1 - last)))
    made = make_report(db, scope, clock, approved_jargon_only=env.settings.style.approved_only)

    def who(person: int | None) -> str:
        return name_in(db, chat, person) if person else ""

    def topic(one: Topic) -> Row:
        return {
            "at": one.began_at,
            "memory_id": one.memory_id,
            "text": one.gist or one.lines[0].text,
            "people": [who(person) for person in one.people[:MOST_SPEAKERS]],
        }

    plans = find_plans(db, Scope(chat, coming_days(clock)), clock, undated=True)
    links = find_links(db, Scope(chat, Span(0, clock.now() + 1)))[:MOST_LINKS]
    answered = made.most_answered
    return {
        "messages": made.members.total(),
        "speakers": len(made.members),
        "ranking": [
            {"person_id": person, "name": who(person), "count": count}
            for person, count in made.members.most_common(MOST_RANKED)
        ],
        "hours": [made.hours[hour] for hour in range(24)],
        "topics": [topic(one) for one in made.topics],
        "most_answered": answered and answered | {"person": who(answered["person_id"])},
        "jargon": made.jargon,
        "plans": [
            asdict(one) | {"subject": who(one.subject_id or one.speaker_id)} for one in plans
        ],
        "links": [asdict(one) | {"person": who(one.person_id)} for one in links],
    }


def _identity(chat: Row) -> tuple[str, str, str]:
    return chat["platform"], chat["external_id"], chat["name"]


def _keys(chat: Row) -> set[str]:
    return {chat["external_id"], key_of(chat)}


def _covers(entries: Sequence[str], chat: Row) -> bool:
    return not General(excluded_chats=tuple(entries)).serves(*_identity(chat))


def _without(entry: str, chat: Row) -> list[str]:
    if not _covers([entry], chat):
        return [entry]
    parts = [] if entry == chat["name"] else chats_in(entry)
    return [part for part in parts if not _covers([part], chat)]


def _pools(env: Env, chat: Row, every: list[Row]) -> dict[str, list[int]]:
    """The groups that it shares with, by area."""
    groups = [one for one in every if one["kind"] == "group" and one["id"] != chat["id"]]
    found = {}
    for area in POOLS if chat["kind"] == "group" else ():
        pools = [set(chats_in(entry)) for entry in getattr(env.settings.sharing, area)]
        keys = set().union(*(pool for pool in pools if pool & {"*", *_keys(chat)}))
        found[area] = [one["id"] for one in groups if keys and keys & {"*", *_keys(one)}]
    return found


async def _blocked(env: Env, chat: Row, group: state.State) -> list[Row]:
    blocked = []
    is_reporting = chat["report_hour"] is not None
    barred = await _barred(env, chat) if group.enabled or is_reporting else None
    if group.enabled and (cause := barred or _silenced(env, group) or await _over_budget(env)):
        blocked.append({"switch": "speaking", "why": cause[0], "until": cause[1]})
    if is_reporting and barred:
        blocked.append({"switch": "report", "why": barred[0], "until": barred[1]})
    return blocked


async def _barred(env: Env, chat: Row) -> tuple[Words, int | None] | None:
    """What keeps any message from being posted, and until when if that is known."""
    if not chat["served"]:
        return EXCLUDED, None
    if not chat["session"]:
        return NO_ADDRESS, None
    if chat["muted_until"] > env.clock.now():
        return MUTED, chat["muted_until"] if chat["muted_until"] < INDEFINITELY else None
    if not await env.host.may_speak(chat["session"], chat["external_id"]):
        return HOST_OFF, None
    return None if await env.host.can_send(chat["session"]) else (CANNOT_SEND, None)


async def _over_budget(env: Env) -> tuple[Words, int] | None:
    try:
        await env.models.check_budget(tokens=1)
    except OverBudget:
        return proactive.REASONS["over_budget"], env.clock.midnight(1)
    return None


def _silenced(env: Env, group: state.State) -> tuple[Words, int | None] | None:
    match state.silenced(env, group):
        case "off":
            return SWITCHED_OFF, None
        case "barred":
            return MUTED, None
        case "muted":
            return MUTE_HOURS, _end_of_mute_hours(env)
        case "cooldown":
            return COOLING, group.cooldown_until
    return None


def _end_of_mute_hours(env: Env) -> int:
    *_, hour, minute = map(int, re.findall(r"\d+", env.settings.proactive.mute_period))
    now = env.clock.local()
    wait = ((hour - now.hour) * 60 + minute - now.minute) % DAY_MINUTES
    return env.clock.now() - now.second + wait * MINUTE
