"""The sources that need no file: AstrBot's conversations, and a QQ group's history."""

import asyncio
from contextlib import aclosing, nullcontext

from ..core.env import Env
from ..core.language import Refusal, logger
from ..core.ports import Incoming
from .formats import astrbot
from .logged import SQL
from .reading import Reading
from .records import Line, Place, Who
from .staging import Stage
from .values import text

ASTRBOT, QQ = "astrbot", "qq"
USUAL_MESSAGES, MOST_MESSAGES = 1000, 5000


async def has_older_conversations(env: Env) -> bool:
    """Whether AstrBot has talk from before Amber heard any."""
    first_heard = await env.db.run(SQL.first_heard_anywhere.value)
    try:
        async with aclosing(env.host.saved_conversations()) as conversations:
            async for row in conversations:
                if first_heard and row["created_at"] >= first_heard:
                    break
                if row["content"] not in (None, "", "[]", []):
                    return True
    except Exception:  # an offer is not worth a failed start
        logger.exception("AstrBot's conversations could not be read")
    return False


async def stage_conversations(env: Env, stage: Stage) -> None:
    stage.report.format, number = ASTRBOT, 0
    async for row in env.host.saved_conversations():
        records = astrbot.read(stage.reading, [(number := number + 1, row)])
        await asyncio.to_thread(stage.fill, "AstrBot", nullcontext((ASTRBOT, records)))


async def stage_group(env: Env, stage: Stage, since: int = 0) -> None:
    """The latest messages of the group that the options name, back to `since` at most."""
    place, limit = qq_group(env, stage.reading), message_limit(stage.reading.options.limit)
    stage.report.limit = limit
    messages = await env.host.group_history(place.platform, place.id, limit=limit, since=since)
    lines = (_line(place, message) for message in messages)
    await asyncio.to_thread(stage.fill, "QQ", nullcontext((QQ, lines)))


def qq_group(env: Env, reading: Reading) -> Place:
    options = reading.options
    if not options.group:
        raise Refusal("请加上 --group 群号，说明要读哪个群。", "Add --group ID to say which group.")
    place = reading.group(options.group)
    fitting = [name for name, adapter in env.host.platforms().items() if adapter == "aiocqhttp"]
    known = [name for name in fitting if Place("group", place.id, name) in reading.groups]
    platform = options.platform or place.platform or next(iter(known or fitting), "")
    if platform not in fitting:
        raise Refusal(
            "只有通过 OneBot（如 NapCat、LLOneBot）接入的 QQ 群能直接读取历史，其他平台请导入导出的文件。",
            "Only a QQ group on OneBot (such as NapCat or LLOneBot) has a history to read. Elsewhere, import a file.",
        )
    if not (options.platform or place.platform) and len(known or fitting) > 1:
        names = ", ".join(fitting)
        raise Refusal(
            f"请加上 --platform 平台ID（现有：{names}）。",
            f"Add --platform ID (there are: {names}).",
        )
    place = Place("group", place.id, platform)
    if not env.settings.general.serves(platform, place.id, reading.groups.get(place, "")):
        raise Refusal("琥珀没有在这个群里启用。", "Amber is not enabled in that group.")
    return place


def message_limit(given: str) -> int:
    if given and not (given.isdecimal() and len(given) < 9 and 0 < int(given) <= MOST_MESSAGES):
        raise Refusal(
            f"--limit 要在 1 到 {MOST_MESSAGES} 之间。", f"--limit is from 1 to {MOST_MESSAGES}."
        )
    return int(given or USUAL_MESSAGES)


def _line(place: Place, message: Incoming) -> Line:
    return Line(
        place,
        message.sent_at,
        who=None if message.user == message.account else Who(message.user, text(message.name)),
        text=text(message.text),
        id=message.external_id or "",
        reply_to=message.reply_to or "",
        live_ids=True,
        to_bot=message.to_bot,
        persona=message.persona,
    )
