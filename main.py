"""AstrBot's handlers. It finds them only in this file; modules/ holds the behaviour."""

import sys
from typing import Any

from astrbot.api.event import AstrMessageEvent, filter
from astrbot.api.provider import LLMResponse, ProviderRequest
from astrbot.api.star import Context, Star

from .modules.commands import REVIEW_ANSWER
from .modules.host.intake import Tap
from .modules.host.plugin import Plugin


class Amber(Star):
    def __init__(self, context: Context, config: Any) -> None:
        super().__init__(context)
        self.plugin = Plugin(context, config)

    async def initialize(self) -> None:
        await self.plugin.start()

    async def terminate(self) -> None:
        await self.plugin.stop()

    @filter.on_astrbot_loaded()
    async def loaded(self) -> None:
        """提醒停用功能重叠的插件"""
        self.plugin.warn_of_overlaps()

    @filter.custom_filter(Tap)
    async def listen(self, event: AstrMessageEvent) -> None:
        """记录聊天（由过滤器完成，不占用消息频率限制）"""

    # First, since the host's own handlers may ask for a reply.
    @filter.event_message_type(filter.EventMessageType.ALL, priority=sys.maxsize)
    async def admit(self, event: AstrMessageEvent) -> None:
        """收下通过了安全检查的消息；内容守卫开启时关闭流式输出"""
        await self.plugin.admit(event)

    # Last, so that no other plugin waits for the debounce.
    @filter.event_message_type(filter.EventMessageType.ALL, priority=-1000)
    async def receive(self, event: AstrMessageEvent) -> None:
        """接收图片，合并连发的消息"""
        await self.plugin.receive(event)

    # Late, so that the host's group context and other plugins' parts are there to be seen.
    @filter.on_llm_request(priority=-1000)
    async def prepare(self, event: AstrMessageEvent, req: ProviderRequest) -> None:
        """回复前附上相关的记忆"""
        await self.plugin.prepare(event, req)

    @filter.on_agent_begin(priority=-1000)
    async def begin(self, event: AstrMessageEvent, run: Any) -> None:
        """给定时任务附上相关的记忆"""
        await self.plugin.begin(event, run.messages)

    @filter.on_llm_tool_respond()
    async def used_tool(self, event: AstrMessageEvent, tool: Any, args: Any, result: Any) -> None:
        """记录定时任务发出的消息"""
        self.plugin.used_tool(event, tool, args, result)

    @filter.on_agent_done(priority=-1000)
    async def finish(self, event: AstrMessageEvent, run: Any, response: LLMResponse) -> None:
        """记录流式输出的回复"""
        self.plugin.finish(event, run.messages, response)

    # Late, so that other plugins see a reply whole.
    @filter.on_decorating_result(priority=-1000)
    async def decorate(self, event: AstrMessageEvent) -> None:
        """守卫、分段、去除 Markdown、友好的错误提示"""
        self.plugin.shaping.decorate(event)

    @filter.after_message_sent(priority=1000)
    async def sent(self, event: AstrMessageEvent) -> None:
        """发出其余的分段并记录回复；在 /new 和 /reset 之后清空近期消息"""
        await self.plugin.sent(event)

    @filter.command("mem", alias={"memory", "记忆"})
    async def mem(self, event: AstrMessageEvent) -> None:
        """琥珀的记忆指令，发送 /mem help 查看"""
        await self.plugin.command(event)

    @filter.command("省流")
    async def recap(self, event: AstrMessageEvent) -> None:
        """补上错过的聊天"""
        await self.plugin.command(event)

    @filter.command("日报")
    async def report(self, event: AstrMessageEvent) -> None:
        """群里这一天聊了什么"""
        await self.plugin.command(event)

    @filter.command("日程")
    async def plans(self, event: AstrMessageEvent) -> None:
        """接下来的安排"""
        await self.plugin.command(event)

    @filter.command("群榜")
    async def top(self, event: AstrMessageEvent) -> None:
        """谁说得最多"""
        await self.plugin.command(event)

    @filter.command("osn")
    async def osn(self, event: AstrMessageEvent) -> None:
        """查看和删除印象"""
        await self.plugin.command(event)

    @filter.command("iris_mem")
    async def iris_mem(self, event: AstrMessageEvent) -> None:
        """管理各层记忆与画像"""
        await self.plugin.command(event)

    @filter.command("iris_reply")
    async def iris_reply(self, event: AstrMessageEvent) -> None:
        """管理主动发言"""
        await self.plugin.command(event)

    @filter.command("style")
    async def style(self, event: AstrMessageEvent) -> None:
        """查看和审核学到的表达与黑话"""
        await self.plugin.command(event)

    @filter.regex(REVIEW_ANSWER.pattern)
    async def review(self, event: AstrMessageEvent) -> None:
        """用“表达ID: 12 通过”审核表达"""
        await self.plugin.command(event)
