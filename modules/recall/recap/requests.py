"""Telling whether a message asks for a recap, a report, plans, counts or links."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from typing import Literal, cast

import regex

from ...core.clock import DAY
from ...core.names import Names
from ...core.text.media import own_words
from ...core.text.terms import fold, simplified
from . import hints, phrases
from .spans import Span, past, read_span

type Kind = Literal["recap", "report", "plans", "top", "mentions", "links"]

LONGEST = 150  # bytes, which is 50 Chinese characters; a longer message brings its own material
SHORT = 40
SOME_TIME = 30 * DAY  # what "before" covers
LONGEST_WORD = 30
_BREAK = regex.compile(r"[,.。!?;~…、\n]+|(?<=\p{Han}) +(?=\p{Han})")
_APOSTROPHES = regex.compile(r"['’]|(?<=tl)[;:/](?=dr)")
_MATERIAL = regex.compile(r"(?<!\d):\s*\S.{7}|(?:翻译?成.{2}|^总结):|https?://|《")
_HANDLE = regex.compile(r"^@\S+\s+")
# Spoken forms of numbers and days, which the spans know as they are written.
_SPOKEN = {
    "仨": "三个",
    "俩小时": "两个小时",
    "昨儿": "昨天",
    "今儿": "今天",
    "明儿": "明天",
    "前儿": "前天",
}
_SPOKEN_FORM = regex.compile(rf"({'|'.join(_SPOKEN)})个?")
_PERIODS = {"周[报刊]|week": 7 * DAY, "月[报刊]|month": 30 * DAY}
_WERE_MADE = regex.compile(r"[约定说]好?[了的过]|\b(?:made|agreed)\b")
_FOLLOW_UP = regex.compile(r"^\W*(?:那么?|and|what about|how about)?\s*的?呢?\W*$")


@dataclass(frozen=True)
class Request:
    kind: Kind
    span: Span | None = None  # None: the kind's own default
    people: frozenset[int] = frozenset()  # only what is theirs
    words: str = ""  # to count, or to look for among links
    only_birthdays: bool = False
    of_group: bool = False  # it says that it is about a group


def read_request(text: str, asker: int | None, names: Names, now: datetime) -> Request | None:
    text = _HANDLE.sub("", own_words(text).strip())
    if len(text.encode(errors="ignore")) > LONGEST or _MATERIAL.search(fold(text)):
        return None
    called = names.called_in(text)
    text = _SPOKEN_FORM.sub(lambda spoken: _SPOKEN[spoken[1]], simplified(fold(text)))
    quoted = phrases.QUOTED.search(text)
    for name in sorted(chain(*called.values()), key=len, reverse=True):
        written = regex.escape(simplified(fold(name)))
        text = regex.sub(
            rf"@?(?<![a-z]){written}(?:['’]s)?(?![a-z])",
            "大家" if not name.isascii() else "they",
            text,
        )
    if not (request := _read(text, now)):
        return None
    if request.kind == "recap" and not request.span and phrases.SOME_TIME_AGO.search(text):
        request = replace(request, span=past(int(now.timestamp()), SOME_TIME))
    people = set(called)
    if asker and _of_oneself(text, request.kind):
        people.add(asker)
    if request.kind == "mentions" and quoted:
        request = replace(request, words=quoted[1] or quoted[2])
    if request.kind == "mentions" and not request.words:
        if not called:
            return None
        # 老周被提了几次: the name is what is counted.
        request, people = replace(request, words=next(chain(*called.values()))), set()
    return replace(request, people=frozenset(people), of_group=bool(phrases.GROUP.search(text)))


def looks_like_request(text: str) -> bool:
    """A quick look, for keeping earlier requests out of a recap."""
    if len(text) > SHORT:
        return False
    return bool(phrases.ANY_SIGN.search(_APOSTROPHES.sub(" ", text.lower())))


def is_request(text: str, said: datetime) -> bool:
    """A closer look, which takes too long for every line of a day."""
    return len(text) <= SHORT and bool(_read(simplified(fold(text)), said))


def read_follow_up(text: str, before: Request, now: datetime) -> Request | None:
    """那上周呢: the request before, for another time."""
    span, rest = read_span(simplified(fold(text)), now, ahead=before.kind == "plans")
    return replace(before, span=span) if span and _FOLLOW_UP.match(rest) else None


def _of_oneself(text: str, kind: Kind) -> bool:
    """Only the clause that asks counts: 有啥活动，我好请假 is about everyone's plans."""
    if kind in ("recap", "report", "links"):
        return bool(phrases.OWN_TALK.search(text))
    clauses = _BREAK.split(text)
    if kind == "plans":
        clauses = [one for one in clauses if phrases.SIGNS[kind].search(one)] or clauses[:1]
    return any(phrases.FIRST_PERSON.search(clause) for clause in clauses)


def _read(text: str, now: datetime) -> Request | None:
    span, rest = read_span(text, now)
    plain = _clauses(rest)
    for kind, idiom in phrases.IDIOMS.items():
        if any(map(idiom.search, plain)):
            return Request(cast(Kind, kind), span)
    if phrases.NO_REQUEST.search("，".join(plain)):
        return None
    if _is_asked(phrases.SIGNS["top"], plain):
        return Request("top", span)
    if (word := _counted_word(plain)) is not None:
        return Request("mentions", span, words=word)
    whole = (" " if text.isascii() else "").join(plain)
    if phrases.LINKS.search(whole) and phrases.ASKS.search(text):
        return Request("links", span, words=_link_words(plain))
    if _is_asked(phrases.SIGNS["report"], plain) or _is_asked(
        phrases.SIGNS["report"], _clauses(text)
    ):
        return Request("report", _period(text, span, now))
    if plans := _read_plans(text, now):
        return plans
    in_chat = phrases.CHAT.search(text) and _is_asked(phrases.SIGNS_IN_CHAT, plain)
    if in_chat or _is_asked(phrases.SIGNS["recap"], plain):
        return Request("recap", span)
    return _read_loosely(text, span, plain, now)


def _read_loosely(
    text: str, span: Span | None, clauses: list[str], now: datetime
) -> Request | None:
    whole = " ".join(clauses)
    asks = hints.ASKS.search(text) or any(map(hints.ASKS.search, clauses))
    if not asks or phrases.OTHER_SUBJECT.search(whole):
        return None
    in_chat = hints.POINTS_TO_CHAT.search(" ".join(_clauses(text))) or (span and span.last_lines)
    for kind, hint in hints.HINTS.items():
        hinted = [clause for clause in clauses if hint.search(clause)]
        if kind == "top" and hint.search(whole):
            hinted = hinted or clauses
        if not hinted or all(map(hints.names_a_subject, hinted)):
            continue
        # With no word about the chat, nothing else may be spoken of in the whole message.
        if not in_chat and (hints.names_a_subject(whole) or (kind == "recap" and not span)):
            continue
        if kind == "plans":
            return _plans(text, now)
        return Request(cast(Kind, kind), _period(text, span, now) if kind == "report" else span)
    said = " ".join(_clauses(text))
    has_begun = span and span.start < now.timestamp()
    looks_back = hints.BEHIND.search(said) or (has_begun and hints.THE_OTHERS.search(said))
    if (
        looks_back
        and hints.OPEN_QUESTION.search(said)
        and not hints.names_a_subject(whole, spare=0)
    ):
        return Request("recap", span)
    return None


def _period(text: str, span: Span | None, now: datetime) -> Span | None:
    """Of a report."""
    lengths = (length for word, length in _PERIODS.items() if regex.search(word, text))
    length = next(lengths, None)
    return span or (past(int(now.timestamp()), length) if length else None)


def _plans(text: str, now: datetime) -> Request:
    span, _ = read_span(text, now, ahead=True)
    # 上周约了什么 tells when the plans were made, not when they are for.
    if span and span.end <= now.timestamp() and _WERE_MADE.search(text):
        span = None
    return Request("plans", span, only_birthdays=bool(phrases.BIRTHDAYS.search(text)))


def _read_plans(text: str, now: datetime) -> Request | None:
    span, rest = read_span(text, now, ahead=True)
    clauses, moment = _clauses(rest), now.timestamp()
    to_come = span and span.start > moment
    if _is_asked(phrases.SIGNS["plans"], clauses) or (
        to_come and _is_asked(phrases.SIGNS_AHEAD, clauses)
    ):
        return _plans(text, now)
    return None


def _clauses(text: str) -> list[str]:
    parts = _BREAK.split(_APOSTROPHES.sub(" ", text))
    return [" ".join(part.split()) for part in parts if part.strip()]


def _is_asked(sign: regex.Pattern[str], clauses: list[str]) -> bool:
    """Whether some clause holds the sign, and names no subject besides."""
    for clause in filter(sign.search, clauses):
        rest = _without_sign(sign, clause)
        for other in (*phrases.SIGNS.values(), phrases.SIGNS_IN_CHAT):
            rest = _without_sign(other, rest)
        subject = "".join(phrases.subject_of(rest))
        # One stray character is no subject.
        if len(subject) <= 1 and not phrases.OTHER_SUBJECT.search(rest):
            return True
    return False


def _without_sign(sign: regex.Pattern[str], text: str) -> str:
    return sign.sub(lambda found: f" {found.groupdict().get('gap') or ''} ", text)


def _counted_word(clauses: list[str]) -> str | None:
    """Empty where nothing but a member's name is left of it."""
    for clause in clauses:
        for pattern in phrases.MENTIONS:
            if found := pattern.search(clause):
                before = found.groupdict().get("before") or ""
                if phrases.ELSEWHERE.search(before or clause):
                    return None
                word, other = phrases.bare_word(found["word"]), phrases.bare_word(before)
                if word and phrases.subject_of(other):  # 鲁迅说过几次这话
                    return None
                word = (word or other).strip('“”"「」『』')
                return word if len(word) <= LONGEST_WORD else None
    return None


def _link_words(clauses: list[str]) -> str:
    """What is said of the thing that was shared."""
    text = " ".join(clause for clause in clauses if phrases.SHARED.search(clause))
    kinds = regex.findall("pdf|ppt", text)
    text = regex.sub(
        r"分享|推荐|上传|汇总|[传转贴甩丢扔找翻张篇叫新]|\b(?:shared?|dropped|uploaded|linked|pasted|find|dig|resend)\b",
        " ",
        phrases.SHARED.sub(" ", text),
    )
    return " ".join([*regex.findall(r"\w+", phrases.without_empty_words(text)), *kinds])
