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
FIRST_WAIT, LONGEST_WAIT = 3, MINUTE  # seconds


class Gaps:
    def __init__(self, env: Env) -> None:
        self._env, self._started_at = env, env.clock.now()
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
        env, offline = self._env, set()
        for group in list(self._groups):
            if group["platform"] in offline:
                continue
            try:
                await self._fill_group(group)
            except Offline:
                offline.add(group["platform"])
                continue
            except Refusal as refusal:
                logger.info("%s: %s", group["external_id"], env.say(*refusal.words))
            self._groups.remove(group)
        # The client connects some time after AstrBot starts, or not for days.
        now = env.clock.now()
        return now + min(max(now - self._started_at, FIRST_WAIT), LONGEST_WAIT) if offline else None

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
