"""Words that say nothing about a topic. They are indexed, but not searched for."""

import regex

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
_PHRASES = regex.compile(
    "为什么|什么时候|怎么样|是不是|有没有|还记得|记不记得|记得|什么|怎么|多少|哪里|哪儿|哪个|哪些|来着"
    "|之前|以前|上次|大家|我们|你们|他们|咱们|群里|有人|觉得|知道|告诉|请问|一下|这个|那个|可以"
    "|提到|提过|讨论|聊天|发生|事情|话题|内容|总结|回顾|谢谢|收到|现在|已经|然后|就是|还是"
)


def topic_terms(text: str) -> list[str]:
    """The terms of a text that are worth searching for."""
    found: list[str] = []
    for run, word in words(text):
        if word and word not in ENGLISH:
            found.append(stem(word))
        for part in _PHRASES.split(run):
            found += [piece for piece in pieces(part) if not CHARACTERS.issuperset(piece)]
    return [term for term in dict.fromkeys(found) if term]


def similarity(a: str, b: str) -> float:
    """The share of terms that two texts have in common, from 0 to 1."""
    first, second = set(terms(a)), set(terms(b))
    return 2 * len(first & second) / (len(first) + len(second) or 1)
