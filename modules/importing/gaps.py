"""Fetching what QQ groups said while Amber was not running."""

from ..core import jobs
from ..core.clock import DAY, MINUTE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal, logger
from ..core.ports import Offline
from . import from_host, operations
from .logged import SQL
from .reading import Options

JOB = "gap"
LONGEST_GAP = 3 * DAY
MOST_MESSAGES = 500  # of each group
QUIET_DAYS = 30  # a group that has been silent for longer is not asked about
FIRST_WAIT, RETRY_WAIT = (
    3,
    MINUTE // 4,
)  # seconds; the client connects some time after AstrBot starts


class Gaps:
    def __init__(self, env: Env) -> None:
        self._env = env
        self._groups: list[Row] = []
        env.jobs.register(JOB, self._fill)

    def note(self, db: Db) -> None:
        """At the start, before anything new is logged."""
        env, now = self._env, self._env.clock.now()
        # A group that is left out now has no gap to fill when it is let in again.
        SQL.lose_touch.run(db)
        adapters = env.host.platforms()
        self._groups = [
            group
            for group in SQL.last_heard.rows(db, after=now - QUIET_DAYS * DAY)
            if adapters.get(group["platform"]) == "aiocqhttp"
        ]
        if self._groups:
            jobs.schedule(db, JOB, at=now + FIRST_WAIT)

    async def _fill(self, key: int) -> int | None:
        for group in list(self._groups):
            try:
                await self._fill_group(group)
            except Offline:
                continue
            except Refusal as refusal:
                logger.info("%s: %s", group["external_id"], self._env.say(*refusal.words))
            self._groups.remove(group)
        return self._env.clock.now() + RETRY_WAIT if self._groups else None

    async def _fill_group(self, group: Row) -> None:
        env = self._env
        options = Options(group["platform"], group["external_id"], limit=str(MOST_MESSAGES))
        async with operations.new_stage(env, options) as stage:
            await from_host.stage_group(
                env, stage, max(group["heard_at"], env.clock.now() - LONGEST_GAP)
            )
            stage.finish()
            if stage.report.found:
                await operations.write(env, stage, digest="waiting")
