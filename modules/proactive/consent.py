"""Hearing someone ask, in plain speech, for check-ins or for an end to them."""

import regex

from ..core.text import media
from ..core.text.terms import simplified
from . import reading

_ME = r"我(?![们的妈爸爷奶姐哥弟妹家]|导师|老[师板婆公]|朋友|同[学事]|室友|对象|[男女]朋?友)"
_WRITE = (
    rf"(?:(?:找|联系|私聊|私信|问问?|关心(?:一下)?){_ME}"
    r"|(?:给我|跟我|和我)(?:发|说话|聊|打招呼)|发(?:消息|信息|私信))"
)
_WRITE_EN = (
    r"(?:check(?:ing)?[ -](?:in|up)(?: on| with)? me|check(?:ing)? on me"
    r"|(?:messag|text|dm|writ|ping|contact)\w* (?:to )?me first|reach(?:ing)? out to me|follow up with me)"
)
_DONT = r"(?:别|不要|不用|不必|不许|不准|不需要|不想|不希望|不喜欢|无需|停止|少)"
_NAME = r"(?:主动(?:问候|关心|消息|私聊)|回访|问候功能)"
_STOP = regex.compile(
    rf"{_DONT}(?!忘)[^\W不]{{0,5}}(?:主动\w{{0,3}}(?:{_WRITE}|发|问|找)|{_NAME})"
    rf"|{_DONT}(?:再|老是?|总是?|先|每天|天天)?来?(?:找我|联系我|私聊我|私信我|打扰我|烦我|来问我"
    r"|给我发(?:消息|信息|私信)|发(?:消息|信息|私信)给我)(?:[了啦吧啊呀哈哦]|好吗|行吗|好不好|行不行|谢谢|\W)*$"
    rf"|(?:关闭|关掉|取消|停掉)\w{{0,2}}{_NAME}|{_NAME}\w?(?:关|停|取消)|我不找你\w{{0,3}}别"
    rf"|\b(?:stop|quit|don'?t|do not|never|no need to|rather you didn'?t)(?! forget| hesitate| mind)"
    rf"(?: \w+){{0,3}} (?:{_WRITE_EN}|check(?:ing)?[ -]in\b(?! (?:at|to|the)))"
    r"|\b(?:stop|don'?t|do not) (?:messag|text|dm|writ|contact)\w* (?:to )?me(?:$| unless| any ?more| again)"
    r"|\b(?:no more|stop|turn off|disable|don'?t want)(?: the| your| any)? check[ -]?ins\b"
)
_START = regex.compile(
    rf"(?:可以|可不可以|能不能|能|希望你|想让你|想要你|请|记得|要|欢迎|允许你|以后|多|别忘了)\w{{0,5}}主动\w{{0,3}}{_WRITE}"
    rf"|^你?主动\w{{0,3}}{_WRITE}\w{{0,6}}(?:吧|嘛|好不好|好吗)"
    r"|(?:记得|别忘了|到时候|[考面做]完|完了|结束[了后])\w{0,4}"
    rf"(?:问问?|来找|关心(?:一下)?){_ME}(?!什么|啥|了)"
    r"|(?:可以|能不能|希望你)先(?:来找我|给我发(?:消息|信息))"
    rf"|(?:开启|打开)\w{{0,2}}{_NAME}"
    rf"|(?:^|\b(?:please|(?:can|could|would|will) you|you (?:can|may|should)"
    rf"|feel free to|(?:like|want|love) you to|remember to|forget to) )(?:\w+ )?{_WRITE_EN}"
    r"|\b(?:remember|forget) to ask me\b|(?:^|please )ask me (?:\w+ )?how (?:it|the \w+|my \w+) went\b"
    r"|\b(?:turn on|enable|i'?d like|i want)(?: the)? check[ -]?ins\b"
)
# Before a request, in its clause: it is someone else's doing, a complaint or a report.
_NOT_A_REQUEST = regex.compile(
    r"[他她]|别人|有人|没人|朋友|老板|老师|同事|对象|妈|爸|客户|hr|面试官|公司|我(?:[要会得]|应该|可以)主动|为什么|怎么|是不是|[\"“「]"
    r"|\b(?:he|she|they|him|her|them|nobody|why|said|told)\b"
)
_DENIED = regex.compile(r"(?<![可能好])不|没(?![事空])|\b(?:not|never|don'?t(?! forget))\b")
_CLAUSE_END = regex.compile(r"[,.!?;。…\n]")


def asked_for(message: str) -> bool | None:
    """True for a request to start, False for one to stop, None for anything else."""
    text = simplified(reading.plain(media.own_words(message))).replace("’", "'")
    clauses = [clause.strip() for clause in _CLAUSE_END.split(text)]
    if any(_request(_STOP, clause) for clause in clauses):
        return False
    for clause in clauses:
        if (found := _request(_START, clause)) and not _DENIED.search(clause[: found.end()]):
            return True
    return None


def _request(pattern: regex.Pattern[str], clause: str) -> regex.Match[str] | None:
    found = pattern.search(clause)
    return found if found and not _NOT_A_REQUEST.search(clause[: found.end()]) else None
