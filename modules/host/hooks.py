"""Standing in for a method of one of AstrBot's objects, where it offers no hook."""

from collections.abc import Callable
from typing import Any


class StandIns:
    """Each is given the original first, and is gone again when Amber stops."""

    def __init__(self) -> None:
        self._placed: list[tuple[Any, str, Any, Any]] = []
        self._active = True

    def place(self, owner: Any, name: str, stand_in: Callable[..., Any]) -> None:
        if not self._active or any(one[0] is owner and one[1] == name for one in self._placed):
            return
        original = getattr(owner, name)

        def call(*args: Any, **kw: Any) -> Any:
            return stand_in(original, *args, **kw) if self._active else original(*args, **kw)

        setattr(owner, name, call)
        self._placed.append((owner, name, original, call))

    def remove(self) -> None:
        """One that another plugin has wrapped meanwhile stays, and only passes calls on."""
        self._active = False
        for owner, name, original, call in self._placed:
            if getattr(owner, name) is call:
                setattr(owner, name, original)
