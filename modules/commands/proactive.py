"""Commands about speaking unprompted."""

from functools import partial

from ..admin import proactive, wording
from ..core import chats
from ..core.db.queries import Row
from ..core.language import Refusal, Words
from .command import Call, Commands
from .people import SWITCH

COMMANDS = Commands()
LEVELS = {"low": Words("低", "low"), "medium": Words("中", "medium"), "high": Words("高", "high")}


async def _status(call: Call) -> Row:
    caller = call.caller
    return await call.env.db.read(caller.viewer, proactive.status, call.parts, caller.chat_id)


@COMMANDS.add(
    "iris_reply enable", "在本群开启主动发言", "speak unprompted in this group", admin=True
)
async def enable(call: Call) -> str:
    caller, settings = call.caller, call.env.settings
    await call.env.db.write(caller.viewer, proactive.switch, call.parts, caller.chat_id, True)
    lines = [call.say("本群已开启主动发言。", "Speaking unprompted is on in this group.")]
    if not settings.proactive.enabled:
        lines.append(
            call.say(
                "不过插件设置里的“允许主动发言”关着，打开后才会生效。",
                'It takes effect once "Allow speaking unprompted" is on in the plugin\'s settings.',
            )
        )
    if not settings.general.bot_names:
        lines.append(
            call.say(
                "在插件设置里填上“机器人的名字”，群友叫它时就能听见。",
                "Fill in the bot's names in the plugin's settings, so that it hears when it is called.",
            )
        )
    return "\n".join(lines)


@COMMANDS.add(
    "iris_reply disable", "在本群关闭主动发言", "stop speaking unprompted here", admin=True
)
async def disable(call: Call) -> str:
    caller = call.caller
    await call.env.db.write(caller.viewer, proactive.switch, call.parts, caller.chat_id, False)
    return call.say("本群已关闭主动发言。", "Speaking unprompted is off in this group.")


@COMMANDS.add(
    "iris_reply status",
    "状态，以及上次为什么说或没说",
    "why it last spoke or held back",
    admin=True,
)
async def status(call: Call) -> str:
    say, stamp, now = call.say, partial(wording.when, call.env), await _status(call)
    state = proactive.explain(call.parts, now["silenced"]) or say("已开启", "on")
    if now["silenced"] == "cooldown":
        state += say("，到 ", " until ") + stamp(now["cooldown_until"])
    level, hand = say(*LEVELS[now["willingness"]]), max(int(now["allowance"]), 0)
    opener = proactive.explain(call.parts, now["opener_limit"]) or say("随时可以", "ready")
    lines = [
        say(f"状态：{state}；意愿：{level}", f"State: {state}; willingness: {level}"),
        say(
            f"看过 {now['seen']} 条消息，问过模型 {now['calls']} 次要不要接话，眼下还能问 {hand} 次",
            f"{now['seen']} messages weighed, {now['calls']} decisions made, {hand} in hand",
        ),
        say(
            f"克制程度 {now['backoff']} 级，接话门槛是平时的 {now['boost']:.0%}，已连续接话 {now['streak']} 句",
            f"Backoff {now['backoff']}, boost ×{now['boost']:.2f}, {now['streak']} replies in a row",
        ),
        say(
            f"开话题：今天 {now['openers']} 次，{opener}",
            f"Openers: {now['openers']} today; {opener}",
        ),
    ]
    if now["watching"]:
        lines.append(say("关注：", "Watching: ") + ", ".join(now["watching"]))
    if now["last_spoken"]:
        lines.append(say("上次发言：", "Last spoke: ") + _describe(call, now["last_spoken"]))
    if now["last_decision"] != now["last_spoken"]:
        lines.append(say("上次决策：", "Last decision: ") + _describe(call, now["last_decision"]))
    if now["held"]:
        why = proactive.explain(call.parts, now["held"])
        lines.append(say("上次没接话：", "Last held back: ") + f"{stamp(now['held_at'])} · {why}")
    return "\n".join(lines)


def _describe(call: Call, decision: Row) -> str:
    parts = [
        wording.when(call.env, decision["decided_at"]),
        decision["mode_text"],
        call.say("、", ", ").join(decision["signal_texts"]),
        decision["topic"] and call.say("话题：", "topic: ") + decision["topic"],
        decision["outcome_text"],
        decision["reason"],
    ]
    return " · ".join(filter(None, parts))


@COMMANDS.add(
    "iris_reply reset", "清空本群的计数、冷却和关注", "clear its limits and watches", admin=True
)
async def reset(call: Call) -> str:
    await call.env.db.write(call.caller.viewer, proactive.reset, call.caller.chat_id)
    return call.say("已重置，开关和意愿不变。", "Reset. The switch and willingness are unchanged.")


@COMMANDS.add(
    "iris_reply cooldown [minutes]",
    "安静几分钟（默认 5，0 为取消）",
    "keep quiet for a while (default 5; 0 ends it)",
    admin=True,
)
async def cooldown(call: Call) -> str:
    caller, now = call.caller, call.env.clock.now()
    minutes = 0 if call.words == ["0"] else call.number(5)
    await call.env.db.write(caller.viewer, proactive.cool_down, caller.chat_id, minutes, now)
    if not minutes:
        return call.say("冷却已取消。", "The cooldown is over.")
    return call.say(
        f"接下来 {minutes} 分钟不主动发言，被 @ 时仍会回答。",
        f"Nothing unprompted for {minutes} minutes. It still answers when addressed.",
    )


@COMMANDS.add(
    "iris_reply willingness [low|medium|high]",
    "查看或设置它有多爱接话",
    "show or set how readily it speaks",
    admin=True,
)
async def willingness(call: Call) -> str:
    if word := " ".join(call.words).lower():
        level = next((level for level, words in LEVELS.items() if word in words), word)
        caller = call.caller
        await call.env.db.write(caller.viewer, proactive.set_willingness, caller.chat_id, level)
    level = call.say(*LEVELS[(await _status(call))["willingness"]])
    return call.say(f"本群的发言意愿：{level}", f"Willingness in this group: {level}")


@COMMANDS.add("iris_reply initiate", "现在就试着开个话题", "try an opener now", admin=True)
async def initiate(call: Call) -> str:
    if (await _status(call))["silenced"] == "off":
        raise Refusal(
            "主动发言没有开启，先发送 /记忆 主动 开启。",
            "Speaking unprompted is off. Send /iris_reply enable first.",
        )
    # Commands are not logged, so the group's address may be unknown as yet.
    chat, session = call.caller.chat_id, call.caller.message.session
    await call.env.db.write(None, chats.SQL.describe_chat.run, chat=chat, name="", session=session)
    outcome = await call.parts.speaker.initiate(chat, forced=True)
    if outcome == "spoke":
        return call.say("已发起话题。", "Opener sent.")
    why = proactive.explain(call.parts, outcome)
    return call.say(f"这次没有开口：{why}。", f"No opener this time: {why}.")


@COMMANDS.add(
    "mem checkin [on|off]",
    "让我在你提过的事情之后，私聊问一句怎么样",
    "have the bot ask you in private how your plans went",
)
async def checkin(call: Call) -> str:
    if call.words:
        if (wanted := SWITCH.get(" ".join(call.words).lower())) is None:
            raise call.misuse()
        await proactive.set_check_ins(call.parts, call.caller.person_id, wanted=wanted)
    found = await proactive.check_in_status(call.parts, call.caller)
    if not found["wanted"]:
        return call.say(
            "我不会主动私聊你。想让我事后问问你提过的安排，发送 /记忆 问候 开。",
            "I will not write to you first. /mem checkin on has me ask how your plans went.",
        )
    if not found["allowed"]:
        return call.say(
            "记下了。不过管理员还没在插件设置里打开“允许私聊里主动问候”，打开后才会生效。",
            'Noted. It takes effect once an admin turns on "Allow check-ins in private".',
        )
    if not found["reachable"]:
        return call.say(
            "记下了。不过这个平台不让机器人先发消息，所以在这里我没法主动问你。",
            "Noted, but this platform does not let a bot write first, so I cannot do it here.",
        )
    if not found["logged"]:
        return call.say(
            "记下了。不过你选择了不被记录，发送 /记忆 继续记录 之后才会生效。",
            "Noted. You have opted out of being remembered, so it takes effect after /mem optin.",
        )
    return call.say(
        "好，你私聊里提过的安排，我会在事后问一次怎么样。不想要了就说一声，或发送 /记忆 问候 关。",
        "After a plan that you tell me of in private, I will ask once how it went. "
        "To stop that, just say so, or send /mem checkin off.",
    )
