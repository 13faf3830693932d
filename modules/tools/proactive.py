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
from .tool import INTEGER, STRING, Tool

MOST_PEOPLE = 10


def _members(db: Db, caller: Caller, given: object) -> list[int]:
    listed = re.split("[,，、]", storable(",".join(map(str, as_list(given)))))
    # Namesakes are shown to the model as name#id.
    words = [form.strip(" @") for word in listed for form in (word, word.rpartition("#")[2])]
    if people := state.SQL.members_called.column(db, chat=caller.chat_id, words=words):
        return people[:MOST_PEOPLE]
    raise Refusal("群里没有这个人。", "Nobody in this group has that id or name.")


async def add_follow_up(parts: Parts, caller: Caller, arguments: Json) -> str:
    def add(db: Db) -> str:
        given, names = arguments.get("user_ids"), Names(db)
        people = _members(db, caller, given) if given else [caller.person_id]
        parts.speaker.watch(db, caller.chat_id, people, [], None)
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
    minutes = int(as_number(arguments.get("minutes"), 1, proactive.LONGEST_COOLDOWN, 5))

    def lengthen(db: Db) -> None:
        # A member must not be able to talk the bot out of a cooldown that an admin set.
        with state.changing(db, caller.chat_id) as group:
            group.cool_down(minutes, parts.env.clock.now())

    await parts.env.db.write(caller.viewer, lengthen)
    return f"You will not speak unprompted for at least {minutes} minutes."


def _allowed(settings: Settings) -> bool:
    return settings.proactive.enabled


async def _switched_on(parts: Parts, caller: Caller) -> bool:
    return bool((await parts.env.db.read(None, state.load, caller.chat_id)).enabled)


TOOLS = [
    Tool(name, description, properties, (), run, _allowed, _switched_on)
    for name, description, properties, run in (
        (
            "add_follow_up",
            "Listen for these members' next messages (ids or names, comma-separated; default: the speaker).",
            {"user_ids": STRING},
            add_follow_up,
        ),
        (
            "end_follow_up",
            "Stop listening for these members (default: everyone).",
            {"user_ids": STRING},
            end_follow_up,
        ),
        (
            "set_cooldown",
            "Stop speaking unprompted here for 1-120 minutes, as when asked to be quiet.",
            {"minutes": INTEGER},
            set_cooldown,
        ),
    )
]
