"""The real App on a real file, with a fake platform, model and clock. For tests and benchmarks."""

import asyncio
import inspect
import itertools
import json
import re
import zlib
from collections import deque
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import apsw

from modules import commands, tools
from modules.app import App
from modules.core.clock import Clock
from modules.core.db.database import UNAVAILABLE
from modules.core.env import Env
from modules.core.language import Refusal, Words
from modules.core.ports import Completion, Incoming, Persona, Provider

ADMIN = "admin"


def toy_vector(text: str, dimensions: int = 64) -> list[float]:
    """Texts that share pairs of characters get similar vectors."""
    vector = [0.0] * dimensions
    for pair in itertools.pairwise(f" {text} "):
        vector[zlib.crc32("".join(pair).encode(errors="ignore")) % dimensions] += 1
    return vector


class FakeClock(Clock):
    def __init__(self) -> None:
        super().__init__(ZoneInfo("Asia/Shanghai"))
        self.set("2026-03-04 12:00")

    def time(self) -> float:
        return self.seconds

    def set(self, local: str) -> None:
        moment = datetime.fromisoformat(local)
        self.seconds = moment.replace(tzinfo=moment.tzinfo or self.zone).timestamp()

    def advance(self, **span: float) -> None:
        self.seconds += timedelta(**span).total_seconds()


@dataclass(frozen=True)
class ModelCall:
    provider: str
    system: str
    prompt: str
    images: Sequence[str]
    session: str


class FakeHost:
    """The model gives the queued `answers` first, then whatever `model` returns.

    An answer is text, a dict to send as JSON, or an exception to raise. `model` and `embedder`
    may be coroutines, so as to hang.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        self.config = config
        self.answers: deque[Any] = deque()
        self.model: Callable[[ModelCall], Any] = lambda call: {}
        self.embedder: Callable[[list[str]], Any] = lambda texts: [toy_vector(t) for t in texts]
        self.provider_list = [
            Provider("chat", "chat", "fake"),
            Provider("embed", "embedding", "toy"),
        ]
        self.current_persona = Persona("default", "你是小珀，群里的机器人。")
        self.plugin_names = ["astrbot_plugin_amber"]
        self.platform_ids = {"qq": "aiocqhttp"}
        self.closed_groups: set[str] = set()  # by the host's own settings
        self.calls: list[ModelCall] = []
        self.embedded: list[list[str]] = []
        self.sent: list[tuple[str, str]] = []  # session and text
        self.unreachable: set[str] = set()  # sessions where the bot cannot write unprompted
        self.admins_reachable = True
        self.told_admins: list[str] = []
        self.removed_turns: list[tuple[str, str, str, list[str] | None]] = []
        self.conversations: list[dict[str, Any]] = []  # as AstrBot's dashboard exports them
        self.histories: dict[str, list[Incoming] | Exception] = {}  # of QQ groups, oldest first
        self.platform_limits: list[Words] = []

    async def generate(
        self, provider: str, session: str, system: str, prompt: str, images: Sequence[str]
    ) -> Completion:
        self.calls.append(call := ModelCall(provider, system, prompt, images, session))
        answer = await _settled(self.answers.popleft() if self.answers else self.model(call))
        return Completion(
            answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        )

    async def embed(self, provider: str, texts: list[str]) -> list[list[float]]:
        self.embedded.append(texts)
        return await _settled(self.embedder(texts))

    def providers(self) -> list[Provider]:
        return self.provider_list

    async def persona(self, session: str) -> Persona:
        return self.current_persona

    def personas(self) -> list[str]:
        return ["default"]

    async def may_speak(self, session: str, group: str) -> bool:
        return group not in self.closed_groups

    async def send(self, session: str, text: str) -> bool:
        if session in self.unreachable:
            return False
        self.sent.append((session, text))
        return True

    async def can_send(self, session: str) -> bool:
        return session not in self.unreachable

    async def tell_admins(self, text: str) -> bool:
        if self.admins_reachable:
            self.told_admins.append(text)
        return self.admins_reachable

    async def remove_turns(
        self, platform: str, kind: str, chat: str, texts: Sequence[str] | None
    ) -> None:
        self.removed_turns.append((platform, kind, chat, None if texts is None else list(texts)))

    async def saved_conversations(self) -> AsyncGenerator[dict[str, Any]]:
        for row in self.conversations:
            yield row

    async def group_history(
        self, platform: str, group: str, *, limit: int, since: int
    ) -> list[Incoming]:
        messages = await _settled(self.histories.get(group, []))
        return [message for message in messages if message.sent_at >= since][-limit:]

    def limits(self) -> list[Words]:
        return self.platform_limits

    def save_setting(self, group: str, name: str, value: object) -> None:
        self.config.setdefault(group, {})[name] = value

    def plugins(self) -> list[str]:
        return self.plugin_names

    def platforms(self) -> dict[str, str]:
        return self.platform_ids


async def _settled(answer: Any) -> Any:
    answer = await answer if inspect.isawaitable(answer) else answer
    if isinstance(answer, Exception):
        raise answer
    return answer


@dataclass(frozen=True)
class Given:
    """What a reply was given. `given.recalled` and the like are the block's sections."""

    block: str
    system_prompt: str
    tools: set[str]

    def __getattr__(self, section: str) -> str:
        found = re.search(
            rf"^<{section}>\n(.*)\n</{section}>$", self.block, re.DOTALL | re.MULTILINE
        )
        return found[1] if found else ""


class FakeChat:
    """People are known by their ids, which are their names too unless `name=` is given.

    Everything happens in the group "g1" unless `group=` says otherwise; `group=""` is private.
    Other keywords are fields of Incoming.
    """

    def __init__(self, folder: Path, **config: dict[str, Any]) -> None:
        self.path = folder / "plugin_data" / "astrbot_plugin_amber" / "amber.db"
        self.clock = FakeClock()
        self.host = FakeHost(config)
        self._ids = itertools.count(1)

    async def __aenter__(self) -> "FakeChat":
        self.env = Env(self.path, self.host.config, self.host, self.clock)
        self.app = App(self.env)
        await self.app.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.app.stop()

    async def restart(self, **changes: dict[str, Any]) -> None:
        """Reload, as saving the config panel does: `restart(recall={"token_budget": 800})`."""
        await self.app.stop()
        for group, values in changes.items():
            self.host.config.setdefault(group, {}).update(values)
        await self.__aenter__()

    def message(self, user: str, text: str, group: str = "g1", **fields: Any) -> Incoming:
        platform = fields.pop("platform", "qq")
        defaults = {
            "name": user,
            "sent_at": self.clock.now(),
            "external_id": str(next(self._ids)),
            "session": f"{platform}:{'Group' if group else 'Friend'}Message:{group or user}",
            "persona": self.host.current_persona.id,
            "to_bot": not group,
            "is_admin": user == ADMIN,
        }
        return Incoming(platform, group, user, text=text, **defaults | fields)

    def say(self, user: str, text: str, **fields: Any) -> Incoming:
        """A second passes with each message."""
        self.clock.advance(seconds=1)
        message = self.message(user, text, **fields)
        self.app.observe(message)
        return message

    def chatter(self, count: int, **fields: Any) -> None:
        """Filler that matches no question."""
        for number in range(count):
            self.say(
                f"filler{number % 3}",
                f"zzz{'x' * (number % 7)} {next(self._ids) + 900000}",
                **fields,
            )

    async def ask(
        self, user: str, text: str, reply: str = "", held: Sequence[str] = (), **fields: Any
    ) -> Given:
        """Address the bot, which answers with `reply` if there is one."""
        await self.app.catch_up()
        message = self.say(user, text, to_bot=True, **fields)
        prepared = await self.app.prepare(message, self.host.current_persona.prompt, held)
        with suppress(Refusal, *UNAVAILABLE):
            await self.env.db.run(lambda db: None)  # a reply leaves ahead of its commit
        self.app.finish(message, reply)
        return Given(prepared.block, prepared.system_prompt, prepared.tools)

    async def command(self, user: str, text: str, **fields: Any) -> str:
        await self.app.catch_up()
        caller = await self.app.caller(self.message(user, text, to_bot=True, **fields))
        return await commands.run(self.app.parts, caller, text.removeprefix("/"))

    async def tool(self, message: Incoming, tool: str, /, **arguments: Any) -> str:
        """The model calls a tool while answering `message`."""
        await self.app.catch_up()
        (found,) = [one for one in tools.ALL if one.name == tool]
        return await tools.run(self.app.parts, await self.app.caller(message), found, arguments)

    async def settle(self, **wait: float) -> None:
        """Let time pass, as in `settle(minutes=5)`, and run every job that is then due."""
        self.clock.advance(**wait)
        for _ in range(10_000):
            if not (running := await self.app.tick()):
                return
            await asyncio.gather(*running)
        raise RuntimeError("a job keeps falling due")

    def sql(self, statement: str, *values: Any) -> list[Any]:
        """Read or edit the file from outside, as an SQLite browser would."""
        with closing(apsw.Connection(str(self.path))) as db:
            db.set_busy_timeout(5000)
            return db.execute(statement, values).fetchall()
