"""Commands that list and change memories."""

from ...core.chats import Names
from ...core.queries import Db
from ...memory import facts
from ...memory.transcript import memory_line
from .. import memories
from .command import Call, Commands

COMMANDS = Commands()


@COMMANDS.add("mem list [n]", "最近的长期记忆", "the latest memories")
async def latest(call: Call) -> str:
    def read(db: Db) -> list[str]:
        names, clock = Names(db), call.env.clock
        return [
            f"#{row['id']} {clock.day(row['said_at'])} {memory_line(row, names, clock)}"
            for row in facts.SQL.latest.rows(db, limit=call.number(10, 50))
        ]

    lines = await call.env.db.read(call.caller.reach, read)
    return "\n".join(lines) or call.say("还没有长期记忆。", "There are no memories yet.")


@COMMANDS.add(
    "mem forget <id>", "忘掉一条自己的记忆（管理员不限）", "forget a memory of yours (admins: any)"
)
async def forget(call: Call) -> str:
    caller, number = call.caller, call.number()
    owner = None if caller.message.is_admin else caller.person_id
    await call.env.db.write(caller.reach, memories.forget, number, owner, call.env.clock.now())
    return call.say(f"已忘掉 #{number}。", f"Forgot #{number}.")
