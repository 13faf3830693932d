"""The doctor's check of the models: one tiny real call to each that is in use."""

import asyncio

from ..core.env import Env
from ..core.language import Words
from ..core.models.gateway import ModelError, OverBudget
from ..core.text.quoting import clip, quote
from .doctor import Finding, chosen_providers

PURPOSE = "doctor"
SECONDS = 30
SYSTEM, PROMPT = "This is a connection test.", "Answer with the one word: ok"


async def check_models(env: Env, session: str = "", *, details: bool = True) -> list[Finding]:
    """Where no model is chosen, that of `session` stands for each chat's own."""
    in_use = [] if env.settings.general.provider else [("chat", "")]
    for path, model in chosen_providers(env).items():
        group = getattr(env.settings, path.partition(".")[0])
        if getattr(group, "enabled", True) and model not in in_use:
            in_use.append(model)
    offered = {(provider.kind, provider.id) for provider in env.host.providers()}
    if any(kind == "chat" for kind, _ in offered):
        offered.add(("chat", ""))
    calls = [_call(env, *model, session, details=details) for model in in_use if model in offered]
    return list(await asyncio.gather(*calls))


async def _call(env: Env, kind: str, provider: str, session: str, *, details: bool) -> Finding:
    name = Words("聊天所用的模型", "The chat's own model")
    if provider:
        name = Words(f"模型 {provider} ", f"The model {provider}")
    try:
        if kind == "embedding":
            await env.models.embed(PURPOSE, provider, [PROMPT], SECONDS)
        else:
            await env.models.ask(
                PURPOSE,
                system=SYSTEM,
                prompt=PROMPT,
                session=session,
                provider=provider,
                seconds=SECONDS,
            )
    except OverBudget:
        zh, en = "没有测试：今天的 token 已用完", "was not tried: today's tokens are spent"
        return Finding(False, f"{name.zh}{zh}", f"{name.en} {en}")
    except ModelError as error:
        # It may show an address or part of a key.
        hidden = env.say("详情请私聊查看", "ask in private for details")
        cause = clip(quote(str(error)), 200) if details else hidden
        return Finding(False, f"{name.zh}调用失败：{cause}", f"{name.en} fails: {cause}")
    return Finding(True, f"{name.zh}调用正常", f"{name.en} answers")
