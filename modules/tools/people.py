"""The tool that looks up a profile."""

from ..admin import people
from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.db.queries import Db
from ..core.models.answers import Json
from ..core.names import Names
from ..people import cards
from .tool import STRING, Tool


async def get_profile(parts: Parts, caller: Caller, arguments: Json) -> str:
    settings, target = parts.env.settings.people, str(arguments.get("target_id") or "")

    def read(db: Db) -> list[str]:
        if arguments.get("target_type") != "group":
            person = people.find(db, caller, target)
            return cards.person_card(db, caller, person, Names(db), settings)
        if target not in ("", caller.message.group, caller.message.group_name):
            return ["Only this group's profile can be read here."]
        return cards.group_card(db, caller, settings)

    return "\n".join(await parts.env.db.read(caller.viewer, read)) or "Nothing is known yet."


TOOLS = [
    Tool(
        "get_profile",
        "Of a member (default: speaker) or group.",
        {"target_type": STRING | {"enum": ["user", "group"]}, "target_id": STRING},
        (),
        get_profile,
        enabled=lambda settings: settings.people.profiles,
    )
]
