"""Builds the parts, and takes one message through them: logged, answered, perhaps withdrawn."""

import asyncio
import itertools
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from . import tools
from .admin.life import correcting
from .admin.parts import Parts
from .core import log
from .core.chat_lists import ChatLists
from .core.chats import Caller, Logged
from .core.db import heap
from .core.db.database import UNAVAILABLE, attempt
from .core.db.datafile import Lost
from .core.db.queries import Db
from .core.env import Env
from .core.language import Refusal, logger
from .core.ports import Incoming, Kept
from .core.text import secrets, tokens
from .core.visibility import Viewer
from .digest.digest import Digest
from .digest.sections import all_sections
from .dream.dream import Dream
from .importing import runs as imports
from .memory.images import Images
from .page import Page
from .proactive.report import DailyReport
from .proactive.speaker import Speaker
from .prompt import Composer, Hints
from .recall.recall import Recall
from .recall.recap.turns import Turns
from .storage import erasure, restoring, upkeep
from .style.learning import Learning
from .style.review import Review

TICK_SECONDS = 0.8  # so that what is queued is committed within a second
IDLE_SECONDS = 5  # between looks at a file that Amber has not touched, for hand edits
TICKS_BETWEEN_TRIMS = 75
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
        recall, style = Recall(env), Learning(env)
        composer = Composer(env, recall)
        self.parts = Parts(
            env=env,
            chat_lists=ChatLists(env),
            recall=recall,
            composer=composer,
            digest=Digest(env, all_sections(env, style)),
            dream=Dream(env),
            daily_report=DailyReport(env),
            turns=Turns(env.clock),
            style=style,
            style_review=Review(env),
            speaker=Speaker(env, composer),
        )
        self.images = Images(env)
        self.page = Page(self.parts)
        self._indexer = recall.indexer
        self._ticker: asyncio.Task[None] | None = None
        env.db.on_kept("line", self._log_line)
        env.db.on_kept("reply", self._log_reply)
        env.db.on_kept("retraction", self._retract)
        env.db.on_kept("replacement", self._replace)
        self._imports = imports.Background(env)
        upkeep.register(env)

    async def open(self) -> None:
        """Open the file, or raise a Refusal that says why not."""
        for problem in self.env.setting_problems.values():
            logger.warning(self.env.say(*problem))
        await asyncio.to_thread(tokens.encoding)  # or the first reply would wait for it
        with suppress(*UNAVAILABLE):
            await restoring.open_file(self.env)
            await self.parts.chat_lists.pin_names()
            await self._imports.open()
        self.env.db.later(self.parts.resume)

    @property
    def is_running(self) -> bool:
        """Not before the start, nor once the file has been refused."""
        return self._ticker is not None and not self._ticker.done()

    def start(self) -> None:
        if not self.is_running:
            self._ticker = asyncio.create_task(self._keep_ticking())

    async def stop(self) -> None:
        if self._ticker:
            self._ticker.cancel()
            await asyncio.gather(self._ticker, return_exceptions=True)
        await self.env.jobs.stop()
        with suppress(Refusal):
            await self.env.db.flush()
        await self.env.db.close()

    # A message arrives, and is logged

    def observe(self, message: Incoming) -> None:
        if message.text:
            self.env.db.keep("line", message=message.to_keep())

    def _log_line(self, db: Db, message: Kept) -> None:
        self._tell(db, log.add(db, Incoming.from_kept(message)))

    def _tell(self, db: Db, logged: Logged | None) -> None:
        """The digest and the gate hear of each message in the transaction that logs it."""
        if logged:
            self.env.db.look(db, Viewer(logged.chat_id, logged.message.persona))
            attempt(db, correcting.follow, logged)
            attempt(db, self.parts.digest.follow, logged)
            attempt(db, self.parts.speaker.gate.hear, logged)

    # The bot is asked to answer it

    async def caller(self, message: Incoming) -> Caller:
        """Place a message, once everything before it can be recalled."""
        await self._indexer.refresh()
        return await self.env.db.read(None, log.place, message)

    async def prepare(self, message: Incoming, system_prompt: str, held: Sequence[str]) -> Prepared:
        """`held` is the text of the history and context that the request carries already."""
        self.parts.speaker.floor.answering(message)
        composer, hints = self.parts.composer, Hints()
        if composer.takes_hints:
            caller = await self._for_reply(lambda db: log.place(db, message))
            async with asyncio.timeout(REPLY_WAIT_SECONDS + composer.longest_wait):
                hints = await composer.hints(caller)

        def compose(db: Db) -> Prepared:
            caller = log.place(db, message)
            offered = {t.name for t in tools.ALL if tools.is_offered(db, self.parts, caller, t)}
            self.env.db.look(db, caller.viewer)
            return Prepared(*composer.for_reply(db, caller, hints, system_prompt, held), offered)

        return await self._for_reply(compose)

    async def _for_reply[T](self, work: Callable[[Db], T]) -> T:
        """One trip to the database thread, which sees every message so far and waits for no commit."""

        def indexed_first(db: Db) -> T:
            self._indexer.along(db)
            return work(db)

        with self.env.db.urgently():
            async with asyncio.timeout(REPLY_WAIT_SECONDS):
                return await self.env.db.read_ahead(indexed_first)

    # The answer is sent

    def finish(self, message: Incoming, reply: str) -> None:
        """The model is done with a message. `reply` is what it said, unless that is yet to be sent."""
        self.parts.speaker.floor.left(message, taken=True)
        self.answered(message, reply)

    def answered(self, message: Incoming, reply: str) -> None:
        if reply.strip():
            reply = secrets.answer_form(reply, message.text)
            now = self.env.clock.now()
            self.env.db.keep("reply", message=message.to_keep(), reply=reply, now=now)

    def _log_reply(self, db: Db, message: Kept, reply: str, now: int) -> None:
        self._tell(db, log.add_reply(db, Incoming.from_kept(message), reply, now))

    def delivered(self, message: Incoming, reply: str, ids: list[str]) -> None:
        """The platform's ids for one of the bot's lines, by which it can be quoted or withdrawn."""
        if ids and reply.strip():
            self.env.db.later(log.note_ids, message, secrets.answer_form(reply, message.text), ids)

    # Afterwards, the chat may take something back

    def retract(self, notice: Incoming, *, is_served: bool = True) -> None:
        """Also for a message that the host has blocked."""
        is_served = is_served and self.parts.chat_lists.admits(notice)
        kept, now = replace(notice, text="").to_keep(), self.env.clock.now()
        self.env.db.keep("retraction", message=kept, now=now, is_served=is_served)

    def _retract(self, db: Db, message: Kept, now: int, is_served: bool) -> None:
        notice = log.as_logged(db, Incoming.from_kept(message))
        erasure.note_retraction(db, notice, now, is_served=is_served)
        log.retract(db, notice, now, is_served=is_served)

    def retract_replaced(self, message: Incoming, prefix: str, standing: list[str]) -> None:
        """Retract the latest line whose id begins with `prefix`, unless it is among `standing`."""
        kept, now = replace(message, text="").to_keep(), self.env.clock.now()
        self.env.db.keep("replacement", message=kept, prefix=prefix, standing=standing, now=now)

    def _replace(self, db: Db, message: Kept, prefix: str, standing: list[str], now: int) -> None:
        last = log.last_id(db, Incoming.from_kept(message), prefix)
        if last and last not in standing:
            notice = Incoming.from_kept(message | {"external_id": last})
            erasure.note_replacement(db, notice, now)
            log.retract(db, notice, now)

    def reset(self, message: Incoming, *, alone: bool = False) -> None:
        """After /new or /reset. Long-term memory stays."""
        self.env.db.later(log.clear_recent, message, alone=alone)

    # Meanwhile, in the background

    async def catch_up(self) -> None:
        """Commit and index everything that is new."""
        await self._indexer.catch_up()

    async def tick(self) -> list[asyncio.Task[None]]:
        """Start the jobs that are due, and return those running."""
        try:
            await self.catch_up()
            return await self.env.jobs.start_due()
        except Lost:
            await restoring.recover(self.env)
        await self.catch_up()
        return await self.env.jobs.start_due()

    async def _tick_if_needed(self) -> float:
        """Commit what is queued, which most often is all there is to do. Returns how long that holds."""

        def calm_for(db: Db) -> float:
            if self._indexer.is_due(db):
                return 0
            wait = self.env.jobs.seconds_to_next(db)
            return IDLE_SECONDS if wait is None else min(wait, IDLE_SECONDS)

        with suppress(Lost):  # which `tick` deals with
            if seconds := await self.env.db.flush_and_run(
                calm_for, then=self._indexer.along_if_due
            ):
                return seconds
        await self.tick()
        return 0

    async def _keep_ticking(self) -> None:
        db, trips_seen, calm_until = self.env.db, 0, 0.0
        for number in itertools.count():
            try:
                if db.buffered or db.trips != trips_seen or time.monotonic() >= calm_until:
                    trips_seen = db.trips + 1  # any other than its own calls for another look
                    calm_until = time.monotonic() + await self._tick_if_needed()
                if number % TICKS_BETWEEN_TRIMS == 0:
                    await asyncio.to_thread(heap.give_back)
            except UNAVAILABLE:
                pass
            except Refusal as refusal:
                logger.error(self.env.say(*refusal.words))
                return
            except Exception:
                logger.exception("Background work failed")
                await asyncio.sleep(10)
            await asyncio.sleep(TICK_SECONDS)
