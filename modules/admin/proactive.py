"""Operations on speaking unprompted. They run as the viewer, on the database thread."""

from collections import Counter
from dataclasses import asdict

from ..core.chats import Caller
from ..core.clock import MINUTE
from ..core.db.queries import Db, Row
from ..core.language import Refusal, Words
from ..core.names import Names
from ..proactive import check_ins, state
from ..proactive.decision import LONGEST_COOLDOWN
from ..proactive.state import SQL, WILLINGNESS, State
from .parts import Parts

MODES = {
    "chime_in": Words("跟话", "chime in"),
    "follow_up": Words("跟进", "follow up"),
    "initiate": Words("发起", "initiate"),
    "watch": Words("观察", "watch"),
}
SIGNALS = {
    "name": Words("提到它的名字", "its name"),
    "opener": Words("有人接它的话题", "an answer to its opener"),
    "distress": Words("有人难过却没人理", "unanswered distress"),
    "turn": Words("对方接着说", "its partner went on"),
    "next": Words("紧跟它的发言", "right after its line"),
    "echo": Words("用到它说的词", "its own words"),
    "watched_person": Words("关注的人", "a watched person"),
    "watched_word": Words("关注的词", "a watched word"),
    "question": Words("没人回答的问题", "an open question"),
    "to_the_room": Words("问的是大家", "put to everyone"),
    "advice": Words("在求建议", "advice wanted"),
    "memory": Words("想起相关的事", "a related memory"),
    "quiet": Words("冷场", "a quiet group"),
    "forced": Words("管理员要求", "an admin's request"),
    "plan": Words("群友提过的安排", "a member's plan"),
}
# What came of a decision, why the gate held back, and what stands in an opener's way.
REASONS = {
    "spoke": Words("发言了", "spoke"),
    "silent": Words("模型决定不说", "the model chose silence"),
    "watched": Words("只记下了话题", "noted the topic"),
    "drifted": Words("关注的话题结束了", "the followed topic ended"),
    "moved_on": Words("话题已经过去了", "the talk had moved on"),
    "repeat": Words("和之前说过的重复", "it would have repeated itself"),
    "unusable": Words("模型的回答没法用", "the model's answer was unusable"),
    "failed": Words("模型调用失败，见 /记忆 状态", "the model call failed; see /mem stat"),
    "over_budget": Words("今天的 token 用完了", "today's tokens are spent"),
    "erased": Words("相关消息被撤回或删除", "a message was withdrawn or erased"),
    "unsent": Words("消息没能发出去", "the message could not be sent"),
    "unfinished": Words("还在决定，或被重启打断", "under way, or cut off by a restart"),
    "off": Words("主动发言没有开启", "speaking unprompted is off"),
    "host_off": Words("AstrBot 的设置不允许在这里发言", "AstrBot's settings keep it out"),
    "cannot_send": Words(
        "这个平台不让机器人主动发消息", "the platform allows no unprompted messages"
    ),
    "barred": Words(
        "被禁言、被移出群，或刚才没发出去", "muted, removed, or a send has just failed"
    ),
    "too_early": Words("事情可能还没结束", "it may not be over yet"),
    "nothing_to_ask": Words("没有要问的事", "there is nothing to ask about"),
    "unsociable_hour": Words("这个时间不适合打扰", "it is no hour for a message"),
    "muted": Words("静音时段", "mute hours"),
    "cooldown": Words("冷却中", "cooling down"),
    "streak": Words("已经连续接了好几句", "too many replies in a row"),
    "spent": Words("攒下的决策次数用完了", "no decisions left in hand"),
    "weak": Words("没有值得接的话", "nothing called for a reply"),
    "trivial": Words("消息没什么内容", "the message said too little"),
    "command": Words("像是给别的机器人的指令", "it looked like another bot's command"),
    "taken": Words("AstrBot 或别的插件已经处理了", "AstrBot or another plugin took it"),
    "addressed": Words("那句话是对别人说的", "it was meant for someone else"),
    "exchange": Words("两个人正聊得起劲", "two people were deep in talk"),
    "answered": Words("问题已经有人回答", "the question was answered"),
    "openers_off": Words("设置里没有打开“冷场时主动开话题”", "off in the plugin's settings"),
    "no_history": Words("这个群还没有消息", "the group has no messages yet"),
    "awaiting": Words("在等人接上一个话题", "the last opener awaits an answer"),
    "ignored": Words("连续几次没人接话", "its openers were ignored"),
    "daily": Words("今天的次数用完了", "the daily limit is reached"),
    "spacing": Words("离上一次太近", "too soon after the last one"),
    "not_quiet": Words("群里还不够安静", "the group has not been quiet for long"),
    "declined": Words("刚试过，稍后再试", "it has just tried"),
}


def groups(db: Db) -> list[Row]:
    """Every group in sight, with its switch, willingness and counters."""
    return [chat | asdict(state.load(db, chat["id"])) for chat in SQL.groups.rows(db)]


def status(db: Db, parts: Parts, chat_id: int) -> Row:
    env, group = parts.env, _group(db, chat_id)
    rules, now, names = env.settings.proactive, env.clock.now(), Names(db)
    watched = SQL.watched.rows(db, chat=chat_id, now=now)
    return asdict(group) | {
        "silenced": state.silenced(env, group),
        "allowance": group.in_hand(rules, now),
        "backoff": group.backoff_now(rules, now),
        "boost": group.boost(rules, now),
        "openers": group.openers_today(env.clock),
        "opener_limit": parts.speaker.scenes.opener_limit(db, group),
        "watching": [one["word"] or names[one["person_id"]] for one in watched],
        "last_decision": next(iter(decisions(db, parts, chat_id, limit=1)), None),
        "last_spoken": next(iter(decisions(db, parts, chat_id, outcome="spoke", limit=1)), None),
    }


def switch(db: Db, parts: Parts, chat_id: int, enabled: bool) -> None:
    with state.changing(db, _group(db, chat_id).chat_id) as group:
        group.enabled = enabled
    SQL.drop_candidate.run(db, chat=chat_id)
    state.keep_timer(db, parts.env, group)


async def set_check_ins(parts: Parts, person_id: int, *, wanted: bool) -> None:
    """A person's own choice. It is kept even while the admin does not allow check-ins."""
    await parts.env.db.write(None, check_ins.switch, parts.env, person_id, wanted=wanted)


async def check_in_status(parts: Parts, caller: Caller) -> Row:
    """Whether the caller wants check-ins, and each of the other things that they need."""
    env, rules = parts.env, parts.env.settings.proactive
    person = await env.db.read(None, SQL.check_ins.row, person=caller.person_id) or {}
    return {
        "wanted": bool(person.get("check_ins")),
        "logged": not person.get("opted_out"),
        "allowed": rules.enabled and rules.check_ins,
        "reachable": bool(caller.message.group) or await env.host.can_send(caller.message.session),
    }


def set_willingness(db: Db, chat_id: int, level: str) -> None:
    if level not in WILLINGNESS:
        raise Refusal("意愿只能是 低、中 或 高。", "Willingness is low, medium or high.")
    with state.changing(db, _group(db, chat_id).chat_id) as group:
        group.willingness = level


def cool_down(db: Db, chat_id: int, minutes: int, now: int) -> None:
    """0 ends a cooldown."""
    if not 0 <= minutes <= LONGEST_COOLDOWN:
        raise Refusal(
            f"冷却时间要在 0 到 {LONGEST_COOLDOWN} 分钟之间。",
            f"A cooldown lasts from 0 to {LONGEST_COOLDOWN} minutes.",
        )
    with state.changing(db, _group(db, chat_id).chat_id) as group:
        group.cooldown_until = now + minutes * MINUTE


def reset(db: Db, chat_id: int) -> None:
    """Clear the limits and the anchor. The switch, willingness and statistics stay."""
    old = _group(db, chat_id)
    fresh = State(
        chat_id, enabled=old.enabled, willingness=old.willingness, seen=old.seen, calls=old.calls
    )
    SQL.save.run(db, **asdict(fresh))
    SQL.drop_candidate.run(db, chat=chat_id)
    SQL.unwatch.run(db, chat=chat_id, people=None)


def statistics(db: Db, chat_id: int | None = None) -> Row:
    """`seen` and `calls` are totals; the rest counts the decisions that are still kept."""
    chosen = [group for group in groups(db) if chat_id in (None, group["id"])]
    modes: Counter[str] = Counter()
    outcomes: Counter[str] = Counter()
    for mode, outcome, count in SQL.tally.tuples(db, chat=chat_id):
        modes[mode] += count
        outcomes[outcome] += count
    totals = {name: sum(group[name] for group in chosen) for name in ("seen", "calls")}
    return totals | {"decisions": modes.total(), "modes": dict(modes), "outcomes": dict(outcomes)}


def decisions(
    db: Db,
    parts: Parts,
    chat_id: int | None = None,
    *,
    outcome: str | None = None,
    limit: int = 50,
    offset: int = 0,
) -> list[Row]:
    """Newest first, with each code also put into words."""
    say = parts.env.say
    return [
        row
        | {
            "mode_text": say(*MODES[row["mode"]]),
            "outcome_text": explain(parts, row["outcome"]),
            "signal_texts": [say(*SIGNALS[s]) for s in row["signals"].split() if s in SIGNALS],
        }
        for row in state.decisions(db, chat_id, limit, offset, outcome)
    ]


def explain(parts: Parts, code: str) -> str:
    return parts.env.say(*REASONS.get(code, (code, code)))


def _group(db: Db, chat_id: int) -> State:
    if chat_id not in SQL.groups.column(db):
        raise Refusal("主动发言只能在群里用。", "Speaking unprompted is for groups only.")
    return state.load(db, chat_id)
