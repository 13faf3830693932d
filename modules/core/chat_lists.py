"""The settings that list chats. A group's name there is tied to its number, which cannot change."""

import re

from .db.queries import Queries
from .env import Env
from .language import Words
from .ports import Incoming
from .settings import all_options
from .settings.general import chats_in

SQL = Queries("core/chat_lists")
EXCLUDED = "general.excluded_chats"
LISTS = (EXCLUDED, "general.only_chats", "sharing.memory", "sharing.profiles", "sharing.style")
_LIKE_AN_ID = re.compile(r"\*|[!-~]*[\d:][!-~]*")

type Chat = tuple[str, str, str]  # its platform, its id there, and its name


class ChatLists:
    def __init__(self, env: Env) -> None:
        self._env = env
        self._heard: set[Chat] = set()  # since the start. An excluded chat has no row.

    def admits(self, message: Incoming) -> bool:
        """Whether Amber serves the chat that a message comes from."""
        chat = message.platform, message.chat, message.group_name
        if chat not in self._heard:
            self._heard.add(chat)
            # Anyone can rename a group, so that must not get it into a pool.
            self._pin([chat], LISTS[:2])
        return self._env.settings.general.serves(*chat)

    async def pin_names(self) -> None:
        """At the start, and after a list has changed."""
        self._pin(await self._known(), LISTS)

    async def unmatched(self) -> list[Words]:
        """A warning for each list with entries that name no chat that Amber has heard of."""
        known = await self._known()
        ids = {
            "*",
            *(key for _, key, _ in known),
            *(f"{platform}:{key}" for platform, key, _ in known),
        }
        warnings = []
        for path in LISTS:
            matching = ids | {name for _, _, name in known} if path == EXCLUDED else ids
            entries = [entry for entry in self._entries(path) if entry not in matching]
            unknown = [
                chat for entry in entries for chat in chats_in(entry) if chat not in matching
            ]
            if unknown:
                title = all_options()[path].title
                warnings.append(
                    Words(
                        f"“{title.zh}”里的 {'、'.join(unknown)} 还对不上任何一个聊天。请核对，重名的群请填群号。",
                        f'In "{title.en}", {", ".join(unknown)} matches no one chat yet. '
                        "Check it; where groups share a name, give the number.",
                    )
                )
        return warnings

    async def _known(self) -> list[Chat]:
        return [*await self._env.db.read(None, SQL.chats.tuples), *self._heard]

    def _entries(self, path: str) -> list[str]:
        group, _, name = path.partition(".")
        return list(getattr(getattr(self._env.settings, group), name))

    def _pin(self, chats: list[Chat], paths: tuple[str, ...]) -> None:
        named: dict[str, set[str]] = {}
        for platform, key, name in chats:
            if name and not _LIKE_AN_ID.fullmatch(name):
                named.setdefault(name, set()).add(f"{platform}:{key}")
        for path in paths:
            entries = self._entries(path)
            pinned = _with_ids(entries, named) if path == EXCLUDED else _as_ids(entries, named)
            if pinned != entries:
                self._env.change_setting(path, pinned)


def _with_ids(entries: list[str], named: dict[str, set[str]]) -> list[str]:
    """An excluded name stays, since another group may have it too."""
    listed = {*entries, *(chat for entry in entries for chat in chats_in(entry))}
    return entries + sorted({key for name in listed for key in named.get(name, ())} - listed)


def _as_ids(entries: list[str], named: dict[str, set[str]]) -> list[str]:
    """A name that two groups have admits or pools neither."""
    sure = {name: min(keys) for name, keys in named.items() if len(keys) == 1}
    pinned = []
    for entry in entries:
        chats = [entry] if entry in sure else chats_in(entry)
        has_name = not sure.keys().isdisjoint(chats)
        pinned.append(", ".join(sure.get(chat, chat) for chat in chats) if has_name else entry)
    return pinned
