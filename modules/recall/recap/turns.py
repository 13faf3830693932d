"""Answering the same thing once a minute, so that nobody can flood a group with it."""

from collections.abc import Hashable
from typing import NamedTuple

from ...core.clock import MINUTE, Clock


class Wait(NamedTuple):
    seconds: float
    told: bool  # someone has been asked to wait already


class Turns:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._taken: dict[Hashable, float] = {}
        self._told: set[Hashable] = set()

    def take(self, key: Hashable) -> Wait | None:
        """None if it may be answered now."""
        now = self._clock.time()
        self._taken = {one: at for one, at in self._taken.items() if 0 <= now - at < MINUTE}
        self._told &= self._taken.keys()
        if key not in self._taken:
            self._taken[key] = now
            return None
        wait = Wait(self._taken[key] + MINUTE - now, told=key in self._told)
        self._told.add(key)
        return wait

    def give_back(self, key: Hashable) -> None:
        """It could not be answered after all."""
        self._taken.pop(key, None)
