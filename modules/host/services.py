"""AstrBot's providers, personas and sending, behind Amber's Host port."""

from collections.abc import Sequence
from typing import Any

from astrbot.api.event import MessageChain
from astrbot.api.star import Context
from astrbot.core.star.session_llm_manager import SessionServiceManager
from astrbot.core.star.session_plugin_manager import SessionPluginManager

from ..core.ports import Completion, Persona, Provider

NAME = "astrbot_plugin_amber"


async def is_switched_on(session: str) -> bool:
    """The host's switches for one session, which do not reach filters or hooks by themselves."""
    return bool(
        await SessionServiceManager.is_session_enabled(session)
        and await SessionPluginManager.is_plugin_enabled_for_session(session, NAME)
    )


def is_whitelisted(rules: Any, session: str, group: str) -> bool:
    listed = {str(entry).strip() for entry in rules["id_whitelist"]} - {""}
    return not (rules["enable_id_white_list"] and listed) or bool(listed & {session, group})


class AstrBotHost:
    """Providers are looked up on every call: they come late on boot, and are replaced on edit."""

    def __init__(self, context: Context, config: Any) -> None:
        self._context, self._config = context, config

    async def generate(
        self, provider: str, session: str, system: str, prompt: str, images: Sequence[str]
    ) -> Completion:
        response = await self._context.llm_generate(
            chat_provider_id=provider
            or await self._context.get_current_chat_provider_id(session or None),
            system_prompt=system,
            prompt=prompt,
            image_urls=list(images),
            request_max_retries=1,
        )
        if response.role == "err":
            raise RuntimeError(response.completion_text)
        usage = response.usage
        return Completion(
            response.completion_text or "", *((usage.input, usage.output) if usage else ())
        )

    async def embed(self, provider: str, texts: list[str]) -> list[list[float]]:
        return list(await self._context.get_provider_by_id(provider).get_embeddings(texts))

    def providers(self) -> list[Provider]:
        chat = [
            Provider(provider.provider_config["id"], "chat", provider.get_model())
            for provider in self._context.get_all_providers()
        ]
        configs = [
            provider.provider_config for provider in self._context.get_all_embedding_providers()
        ]
        return chat + [
            Provider(c["id"], "embedding", c.get("embedding_model", "")) for c in configs
        ]

    async def persona(self, session: str) -> Persona:
        conversations = self._context.conversation_manager
        current = await conversations.get_curr_conversation_id(session)
        conversation = await conversations.get_conversation(session, current) if current else None
        name, persona, *_ = await self._context.persona_manager.resolve_selected_persona(
            umo=session,
            conversation_persona_id=conversation.persona_id if conversation else None,
            platform_name=self.platforms().get(session.partition(":")[0], ""),
            provider_settings=self._context.get_config(session).get("provider_settings", {}),
        )
        return Persona(name or "default", persona["prompt"] if persona else "")

    async def may_speak(self, session: str, group: str) -> bool:
        config = self._context.get_config(session)
        return bool(
            is_whitelisted(config["platform_settings"], session, group)
            and config["provider_settings"].get("enable", True)
            and {"*", NAME}.intersection(config.get("plugin_set", ["*"]))
            and await is_switched_on(session)
            and await SessionServiceManager.is_llm_enabled_for_session(session)
        )

    async def send(self, session: str, text: str) -> bool:
        return await is_switched_on(session) and bool(
            await self._context.send_message(session, MessageChain().message(text))
        )

    def save_setting(self, group: str, name: str, value: object) -> None:
        self._config[group][name] = value
        self._config.save_config()

    def plugins(self) -> list[str]:
        return [star.name for star in self._context.get_all_stars() if star.activated]

    def platforms(self) -> dict[str, str]:
        configured = {p["id"]: p["type"] for p in self._context.get_config().get("platform", [])}
        return configured | {"webchat": "webchat"}
