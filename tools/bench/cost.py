"""Background calls and tokens for 1,000 lines of four kinds of chat, on default settings.

Each round is 1,000 lines and the nights that they take. Earlier rounds fill the notes, profiles and
word lists that prompts carry.
"""

import argparse
import asyncio
import random
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from modules.core.ports import Persona
from modules.core.text.tokens import count_tokens
from modules.dream import cueing

from ..fake_chat import FakeChat, ModelCall

LINES = 1000
REPLY_TOKENS, PERSONA_TOKENS = 50, 400
LINES_A_FACT, LINES_AN_EPISODE, PHRASES = 10, 25, 7  # that the model finds
RECALL_EVERY = 5  # replies; recall is slow on such uniform talk, and changes no later prompt
LINES_A_PLAN = 50  # one of so many members' lines tells of a dated plan
WORDS = (  # noqa: SIM905
    "加班 火锅 电影 地铁 快递 考试 游戏 咖啡 房租 同事 跑步 手机 外卖 旅行 老师 项目 下雨 睡觉 音乐 医院 "
    "感觉 真的 有点 还是 喜欢 准备 终于 打算 不想 一起 朋友 公司 学校 工资 衣服 电脑 照片 开会 做饭 回家"
).split()


@dataclass(frozen=True)
class Scene:
    speakers: int  # 1: a private chat
    replies: int  # of the lines
    seconds_apart: float
    lines_a_sitting: int
    sittings_a_day: int  # 0: the talk never stops
    most_calls: float
    most_tokens: int  # of input


SCENES = {
    "group": Scene(20, 50, 43, LINES, 1, most_calls=20, most_tokens=65_000),
    "companion": Scene(1, 500, 30, 100, 5, most_calls=30, most_tokens=80_000),
    "evenings": Scene(1, 500, 30, 100, 1, most_calls=30, most_tokens=80_000),
    "trickle": Scene(5, 0, 31 * 60, LINES, 0, most_calls=float("inf"), most_tokens=150 * LINES),
}


@dataclass(frozen=True)
class Round:
    ledger: list[tuple[str, int, int, int]]  # purpose, calls, input and output tokens
    blocking: int  # calls made while a reply was waiting

    @property
    def totals(self) -> tuple[int, ...]:
        return tuple(sum(column) for column in list(zip(*self.ledger, strict=True))[1:])

    def is_within(self, scene: Scene) -> bool:
        calls, tokens, _ = self.totals
        return calls <= scene.most_calls and tokens <= scene.most_tokens and not self.blocking


class Talk:
    """Made-up talk of the right size, and a model that finds plenty in it."""

    def __init__(self, scene: Scene, seed: int, message_tokens: int) -> None:
        self.scene, self.random, self.message_tokens = scene, random.Random(seed), message_tokens
        self.phrases: list[str] = []

    def text(self, tokens: int, start: str = "") -> str:
        while count_tokens(start) < tokens - 1:
            start += self.random.choice(WORDS)
        return start

    def cues(self) -> str:
        return " ".join(self.random.sample(WORDS, 10))

    async def play(self, chat: FakeChat) -> int:
        """One round. Returns how many model calls were made while a reply was waiting."""
        scene, blocking, lines, sittings = self.scene, 0, 0, 0
        said = LINES - scene.replies
        asking = set(self.random.sample(range(said), scene.replies))
        for number in range(said):
            before, line = len(chat.host.calls), self._line(number)
            if number in asking and number % RECALL_EVERY:
                chat.app.finish(chat.say(**line, to_bot=True), self.text(REPLY_TOKENS))
            elif number in asking:
                await chat.ask(**line, reply=self.text(REPLY_TOKENS))
                blocking += len(chat.host.calls) - before
            else:
                chat.say(**line)
            added = 2 if number in asking else 1
            await chat.app.catch_up()
            await chat.settle(seconds=scene.seconds_apart * added - 1)
            lines += added
            if scene.sittings_a_day and lines >= scene.lines_a_sitting:
                lines, sittings = 0, sittings + 1
                await self._rest(chat, overnight=sittings % scene.sittings_a_day == 0)
        return blocking

    def _line(self, number: int) -> dict[str, str]:
        if number % 100 == 0:
            self.phrases += [self.text(7) for _ in range(PHRASES)]
        start = self.phrases[-1 - number % PHRASES] if number % 100 < 4 * PHRASES else ""
        if self.random.randrange(LINES_A_PLAN) == 0:
            start = "明天面试"
        user = self.random.randrange(self.scene.speakers)
        return {
            "user": str(user),
            "name": f"群友{chr(0x4E59 + 40 * user)}",
            "text": self.text(self.message_tokens, start),
            "group": "g1" if self.scene.speakers > 1 else "",
        }

    async def _rest(self, chat: FakeChat, *, overnight: bool) -> None:
        for _ in range(2):
            await chat.settle(hours=1)
        while overnight and chat.clock.local().hour != 9:
            await chat.settle(hours=1)

    def model(self, call: ModelCall) -> dict:
        if '"verdicts"' in call.system:
            items = re.findall(r"\b[ej]\d+\b", call.prompt)
            return {"verdicts": [{"id": item, "ok": True} for item in items]}
        if call.system == cueing.INSTRUCTIONS:
            numbers = re.findall(r"^\d+", call.prompt, re.MULTILINE)
            return {"notes": [{"note": number, "cues": self.cues()} for number in numbers]}
        lines = re.findall(r"^(\d+) (u\d+)[^:\n]*: (.*)$", call.prompt, re.MULTILINE)
        if "<chat>" not in call.prompt or not lines:
            return {}
        answer = {
            "episodes": [
                {
                    "lines": f"{first}-{first + LINES_AN_EPISODE - 1}",
                    "text": self.text(50),
                    "cues": self.cues(),
                }
                for first in range(1, int(lines[-1][0]) + 1, LINES_AN_EPISODE)
            ],
            "facts": [
                {
                    "about": who,
                    "text": text,
                    "lines": [int(number)],
                    "cues": self.cues(),
                    "topics": "work",
                }
                for number, who, text in self.random.sample(lines, 1 + len(lines) // LINES_A_FACT)
            ],
        }
        for fact in answer["facts"][::3]:
            fact["profile"] = {"interests": fact["text"][:2]}
        return answer | self._occasional(call.prompt)

    def _occasional(self, prompt: str) -> dict:
        view = {"relationship": "friend", "traits": ["funny"], "text": self.text(30), "favour": 3}
        describe = prompt.rpartition("<describe>\n")[2].partition("\n</describe>")[0]
        wanted = re.findall(r"^((?:group|u\d+)[ u\d]*): ([a-z_, ]+)$", describe, re.MULTILINE)
        heard = [phrase for phrase in self.phrases[-2 * PHRASES :] if phrase in prompt]
        heard = heard if '"jargon"' in prompt else []
        return {
            "portraits": [
                {"about": who} | dict.fromkeys(fields.split(", "), "随和")
                for handles, fields in wanted
                for who in handles.split()
            ],
            "impressions": [view | {"about": who} for who in re.findall(r"(u\d+), so far", prompt)],
            "expressions": [{"situation": self.text(10), "style": phrase} for phrase in heard[:4]],
            "jargon": [{"term": phrase, "meaning": self.text(10)} for phrase in heard[4:PHRASES]],
        }


async def measure(name: str, rounds: int, seed: int = 1, message_tokens: int = 17) -> list[Round]:
    talk, results = Talk(SCENES[name], seed, message_tokens), []
    ledger = (
        "SELECT purpose, sum(calls), sum(input_tokens), sum(output_tokens) FROM spending GROUP BY 1"
    )
    with tempfile.TemporaryDirectory() as folder:
        async with FakeChat(Path(folder)) as chat:
            chat.clock.set("2026-03-02 09:00")
            chat.host.model = talk.model
            chat.host.current_persona = Persona("default", talk.text(PERSONA_TOKENS))
            for _ in range(rounds):
                blocking = await talk.play(chat)
                results.append(Round(chat.sql(ledger), blocking))
                chat.sql("DELETE FROM spending")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", choices=list(SCENES), help="all, if none is named")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--message-tokens", type=int, default=17)
    options, over = parser.parse_args(), set()
    for name in options.scenes or SCENES:
        rounds = asyncio.run(measure(name, options.rounds, options.seed, options.message_tokens))
        for number, result in enumerate(rounds, 1):
            calls, read, written = result.totals
            shares = ", ".join(f"{row[0]} {row[1]} / {row[2]:,}" for row in result.ledger)
            print(
                f"{name}, round {number}: {calls} calls, {read:,} tokens in, {written:,} out "
                f"({shares}); {result.blocking} before replies"
            )
            if not result.is_within(SCENES[name]):
                over.add(name)
    if over:
        sys.exit(f"Too dear, or a reply had to wait: {', '.join(sorted(over))}.")


if __name__ == "__main__":
    main()
