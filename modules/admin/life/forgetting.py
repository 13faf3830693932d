"""Forgetting on request: one operation, for the tool, the command and the page."""

from dataclasses import dataclass, field, replace

import regex

from ...core.chats import Caller
from ...core.db.queries import Db, Row
from ...core.env import Env
from ...core.language import Refusal
from ...core.visibility import Viewer
from ...memory.matter import Matter, clauses, says_something
from ...recall.vectors import Embedded
from ..parts import Parts
from . import asking, finding
from .asker import NOT_YOURS, PAGE, Asker, stored
from .meaning import MOST_OFFERED, Said, ids_of
from .restating import Statement
from .spread import DRAWN_FROM_LINES, SQL, Spread
from .sweep import sweep

MOST_UNCONFIRMED = 20  # members' lines that a command takes without asking again
_ID = regex.compile(r"#[0-9]{1,15}")
_BARE_ID = regex.compile(r"#?[0-9]{1,7}")  # a longer number is one that somebody said


@dataclass(frozen=True, kw_only=True)
class Forgotten:
    """Counts and ids, never text."""

    request: int | None = None  # what restores it; None: not done, until it is confirmed
    memories: list[int]
    lines: int  # members'
    answers: int
    episodes: int  # that lose a line, and are made again
    spared: int  # source lines that stay, being other members'
    chats: int
    near: list[int] = field(default_factory=list)  # memories that stay, and may have been meant


class NoMatch(Refusal):
    def __init__(self, near: list[Said]) -> None:
        super().__init__(
            "没找到对得上的话或记忆，什么都没动。请用当时说的词，或记忆的编号。",
            "Nothing matches, so nothing was forgotten. Use the very words, or a memory's #id.",
        )
        self.near = near


def memory_ids(words: list[str], *, marked: bool) -> list[int]:
    """The ids that the words are, if all of them are ids. With `marked`, each needs its #."""
    are_ids = all(
        _ID.fullmatch(word) or (not marked and _BARE_ID.fullmatch(word)) for word in words
    )
    return [int(word.removeprefix("#")) for word in words] if are_ids else []


def forget_memories(db: Db, env: Env, ids: list[int], asker: Asker = PAGE) -> Forgotten:
    """These memories, their source lines, and whatever repeats them."""
    spread = Spread(db, env, asker)
    memories = [stored(db, memory_id) for memory_id in ids]
    for memory in memories:
        _check(db, memory, asker)
        if memory["kind"] == "pattern":  # a guess, which none of its lines states
            spread.memories[memory["id"]] = memory
        else:
            spread.take_memory(memory)
    spread.take_lines([asker.line_id] if asker.line_id else [])
    spread.follow([Statement.of(row) for row in memories if row["kind"] != "summary"])
    return _carry_out(db, env, spread)


def forget_line(db: Db, env: Env, message_id: int) -> Forgotten:
    """For the page: one line, what was learned from it, and whatever repeats them."""
    if not (lines := SQL.visible_lines.rows(db, ids=[message_id])):
        raise Refusal("这条消息已经不在了，或已经忘掉了。", "That message is gone, or forgotten.")
    spread = Spread(db, env, PAGE)
    spread.take_lines([message_id])
    statements = _take_lessons(spread, lines[0], SQL.citing.rows(db, line=message_id), [])
    spread.follow([*map(Statement.of, spread.memories.values()), *statements])
    return _carry_out(db, env, spread)


async def forget_words(
    parts: Parts, viewer: Viewer, caller: Caller, words: str, *, confirmed: bool = True
) -> Forgotten:
    """What `words` name or, without any, what the caller said just before.

    The words go to the embedding provider only if nothing is found without it.
    """
    env, vectors, matter = parts.env, parts.recall.vectors, asking.matter_of(words)
    swept = await sweep(env, viewer, caller, words)

    def forget_if_found(db: Db) -> Forgotten | None:
        found = finding.find(db, caller, words, swept)
        return _forget_found(db, env, caller, found, confirmed=confirmed) if found else None

    def forget(db: Db, embedded: Embedded | None) -> Forgotten:
        found = finding.find(db, caller, words, swept, embedded)
        return _forget_found(db, env, caller, found, confirmed=confirmed)

    if not (vectors.enabled and says_something(matter)):
        return await env.db.write(viewer, forget, None)
    if done := await env.db.write(viewer, forget_if_found):
        return done
    return await env.db.write(viewer, forget, await vectors.embed_query(matter))


def _forget_found(
    db: Db, env: Env, caller: Caller, found: finding.Found, *, confirmed: bool
) -> Forgotten:
    spread = Spread(db, env, found.asker)
    in_request = caller.message_id and found.words and found.words.is_stated_by(caller.message.text)
    if not (found or in_request):
        raise NoMatch(found.near)
    spread.take_lines(line["id"] for line in found.lines)
    for memory in found.memories:
        if memory["kind"] not in DRAWN_FROM_LINES:
            spread.take_memory(memory)
    statements = []
    noted = {row["id"]: str(row["text"]) for row in found.memories}
    for line in sorted(spread.lines.values(), key=lambda one: -one["sent_at"]):
        citing = SQL.citing.rows(db, line=line["id"])
        notes = [noted[row["id"]] for row in citing if row["id"] in noted]
        told = [*found.clauses.get(line["id"], []), *notes]
        matters = [one for one in {found.words, *map(Matter.of, told)} if one]
        statements += _take_lessons(spread, line, citing, matters)
    if caller.message_id:
        spread.take_lines([caller.message_id])
        for memory in SQL.citing.rows(db, line=caller.message_id):  # saved a moment ago
            if found.words and found.words.is_touched_by(str(memory["text"])):
                spread.memories[memory["id"]] = memory
    spread.follow([*map(Statement.of, spread.memories.values()), *statements])
    losing_a_line = spread.episodes()
    for memory in found.memories:
        if memory["id"] not in losing_a_line:
            spread.memories.setdefault(memory["id"], memory)
    preview = _count(spread)
    if not confirmed and (preview.lines > MOST_UNCONFIRMED or _is_wide(spread)):
        return preview
    near = [one for one in ids_of(found.near, memories=True) if one not in spread.memories]
    return replace(_carry_out(db, env, spread), near=near[:MOST_OFFERED])


def _check(db: Db, memory: Row, asker: Asker) -> None:
    number = memory["id"]
    if not asker.may_forget(memory):
        raise Refusal(*NOT_YOURS)
    if memory["wrong"]:
        raise Refusal(
            f"#{number} 已被更正，不会再用到。", f"#{number} was corrected, and is not used."
        )
    if request := SQL.request.row(db, id=memory["withholding_id"]):
        # An admin's word outranks a member's, and its subject's outranks its speaker's.
        outranks = asker.is_admin or asker.person_id == memory["subject_id"]
        if request["by_admin"] or request["person_id"] == asker.person_id or not outranks:
            raise Refusal(f"#{number} 已经忘掉了。", f"#{number} is forgotten already.")


def _take_lessons(
    spread: Spread, line: Row, citing: list[Row], matters: list[Matter]
) -> list[Statement]:
    """Take what was learned from the clauses that touch `matters`, or else from the whole line."""
    parts = clauses(line["text"])
    matters = [matter for matter in matters if matter.is_touched_by(line["text"])]
    meant = [part for part in parts if any(matter.is_touched_by(part) for matter in matters)]
    meant_text = "，".join(meant or parts)
    other_text = "，".join(part for part in parts if meant and part not in meant)
    for memory in citing:
        lesson = Matter.of(str(memory["text"]))
        theirs = spread.asker.may_forget(memory) or memory["role"] == "source"
        is_other = lesson.share_in(other_text) > lesson.share_in(meant_text)
        if theirs and not is_other and memory["kind"] not in DRAWN_FROM_LINES:
            spread.take_memory(memory)
    said = Statement(
        chat_id=line["chat_id"], about=line["person_id"], text=meant_text, said_at=line["sent_at"]
    )
    return [said] if line["person_id"] else []


def _is_wide(spread: Spread) -> bool:
    """Whether it takes other people's lines from a chat other than the one that asks."""
    asker = spread.asker
    return any(
        line["person_id"] not in (None, asker.person_id) and line["chat_id"] != asker.chat_id
        for line in spread.lines.values()
    )


def _count(spread: Spread) -> Forgotten:
    rows = [*spread.lines.values(), *spread.memories.values()]
    answers = sum(line["person_id"] is None for line in spread.lines.values())
    return Forgotten(
        memories=sorted(spread.memories),
        lines=len(spread.lines) - answers,
        answers=answers,
        episodes=len(spread.episodes()),
        spared=len(spread.spared),
        chats=len({row["chat_id"] for row in rows}),
    )


def _carry_out(db: Db, env: Env, spread: Spread) -> Forgotten:
    counts, now = _count(spread), env.clock.now()
    request = spread.withhold("forgotten")
    SQL.archive.run(
        db, request=request, memories=counts.memories, by_admin=spread.asker.is_admin, now=now
    )
    return replace(counts, request=request)
