"""The nightly dream: when it runs, and taking one chat through its stages."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from ..core import jobs
from ..core.chats import get_chat
from ..core.clock import DAY, HOUR
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal, logger
from ..core.models.answers import BadAnswer
from ..core.models.gateway import Filtered, ModelError, OverBudget
from ..core.visibility import EVERYTHING, Viewer
from .cueing import Cueing, tokens_wanted, without_cues
from .review import Review
from .stages import REVIEWING, SQL, TIDYING, Stage, Tidying, forget, pending, switched_on

JOB = "dream"
NIGHT = 0  # the job's key that starts a night; any other is a chat's id
PAGE = 100  # memories in one transaction
CUES_SHARE = 0.5  # of a night's tokens, at most
RETRY_HOURS = 2  # after the dream's hour; later failures wait for the next night


@dataclass
class Report:
    """`tally` counts merged, anchored, ended, patterns, links, cued, forgotten, reviewed and dropped."""

    tally: Counter[str] = field(default_factory=Counter)
    unfinished: bool = False  # some memories are left for another night
    error: ModelError | None = None


class Dream:
    def __init__(self, env: Env) -> None:
        self._env = env
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        env.jobs.register(JOB, self._run, longest_wait=2 * DAY)

    def resume(self, db: Db) -> None:
        """A night that is overdue stays due; one that is not follows the hour that is set."""
        night = self._next_night()
        jobs.schedule(db, JOB, NIGHT, at=night)
        jobs.SQL.move.run(db, name=JOB, key=NIGHT, at=night, now=self._env.clock.now())

    async def run_now(self, chat_id: int | None) -> Report:
        """Dream about one chat, or with None about each."""
        if not self._env.settings.dream.enabled:
            raise Refusal("梦境整理已在设置里关闭。", "The dream is switched off in the settings.")
        report = Report()
        for chat in [chat_id] if chat_id else await self._chats():
            await self._dream(chat, report)
        return report

    def _next_night(self) -> int:
        now = self._env.clock.local()
        today = now.replace(hour=self._env.settings.dream.hour, minute=0, second=0, microsecond=0)
        return int((today + timedelta(days=1 if today <= now else 0)).timestamp())

    async def _chats(self) -> list[int]:
        return await self._env.db.read(EVERYTHING, SQL.chats.column)

    async def _run(self, key: int) -> int | None:
        env, report = self._env, Report()
        if key == NIGHT:
            for chat in await self._chats():
                env.db.later(jobs.schedule, JOB, chat, at=env.clock.now())
            return self._next_night()
        if env.settings.dream.enabled:
            await self._dream(key, report)
        early = env.clock.now() < self._next_night() - DAY + RETRY_HOURS * HOUR
        outage = report.error and not isinstance(report.error, (BadAnswer, Filtered, OverBudget))
        return env.clock.now() + HOUR if outage and early else None

    async def _dream(self, chat_id: int, report: Report) -> None:
        env, viewer = self._env, Viewer(chat_id, alone=True)
        async with self._turns[chat_id]:
            chat = await env.db.read(viewer, get_chat, chat_id)
            if not chat:
                return
            stages = switched_on(env.settings)
            if await env.db.read(viewer, pending, chat_id, stages & TIDYING):
                report.tally += await self._sweep(viewer, Tidying(stages, env.clock))
            try:
                await self._ask_the_model(chat, stages & REVIEWING, report.tally)
            except ModelError as error:
                report.error = error
                logger.warning("The dream of chat %d stopped short: %s", chat_id, error)
                env.db.later(jobs.note_fault, JOB, env.clock.now(), error)
            if env.settings.dream.forgetting:
                report.tally += await self._sweep(viewer, partial(forget, now=env.clock.now()))
            unreviewed = await env.db.read(viewer, pending, chat_id, stages & REVIEWING)
            if unreviewed or await env.db.read(viewer, without_cues, chat_id):
                report.unfinished = True

    async def _ask_the_model(self, chat: Row, stages: Stage, tally: Counter[str]) -> None:
        """Cues come last, so that none is paid for a repeat, and have a share kept for them."""
        env, tokens = self._env, self._env.settings.dream.tokens
        viewer, most = Viewer(chat["id"], alone=True), int(tokens * CUES_SHARE)
        kept_back = await env.db.read(viewer, tokens_wanted, chat["id"], most)
        review = Review(env, chat, stages, tally, tokens - kept_back)
        await review.run()
        await Cueing(env, chat, tally, review.calls.left + kept_back).run()
        review.calls.finish()

    async def _sweep(
        self, viewer: Viewer, work: Callable[[Db, list[int]], Counter[str]]
    ) -> Counter[str]:
        def step(db: Db, after: Row) -> tuple[list[Row], Counter[str]]:
            page = SQL.page.rows(db, **after, chat=viewer.chat_id, limit=PAGE)
            return page, work(db, [row["id"] for row in page])

        tally, page = Counter[str](), [{"said_at": 0, "id": 0}]
        while page:
            page, done = await self._env.db.write(viewer, step, page[-1])
            tally += done
        return tally
