"""The dream's calls for one chat in one night: their budget, and getting round a rejected memory."""

from collections.abc import Awaitable, Callable

from ..core.db.queries import Row
from ..core.env import Env
from ..core.models.answers import BadAnswer, Declined, parse_object
from ..core.models.gateway import Filtered, ModelError
from ..core.text.tokens import count_tokens
from .stages import SQL, Stage

PURPOSE = "dream"
CALL_TOKENS, SMALLEST_CALL = 3000, 1000
MOST_REJECTIONS = 12  # enough to single out one memory of a full sheet
HARMLESS = "<notes>\n# u1 Ann\n1* 2020-01-01 Likes tea\n</notes>"


class Calls:
    """`left` is the input tokens still to spend. `put_off` holds the memories that failed tonight."""

    def __init__(self, env: Env, chat: Row, system: str, tokens: int) -> None:
        self._env, self._chat, self._system = env, chat, system
        self._rejections = 0
        self.left = tokens
        self.put_off: dict[int, ModelError] = {}

    @property
    def room(self) -> int:
        """The tokens that the next call has for notes; 0 if it is not worth making."""
        if self.left < SMALLEST_CALL:
            return 0
        return min(self.left, CALL_TOKENS) - count_tokens(self._system)

    async def ask(self, prompt: str) -> str:
        self.left -= count_tokens(self._system + prompt)
        return await self._env.models.ask(
            PURPOSE,
            system=self._system,
            prompt=prompt,
            session=self._chat["session"],
            chat_id=self._chat["id"],
            provider=self._env.settings.dream.provider,
        )

    async def settle(self, ids: list[int], work: Callable[[list[int]], Awaitable[None]]) -> None:
        """Halve a sheet that is rejected, so that one memory cannot hold up the rest."""
        try:
            await work(ids)
        except (Filtered, BadAnswer) as error:
            self._rejections += 1
            if self._rejections > MOST_REJECTIONS:
                raise
            if self._rejections == 1:
                parse_object(await self.ask(HARMLESS))  # raises if the fault is the model's
            if len(ids) > 1:
                await self.settle(ids[: len(ids) // 2], work)
                await self.settle(ids[len(ids) // 2 :], work)
            elif isinstance(error, (Filtered, Declined)):
                await self._env.db.write(None, SQL.mark.run, ids=ids, stages=Stage.REFUSED)
            else:
                self.put_off[ids[0]] = error

    def finish(self) -> None:
        """Raise what was put off, now that the rest is done."""
        if self.put_off:
            raise self.put_off.popitem()[1]
