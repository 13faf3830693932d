"""Operations on expressions and jargon. Those given `db` run as the viewer, on its thread.

An item is named by its label, such as e12 or j3. A page is `{"total": n, "rows": [...]}`.
"""

import re
from collections import Counter
from collections.abc import Sequence

import apsw

from ..core.chats import get_chat
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.jobs import note_fault
from ..core.language import Refusal
from ..core.models.answers import as_text
from ..core.models.gateway import ModelError
from ..core.text.terms import fold
from ..style import emotions, store, templates
from ..style.phrases import MAX_NOTE, MAX_PHRASE, bare
from ..style.store import EXPRESSION, JARGON, SQL
from .parts import Parts

UNREVIEWED = ("pending", "checked")
IN_USE = (*UNREVIEWED, "approved")
STATES = (*IN_USE, "rejected")


def items(
    db: Db,
    *,
    kind: str | None = None,
    chat: int | None = None,
    emotion: str | None = None,
    review: Sequence[str] | None = None,
    search: str = "",
    limit: int = 20,
    offset: int = 0,
) -> Row:
    """A page of items, most used first, each with its label and sample lines."""
    filters = {"kind": kind, "chat": chat, "review": review, "search": search}
    emotion = _emotion(emotion) if emotion else None
    rows = SQL.items.rows(db, **filters, emotion=emotion, limit=limit, offset=offset)
    return _page([r | {"label": store.label(r), "samples": store.samples(db, r)} for r in rows])


def queue(db: Db, *, limit: int = 20, offset: int = 0) -> Row:
    """A page of the chats with messages that style has yet to be learned from."""
    return _page(SQL.queue.rows(db, limit=limit, offset=offset))


def stats(db: Db) -> dict[str, Counter[str]]:
    """Each kind's items by review state, and the expressions in use by emotion."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in (EXPRESSION, JARGON, "emotions")}
    for kind, review, emotion, number in SQL.tallies.tuples(db):
        counts[kind][review] += number
        if kind == EXPRESSION and review in IN_USE:
            counts["emotions"][emotion] += number
    return counts


def find(db: Db, label: str) -> Row:
    """By its label, by an expression's bare number, or by a term that only one chat has."""
    if match := re.fullmatch(r"#?([ej]?)([0-9]{1,18})", label.lower()):
        kind = JARGON if match[1] == "j" else EXPRESSION
        found = SQL.item.rows(db, kind=kind, id=int(match[2]))
    else:
        found = SQL.named.rows(db, term=fold(label))
    if len(found) > 1:
        labels = " ".join(map(store.label, found))
        raise Refusal(f"{label} 不止一条，请用编号：{labels}", f"{label} could be any of {labels}.")
    if not found:
        raise Refusal(f"这里没有 {label} 这条表达或黑话。", f"There is no item {label} here.")
    return found[0]


def set_review(db: Db, labels: Sequence[str], state: str) -> None:
    if state not in STATES:
        raise Refusal(f"没有 {state} 这种审核状态。", f"{state} is not a review state.")
    for label in labels:
        store.change(db, find(db, label), review=state)


def add(
    db: Db,
    chat_id: int,
    *,
    kind: str,
    phrase: str,
    note: str,
    now: int,
    emotion: str | None = None,
    persona: str = "",
) -> Row:
    """Add an approved item, and return it. One that the chat has already takes the new note."""
    if kind not in (EXPRESSION, JARGON):
        raise Refusal("只能添加表达或黑话。", "An item is an expression or jargon.")
    if not get_chat(db, chat_id):
        raise Refusal(
            "没有这个聊天，或它不在记录范围内。", "That chat is unknown, or is not served."
        )
    phrase, note = _checked(kind, phrase=phrase, note=note)
    mood = _emotion(emotion) if emotion else emotions.felt_in(note) or emotions.NEUTRAL
    own = SQL.own.rows(db, chat=chat_id)
    item = next((i for i in own if i["kind"] == kind and bare(i["phrase"]) == bare(phrase)), None)
    if not item:
        insert = SQL.add_jargon if kind == JARGON else SQL.add_expression
        row = {"chat": chat_id, "persona": persona, "phrase": phrase, "note": note}
        added = insert.value(db, **row, keywords="", emotion=mood, count=1, at=now)
        if not added:
            raise Refusal(
                f"{phrase} 出自已被忘掉的消息，恢复那些消息后才能修改。",
                f"{phrase} was learned from lines that are forgotten; restore those to change it.",
            )
        item = find(db, store.label({"kind": kind, "id": added}))
    label = store.label(item)
    edit(db, label, phrase=phrase, note=note, emotion=emotion)
    store.veto(db, item, rejected=False)
    return find(db, label) | {"label": label}


def edit(
    db: Db,
    label: str,
    *,
    phrase: str | None = None,
    note: str | None = None,
    emotion: str | None = None,
) -> None:
    """The note is a situation or a meaning. An edit approves, so that no model undoes it."""
    item = find(db, label)
    phrase, note = _checked(
        item["kind"],
        phrase=item["phrase"] if phrase is None else phrase,
        note=item["note"] if note is None else note,
    )
    emotion = _emotion(emotion) if emotion else item["emotion"]
    try:
        store.change(db, item, phrase=phrase, note=note, emotion=emotion, review="approved")
    except apsw.ConstraintError:
        raise Refusal(f"这个聊天已经有 {phrase} 了。", f"This chat has {phrase} already.") from None


def delete(db: Db, labels: Sequence[str]) -> None:
    """Unlike a rejected item, a deleted one may be learned again."""
    for item in [find(db, label) for label in labels]:
        SQL.delete.run(db, kind=item["kind"], id=item["id"])
        store.veto(db, item, rejected=False)


async def learn_now(parts: Parts, chat_id: int) -> int:
    """Whatever the minimum and the interval. Returns how many items are new."""
    try:
        return await parts.style.learn_now(chat_id)
    except ModelError as error:
        # A provider's error may repeat what another chat said.
        parts.env.db.later(note_fault, "style", parts.env.clock.now(), error)
        raise Refusal(
            "没学成，模型出错了。管理员私聊发送 /记忆 状态 可以看到原因。",
            "The model failed. /mem stat in private shows an admin why.",
        ) from error


def template(env: Env, name: str) -> Row:
    if not (declared := templates.TEMPLATES.get(name)):
        names = ", ".join(templates.TEMPLATES)
        raise Refusal(f"模板只有这些：{names}。", f"The templates are {names}.")
    text = getattr(env.settings.style_prompts, name)
    problem = templates.problem(name, text)
    return vars(declared) | {"text": text, "problem": env.say(*problem) if problem else ""}


def set_template(env: Env, name: str, text: str) -> None:
    """Empty text restores the default."""
    template(env, name)
    if problem := templates.problem(name, text.strip()):
        raise Refusal(*problem)
    env.change_setting(f"style_prompts.{name}", text)


def _checked(kind: str, *, phrase: str, note: str) -> tuple[str, str]:
    """The phrase and the note as they are stored."""
    phrase, note = as_text(phrase, MAX_PHRASE), as_text(note, MAX_NOTE)
    if not (bare(phrase) and note):
        raise Refusal(
            f"说法要有 1–{MAX_PHRASE} 个字，情境或含义要有 1–{MAX_NOTE} 个字。",
            f"A phrase takes 1–{MAX_PHRASE} characters, a situation or meaning 1–{MAX_NOTE}.",
        )
    return fold(phrase) if kind == JARGON else phrase, note


def _emotion(word: str) -> str:
    if not (emotion := emotions.named(word)):
        raise Refusal(
            f"没有“{word}”这种情绪。可选：{' '.join(emotions.CHINESE.values())}",
            f"{word} is not one of the emotions: {', '.join(emotions.CHINESE)}.",
        )
    return emotion


def _page(rows: list[Row]) -> Row:
    return {"total": rows[0]["total"] if rows else 0, "rows": rows}
