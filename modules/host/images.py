"""The copies and captions that AstrBot makes of images. Amber fetches none itself."""

import asyncio
import re
from pathlib import Path

from astrbot.api import message_components as parts
from astrbot.api.event import AstrMessageEvent
from astrbot.api.provider import ProviderRequest
from astrbot.api.star import Context
from astrbot.core.agent.message import TextPart
from astrbot.core.utils.astrbot_path import get_astrbot_temp_path

from ..app import REPLY_WAIT_SECONDS, App
from ..core.ports import Incoming
from ..core.text import media
from .conversations import group_context
from .events import is_onebot
from .replies.request import model_can

_GROUP_CAPTION = re.compile(r" \[Image: ((?:[^\[\]]|\[[^\[\]]*+\])*+)\]")
_REPLY_CAPTION = re.compile(r"<image_caption>(.*)</image_caption>", re.DOTALL)
_FETCHED = ("http://", "https://", "base64://", "data:")


def receive(context: Context, app: App, event: AstrMessageEvent, message: Incoming) -> None:
    """Once the host has fetched the message's images and added it to its own group context."""
    if message.images:
        pairs = zip(_images(event.get_messages()), message.images, strict=False)
        app.images.arrived(message, [_host_copy(event, *pair) for pair in pairs])
        if len(captions := _group_captions(context, event)) == len(message.images):
            app.images.adopt(message, captions)


async def prepare(
    context: Context, app: App, event: AstrMessageEvent, req: ProviderRequest, message: Incoming
) -> None:
    texts = (getattr(part, "text", "") for part in req.extra_user_content_parts)
    captions = [found[1] for text in texts if (found := _REPLY_CAPTION.fullmatch(text))]
    chain = event.get_messages()
    quoted = [
        part for reply in chain if isinstance(reply, parts.Reply) for part in reply.chain or ()
    ]
    # The host writes one caption for all of a request's images, so they must all be this message's.
    if captions and message.images and len(_images(chain + quoted)) == len(message.images):
        app.images.adopt(message, captions[:1])
    if app.env.settings.images.provider and message.to_bot:
        blind = bool(message.images) and not (captions or await model_can(context, event, "image"))
        async with asyncio.timeout(app.env.settings.images.wait_seconds + REPLY_WAIT_SECONDS):
            captions = await app.images.before_reply(await app.caller(message), blind=blind)
        for caption in captions:
            req.extra_user_content_parts.append(
                TextPart(text=media.placeholder(media.IMAGE, caption)).mark_as_temp()
            )


def _images(chain: list[object]) -> list[parts.Image]:
    return [part for part in chain if isinstance(part, parts.Image) and (part.url or part.file)]


def _host_copy(event: AstrMessageEvent, image: parts.Image, as_sent: str) -> Path | None:
    """The host passes a local path on as it came, so only its own temporary files are trusted.

    Other adapters put files there before a message is seen; on OneBot a path is the sender's word.
    """
    if not image.path or (is_onebot(event) and not as_sent.startswith(_FETCHED)):
        return None
    path = Path(image.path).resolve()
    return path if path.is_relative_to(Path(get_astrbot_temp_path()).resolve()) else None


def _group_captions(context: Context, event: AstrMessageEvent) -> list[str]:
    """The host offers these nowhere but in the lines that it keeps for its next reply."""
    record, kept = event.get_extra("_group_context_record_id"), group_context(context)
    if not (record and kept):
        return []
    session = event.unified_msg_origin
    lines = dict(zip(kept._record_ids[session], kept.raw_records[session], strict=False))
    return _GROUP_CAPTION.findall(lines.get(record, ""))
