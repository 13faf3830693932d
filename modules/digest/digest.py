"""When a chat is digested, and which of its messages."""

import asyncio
import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..core import jobs, relearning
from ..core.chats import Logged, get_chat
from ..core.clock import DAY, HOUR, MINUTE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.models.batch import Section
from ..core.text.tokens import count_tokens
from ..core.visibility import Viewer
from . import floods
from .attempt import Attempt
from .request import LINE_TOKENS, SQL, Source, instructions
from .sections.episodes import EpisodesSection
from .sections.facts import FactsSection
from .sections.graph import GraphSection
from .sections.profiles import ProfilesSection
from .timing import SOON, Timing

JOB, HISTORY_JOB = "digest", "history"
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
        self._delivered_late: dict[int, int] = {}  # when an old line last arrived, by chat
        env.jobs.register(JOB, self._run, longest_wait=2 * DAY)
        env.jobs.register(HISTORY_JOB, self._run_history)
        env.jobs.register(relearning.JOB, self._run_repairs, longest_wait=2 * DAY)

    @property
    def enabled(self) -> bool:
        return self._env.settings.digest.enabled and bool(instructions(self._sections))

    def follow(self, db: Db, logged: Logged) -> None:
        """Have the job look at the chat no later than it could be due."""
        settings, clock, chat = self._env.settings.digest, self._env.clock, logged.chat_id
        timing, now = self._timing, clock.now()
        if logged.message.sent_at < now - HOUR:
            self._delivered_late[chat] = now
        count = SQL.queued.value(db, chat=chat, limit=settings.batch_messages)
        line = {
            "person_id": logged.person_id,
            "text": logged.text,
            "to_bot": logged.message.to_bot,
            "sent_at": logged.message.sent_at,
        }
        if count == settings.batch_messages or (
            not logged.person_id and timing.first_impression_due(db, chat)
        ):
            at = now
        elif timing.is_worth_a_call(count) or timing.cannot_wait(line):
            at = now + min(settings.idle_minutes * MINUTE, SOON)
        else:
            at = timing.night_after(logged.message.sent_at)
        jobs.schedule(db, JOB, chat, at=at)
        jobs.ensure(db, relearning.JOB, chat, at=clock.midnight(1))

    def resume(self, db: Db) -> None:
        for chat in SQL.chats_with.column(db, states=["waiting"]):
            jobs.schedule(db, JOB, chat, at=self._env.clock.now())
        for chat in SQL.chats_with.column(db, states=list(ASKED_AGAIN)):
            relearning.request(db, chat, self._env.clock)

    async def run_now(self, chat_id: int) -> Counter[str]:
        """Digest one batch, however small. Returns `Attempt.tally`; may raise ModelError."""
        self._require_enabled()
        await self._sift(chat_id, "waiting")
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

    @property
    def _timing(self) -> Timing:
        return Timing(self._env.settings, self._env.clock)

    async def _run(self, chat: int) -> int | None:
        if not self.enabled:
            return None
        await self._sift(chat, "waiting")
        late = self._delivered_late.get(chat, 0)
        due_at = await self._env.db.read(Viewer(chat, alone=True), self._timing.due_at, chat, late)
        if due_at is None or due_at > self._env.clock.now():
            return due_at
        return None if await self._batch(chat, JOB, "waiting") is None else self._env.clock.now()

    async def _run_history(self, chat: int) -> int | None:
        if not self.enabled:
            return self._env.clock.midnight(1)
        await self._env.models.check_budget(BATCH_TOKENS, HISTORY_SHARE)
        await self._sift(chat, "held")
        done = await self._batch(chat, HISTORY_JOB, "held") is None
        return None if done else self._env.clock.now()

    async def _run_repairs(self, chat: int) -> int | None:
        """A batch at a time, until every line that lost its fact or episode has been read again."""
        if not self.enabled:
            return None
        await self._env.db.write(Viewer(chat, alone=True), self._gather_repairs, chat)
        for state in ASKED_AGAIN:
            if await self._batch(chat, relearning.JOB, state) is not None:
                return self._env.clock.now()
        return None

    def _gather_repairs(self, db: Db, chat: int) -> None:
        for episode in SQL.withheld_episodes.column(db, chat=chat):
            relearning.drop_episode(db, episode)
        SQL.spare_repairs.run(db, chat=chat)
        if SQL.queued.value(db, chat=chat, limit=1):  # such as lines that were restored
            jobs.ensure(db, JOB, chat, at=self._env.clock.now())

    async def _sift(self, chat: int, state: str) -> None:
        """Take floods out of the front of the queue."""
        settings = self._env.settings
        page = 2 * settings.digest.batch_messages

        def sift(db: Db) -> int:
            removed = floods.skip_pastes(db, chat, state, page)
            row = get_chat(db, chat)
            if state == "waiting" and row and row["kind"] == "group":
                removed += floods.hold_excess(db, chat, settings.general.daily_tokens, page)
            return removed

        async with self._turns[chat]:
            while await self._env.db.write(Viewer(chat, alone=True), sift):
                pass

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
        most = settings.digest.batch_messages
        limit = min(SQL.batch_limit.value(db, chat=chat_id) or most, most)
        rows = SQL.next.rows(db, chat=chat_id, state=state, limit=limit)
        room = max(BATCH_TOKENS * limit // most, LINE_TOKENS + LINE_OVERHEAD)
        return chat, [row for row in rows if (room := room - _size(row["text"])) >= 0]


def _size(text: object) -> int:
    return min(count_tokens(str(text)[: 8 * LINE_TOKENS]), LINE_TOKENS) + LINE_OVERHEAD
