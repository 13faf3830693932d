"""Finding a phrase in messages, and the rules for what may never be learned."""

import hashlib
from functools import lru_cache

import regex

from ..core.text.terms import fold

MAX_PHRASE, MAX_NOTE = 40, 120  # characters
_MARKUP = regex.compile(r"\[[^\[\]]{0,300}\]|https?://\S+")
_TOKEN = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]+|\d+|[^\s\p{P}\p{C}\p{M}]")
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
    at = 0
    for part in parts:
        if (at := spaced_text.find(part, at)) < 0:
            return False
        at += len(part) - 1
    return bool(parts)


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
