"""Amber's tools in AstrBot's list, where personas and the dashboard choose among them."""

import copy
from collections.abc import Awaitable, Callable
from typing import Any

from astrbot.api import FunctionTool, sp
from astrbot.api.event import AstrMessageEvent
from astrbot.api.provider import ProviderRequest
from astrbot.api.star import Context

from ... import tools
from ...core.settings import Settings
from ...tools.tool import Tool
from ..hooks import StandIns

type Answer = Callable[[AstrMessageEvent, Tool, dict[str, Any]], Awaitable[str]]


class AmberTool(FunctionTool):
    """AstrBot finds a tool's plugin by the module of its class."""

    tool: Tool
    answer: Answer

    async def call(self, context: Any, /, **arguments: Any) -> str:
        return await self.answer(context.context.event, self.tool, arguments)


class Toolbox:
    def __init__(self, context: Context, stand_ins: StandIns, answer: Answer) -> None:
        self._context, self._stand_ins, self._answer = context, stand_ins, answer
        self._manager = context.get_llm_tool_manager()
        self._settings: Settings | None = None
        self._listed: dict[str, AmberTool] = {}
        self._checked: dict[str, Any] = {}  # as the host wraps them, with its permission check

    async def follow(self, settings: Settings) -> None:
        """List the tools that these settings enable, and no others."""
        if settings is self._settings:
            return
        self._settings = settings
        self._stand_ins.place(self._manager, "get_full_tool_set", self._full_set)
        switched_off = await sp.global_get("inactivated_llm_tools", [])
        for tool in tools.ALL:
            if tool.enabled(settings) and tool.name not in self._listed:
                self._listed[tool.name] = listed = AmberTool(
                    name=tool.name,
                    description=tool.description,
                    parameters=tool.parameters,
                    active=tool.name not in switched_off,
                )
                listed.tool, listed.answer = tool, self._answer
                self._context.add_llm_tools(listed)
            elif not tool.enabled(settings) and tool.name in self._listed:
                del self._listed[tool.name]
                self._manager.remove_func(tool.name)
                self._checked.pop(tool.name, None)

    def offer_only(self, request: ProviderRequest, offered: set[str]) -> None:
        for name in self._listed.keys() - offered if request.func_tool else ():
            request.func_tool.remove_tool(name)

    def _full_set(self, original: Callable[[], Any]) -> Any:
        """The host wraps every tool anew for each reply, which checks its schema. Ours, only once."""
        everything = self._manager.func_list
        own: list[Any] = [tool for tool in everything if self._listed.get(tool.name) is tool]
        try:
            self._manager.func_list = [tool for tool in own if tool.name not in self._checked]
            self._checked |= {tool.name: tool for tool in original()}
            self._manager.func_list = [
                tool for tool in everything if self._listed.get(tool.name) is not tool
            ]
            full_set = original()
        finally:
            self._manager.func_list = everything
        for tool in own:
            checked = copy.copy(self._checked[tool.name])
            checked.active = tool.active
            full_set.add_tool(checked)
        return full_set
