"""Commands for catching up. None calls a model."""

import math
from dataclasses import replace

import regex

from ..core.db.queries import Db
from ..core.language import Refusal
from ..core.names import Names
from ..core.text.terms import fold, simplified
from ..proactive.report import LEAST_LINES
from ..recall.recap.answers import Reader, answer
from ..recall.recap.phrases import subject_of
from ..recall.recap.requests import Kind, Request
from ..recall.recap.spans import read_argument, read_span
from .command import Call, Commands

COMMANDS = Commands()
TOKENS = 2000
LONGEST_ARGUMENT = 200
_HOUR = regex.compile(r"(\d\d?)(?:点|时|:00)?")
_AT_SOMEONE = regex.compile(r"@\S*")


def _argument(call: Call) -> str:
    return fold(_AT_SOMEONE.sub(" ", " ".join(call.words))[:LONGEST_ARGUMENT]).strip()


def _request(call: Call, kind: Kind) -> Request:
    """Of a command that takes a span and nothing else."""
    text = simplified(_argument(call))
    span, rest = read_argument(text, call.env.clock.local(), ahead=kind == "plans")
    if subject_of(rest) or (text and not span):
        zh, en = "今天、昨晚、3小时、本周、200条", "today, last night, 3h, this week, 200"
        if kind == "plans":
            zh, en = "明天、周末、下周、30天", "tomorrow, this weekend, next week, 30d"
        raise Refusal(
            f"没看懂这个时间范围，可以写：{zh}。\n用法：{call.usage}",
            f"That is no span that I know. Try: {en}.\nUsage: {call.usage}",
        )
    return Request(kind, span)


async def _answer(call: Call, request: Request) -> str:
    caller = call.caller

    def read(db: Db) -> list[str]:
        names = Names(db)
        people = frozenset(one for user in caller.message.mentions for one in names.meant_by(user))
        reader = Reader(TOKENS, asker=caller.person_id, language=call.language)
        return answer(db, call.env, names, replace(request, people=people), reader).lines

    name = "top" if request.kind == "mentions" else request.kind
    turn = (caller.chat_id, name)
    if caller.message.group and (wait := call.parts.turns.take(turn)):
        if wait.told:
            return ""
        seconds = math.ceil(wait.seconds)
        return call.say(
            f"刚发过，{seconds} 秒后再试。", f"Just answered; try again in {seconds} s."
        )
    try:
        return "\n".join(await call.env.db.read(caller.viewer, read))
    except Refusal:
        call.parts.turns.give_back(turn)
        raise


@COMMANDS.add(
    "mem recap [span]",
    "我上次发言以来（或某段时间）聊了什么",
    "what was talked about since I last spoke, or in a span",
)
async def recap(call: Call) -> str:
    return await _answer(call, _request(call, "recap"))


@COMMANDS.add("mem report [span]", "一天或一周的群聊报告", "a report of the day or the week")
async def report(call: Call) -> str:
    return await _answer(call, _request(call, "report"))


@COMMANDS.add(
    "mem report at [hour|off]", "每天几点自动发日报", "post the report daily at an hour", admin=True
)
async def report_at(call: Call) -> str:
    daily, chat_id, word = call.parts.daily_report, call.caller.chat_id, _argument(call)
    if word in ("off", "关", "关闭"):
        await daily.set_hour(chat_id, None)
    elif (found := _HOUR.fullmatch(word)) and int(found[1]) < 24:
        await daily.set_hour(chat_id, int(found[1]))
    elif word:
        raise Refusal(
            f"请写 0 到 23 的整点，或者“关”。\n用法：{call.usage}",
            f"Give a whole hour from 0 to 23, or off.\nUsage: {call.usage}",
        )
    if (hour := await daily.hour(chat_id)) is None:
        return call.say(
            "这里不会自动发日报。要开启，发送 /日报 定时 22 之类。",
            "No report is posted here. To have one, send /mem report at 22, say.",
        )
    return call.say(
        f"每天 {hour} 点在这里发日报，不到 {LEAST_LINES} 条消息的日子不发。/日报 定时 关 可以关闭。",
        f"The report is posted here at {hour}:00, except on a day of under {LEAST_LINES} messages.",
    )


@COMMANDS.add(
    "mem plans [span]", "接下来的安排和生日", "the plans and birthdays that are coming up"
)
async def plans(call: Call) -> str:
    return await _answer(call, _request(call, "plans"))


@COMMANDS.add(
    "mem top [span] [term]", "谁发言最多，或谁最常提某个词", "who talked most, or used a word most"
)
async def top(call: Call) -> str:
    span, word = read_argument(_argument(call), call.env.clock.local())
    word = " ".join(word.split()).strip('“”"「」')
    return await _answer(call, Request("mentions" if word else "top", span, words=word))


@COMMANDS.add(
    "mem links [words]", "分享过的链接、卡片和文件", "links, cards and files that were shared"
)
async def links(call: Call) -> str:
    span, words = read_span(_argument(call), call.env.clock.local())
    return await _answer(call, Request("links", span, words=words.strip()))
