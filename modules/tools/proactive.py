"""Tools with which the model steers its own unprompted speech."""

import re

from ..admin import proactive
from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.db.queries import Db
from ..core.language import Refusal
from ..core.models.answers import Json, as_list, as_number
from ..core.names import Names
from ..core.settings import Settings
from ..core.text.quoting import storable
from ..proactive import state
from ..proactive.decision import LONGEST_COOLDOWN, MOST_WATCHED
from .tool import BOOLEAN, INTEGER, STRING, Tool

USUAL_COOLDOWN = 5  # minutes


def _members(db: Db, caller: Caller, given: object) -> list[int]:
    listed = re.split("[,，、]", storable(",".join(map(str, as_list(given)))))
    # Namesakes are shown to the model as name#id.
    words = [form.strip(" @") for word in listed for form in (word, word.rpartition("#")[2])]
    if people := state.SQL.members_called.column(db, chat=caller.chat_id, words=words):
        return people[:MOST_WATCHED]
    raise Refusal("群里没有这个人。", "Nobody in this group has that id or name.")


async def add_follow_up(parts: Parts, caller: Caller, arguments: Json) -> str:
    def add(db: Db) -> str:
        given, names = arguments.get("user_ids"), Names(db)
        people = _members(db, caller, given) if given else [caller.person_id]
        state.watch(db, parts.env, caller.chat_id, people)
        return ", ".join(names[person] for person in people)

    people = await parts.env.db.write(caller.viewer, add)
    return f"Following {people} for {parts.env.settings.proactive.follow_up_ttl} minutes."


async def end_follow_up(parts: Parts, caller: Caller, arguments: Json) -> str:
    def end(db: Db) -> None:
        people = _members(db, caller, given) if (given := arguments.get("user_ids")) else None
        state.SQL.unwatch.run(db, chat=caller.chat_id, people=people)

    await parts.env.db.write(caller.viewer, end)
    return "No longer following."


async def set_cooldown(parts: Parts, caller: Caller, arguments: Json) -> str:
    minutes = int(as_number(arguments.get("minutes"), 1, LONGEST_COOLDOWN, USUAL_COOLDOWN))

    def lengthen(db: Db) -> None:
        # A member must not be able to talk the bot out of a cooldown that an admin set.
        with state.changing(db, caller.chat_id) as group:
            group.cool_down(minutes, parts.env.clock.now())

    await parts.env.db.write(caller.viewer, lengthen)
    return f"You will not speak unprompted for at least {minutes} minutes."


def _allowed(settings: Settings) -> bool:
    return settings.proactive.enabled


def _switched_on(db: Db, caller: Caller) -> bool:
    return bool(state.load(db, caller.chat_id).enabled)


async def set_check_ins(parts: Parts, caller: Caller, arguments: Json) -> str:
    wanted = {"true": True, "false": False}.get(str(arguments["on"]).lower())
    if wanted is None:
        raise Refusal("on 只能是 true 或 false。", "`on` is true or false.")
    await proactive.set_check_ins(parts, caller.person_id, wanted=wanted)
    if not wanted:
        return "You will not write to them first."
    if not all((await proactive.check_in_status(parts, caller)).values()):
        return "Noted, but you cannot write first here. Tell them so."
    return "After each dated plan that they tell you of, you will ask once how it went."


def _in_private(db: Db, caller: Caller) -> bool:
    return not caller.message.group


TOOLS = [
    Tool(
        "add_follow_up",
        "Listen for members (a,b; default: speaker).",
        properties={"user_ids": STRING},
        required=(),
        run=add_follow_up,
        enabled=_allowed,
        offered=_switched_on,
    ),
    Tool(
        "end_follow_up",
        "Stop listening (default: everyone).",
        properties={"user_ids": STRING},
        required=(),
        run=end_follow_up,
        enabled=_allowed,
        offered=_switched_on,
    ),
    Tool(
        "set_cooldown",
        "Be quiet for 1-120 minutes, if asked.",
        properties={"minutes": INTEGER},
        required=(),
        run=set_cooldown,
        enabled=_allowed,
        offered=_switched_on,
    ),
    Tool(
        "set_check_ins",
        "Only when they ask you to: start or stop writing first to ask how their plans went.",
        properties={"on": BOOLEAN},
        required=("on",),
        run=set_check_ins,
        enabled=lambda settings: settings.proactive.enabled and settings.proactive.check_ins,
        offered=_in_private,
    ),
]
