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
from ..ports import IMPRESSION, Host
from ..settings import Settings
from ..text import secrets
from ..text.quoting import storable
from ..text.tokens import count_tokens

SQL = Queries("spending")
# How providers word a refusal by their content filter.
_FILTERED = re.compile(
    r"content.?(filter|policy|management|exists.risk|moderation)|data.?inspection|inappropriate"
    r"|sensitive|safety|prohibited|high risk|敏感|不安全|违规|内容安全|审核",
    re.IGNORECASE,
)


class ModelError(Exception):
    """A call failed, and may work later."""


class Filtered(ModelError):
    """The provider rejected the text itself, so the same call will fail again."""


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
        provider: str = "",
        images: Sequence[str] = (),
        seconds: float | None = None,
    ) -> str:
        """Ask `provider`, or else Amber's general one, or else the session's own model."""
        general = self._settings().general
        system, prompt = (
            system.replace(IMPRESSION, ""),
            secrets.masked(prompt.replace(IMPRESSION, ""), shared=True),
        )
        estimate = await asyncio.to_thread(count_tokens, system + prompt)
        await self.check_budget(estimate)
        with self._spending(purpose, estimate) as spent:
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

    @contextmanager
    def _spending(self, purpose: str, estimate: int) -> Iterator[dict[str, int]]:
        spent = {"input": estimate, "output": 0, "failed": 1}
        self._in_flight += estimate
        try:
            yield spent
        finally:
            self._in_flight -= estimate
            self._db.later(SQL.record.run, day=self._clock.day(), purpose=purpose, **spent)


async def _within[T](call: Awaitable[T], seconds: float, spent: dict[str, int]) -> T:
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        raise ModelError(f"no answer within {seconds:g} s") from None
    except Exception as error:  # each provider's library has its own kinds
        spent["input"] = 0  # a call that is turned down is not billed; one that times out may be
        kind = Filtered if _FILTERED.search(str(error)) else ModelError
        raise kind(f"{type(error).__name__}: {error}") from error
