"""Background calls work wherever chat does."""

import asyncio
from types import SimpleNamespace as Stub

import pytest
from astrbot.api.provider import LLMResponse

from modules.core.ports import Refused
from modules.host.models import ChatModels
from tools.real_host import ADMIN

FALLBACK = {"provider_id": "stand-in/chat", "fallback_provider_ids": ["stand-in/second"]}


def is_learned(host, group):
    host.say(1, "我在苏州当护士，已经三年了", group)
    host.settle()
    host.ask(ADMIN, "/mem digest", group)
    return host.sql("SELECT digest FROM message ORDER BY id DESC LIMIT 1") == [("done",)]


@pytest.mark.parametrize("streaming", [True, False])
def test_a_model_that_only_streams_learns(shared, streaming):
    def chat(request):
        if not request.body.get("stream"):
            raise ValueError("bad request" if streaming else "This model only supports stream mode")
        return "{}"

    host = shared.reset(host={"provider_settings": {"streaming_response": streaming}})
    host.model.chat = chat
    assert is_learned(host, 100)


def test_a_dead_model_gives_way_to_the_hosts_fallback(shared):
    def chat(request):
        if request.body["model"] == "chat":
            raise ValueError("out of service")
        return "{}"

    host = shared.reset(host={"agent_runner": {"config": {"model": FALLBACK}}})
    host.model.chat = chat
    assert is_learned(host, 100) and is_learned(host, 101)
    assert [request.body["model"] for request in host.model.requests] == [
        "chat",
        "second",
        "second",
    ]

    host.configure(general={"provider": "stand-in/chat"})  # chosen for Amber: it stands alone
    assert not is_learned(host, 102)


def test_each_purpose_goes_to_the_model_chosen_for_it(shared):
    def models_used_by(command):
        host.model.requests.clear()
        host.ask(ADMIN, command)
        host.settle()
        return {request.body["model"] for request in host.model.requests}

    plugin = {
        "general": {"provider": "stand-in/second"},
        "proactive": {"provider": "stand-in/chat"},
    }
    host = shared.reset(plugin=plugin)
    host.say(1, "我在苏州当护士，已经三年了")
    assert models_used_by("在吗") == {"chat"}
    assert models_used_by("/mem digest") == {"second"}
    host.ask(ADMIN, "/iris_reply enable")
    assert models_used_by("/iris_reply initiate") == {"chat"}


def models_of(**answers):
    """Each model answers by its function. The first is the chat's, and the rest its fallbacks."""
    first, *rest = answers
    config = {"provider_settings": {"fallback_chat_models": rest}}
    context = Stub(
        get_config=lambda session: config,
        get_current_chat_provider_id=lambda session: asyncio.sleep(0, first),
        get_provider_by_id=lambda name: Stub(text_chat=lambda **_: answers[name]()),
    )
    return ChatModels(context)


@pytest.mark.parametrize(
    "refusal",
    [
        Exception("Gemini request failed: candidates is empty."),
        Exception("The model output violates Gemini platform policy."),
        Exception("The model output failed Gemini platform safety checks."),
        Exception(
            "Anthropic completion has no usable output. completion_id=1, stop_reason=refusal"
        ),
        Exception("API 返回的 completion 由于内容安全过滤被拒绝(非 AstrBot)。"),
        Stub(stop_reason="refusal"),
        Stub(choices=[Stub(message=Stub(refusal="I can't help with that."))]),
    ],
)
async def test_each_providers_refusal_is_raised_as_one(refusal):
    async def refuse():
        if isinstance(refusal, Exception):
            raise refusal
        return LLMResponse("assistant", completion_text='{"facts": [', raw_completion=refusal)

    with pytest.raises(Refused):
        await models_of(only=refuse).generate("", "", "system", "prompt", ())


async def test_after_a_model_has_hung_its_fallback_is_asked_first():
    hanging = asyncio.Event()

    async def hang():
        hanging.set()
        await asyncio.Future()

    answer = LLMResponse("assistant", completion_text="{}")
    models = models_of(slow=hang, quick=lambda: asyncio.sleep(0, answer))
    call = asyncio.create_task(models.generate("", "", "system", "prompt", ()))
    await hanging.wait()
    call.cancel()
    await asyncio.wait([call])
    assert (await models.generate("", "", "system", "prompt", ())).text == "{}"
