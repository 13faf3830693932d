"""A plugin for the AstrBot that tests share. See tools/shared_host.py."""

import asyncio
import shutil
from collections import defaultdict
from contextlib import suppress
from typing import Any

from astrbot.api import sp
from astrbot.api.event import AstrMessageEvent, filter
from astrbot.api.star import Context, Star, StarTools
from astrbot.api.web import request

AMBER = "astrbot_plugin_amber"
PATIENCE_SECONDS = 100
SEEN: defaultdict[int, asyncio.Event] = defaultdict(asyncio.Event)


class Notice(filter.CustomFilter):
    def filter(self, event: AstrMessageEvent, cfg: Any) -> bool:
        if isinstance(raw := event.message_obj.raw_message, dict) and "serial" in raw:
            SEEN[raw["serial"]].set()
        return False


async def _pipelines_end() -> None:
    """Never cancel one: it would keep its session's lock, and may cut the QQ connection."""
    while pipelines := [
        task
        for task in asyncio.all_tasks()
        if getattr(task.get_coro(), "__qualname__", "") == "PipelineScheduler.execute"
    ]:
        await asyncio.wait(pipelines)


class Probe(Star):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        for verb in (self.settle, self.clear, self.load):
            context.register_web_api(f"/amber_probe/{verb.__name__}", verb, ["POST"], "")

    @filter.custom_filter(Notice)
    async def notice(self, event: AstrMessageEvent) -> None:
        pass

    async def settle(self) -> dict[str, Any]:
        asked = await request.json()
        async with asyncio.timeout(PATIENCE_SECONDS):
            for serial in asked["serials"]:
                await SEEN[serial].wait()
            await _pipelines_end()
            if (star := self.context.get_registered_star(AMBER)) and star.star_cls:
                plugin = star.star_cls.plugin
                await plugin.drain()
                await plugin.app.catch_up()
                while asked["jobs"] and (jobs := await plugin.app.tick()):
                    await asyncio.wait(jobs)
                await plugin.drain()
        return {}

    async def clear(self) -> dict[str, Any]:
        """Leaves Amber switched off, with no files."""
        context, plugins = self.context, self.context._star_manager
        async with asyncio.timeout(PATIENCE_SECONDS):
            await _pipelines_end()
        await plugins.turn_off_plugin(AMBER)
        shutil.rmtree(StarTools.get_data_dir(AMBER))
        for name in (await request.json())["plugins"]:
            await plugins.uninstall_plugin(name)
        for session in {c.user_id for c in await context.conversation_manager.get_conversations()}:
            await context.conversation_manager.delete_conversations_by_user_id(session)
        for session in {rule.scope_id for rule in await sp.range_get_async("umo")}:
            await sp.clear_async("umo", session)
        for persona in await context.persona_manager.get_all_personas():
            with suppress(ValueError):  # the default one stays
                await context.persona_manager.delete_persona(persona.persona_id)
        chatter = context.get_registered_star("astrbot").star_cls.group_chat_context
        chatter.raw_records.clear()
        chatter._record_ids.clear()
        return {}

    async def load(self) -> dict[str, Any]:
        name = (await request.json())["name"]
        loaded, error = await self.context._star_manager.load(specified_dir_name=name)
        return {"error": None if loaded else error}
