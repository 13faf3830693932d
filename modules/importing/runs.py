"""Imports in the background, which report to a chat and go on after a restart."""

import json
from contextlib import suppress
from dataclasses import asdict
from functools import partial

from ..core import jobs
from ..core.clock import HOUR, MINUTE
from ..core.db.database import UNAVAILABLE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal, logger
from . import from_host, operations
from .formats import TITLES
from .gaps import Gaps
from .logged import SQL
from .reading import Options
from .wording import describe

JOB, OFFER = "import", "offer"
REPORT_SECONDS = 60


class Background:
    def __init__(self, env: Env) -> None:
        self._env, self._gaps = env, Gaps(env)
        env.jobs.register(JOB, partial(_work, env))
        env.jobs.register(OFFER, self._offer)

    async def open(self) -> None:
        """At each start. At the first, admins hear in private of what could be imported."""
        env = self._env
        is_new = await env.db.run(SQL.is_new.value)
        env.db.later(self._gaps.note)
        if words := await notice(env):
            logger.info(words)
            if is_new:  # no platform is connected yet
                env.db.later(jobs.ensure, OFFER, at=env.clock.now() + MINUTE)

    async def _offer(self, key: int) -> int | None:
        env = self._env
        words = "" if await runs(env) else await notice(env)
        return env.clock.now() + HOUR if words and not await env.host.tell_admins(words) else None


async def start(env: Env, source: str, options: Options, session: str = "") -> None:
    """Queue an import. Progress and result go to `session`, and stand in `runs`."""
    await operations.check(env, source, options)
    source = source.lower() if source.lower() in TITLES else source

    def queue(db: Db) -> None:
        key = SQL.queue.value(db, source=source, options=asdict(options), session=session)
        jobs.schedule(db, JOB, key, at=env.clock.now())

    await env.db.write(None, queue)


async def runs(env: Env) -> list[Row]:
    """The rows of import_run, oldest first."""
    return await env.db.run(SQL.runs.rows)


async def notice(env: Env) -> str:
    """Word of what this AstrBot has that has not been imported; '' if there is none."""
    done = {row["source"] for row in await runs(env) if not row["failed"]}
    waiting = [name for name in await operations.found(env) if name not in done]
    plugins = ", ".join(TITLES[name] for name in waiting if name != from_host.ASTRBOT)
    sentences = []
    if from_host.ASTRBOT in waiting:
        sentences.append(
            env.say(
                "AstrBot 里存着以前的对话，琥珀可以把它们记起来：管理员私聊发送 /记忆 导入 astrbot 先看预览。",
                "AstrBot has earlier conversations for Amber to remember. "
                "An admin can preview them with /mem import astrbot, in private.",
            )
        )
    if plugins:
        sentences.append(
            env.say(
                f"发现 {plugins} 的数据。管理员私聊发送 /记忆 导入 即可预览并导入。",
                f"Found data of {plugins}. An admin can preview and import it with /mem import, in private.",
            )
        )
    return "\n".join(sentences)


async def _work(env: Env, key: int) -> None:
    row = next((row for row in await runs(env) if row["id"] == key and not row["ended_at"]), None)
    if not row:
        return
    reported = env.clock.now()

    async def tell(words: str) -> None:
        logger.info(words)
        if row["session"]:
            with suppress(Exception):  # the platform may be offline; `runs` has it all
                await env.host.send(row["session"], words)

    async def progress(done: int, total: int) -> None:
        nonlocal reported
        if not row["done"] or done - row["done"] >= total / 100:
            row["done"] = done
            env.db.later(SQL.progress.run, id=key, done=done, total=total)
        if env.clock.now() - reported >= REPORT_SECONDS:
            reported = env.clock.now()
            await tell(env.say(f"正在导入：{done} / {total}", f"Importing: {done} of {total}"))

    # A second snapshot would hold half of the import, and push out an older one.
    is_new, row["done"], failed = not row["done"], 0, False
    try:
        options = Options(**json.loads(row["options"]))
        report = await operations.run(env, row["source"], options, progress, snapshot=is_new)
        result = describe(env, report)
    except UNAVAILABLE:
        raise  # the job is retried
    except Exception as error:
        if not isinstance(error, Refusal):
            logger.exception("An import failed")
        cause = env.say(*error.words) if isinstance(error, Refusal) else repr(error)
        result, failed = env.say(f"导入失败。{cause}", f"The import failed. {cause}"), True
    # A cause may quote the file, and erasure does not reach this table.
    kept = (
        result
        if not failed
        else env.say("导入失败，预览可以看到原因。", "It failed; a preview shows why.")
    )
    await env.db.write(
        None,
        SQL.end.run,
        id=key,
        now=env.clock.now(),
        failed=failed,
        result=kept.partition("\n·")[0],
    )
    await tell(result)
