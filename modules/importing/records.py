"""The few kinds of record that every format is read into."""

from typing import NamedTuple


class Place(NamedTuple):
    """A chat. Without a platform, `adapter` may narrow down the ones that it could be on."""

    kind: str
    id: str
    platform: str = ""
    adapter: str = ""


class Who(NamedTuple):
    id: str  # '' if only a nickname is known
    name: str = ""


class Line(NamedTuple):
    place: Place
    at: int
    who: Who | None  # None: the bot
    text: str
    id: str = ""
    reply_to: str = ""
    live_ids: bool = False  # the two ids are the ones that the bot sees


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


def place_of(group: str, user: str = "") -> Place:
    """What has no group goes to its person's private chat, or else where only admins look."""
    return Place("group", group) if group else Place("private", user) if user else UNPLACED


def place_of_session(session: str) -> Place:
    """The chat behind one of AstrBot's addresses."""
    platform, kind, chat = [*session.split(":", 2), "", ""][:3]
    if kind == "GroupMessage" and chat:
        # With unique_session on, QQ's are <user>_<group>.
        user, _, group = chat.partition("_")
        return Place("group", group if user.isdigit() and group.isdigit() else chat, platform)
    return Place("private", chat, platform) if kind == "FriendMessage" and chat else UNPLACED
