"""The demo's story: a hiking group and one member's private chat, and four things to try on them.

The chats are invented. The *.answer.txt files are what a model answered to Amber's prompts for
them; they are replayed, since the demo has no real model.
"""

import time
from collections.abc import Iterator
from pathlib import Path

from modules.core.clock import HOUR, MINUTE

from ..real_host import ADMIN, RealHost, wait_for
from ..stand_in_model import Request

FOLDER = Path(__file__).parent
GROUP = 100
CHATS = {"group": GROUP, "private": None}
PEOPLE = {"阿林": ADMIN, "小波": 20001, "糯米": 20002, "老周": 20003}
STAND_IN = "（我是演示用的替身模型，不会真的作答。I am a stand-in, not a real model.）"


def lines_of(chat: str) -> Iterator[tuple[float, str, str]]:
    """`@ 96` starts a talk of 96 hours ago."""
    at = 0.0
    for line in (FOLDER / f"{chat}.txt").read_text("utf-8").splitlines():
        if line.startswith("@ "):
            at = time.time() - int(line[2:]) * HOUR
        else:
            name, _, text = line.partition(": ")
            at += MINUTE
            yield at, name, text


def recorded_answer(request: Request) -> str:
    """Where a recording is missing, the prompt is written in its place, for a model to answer."""
    if request.is_reply:
        return STAND_IN
    for chat in CHATS:
        _, _, first_line = next(lines_of(chat))
        if first_line in request.text and "<chat>" in request.text:
            if (recording := FOLDER / f"{chat}.answer.txt").exists():
                return recording.read_text("utf-8")
            (FOLDER / f"{chat}.prompt.txt").write_text(request.text, "utf-8")
    return "{}"


def replay(host: RealHost) -> None:
    host.actions["get_group_info"] = lambda _: {"group_id": GROUP, "group_name": "周末爬山群"}
    for at, name, text in lines_of("group"):
        host.say(PEOPLE[name], text, GROUP, name=name, at=at)
    private = list(lines_of("private"))
    for (at, name, text), (_, _, answer) in zip(private[::2], private[1::2], strict=True):
        host.model.script(answer)
        host.ask(PEOPLE[name], text, None, name=name, at=at)
    total = len(private) + len(list(lines_of("group")))
    wait_for(lambda: host.sql("SELECT count(*) FROM message") == [(total,)])
    # The bot answered just now. Its lines are moved to the time of their questions.
    host.sql(
        "UPDATE message AS m SET sent_at = (SELECT sent_at + 5 FROM message WHERE id = m.reply_to)"
        " WHERE person_id IS NULL"
    )
    host.model.chat = recorded_answer
    for group in CHATS.values():
        host.ask(ADMIN, "/记忆 整理", group)
        host.ask(ADMIN, "/new", group)  # so that nothing below comes from AstrBot's own history
    print(f"Replayed {total} messages. What was learned is a model's recorded answer.")


def show(host: RealHost, name: str, question: str, group: int | None = GROUP) -> None:
    host.ask(PEOPLE.get(name, ADMIN), question, group, name=name)
    block = host.model.last_reply_request.texts[-1]
    print(f"\n{name}（{'群聊' if group else '私聊'}）: {question}")
    if block.startswith("Background"):
        print("Amber gives the model:\n" + block.partition("\n")[2])
    else:
        print("Amber adds nothing.")


def command(host: RealHost, name: str, text: str) -> None:
    print(f"\n{name}（群聊）: {text}\n{host.ask(PEOPLE[name], text, GROUP, name=name)}")


def tell(host: RealHost) -> None:
    print("\n=== 1. 没有一个字相同，也想得起来 / Recall with no word in common")
    show(host, "阿林", "好紧张啊，睡不着", None)
    print("\n=== 2. 记错了可以改 / A correction")
    for (memory,) in host.sql(
        "SELECT id FROM memory WHERE kind = 'fact' AND text LIKE '%武汉%' AND NOT wrong"
    ):
        command(host, "阿林", f"/记忆 修改 {memory} 住在苏州")
    show(host, "小波", "阿林住哪来着？")
    print("\n=== 3. 省流，不调用模型 / A recap, with no model call")
    command(host, "老周", "/省流 8小时")
    print("\n=== 4. 私聊的事不会进群 / A secret is kept")
    show(host, "糯米", "阿林是不是在面试别的公司？")
