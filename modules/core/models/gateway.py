"""The gateway that every model call goes through: a deadline, the ledger and the daily cap.

Each call is one attempt. Retrying is left to the job that made it, which backs off.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from ..clock import Clock
from ..db.database import Database
from ..db.queries import Queries, Row
from ..ports import IMPRESSION, Host, Refused
from ..settings import Settings
from ..text import secrets
from ..text.quoting import storable
from ..text.tokens import count_tokens

SQL = Queries("core/spending")
# How providers word a refusal by their content filter. A word such as "sensitive" is not enough.
_FILTERED = re.compile(
    r"content.?(filter|policy|management|exists.risk|moderation|blocked)|data.?inspection"
    r"|(inappropriate|prohibited|unsafe|(?<!case.)(?<!in)sensitive).?(content|word|information|text|input)"
    r"|(input|output|prompt|text).?(new.)?sensitive|considered high risk|flagged"
    r"|safety (checks?|system|filters?|settings|polic|reasons)|(finish|block).?reason\W+(\w+\.)?(safety|spii|blocklist)"
    r"|violat\w+ .{0,40}polic|stop.?reason\W+refusal|recitation"
    r"|敏感(内容|词|信息)|(不安全|违规|不当|不合规)的?(或敏感)?(内容|信息)|内容(安全|审核|违规|不合规)|审核(不|未)通过",
    re.IGNORECASE,
)
_TOO_MUCH = re.compile(
    r"timed? ?out|\b(413|504|524)\b|deadline.exceeded|context.(length|window)|too (long|large)"
    r"|maximum.{0,30}tokens|超时|超[出过长].{0,10}(长度|上下文)",
    re.IGNORECASE,
)
# A chat that has spent the first share of the cap stops at the second, which leaves the rest to others.
HEAVY_SHARE, HEAVY_LIMIT = 0.2, 0.8


class ModelError(Exception):
    """A call failed, and may work later."""


class Filtered(ModelError):
    """The provider rejected the text itself, so the same call will fail again."""


class TooMuch(ModelError):
    """No answer came in time, or the prompt was too long. A smaller one may work."""


class OverBudget(ModelError):
    """Today's tokens are spent."""


class Models:
    def __init__(
        self, host: Host, db: Database, clock: Clock, settings: Callable[[], Settings]
    ) -> None:
        self._host, self._db, self._clock, self._settings = host, db, clock, settings
        self._in_flight = 0

    async def ask(
        self,
        purpose: str,
        *,
        system: str,
        prompt: str,
        session: str,
        chat_id: int | None = None,
        provider: str = "",
        images: Sequence[str] = (),
        seconds: float | None = None,
    ) -> str:
        """Ask `provider`, or else Amber's general one, or else the session's own model.

        The call counts towards the share of the chat `chat_id`.
        """
        general = self._settings().general
        system, prompt = (
            system.replace(IMPRESSION, ""),
            secrets.masked(prompt.replace(IMPRESSION, ""), shared=True),
        )
        estimate = await asyncio.to_thread(count_tokens, system + prompt)
        heavy = chat_id and await self._is_heavy(chat_id)
        await self.check_budget(estimate, HEAVY_LIMIT if heavy else 1)
        with self._spending(purpose, estimate, chat_id) as spent:
            call = self._host.generate(
                provider or general.provider, session, system, prompt, images
            )
            answer = await _within(call, seconds or general.model_timeout, spent)
            text = storable(answer.text)
            spent["input"] = answer.input_tokens or estimate
            spent["output"] = answer.output_tokens or count_tokens(text)
            if not text.strip():
                raise ModelError("the model's answer was empty")
            spent["failed"] = 0
        return text

    async def embed(
        self, purpose: str, provider: str, texts: list[str], seconds: float
    ) -> list[list[float]]:
        """Recall goes on at the cap, so background callers check the budget themselves."""
        texts = [secrets.masked(text) for text in texts]
        with self._spending(purpose, sum(map(count_tokens, texts))) as spent:
            vectors = await _within(self._host.embed(provider, texts), seconds, spent)
            if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1 or not vectors[0]:
                raise ModelError(f"{provider} did not return one vector for each text")
            spent["failed"] = 0
        return vectors

    async def today(self) -> list[Row]:
        await self._db.flush()
        return await self._db.run(partial(SQL.on_day.rows, day=self._clock.day()))

    async def check_budget(self, tokens: int, share: float = 1) -> None:
        """Raise unless `tokens` more stay within a share of the daily cap."""
        if cap := self._settings().general.daily_tokens:
            spent = sum(row["tokens"] for row in await self.today())
            if spent + self._in_flight + tokens > cap * share:
                raise OverBudget(f"the daily cap of {cap} tokens is reached")

    async def _is_heavy(self, chat_id: int) -> bool:
        if not (cap := self._settings().general.daily_tokens):
            return False
        await self._db.flush()
        spent = await self._db.run(partial(SQL.of_chat.value, chat=chat_id, day=self._clock.day()))
        return bool(spent and spent > cap * HEAVY_SHARE)

    @contextmanager
    def _spending(
        self, purpose: str, estimate: int, chat_id: int | None = None
    ) -> Iterator[dict[str, int]]:
        spent = {"input": estimate, "output": 0, "failed": 1}
        self._in_flight += estimate
        try:
            yield spent
        finally:
            self._in_flight -= estimate
            day = self._clock.day()
            self._db.later(SQL.record.run, day=day, purpose=purpose, chat=chat_id, **spent)


async def _within[T](call: Awaitable[T], seconds: float, spent: dict[str, int]) -> T:
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        raise TooMuch(f"no answer within {seconds:g} s") from None
    except Exception as error:  # each provider's library has its own kinds
        spent["input"] = 0  # a call that is turned down is not billed; one that times out may be
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, Refused) or _FILTERED.search(cause):
            raise Filtered(cause) from error
        if _TOO_MUCH.search(cause) and "connect" not in cause.lower():
            raise TooMuch(cause) from error
        raise ModelError(cause) from error
