"""Commands that list and change memories."""

from ..admin import memories
from ..core.db.queries import Db, Row
from ..core.names import Names
from ..core.transcript import memory_line
from ..memory import facts
from .command import Call, Commands

COMMANDS = Commands()


@COMMANDS.add("mem list [n]", "最近的长期记忆", "the latest memories")
async def latest(call: Call) -> str:
    def read(db: Db) -> list[str]:
        return listed(call, db, facts.SQL.latest.rows(db, limit=call.number(10, 50)))

    lines = await call.env.db.read(call.caller.reach, read)
    return "\n".join(lines) or call.say("还没有长期记忆。", "There are no memories yet.")


@COMMANDS.add(
    "mem forget <id>", "忘掉一条自己的记忆（管理员不限）", "forget a memory of yours (admins: any)"
)
async def forget(call: Call) -> str:
    number, now = call.number(), call.env.clock.now()
    await call.env.db.write(call.caller.reach, memories.forget, number, _owner(call), now)
    return call.say(
        f"已忘掉 #{number}。/mem restore {number} 可以恢复。",
        f"Forgot #{number}. /mem restore {number} brings it back.",
    )


@COMMANDS.add(
    "mem restore [id]",
    "恢复被忘掉的记忆；不带编号则列出",
    "bring back a forgotten memory; without an id, list them",
)
async def restore(call: Call) -> str:
    if call.words:
        number = call.number()
        await call.env.db.write(call.caller.reach, memories.restore, number, _owner(call))
        return call.say(f"已恢复 #{number}。", f"Restored #{number}.")

    def read(db: Db) -> list[str]:
        return listed(call, db, facts.SQL.archived.rows(db, owner=_owner(call), limit=20))

    lines = await call.env.db.read(call.caller.reach, read)
    return "\n".join(lines) or call.say("没有可以恢复的记忆。", "There is nothing to restore.")


def listed(call: Call, db: Db, rows: list[Row]) -> list[str]:
    names, clock = Names(db), call.env.clock
    return [
        f"#{r['id']} {clock.day(r['said_at'])} {memory_line(r, names, clock, call.language)}"
        for r in rows
    ]


def _owner(call: Call) -> int | None:
    return None if call.caller.message.is_admin else call.caller.person_id
