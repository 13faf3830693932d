"""The dream's four stages that compare memories. They share each call."""

import asyncio
from collections import Counter
from functools import partial

from ..core.clock import DAY
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.models.answers import parse_sections
from ..core.names import Names
from ..core.visibility import Viewer
from . import sheet as sheets
from .calls import Calls
from .stages import SQL, Stage, pending
from .verdicts import SHAPES, Verdicts


class Review:
    """One night of one chat. Each call's results are committed, and added to `tally`, as they come."""

    def __init__(
        self, env: Env, chat: Row, stages: Stage, tally: Counter[str], tokens: int
    ) -> None:
        self._env, self._chat, self._stages, self._tally = env, chat, stages, tally
        self._viewer = Viewer(chat["id"], alone=True)
        self.calls = Calls(env, chat, sheets.instructions(stages), tokens)

    async def run(self) -> None:
        read, viewer, calls = self._env.db.read, self._viewer, self.calls
        while room := calls.room:
            waiting = await read(viewer, pending, self._chat["id"], self._stages)
            if not (waiting := [row for row in waiting if row["id"] not in calls.put_off]):
                break
            new = await asyncio.to_thread(sheets.choose_new, waiting, room)
            settled: list[Row] = []
            if self._stages != Stage.KNOWLEDGE:
                for subject in {row["subject_id"] for row in new}:
                    settled += await read(viewer, self._settled, subject, new[0]["persona"])
            settled = await asyncio.to_thread(sheets.choose_settled, new, settled, room)
            judge = partial(self._judge, new={row["id"] for row in new})
            await calls.settle(sheets.in_order(new + settled), judge)

    def _settled(self, db: Db, subject: int | None, persona: str) -> list[Row]:
        marks = {"stages": self._stages, "refused": Stage.REFUSED}
        about = {"chat": self._chat["id"], "subject": subject, "persona": persona}
        ids = SQL.settled.column(db, **marks, **about, recently=self._env.clock.now() - 90 * DAY)
        return SQL.current.rows(db, ids=ids)

    async def _judge(self, ids: list[int], new: set[int]) -> None:
        env = self._env

        def write(db: Db) -> sheets.Sheet:
            rows, linked = SQL.current.rows(db, ids=ids), SQL.linked.column(db, ids=ids)
            return sheets.write(rows, new, linked, Names(db), env.clock)

        sheet = await env.db.read(self._viewer, write)
        if sheet.new:
            answer = parse_sections(await self.calls.ask(sheet.prompt), SHAPES)
            await env.db.flush()  # a retraction may be waiting
            self._tally += await env.db.write(
                self._viewer, lambda db: Verdicts(db, sheet, env.clock).apply(answer, self._stages)
            )
