"""What a tool for the model is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.db.queries import Db
from ..core.models.answers import Json
from ..core.settings import Settings


@dataclass(frozen=True)
class Tool:
    """Definitions go with every reply, so keep them short. Arguments may be of any type."""

    name: str
    description: str
    properties: Json
    required: tuple[str, ...]
    run: Callable[[Parts, Caller, Json], Awaitable[str]]
    # Both keep their answer from turn to turn, or the prompt cache would be lost.
    enabled: Callable[[Settings], bool] = lambda settings: True
    offered: Callable[[Db, Caller], bool] = lambda db, caller: True

    @property
    def parameters(self) -> Json:
        required = {"required": list(self.required)} if self.required else {}
        return {"type": "object", "properties": self.properties, **required}


STRING, NUMBER, INTEGER, BOOLEAN = (
    {"type": name} for name in ("string", "number", "integer", "boolean")
)
STRINGS = {"type": "array", "items": STRING}
