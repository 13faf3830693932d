"""Declaring a setting: its default, its limits and its text in the config panel."""

import re
from dataclasses import dataclass, field
from typing import Any

from ..language import Words


@dataclass(frozen=True)
class Option:
    default: Any
    title: Words
    hint: Words | None = None
    within: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    pattern: str = ""
    widget: str = (
        ""  # "text" for several lines, or one of AstrBot's pickers, like "select_provider"
    )

    def read(self, value: Any) -> Any:
        """The value as the default's type, or None if it is not allowed."""
        match self.default:
            case bool():
                return value if isinstance(value, bool) else None
            case int() | float():
                low, high = self.within or (0, float("inf"))
                fits = type(value) in (int, float) and low <= value <= high
                return type(self.default)(value) if fits else None
            case tuple():
                items = value if isinstance(value, (list, tuple)) else [value]
                return tuple(filter(None, (str(item).strip() for item in items)))
        if not isinstance(value, str) or (self.choices and value not in self.choices):
            return None
        return (
            value.strip() if not self.pattern or re.fullmatch(self.pattern, value.strip()) else None
        )

    def allowed(self) -> str:
        if self.within:
            return "–".join(f"{limit:,}" for limit in self.within)
        return ", ".join(self.choices)


def option[T](default: T, zh: str, en: str, hint: tuple[str, str] | None = None, **rules: Any) -> T:
    declared = Option(default, Words(zh, en), Words(*hint) if hint else None, **rules)
    return field(default=default, metadata={"option": declared})


def group[T](kind: type[T], zh: str, en: str) -> T:
    return field(default_factory=kind, metadata={"title": Words(zh, en)})
