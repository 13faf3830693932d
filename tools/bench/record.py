"""Records a model's answers to the digest, a batch at a time, for `bench recall` to replay.

Each run takes in NAME.answer.txt, if it is there, and writes the next prompt to NAME.prompt.txt.
The instructions, which never vary, are in system.txt. No question is ever shown.
"""

import argparse
import asyncio
from pathlib import Path

from modules.core.models.answers import parse_object
from modules.core.models.gateway import ModelError

from .data import Json
from .recall.replay import (
    Player,
    empty_chat,
    is_complete,
    read_recording,
    recording_path,
    write_recording,
)
from .recall.sets import recall_sets


async def advance(talk: Json, path: Path) -> str:
    """Take one step, and say what is to be done next."""
    prompt_file, answer_file = path.with_suffix(".prompt.txt"), path.with_suffix(".answer.txt")
    calls = read_recording(path)
    if calls and calls[-1].answer is None and answer_file.exists():
        calls[-1].answer = answer_file.read_text("utf-8").strip()
        try:
            parse_object(calls[-1].answer)
        except ModelError as error:
            return f"{answer_file} was not taken: {error}"
    calls = [call for call in calls if call.answer is not None]
    async with empty_chat() as chat:
        player = Player(chat, talk)
        for call in calls:
            await player.learn(call)
        if is_complete(calls, talk):
            prompt_file.unlink(missing_ok=True)
            news = f"complete, in {len(calls)} batches"
        else:
            asked, call = await player.next_call()
            calls.append(call)
            path.with_name("system.txt").write_text(asked.system + "\n", "utf-8")
            prompt_file.write_text(asked.prompt + "\n", "utf-8")
            news = f"batch {len(calls)}: read {prompt_file}, write {answer_file}"
    write_recording(path, calls)
    answer_file.unlink(missing_ok=True)
    return news


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME", help="set and number, as chinese-0")
    parser.add_argument("--answers", type=Path, required=True, help="the recordings' folder")
    parser.add_argument("--data", type=Path, help="a folder of .jsonl sets")
    options = parser.parse_args()
    talks = {
        recording_path(options.answers, name, number): talk
        for name, talks in recall_sets(options.data).items()
        for number, talk in enumerate(talks)
    }
    paths = {path.stem: path for path in talks}
    if unknown := [name for name in options.names if name not in paths]:
        parser.error(f"no conversation is called {unknown[0]}; there are {', '.join(paths)}")
    options.answers.mkdir(parents=True, exist_ok=True)
    for name in options.names:
        print(f"{name}: {await advance(talks[paths[name]], paths[name])}")


if __name__ == "__main__":
    asyncio.run(main())
