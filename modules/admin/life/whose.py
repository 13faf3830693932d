"""Of whom each clause speaks: 我姐一个月挣两万 does not tell the speaker's pay."""

from collections.abc import Iterable

import regex

from ...core.text import media, nicknames, relatives
from ...core.text.terms import simplified
from ...memory.matter import MOST_CHARACTERS

SELF, SOMEONE_ELSE = "", "?"
NEAR = 4  # words or characters after a subject, within which 我 is what its verb acts on
# Words for one and the same relative, each after the one that stands for them.
_SAME = """
    妈 妈妈 老妈 母亲 老娘 mother mom mum ma, 爸 爸爸 老爸 父亲 爹 老爹 father dad pa, 父母 爸妈 parent,
    老公 丈夫 先生 husband, 老婆 妻子 媳妇 太太 wife, 女儿 闺女 daughter, 儿子 son, 孩子 小孩 娃 宝宝 child children kid,
    哥 哥哥, 姐 姐姐, 弟 弟弟, 妹 妹妹, 外婆 姥姥, 外公 姥爷, 男朋友 男友 男票 boyfriend, 女朋友 女友 女票 girlfriend,
    老板 领导 上司 boss, 室友 舍友 roommate flatmate, 同事 colleague coworker, 猫 猫咪 cat, 狗 狗狗 狗子 dog
"""
_USUAL = {word: words[0] for words in map(str.split, _SAME.split(",")) for word in words}
_CLAUSE = regex.compile(r"(?:[^，,。.!！?？;；\n]|(?<=\d),(?=\d)|\.(?=\w))+[?？]?")
_ASKS = regex.compile(
    r"[?？]$|[吗么]\W*$|多少[钱啊呀]?\W*$|^\s*(?:how|what|do you|does)\b", regex.I
)
_WORD = regex.compile(r"\p{Han}|\w+")
_ME = regex.compile(r"[我俺咱]|\b(?:i|im|ive|me|my|we|our)\b", regex.I)
# After one of these, a relative takes part in the speaker's own affair: 跟女朋友分手了.
_TAKES_PART = regex.compile(
    r"(?:[跟和与同被给欠对向找陪瞒着嫌]|\b(?:with|to|from|owes?|told|on) )(?:我的?|my |his |her |an? )?$",
    regex.I,
)
_MY = regex.compile(r"(?:[我俺咱]们?(?:的|家的?)?|\b(?:my|our) )$", regex.I)
_GOES_ON = regex.compile(
    r"\s*(?:[他她]|其(?![实中他它次余])|(?:and |but )?(?:s?he|his|her)\b)", regex.I
)
# People whom relatives.py does not know, and what is only supposed.
_NOT_THE_SPEAKER = regex.compile(
    r"^\s*(?:我的?)?(?:[一那有]个)?(?:下属|上级|哥们|姐们|兄弟|对门|楼[上下])|如果|万一|假如|^\s*要是"
    r"|\b(?:if|would|could|wish|maybe|i['’]?d|your)\b",
    regex.I,
)
# Where there is no 我, these show that the speaker is not its subject.
_OTHERS = regex.compile(
    r"^\s*(?:你|[别有]人|人家)|您|[男女]主|主角|电影|剧里|新闻|网上|[听据]说|一般|平均|那[个位]?人"
    r"|^\s*(?:and |but |like )?(?:you|they|their|people|someone|its?|this|that|the|an?|there|all|every)\b",
    regex.I,
)
_OWNER = regex.compile(r"\s*(\p{Han}{2,3})的")


def relative_asked_about(request: str) -> tuple[str, str]:
    """As 妈 for 我妈的病, with the rest of the request. SELF if it opens with no relative."""
    request = request.strip()
    if not relatives.opens_with_relative(request):
        return SELF, request
    word = relatives.relative_in(request)
    return _usual(word), request.partition(word)[2]


def clauses(text: str) -> list[str]:
    """A question keeps its mark, and a number or an address its commas and dots."""
    return _CLAUSE.findall(simplified(media.own_words(text[:MOST_CHARACTERS])))


def clauses_about(owner: str, text: str, others: Iterable[str] = ()) -> list[str]:
    """Those that speak of the speaker, or of one relative. `others` are members' names."""
    found, current = [], SELF
    for clause in clauses(text):
        people = _spoken_of(clause, current, others)
        current = people[0]
        if owner in people:
            found.append(clause)
    return found


def _spoken_of(clause: str, before: str, others: Iterable[str]) -> list[str]:
    """Its subject comes first. A clause with none goes on from the one `before`."""
    if _NOT_THE_SPEAKER.search(clause):
        return [SOMEONE_ELSE]
    if word := relatives.relative_in(clause):
        ahead, _, behind = clause.partition(word)
        if not _TAKES_PART.search(ahead):
            is_mine_too = _ME.search(_MY.sub("", ahead)) or _has_me(behind)
            return [_usual(word), SELF] if is_mine_too else [_usual(word)]
    if _GOES_ON.match(clause):
        subject = before or SOMEONE_ELSE
        return [subject, SELF] if _has_me(clause) else [subject]
    if _ME.search(clause):
        return [SELF]
    if _opens_with_name(clause, others) or _OTHERS.search(clause) or _ASKS.search(clause):
        return [SOMEONE_ELSE]
    return [before]


def _opens_with_name(clause: str, members: Iterable[str]) -> bool:
    owner = _OWNER.match(clause)
    if owner and nicknames.is_unmistakable(owner[1]):
        return True
    return clause.strip(" @").startswith(tuple(members))


def _has_me(words: str) -> bool:
    """As in 老板给我涨到一万了, and not in 我妈陪我爸去看病."""
    me = _ME.search(words)
    if not me or len(_WORD.findall(words[: me.start()])) > NEAR:
        return False
    return not relatives.opens_with_relative(words[me.start() :])


def _usual(word: str) -> str:
    word = word.lower().removesuffix("s") if word.lower() != "boss" else "boss"
    return _USUAL.get(word, word)
