"""What was said before Amber heard it: AstrBot's conversations, and a QQ group's history."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import replace
from itertools import count
from typing import Any

from astrbot.api.star import Context

from .. import commands
from ..core.language import Refusal
from ..core.ports import Incoming, Offline
from . import onebot, pipeline, safety, segments

type Raw = dict[str, Any]

CONVERSATIONS_PER_PAGE = 5  # one may hold megabytes of pictures
PAGE = 50
PAUSE_SECONDS = 0.5  # between two requests, since QQ watches for accounts that scrape
ANSWER_SECONDS = 30


async def conversations(context: Context) -> AsyncGenerator[Raw]:
    for page in count(1):
        listed, _ = await context.conversation_manager.get_filtered_conversations(
            page=page, page_size=CONVERSATIONS_PER_PAGE, sort_order="asc"
        )
        if not listed:
            return
        for one in listed:
            yield {
                "cid": one.cid,
                "user_id": one.user_id,
                "persona_id": one.persona_id,
                "created_at": one.created_at,
                "updated_at": one.updated_at,
                "content": one.history,
            }


async def of_group(context: Context, template: Incoming, limit: int, since: int) -> list[Incoming]:
    """`template` has the group's platform, id, session and persona."""
    config, adapter = (
        context.get_config(template.session),
        context.get_platform_inst(template.platform),
    )
    if safety.asks_a_service(config):
        raise Refusal(
            "AstrBot 开着百度内容审核，群历史没有经过它的检查，所以不读取。",
            "AstrBot has Baidu's content check on, which a group's history has not passed, so it is not read.",
        )
    client = adapter.get_client() if adapter else None
    # aiocqhttp has no public list of the accounts that are connected.
    if not (accounts := list(getattr(client, "_wsr_api_clients", ()))):
        raise Offline(
            "QQ 客户端还没有连上 AstrBot，请连上后再试。",
            "The QQ client is not connected to AstrBot. Try again once it is.",
        )
    cause = ""
    for account in accounts:
        try:
            found = await _pages(client, account, template.group, limit, since)
        except Exception as error:  # each client fails in its own way
            cause = str(getattr(error, "retcode", "") or type(error).__name__)
            continue
        names = {_user(raw): _name(raw) for raw in found}
        own = replace(template, account=account)
        return [_incoming(raw, own, names, config) for raw in found]
    raise Refusal(
        f"QQ 客户端没有给出这个群的历史消息（{cause}）。它可能不支持 get_group_msg_history（NapCat 和 LLOneBot 支持），"
        "或者机器人不在这个群里。也可以导入导出的聊天记录文件。",
        f"The QQ client gave no history of that group ({cause}). It may lack get_group_msg_history, which "
        "NapCat and LLOneBot have, or the bot is not in the group. An exported file can be imported instead.",
    )


async def _pages(client: Any, account: str, group: str, limit: int, since: int) -> list[Raw]:
    """Oldest first. Each page is asked for by the oldest message so far, and may repeat that one."""
    found: list[Raw] = []
    seen: set[object] = set()
    request = {"self_id": account, "group_id": int(group), "count": PAGE}
    while len(found) < limit:
        await asyncio.sleep(PAUSE_SECONDS)
        try:
            call = client.call_action("get_group_msg_history", **request)
            answer = await onebot.answer_to(call, ANSWER_SECONDS)
            page = _oldest_first(answer["messages"])
        except Exception:
            if not found:
                raise
            break  # NapCat answers with an error where the history ends
        if not (page := [raw for raw in page if raw["message_id"] not in seen]):
            break
        seen.update(raw["message_id"] for raw in page)
        found = page + found
        if int(page[0]["time"]) < since:
            break
        request |= {
            "message_seq": page[0].get("message_seq") or page[0]["message_id"],
            "reverseOrder": True,
        }
    return [
        raw for raw in found[-limit:] if int(raw["time"]) >= since and _user(raw) not in ("", "0")
    ]


def _oldest_first(page: list[Raw]) -> list[Raw]:
    """A client may take `reverseOrder` to mean newest first, and many messages share a second."""
    if page and int(page[0]["time"]) > int(page[-1]["time"]):
        page = page[::-1]
    return sorted(page, key=lambda raw: int(raw["time"]))


def _user(raw: Raw) -> str:
    return str(raw.get("user_id") or (raw.get("sender") or {}).get("user_id") or "")


def _name(raw: Raw) -> str:
    sender = raw.get("sender") or {}
    return str(sender.get("card") or sender.get("nickname") or "")


def _incoming(raw: Raw, template: Incoming, names: dict[str, str], config: Any) -> Incoming:
    """A command, and whatever the host's keywords block, has no text."""
    content = raw.get("message") or raw.get("raw_message")
    text = segments.text_of(content, template.account, names)
    prefix = next((one for one in config["wake_prefix"] if one and text.startswith(one)), "")
    to_bot = bool(prefix) or template.account in segments.values(content, "at", "qq")
    said = text.removeprefix(prefix).strip()
    is_command = commands.REVIEW_ANSWER.match(said) or (
        to_bot
        and (commands.is_command(said, prefixed=bool(prefix)) or pipeline.is_registered(said))
    )
    if is_command or safety.has_keyword(text, config):
        text = ""
    elif prefix and not prefix[-1].isalnum():
        text = said
    return replace(
        template,
        user=_user(raw),
        name=_name(raw),
        text=text,
        sent_at=int(raw["time"]),
        external_id=str(raw["message_id"]),
        reply_to=next(iter(segments.values(content, "reply", "id")), None),
        to_bot=to_bot,
    )
