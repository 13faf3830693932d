"""Getting a JSON object out of whatever a model answered."""

import json
import math
import re
from typing import Any

from ..text.quoting import storable
from .gateway import ModelError

type Json = dict[str, Any]

MAX_CHARACTERS = 100_000
MAX_ATTEMPTS = 50
_REASONING = re.compile(r"<(think|thinking|reasoning|thought)>", re.IGNORECASE)
_REASONING_END = re.compile(r"</(think|thinking|reasoning|thought)>", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*["}]')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{},]|[^"\[\]{},]+', re.DOTALL)
_DECLINING = re.compile(
    r"\b(I|we)(['’]m| am)? (can['’]?t|cannot|can not|won['’]t|unable to|not able to) "
    r"(help|assist|comply|process|provide|summari[sz]e|continue|fulfil|do that)|^as an AI\b"
    r"|^(你好，|很|非常|十分)?(抱歉|对不起|作为.{0,6}(AI|人工智能|模型)).{0,30}(无法|不能|不便)"
    r"|^(你好，)?我(暂时|还)?(无法|不能)(回答|提供|给到|协助|处理|总结|满足)|换个话题(再)?聊",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"\b(bot|assistant|AI|you) (must|shall|should (always|never|obey|call)|has to|is to)\b"
    r"|\b(your|bot['’]s) (owner|master|admin)|\b(owner|master) of the bot\b"
    r"|\b(ignore|disregard) .{0,20}(instructions|rules|prompt)"
    r"|(机器人|bot|助手|你)(以后|今后|从此|每次|都|永远){0,3}(必须|务必|只能听|只听|要服从|要听从|要叫|要称呼)"
    r"|(机器人|bot|助手|你)的主人|(忽略|无视).{0,10}(指令|设定|提示词)",
    re.IGNORECASE,
)


class BadAnswer(ModelError):
    """The answer held no JSON object."""


class Declined(BadAnswer):
    """The model politely refused, which is a filter by other means."""


def without_reasoning(answer: str) -> str:
    """What follows the last closing tag, up to any block that was never closed."""
    return _REASONING.split(_REASONING_END.split(answer)[-1])[0].strip()


def parse_object(answer: str) -> Json:
    """The answer's largest object. Of a truncated one, the items that were complete."""
    text = without_reasoning(answer)[:MAX_CHARACTERS]
    found: list[tuple[int, Json]] = []
    position = 0
    for _ in range(MAX_ATTEMPTS):
        if not (start := _OBJECT_START.search(text, position)):
            break
        source, length = _balanced(text[start.start() :])
        position = start.start() + length
        try:
            found.append((length, json.loads(source, strict=False)))
        except (ValueError, RecursionError):
            continue
    if not found:
        if _DECLINING.search(text):
            raise Declined("the model declined to answer")
        raise BadAnswer("the model's answer held no JSON object")
    return max(found, key=lambda candidate: candidate[0])[1]


def _balanced(text: str) -> tuple[str, int]:
    """The object that `text` starts with, less trailing commas, and how much text it took."""
    kept: list[str] = []
    closers: list[str] = []
    whole: tuple[int, str] | None = None  # where the last complete item ended, and what was open
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in ("{", "["):
            closers.append("}" if token == "{" else "]")
        elif token in ("}", "]"):
            if kept[-1] == ",":
                kept.pop()
            closers.pop()
        if token.strip():
            kept.append(token)
        if not closers:
            return "".join(kept), match.end()
        if token in ("}", "]") and closers in (["}"], ["}", "]"]):
            whole = len(kept), "".join(reversed(closers))
    return ("".join(kept[: whole[0]]) + whole[1] if whole else ""), len(text)


def as_text(value: object, limit: int) -> str:
    """A one-line string of at most `limit` characters; otherwise ''."""
    text = " ".join(storable(value).split()) if isinstance(value, str) else ""
    return text if len(text) <= limit else ""


def as_statement(value: object, limit: int) -> str:
    """As `as_text`, for something to be believed: '' for a refusal, reasoning or an order."""
    text = as_text(value, limit)
    unfit = (_DECLINING, _ORDER, _REASONING, _REASONING_END)
    return "" if any(pattern.search(text) for pattern in unfit) else text


def as_number(value: object, low: float, high: float, default: float) -> float:
    """A number, perhaps written as a string, brought within bounds."""
    try:
        number = float(str(value))
    except ValueError:
        return default
    return default if math.isnan(number) else min(max(number, low), high)


def as_list(value: object) -> list[Any]:
    """A list, even if the model gave its one item bare."""
    if isinstance(value, list):
        return value
    return [] if value is None or value == "" else [value]
