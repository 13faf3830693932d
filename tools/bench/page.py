"""How long each view of the page takes in a large file: 500 chats, one of them with 2,000 members."""

import argparse
import asyncio
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import apsw

from ..browser import View, chromium, dashboard
from ..fake_chat import FakeChat
from ..real_host import RealHost

WORDS = "今天 周末 爬山 吃饭 加班 游戏 电影 天气 哈哈 真的 好像 我们 一起 明天 成都 咖啡".split()  # noqa: SIM905
SPAN = 180 * 86400
CHATS, PEOPLE, SMALL_GROUP, ROUNDS = 500, 2000, 40, 5
# The first chat has everyone, and half of the messages.
MEMBERS = """
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT :people)
INSERT INTO person (id, platform, external_id) SELECT i, 'qq', 100000 + i FROM n;
INSERT INTO chat (id, platform, kind, external_id, name, session)
SELECT id, 'qq', 'group', id, '第' || id || '群', 'qq:GroupMessage:' || id FROM person WHERE id <= :chats;
"""
LEARNED = """
INSERT INTO member (chat_id, person_id, name, seen_at)
SELECT chat_id, person_id, '群友' || person_id, max(sent_at) FROM message GROUP BY 1, 2;
INSERT INTO memory (chat_id, subject_id, said_at, text)
SELECT chat_id, person_id, sent_at, text FROM message WHERE id % 40 < 2;
INSERT INTO node (id, chat_id, label, name, person_id) SELECT id, 1, 'Person', '群友' || id, id FROM person;
INSERT INTO edge (chat_id, source_id, target_id, relation, memory_id)
SELECT 1, subject_id, id % 199 + 1, '认识', id FROM memory WHERE chat_id = 1;
"""
# Run in the page, so that the time which Playwright takes to find and watch things is left out.
STOPWATCH = """() => {
    const main = document.querySelector("main");
    addEventListener("click", () => (window.clicked = performance.now()), true);
    new MutationObserver(() => {
        main.getBoundingClientRect();  // lays it out
        window.seconds = (performance.now() - window.clicked) / 1000;
    }).observe(main, { childList: true });
}"""
QUESTION = "谁周末去成都爬山了？"
CALLS: list[tuple[str, dict[str, object]]] = [
    ("context", {}),
    ("overview", {}),
    ("chats", {"chats": list(range(1, 21))}),
    ("chat/report", {"chat": 1, "first": 6}),
    ("chat/report", {"chat": 1, "first": 29}),
    ("members", {}),
    ("members", {"chat": 1, "search": "群友19"}),
    ("person", {"chat": 1, "person": 2}),
    ("memories", {"state": "current"}),
    ("memories", {"search": "没有这句话"}),
    ("messages", {}),
    ("messages", {"search": "4242"}),
    ("messages", {"search": "爬山"}),
    ("rehearse", {"chat": 1, "person": 2, "text": QUESTION}),
    ("graph", {}),
    ("graph", {"chat": 1, "node": 5}),
    ("graph/find", {"chat": 1, "search": "群友19"}),
    ("style/queue", {}),
    ("settings", {}),
]


def fill(chat: FakeChat, count: int) -> None:
    dice, start = random.Random(0), chat.clock.now() - SPAN

    def line(number: int) -> tuple[int, int, int, str]:
        where = 1 if number % 2 else dice.randint(2, CHATS)
        seat = dice.randrange(PEOPLE if where == 1 else SMALL_GROUP)
        text = f"{''.join(dice.choices(WORDS, k=4))} {number}"
        return (
            where,
            (where * SMALL_GROUP + seat) % PEOPLE + 1,
            start + number * SPAN // count,
            text,
        )

    with closing(apsw.Connection(str(chat.path))) as db, db:
        db.execute(MEMBERS, {"people": PEOPLE, "chats": CHATS})
        db.executemany(
            "INSERT INTO message (chat_id, person_id, sent_at, text, digest) VALUES (?, ?, ?, ?, 'done')",
            map(line, range(count)),
        )
        db.execute(LEARNED)


def show(name: str, seconds: list[float]) -> None:
    print(
        f"{1000 * statistics.median(seconds):6.0f} ms, at most {1000 * max(seconds):5.0f}  {name}"
    )


async def operations(folder: Path, messages: int) -> Path:
    async with FakeChat(folder) as chat:
        chat.clock.advance(seconds=int(time.time()) - chat.clock.now())
        if not chat.sql("SELECT 1 FROM chat"):
            fill(chat, messages)
        await chat.app.catch_up()
        for name, arguments in CALLS:
            seconds = []
            for _ in range(ROUNDS):
                start = time.process_time()
                await chat.app.page.call(name, **arguments)
                seconds.append(time.process_time() - start)
            show(f"{name} {arguments}"[:70], seconds)
        return chat.path


def steps(view: View) -> list[tuple[str, Callable[[], object]]]:
    def tab(name: str) -> tuple[str, Callable[[], object]]:
        return name, partial(view.open, name)

    def ask() -> None:
        view.frame.get_by_label("Question").fill(QUESTION)
        view.press("Try it")

    return [
        tab("Overview"),
        tab("Chats"),
        ("The largest chat", partial(view.press, "第1群")),
        tab("People"),
        ("A person", view.frame.locator(".person", has_text="chats").first.click),
        tab("Memory"),
        ("Messages", view.frame.get_by_role("tab", name="Messages").click),
        tab("Why"),
        ("A question", ask),
        *map(tab, ("Graph", "Style", "Data", "Settings")),
    ]


def in_a_browser(root: Path, database: Path) -> None:
    """From the click until the view is drawn."""
    host = RealHost(root)
    host.database.parent.mkdir(parents=True)
    shutil.copyfile(database, host.database)
    with host, chromium() as browser, dashboard(browser, host, "en-US") as view:
        seconds: dict[str, list[float]] = {}
        view.body.evaluate(STOPWATCH)
        for name, step in steps(view) * ROUNDS:
            step()
            view.settle()
            seconds.setdefault(name, []).append(view.body.evaluate("() => window.seconds"))
        for name, times in seconds.items():
            show(name, times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=300_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the file between runs")
    parser.add_argument(
        "--browser", action="store_true", help="also in Chromium, in a real AstrBot"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        database = asyncio.run(operations(options.keep or Path(scratch), options.messages))
        if options.browser:
            in_a_browser(Path(scratch) / "host", database)


if __name__ == "__main__":
    main()
