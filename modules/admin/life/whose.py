"""Of whom a clause speaks: 我姐一个月挣两万 does not tell the speaker's pay.

Patterns stay strings here, so that each is compiled when it is first used.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import regex

from ...core.text import media, nicknames, relatives
from ...core.text.terms import simplified
from ...memory.matter import Matter

# A subject is one of these, or the usual word for a relative.
SELF, SOMEONE_ELSE, NOBODY = "self", "someone else", "nobody"
_AS_BEFORE = "he or she"  # until it is known whom that stands for
# Words for one and the same relative, each after the one that stands for them.
_SAME = """
    妈 妈妈 老妈 母亲 老娘 mother mom mum ma, 爸 爸爸 老爸 父亲 爹 老爹 father dad pa,
    父母 爸妈 parent parents, 老公 丈夫 先生 husband, 老婆 妻子 媳妇 太太 wife,
    女儿 闺女 daughter, 儿子 son, 孩子 小孩 娃 宝宝 child children kid kids,
    哥 哥哥, 姐 姐姐, 弟 弟弟, 妹 妹妹, 外婆 姥姥, 外公 姥爷,
    男朋友 男友 男票 boyfriend, 女朋友 女友 女票 girlfriend, 老板 领导 上司 boss,
    室友 舍友 roommate flatmate, 同事 colleague coworker, 猫 猫咪 cat, 狗 狗狗 狗子 dog
"""
_USUAL = {word: words[0] for words in map(str.split, _SAME.split(",")) for word in words}
# How far back a subject is looked for: clauses of the same line, and characters of the one before.
LOOK_BACK, LONGEST_CONTEXT = 8, 200
_UP_TO_A_STOP = r"(?:[^，,。.!！?？;；\n]|(?<=\d),(?=\d)|\.(?=\w)){1,150}"
_CLAUSE = (
    rf"(?:{_UP_TO_A_STOP}(?!\w)|{_UP_TO_A_STOP})[?？]?"  # a long one ends at a space, if it can
)
_ME = r"(?i)[我俺咱]们?|用户|\b(?:i|im|ive|me|my|we|our)\b"
_HE_OR_SHE = r"(?i)(?<![其吉])[他她它](?![们俩汀])|其(?![实中他它次余])|\bs?he\b|^\s*(?:his|her)\b"
_OTHER_PEOPLE = (
    r"(?i)[你您]|[他她][们俩]|^(?:[别有]人|人家)|[男女]主|主角|明星|下属|哥们|姐们|兄弟"
    r"|\b(?:you|your|they)\b|^\s*(?:their|people|someone)\b"
)
_MY = r"(?i)(?:[我俺咱]们?(?:的|家的?)?|\b(?:my|our) (?:little |big |best |older |younger )?)$"
_ANOTHERS = r"(?i)(?:[你您他她](?:的|家的?)?|\b(?:your|his|her|their) )$"
# After one of these, a person takes part in somebody else's affair: 跟女朋友分手了.
_TAKES_PART = (
    r"(?i)(?:[跟和与被给欠对向找瞒嫌替]|为了?|[瞒背]着|\b(?:with|to|from|owes?|told|on) (?:an? )?)$"
)
_SWEARING = r"(?<![我俺咱妈])[他你]?妈的"
_ASKS = r"(?i)[?？]$|[吗么]\W*$|多少[钱啊呀]?\W*$|^\s*(?:how|what|do you|does)\b"
_SUPPOSES = r"(?i)如果|万一|假如|(?<![主只重需])要是|\b(?:if|would|could|wish|i'?d)\b"
_HEARSAY = r"(?i)电影|剧里|新闻|网上[说都]|[听据]说|一般|平均|那[个位]?人|^\s*(?:this|that|the|there|every)\b"


@dataclass(frozen=True)
class Mention:
    who: str
    start: int
    end: int


@dataclass(frozen=True)
class Clause:
    text: str
    mentions: list[Mention]  # of the people who may be its subject, in order
    implied: str  # its subject, until it mentions one

    @property
    def subjects(self) -> list[str]:
        return [mention.who for mention in self.mentions] or [self.implied]

    @property
    def speaks_of_self(self) -> bool:
        """In so many words, and of nobody else."""
        return {mention.who for mention in self.mentions} == {SELF}


def relative_asked_about(request: str) -> tuple[str, str]:
    """As 妈 for 我妈的病, with the rest of the request. SELF if it opens with no relative."""
    request = request.strip()
    if not relatives.opens_with_relative(request):
        return SELF, request
    word = relatives.relative_in(request)
    return _usual(word), request.partition(word)[2]


def plain(text: str) -> str:
    """The speaker's own words, as patterns expect them."""
    return simplified(media.own_words(text)).replace("’", "'")


def clauses(
    text: str, names: Mapping[str, str], is_wanted: Callable[[str], object], *, after: str = ""
) -> list[Clause]:
    """Those that are wanted. `names` gives the subject that each member's name is.

    A clause with no subject goes on from the one before it. A line may go on from the line that
    it comes `after` or not, so one that follows talk of somebody else is about nobody.
    """
    subject = SELF
    earlier = clauses(plain(after)[-LONGEST_CONTEXT:], names, bool) if after else []
    if earlier and earlier[-1].subjects[0] not in (SELF, NOBODY):
        subject = NOBODY
    parts = compiled(_CLAUSE).findall(compiled(_SWEARING).sub(" ", plain(text)))
    wanted = {at for at, part in enumerate(parts) if is_wanted(part)}
    found = []
    for at in sorted({one for end in wanted for one in range(max(end - LOOK_BACK, 0), end + 1)}):
        clause = _clause(parts[at], names, subject)
        if at in wanted:
            found.append(clause)
        if not compiled(_ASKS).search(clause.text):
            subject = clause.subjects[0]
    return found


def is_of_someone_else(text: str, matter: Matter) -> bool:
    """Whether every clause that touches a matter has another subject: 小王一个月挣八千."""
    touching = clauses(text, {}, matter.is_touched_by)
    return bool(touching) and all(set(one.subjects) == {SOMEONE_ELSE} for one in touching)


def _clause(text: str, names: Mapping[str, str], subject: str) -> Clause:
    mentions = _mentions(text, names, subject)
    is_general = not mentions and (compiled(_ASKS).search(text) or compiled(_HEARSAY).search(text))
    if is_general or compiled(_SUPPOSES).search(text):
        return Clause(text, [], NOBODY)
    return Clause(text, mentions, subject)


def _mentions(clause: str, names: Mapping[str, str], before: str) -> list[Mention]:
    """Where two overlap, as 我 and 我妈 do, the first and longest counts."""
    candidates = [*_relatives(clause), *_names(clause, names)]
    for pattern, who in ((_ME, SELF), (_OTHER_PEOPLE, SOMEONE_ELSE), (_HE_OR_SHE, _AS_BEFORE)):
        candidates += [Mention(who, *found.span()) for found in compiled(pattern).finditer(clause)]
    mentions, reached = [], 0
    for one in sorted(candidates, key=lambda one: (one.start, -one.end)):
        if one.start < reached:
            continue
        reached = one.end
        who = one.who
        if who == _AS_BEFORE:
            who = SOMEONE_ELSE if before in (SELF, NOBODY) else before
        if who == SELF or not compiled(_TAKES_PART).search(clause[: one.start]):
            mentions.append(Mention(who, one.start, one.end))
            before = before if who == SELF else who
    return mentions


def _relatives(clause: str) -> Iterator[Mention]:
    """Somebody else's, as in 你妈 and 我同事的妈妈, is someone else."""
    end = 0
    while word := relatives.relative_in(clause[end:]):
        start = clause.index(word, end)
        ahead = clause[:start]
        follows_one = end > 0 and clause[end:start] in ("", "的", "'s ")
        end = start + len(word)
        if owner := compiled(_ANOTHERS).search(ahead):
            yield Mention(SOMEONE_ELSE, owner.start(), end)
        elif owner := compiled(_MY).search(ahead):
            yield Mention(_usual(word), owner.start(), end)
        else:
            yield Mention(SOMEONE_ELSE if follows_one else _usual(word), start, end)


def _names(clause: str, members: Mapping[str, str]) -> Iterator[Mention]:
    """Members' names, and an outsider's like 小王 if it opens the clause."""
    for name, who in members.items():
        if (start := clause.find(name)) >= 0:
            yield Mention(who, start, start + len(name))
    if nicknames.is_unmistakable(clause[:2]):
        yield Mention(SOMEONE_ELSE, 0, 2)


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """regex has a cache of its own, but looking in it takes longer than most of these matches."""
    return regex.compile(pattern)


def _usual(word: str) -> str:
    return _USUAL.get(word.lower(), word.lower())
