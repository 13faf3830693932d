"""Why a reply is given what it is, and why not the rest: for a trial question, or a real reply."""

import heapq
import json
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..admin.parts import Parts
from ..admin.wording import MISSES
from ..core import log
from ..core.chats import Caller
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.names import Names
from ..core.ports import Incoming
from ..core.text.terms import terms
from ..core.visibility import OWNER
from ..memory import facts
from ..recall.entries import person_mark
from ..recall.packing import Item, Missed, Wanted
from ..recall.question import Question
from ..recall.recall import Ask
from .lists import SQL, named, place

LEAST_SHARE = 0.3  # of a question's words by weight, for a line to count as close
SEARCHED_TERMS, CANDIDATES, MOST_WITHHELD = 4, 20, 2000
MOST_PER_REASON = 3


async def pretend(env: Env, chat: int, person: int, text: str) -> Caller:
    """A member addressing the bot, in a message that is never logged."""
    found = await env.db.read(OWNER, place, chat, person)
    group, session = found["external_id"] if found["kind"] == "group" else "", found["session"]
    message = Incoming(
        platform=found["platform"],
        group=group,
        user=found["user"],
        name="",
        text=text,
        sent_at=env.clock.now(),
        session=session,
        persona=(await env.host.persona(session)).id if session else "",
        to_bot=True,
    )
    return Caller(message, chat, person, None)


async def rehearse(parts: Parts, env: Env, chat: int, person: int, text: str) -> Row:
    """What a reply would be given. Nothing is logged or counted as recalled."""
    await parts.recall.indexer.refresh()
    caller = await pretend(env, chat, person, text)
    budget, recalled = await parts.composer.rehearse(caller)
    given = [Wanted(one.item, one.id, one.score) for one in recalled.found]
    explained = await env.db.read(OWNER, _explain, parts, caller, given, recalled.missed)
    return explained | {
        "block": budget.text(),
        "sizes": budget.sizes,
        "relevance": recalled.relevance,
    }


def replies(db: Db, chat: int | None = None, limit: int = 20, offset: int = 0) -> list[Row]:
    """The latest real replies."""
    return [_reply(db, row) for row in SQL.replies.rows(db, chat=chat, limit=limit, offset=offset)]


async def reply(parts: Parts, env: Env, reply_id: int) -> Row:
    if not (row := await env.db.read(OWNER, SQL.reply.row, id=reply_id)):
        raise Refusal("这次回复的记录已经不在了。", "That reply is no longer on record.")
    shown, detail = await env.db.read(OWNER, _reply, row), json.loads(row["detail"])
    given = [Wanted(*one) for one in detail["given"]]
    missed = [Missed(*one) for one in detail.get("missed", [])]
    caller = None
    if asked := shown["question"]:
        caller = await pretend(env, row["chat_id"], asked["person_id"], asked["text"])
        message = replace(caller.message, sent_at=row["replied_at"])
        caller = replace(caller, message=message, message_id=asked["id"])
    return shown | await env.db.read(OWNER, _explain, parts, caller, given, missed)


def _reply(db: Db, row: Row) -> Row:
    detail = json.loads(row["detail"])
    question = detail.get("question")
    return {
        "id": row["id"],
        "chat_id": row["chat_id"],
        "replied_at": row["replied_at"],
        "relevance": detail["relevance"],
        "sizes": detail["sizes"],
        "count": len(detail["given"]),
        "question": next(iter(named(db, SQL.message.rows(db, id=question))), None),
        "answer": SQL.answer.row(db, question=question),
    }


def _explain(
    db: Db, parts: Parts, caller: Caller | None, given: Sequence[Wanted], missed: Sequence[Missed]
) -> Row:
    """`never_said`: the question has a subject, and nothing anywhere comes close to it."""
    rows = [row for one in given if (row := _load(db, one.item, one.id, one.score))]
    near = [
        row | {"reason": _withheld_as(row) or one.reason}
        for one in missed
        if (row := _load(db, one.item, one.id, one.score))
    ]
    never_said = False
    if caller:
        close = _close(db, parts, caller)
        never_said = (
            close == [] and not near and all(row.get("vital") or not row["score"] for row in rows)
        )
        listed = {(row["item"], row["id"]) for row in rows + near}
        unlisted = [row for row in close or [] if (row["item"], row["id"]) not in listed]
        near += unlisted
    rows.sort(
        key=lambda row: bool(row.get("vital"))
    )  # given whatever the question, so they come last
    by_reason = ([row for row in near if row["reason"] == reason] for reason in MISSES)
    near = [row for alike in by_reason for row in alike[:MOST_PER_REASON]]
    return {"given": named(db, rows), "missed": named(db, near), "never_said": never_said}


def _close(db: Db, parts: Parts, caller: Caller) -> list[Row] | None:
    """Whatever has the question's words, in sight or not, with why a reply would lack it."""
    env = parts.env
    env.db.look(db, caller.viewer)
    question = parts.recall.read(Ask(caller.message.text, 0, caller.person_id), Names(db))
    share_in = _scorer(question)
    withheld = SQL.withheld_here.tuples(db, limit=MOST_WITHHELD)
    recent = log.latest(db, caller.chat_id, env.settings.context.recent_messages, window=True)
    env.db.look(db, OWNER)
    if not question.terms:
        return None

    items = {(item, key) for item, key, text in withheld if share_in(text) >= LEAST_SHARE}
    close = []
    for item, key in items | _indexed(db, question, caller):
        row = _load(db, item, key, 0)
        is_question = (item, key) == ("message", caller.message_id)
        if row and not is_question and row["at"] <= caller.message.sent_at:
            row["score"] = share_in(
                f"{row['text']} {row.get('keywords', '')} {row.get('cues', '')}"
            )
            if row["score"] >= LEAST_SHARE:
                close.append(row)

    env.db.look(db, caller.viewer)
    at_hand = {("message", line["id"]) for line in recent}
    for row in close:
        if (row["item"], row["id"]) in at_hand:
            row["reason"] = "held"
        elif SQL.in_sight.value(db, item=row["item"], id=row["id"]):
            row["reason"] = "gate"
        else:
            row["reason"] = _withheld_as(row) or "elsewhere"
    env.db.look(db, OWNER)
    return sorted(close, key=lambda row: (-row["score"], row["item"] != "memory", -row["at"]))


def _scorer(question: Question) -> Callable[[object], float]:
    whole = sum(question.terms.values()) or 1

    def share_in(text: object) -> float:
        said = set(terms(str(text)))
        return sum(weight for term, weight in question.terms.items() if term in said) / whole

    return share_in


def _indexed(db: Db, question: Question, caller: Caller) -> set[Item]:
    """Candidates from this chat, from the people concerned wherever they are, and from anywhere."""
    heaviest = heapq.nlargest(SEARCHED_TERMS, question.terms, key=lambda one: question.terms[one])
    words = [f'"{term}"' for term in heaviest]
    people = " OR ".join(person_mark(one) for one in {caller.person_id, *question.people})
    searches = [
        search
        for match in {" AND ".join(words), *words}
        for search in ((caller.chat_id, match), (None, match), (None, f"{match} AND ({people})"))
    ]
    return {
        found
        for chat, match in searches
        for found in SQL.indexed_anywhere.tuples(db, chat=chat, match=match, limit=CANDIDATES)
    }


def _load(db: Db, item: str, key: int, score: float) -> Row | None:
    row = (facts.SQL.stored if item == "memory" else SQL.message).row(db, id=key)
    if not row:
        return None
    return row | {"item": item, "score": score, "at": row.get("said_at") or row.get("sent_at", 0)}


def _withheld_as(row: Row) -> str:
    if not row["is_withheld"]:
        return ""
    return "wrong" if row["wrong"] else "forgotten"
