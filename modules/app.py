"""Builds the parts, and takes them through a message, a reply and the passing of time."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from .admin import erasure, tools, upkeep
from .admin.importers import runs as imports
from .admin.page import Page
from .admin.page.editing import pretend
from .admin.parts import Parts
from .core import jobs
from .core.batch import Section
from .core.chats import Caller, Logged
from .core.database import UNAVAILABLE, attempt
from .core.datafile import transaction
from .core.env import Env
from .core.language import Refusal
from .core.language import log as logger
from .core.ports import Incoming
from .core.queries import Db, Row
from .core.visibility import Viewer
from .digest.digest import Digest
from .memory import index, log
from .memory.dream import Dream
from .memory.facts_section import FactsSection, SummarySection
from .memory.graph_section import GraphSection
from .memory.images import Images
from .memory.recall import Recall
from .memory.transcript import by_day, message_line
from .people.impressions_section import ImpressionsSection
from .people.profiles_section import ProfilesSection
from .proactive.speaker import Memory, Speaker
from .prompt import Composer
from .style import shaping
from .style.learning import Learning
from .style.review import Review

TICK_SECONDS = 0.25
REPLY_WAIT_SECONDS = 5  # for the database thread; after that a reply goes without memory


@dataclass(frozen=True)
class Prepared:
    """What a reply is given."""

    block: str
    system_prompt: str
    tools: set[str]  # the names of Amber's tools that this chat is offered


class App:
    def __init__(self, env: Env) -> None:
        self.env = env
        style, self._review = Learning(env), Review(env)
        sections: list[Section] = [
            FactsSection(env),  # first: profile fields and links attach to its memories
            SummarySection(env),
            ProfilesSection(env),
            ImpressionsSection(env),
            GraphSection(env),
            style,
        ]
        recall = Recall(env)
        self._composer = composer = Composer(env, recall)
        memory = Memory(
            composer.relevance,
            composer.for_decision,
            message_line,
            by_day,
            self._tidy,
            log.add_bot_line,
        )
        self.parts = Parts(
            env, recall, Digest(env, sections), Dream(env), style, Speaker(env, memory)
        )
        self.images = Images(env)
        self.page = Page(self.parts, self.rehearse, self._resume)
        # Each is told of every logged message, in the transaction that logs it.
        self._followers: list[Callable[[Db, Logged], None]] = [
            self.parts.digest.follow,
            self.parts.speaker.gate.hear,
        ]
        self._ticker: asyncio.Task[None] | None = None
        self._hurry = asyncio.Event()
        imports.install(env)
        upkeep.register(env)

    async def open(self) -> None:
        """Open the file, or raise a Refusal that says why not."""
        for problem in self.env.setting_problems.values():
            logger.warning(self.env.say(*problem))
        with suppress(*UNAVAILABLE):
            await self.env.db.run(lambda db: None)
            if found := await imports.notice(self.env):
                logger.info(found)
        self.env.db.later(self._resume)

    def start(self) -> None:
        self._ticker = asyncio.create_task(self._keep_ticking())

    async def stop(self) -> None:
        if self._ticker:
            self._ticker.cancel()
            await asyncio.gather(self._ticker, return_exceptions=True)
        await self.env.jobs.stop()
        with suppress(Refusal):
            await self.env.db.flush()
        await self.env.db.close()

    # Messages

    def observe(self, message: Incoming) -> None:
        if message.text:
            self.env.db.later(lambda db: self._tell(db, log.add(db, message)))
        if message.to_bot:
            # One commit, made while the host builds its request, leaves the reply none to wait for.
            self.env.db.later(self._index_some)
            self._hurry.set()

    def retract(self, notice: Incoming) -> None:
        self.env.db.later(erasure.note_retraction, notice, self.env.clock.now())
        self.env.db.later(log.retract, notice, self.env.clock.now())

    def reset(self, message: Incoming) -> None:
        """After /new or /reset. Long-term memory stays."""
        self.env.db.later(log.clear_recent, message)

    async def caller(self, message: Incoming) -> Caller:
        """Place a message, once everything before it can be recalled."""
        await self.env.db.flush()
        return await self.env.db.read(None, log.place, message)

    # Replies

    async def prepare(self, message: Incoming, system_prompt: str, held: Sequence[str]) -> Prepared:
        """`held` is the text of the history and context that the request carries already."""
        self.parts.speaker.floor.answering(message)
        async with self._for_reply():
            caller = await self.caller(message)
            offered = {t.name for t in tools.ALL if await tools.is_offered(self.parts, caller, t)}
        async with asyncio.timeout(REPLY_WAIT_SECONDS + self._composer.longest_wait):
            hints = await self._composer.hints(caller)
        async with self._for_reply():
            block, system_prompt = await self._composer.for_reply(
                caller, hints, system_prompt, held
            )
        return Prepared(block, system_prompt, offered)

    async def rehearse(self, chat: int, person: int, text: str) -> Row:
        """What a reply would be given, for the page. Nothing is logged or counted as recalled."""
        caller = await pretend(self.env, chat, person, text)
        budget, recalled = await self._composer.rehearse(caller)
        return {"block": budget.text(), "sizes": budget.sizes, "recalled": recalled}

    def finish(self, message: Incoming, reply: str) -> None:
        """Log what the bot answered."""
        self.parts.speaker.floor.left(message, taken=True)
        if reply.strip():
            now = self.env.clock.now()
            self.env.db.later(lambda db: self._tell(db, log.add_reply(db, message, reply, now)))

    @asynccontextmanager
    async def _for_reply(self) -> AsyncIterator[None]:
        with self.env.db.urgently():
            async with asyncio.timeout(REPLY_WAIT_SECONDS):
                yield

    def _tidy(self, text: str, platform: str) -> str:
        adapter = self.env.host.platforms().get(platform, "")
        return shaping.shape(text, self.env.settings.replies, adapter, may_split=False)[0]

    # Background work

    async def catch_up(self) -> None:
        """Commit and index everything that is new."""
        while await self.env.db.flush() and await self._index():
            pass

    async def tick(self) -> list[asyncio.Task[None]]:
        """Start the jobs that are due, and return those running."""
        await self.catch_up()
        return await self.env.jobs.start_due()

    async def _keep_ticking(self) -> None:
        while True:
            try:
                await self.tick()
            except UNAVAILABLE:
                pass
            except Refusal as refusal:
                logger.error(self.env.say(*refusal.words))
                return
            except Exception:
                logger.exception("Background work failed")
                await asyncio.sleep(10)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hurry.wait(), TICK_SECONDS)
            self._hurry.clear()

    async def _index(self) -> bool:
        """Index one batch; True if there may be more."""

        def sync(db: Db) -> bool:
            if not index.SQL.has_dirty.value(db):
                return False
            with transaction(db):
                return self._index_some(db)

        try:
            return await self.env.db.run(sync)
        except UNAVAILABLE:
            return False

    def _index_some(self, db: Db) -> bool:
        self.parts.recall.vectors.wake(db)
        return index.sync(db, self.env.clock.now()) == index.BATCH

    def _resume(self, db: Db) -> None:
        # Settings may have been mended since a job failed or met the cap.
        jobs.SQL.clear_waits.run(db)
        upkeep.resume(db, self.env)
        self.parts.digest.resume(db)
        self.parts.dream.resume(db)
        self._review.resume(db)
        self.parts.speaker.resume(db)
        self.parts.recall.vectors.wake(db)

    def _tell(self, db: Db, logged: Logged | None) -> None:
        if logged:
            for follower in self._followers:
                self.env.db.look(db, Viewer(logged.chat_id, logged.message.persona))
                attempt(db, follower, logged)
