"""The tool that counts messages."""

from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.models.answers import Json
from ..recall.recap.requests import Request
from .search import catch_up, read_span_argument, text_of
from .tool import STRING, Tool


async def count_messages(parts: Parts, caller: Caller, arguments: Json) -> str:
    word = text_of(arguments, "word")
    span = read_span_argument(parts, text_of(arguments, "span"))
    request = Request("mentions" if word else "top", span, words=word)
    return await catch_up(parts, caller, request, person=text_of(arguments, "person"))


TOOLS = [
    Tool(
        "count_messages",
        "Exact counts by member.",
        {"span": STRING, "word": STRING, "person": STRING},
        (),
        count_messages,
    ),
]
