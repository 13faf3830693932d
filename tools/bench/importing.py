"""Times the import of a large Telegram export, and replies in another group meanwhile."""

import argparse
import asyncio
import json
import random
import resource
import statistics
import tempfile
import time
from pathlib import Path

from modules import importing
from modules.core.db.queries import ROOT

from ..fake_chat import FakeChat


def write_export(path: Path, count: int) -> None:
    """Each line joins two random pieces of the sample chat."""
    sample = (ROOT / "tools/samples/hiking_group.csv").read_text("utf-8").splitlines()[1:]
    texts, rng, at = [line.split(",", 2)[2] for line in sample], random.Random(0), 1_700_000_000
    with path.open("w", encoding="utf-8") as file:
        file.write('{"name": "Hikers", "type": "private_supergroup", "id": 1, "messages": [')
        for number in range(count):
            user, at = rng.randrange(200), at + rng.randrange(1, 100)
            text = "".join(rng.choice(texts)[rng.randrange(5) - 10 :] for _ in range(2))
            message = {
                "id": number + 1,
                "type": "message",
                "date_unixtime": str(at),
                "from": f"群友{user}",
                "from_id": f"user{user}",
                "text": text,
                "text_entities": [{"type": "plain", "text": text}],
            }
            file.write("," * bool(number) + json.dumps(message, ensure_ascii=False, indent=1))
        file.write("]}")


async def timed(label: str, chat: FakeChat, work, pause: float | None) -> None:
    start, cpu, waits = time.perf_counter(), time.process_time(), []
    task = asyncio.create_task(work)
    while not (await asyncio.wait([task], timeout=pause))[0]:
        asked = time.perf_counter()
        message = chat.say("lin", "周末去哪里爬山", to_bot=True)
        await chat.app.prepare(message, "", [])
        waits.append(1000 * (time.perf_counter() - asked))
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    print(f"{label}: {seconds:.1f} s ({cpu:.1f} s of CPU), {dict(task.result().outcome or {})}")
    if waits:
        print(f"  replies: median {statistics.median(waits):.0f} ms, slowest {max(waits):.0f} ms")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--replies", type=float, metavar="SECONDS", help="prepare a reply so often")
    steps = ["preview", "import", "again"]
    parser.add_argument("--steps", nargs="+", choices=steps, default=steps)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_export(path := Path(folder, "result.json"), given.messages)
        async with FakeChat(Path(folder)) as chat:
            chat.host.platform_ids["tg"] = "telegram"
            await chat.ask("lin", "在吗")
            arguments = (chat.env, str(path), importing.Options())
            for step in given.steps:
                work = importing.preview if step == "preview" else importing.run
                await timed(step, chat, work(*arguments), given.replies)
            sizes = [file.stat().st_size >> 20 for file in (path, chat.path)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"export {sizes[0]} MB, amber.db {sizes[1]} MB, peak memory {peak} MB")


if __name__ == "__main__":
    asyncio.run(main())
