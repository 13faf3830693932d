"""Background calls and input tokens for a day of one busy group, on default settings.

A day is 1,000 messages in 12 hours from 20 equally active speakers, 50 replies by the bot, and the
night that follows. Earlier days fill the notes, profiles and word lists that prompts carry.
"""

import argparse
import asyncio
import random
import re
import sys
import tempfile
from pathlib import Path

from modules.core.ports import Persona
from modules.core.text.tokens import count_tokens

from ..fake_chat import FakeChat, ModelCall

MESSAGES, SPEAKERS, REPLIES, HOURS = 1000, 20, 50, 12
REPLY_TOKENS, PERSONA_TOKENS = 50, 400
MOST_CALLS, MOST_TOKENS = 20, 65_000
FACTS, PHRASES = 8, 7  # that the model finds in each batch
WORDS = (  # noqa: SIM905
    "加班 火锅 电影 地铁 快递 考试 游戏 咖啡 房租 同事 跑步 手机 外卖 旅行 老师 项目 下雨 睡觉 音乐 医院 "
    "感觉 真的 有点 还是 喜欢 准备 终于 打算 不想 一起 朋友 公司 学校 工资 衣服 电脑 照片 开会 做饭 回家"
).split()
TAGS = "language_style communication_style emotional_baseline personality_tags interests atmosphere_tags long_term_tags"


class Group:
    """Made-up talk of the right size, and a model that finds plenty in it."""

    def __init__(self, seed: int, message_tokens: int) -> None:
        self.random, self.message_tokens = random.Random(seed), message_tokens
        self.phrases: list[str] = []

    def text(self, tokens: int, start: str = "") -> str:
        while count_tokens(start) < tokens - 1:
            start += self.random.choice(WORDS)
        return start

    async def live_a_day(self, chat: FakeChat) -> int:
        """Returns how many model calls were made while a reply was waiting."""
        blocking, asking = 0, set(self.random.sample(range(MESSAGES), REPLIES))
        for number in range(MESSAGES):
            if number % 100 == 0:
                self.phrases += [self.text(7) for _ in range(PHRASES)]
            catchphrase = self.phrases[-1 - number % PHRASES] if number % 100 < 4 * PHRASES else ""
            text = self.text(self.message_tokens, catchphrase)
            user = self.random.randrange(SPEAKERS)
            speaker = {"user": str(user), "name": f"群友{chr(0x4E59 + 40 * user)}"}
            if number in asking:
                before = len(chat.host.calls)
                await chat.ask(text=text, reply=self.text(REPLY_TOKENS), **speaker)
                blocking += len(chat.host.calls) - before
            else:
                chat.say(text=text, **speaker)
            await chat.settle(seconds=HOURS * 3600 / MESSAGES - 1)
        for _ in range(24 - HOURS):
            await chat.settle(hours=1)
        return blocking

    def model(self, call: ModelCall) -> dict:
        if '"verdicts"' in call.system:
            items = re.findall(r"\b[ej]\d+\b", call.prompt)
            return {"verdicts": [{"id": item, "ok": True} for item in items]}
        lines = re.findall(r"^(\d+) (u\d+)[^:\n]*: (.*)$", call.prompt, re.MULTILINE)
        if "<chat>" not in call.prompt or not lines:
            return {}
        facts = [
            {
                "about": who,
                "text": text,
                "lines": [number],
                "keywords": self.random.sample(WORDS, 3),
            }
            for number, who, text in self.random.sample(lines, min(FACTS, len(lines)))
        ]
        everyone = ["group", *{who: None for _, who, _ in lines}]
        heard = [phrase for phrase in self.phrases[-2 * PHRASES :] if phrase in call.prompt]
        view = {"relationship": "friend", "traits": ["funny"], "text": self.text(30), "favour": 3}
        return {
            "summary": self.text(80),
            "facts": facts,
            "profiles": [f | {"field": "interests", "value": f["text"][:2]} for f in facts[:3]],
            "portraits": [dict.fromkeys(TAGS.split(), "随和") | {"about": who} for who in everyone],
            "impressions": [
                view | {"about": who} for who in re.findall(r"(u\d+), so far", call.prompt)
            ],
            "expressions": [{"situation": self.text(10), "style": phrase} for phrase in heard[:4]],
            "jargon": [{"term": phrase, "meaning": self.text(10)} for phrase in heard[4:PHRASES]],
        }


async def measure(days: int, seed: int = 1, message_tokens: int = 17) -> list[tuple[int, list]]:
    """For each day, its blocking calls and its ledger of (purpose, calls, input tokens)."""
    group, results = Group(seed, message_tokens), []
    with tempfile.TemporaryDirectory() as folder:
        async with FakeChat(Path(folder)) as chat:
            chat.clock.set("2026-03-02 09:00")
            chat.host.model = group.model
            chat.host.current_persona = Persona("default", group.text(PERSONA_TOKENS))
            for _ in range(days):
                blocking = await group.live_a_day(chat)
                ledger = "SELECT purpose, sum(calls), sum(input_tokens) FROM spending GROUP BY 1"
                results.append((blocking, chat.sql(ledger)))
                chat.sql("DELETE FROM spending")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--message-tokens", type=int, default=17)
    within = True
    for day, (blocking, ledger) in enumerate(asyncio.run(measure(**vars(parser.parse_args()))), 1):
        calls, tokens = (sum(row[column] for row in ledger) for column in (1, 2))
        shares = ", ".join(f"{purpose} {count} / {size:,}" for purpose, count, size in ledger)
        print(f"day {day}: {calls} calls / {tokens:,} tokens ({shares}); {blocking} before replies")
        within &= calls <= MOST_CALLS and tokens <= MOST_TOKENS and not blocking
    if not within:
        sys.exit(f"Over {MOST_CALLS} calls or {MOST_TOKENS:,} tokens, or a reply had to wait.")


if __name__ == "__main__":
    main()
