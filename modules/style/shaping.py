"""When a reply may call the model, and the messages that its text becomes."""

import asyncio
from collections.abc import Hashable
from dataclasses import replace

from ..core.clock import Clock
from ..core.settings.replies import Replies
from . import markdown
from .splitting import split

PRESETS = {
    "learning": {"guard": False, "debounce": 0.0, "smoothing": 0.0, "split": False},
    "full": {"guard": True, "debounce": 1.0, "smoothing": 2.0, "split": True},
}
LONGEST_BURST = 10  # messages; someone who never pauses is still answered
LONGEST_QUEUE = 120  # seconds; it also bounds the harm of a clock that is set back
SHORTEST_PAUSE, LONGEST_PAUSE = 0.4, 2  # seconds before a further part
TYPING_SPEED = 40  # characters a second


def in_force(settings: Replies, *, private: bool) -> Replies:
    if private and settings.relax_in_private:
        return replace(settings, guard=False, debounce=0.0, smoothing=0.0)
    return settings


def shape(text: str, settings: Replies, adapter: str, *, may_split: bool) -> list[str]:
    """Splitting comes first, while the marks still show what is code."""
    parts = split(text, settings.most_parts) if settings.split and may_split else [text]
    if markdown.is_unwanted(settings.remove_markdown, adapter):
        return [markdown.remove(part) for part in parts]
    return parts


def typing_seconds(part: str) -> float:
    return min(SHORTEST_PAUSE + len(part) / TYPING_SPEED, LONGEST_PAUSE)


class Debounce[T]:
    def __init__(self) -> None:
        self._bursts: dict[Hashable, list[T]] = {}

    async def gather(self, key: Hashable, item: T, seconds: float) -> list[T]:
        """Wait for a pause. The last of a burst gets all of its items, and the others none."""
        burst = self._bursts.setdefault(key, [])
        burst.append(item)
        size = len(burst)
        try:
            if size < LONGEST_BURST:
                await asyncio.sleep(seconds)
        finally:
            if len(burst) == size:
                del self._bursts[key]
        return burst if len(burst) == size else []


class Smoothing:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._free_at: dict[Hashable, float] = {}

    def book(self, key: Hashable, gap: float) -> float:
        """Take a chat's next turn, and return the seconds until it."""
        now = self._clock.time()
        self._free_at = {chat: at for chat, at in self._free_at.items() if at > now}
        wait = min(self._free_at.get(key, now) - now, LONGEST_QUEUE)
        self._free_at[key] = now + wait + gap
        return wait
