"""Short words for a provider's failure. Whether something is a failure is for the host to say."""

import re

from ..core.language import Words

_CAUSES = {
    r"\b40[123]\b|insufficient|authentication|api.?key|余额|欠费": Words(
        "模型账号好像出了问题，请管理员检查密钥和余额。",
        "The model's account has a problem. An admin should check its key and balance.",
    ),
    r"\b429\b|rate.?limit|too many requests|overloaded|限流|频繁": Words(
        "问得有点太快啦，过一会儿再试试吧。", "Too many requests just now. Try again in a moment."
    ),
    r"timeout|timed out|connect|\b50[234]\b|超时": Words(
        "暂时连不上模型，稍后再试试吧。", "I can't reach the model just now. Try again later."
    ),
    r"\b(400|413|422)\b|bad.?request|invalid.?request": Words(
        "这条消息我处理不了，换个说法试试？",
        "I couldn't handle that message. Try putting it another way?",
    ),
}
_OTHER = Words(
    "我这边出了点问题，稍后再试试吧。", "Something went wrong on my side. Try again later."
)
# For an admin who reads no English: the same causes, and those of Amber's own errors.
_DIAGNOSES = {
    "no answer within|took more than": "模型太久没有回答",
    "JSON|answer was empty|one vector for each": "模型的回答没法用",
    "no .*provider": "找不到设置里选的模型",
    **dict(
        zip(
            _CAUSES, ("密钥或余额有问题", "请求太频繁", "连不上模型", "模型拒绝了请求"), strict=True
        )
    ),
}


def diagnosis(error: str) -> str:
    """In Chinese, or empty where the cause is not a known one."""
    return next((zh for cause, zh in _DIAGNOSES.items() if re.search(cause, error, re.I)), "")


def friendly(error: str) -> Words:
    causes = (words for cause, words in _CAUSES.items() if re.search(cause, error, re.IGNORECASE))
    return next(causes, _OTHER)
