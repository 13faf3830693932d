"""The /style commands."""

import math
import re
from typing import Any

from ..admin import style
from ..core.db.queries import Row
from ..core.language import Words
from ..style import emotions, store, templates
from ..style.store import EXPRESSION, JARGON
from .command import Call, Commands

COMMANDS = Commands()
PAGE = 10
STATES = {
    "pending": Words("待审核", "pending"),
    "checked": Words("自动通过", "checked"),
    "approved": Words("已通过", "approved"),
    "rejected": Words("已拒绝", "rejected"),
}


@COMMANDS.add("style list [emotion] [page]", "学到的表达方式", "the expressions learned")
async def expressions(call: Call) -> str:
    return await _listing(call, "emotion", kind=EXPRESSION, review=style.IN_USE)


@COMMANDS.add("style jargon [term] [page]", "学到的黑话", "the jargon learned")
async def jargon(call: Call) -> str:
    return await _listing(call, "search", kind=JARGON, review=style.IN_USE)


@COMMANDS.add("style stats", "学习统计", "what has been learned, in numbers")
async def stats(call: Call) -> str:
    say, env = call.say, call.env
    counts = await env.db.read(call.caller.reach, style.stats)
    queue = await env.db.read(call.caller.reach, style.queue, limit=-1)
    lines = []
    for kind, name in ((EXPRESSION, say("表达", "Expressions")), (JARGON, say("黑话", "Jargon"))):
        states = [f"{say(*STATES[s])} {counts[kind][s]}" for s in STATES if counts[kind][s]]
        lines.append(" · ".join([f"{name} {counts[kind].total()}", *states]))
    if moods := [f"{_mood(call, name)} {n}" for name, n in counts["emotions"].most_common()]:
        lines.append(say("情绪：", "Emotions: ") + " · ".join(moods))
    here, everything = call.caller.chat_id, call.caller.reach.everything
    waiting = sum(row["messages"] for row in queue["rows"] if everything or row["chat_id"] == here)
    lines.append(say(f"还没学的消息 {waiting} 条", f"Messages yet to learn from: {waiting}"))
    return "\n".join(lines + [say(*problem) for problem in templates.problems(env.settings)])


@COMMANDS.add(
    "style add <phrase> = <situation>",
    "添加一条表达，如：我真的会谢 = 遇到倒霉事",
    "add an expression, as in: big oof = something went wrong",
    admin=True,
)
async def add(call: Call) -> str:
    return await _add(call, EXPRESSION)


@COMMANDS.add(
    "style define <term> = <meaning>",
    "添加一条黑话，如：坐牢 = 加班",
    "add a jargon term, as in: the mines = the office",
    admin=True,
)
async def define(call: Call) -> str:
    return await _add(call, JARGON)


async def _add(call: Call, kind: str) -> str:
    """Without an equals sign, the first word is the phrase."""
    text, caller = " ".join(call.words), call.caller
    halves = re.split("[=＝]", text, maxsplit=1)
    if len(halves) == 1:
        halves = text.split(maxsplit=1)
    if len(halves) != 2:
        raise call.misuse()
    item = await call.env.db.write(
        caller.viewer,
        style.add,
        caller.chat_id,
        kind=kind,
        phrase=halves[0],
        note=halves[1],
        now=call.env.clock.now(),
        persona=caller.message.persona,
    )
    return call.say("已添加：", "Added: ") + _line(call, item)


@COMMANDS.add("style pending [page]", "等待审核的表达和黑话", "what awaits review", admin=True)
async def pending(call: Call) -> str:
    return await _listing(call, "search", review=style.UNREVIEWED)


@COMMANDS.add("style rejected [page]", "已拒绝的表达和黑话", "what was rejected", admin=True)
async def rejected(call: Call) -> str:
    return await _listing(call, "search", review=["rejected"])


@COMMANDS.add(
    "style approve <id…>", "审核通过，编号如 e12 j3", "approve items, as in e12 j3", admin=True
)
async def approve(call: Call) -> str:
    await call.env.db.write(call.caller.reach, style.set_review, _labels(call), "approved")
    return call.say("已通过。", "Approved.")


@COMMANDS.add("style reject <id…>", "拒绝，以后也不再学", "reject items for good", admin=True)
async def reject(call: Call) -> str:
    await call.env.db.write(call.caller.reach, style.set_review, _labels(call), "rejected")
    return call.say("已拒绝，以后不会再学。", "Rejected; it will not be learned again.")


@COMMANDS.add(
    "style delete <id…>", "删除，以后还能再学", "delete items, which may return", admin=True
)
async def delete(call: Call) -> str:
    await call.env.db.write(call.caller.reach, style.delete, _labels(call))
    return call.say("已删除。", "Deleted.")


@COMMANDS.add(
    "style edit <id> <text>",
    "改写黑话的含义或表达的情境",
    "rewrite a term's meaning or an expression's situation",
    admin=True,
)
async def edit(call: Call) -> str:
    if len(call.words) < 2:
        raise call.misuse()
    label, *words = call.words
    await call.env.db.write(call.caller.reach, style.edit, label, note=" ".join(words))
    return call.say("已修改并通过。", "Changed and approved.")


@COMMANDS.add(
    "style learn", "马上从最近的消息里学", "learn from the latest messages now", admin=True
)
async def learn(call: Call) -> str:
    new = await style.learn_now(call.parts, call.caller.chat_id)
    return call.say(f"学完了，新增 {new} 条。", f"Done: {new} new.")


@COMMANDS.add(
    "style template <learn|selection|check|style>",
    "查看学习、挑选、审核或回复风格的提示词模板",
    "show a prompt template",
    admin=True,
)
async def template(call: Call) -> str:
    found = style.template(call.env, " ".join(call.words))
    placeholders = " ".join(f"{{{name}}}" for name in found["placeholders"])
    text = found["default"] if found["problem"] else found["text"] or found["default"]
    heading = call.say(f"占位符：{placeholders}", f"Placeholders: {placeholders}")
    return f"{found['problem']}\n{heading}\n\n{text}".strip()


async def _listing(call: Call, filter_name: str, **filters: Any) -> str:
    """A last word that is a number is the page, and the other words are the filter."""
    words, page = call.words, 1
    if words and words[-1].isdecimal() and len(words[-1]) < 3:
        words, page = words[:-1], max(int(words[-1]), 1)
    filters |= {filter_name: " ".join(words), "limit": PAGE, "offset": (page - 1) * PAGE}
    found = await call.env.db.read(call.caller.reach, style.items, **filters)
    lines = [_line(call, item) for item in found["rows"]]
    if (pages := math.ceil(found["total"] / PAGE)) > 1:
        lines.append(call.say(f"第 {page}/{pages} 页", f"Page {page} of {pages}"))
    return "\n".join(lines) or call.say(
        "还没有这样的表达或黑话。", "There is nothing of the kind yet."
    )


def _line(call: Call, item: Row) -> str:
    marks = [_mood(call, item["emotion"]), f"×{item['count']}", call.say(*STATES[item["review"]])]
    if item["chat_id"] != call.caller.chat_id:
        marks.append(call.say("来自 ", "from ") + item["chat"])
    return f"{item['label']} {store.describe(item)} ({' '.join(marks).strip()})"


def _mood(call: Call, emotion: str) -> str:
    return call.say(emotions.CHINESE.get(emotion, emotion), emotion)


def _labels(call: Call) -> list[str]:
    if not (labels := " ".join(call.words).replace(",", " ").replace("，", " ").split()):
        raise call.misuse()
    return labels
