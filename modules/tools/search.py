"""The tool that searches the past, and tells of a span of it."""

from dataclasses import replace
from typing import cast

from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.db.queries import Db
from ..core.language import Refusal
from ..core.models.answers import Json, as_number
from ..core.names import Names
from ..core.text.terms import fold, simplified
from ..recall import graph_recall
from ..recall.recall import Ask
from ..recall.recap.answers import Reader, answer
from ..recall.recap.requests import Kind, Request, read_request
from ..recall.recap.spans import Span, read_argument
from .tool import BOOLEAN, INTEGER, STRING, Tool

SEARCH_TOKENS = 2000
LISTED_TOKENS = 1200  # less than a reply is given, since a tool's result stays in the history
LONGEST_ARGUMENT = 200
LISTS = ("recap", "report", "plans", "links")


def text_of(arguments: Json, name: str) -> str:
    value = arguments.get(name)
    return str(value).strip() if isinstance(value, str | int | list) and value else ""


def read_span_argument(parts: Parts, text: str, *, ahead: bool = False) -> Span | None:
    text = simplified(fold(text[:LONGEST_ARGUMENT])).replace("_", " ")
    span, _ = read_argument(text, parts.env.clock.local(), ahead=ahead)
    if text and not span:
        raise Refusal(
            "没看懂这个时间范围。",
            "Unknown span. Write it like: today, last week, 3h, 200 messages, 2026-03-01 to 2026-03-04.",
        )
    return span


async def catch_up(parts: Parts, caller: Caller, request: Request, person: str = "") -> str:
    def read(db: Db) -> list[str]:
        names, asked = Names(db), request
        if person:
            is_asker = person.lower() in ("我", "me", "i")
            asked = replace(
                asked, people=frozenset([caller.person_id if is_asker else names.find(person)])
            )
        reader = Reader(LISTED_TOKENS, asker=caller.person_id, for_model=True)
        return answer(db, parts.env, names, asked, reader).lines

    return "\n".join(await parts.env.db.read(caller.viewer, read))


async def search_memory(parts: Parts, caller: Caller, arguments: Json) -> str:
    query, when, kind = (text_of(arguments, name) for name in ("query", "span", "list"))
    if kind and kind not in LISTS:
        return f"list must be one of: {', '.join(LISTS)}."
    if not (query or when or kind):
        return "Missing: query, span or list."
    if kind or not query:
        request: Request | None = Request(
            cast(Kind, kind or "recap"), words=query if kind == "links" else ""
        )
    else:
        request = await parts.env.db.read(
            caller.viewer,
            lambda db: read_request(query, caller.person_id, Names(db), parts.env.clock.local()),
        )
    span = read_span_argument(parts, when, ahead=bool(request and request.kind == "plans"))
    if request and (
        told := await catch_up(parts, caller, replace(request, span=span or request.span))
    ):
        return told
    found = await _search(parts, caller, query, span, arguments) if query else ""
    return found or "Nothing found."


async def _search(
    parts: Parts, caller: Caller, query: str, span: Span | None, arguments: Json
) -> str:
    day, text = parts.env.clock.day, query
    if span and span.start:
        text = f"{day(span.start)} {day(span.end - 1)} {query}"
    ask = Ask(text, SEARCH_TOKENS, caller.person_id, known=[caller.message_id or 0], gated=False)
    recalled = await parts.recall.search(caller.viewer, ask)
    found = [one for one in recalled.found if not span or span.start <= one.said_at < span.end]
    lines = [
        f"#{one.id} {day(one.said_at)} {one.line}"
        if one.item == "memory"
        else f"{day(one.said_at)} {one.line}"
        for one in found[: int(as_number(arguments.get("top_k"), 1, 20, 5))]
    ]
    if arguments.get("with_graph_context") is True:
        lines += await parts.env.db.read(
            caller.viewer, lambda db: graph_recall.search(db, parts.env, Names(db), query)
        )
    return "\n".join(lines)


TOOLS = [
    Tool(
        "search_memory",
        "Search past chat and memories. A span (today, 3h) alone recaps it.",
        {
            "query": STRING,
            "span": STRING,
            "list": {**STRING, "enum": list(LISTS)},
            "top_k": INTEGER,
            "with_graph_context": BOOLEAN,
        },
        (),
        search_memory,
    ),
]
