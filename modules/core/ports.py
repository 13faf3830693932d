"""What Amber needs from its host, and what the host hands to Amber."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Protocol

from .clock import LAST_TIME
from .language import Refusal, Words
from .text import secrets

type Kept = dict[str, Any]

IMPRESSION = "{Impression}"  # in a persona; filled in or removed before any model sees it
INDEFINITELY = LAST_TIME  # the end of a mute that has no set end


class Refused(Exception):
    """A provider's filter turned the text down."""

    def __init__(self, detail: str) -> None:
        super().__init__(f"content_filter: {detail}")


@dataclass(frozen=True)
class Incoming:
    """A member's message, on any platform."""

    platform: str
    group: str  # '' in a private chat
    user: str
    name: str
    text: str
    sent_at: int
    external_id: str | None = None
    session: str = ""  # the host's address for answering
    group_name: str = ""
    persona: str = ""
    reply_to: str | None = None  # the external id of the message that it quotes
    mentions: tuple[str, ...] = ()  # other members' ids: those @-ed, and the author of the quote
    images: tuple[str, ...] = ()  # the host's references to them
    to_bot: bool = False
    is_admin: bool = False
    account: str = ""  # the bot's own id, where one platform may have several
    handle: str = ""  # the sender's user name, where the platform's @ goes by one
    handles: tuple[str, ...] = ()  # those @-ed by user name, until `log.place` makes them mentions
    quoted_text: str = ""  # of the message that it quotes, as the platform gives it; never stored

    @property
    def kind(self) -> Literal["group", "private"]:
        return "group" if self.group else "private"

    @property
    def chat(self) -> str:
        return self.group or self.user

    def to_keep(self) -> Kept:
        """As JSON for a write that may have to wait on disk, so with only what the log may hold."""
        return asdict(self) | {
            "text": secrets.storable_form(self.text),
            "quoted_text": "",
            "images": (),
        }

    @staticmethod
    def from_kept(kept: Kept) -> "Incoming":
        fields: Kept = {k: tuple(v) if isinstance(v, list) else v for k, v in kept.items()}
        return Incoming(**fields)


@dataclass(frozen=True)
class Completion:
    text: str
    input_tokens: int = 0  # 0: not reported
    output_tokens: int = 0


@dataclass(frozen=True)
class Persona:
    id: str = ""
    prompt: str = ""


@dataclass(frozen=True)
class Provider:
    id: str
    kind: Literal["chat", "embedding"]
    model: str


class Offline(Refusal):
    """The platform is not connected just now."""


class Host(Protocol):
    async def generate(
        self, provider: str, session: str, system: str, prompt: str, images: Sequence[str]
    ) -> Completion:
        """An empty provider means the one that this session chats with, and then its fallbacks."""

    async def embed(self, provider: str, texts: list[str]) -> list[list[float]]: ...

    def providers(self) -> list[Provider]: ...

    async def persona(self, session: str) -> Persona: ...

    def personas(self) -> list[str]:
        """Their ids."""

    async def may_speak(self, session: str, group: str) -> bool:
        """Whether the host's switches and whitelist let its model talk in this group."""

    async def send(self, session: str, text: str) -> bool:
        """Post a message outside any reply. False if it could not or may not be sent."""

    async def can_send(self, session: str) -> bool:
        """Whether the bot can write there unprompted."""

    async def tell_admins(self, text: str) -> bool:
        """Send each of the host's admins one private message. False if none could be reached."""

    async def remove_turns(
        self, platform: str, kind: str, chat: str, texts: Sequence[str] | None
    ) -> None:
        """Take the turns that hold these texts (None: all) out of the host's history of a chat.

        It waits until any turn under way is saved, so a tool must leave it to a job.
        """

    def saved_conversations(self) -> AsyncGenerator[dict[str, Any]]:
        """The host's own conversations, oldest first, each as its dashboard exports it."""

    async def group_history(
        self, platform: str, group: str, *, limit: int, since: int
    ) -> list[Incoming]:
        """A QQ group's latest messages from `since` on, oldest first, or a Refusal.

        The bot's own have its `account` as their `user`. One that would not be logged has no text.
        """

    def limits(self) -> list[Words]:
        """What the configured platforms cannot do."""

    def save_setting(self, group: str, name: str, value: object) -> None: ...

    def plugins(self) -> list[str]:
        """The names of the enabled plugins."""

    def platforms(self) -> dict[str, str]:
        """Each configured platform's id, with its adapter's name."""
