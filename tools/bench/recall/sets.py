"""The conversations of the recall benchmark: the Chinese set, and any others in a folder."""

from datetime import datetime, timedelta
from pathlib import Path

from ..data import Json, read_sets

CHINESE = Path(__file__).with_name("chinese")
# In this order, so that one private chat and one group are held out.
CHINESE_CHATS = ("companion1", "companion2", "gaming", "work")
BOT = "bot"
SECONDS_A_LINE = 30


def recall_sets(folder: Path | None) -> dict[str, list[Json]]:
    chinese = [_read_script(CHINESE / f"{name}.txt") for name in CHINESE_CHATS]
    return {"chinese": chinese} | (read_sets(folder) if folder else {})


def is_held_out(number: int) -> bool:
    """Every second conversation of a set is kept out of fitting."""
    return number % 2 == 1


def _read_script(path: Path) -> Json:
    """The format is described in chinese/README.md."""
    talk, probes = path.read_text("utf-8").split("\nprobes\n")
    heading, *lines = filter(None, talk.splitlines())
    messages = []
    for line in lines:
        if line.startswith("@ "):
            at = datetime.fromisoformat(line.removeprefix("@ "))
            continue
        number, said = line.split(" ", 1)
        speaker, text = said.split(": ", 1)
        messages.append(
            {
                "id": number,
                "speaker": speaker,
                "time": at.isoformat(),
                "text": text.removeprefix(f"@{BOT} "),
                "to_bot": text.startswith(f"@{BOT} "),
                "from_bot": speaker == BOT,
            }
        )
        at += timedelta(seconds=SECONDS_A_LINE)
    questions = []
    for probe in filter(None, probes.splitlines()):
        category, asker, evidence, text = (part.strip() for part in probe.split("|", 3))
        questions.append(
            {"question": text, "asker": asker, "evidence": evidence.split(), "category": category}
        )
    return {
        "id": path.stem,
        "lang": "zh",
        "private": heading.startswith("chat private"),
        "messages": messages,
        "questions": questions,
    }
