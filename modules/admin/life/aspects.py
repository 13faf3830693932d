"""Aspects of a life that people ask to have forgotten by a name which they never used.

Nobody who says 我一个月挣八千 says 工资. aspects.txt has the names, and the ways of telling each.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import regex

# Any aspect is also told by its name, as in 我的工作 and 电话是88886666.
_BY_NAME = r"(?<=我的|\bmy )(?:{0})|(?<=我)(?:{0})在|(?:{0})(?:\s*(?:[是叫为:：]|\d{{5}})| is\b).*"


@dataclass(frozen=True)
class Aspect:
    names: tuple[str, ...]
    tellings: tuple[str, ...]
    field: str  # of the profile, or ''

    @cached_property
    def named(self) -> regex.Pattern[str]:
        return _any_of(*self.names)

    @cached_property
    def told(self) -> regex.Pattern[str]:
        return _any_of(*self.tellings, _BY_NAME.format("|".join(self.names)))


def named_in(text: str) -> tuple[list[Aspect], str]:
    """The aspects that a request names, and the rest of it. The longest name has its words."""
    named = []
    while found := [(name, one) for one in _all() if (name := one.named.search(text))]:
        name, aspect = max(found, key=lambda pair: len(pair[0][0]))
        named.append(aspect)
        text = f"{text[: name.start()]} {text[name.end() :]}"
    return named, text


@cache
def _all() -> list[Aspect]:
    parts: dict[str, str] = {}
    sections: list[dict[str, list[str]]] = []
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        key, _, pattern = line.partition(" ")
        pattern = regex.sub(r"<[A-Z_]+>", lambda part: parts[part[0]], pattern)
        if key.startswith("<"):
            parts[key] = f"(?:{pattern})"
        elif key.startswith("["):
            sections.append({"field": [line.partition("]")[2].strip()], "name": [], "told": []})
        elif key in ("name", "told"):
            sections[-1][key].append(pattern)
    return [Aspect(tuple(one["name"]), tuple(one["told"]), one["field"][0]) for one in sections]


def _any_of(*patterns: str) -> regex.Pattern[str]:
    not_in_a_word = r"(?:(?<![a-z])|(?![a-z]))"
    return regex.compile(rf"{not_in_a_word}(?:{'|'.join(patterns)}){not_in_a_word}", regex.I)
