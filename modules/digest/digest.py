"""When a chat is digested, and which of its messages."""

import asyncio
import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..core import jobs
from ..core.chats import Logged, get_chat
from ..core.clock import MINUTE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.models.batch import Section
from ..core.text.tokens import count_tokens
from ..core.visibility import Viewer
from .attempt import Attempt
from .request import LINE_TOKENS, SQL, Source, instructions
from .sections.episodes import EpisodesSection
from .sections.facts import FactsSection
from .sections.graph import GraphSection
from .sections.profiles import ProfilesSection

JOB, HISTORY_JOB, REPAIR_JOB = "digest", "history", "relearn"
REPAIRS = ("relearn", "resummarise", "resummarise")  # a night's batches, however much is retracted
BATCH_TOKENS = 6000
LINE_OVERHEAD = 6
CONTEXT_TOKENS = 1200  # typical; for estimates
PLAIN_RETRIES = 3  # after these, the batch itself is suspected
HISTORY_SHARE = 0.5  # of the daily cap, so that old logs cannot starve today's talk
# Only what was lost is asked for again: the rest would be counted twice, or may have been forgotten.
ASKED_AGAIN = {
    "relearn": (FactsSection, ProfilesSection, GraphSection),
    "resummarise": (EpisodesSection,),
}


@dataclass(frozen=True)
class Estimate:
    messages: int
    calls: int
    tokens: int  # of input


class Digest:
    def __init__(self, env: Env, sections: Sequence[Section]) -> None:
        """The sections are asked for, and applied, in their order."""
        self._env, self._sections = env, sections
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._heard: dict[int, int] = {}  # messages delivered late do not make a chat quiet
        env.jobs.register(JOB, self._run)
        env.jobs.register(HISTORY_JOB, self._run_history)
        env.jobs.register(REPAIR_JOB, self._run_repairs)

    @property
    def enabled(self) -> bool:
        return self._env.settings.digest.enabled and bool(instructions(self._sections))

    def follow(self, db: Db, logged: Logged) -> None:
        settings, chat = self._env.settings.digest, logged.chat_id
        count, _ = SQL.queued.tuples(db, chat=chat, limit=settings.batch_messages)[0]
        full = count == settings.batch_messages
        ready = full or (not logged.person_id and self._impression_due(db, chat))
        wait = 0 if ready else settings.idle_minutes * MINUTE
        self._heard[chat] = now = self._env.clock.now()
        jobs.schedule(db, JOB, chat, at=now + wait)
        jobs.ensure(db, REPAIR_JOB, chat, at=self._env.clock.midnight(1))

    def resume(self, db: Db) -> None:
        for chat in SQL.chats_waiting.column(db):
            jobs.schedule(db, JOB, chat, at=self._env.clock.now())

    async def run_now(self, chat_id: int) -> Counter[str]:
        """Digest one batch, however small. Returns `Attempt.tally`; may raise ModelError."""
        self._require_enabled()
        return await self._batch(chat_id, JOB, "waiting") or Counter()

    def estimate_held(self, db: Db) -> Estimate:
        """What `release_held` would cost, for the chats in sight."""
        messages = calls = tokens = 0
        for _, count, sample in SQL.held.tuples(db):
            sizes = [_size(text) for text in json.loads(sample)]
            size = count * sum(sizes) // len(sizes)
            calls += math.ceil(
                max(count / self._env.settings.digest.batch_messages, size / BATCH_TOKENS)
            )
            messages, tokens = messages + count, tokens + size
        overhead = count_tokens(instructions(self._sections)) + CONTEXT_TOKENS
        return Estimate(messages, calls, tokens + calls * overhead)

    def release_held(self, db: Db) -> int:
        """Start on the imported and the failed messages of the chats in sight; how many."""
        self._require_enabled()
        held = SQL.held.tuples(db)
        for chat, _, _ in held:
            SQL.retry_failed.run(db, chat=chat)
            jobs.schedule(db, HISTORY_JOB, chat, at=self._env.clock.now())
        return sum(count for _, count, _ in held)

    def _require_enabled(self) -> None:
        if not self.enabled:
            raise Refusal("自动整理已在设置里关闭。", "Learning is switched off in the settings.")

    def _impression_due(self, db: Db, chat: int) -> bool:
        people = self._env.settings.people
        most = SQL.most_exchanges.value(db, chat=chat) or 0
        return (people.impressions or people.favour) and most >= people.impression_exchanges

    def _due_at(self, db: Db, chat: int) -> int | None:
        settings, now = self._env.settings.digest, self._env.clock.now()
        count, latest = SQL.queued.tuples(db, chat=chat, limit=settings.batch_messages)[0]
        if not count:
            return None
        if count == settings.batch_messages or self._impression_due(db, chat):
            return now
        return int(max(latest, self._heard.get(chat, 0)) + settings.idle_minutes * MINUTE)

    async def _run(self, chat: int) -> int | None:
        due_at = await self._env.db.read(None, self._due_at, chat) if self.enabled else None
        if due_at is None or due_at > self._env.clock.now():
            return due_at
        return None if await self._batch(chat, JOB, "waiting") is None else self._env.clock.now()

    async def _run_history(self, chat: int) -> int | None:
        if not self.enabled:
            return self._env.clock.midnight(1)
        await self._env.models.check_budget(BATCH_TOKENS, HISTORY_SHARE)
        done = await self._batch(chat, HISTORY_JOB, "held") is None
        return None if done else self._env.clock.now()

    async def _run_repairs(self, chat: int) -> int | None:
        if not self.enabled:
            return None
        done = [await self._batch(chat, REPAIR_JOB, state) is None for state in REPAIRS]
        return None if all(done) else self._env.clock.midnight(1)

    async def _batch(self, chat_id: int, job: str, state: str) -> Counter[str] | None:
        """None if there is nothing to do."""
        env = self._env
        async with self._turns[chat_id]:
            chat, rows = await env.db.read(Viewer(chat_id, alone=True), self._next, chat_id, state)
            if not (chat and rows):
                return None
            persona, voice = rows[0]["persona"], ""
            if chat["session"]:
                current = await env.host.persona(chat["session"])
                voice = current.prompt if persona in ("", current.id) else ""
            failures = await env.db.run(partial(SQL.failures.value, name=job, chat=chat_id)) or 0
            wanted = ASKED_AGAIN.get(state, object)
            sections = [section for section in self._sections if isinstance(section, wanted)]
            attempt = Attempt(env, sections, Source(chat, state, persona, voice))
            await attempt.run([row["id"] for row in rows], suspicious=failures >= PLAIN_RETRIES)
            return attempt.tally

    def _next(self, db: Db, chat_id: int, state: str) -> tuple[Row | None, list[Row]]:
        settings, chat = self._env.settings, get_chat(db, chat_id)
        if not chat:
            return None, []
        rows = SQL.next.rows(db, chat=chat_id, state=state, limit=settings.digest.batch_messages)
        room = BATCH_TOKENS
        return chat, [row for row in rows if (room := room - _size(row["text"])) >= 0]


def _size(text: object) -> int:
    return min(count_tokens(str(text)[: 8 * LINE_TOKENS]), LINE_TOKENS) + LINE_OVERHEAD
