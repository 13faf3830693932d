"""An import's report, in words."""

from collections import Counter

from ..core.env import Env
from ..core.language import Words
from ..core.settings import all_options
from ..core.text.quoting import quote_name
from .staging import Report

SHOWN = 5
TITLES = {
    "personaflow": "PersonaFlow",
    "stardust": "Stardust Diary",
    "style_learner": "Style Learner",
    "iris": "Iris",
    "livingmemory": "LivingMemory",
    "telegram": "Telegram",
    "qq": "QQ",
    "history": "CSV / JSON",
    "amber": "Amber",
}
_NOUNS = {
    "line": Words("消息", "messages"),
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
    counts = [f"{_noun(env, kind)} {count}" for kind, count in report.found.items()]
    contents = say("，", ", ").join(counts) or say("没有可导入的内容", "nothing to import")
    lines = [f"{TITLES[report.format]}{say('：', ': ')}{contents}"]
    lines += _preview(env, report) if report.outcome is None else _outcome(env, report)
    if report.settings:
        changes = say("；", "; ").join(
            f"{say(all_options()[path].title.zh, path)} = {'✓' if value is True else value}"
            for path, value in report.settings.items()
        )
        lines.append(say(f"沿用的设置：{changes}", f"Settings taken over: {changes}"))
    if count := report.unreadable:
        lines.append(say(f"{count} 条读不懂，不会导入：", f"{count} unreadable, and left out:"))
    return "\n".join(lines + [f"· {say(*problem)}" for problem in report.problems])


def _noun(env: Env, kind: str) -> str:
    return env.say(*_NOUNS.get(kind, (kind, kind)))


def _preview(env: Env, report: Report) -> list[str]:
    say, lines = env.say, []
    for place, count in report.chats.most_common(SHOWN):
        key = "" if place.kind == "unplaced" else f" {place.platform}:{place.id}"
        lines.append(f"· {_noun(env, place.kind)}{key} ({count})")
    if (more := len(report.chats) - SHOWN) > 0:
        lines.append(say(f"· 还有 {more} 个聊天", f"· {more} more chats"))
    if report.span:
        first, last = map(env.clock.stamp, report.span)
        lines.append(say(f"时间：{first} 至 {last}", f"From {first} to {last}"))
    if report.speakers and report.format in ("telegram", "qq", "history"):
        people = ", ".join(
            f"{quote_name(who.name)}{f'({who.id})' if who.id else ''} {count}"
            for who, count in report.speakers.most_common(SHOWN)
        )
        lines.append(
            say(
                f"发言最多：{people}\n如果机器人也在记录里，请加上 --bot 它的ID，免得它的话被当成群友说的。",
                f"Most active: {people}\nIf the bot spoke too, add --bot ID, or its lines count as a member's.",
            )
        )
    if any(not who.id for who in report.speakers):
        lines.append(
            say(
                "有些发言者只有昵称没有 ID，不会算到任何现有成员名下。",
                "Some speakers have a nickname but no id, and are tied to no existing member.",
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
            f"导入完成：新增 {added} 条，已有 {present} 条，跳过 {skipped} 条（如空白、本人已退出、聊天未启用）。",
            f"Imported: {added} added, {present} already here, "
            f"{skipped} skipped (such as empty, opted out, or in an excluded chat).",
        )
    ]
    if report.found["line"] and added:
        lines.append(
            env.say(
                "消息现在就能搜到。想让模型从中学习，用 /mem digest held 先看预计花费。",
                "The messages can be recalled now. /mem digest held shows what learning from them would cost.",
            )
        )
    return lines
