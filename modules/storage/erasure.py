"""Erasure: recorded first, so that it outlives a kill, then carried through the file.

scrubbing.py takes it from there to the file's bytes and its copies.
"""

from collections import defaultdict
from dataclasses import asdict

from ..core import chats, jobs, log, relearning, tombstones, turns
from ..core.clock import HOUR, Clock
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.ports import Incoming
from ..core.text.quoting import quote_name
from . import deletion, marks, survey
from .deletion import SQL, Area, Scope, Target
from .survey import Survey

JOB = "erasure"
RETRACTION_DELAY = HOUR  # they are common, and each purge rewrites the whole keyword index
LINES_IN_HISTORY = 2000  # of one person, that AstrBot's history is searched for
DISTINCT_LENGTH = 8  # a shorter line, such as 好的, would also be found in other people's turns

type Request = tuple[Row, list[str]]  # an `erasure` row, and the platforms that it spares


async def preview(env: Env, area: Area, scope: Scope) -> Survey:
    """What `erase` would remove."""
    await env.db.flush()
    target = await env.db.read(None, _locate, area, scope)
    await deletion.complete_mentions(env.db, area, target, env.clock.now())
    return await env.db.read(None, survey.take, area, scope, target)


async def erase(env: Env, area: Area, scope: Scope) -> Survey:
    """When this returns the rows are gone. Their bytes and copies follow in the background."""
    found = await preview(env, area, scope)

    def ask(db: Db) -> None:
        now = env.clock.now()
        SQL.ask.run(db, **asdict(scope), area=area, found=bool(found.counts))
        jobs.schedule(db, JOB, at=now)
        if area in deletion.WITH_LINES:
            _leave_tombstones(db, area, scope, now)
            _follow_into_host(db, area, scope, now)

    await env.db.write(None, ask)
    await delete_rows(env)
    return found


def _leave_tombstones(db: Db, area: Area, scope: Scope, now: int) -> None:
    """A file may know a member only by a nickname."""
    tombstones.leave(db, kind=scope.kind, chat=scope.chat, person=scope.person, at=now)
    for group, name in SQL.nicknames.tuples(db, **vars(_locate(db, area, scope))):
        stand_in = tombstones.stand_in(group, name)
        tombstones.leave(db, kind="group", chat=group, person=stand_in, at=now)


def erase_message(db: Db, message_id: int, now: int) -> None:
    """One line, the bot's answers to it and all that was learned from them, in copies too."""
    if not (line := SQL.lines.rows(db, ids=[message_id])):
        raise Refusal("这条消息已经不在了。", "That message is no longer here.")
    _remove_turns(db, line, now)
    _keep_from_imports(db, [message_id, *SQL.answers.column(db, id=message_id)], now)
    _erase_row(db, "message", message_id, due_at=now)


def erase_memory(db: Db, memory_id: int, now: int) -> None:
    """One memory, in copies too. Forget it first, if its lines are to reach no model either."""
    for row in marks.SQL.by_id.rows(db, item="memory", ids=[memory_id]):
        where = {"kind": row["kind"], "chat": row["chat"], "person": tombstones.ANYONE}
        tombstones.leave_line(db, **where, text=row["text"], at=max(now, row["said_at"]))
    _erase_row(db, "memory", memory_id, due_at=now)


def note_retraction(db: Db, notice: Incoming, now: int, *, is_served: bool = True) -> None:
    """As `erase_message`, in no hurry. No lasting row is added for a chat that is not served."""
    if message_id := _named_by(db, notice):
        _remove_turns(db, SQL.lines.rows(db, ids=[message_id]), now)
        if is_served:
            _keep_from_imports(db, [message_id, *SQL.answers.column(db, id=message_id)], now)
        note_replacement(db, notice, now)


def note_replacement(db: Db, notice: Incoming, now: int) -> None:
    """The host has replaced this turn in its own history, perhaps by one with the same question."""
    if message_id := _named_by(db, notice):
        due_at = now + RETRACTION_DELAY
        _erase_row(db, "message", message_id, due_at=due_at, retracted=notice.external_id)


def _named_by(db: Db, notice: Incoming) -> int | None:
    chat = chats.find_chat(db, notice)
    found: int | None = log.SQL.find.value(db, chat=chat, external_id=notice.external_id)
    return found


def _erase_row(
    db: Db, item: str, row_id: int, *, due_at: int, retracted: str | None = None
) -> None:
    for mark in marks.of_rows(db, item, [row_id]).values():
        SQL.ask_for_row.run(db, **mark._asdict(), item=item, retracted=retracted)
        deletion.delete_row(db, item, row_id)
        jobs.schedule(db, JOB, at=due_at)


def _follow_into_host(db: Db, area: Area, scope: Scope, now: int) -> None:
    target = _locate(db, area, scope)
    for chat in target.whole:
        turns.remove(db, chat, None, now)
    if area == "all" and scope.person and not (scope.chat or target.whole):
        # AstrBot may have a private chat with them that Amber has never seen.
        turns.remove_private_chat(db, scope.platform, scope.person, now)
    for person in target.people:
        whose = {"person": person, "within": target.within}
        own = SQL.latest_lines.column(db, **whose, limit=LINES_IN_HISTORY)
        _remove_turns(db, SQL.lines.rows(db, ids=own), now)
        if area == "all":
            about = SQL.bot_lines_about.column(db, **whose)
            _keep_from_imports(db, about, now)
            _remove_turns(db, SQL.lines.rows(db, ids=about), now, even_short=True)


def _remove_turns(db: Db, lines: list[Row], now: int, *, even_short: bool = False) -> None:
    """A line that opened no turn may still stand in one, as the talk around it."""
    texts: dict[int, list[str]] = defaultdict(list)
    for line in lines:
        if even_short or line["opens_turn"] or len(line["text"]) >= DISTINCT_LENGTH:
            texts[line["chat_id"]].append(line["text"])
    for chat, said in texts.items():
        turns.remove(db, chat, said, now)


def _keep_from_imports(db: Db, ids: list[int], now: int) -> None:
    for line in SQL.lines.rows(db, ids=ids):
        whose = {name: line[name] for name in ("kind", "chat", "person", "text")}
        tombstones.leave_line(db, **whose, at=max(now, line["sent_at"]))
        if line["external_id"]:
            keys = line["external_id"].split(" ")
            log.SQL.note_retraction.run(db, chat=line["chat_id"], ids=keys, now=now)


def _locate(db: Db, area: Area, scope: Scope) -> Target:
    return deletion.locate(db, area, scope, deletion.other_platforms(db, scope.platform))


def pending(db: Db) -> list[Request]:
    return [(row, deletion.other_platforms(db, row["platform"])) for row in SQL.pending.rows(db)]


async def delete_rows(env: Env) -> list[Request]:
    """Complete every request in the live file, and return them all."""
    async with env.db.erasing_lock:
        await env.db.flush()
        requests = await env.db.read(None, pending)
        for row, others in requests:
            if not row["rows_gone"]:
                await deletion.delete(env.db, row, others, env.clock.now())
                await env.db.write(None, SQL.rows_gone.run, id=row["id"])
        await env.db.write(None, request_relearning, env.clock)
    return requests


def request_relearning(db: Db, clock: Clock) -> None:
    """Of the lines whose episode or fact has gone with someone else's."""
    for chat in SQL.chats_to_relearn.column(db):
        relearning.request(db, chat, clock)


def name_of(db: Db, scope: Scope) -> str:
    """A person's nickname, if one is in sight."""
    return quote_name(SQL.name.value(db, platform=scope.platform, person=scope.person) or "")


def find(db: Db, name: str, preferred: str = "", *, group: bool = False) -> Scope:
    """The person or group that `id` or `platform:id` names. Of several, the one on `preferred`."""
    prefix, _, key = name.partition(":")
    if prefix in SQL.platforms_of.column(db, key=key, group=group):
        platforms = [prefix]
    else:
        platforms, key = SQL.platforms_of.column(db, key=name, group=group), name
    if not platforms and not group:
        return find_here(db, name, preferred)
    if not platforms:
        raise Refusal(f"没找到群 {name}。", f"The group {name} was not found.")
    if preferred not in platforms and len(platforms) > 1:
        raise Refusal(
            f"多个平台上都有 {name}，请写成“平台ID:{name}”。",
            f"{name} is on several platforms; write platform:{name}.",
        )
    platform = preferred if preferred in platforms else platforms[0]
    return Scope(platform, "group", key) if group else Scope(platform, person=key)


def find_here(db: Db, name: str, platform: str) -> Scope:
    """The person whom an @ means on one platform: by id, or by user name as on Telegram."""
    if platform in SQL.platforms_of.column(db, key=name, group=False):
        return Scope(platform, person=name)
    if key := SQL.by_handle.value(db, platform=platform, handle=name.removeprefix("@")):
        return Scope(platform, person=key)
    raise Refusal(
        f"没有 {quote_name(name)} 的记录，什么都没有做。请从成员列表里 @ 对方，或者写对方的 ID（如 QQ 号）。",
        f"{quote_name(name)} was not found, so nothing was done. @ them from the member list, or give their id.",
    )
