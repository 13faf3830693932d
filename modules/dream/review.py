"""The dream's four stages that need a model. They share each call."""

import asyncio
from collections import Counter

from ..core.clock import DAY
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.models.answers import BadAnswer, Declined, Json, parse_object
from ..core.models.gateway import Filtered, ModelError
from ..core.names import Names
from ..core.text.tokens import count_tokens
from ..core.visibility import Viewer
from . import sheet as sheets
from .stages import SQL, Stage, pending
from .verdicts import Verdicts

PURPOSE = "dream"
CALL_TOKENS, SMALLEST_CALL = 3000, 1000
MOST_REJECTIONS = 12  # enough to single out one memory of a full sheet
HARMLESS = "<notes>\n# u1 Ann\n1* 2020-01-01 Likes tea\n</notes>"


class Review:
    """One night of one chat. Each call's results are committed, and added to `tally`, as they come."""

    def __init__(self, env: Env, chat: Row, stages: Stage, tally: Counter[str]) -> None:
        self._env, self._chat, self._stages, self._tally = env, chat, stages, tally
        self._viewer = Viewer(chat["id"], alone=True)
        self._system = sheets.instructions(stages)
        self._left = env.settings.dream.tokens
        self._rejections = 0
        self._put_off: dict[int, ModelError] = {}  # by memory id

    async def run(self) -> None:
        read, viewer = self._env.db.read, self._viewer
        while self._left >= SMALLEST_CALL:
            waiting = await read(viewer, pending, self._chat["id"], self._stages)
            if not (waiting := [row for row in waiting if row["id"] not in self._put_off]):
                break
            room = min(self._left, CALL_TOKENS) - count_tokens(self._system)
            new = await asyncio.to_thread(sheets.choose_new, waiting, room)
            settled: list[Row] = []
            if self._stages != Stage.KNOWLEDGE:
                for subject in {row["subject_id"] for row in new}:
                    settled += await read(viewer, self._settled, subject, new[0]["persona"])
            settled = await asyncio.to_thread(sheets.choose_settled, new, settled, room)
            await self._settle(sheets.in_order(new + settled), {row["id"] for row in new})
        if self._put_off:
            raise self._put_off.popitem()[1]

    def _settled(self, db: Db, subject: int | None, persona: str) -> list[Row]:
        marks = {"stages": self._stages, "refused": Stage.REFUSED}
        about = {"chat": self._chat["id"], "subject": subject, "persona": persona}
        ids = SQL.settled.column(db, **marks, **about, recently=self._env.clock.now() - 90 * DAY)
        return SQL.current.rows(db, ids=ids)

    async def _settle(self, ids: list[int], new: set[int]) -> None:
        """Halve a sheet that is rejected, so that one memory cannot hold up the rest."""
        try:
            await self._judge(ids, new)
        except (Filtered, BadAnswer) as error:
            self._rejections += 1
            if self._rejections > MOST_REJECTIONS:
                raise
            if self._rejections == 1:
                await self._ask(HARMLESS)  # raises if the fault is the model's
            if len(ids) > 1:
                await self._settle(ids[: len(ids) // 2], new)
                await self._settle(ids[len(ids) // 2 :], new)
            elif isinstance(error, (Filtered, Declined)):
                await self._env.db.write(None, SQL.mark.run, ids=ids, stages=Stage.REFUSED)
            else:
                self._put_off[ids[0]] = error

    async def _judge(self, ids: list[int], new: set[int]) -> None:
        env = self._env

        def write(db: Db) -> sheets.Sheet:
            rows, linked = SQL.current.rows(db, ids=ids), SQL.linked.column(db, ids=ids)
            return sheets.write(rows, new, linked, Names(db), env.clock)

        sheet = await env.db.read(self._viewer, write)
        if sheet.new:
            answer = await self._ask(sheet.prompt)
            await env.db.flush()  # a retraction may be waiting
            self._tally += await env.db.write(
                self._viewer, lambda db: Verdicts(db, sheet, env.clock).apply(answer, self._stages)
            )

    async def _ask(self, prompt: str) -> Json:
        self._left -= count_tokens(self._system + prompt)
        answer = await self._env.models.ask(
            PURPOSE,
            system=self._system,
            prompt=prompt,
            session=self._chat["session"],
            chat_id=self._chat["id"],
            provider=self._env.settings.dream.provider,
        )
        return parse_object(answer)
