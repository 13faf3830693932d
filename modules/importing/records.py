"""The few kinds of record that every format is read into."""

import re
from typing import NamedTuple


class Place(NamedTuple):
    """A chat. Without a platform, `adapter` may narrow down the ones that it could be on."""

    kind: str
    id: str
    platform: str = ""
    adapter: str = ""


class Who(NamedTuple):
    id: str  # '' if only a nickname is known, or not even that
    name: str = ""


class Line(NamedTuple):
    place: Place
    at: int
    who: Who | None  # None: the bot
    text: str  # '' for one that is never kept, such as a command. The bot's answer goes with it
    id: str = ""
    reply_to: str = ""
    live_ids: bool = False  # the two ids are the ones that the bot sees
    to_bot: bool = False
    persona: str = ""
    between: tuple[int, int] | None = None  # all that is known of its time, if `at` is a guess

    @property
    def external_id(self) -> str | None:
        return self._stored(self.id)

    @property
    def quoted_id(self) -> str | None:
        return self._stored(self.reply_to)

    def _stored(self, key: str) -> str | None:
        """A file's own numbering must not be mistaken for the platform's."""
        if not key:
            return None
        return key if self.live_ids else f"file:{key}"


class Name(NamedTuple):
    place: Place
    at: int
    who: Who | None  # None: the chat, which is called `title`
    title: str = ""


class Memory(NamedTuple):
    place: Place
    at: int
    who: Who | None  # whom it is about
    text: str
    persona: str = ""
    kind: str = "fact"
    keywords: str = ""
    confidence: float = 1
    expires_at: int | None = None
    archived: bool = False
    speakers: tuple[str, ...] = ()  # the ids of those whose talk it came from
    source_times: tuple[int, ...] = ()  # when the messages that it came from were sent


class Node(NamedTuple):
    place: Place
    at: int
    who: Who | None  # the member that it stands for
    name: str
    label: str
    text: str = ""
    persona: str = ""
    confidence: float = 1


class Edge(NamedTuple):
    place: Place
    at: int
    who: Who | None  # who said so
    source: Node
    target: Node
    relation: str
    weight: float = 1
    memory: Memory | None = None  # the one that states it


class Profile(NamedTuple):
    place: Place
    at: int
    who: Who | None  # None: the group
    field: str
    values: list[str]
    persona: str = ""
    confidence: float = 1


class Impression(NamedTuple):
    place: Place
    at: int
    who: Who
    relationship: str = ""
    text: str = ""
    favour: int | None = None
    exchanges: int = 0
    persona: str = ""


class Phrase(NamedTuple):
    """An expression and its situation or, with `is_term`, jargon and its meaning."""

    place: Place
    at: int
    is_term: bool
    text: str
    about: str
    uses: int
    review: str
    emotion: str = ""


class Switch(NamedTuple):
    """Whether a group is spoken to unprompted, and how readily."""

    place: Place
    at: int
    enabled: bool
    willingness: str


type Record = Line | Name | Memory | Node | Edge | Profile | Impression | Phrase | Switch

# In the order that they are written.
KINDS = (Line, Name, Memory, Node, Edge, Profile, Impression, Phrase, Switch)
UNPLACED = Place("unplaced", "imported")
UNKNOWN_MEMBER = Who("")

# With unique_session on, a group's session names its member too: on QQ, Slack, QQ's own API, Lark.
_OWN_SESSION = re.compile(
    r"(\d+)_(\d+)|([UW][A-Z\d]+)_([CG][A-Z\d]+)|([A-F\d]{32})_([A-F\d]{32})|(ou_\w+)%(oc_\w+)"
)
_WEB_SESSION = re.compile(r"webchat!(.+)![^!]+")
_PRIVATE_PREFIX = re.compile(r"(?:private:|priv_)(.*)")  # as Iris and Stardust Diary write it


def place_of(group: str, user: str = "") -> Place:
    """What has no group goes to its person's private chat, or else where only admins look."""
    if private := _PRIVATE_PREFIX.fullmatch(group):
        group, user = "", private[1]
    if group:
        return Place("group", group)
    return Place("private", user) if user else UNPLACED


def read_session(session: str) -> tuple[Place, str]:
    """The chat behind one of AstrBot's addresses, and the member that it is for, if any."""
    match session.split(":", 2) if session.isprintable() else []:
        case [platform, "GroupMessage", chat] if chat:
            own = _OWN_SESSION.fullmatch(chat)
            user, group = filter(None, own.groups()) if own else ("", chat)
            return Place("group", group, platform), user
        case [platform, "FriendMessage", chat] if chat:
            user = web[1] if (web := _WEB_SESSION.fullmatch(chat)) else chat
            return Place("private", user, platform), user
    return UNPLACED, ""


def place_of_session(session: str) -> Place:
    return read_session(session)[0]
