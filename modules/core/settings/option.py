"""Declaring a setting: its default, its limits and its text in the config panel."""

import re
import sys
from dataclasses import dataclass, field
from typing import Any

from ..language import Words
from ..text.terms import fold

_NUMBER = re.compile(r"(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.[0-9]+)?")


@dataclass(frozen=True)
class Option:
    default: Any
    title: Words
    hint: Words | None = None
    within: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    pattern: str = ""
    widget: str = ""  # "text" for several lines, or an AstrBot picker like "select_provider"

    def read(self, value: Any) -> Any:
        """The value as the default's type, or None if it is not allowed."""
        match self.default:
            case bool():
                return value if isinstance(value, bool) else None
            case int() | float():
                return self._number(value)
            case tuple():
                items = value if isinstance(value, (list, tuple)) else [value]
                return tuple(filter(None, (str(item).strip() for item in items)))
        if not isinstance(value, str) or (self.choices and value not in self.choices):
            return None
        fits = not self.pattern or re.fullmatch(self.pattern, value.strip())
        return value.strip() if fits else None

    def allowed(self) -> str:
        if self.within:
            return "–".join(f"{limit:,}" for limit in self.within)
        return ", ".join(self.choices)

    def problem(self, value: object) -> Words:
        """Why `read` does not take a value, by the setting's label."""
        allowed = self.allowed()
        match self.default:
            case bool():
                wanted = Words("只能是开或关", "it is on or off")
            case int():
                wanted = Words(
                    f"请用阿拉伯数字填 {allowed} 之间的整数", f"give a whole number, {allowed}"
                )
            case float():
                wanted = Words(f"请用阿拉伯数字填 {allowed} 之间的数", f"give a number, {allowed}")
            case _ if self.choices:
                wanted = Words(f"只能是 {allowed} 之一", f"choose one of {allowed}")
            case _:
                wanted = Words(f"请照“{self.default}”的格式填写", f'write it like "{self.default}"')
        return Words(
            f"“{self.title.zh}”不能是“{value}”，{wanted.zh}。",
            f'"{self.title.en}" cannot be "{value}": {wanted.en}.',
        )

    def _number(self, value: Any) -> float | None:
        if isinstance(value, str) and _NUMBER.fullmatch(typed := fold(value).strip()):
            value = float(typed.replace(",", ""))
        low, high = self.within or (0, sys.maxsize)
        if type(value) not in (int, float) or not low <= value <= high:
            return None
        number: float = type(self.default)(value)
        return number if number == value else None


def option[T](default: T, zh: str, en: str, hint: tuple[str, str] | None = None, **rules: Any) -> T:
    declared = Option(default, Words(zh, en), Words(*hint) if hint else None, **rules)
    return field(default=default, metadata={"option": declared})


def group[T](kind: type[T], zh: str, en: str) -> T:
    return field(default_factory=kind, metadata={"title": Words(zh, en)})
