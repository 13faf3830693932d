"""Background calls to AstrBot's models, made the way that its own replies make them."""

import re
import time
from collections.abc import Sequence
from typing import Any

from astrbot.api.provider import LLMResponse
from astrbot.api.star import Context

from ..core.clock import MINUTE
from ..core.ports import Completion, Refused

SUSPECT_SECONDS = 10 * MINUTE  # for which a model that failed or hung is tried last
# AstrBot's own words for a refusal by OpenAI, Gemini and Anthropic.
_REFUSAL = re.compile(
    r"内容安全过滤|candidates is empty|Gemini platform (policy|safety)|stop_reason=refusal"
)
_WRONG_WAY = re.compile(r"(?i)stream|流式|EmptyModelOutput")


class NoAnswer(Exception):
    """With what each model said, since a provider's filter is known by its words."""


class ChatModels:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._streams: dict[str, bool] = {}  # the way in which each last answered
        self._suspect_until: dict[str, float] = {}

    async def generate(
        self, provider: str, session: str, system: str, prompt: str, images: Sequence[str]
    ) -> Completion:
        config = self._context.get_config(session or None)
        request = {"system_prompt": system, "prompt": prompt, "image_urls": list(images)}
        streams = bool(config["provider_settings"].get("streaming_response"))
        # A model that the admin chose for Amber may be the only one that they trust with the log.
        candidates = [provider] if provider else await self._chat_models(session, config)
        errors: list[Exception] = []
        for candidate in sorted(candidates, key=self._is_suspect):
            try:
                return await self._ask(candidate, request, streams)
            except Exception as error:  # each provider's library has its own kinds
                errors.append(error)
        if len(errors) == 1 or isinstance(errors[0], Refused):
            raise errors[0]
        if isinstance(errors[-1], Refused):
            raise errors[-1]
        raise NoAnswer("; ".join(f"{type(error).__name__}: {error}" for error in errors))

    async def _chat_models(self, session: str, config: Any) -> list[str]:
        first = await self._context.get_current_chat_provider_id(session or None)
        model = config.get("agent_runner", {}).get("config", {}).get("model", {})
        older = config["provider_settings"].get("fallback_chat_models")
        fallbacks = model.get("fallback_provider_ids") or older or []
        return list(dict.fromkeys([first, *filter(self._context.get_provider_by_id, fallbacks)]))

    def _is_suspect(self, provider: str) -> bool:
        return self._suspect_until.get(provider, 0) > time.monotonic()

    async def _ask(self, provider: str, request: dict[str, Any], streams: bool) -> Completion:
        if not (model := self._context.get_provider_by_id(provider)):
            raise NoAnswer(f"AstrBot has no model {provider}")
        streams = self._streams.get(provider, streams)
        try:
            try:
                answer = await _call(model, request, streams)
            except Exception as error:
                # A stream also comes back empty where the other way would say "refused".
                if not _WRONG_WAY.search(str(error)) or isinstance(error, Refused):
                    raise
                streams = not streams
                answer = await _call(model, request, streams)
        except Refused:
            raise
        except BaseException:  # a hang ends in the gateway's cancelling the call
            self._suspect_until[provider] = time.monotonic() + SUSPECT_SECONDS
            raise
        self._streams[provider] = streams
        self._suspect_until.pop(provider, None)
        return answer


async def _call(model: Any, request: dict[str, Any], streams: bool) -> Completion:
    try:
        if streams:
            response = await _streamed(model.text_chat_stream(**request, request_max_retries=1))
        else:
            response = await model.text_chat(**request, request_max_retries=1)
        if response.role == "err":
            raise NoAnswer(response.completion_text)
    except Exception as error:
        if _REFUSAL.search(str(error)):
            raise Refused(str(error)) from error
        raise
    if _is_refusal(response.raw_completion):
        raise Refused(response.completion_text or "")
    if not (usage := response.usage):
        return Completion(response.completion_text or "")
    return Completion(response.completion_text or "", usage.input, usage.output)


async def _streamed(responses: Any) -> LLMResponse:
    """The last response is the whole answer, unless the host could not put it together."""
    pieces = []
    async for response in responses:
        if not response.is_chunk:
            return response
        pieces.append(response.completion_text or "")
    if not any(pieces):
        raise NoAnswer("the stream was empty")
    return LLMResponse("assistant", completion_text="".join(pieces))


def _is_refusal(completion: Any) -> bool:
    """The host hands on the words of a refusal, or those that came before it, as an answer."""
    choices = getattr(completion, "choices", None)
    declined = choices and getattr(choices[0].message, "refusal", None)
    return bool(declined) or getattr(completion, "stop_reason", None) == "refusal"
