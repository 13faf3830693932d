"""Words for the people and pets in someone's life, whose affairs are not that person's own."""

import regex

from .stopwords import topic_terms
from .terms import simplified

_ZH = (
    r"(?:前任?)?[男女](?:朋友|友|票)|前任|前[夫妻]|对象|老[公婆伴]|丈夫|妻子|媳妇|爱人|太太|先生|未婚[夫妻]"
    r"|爸妈|父母|家里?人|[父母]亲|老[爸妈爹娘]|爸爸?|妈妈?|爹|岳[父母]|丈母娘|老丈人|公公|婆婆"
    r"|爷爷|奶奶|外[公婆]|姥[姥爷]|祖[父母]|[姐妹]夫|弟[妹媳]|嫂子|[表堂亲]?(?:哥哥?|姐姐?|弟弟?|妹妹?)"
    r"|[大二三小]?(?:舅[舅妈]?|姑[姑妈父]?|姨[妈父]?|叔叔?|伯[伯父母]|婶婶?)|阿姨|亲戚"
    r"|儿子|女儿|闺女|孩子|小孩|娃|宝宝|孙[子女]|侄[子女]|外[甥孙]女?|女婿|儿媳"
    r"|[室舍队网好]友|朋友|闺蜜|发小|同[学事桌]|邻居|老板|领导|上司|导师|老师|师[傅父兄姐弟妹]|学[长姐弟妹生]"
    r"|房东|客户|猫咪?|狗[狗子]?"
)
_EN = (
    r"(?:step|grand|ex-)?(?:mother|mom|mum|ma|father|dad|pa|parent|son|daughter|child(?:ren)?|kid"
    r"|brother|sister|wife|husband|girlfriend|boyfriend)s?(?:-in-law)?|(?:aunt|uncle|cousin|niece"
    r"|nephew|partner|spouse|fianc[eé]e?|baby|ex|friend|roommate|flatmate|colleague|coworker|boss"
    r"|classmate|neighbou?r|teacher|landlord|cat|dog)s?"
)
_WORD = rf"(?P<word>{_ZH}|\b(?:{_EN})\b)"
_MINE = r"(?:[我俺咱]们?(?:的|家的?)?|\b(?:my|our|his|her|their) (?:little |big |best |older |younger )?)"
_ANYWHERE = regex.compile(_WORD, regex.I)
_ALONE = regex.compile(rf"{_MINE}?{_WORD}", regex.I)
_CLAUSES = regex.compile(r"[，,。.!！?？;；\n]|(?<=\p{Han}) ")
_OPENS_CLAUSE = regex.compile(
    rf"\s*(?:[今昨前]天|最近|其实|不过|但是?|因为|而且|(?:but|and|so|also|btw|well) )*{_MINE}{_WORD}",
    regex.I,
)
_GOES_ON = regex.compile(r"\s*(?:[他她它]|(?:and |but )?s?he\b)", regex.I)
# With these, the clause is about the speaker as well: 我妈说我过敏, "my sister recommended yoga".
_TURNS_BACK = regex.compile(
    r"[我俺咱让给送叫催逼教带]|推荐|建议|\b(?:i|me|my|we|us|our|recommended|suggested|gave)\b",
    regex.I,
)
_SHORT_FORMS = "爸妈哥姐弟妹舅姑叔婶"
LEAST_SHARE = 0.6  # of a statement's terms, for a clause to be where it came from


def is_relative(word: str) -> bool:
    """As 妈妈, 我姐 or "my roommate"."""
    return bool(_ALONE.fullmatch(simplified(word.strip())))


def relative_in(text: str) -> str:
    """The first that a text speaks of, or ''."""
    found = _ANYWHERE.search(simplified(text))
    return found["word"] if found else ""


def opens_with_relative(text: str) -> bool:
    return bool(_ALONE.match(simplified(text)))


def said_of(relative: str, text: str) -> str:
    """A statement with the relative as its subject."""
    found = _ALONE.fullmatch(simplified(relative.strip()))
    word = found["word"] if found else relative
    if word.isascii():
        return f"{word} {text}"
    return (word * 2 if word in _SHORT_FORMS else word) + text


def left_out(text: str, line: str) -> str:
    """The relative of whom a line says what `text` says of nobody; '' if there is none."""
    wanted = set(topic_terms(text))
    if not wanted or relative_in(text):
        return ""
    relative, best, most = "", "", 0
    for clause in _CLAUSES.split(simplified(line)):
        if opening := _OPENS_CLAUSE.match(clause):
            relative, clause = opening["word"], clause[opening.end() :]
        elif clause.strip() and not _GOES_ON.match(clause):
            relative = ""
        if _TURNS_BACK.search(clause):
            relative = ""
        shared = len(wanted.intersection(topic_terms(clause)))
        if shared > most or (shared == most and not relative):
            best, most = relative, shared
    return best if most >= LEAST_SHARE * len(wanted) else ""
