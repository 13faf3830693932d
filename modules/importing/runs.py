"""Imports in the background, which report to a chat and go on after a restart."""

import asyncio
import json
from contextlib import suppress
from dataclasses import asdict
from functools import partial

from ..core import jobs
from ..core.db.database import UNAVAILABLE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal, logger
from . import operations
from .messages import SQL
from .reading import Options
from .wording import TITLES, describe

JOB = "import"
REPORT_SECONDS = 60


def install(env: Env) -> None:
    env.jobs.register(JOB, partial(_work, env))


async def start(env: Env, source: str, options: Options, session: str = "") -> None:
    """Queue an import. Progress and result go to `session`, and stand in `runs`."""
    operations.locate(env, source)
    source = source.lower() if source.lower() in TITLES else source

    def queue(db: Db) -> None:
        key = SQL.queue.value(db, source=source, options=asdict(options), session=session)
        jobs.schedule(db, JOB, key, at=env.clock.now())

    await env.db.write(None, queue)


async def runs(env: Env) -> list[Row]:
    """The rows of import_run, oldest first."""
    return await env.db.run(SQL.runs.rows)


async def notice(env: Env) -> str:
    """Word of other plugins' data that has not been imported; '' if there is none."""
    done = {row["source"] for row in await runs(env) if not row["failed"]}
    present = await asyncio.to_thread(operations.found, env)
    names = ", ".join(TITLES[name] for name in present if name not in done)
    return names and env.say(
        f"发现 {names} 的数据。管理员私聊发送 /mem import 即可预览并导入。",
        f"Found data of {names}. An admin can preview and import it with /mem import, in private.",
    )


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
