"""The words by which a nickname or a group card is spoken: 研二-李思远 is 李思远, or 思远."""

from collections.abc import Container, Iterator
from functools import lru_cache

import regex

from .stopwords import CHARACTERS, ENGLISH, EVERYDAY, topic_terms
from .terms import simplified, stem, translation
from .topics import is_listed

LONGEST = 12  # characters, of a name without spaces

_SURNAME = (
    "(?:欧阳|司马|上官|诸葛|[王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔汤常温康施文牛樊葛邢"
    "安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙])"
)
_FULL_NAME = regex.compile(rf"{_SURNAME}(?P<given>\p{{Han}}{{1,2}})")
_FAMILIAR = regex.compile(r"[老小阿]\p{Han}")
_UNMISTAKABLE = regex.compile(rf"[老小阿]{_SURNAME}|{_SURNAME}(?:\p{{Han}}{{2}}|[哥姐总工叔姨])")
_ROLE = regex.compile(
    r"[研大高初博][一二三四五]|.*[级届班组部院系区楼栋]|群主|管理员?|班长|产品|运营|[前后]端|测试|开发|设计|市场|销售|财务|行政"
    r"|人事|客服|经理|总监|助理|实习生?|[学师][长姐兄弟妹]|老师|同学|老板|家长|妈妈|爸爸|团建|admin|mod|dev|qa|pm|hr"
)
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]"
_PIECES = regex.compile(rf"(?V1)({_UNSPACED}+)|([[\p{{L}}\p{{M}}]--{_UNSPACED}]+)")
_SEPARATORS = regex.compile(r"[-_|/·—~,，、()（）\[\]【】]")
_NARROW = translation({wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)})


def plain(text: str) -> str:
    """Without differences of case, width and script, and each character in its place."""
    return simplified(text.translate(_NARROW).replace("İ", "i").lower())


@lru_cache(maxsize=8192)
def spoken_forms(name: str) -> tuple[str, ...]:
    """Of several parts, those that look like a person's name; failing that, all but roles."""
    parts: list[str] = []
    for field in _SEPARATORS.split(plain(name)):
        pieces = _PIECES.findall(field)
        parts += [run for run, _ in pieces if 1 < len(run) <= LONGEST]
        parts += [word for _, word in pieces if len(word) > 1 and word not in ENGLISH][:1]
    if len(parts) > 1:
        parts = [part for part in parts if not _ROLE.fullmatch(part)]
        personal = [part for part in parts if _is_personal(part) and not is_everyday(part)]
        parts = personal + [part for part in parts if part.isascii()] if personal else parts
    full_names = filter(
        None, (_FULL_NAME.fullmatch(part) for part in parts if not is_everyday(part))
    )
    given = [found["given"] for found in full_names if len(found["given"]) > 1]
    return tuple(dict.fromkeys(parts + [one for one in given if not is_everyday(one)]))


@lru_cache(maxsize=8192)
def is_everyday(form: str) -> bool:
    """Whether people would say it without meaning anyone, like 火锅, 大家 or 今天吃什么."""
    if is_listed(form) or _ROLE.fullmatch(form) or not topic_terms(form):
        return True
    if form.isascii():
        return stem(form) in EVERYDAY
    if _FAMILIAR.fullmatch(form) or is_unmistakable(form):
        return False
    common_words = regex.sub(
        r"\p{Han}{2}", lambda pair: "" if is_listed(pair[0]) else pair[0], form
    )
    return all(character in CHARACTERS or character in EVERYDAY for character in common_words)


def is_unmistakable(form: str) -> bool:
    """Whether it can hardly be anything but a person, like 老周 or 李思远."""
    return bool(_UNMISTAKABLE.fullmatch(form)) and CHARACTERS.isdisjoint(form[-1])


def occurrences(
    text: str, forms: Container[str], starts: Container[str]
) -> Iterator[tuple[str, int]]:
    """The forms in a text, each with its position. `starts` has each form's first two characters."""
    for piece in _PIECES.finditer(plain(text)):
        if piece[2] and piece[2] in forms:
            yield piece[2], piece.start()
        run, at = piece[1] or "", 0
        while at < len(run) - 1:
            lengths = (
                range(min(LONGEST, len(run) - at), 1, -1) if run[at : at + 2] in starts else ()
            )
            if longest := next(
                (run[at : at + n] for n in lengths if run[at : at + n] in forms), ""
            ):
                yield longest, piece.start() + at
            at += len(longest) or 1


def _is_personal(part: str) -> bool:
    return bool(_FULL_NAME.fullmatch(part) or _FAMILIAR.fullmatch(part))
