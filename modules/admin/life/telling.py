"""Whether a clause tells a thing of someone, or only has it in it, as 我想月入十万 has a wage.

A clause is read as a subject, a lead, and what is told: 我 / 上周跟女朋友 / 分手了.
"""

import regex

from ...core.text.stopwords import ENGLISH
from .whose import NOBODY, SELF, Clause, compiled

SHORT_WORD = 3  # Chinese characters; a name is no longer
LONGEST_LEAD = 40  # characters
# After one of these, a thing is wished for, heard of, or somebody else's.
_ONLY_SPOKEN_OF = (
    r"(?i)想|希望|梦|目标|怕|担心|以为|认为|觉得|劝|支持|反对|喜欢|讨厌|研究|关[于注心]|容易|可以|差点|避免|防"
    r"|[看听聊讲说写捐玩追陪帮给把会该]|(?:[人员师者们的]|公司)[也都又就才还]?$|^\w{2,3}的"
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


def tells(clause: Clause, telling: regex.Pattern[str], owner: str, *, is_memory: bool) -> bool:
    """Whether the pattern is the very thing that the clause says of `owner`."""
    return any(
        _told_of(clause, found, is_memory=is_memory) == owner
        for found in telling.finditer(clause.text, overlapped=True)
    )


def _told_of(clause: Clause, found: regex.Match[str], *, is_memory: bool) -> str:
    if clause.implied != NOBODY and compiled(_AFFECTS_ME).match(found[0]):
        return SELF  # as 把我甩了, whoever did it
    earlier = [mention for mention in clause.mentions if mention.end <= found.start()]
    subject = earlier[-1].who if earlier else clause.implied
    lead = clause.text[earlier[-1].end if earlier else 0 : found.start()]
    if len(lead) > LONGEST_LEAD:
        return NOBODY
    unknown = compiled(_LEAD).sub("", compiled(_CIRCUMSTANCE).sub("", lead))
    if not unknown:
        follows_subject = bool(earlier) and not lead.endswith("是")  # not 我是离婚律师
        return subject if follows_subject or not _is_only_a_topic(found) else NOBODY
    if compiled(_ONLY_SPOKEN_OF).search(lead) or _is_only_a_topic(found):
        return NOBODY
    # A memory's subject is known, so its lead cannot be another one.
    return subject if is_memory or _follows_a_story(unknown, found) else NOBODY


def _follows_a_story(lead: str, found: regex.Match[str]) -> bool:
    """As in 异地两年最后还是分手了. A short lead may be its subject, as in 汪峰离婚了."""
    if lead.isascii() or len(lead) <= SHORT_WORD:
        return False
    return bool(compiled(_HAS_HAPPENED).search(found.string, found.start(), found.end() + 1))


def _is_only_a_topic(found: regex.Match[str]) -> bool:
    """A bare word as in 房贷利率, 癌症太可怕了 and "divorce rates", and not as in 失业三个月了."""
    word, following = found[0], found.string[found.end() :]
    if word.isascii():
        next_word = regex.match(r" ([a-z]+)", following)
        return " " not in word and next_word is not None and next_word[1] not in ENGLISH
    return len(word) <= SHORT_WORD and not compiled(_GOES_ON_AS_NEWS).match(following)
