"""AstrBot's providers, personas and sending, behind Amber's Host port."""

from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import replace
from typing import Any

from astrbot.api.event import MessageChain
from astrbot.api.star import Context
from astrbot.core.star.session_llm_manager import SessionServiceManager
from astrbot.core.star.session_plugin_manager import SessionPluginManager

from ..core.language import Refusal, Words, logger
from ..core.ports import Completion, Incoming, Persona, Provider
from . import history, platforms
from .conversations import ChatKey, Conversations
from .hooks import StandIns
from .models import ChatModels
from .onebot import OneBot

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


def _place(chat: ChatKey, account: str) -> Incoming:
    platform, kind, key = chat
    group, user = (key, "") if kind == "group" else ("", key)
    return Incoming(platform, group, user, name="", text="", sent_at=0, account=account)


class AstrBotHost:
    """Providers are looked up on every call: they come late on boot, and are replaced on edit."""

    def __init__(self, context: Context, config: Any) -> None:
        self._context, self._config = context, config
        self.conversations = Conversations(context)
        self.stand_ins = StandIns()
        self.onebot = OneBot(self.stand_ins)
        self._models = ChatModels(context)
        # Told where a message was posted, its text, and the ids that the platform gave it.
        self.on_delivered: Callable[[Incoming, str, list[str]], None] = lambda *_: None

    async def generate(
        self, provider: str, session: str, system: str, prompt: str, images: Sequence[str]
    ) -> Completion:
        return await self._models.generate(provider, session, system, prompt, images)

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

    def personas(self) -> list[str]:
        made = (persona["name"] for persona in self._context.persona_manager.personas_v3)
        return list(dict.fromkeys(["default", *made]))

    async def may_speak(self, session: str, group: str) -> bool:
        config = self._context.get_config(session)
        adapter = self.platforms().get(session.partition(":")[0])
        # The host knows a Satori channel by its guild.
        listed_as = group.partition("#")[0] if adapter == "satori" else group
        return bool(
            is_whitelisted(config["platform_settings"], session, listed_as)
            and config["provider_settings"].get("enable", True)
            and {"*", NAME}.intersection(config.get("plugin_set", ["*"]))
            and await is_switched_on(session)
            and await SessionServiceManager.is_llm_enabled_for_session(session)
        )

    async def send(self, session: str, text: str) -> bool:
        is_open = await self.can_send(session) and await is_switched_on(session)
        return is_open and await self._post(session, text)

    async def _post(self, session: str, text: str) -> bool:
        adapter = platforms.adapter_of(self._context, session)
        account = self.conversations.accounts.get(session, "")
        with self.onebot.collecting(adapter, account) as receipts:
            sent = await self._context.send_message(session, MessageChain().message(text))
        if chat := self.conversations.chat_of(session):
            self.on_delivered(_place(chat, account), text, receipts.take())
        return bool(sent)

    async def can_send(self, session: str) -> bool:
        return platforms.can_send(self._context, session)

    async def tell_admins(self, text: str) -> bool:
        told = False
        for admin in self._context.get_config()["admins_id"]:
            for session in self._private_sessions(str(admin)):
                try:
                    if await self.can_send(session) and await self._post(session, text):
                        told = True
                        break
                except Exception as error:
                    logger.warning("The admin could not be reached at %s: %r", session, error)
        return told

    def _private_sessions(self, user: str) -> list[str]:
        """Where they have written to the bot. A QQ number is an address in itself."""
        known, guessed = [], []
        for platform, adapter in self.platforms().items():
            if sessions := self.conversations.sessions.get((platform, "private", user)):
                known.append(next(reversed(sessions)))
            elif adapter == platforms.ONEBOT and user.isdigit():
                guessed.append(f"{platform}:FriendMessage:{user}")
        return known + guessed

    async def remove_turns(
        self, platform: str, kind: str, chat: str, texts: Sequence[str] | None
    ) -> None:
        await self.conversations.remove((platform, kind, chat), texts)

    async def saved_conversations(self) -> AsyncGenerator[dict[str, Any]]:
        async for row in history.conversations(self._context):
            if await is_switched_on(row["user_id"]):
                yield row

    async def group_history(
        self, platform: str, group: str, *, limit: int, since: int
    ) -> list[Incoming]:
        session = f"{platform}:GroupMessage:{group}"
        rules = self._context.get_config(session)["platform_settings"]
        if not (is_whitelisted(rules, session, group) and await is_switched_on(session)):
            raise Refusal("AstrBot 没有在这个群里启用。", "AstrBot is switched off in that group.")
        persona = (await self.persona(session)).id
        template = replace(_place((platform, "group", group), ""), session=session, persona=persona)
        return await history.of_group(self._context, template, limit, since)

    def limits(self) -> list[Words]:
        return platforms.limits(self._context)

    def save_setting(self, group: str, name: str, value: object) -> None:
        self._config[group][name] = value
        self._config.save_config()

    def plugins(self) -> list[str]:
        return [star.name for star in self._context.get_all_stars() if star.activated]

    def platforms(self) -> dict[str, str]:
        configured = {p["id"]: p["type"] for p in self._context.get_config().get("platform", [])}
        return configured | {"webchat": "webchat"}
