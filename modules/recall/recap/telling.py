"""The words by which a line tells something, as against reacting or passing the time."""

import regex

from ...core.text.stopwords import CHARACTERS, EVERYDAY, topic_words
from ...core.text.terms import stem

READ_CHARACTERS = 160  # of one line
_ADDRESS = regex.compile(r"https?://\S+|@\S+")
# Stickers and faces are reactions, whatever they are called.
_REACTION = regex.compile(r"\[(?:表情|戳一戳|图片)[^\[\]]*\]|\[[^\[\]:]{1,6}\]")
# Slang, and talk about the talking itself.
_CHATTER = regex.compile(
    "好家伙|绷不住|蚌埠住|离谱|冒个?泡|潜水|围观|路过|打卡|吃瓜|摸鱼|膜拜|大佬|羡慕|救命|卧槽|我靠|牛逼|厉害|不愧|道理"
    "|原来|如此|真实|理解|毛病|芜湖|细说|至于|问题不大|一定|手滑|尊嘟|假嘟|有一说一|表情包|前排|沙发|板凳|破防|无语|确实"
    "|虽然|反正|居然|竟然|简直|果然|突然|结果|完全|一直|一样|一会儿?|继续|办法|没法|假装|默默|沉默|精神状态|脑子|同意|赞成"
    "|支持|明白|了解|没事|消息|水群|本群|爬楼|晚安|早安|午安|哈喽|你好|感谢|多谢|不客气|没关系|对不起|不好意思|差不多|无所谓"
)
_CHATTER_EN = frozenset(
    map(
        stem,
        """
        lmfao rofl bruh bro dude same mood based cringe rip oof yikes meh welp gg wp ikr ngl tbh fr
        smh wtf wth damn shit fuck literally honestly basically definitely probably anyway indeed
        lurk lurking thx ty np pls plz kk nvm gn gm afk awsl orz qwq emm emmm im ive dont cant
        thats didnt doesnt isnt won haven u ur y ah ahh eh um uh ooh heh hm alright xd
        """.split(),  # noqa: SIM905
    )
)
_PLAIN = CHARACTERS | EVERYDAY | frozenset("懂啧呃俺咱嘞哒该算得像么之其此已")


def telling_terms(text: str) -> dict[str, float]:
    """Each with its worth: a word's is 1, and that of a pair of characters up to a half."""
    text = _CHATTER.sub(" ", _REACTION.sub(" ", _ADDRESS.sub(" ", text[:READ_CHARACTERS])))
    found: dict[str, float] = {}
    for run, word in topic_words(text):
        if word.isdecimal():
            found[word] = 0.4
        elif len(word) > 1 and (term := stem(word)) not in EVERYDAY and term not in _CHATTER_EN:
            found[term] = 1
        for at in range(len(run) - 1):
            first, second = run[at], run[at + 1]
            if first not in _PLAIN and second not in _PLAIN:
                found[first + second] = 0.5 if first != second else 0.1
            elif first not in _PLAIN or second not in _PLAIN:
                if first not in CHARACTERS and second not in CHARACTERS:
                    found[first + second] = 0.25
                else:
                    found.setdefault(second if first in _PLAIN else first, 0.1)
    return found
