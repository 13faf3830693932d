"""Durable background work. Different names run side by side; jobs of one name in turn, by default."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from .clock import Clock
from .db.database import UNAVAILABLE, Database
from .db.queries import Db, Queries
from .language import Refusal, logger
from .models.gateway import ModelError, OverBudget
from .text.quoting import clip, quote, storable

SQL = Queries("core/jobs")

# Takes the job's key, and returns when to run again, or None. If it raises, it is retried later.
# A crash can repeat a finished run, so a handler commits its progress with its results.
type Handler = Callable[[int], Awaitable[int | None]]
type Lane = tuple[str, int | None]  # a name, and a key if that name's jobs run side by side


def schedule(db: Db, name: str, key: int = 0, *, at: int, postpone: bool = False) -> None:
    """Have a job run by `at`. With `postpone`, an earlier time already set is given up."""
    SQL.schedule.run(db, name=name, key=key, at=at, postpone=postpone)


def ensure(db: Db, name: str, key: int = 0, *, at: int) -> None:
    """Schedule a job unless it is scheduled already."""
    SQL.ensure.run(db, name=name, key=key, at=at)


def note_fault(db: Db, name: str, now: int, error: object) -> None:
    """Keep a failure for /mem stat."""
    SQL.note_fault.run(db, name=name, now=now, error=clip(quote(storable(str(error))), 300))


class Jobs:
    def __init__(self, db: Database, clock: Clock, say: Callable[[str, str], str]) -> None:
        self._db, self._clock, self._say = db, clock, say
        self._handlers: dict[str, Handler] = {}
        self._longest_waits: dict[str, int] = {}
        self._side_by_side: set[str] = set()
        self._running: dict[Lane, asyncio.Task[None]] = {}

    def register(
        self,
        name: str,
        handler: Handler,
        *,
        longest_wait: int | None = None,
        side_by_side: bool = False,
    ) -> None:
        """A time further off than `longest_wait` was set by a wrong clock, and counts as due."""
        self._handlers[name] = handler
        if longest_wait:
            self._longest_waits[name] = longest_wait
        if side_by_side:
            self._side_by_side.add(name)

    def seconds_to_next(self, db: Db) -> int | None:
        """0 if one is due, as a running one still is. None if there is none."""
        now = self._clock.now()
        if any(name in self._handlers for name, _ in self._due(db, now)):
            return 0
        at: int | None = SQL.next_at.value(db, now=now)
        return at and at - now

    def _due(self, db: Db, now: int) -> list[tuple[str, int]]:
        return SQL.due.tuples(db, now=now, longest_waits=self._longest_waits)

    async def start_due(self) -> list[asyncio.Task[None]]:
        """Start what is due, and return everything that is running."""
        # A run that ends while the list is being read may still be on it.
        busy = set(self._running)
        due: dict[Lane, list[int]] = {}
        for name, key in await self._db.run(partial(self._due, now=self._clock.now())):
            if name in self._handlers:
                lane = (name, key if name in self._side_by_side else None)
                due.setdefault(lane, []).append(key)
        for lane in due.keys() - busy - self._running.keys():
            self._running[lane] = asyncio.create_task(self._run_all(lane, due[lane]))
        return list(self._running.values())

    async def stop(self) -> None:
        """Cancel what is running. It is still due."""
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        # A task that had not begun has not taken itself off the list.
        self._running = {lane: task for lane, task in self._running.items() if not task.done()}

    async def _run_all(self, lane: Lane, keys: list[int]) -> None:
        name, _ = lane
        try:
            for key in keys:
                await self._run(name, key)
        except (*UNAVAILABLE, Refusal):
            await asyncio.sleep(1)  # the job is still due
        finally:
            del self._running[lane]

    async def _run(self, name: str, key: int) -> None:
        job = {"name": name, "key": key}
        serial = await self._db.run(partial(SQL.serial.value, **job))
        try:
            again = await self._handlers[name](key)
        except OverBudget:
            self._db.later(SQL.defer.run, until=self._clock.midnight(1), **job)
        except Exception as error:
            expected = isinstance(error, (ModelError, Refusal, *UNAVAILABLE))
            logger.warning(
                "The %s job failed and will be retried: %s", name, error, exc_info=not expected
            )
            self._db.later(SQL.fail.run, now=self._clock.now(), **job)
            cause = self._say(*error.words) if isinstance(error, Refusal) else error
            self._db.later(note_fault, name, self._clock.now(), cause)
        else:
            if again and name in self._longest_waits:  # or it would be due again at once, for ever
                again = min(again, self._clock.now() + self._longest_waits[name])
            self._db.later(SQL.finish.run, serial=serial, next=again, **job)
        # Until its outcome is written the job still looks due, and must not be paid for twice.
        while not await self._db.flush():
            await asyncio.sleep(1)
