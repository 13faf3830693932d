"""Commands that list and change memories."""

import regex

from ..admin.life import correcting, forgetting, noting, restoring
from ..admin.life.asker import Asker
from ..admin.life.meaning import Said
from ..core import chats
from ..core.db.queries import Db, Row
from ..core.names import Names
from ..core.text.quoting import storable
from ..core.transcript import memory_line, message_line
from ..memory import facts
from .command import Call, Commands

COMMANDS = Commands()
USUAL_ROWS, MOST_ROWS = 10, 50
OFFERED_TOKENS = 60
_REQUEST = regex.compile(r"#?[fF]([0-9]{1,15})")
_LONG_NUMBER = regex.compile(r"[0-9]{4,}")
_MENTION = regex.compile(r"@[^\s()]+(?:\(\w+\))?")


@COMMANDS.add("mem list [n]", "最近的长期记忆", "the latest memories")
async def latest(call: Call) -> str:
    def read(db: Db) -> list[str]:
        return listed(call, db, facts.SQL.latest.rows(db, limit=call.number(USUAL_ROWS, MOST_ROWS)))

    lines = await call.env.db.read(call.caller.reach, read)
    return "\n".join(lines) or call.say("还没有长期记忆。", "There are no memories yet.")


@COMMANDS.add("mem add [@someone] <text>", "记下一件事", "have something remembered")
async def add(call: Call) -> str:
    caller, text, about = call.caller, " ".join(call.words), ""
    if caller.message.mentions and (mention := _MENTION.match(text)):
        about, text = caller.message.mentions[0], text[mention.end() :]
    elif caller.message.mentions and not caller.message.reply_to and "@" not in text:
        about = caller.message.mentions[0]
    if not text.strip():
        raise call.misuse()
    note = noting.Note(text=text, source="manual", about=about)

    def save(db: Db) -> str:
        # A command is not logged, so its sender's name may be unknown here as yet.
        name, at = storable(caller.message.name), caller.message.sent_at
        chats.see_member(db, caller.chat_id, caller.person_id, name, at)
        saved = noting.save(db, call.env.clock, caller, note)
        return listed(call, db, facts.SQL.get.rows(db, id=saved))[0]

    line = await call.env.db.write(caller.viewer, save)
    return call.say(f"记住了：{line}", f"Saved: {line}")


@COMMANDS.add(
    "mem edit <id> <text>",
    "更正一条自己的记忆（管理员不限）",
    "correct a memory of yours (admins: any)",
)
async def edit(call: Call) -> str:
    caller, number = call.caller, call.number()
    if not call.words[1:]:
        raise call.misuse()
    correction = correcting.Correction(
        text=noting.one_line(" ".join(call.words[1:])),
        said_at=caller.message.sent_at,
        source="manual",
    )
    done = await call.env.db.write(
        caller.reach, correcting.correct, call.env, Asker.of(caller), number, correction
    )
    if done.id == number:
        return call.say(f"#{number} 本来就是这样，没有改动。", f"#{number} already says that.")
    lines = [
        call.say(f"已把 #{number} 更正为 #{done.id}。", f"#{number} is replaced by #{done.id}.")
    ]
    if done.lines:
        lines.append(
            call.say(
                f"带着旧说法的 {done.lines} 条消息不会再被想起。",
                f"Messages with the old version ({done.lines}) will not be recalled again.",
            )
        )
    return "\n".join(lines + _spared(call, done.spared))


@COMMANDS.add(
    "mem forget <id|words> [--yes]",
    "忘掉自己的一条记忆或说过的话（管理员不限）",
    "forget a memory of yours, or something you said (admins: any)",
)
async def forget(call: Call) -> str:
    caller, env = call.caller, call.env
    words = [word for word in call.words if word != "--yes"]
    if not words and not caller.message.reply_to:
        raise call.misuse()
    numbers = forgetting.memory_ids(words, marked=False)
    if numbers and not await env.db.read(caller.reach, _is_a_number_said, words):
        done = await env.db.write(
            caller.reach, forgetting.forget_memories, env, numbers, Asker.of(caller)
        )
    else:
        try:
            done = await forgetting.forget_words(
                call.parts, caller.reach, caller, " ".join(words), confirmed="--yes" in call.words
            )
        except forgetting.NoMatch as refusal:
            near = refusal.near
            offered = await env.db.read(caller.reach, lambda db: _offered(call, db, near))
            return "\n".join([call.say(*refusal.words), *offered])
    return "\n".join(_forgotten(call, done) if done.request else [_to_confirm(call, done)])


@COMMANDS.add(
    "mem restore [id]",
    "恢复被忘掉的内容；不带编号则列出",
    "bring back what was forgotten; without an id, list it",
)
async def restore(call: Call) -> str:
    env, reach, asker = call.env, call.caller.reach, Asker.of(call.caller)
    if not call.words:
        lines = await env.db.read(reach, lambda db: _restorable(call, db, asker))
        return "\n".join(lines) or call.say("没有可以恢复的记忆。", "There is nothing to restore.")
    if request := _REQUEST.fullmatch(call.words[0]):
        done = await env.db.write(reach, restoring.restore_request, env, int(request[1]), asker)
    else:
        done = await env.db.write(reach, restoring.restore_memory, env, call.number(), asker)
    what = _things(call, memories=done.memories, lines=done.lines)
    return call.say(f"已恢复：{what}。", f"Restored: {what}.")


def listed(call: Call, db: Db, rows: list[Row]) -> list[str]:
    names, clock = Names(db), call.env.clock
    return [
        f"#{r['id']} {clock.day(r['said_at'])} {memory_line(r, names, clock, call.language)}"
        for r in rows
    ]


def _is_a_number_said(db: Db, words: list[str]) -> bool:
    """As 8000, where no memory has that id. A shorter one is taken for a slip of the finger."""
    number = " ".join(words)
    return bool(_LONG_NUMBER.fullmatch(number)) and not facts.SQL.stored.row(db, id=int(number))


def _offered(call: Call, db: Db, near: list[Said]) -> list[str]:
    lines = [call.say("也许是这些：", "Perhaps one of these:")] if near else []
    for said in near:
        if said.is_memory:
            lines += listed(call, db, [said.row])
        else:
            line = message_line(said.row, Names(db), OFFERED_TOKENS, call.language)
            lines.append(f"{call.env.clock.day(said.row['sent_at'])} {line}")
    return lines


def _restorable(call: Call, db: Db, asker: Asker) -> list[str]:
    """Memories, and then the requests that none of those would undo."""
    memories = restoring.archived(db, asker)
    lines, shown = listed(call, db, memories), {row["withholding_id"] for row in memories}
    for request in restoring.requests(db, asker):
        if request["id"] not in shown:
            start = f"f{request['id']} {call.env.clock.day(request['asked_at'])}"
            messages, notes = request["lines"], request["memories"]
            lines.append(
                call.say(
                    f"{start} 忘掉的 {messages} 条消息、{notes} 条记忆",
                    f"{start} messages: {messages}, memories: {notes}",
                )
            )
    return lines


def _things(call: Call, *, memories: list[int], lines: int, answers: int = 0) -> str:
    say, parts = call.say, []
    if ids := " ".join(f"#{number}" for number in memories[:MOST_ROWS]):
        ids += "…" if len(memories) > MOST_ROWS else ""
        parts.append(
            say(f"{len(memories)} 条记忆（{ids}）", f"{_plural(len(memories), 'note')} ({ids})")
        )
    if lines:
        parts.append(say(f"{lines} 条消息", _plural(lines, "message")))
    if answers:
        parts.append(
            say(f"机器人的 {answers} 条回复", f"{_plural(answers, 'answer')} of the bot's")
        )
    return say("、", ", ").join(parts)


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _forgotten(call: Call, done: forgetting.Forgotten) -> list[str]:
    what = _things(call, memories=done.memories, lines=done.lines, answers=done.answers)
    lines = [call.say(f"已忘掉：{what}。", f"Forgot: {what}.")]
    if done.episodes:
        lines.append(
            call.say(
                f"用到这些话的 {done.episodes} 段摘要不再使用，会用剩下的话重写。",
                f"Summaries that used them ({done.episodes}) are set aside, "
                "and will be written again from the other messages.",
            )
        )
    if near := " ".join(f"#{number}" for number in done.near):
        lines.append(
            call.say(f"{near} 也许有关，没有动。", f"Perhaps related, and left alone: {near}.")
        )
    return [
        *lines,
        *_spared(call, done.spared),
        call.say(
            f"/记忆 恢复 f{done.request} 可以撤销，但从 AstrBot 对话历史里删去的部分不会回来。"
            "原文仍留在数据文件里；要彻底删除，请用 /记忆 清除。",
            f"/mem restore f{done.request} undoes this, except in AstrBot's own history. "
            "The text stays in the data file; /mem erase deletes for good.",
        ),
    ]


def _to_confirm(call: Call, found: forgetting.Forgotten) -> str:
    what = _things(call, memories=found.memories, lines=found.lines, answers=found.answers)
    return call.say(
        f"这会忘掉 {found.chats} 个聊天里的：{what}。确定的话，在指令末尾加上“确认”再发一次。",
        f"This would forget, in {_plural(found.chats, 'chat')}: {what}. Repeat it with --yes.",
    )


def _spared(call: Call, count: int) -> list[str]:
    if not count:
        return []
    return [
        call.say(
            f"别人说的 {count} 条原话还在，只有他们自己或管理员能让我忘掉。",
            f"What others said of it stays ({count}). Only they or an admin can have it forgotten.",
        )
    ]
