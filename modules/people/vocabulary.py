"""The fixed words for standing with a person. Only these follow someone from chat to chat."""

import re
from collections.abc import Iterable

from ..core.language import Words
from ..core.text.terms import simplified

RELATIONSHIPS = {
    "stranger": "陌生人", "acquaintance": "熟人", "friend": "朋友", "close friend": "挚友",
    "partner": "搭档", "mentor": "师长", "student": "学生", "family": "家人",
    "sweetheart": "恋人", "rival": "冤家", "hostile": "敌对",
}  # fmt: skip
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
_OTHER_NAMES = {"死党": "close friend", "好友": "friend", "师生": "student", "陌生": "stranger"}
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
    return _key(RELATIONSHIPS, _OTHER_NAMES.get(str(word), word))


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
