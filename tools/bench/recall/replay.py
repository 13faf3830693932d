"""Playing a conversation to the real plugin, with a model's recorded answers to the digest.

A recording fixes its batches by message id, and keeps what each number, handle and note id of the
prompt stood for. So it still plays after the schedule, the numbering or the wording has changed.
"""

import difflib
import hashlib
import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest import mock

from modules.core.db.queries import Db
from modules.core.models.batch import Batch, Section
from modules.core.models.gateway import ModelError
from modules.core.ports import Incoming
from modules.digest import digest
from modules.digest.sections import all_sections

from ...fake_chat import FakeChat, ModelCall
from ..data import Json
from .sets import CHINESE

if TYPE_CHECKING:  # playing needs no numpy
    from .embeddings import Embeddings

NOTE_ID = re.compile(r"\bm(\d+)\b")
LIKE_ENOUGH = 0.7  # for a note whose stored wording has changed since the recording


@dataclass
class Recorded:
    """One call of the digest."""

    lines: dict[str, str]  # the conversation's message ids, by their number in the prompt
    people: dict[str, str]  # speakers, by handle
    notes: dict[str, str]  # the text of each note shown, by its id in the prompt
    answer: str | None = None  # None while the model has yet to give it


def recording_path(folder: Path, set_name: str, number: int) -> Path:
    return folder / f"{set_name}-{number}.jsonl"


def read_recording(path: Path) -> list[Recorded]:
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return [Recorded(**json.loads(line)) for line in lines]


def write_recording(path: Path, calls: list[Recorded]) -> None:
    lines = [json.dumps(asdict(call), ensure_ascii=False) + "\n" for call in calls]
    path.write_text("".join(lines), "utf-8")


def is_complete(calls: list[Recorded], talk: Json) -> bool:
    answered = bool(calls) and calls[-1].answer is not None
    return answered and talk["messages"][-1]["id"] in calls[-1].lines.values()


def complete_recording(
    folder: Path | None, set_name: str, number: int, talk: Json
) -> list[Recorded] | None:
    """From `folder` or, for the Chinese set, from beside that set."""
    for place in filter(None, [folder, CHINESE / "answers"]):
        calls = read_recording(recording_path(place, set_name, number))
        if is_complete(calls, talk):
            return calls
    return None


def incoming(chat: FakeChat, talk: Json, speaker: str, text: str, **fields: Any) -> Incoming:
    """A message in the conversation's chat."""
    if talk.get("private"):
        return chat.message(speaker, text, group="", **fields | {"to_bot": True})
    return chat.message(speaker, text, **fields)


class Player:
    """Logs a conversation a batch at a time, and digests each batch when told to."""

    def __init__(self, chat: FakeChat, talk: Json) -> None:
        self._chat, self._talk = chat, talk
        self._ids = [line["id"] for line in talk["messages"]]
        self._played = 0
        self._last = incoming(chat, talk, "visitor", "")
        self.shown: Batch | None = None  # the batch of the latest prompt
        self.numbered: Callable[[Batch], Batch] = lambda batch: batch
        sections = all_sections(chat.env, chat.app.parts.style)
        self._digest = digest.Digest(chat.env, [_Watched(section, self) for section in sections])

    async def say(self, count: int) -> None:
        """Log the next messages."""
        chat = self._chat
        for line in self._talk["messages"][self._played : self._played + count]:
            self._played += 1
            chat.clock.set(line["time"])
            if line.get("from_bot"):
                chat.app.finish(self._last, line["text"])
                continue
            self._last = incoming(
                chat,
                self._talk,
                line["speaker"],
                line["text"],
                external_id=line["id"],
                reply_to=next(iter(line.get("reply_to") or []), None),
                to_bot=line.get("to_bot", False),
            )
            chat.app.observe(self._last)
            if chat.env.db.buffered > 1000:
                await chat.app.catch_up()
        await chat.app.catch_up()

    async def learn(self, call: Recorded) -> Counter[str]:
        """Log a recorded batch, and give the digest its answer. Returns the digest's tally."""
        await self.say(max(map(self._ids.index, call.lines.values())) + 1 - self._played)
        rows = dict(zip(self._ids, message_rows(self._chat), strict=False))
        people = {speaker: person for person, speaker in self._speakers().items()}

        def as_recorded(batch: Batch) -> Batch:
            by_row = {line.message_id: line for line in batch.lines.values()}
            if not by_row.keys() >= {rows[key] for key in call.lines.values()}:
                raise RuntimeError("the digest no longer takes a recorded batch in one call")
            return replace(
                batch,
                lines={int(number): by_row[rows[key]] for number, key in call.lines.items()},
                people={handle: people[speaker] for handle, speaker in call.people.items()},
            )

        self.numbered = as_recorded
        self._chat.host.answers.append(self._with_todays_note_ids(call))
        # Only the recorded lines wait, so they make the batch, however they are counted today.
        with mock.patch.object(digest, "BATCH_TOKENS", 2 * digest.BATCH_TOKENS):
            tally = await self._digest.run_now(self._chat_id())
        if self._chat.host.answers or not self.shown:
            raise RuntimeError("the digest did not ask about a recorded batch")
        as_recorded(self.shown)  # the digest only logs what a section raises
        return tally

    async def next_call(self) -> tuple[ModelCall, Recorded]:
        """What the digest asks about the next batch. Nothing is learned."""
        await self.say(self._chat.env.settings.digest.batch_messages)
        self._chat.host.answers.append(RuntimeError("not answered yet"))
        with suppress(ModelError):
            await self._digest.run_now(self._chat_id())
        if self._chat.host.answers or not self.shown:
            raise RuntimeError("the digest asks nothing about the next batch")
        asked = self._chat.host.calls[-1]
        keys = dict(zip(message_rows(self._chat), self._ids, strict=False))
        speakers, texts = self._speakers(), self._notes()
        return asked, Recorded(
            lines={str(number): keys[line.message_id] for number, line in self.shown.lines.items()},
            people={handle: speakers[person] for handle, person in self.shown.people.items()},
            notes={
                found[0]: texts[int(found[1])]
                for found in NOTE_ID.finditer(asked.prompt)
                if int(found[1]) in texts
            },
        )

    def _with_todays_note_ids(self, call: Recorded) -> str:
        texts = self._notes()
        ids = {text: memory for memory, text in texts.items()}

        def renumbered(found: re.Match[str]) -> str:
            text = call.notes.get(found[0])
            if text is None or texts.get(int(found[1])) == text:
                return found[0]
            alike = difflib.get_close_matches(text, ids, n=1, cutoff=LIKE_ENOUGH)
            return f"m{ids[alike[0]]}" if alike else "m0"

        return NOTE_ID.sub(renumbered, call.answer or "")

    def _chat_id(self) -> int:
        return self._chat.sql("SELECT chat_id FROM message LIMIT 1")[0][0]

    def _speakers(self) -> dict[int, str]:
        return dict(self._chat.sql("SELECT id, external_id FROM person"))

    def _notes(self) -> dict[int, str]:
        return dict(self._chat.sql("SELECT id, text FROM memory ORDER BY id"))


class _Watched:
    """A section of the digest that shows the player its batch, and takes the recorded numbering."""

    def __init__(self, section: Section, player: Player) -> None:
        self._section, self._player = section, player

    def __getattr__(self, name: str) -> Any:
        return getattr(self._section, name)

    def context(self, db: Db, batch: Batch) -> str:
        self._player.shown = batch
        return self._section.context(db, batch)

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        self._section.apply(db, self._player.numbered(batch), answer)


def message_rows(chat: FakeChat) -> list[int]:
    """The log's ids, in the order of the conversation's messages."""
    return [row for (row,) in chat.sql("SELECT id FROM message ORDER BY id")]


@asynccontextmanager
async def empty_chat(**config: Json) -> AsyncIterator[FakeChat]:
    with tempfile.TemporaryDirectory() as folder:
        async with FakeChat(Path(folder), general={"daily_tokens": 0}, **config) as chat:
            yield chat


@asynccontextmanager
async def replayed(
    talk: Json,
    embeddings: "Embeddings | None",
    recording: list[Recorded] | None = None,
    keep: Path | None = None,
) -> AsyncIterator[FakeChat]:
    """A chat that has had this conversation, a day later, with an empty recent window.

    With `keep`, its file is saved in that folder, and used again the next time.
    """
    config = {"embedding_provider": "embed", "embedding_batch": 256} if embeddings else {}
    played = json.dumps([talk["messages"], repr(recording), embeddings and embeddings.name])
    kept = keep / f"{hashlib.sha256(played.encode()).hexdigest()[:16]}.db" if keep else None
    async with empty_chat(recall=config, digest={"enabled": bool(recording)}) as chat:
        if embeddings:
            chat.host.embedder = lambda texts: embeddings(texts).tolist()
        if kept and kept.exists():
            await chat.app.stop()
            shutil.copy(kept, chat.path)
            await chat.__aenter__()
            chat.clock.set(talk["messages"][-1]["time"])
            chat.clock.advance(days=1)
        else:
            await _play(chat, talk, recording or [])
            if kept:
                kept.parent.mkdir(parents=True, exist_ok=True)
                chat.sql("VACUUM INTO ?", str(kept))
        yield chat
        # Amber would go on by keywords, and the figures would be mislabelled.
        if faults := chat.sql("SELECT error FROM fault WHERE name = 'embedding'"):
            raise RuntimeError(faults)


async def _play(chat: FakeChat, talk: Json, recording: list[Recorded]) -> None:
    player = Player(chat, talk)
    for call in recording:
        await player.learn(call)
    await player.say(len(talk["messages"]))
    first = next(line for line in talk["messages"] if not line.get("from_bot"))
    chat.app.reset(incoming(chat, talk, first["speaker"], ""))
    await chat.restart(digest={"enabled": False})
    await chat.settle(days=1)
