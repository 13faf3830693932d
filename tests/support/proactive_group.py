"""A fake group in which the bot may speak unprompted."""

import inspect

from modules.proactive.decision import INSTRUCTIONS
from tools.fake_chat import ADMIN

QUESTION = "有人知道打印机怎么连吗？"
ANSWER = "在设置里添加打印机就行"
SILENCE = {"action": "none", "why": "不用我说"}


def speak(message=ANSWER, **more):
    return {"action": "speak", "message": message, "why": "能帮上忙", "obs": "打印机"} | more


class Group:
    """`answer` is what each decision returns, or a function that gives it."""

    def __init__(self, chat):
        self.chat, self.answer = chat, speak()
        chat.host.model = self._model

    @classmethod
    async def enabled(cls, chat, **settings):
        await chat.restart(general={"bot_names": ["小珀", "Amber"]}, proactive=settings)
        await chat.command(ADMIN, "/iris_reply enable")
        return cls(chat)

    async def _model(self, call):
        if call.system != INSTRUCTIONS:
            return {}
        answer = self.answer() if callable(self.answer) else self.answer
        return await answer if inspect.isawaitable(answer) else answer

    async def hear(self, *lines, wait=40, **fields):
        """Lines as "who: text", each committed as it comes; then `wait` seconds pass."""
        for line in lines:
            message = self.chat.say(*line.split(": ", 1), **fields)
            await self.chat.app.catch_up()
        await self.chat.settle(seconds=wait)
        return message

    async def idle(self, hours):
        await self.chat.settle()
        for _ in range(int(hours * 6)):
            await self.chat.settle(minutes=10)

    async def command(self, words):
        return await self.chat.command(ADMIN, f"/iris_reply {words}")

    @property
    def prompts(self):
        return [call.prompt for call in self.chat.host.calls if call.system == INSTRUCTIONS]

    @property
    def sent(self):
        return [text for _, text in self.chat.host.sent]

    @property
    def decisions(self):
        return self.chat.sql("SELECT mode, outcome FROM decision ORDER BY id")

    def counter(self, column):
        return self.chat.sql(f"SELECT {column} FROM proactive")[0][0]
