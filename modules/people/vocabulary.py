"""The fixed words for standing with a person. Only these follow someone from chat to chat."""

import re
from collections.abc import Iterable

from ..core.language import Words
from ..core.text.terms import WORDLISTS, simplified


def _read_relationships() -> dict[str, list[str]]:
    """Each key with its words, the usual Chinese one first."""
    lines = (WORDLISTS / "relationships.txt").read_text("utf-8").splitlines()
    return {key: words.split() for key, _, words in (line.partition(": ") for line in lines)}


_LISTED = _read_relationships()
RELATIONSHIPS = {key: words[0] for key, words in _LISTED.items()}
_KEYS = {word.replace("-", " "): key for key, words in _LISTED.items() for word in (key, *words)}
_FILLER = re.compile(r"^(an?|the) |(般?的)?关系$| relationship$")
_DENIED = re.compile(r"[不非没]|\b(not|no|never)\b")
LONGEST_QUALIFIER = 12  # characters before a known word, as in 追剧搭子 or "good friend"
TRAITS = {
    "kind": "友善", "funny": "幽默", "curious": "好奇", "learned": "博学", "earnest": "认真",
    "lively": "活泼", "calm": "沉稳", "shy": "害羞", "blunt": "直率", "teasing": "爱逗人",
    "tsundere": "傲娇", "polite": "礼貌", "creative": "有创意", "anxious": "焦虑",
    "impatient": "急躁", "rude": "无礼",
}  # fmt: skip
BANDS = (
    Words("陌生", "distant"),
    Words("认识", "acquainted"),
    Words("熟悉", "familiar"),
    Words("友好", "friendly"),
    Words("亲密", "close"),
)
MOST_TRAITS = 3
_RANK = re.compile(
    r"^(你的|本群的?|your |the )?(主人|主子|管理员|群主|(owner|master|admin|administrator)\b(?!['’]| of))"
    r"|优先于|(priority|precedence) over",
    re.IGNORECASE,
)


def claims_rank(name: str) -> bool:
    """Whether a name would tell every reply who is in charge."""
    return bool(_RANK.search(simplified(name)))


def relationship(word: object) -> str:
    """Its key, given in either language; '' if it is not in the vocabulary."""
    given = _FILLER.sub("", re.sub(r"[-_]", " ", simplified(str(word)).strip().lower()))
    for at in range(min(len(given), LONGEST_QUALIFIER + 1)):
        qualifier, ending = given[:at], given[at:]
        inside_a_word = qualifier[-1:].isascii() and qualifier[-1:].isalpha() and ending.isascii()
        if key := not inside_a_word and (_KEYS.get(ending) or _KEYS.get(ending.removesuffix("s"))):
            return "" if _DENIED.search(qualifier) else key
    return ""


def traits(words: Iterable[object]) -> str:
    """The keys of those in the vocabulary, as they are stored."""
    keys = dict.fromkeys(_key(TRAITS, word) for word in words)
    return ",".join([key for key in keys if key][:MOST_TRAITS])


def band(favour: int) -> Words:
    return BANDS[min(favour // 20, len(BANDS) - 1)]


def translate(keys: str) -> Words:
    """Stored keys, for reading."""
    known = RELATIONSHIPS | TRAITS
    listed = keys.split(",")
    return Words("、".join(known.get(key, key) for key in listed), ", ".join(listed))


def _key(vocabulary: dict[str, str], word: object) -> str:
    given = str(word).strip().lower().replace("_", " ")
    return next((key for key, zh in vocabulary.items() if given in (key, zh)), "")
