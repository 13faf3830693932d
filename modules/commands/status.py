"""Commands about Amber's health and its models."""

from ..admin import wording
from ..core import jobs, log
from ..core.language import Refusal
from ..importing import runs
from ..storage import alerts
from ..style.errors import diagnosis
from .command import Call, Commands
from .digest import backlog_lines

COMMANDS = Commands()


@COMMANDS.add("mem stat", "统计与运行状况", "counts and health")
async def stat(call: Call) -> str:
    env, say = call.env, call.say
    messages, memories = (await env.db.read(call.caller.reach, log.SQL.counts.tuples))[0]
    lines = [
        say(
            f"消息 {messages} 条，长期记忆 {memories} 条",
            f"{messages} messages, {memories} memories",
        )
    ]
    lines += [f"⚠ {say(*alert.words)}" for alert in await alerts.current(env)]
    lines += await backlog_lines(call, call.caller.reach)
    lines.append(await _recall_mode(call))
    if env.db.buffered or env.db.dropped:
        lines.append(
            say(
                f"数据库暂时写不进去：{env.db.buffered} 条在等待，{env.db.dropped} 条已丢失",
                f"The file cannot be written: {env.db.buffered} waiting, {env.db.dropped} lost",
            )
        )
    if call.caller.reach.everything and (found := await runs.notice(env)):
        lines.append(found)
    if call.caller.reach.everything:
        lines += [say(*words) for words in await call.parts.chat_lists.unmatched()]
    spent = await env.models.today()
    total, cap = sum(row["tokens"] for row in spent), env.settings.general.daily_tokens or "∞"
    lines.append(say(f"今日 token：{total} / {cap}", f"Tokens today: {total} of {cap}"))
    for row in spent:
        name, calls, tokens = wording.name(env, row["purpose"]), row["calls"], row["tokens"]
        lines.append(
            say(
                f"· {name}：{calls} 次，{tokens} token", f"· {name}: {calls} calls, {tokens} tokens"
            )
        )
    for fault in (await env.db.run(jobs.SQL.faults.rows))[:3]:
        # A provider's error may repeat what another chat said.
        error = (
            fault["error"]
            if call.caller.reach.everything
            else say("详情请管理员私聊查看", "admins can see it in private")
        )
        name, when = wording.name(env, fault["name"]), wording.when(env, fault["failed_at"])
        explained = f"{cause}（{error}）" if (cause := diagnosis(fault["error"])) else error
        lines.append(
            say(f"最近出错（{name}，{when}）：{explained}", f"Last error ({name}, {when}): {error}")
        )
    return "\n".join([*lines, *(say(*problem) for problem in env.setting_problems.values())])


async def _recall_mode(call: Call) -> str:
    vectors, error = call.parts.recall.vectors, call.env.db.vectors_error
    if vectors.enabled:
        pending = await call.env.db.run(vectors.pending)
        return call.say(
            f"回忆方式：关键词和向量（{pending} 条还没生成向量）",
            f"Recall: keywords and vectors ({pending} to embed)",
        )
    if error:
        return call.say(
            f"回忆方式：关键词（向量扩展无法加载：{error}）",
            f"Recall: keywords (no vectors: {error})",
        )
    return call.say("回忆方式：关键词", "Recall: keywords")


@COMMANDS.add("mem models", "列出模型提供商", "list the model providers", admin=True)
async def models(call: Call) -> str:
    settings = call.env.settings
    chosen = {settings.general.provider, settings.recall.embedding_provider}
    kinds = {"chat": call.say("对话", "chat"), "embedding": call.say("嵌入", "embedding")}
    lines = [
        f"{'✓' if provider.id in chosen else '·'} {provider.id} ({kinds[provider.kind]}, {provider.model})"
        for provider in call.env.host.providers()
    ]
    return "\n".join(lines) or call.say(
        "AstrBot 里还没有模型提供商。", "AstrBot has no providers yet."
    )


@COMMANDS.add(
    "mem model [provider|default]",
    "设置后台任务用的模型",
    "choose the model for background work",
    admin=True,
)
async def model(call: Call) -> str:
    env, wanted = call.env, " ".join(call.words)
    if wanted in (p.id for p in env.host.providers() if p.kind == "chat"):
        env.change_setting("general.provider", wanted)
    elif wanted in ("default", "默认"):
        env.change_setting("general.provider", "")
    elif wanted:
        raise Refusal(
            f"没有叫 {wanted} 的对话模型，用 /记忆 模型列表 查看。",
            f"No chat provider is called {wanted}. /mem models lists them.",
        )
    current = env.settings.general.provider or call.say(
        "各个聊天自己的模型", "each chat's own model"
    )
    return call.say(f"后台任务使用：{current}", f"Background work uses {current}.")
