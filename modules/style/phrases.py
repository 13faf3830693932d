"""Finding a phrase in messages, and the rules for what may never be learned."""

import hashlib
from functools import lru_cache

import regex

from ..core.text.terms import fold

MAX_PHRASE, MAX_NOTE = 40, 120  # characters
_MARKUP = regex.compile(r"\[[^\[\]]{0,300}\]|https?://\S+")
_TOKEN = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]+|\d+|[^\s\p{P}\p{C}\p{M}]")
MOST_DIGITS = 6
_ONE_CHARACTER = regex.compile(r"\p{Han}")
_UNITS = "块元毛个只条张件次岁年月日号天点分秒米斤克度楼路页章集级人名万千"
_LEADS = "太真很好就要又都也才这那全直接是最超巨挺纯彻底得快必把波了啊哈我你他她们中"
_TRAILS = "了啦咯啊呀吧呢哦的得中死爆麻哈"
_GAP = regex.compile(r"\.{2,}|_{2,}")
# Mentions, links, media tags, phone or account numbers, and the digest's handles for people.
_PERSONAL = regex.compile(r"(?i)@\w|://|www\.|[\[\]]|\d{7}|(?<![a-z\d])u\d+(?![a-z\d])")
# A net under the model's judgement: only words that are abuse in any group.
_ABUSE = regex.compile(
    r"[傻煞沙骚装][逼比屄b]|脑[残瘫]|废物|低能|智障|弱智|白痴|贱[人货]|婊|畜[生牲]|杂种|蠢[货猪]|去死|滚蛋|死全家"
    r"|[操草艹日干]你|你妈|尼玛|死妈|妈[逼的]|狗东西|支那|黑鬼"
    r"|(?<![a-z])(?:sb|nmsl|[cw]nm[bd]?|tmd|stfu|kys|fuck\w*|bitch\w*|cunt|retard\w*|nigg\w+|fag\w*"
    r"|idiot|moron|asshole|whore|slut)(?![a-z])"
)


def spaced(text: str) -> str:
    """Words and unspaced characters between single spaces, so that `in` keeps to word bounds."""
    return f" {' '.join(_TOKEN.findall(_MARKUP.sub(' ', fold(text[:2000]))))} "


@lru_cache(maxsize=8192)
def parts_of(phrase: str) -> list[str]:
    """The fixed parts of a pattern such as 这也太…了吧, each spaced."""
    return [part for part in map(spaced, _GAP.split(fold(phrase))) if part.strip()]


def occurs(parts: list[str], spaced_text: str) -> bool:
    if len(parts) == 1 and parts[0] in spaced_text and (alone := _standing_alone(parts[0])):
        return bool(alone.search(spaced_text))
    at = 0
    for part in parts:
        if (at := spaced_text.find(part, at)) < 0:
            return False
        at += len(part) - 1
    return bool(parts)


@lru_cache(maxsize=8192)
def _standing_alone(part: str) -> regex.Pattern[str] | None:
    """For a number or one character, which is slang only by itself: not in 99块, 字典 or 寄快递."""
    term = part.strip()
    if term.isdigit():
        return regex.compile(rf" {term} (?![{_UNITS}] )")
    if not _ONE_CHARACTER.fullmatch(term):
        return None
    leads, trails = rf"(?<!\p{{Han}})|(?<=[{_LEADS}{term}])", rf"(?!\p{{Han}})|[{_TRAILS}{term}]"
    return regex.compile(rf"(?:{leads}) {term} (?:{trails})| {term} [了啦咯] (?!\p{{Han}})")


def can_be_a_term(letters: str) -> bool:
    """Short numbers and single characters can: 460, 寄."""
    if letters.isdigit():
        return len(letters) <= MOST_DIGITS
    return len(letters) > 1 or bool(_ONE_CHARACTER.fullmatch(letters))


@lru_cache(maxsize=8192)
def bare(phrase: str) -> str:
    """Without differences of case, width, spacing and punctuation."""
    return spaced(phrase).replace(" ", "")


def fingerprint(phrase: str) -> str:
    return hashlib.sha256(bare(phrase).encode()).hexdigest()[:16]


def is_personal(text: str) -> bool:
    return bool(_PERSONAL.search(text))


def is_abusive(phrase: str) -> bool:
    return bool(_ABUSE.search(fold(phrase)) or _ABUSE.search(bare(phrase)))
