"""Reading a message for what it wants recalled."""

from dataclasses import dataclass
from datetime import datetime

import regex

from ..core.chats import Names
from ..core.dates import find_dates
from ..core.stopwords import topic_terms

MAX_CHARACTERS = 600
MAX_TERMS = 64
PLACEHOLDER = regex.compile(r"\[(?:图片|表情|语音|视频|文件|转发|卡片|位置)\]")
_ASKS = regex.compile(
    r"[?？]|吗|呢|什么|啥|谁|哪|几|多少|怎么|来着|总结|回顾|记得"
    r"|\b(?:what|when|where|who|which|why|how|did|remember|recap|summari[sz]e)\b",
    regex.I,
)
_ABOUT_TALK = regex.compile(
    r"聊|说|讲|讨论|发生|话题|总结|回顾|重要|什么事|啥事|新鲜事|错过"
    r"|\b(?:talk\w*|discuss\w*|happen\w*|say|said|chat\w*|recap|summar\w+|miss|important)\b",
    regex.I,
)
_FIRST_PERSON = regex.compile(r"我(?!们)|\b(?:I|my|me|mine)\b", regex.I)
_LEANS_BACK = regex.compile(
    r"[他她它]|呢[?？]?$|^(?:那|然后|后来|还有)"
    r"|\b(?:he|she|it|they|him|her|his|them|their|that)\b|^(?:and|what about|how about)\b",
    regex.I,
)


@dataclass(frozen=True)
class Question:
    terms: dict[str, float]  # with weights
    named: set[int]
    asker: int | None
    first_person: bool
    span: tuple[int, int] | None
    vague: bool  # it asks what was said in the span, and names no topic
    borrowed: bool


def leans_back(text: str) -> bool:
    """Whether it is a follow-up, like "那她呢", that needs the turns before it."""
    return len(topic_terms(text)) <= 4 and bool(_ASKS.search(text) and _LEANS_BACK.search(text))


def shorten(text: str) -> str:
    """A long message's two ends, where its question usually is."""
    text = PLACEHOLDER.sub(" ", text).strip()
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[:half]} {text[-half:]}"


def read_question(
    text: str, earlier: list[str], asker: int | None, names: Names, now: datetime
) -> Question:
    text = topic = shorten(text)
    dates = [when for when in find_dates(text, now) if when.start <= now]
    asks = bool(_ASKS.search(text))
    span = None
    if dates and asks:
        span = (
            int(min(d.start for d in dates).timestamp()),
            int(max(d.end for d in dates).timestamp()),
        )
        for when in reversed(dates):
            topic = f"{topic[: when.position[0]]} {topic[when.position[1] :]}"
    terms = dict.fromkeys(topic_terms(topic)[-MAX_TERMS:], 1.0)
    named = names.named_in(text)
    subject = set(topic_terms(_ABOUT_TALK.sub(" ", topic)))
    subject -= {term for person in named for term in topic_terms(names[person])}
    vague = bool(span and not subject and _ABOUT_TALK.search(text))
    borrowed = not vague and leans_back(text) and bool(earlier)
    if borrowed:
        before = shorten(" ".join(earlier))
        terms = dict.fromkeys(topic_terms(before)[-MAX_TERMS:], 0.7) | terms
        named = named or names.named_in(before)
    return Question(terms, named, asker, bool(_FIRST_PERSON.search(text)), span, vague, borrowed)
