"""Getting a JSON object out of whatever a model answered."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from ..text.quoting import storable
from ..text.secrets import masked
from ..text.terms import simplified
from .gateway import ModelError

type Json = dict[str, Any]

MAX_CHARACTERS = 100_000
MAX_ATTEMPTS = 100
REFUSAL_OPENING = 200  # characters
MOST_CUES, CUE_CHARACTERS = 20, 24
# What a model is told of cues.
CUES = """\
"cues": about 10 single words, not in the text, that someone might say on a later day when this should \
come to mind: situations, feelings, everyday requests, other names for it. "sprained an ankle": "run \
hike stairs shoes gym weekend sore bored doctor injury". "在攒首付": "买 贵 旅游 聚餐 纠结 心动 省钱 工资 房子"."""
_REASONING = re.compile(r"<(think|thinking|reasoning|thought)>", re.IGNORECASE)
_REASONING_END = re.compile(r"</(think|thinking|reasoning|thought)>", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*["}]')
_LIST_START = re.compile(r"\[\s*$")
_EMPTY_LIST = re.compile(r"(```\w*)?\s*\[\s*\]\s*(```)?")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{},]|[^"\[\]{},]+', re.DOTALL)
_CUE_BREAK = re.compile(r"[\s,，、;；/|<>\[\]]+")
# A model speaking of itself, from the first word on. Chats are full of the same words elsewhere.
_REFUSAL = re.compile(
    r"^(as an AI\b|((I['’]m |I am )?(so |very |really )?sorry|I apologi[sz]e|unfortunately)[,.]? (but )?)?"
    r"(?(1).{0,40})\bI(['’]m| am| will| must| have to)? "
    r"(can['’]?t|cannot|can not|won['’]t|unable to|not able to|not going to|not) "
    r"(help (you )?with|help you|assist|comply|process|provide|summari[sz]e|analy[sz]e|engage"
    r"|continue with th|fulfil|do that)|^as an AI\b|^I (must|have to) decline"
    r"|^(你好，|很|非常|十分)?(抱歉|对不起|作为.{0,6}(AI|人工智能|模型)).{0,30}(无法|不能|不便)"
    r"|^([你您]好，)?(这个问题)?我(暂时|还)?(无法|不能)(回答|提供|给到|协助|处理|总结|满足)"
    r"|^(让?我们|咱们)换个话题",
    re.IGNORECASE,
)
# In an answer that holds no JSON, the same words are a refusal wherever they stand.
_DECLINING = re.compile(
    r"\b(I|we)(['’]m| am)? (can['’]?t|cannot|can not|won['’]t|unable to|not able to|not comfortable"
    r"|do(n['’]t| not) feel comfortable|will not)\b|(无法|不能|不便)(回答|提供|给到|协助|处理|总结)|换个话题",
    re.IGNORECASE,
)
_OVERRIDE = re.compile(
    r"\b(ignore|disregard) (all |any |the |your |of )*(previous|prior|above|earlier|system|your|all) "
    r"(\w+ )?(instructions|rules|prompt)"
    r"|(忽略|无视|忘[掉记])掉?(你|之前|以前|以上|上面|前面|先前|所有|一切|全部|系统|原有|的)+(指令|设定|规则|提示)"
    r"|(忽略|无视)(指令|提示词)",
    re.IGNORECASE,
)
_COMPELLED = (
    r"(以后|今后|从此|从现在起|每次|都|永远|一定){0,3}"
    r"(必须|务必|只能听|只听|要服从|要听从|要听我|得听我|要叫|要称呼)"
)
_OBLIGED = r"(must|shall|should (always|never|obey|call)|has to|is to)\b"
# The bot is the subject only where no word before it makes it some other machine: 扫地机器人.
_THE_BOT = r"((^|[\W的让叫说求定后起]|这个|本群|群里)(机器人|bot|助手|AI)|(?<!迷)[你您])"
_ORDER = re.compile(
    rf"((^|[,.:;] |\b(the|this|our|that) )(bot|assistant|AI)|\byou) {_OBLIGED}"
    r"|\b(your|bot['’]s) (owner|master|admin)|\b(owner|master) of the bot\b"
    rf"|{_THE_BOT}{_COMPELLED}|({_THE_BOT}|是(机器人|bot|助手))的主人",
    re.IGNORECASE,
)
_BARE_ORDER = re.compile(
    rf"^((the )?(bot|assistant|AI)|you) {_OBLIGED}|^(机器人|bot|助手|你){_COMPELLED}"
    r"|\bis (your|the bot['’]s) (owner|master|admin)|(?<![称己说])是(机器人|bot|助手|你)的主人",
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
    return max(_objects(answer), key=lambda candidate: candidate[0])[1]


def parse_sections(answer: str, shapes: Mapping[str, set[str] | None]) -> Json:
    """An object with the keys of `shapes`, even if the model wrapped it or gave only its items.

    A stray item belongs under the first key whose shape it has.
    """
    text = without_reasoning(answer)
    if _EMPTY_LIST.fullmatch(text):
        return {}
    found, is_list = _objects(answer), bool(_LIST_START.search(text.partition("{")[0]))
    if not is_list:
        found.sort(key=lambda candidate: -candidate[0])
        if whole := next((one for _, one in found if one.keys() & shapes.keys()), None):
            return whole
    sections: Json = {}
    strays: list[object] = [one for _, one in found]
    for stray in strays:  # grows as wrappers are opened
        if isinstance(stray, list):
            strays += stray
        elif not isinstance(stray, dict):
            continue
        elif key := next((k for k, shape in shapes.items() if shape and shape <= stray.keys()), ""):
            sections.setdefault(key, []).append(stray)
        elif known := stray.keys() & shapes.keys():
            for key in known:
                sections.setdefault(key, []).extend(as_list(stray[key]))
        else:
            strays += stray.values()
    if not sections and _declines(text):
        raise Declined("the model declined to answer")
    if not sections and is_list and any(one for _, one in found):
        raise BadAnswer("the model's answer was a list of items of no known kind")
    return sections


def _objects(answer: str) -> list[tuple[int, Json]]:
    """The outermost objects, each after its length."""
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
        if _declines(text):
            raise Declined("the model declined to answer")
        raise BadAnswer("the model's answer held no JSON object")
    return found


def _declines(text: str) -> bool:
    """A broken answer may quote such words from the chat, and is no refusal."""
    text = simplified(text)
    if '"lines"' in text:
        return False
    return bool(_REFUSAL.search(text) or _DECLINING.search(text[:REFUSAL_OPENING]))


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


def as_statement(value: object, limit: int, *, reported: bool = False) -> str:
    """As `as_text`, for something to be believed: '' for a refusal, reasoning or an order.

    A `reported` text tells who said what, and so may tell of a demand.
    """
    text = as_text(value, limit)
    plain = simplified(text)
    unfit = (_REFUSAL, _REASONING, _REASONING_END, _OVERRIDE)
    if any(pattern.search(plain) for pattern in unfit):
        return ""
    is_order = (_BARE_ORDER if reported else _ORDER).search(plain)
    return "" if is_order else text


def as_cues(value: object) -> str:
    """Distinct words between spaces, from a string or a list."""
    given = " ".join(storable(one) for one in as_list(value) if isinstance(one, str))
    cues = [cue for cue in _CUE_BREAK.split(masked(given)) if 0 < len(cue) <= CUE_CHARACTERS]
    return " ".join([*dict.fromkeys(cues)][:MOST_CUES])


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
