"""An import's report, in words."""

from collections import Counter

from ..core.db.queries import Row
from ..core.env import Env
from ..core.language import Words
from ..core.settings import all_options
from ..core.text.quoting import clip, quote, quote_name
from .formats import TITLES
from .from_host import MOST_MESSAGES
from .report import Report

SHOWN = 5
LINE_CHARACTERS = 60
CHAT_STATES = {
    "known": Words("并入已有的记录", "joins what Amber has"),
    "new": Words("新建，琥珀还没见过它", "new to Amber"),
    "closed": Words("未启用或本人已退出，不会导入", "excluded or opted out, so it stays out"),
}
_SPEAKER_STATES = {
    "matched": Words("对上了已有的成员", "Matched to known people"),
    "new": Words("新成员", "New people"),
    "stand_in": Words("没有 ID，不会算到任何成员名下", "Without an id, and tied to no member"),
}
_NAMES_THE_BOT = ("astrbot", "qq", "sillytavern", "personaflow", "style_learner", "livingmemory")
NOUNS = {
    "line": Words("消息", "messages"),
    "message": Words("消息", "messages"),
    "chat": Words("聊天", "chats"),
    "person": Words("人", "people"),
    "expression": Words("表达", "expressions"),
    "jargon": Words("黑话", "jargon"),
    "name": Words("名字", "names"),
    "memory": Words("记忆", "memories"),
    "node": Words("图谱节点", "graph nodes"),
    "edge": Words("图谱关系", "graph edges"),
    "profile": Words("画像项", "profile fields"),
    "impression": Words("印象", "impressions"),
    "phrase": Words("表达与黑话", "expressions and jargon"),
    "switch": Words("主动发言开关", "switches for speaking unprompted"),
    "group": Words("群", "group"),
    "private": Words("私聊", "private chat"),
    "unplaced": Words("来源不明，仅管理员可见", "of unknown origin, for admins only"),
}


def describe(env: Env, report: Report) -> str:
    say = env.say
    counts = [
        f"{say(*noun)} {report.found[kind]}" for kind, noun in NOUNS.items() if report.found[kind]
    ]
    contents = say("，", ", ").join(counts) or say("没有可导入的内容", "nothing to import")
    lines = [f"{TITLES[report.format]}{say('：', ': ')}{contents}"]
    lines += _preview(env, report) if report.outcome is None else _outcome(env, report)
    if report.settings:
        changes = say("；", "; ").join(
            f"{say(all_options()[path].title.zh, path)} = {_setting(value)}"
            for path, value in report.settings.items()
        )
        lines.append(say(f"沿用的设置：{changes}", f"Settings taken over: {changes}"))
    if report.kept_settings:
        kept = say("；", "; ").join(
            say(all_options()[path].title.zh, path) for path in report.kept_settings
        )
        lines.append(
            say(
                f"不沿用的设置（这里已经改过，或者没有那个模型）：{kept}",
                f"Settings not taken over (changed here, or their model is missing): {kept}",
            )
        )
    if count := report.unreadable:
        lines.append(say(f"{count} 条读不懂，不会导入：", f"{count} unreadable, and left out:"))
    return "\n".join(lines + [f"· {say(*problem)}" for problem in report.problems])


def _time(env: Env, at: int) -> str:
    return env.say(f"{env.clock.local(at):%Y-%m-%d %H:%M}", env.clock.stamp(at))


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "✓" if value else "✗"
    return clip(quote(", ".join(map(str, value)) if isinstance(value, list) else str(value)), 200)


def _chat(env: Env, row: Row) -> str:
    say, noun = env.say, env.say(*NOUNS[row["kind"]])
    if row["kind"] == "unplaced":
        return f"· {noun} ({row['count']})"
    name = quote_name(row["name"]) and say("「{}」", ' "{}"').format(quote_name(row["name"]))
    state = say(*CHAT_STATES[row["state"]])
    if env.host.platforms() and row["platform"] not in env.host.platforms():
        state += say(
            "；AstrBot 没有这个平台，可以用 --platform 换成现有的",
            "; AstrBot has no such platform, so consider --platform",
        )
    return f"· {noun} {row['platform']}:{row['id']}{name} ({row['count']}){say('：', ': ')}{state}"


def _speakers(env: Env, state: str, rows: list[Row]) -> str:
    say, names = env.say, []
    for row in rows[:SHOWN]:
        name = quote_name(row["name"] or row["known_as"]) or (
            "" if row["id"] else say("不知道是谁", "unknown")
        )
        known_as = quote_name(row["known_as"])
        key = f"({row['id']})" if row["id"] and name else row["id"]
        names.append(f"{name}{key}" + (f" = {known_as}" if known_as not in ("", name) else ""))
    more = say(f" 等 {len(rows)} 人", f" and {len(rows) - SHOWN} more") if len(rows) > SHOWN else ""
    return f"{say(*_SPEAKER_STATES[state])}{say('：', ': ')}{say('、', ', ').join(names)}{more}"


def _preview(env: Env, report: Report) -> list[str]:
    say = env.say
    lines = [_chat(env, row) for row in report.chat_rows[:SHOWN]]
    if (more := len(report.chat_rows) - SHOWN) > 0:
        lines.append(say(f"· 还有 {more} 个聊天", f"· {more} more chats"))
    if report.span:
        first, last = (_time(env, at) for at in report.span)
        lines.append(say(f"时间：{first} 至 {last}", f"From {first} to {last}"))
    if report.limit:
        lines.append(
            say(
                f"最多读取最近 {report.limit} 条，可以用 --limit 调到 {MOST_MESSAGES}。",
                f"At most the latest {report.limit} are read; --limit goes up to {MOST_MESSAGES}.",
            )
        )
    for state in _SPEAKER_STATES:
        if rows := [row for row in report.speaker_rows if row["state"] == state]:
            lines.append(_speakers(env, state, rows))
    if count := sum(row["count"] for row in report.speaker_rows if row["state"] == "opted_out"):
        lines.append(
            say(
                f"有 {count} 条来自已退出记录的人，不会导入。",
                f"{count} are by people who opted out, and stay out.",
            )
        )
    if report.line_rows:
        lines.append(say("开头几条读出来是这样：", "The first lines, as read:"))
    for row in report.line_rows:
        speaker = (
            say("机器人", "the bot")
            if row["speaker"] is None
            else quote_name(row["speaker"]) or "?"
        )
        lines.append(
            f"· {_time(env, row['at'])} {speaker}: {clip(quote(row['text']), LINE_CHARACTERS)}"
        )
    all_by_members = report.speakers and report.speakers.total() == report.found["line"]
    if all_by_members and report.format not in _NAMES_THE_BOT:
        lines.append(
            say(
                "如果机器人也在记录里，请加上 --bot 它的ID，免得它的话被当成群友说的。",
                "If the bot spoke too, add --bot ID, or its lines count as a member's.",
            )
        )
    if report.found and env.settings.recall.embedding_provider:
        lines.append(
            say(
                "导入的内容会交给嵌入模型生成向量，可能产生费用。",
                "What is imported goes to your embedding provider, which may charge for it.",
            )
        )
    return lines


def _outcome(env: Env, report: Report) -> list[str]:
    outcome = Counter(report.outcome)
    added, present, skipped = outcome["added"], outcome["present"], outcome["skipped"]
    lines = [
        env.say(
            f"导入完成：新增 {added} 条，已有 {present} 条，跳过 {skipped} 条（如已删除、本人已退出、聊天未启用）。",
            f"Imported: {added} added, {present} already here, "
            f"{skipped} skipped (such as erased, opted out, or in an excluded chat).",
        )
    ]
    if report.found["line"] and added:
        lines.append(
            env.say(
                "消息现在就能搜到。想让模型从中学习，用 /记忆 整理 积压 先看预计花费。",
                "The messages can be recalled now. /mem digest held shows what learning from them would cost.",
            )
        )
    return lines
