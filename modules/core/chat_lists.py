"""The settings that list chats. A group's name there gives way to its number, which cannot change."""

from .db.queries import Queries
from .env import Env
from .language import Words
from .ports import Incoming
from .settings import all_options
from .settings.general import chats_in

SQL = Queries("chat_lists")
EXCLUDED = "general.excluded_chats"
LISTS = (EXCLUDED, "general.only_chats", "sharing.memory", "sharing.profiles", "sharing.style")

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
        spellings = {"*"}
        for platform, key, _ in await self._known():
            spellings |= {key, f"{platform}:{key}"}
        warnings = []
        for path in LISTS:
            unknown = [
                one
                for entry in self._entries(path)
                for one in chats_in(entry)
                if one not in spellings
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
        ids = {key for _, key, _ in chats}
        named: dict[str, set[str]] = {}
        for platform, key, name in chats:
            if (
                name
                and name not in ids
                and name != "*"
                and not name.isdecimal()
                and ":" not in name
            ):
                named.setdefault(name, set()).add(f"{platform}:{key}")
        for path in paths:
            # A name that two groups have excludes both, and admits or pools neither.
            sure = {
                name: keys for name, keys in named.items() if len(keys) == 1 or path == EXCLUDED
            }
            entries = self._entries(path)
            if (pinned := [_pinned(entry, sure) for entry in entries]) != entries:
                self._env.change_setting(path, pinned)


def _pinned(entry: str, named: dict[str, set[str]]) -> str:
    chats = [entry] if entry in named else chats_in(entry)
    if named.keys().isdisjoint(chats):
        return entry
    return ", ".join(key for chat in chats for key in sorted(named.get(chat, [chat])))
