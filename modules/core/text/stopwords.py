"""Words that say nothing about a topic. They are indexed, but not searched for."""

import re
from itertools import filterfalse

import regex

from .media import without_blanks
from .terms import pieces, stem, terms, words

ENGLISH = frozenset(
    """
    a about after again all also am an and any anyone anything are as at be because been before
    being both but by can could d did didn do does doesn doing don for from get got had has have
    having he her here hers him his how i if in into is isn it its just ll m me might more most much
    my no not now of off on once only or other our out over own re s she should so some someone
    something such t than that the their them then there these they this those through to too up us
    ve very was wasn we were what when where which while who whom whose why will with would you your
    say said says tell told talk talked talking mention mentioned discuss discussed remember recall
    happen happened chat chatted everyone anybody guys please know think really
    kind kinds type types sort thing things ever likely according regarding during whether
    though although whatever gonna gotta wanna kinda omg ugh yay brb btw idk imo nah yup yo huh aw
    hi hello hey ok okay yes yeah yep nope lol lmao haha hahaha hehe wow oh hmm thanks thank bye
    """.split()  # noqa: SIM905
)
# Characters that are grammar on their own, yet may be half of a word.
CHARACTERS = frozenset(
    "的了着过是在有和与或也都就还又才很太挺真不没别要会能可把被给让对从到向为以于而且但这那哪个些"
    "我你您他她它们谁啥吗呢吧啊呀哦噢嗯哈呵嘿啦嘛呗么什怎样一来去说聊好得地"
    "のはがをにへとでもかねよなだすまたしてっいるんれ"
)
# Whole words about asking and telling; a run is cut where one stands.
_PHRASES = re.compile(
    "为什么|什么时候|怎么样|是不是|有没有|还记得|记不记得|记得|什么|怎么|多少|哪里|哪儿|哪个|哪些|来着"
    "|之前|以前|上次|大家|我们|你们|他们|咱们|群里|有人|觉得|知道|告诉|请问|一下|这个|那个|可以"
    "|提到|提过|讨论|聊天|发生|事情|话题|内容|总结|回顾|谢谢|收到|现在|已经|然后|就是|还是"
    "|怎样|如何|为啥|到底|一般|应该|可能|因为|所以|如果|但是|不过|其实|自己|时候|关于|好像|感觉"
)
_LAUGHTER = regex.compile(r"a?(?:h+[aeio]+){2,}h*|l+o+l+|h{2,}|w{3,}|6{3,}|23{2,}")
# Everyday words: they help to rank lines, but are no reason to bring up the past.
EVERYDAY = frozenset(
    terms(
        """
        morning afternoon evening night day week weekend today tonight tomorrow yesterday time
        moment minute second hour later soon early late always never sometimes still yet already
        good great nice fine cool awesome amazing wonderful perfect lovely cute sweet pretty funny
        fun interesting bad terrible awful weird crazy stupid silly right wrong true sure best better
        happy glad sad angry tired sleepy hungry bored boring busy hot cold sorry welcome cheers
        congrats luck love like hate want need hope wish feel mean guess agree believe wonder mind
        go come make take give keep let put see look hear try use help wait stop start leave ask
        eat sleep bed work home back done way well maybe actually exactly totally quite lot little bit
        one two first last next new big nothing everything nobody people man dude bro friend
        """
    )
) | frozenset(
    "早午晚夜安今明昨天日周末新年时间点分秒会儿刚快慢先后再次常直正"
    "棒赞牛强厉害妙绝美帅酷爱笑哭惨烦累困饿饱忙闲冷热难开心高兴乐愉无语聊错行假确实"
    "谢歉抱拜见迎喜欢恭辛苦加油想看听做干搞弄吃喝睡觉醒起走回出上下进等帮用找问讲叫玩试"
    "人家伙事东西话大小多少点些两二三几里面头死啦哇耶哎唉呜嘻喂咯喽哟额呃咋嗨"
)


def topic_words(text: str) -> list[tuple[str, str]]:
    """As `words`, less those about asking and telling."""
    return [
        (part, word)
        for run, word in words(without_blanks(text) if "[" in text else text)
        if run or not (word in ENGLISH or _LAUGHTER.fullmatch(word))
        for part in _PHRASES.split(run)
    ]


def topic_terms(text: str) -> list[str]:
    """The terms of a text that are worth searching for."""
    found: list[str] = []
    for run, word in topic_words(text):
        found += [stem(word)] if word else filterfalse(CHARACTERS.issuperset, pieces(run))
    return list(filter(None, dict.fromkeys(found)))


def similarity(a: str, b: str) -> float:
    """The share of terms that two texts have in common, from 0 to 1."""
    first, second = set(terms(a)), set(terms(b))
    return 2 * len(first & second) / (len(first) + len(second) or 1)
