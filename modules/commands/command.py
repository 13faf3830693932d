"""What a chat command is, and what it is called with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.env import Env
from ..core.language import Refusal, Words


@dataclass(frozen=True)
class Call:
    parts: Parts
    caller: Caller
    words: list[str]  # after the command's name; people @-ed are in caller.message.mentions
    usage: str

    @property
    def env(self) -> Env:
        return self.parts.env

    @property
    def language(self) -> str:
        return self.env.settings.general.language

    def say(self, zh: str, en: str) -> str:
        return self.env.say(zh, en)

    def misuse(self) -> Refusal:
        return Refusal(f"用法：{self.usage}", f"Usage: {self.usage}")

    def number(self, default: int | None = None, most: int = 2**62) -> int:
        """The first argument, as a positive number of at most `most`."""
        word = self.words[0].lstrip("#").rstrip("条页分钟") if self.words else str(default)
        if not word.isdecimal() or len(word) > 18 or not int(word):
            raise self.misuse()
        return min(int(word), most)


type Run = Callable[[Call], Awaitable[str]]


@dataclass(frozen=True)
class Command:
    name: str  # as "mem list"
    arguments: str  # as "[n]"
    help: Words
    run: Run
    admin: bool

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.arguments}".strip()


class Commands(list[Command]):
    """The commands of one module."""

    def add(self, usage: str, zh: str, en: str, *, admin: bool = False) -> Callable[[Run], Run]:
        """`usage` is the name, then any arguments in <> or []."""
        cut = min((usage.index(mark) for mark in "<[" if mark in usage), default=len(usage))

        def register(run: Run) -> Run:
            self.append(Command(usage[:cut].strip(), usage[cut:], Words(zh, en), run, admin))
            return run

        return register
