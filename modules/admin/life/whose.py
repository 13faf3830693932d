"""Of whom a clause speaks: neither 我姐一个月挣两万 nor 我想月入十万 tells the speaker's pay.

Patterns stay strings here, so that each is compiled when it is first used.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import regex

from ...core.text import media, nicknames, relatives
from ...core.text.stopwords import ENGLISH
from ...core.text.terms import simplified
from ...memory.matter import MOST_CHARACTERS, Matter

# A subject is one of these, or the usual word for a relative.
SELF, SOMEONE_ELSE, NOBODY = "self", "someone else", "nobody"
_AS_BEFORE = "he or she"  # until it is known whom that stands for
SHORT_WORD = 3  # Chinese characters; a name is no longer
LONGEST_LEAD = 40  # characters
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
_CLAUSE = r"(?:[^，,。.!！?？;；\n]|(?<=\d),(?=\d)|\.(?=\w)){1,150}[?？]?"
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
# After one of these, a thing is wished for, heard of, or somebody else's.
_ONLY_SPOKEN_OF = (
    r"(?i)想|希望|梦|目标|怕|担心|以为|认为|觉得|劝|支持|反对|喜欢|讨厌|研究|关[于注心]|容易|可以|差点|避免|防"
    r"|[看听聊讲说写捐玩追陪帮给把会该]|(?:[人员师者们]|公司)[也都又就才还]?$|的\w{0,2}$"
    r"|\b(?:want|hop|dream|aim|afraid|fear|worr|think|read|watch|donat|research|stud|support|help|avoid)"
    r"|\b(?:about|almost|should|can|will|might|against|for)\b"
)
_HAS_HAPPENED = r"[了过到被]|\d[k千万]|[千万斤岁]"
# All that may stand between a subject and what is told of it: times, adverbs and light verbs.
_LEAD = (
    r"(?i)其实|已经|曾经|一直|最近|现在|目前|[之以]前|后来|当时|小时候|从小|终于|居然|竟然|好像|可能|确实|真的|偷偷|突然"
    r"|大概|差不多|平时|经常|每天|[早晚]上|[上中下]午|[暑寒]假|星期|小时|开始|正在|不过|但是|而且|因为|所以|然后|结果"
    r"|说实话|严重|[轻重]度|慢性|[去在]医院|自己|本人|去年|可是|总共|一共|正式|不小心"
    r"|[\d一二两三四五六七八九十几半多个年月日天周号上下今昨前明这每初底都就才也还又刚只快没不是有在得了过的做去被吃家们俩唉哎啊嗯哈]"
    r"|'(?:m|s|ve|re)\b|\b(?:am|is|are|was|were|be|been|ha(?:ve|s|d|ving)|g[eo]t(?:ting)?|an?|and|but|so"
    r"|just|still|also|already|only|now|not|never|on|in|about|last|this|year|month|week|today|yesterday"
    r"|(?:actual|real|final|recent|current|official|honest)ly|tak(?:e|es|en|ing)|started|severe|chronic"
    r"|suffers? from|going through)\b|\W"
)
# A lead may end with one of these, as 上周跟女朋友 does.
_CIRCUMSTANCE = r"(?:[跟和与被]\w{1,8}|因为\w{1,15}|在\w{1,5}里|[瞒背]着\w{1,6})$"
_GOES_ON_AS_NEWS = (
    r"$|\W|[了过到啦啊呀中后又都刚才快犯\d一二两三四五六七八九十几半]|终于|已经|好[多几]"
)
_AFFECTS_ME = r"(?i)(?:[把给]|\p{Han}了|医生说)?我|my |(?:\w+ ){1,3}me\b"


@dataclass(frozen=True)
class _Mention:
    who: str
    start: int
    end: int


@dataclass(frozen=True)
class Clause:
    text: str
    mentions: list[_Mention]  # of the people who may be its subject, in order
    implied: str  # its subject, until it mentions one

    @property
    def subjects(self) -> list[str]:
        return [mention.who for mention in self.mentions] or [self.implied]

    def tells(self, telling: regex.Pattern[str], owner: str, *, is_memory: bool) -> bool:
        """Whether the pattern is the very thing that it says of `owner`."""
        return any(
            self._subject_of(found) == owner and self._is_predicate(found, is_memory=is_memory)
            for found in telling.finditer(self.text, overlapped=True)
        )

    def _subject_of(self, found: regex.Match[str]) -> str:
        if self._affects_me(found):
            return SELF
        earlier = self._before(found)
        return earlier[-1].who if earlier else self.implied

    def _is_predicate(self, found: regex.Match[str], *, is_memory: bool) -> bool:
        if self._affects_me(found):
            return True
        earlier = self._before(found)
        lead = self.text[earlier[-1].end if earlier else 0 : found.start()]
        if len(lead) > LONGEST_LEAD:
            return False
        left = _compiled(_LEAD).sub("", _compiled(_CIRCUMSTANCE).sub("", lead))
        if not left:
            has_subject = bool(earlier) and not lead.endswith("是")  # not 我是离婚律师
            return has_subject or not _is_only_a_topic(found)
        if _compiled(_ONLY_SPOKEN_OF).search(lead) or _is_only_a_topic(found):
            return False
        return is_memory or _follows_a_story(left, found)  # a memory's subject is known

    def _before(self, found: regex.Match[str]) -> list[_Mention]:
        return [mention for mention in self.mentions if mention.end <= found.start()]

    def _affects_me(self, found: regex.Match[str]) -> bool:
        """As 把我甩了 does, whoever its subject is."""
        return self.implied != NOBODY and bool(_compiled(_AFFECTS_ME).match(found[0]))


def relative_asked_about(request: str) -> tuple[str, str]:
    """As 妈 for 我妈的病, with the rest of the request. SELF if it opens with no relative."""
    request = request.strip()
    if not relatives.opens_with_relative(request):
        return SELF, request
    word = relatives.relative_in(request)
    return _usual(word), request.partition(word)[2]


def plain(text: str) -> str:
    """The speaker's own words, as patterns expect them."""
    return simplified(media.own_words(text[:MOST_CHARACTERS])).replace("’", "'")


def clauses(text: str, names: Mapping[str, str], *, after: str = "") -> list[Clause]:
    """`names` gives the subject that each member's name is. `after` is the line just before.

    A clause with no subject goes on from the one before it. A line may do so or not, so one that
    follows talk of somebody else is about nobody.
    """
    subject = SELF
    if after and any(one.subjects[0] not in (SELF, NOBODY) for one in clauses(after, names)[-1:]):
        subject = NOBODY
    found = []
    for part in _compiled(_CLAUSE).findall(_compiled(_SWEARING).sub(" ", plain(text))):
        mentions = _mentions(part, names, subject)
        asks = _compiled(_ASKS).search(part)
        is_general = not mentions and (asks or _compiled(_HEARSAY).search(part))
        if is_general or _compiled(_SUPPOSES).search(part):
            found.append(Clause(part, [], NOBODY))
        else:
            found.append(Clause(part, mentions, subject))
        if not asks:
            subject = found[-1].subjects[0]
    return found


def is_of_someone_else(text: str, matter: Matter) -> bool:
    """Whether every clause that touches a matter has another subject: 小王一个月挣八千."""
    touching = [one for one in clauses(text, {}) if matter.is_touched_by(one.text)]
    return bool(touching) and all(set(one.subjects) == {SOMEONE_ELSE} for one in touching)


def _mentions(clause: str, names: Mapping[str, str], before: str) -> list[_Mention]:
    """Where two overlap, as 我 and 我妈 do, the first and longest counts."""
    candidates = [*_relatives(clause), *_names(clause, names)]
    for pattern, who in ((_ME, SELF), (_OTHER_PEOPLE, SOMEONE_ELSE), (_HE_OR_SHE, _AS_BEFORE)):
        candidates += [
            _Mention(who, *found.span()) for found in _compiled(pattern).finditer(clause)
        ]
    mentions, reached = [], 0
    for one in sorted(candidates, key=lambda one: (one.start, -one.end)):
        if one.start < reached:
            continue
        reached = one.end
        who = one.who
        if who == _AS_BEFORE:
            who = SOMEONE_ELSE if before in (SELF, NOBODY) else before
        if who == SELF or not _compiled(_TAKES_PART).search(clause[: one.start]):
            mentions.append(_Mention(who, one.start, one.end))
            before = before if who == SELF else who
    return mentions


def _relatives(clause: str) -> Iterator[_Mention]:
    """Somebody else's, as in 你妈 and 我同事的妈妈, is someone else."""
    end = 0
    while word := relatives.relative_in(clause[end:]):
        start = clause.index(word, end)
        ahead = clause[:start]
        follows_one = end > 0 and clause[end:start] in ("", "的", "'s ")
        end = start + len(word)
        if owner := _compiled(_ANOTHERS).search(ahead):
            yield _Mention(SOMEONE_ELSE, owner.start(), end)
        elif owner := _compiled(_MY).search(ahead):
            yield _Mention(_usual(word), owner.start(), end)
        else:
            yield _Mention(SOMEONE_ELSE if follows_one else _usual(word), start, end)


def _names(clause: str, members: Mapping[str, str]) -> Iterator[_Mention]:
    """Members' names, and an outsider's like 小王 if it opens the clause."""
    for name, who in members.items():
        if (start := clause.find(name)) >= 0:
            yield _Mention(who, start, start + len(name))
    if nicknames.is_unmistakable(clause[:2]):
        yield _Mention(SOMEONE_ELSE, 0, 2)


def _follows_a_story(lead: str, found: regex.Match[str]) -> bool:
    """As in 异地两年最后还是分手了. A short lead may be its subject, as in 汪峰离婚了."""
    if lead.isascii() or len(lead) <= SHORT_WORD:
        return False
    return bool(_compiled(_HAS_HAPPENED).search(found.string, found.start(), found.end() + 1))


def _is_only_a_topic(found: regex.Match[str]) -> bool:
    """A bare word as in 房贷利率, 癌症太可怕了 and "divorce rates", and not as in 失业三个月了."""
    word, following = found[0], found.string[found.end() :]
    if word.isascii():
        next_word = regex.match(r" ([a-z]+)", following)
        return " " not in word and next_word is not None and next_word[1] not in ENGLISH
    return len(word) <= SHORT_WORD and not _compiled(_GOES_ON_AS_NEWS).match(following)


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    """regex has a cache of its own, but looking in it takes longer than most of these matches."""
    return regex.compile(pattern)


def _usual(word: str) -> str:
    return _USUAL.get(word.lower(), word.lower())
