"""Telling that someone is having a hard time, and that another has answered them.

The texts are those of `reading.plain`. This only opens the gate: the decision has the last word.
"""

import regex

from ..core.text.terms import simplified

_FEELING = (
    r"难受|难过|伤心|痛苦|绝望|崩溃|委屈|孤独|孤单|无助"
    r"|焦虑|抑郁|压抑|迷茫|心累|心痛|心碎|害怕|失落|沮丧|郁闷|煎熬|心慌|心酸|自卑|憋屈|无力"
)
_SIGNS = regex.compile(
    # How they feel.
    rf"(?:好|很|太|真的?|特别|非常|超级?|有点|挺|这么|越来越|快要?|要|我)(?:{_FEELING})"
    rf"|(?:{_FEELING})(?:死|[得到]|了|啊|呀)|^\W*(?:{_FEELING})\W*$"
    r"|想哭|哭了(?:一|好|很|半)|一直在?哭|忍不住哭|(?:撑|扛|熬|坚持|活)不(?:住|下去)|喘不过气|\bemo了"
    r"|心(?:情|里)\w{0,3}(?:不好|差|糟|低落|堵|不是滋味)|压力(?:好|很|太|特别|巨)大|不开心|整[夜晚宿]\w{0,2}(?:睡不着|失眠)"
    r"|不想活|想死(?![你您])|想自杀|想消失|活着\w{0,3}(?:没|累)|没有?人(?:在乎|关心|爱|喜欢|懂)我"
    r"|(?:我|自己)(?:真的?|好|很|太|是不是|就是个?){1,3}(?:没用|失败|差劲|多余)"
    r"|心态\w?[崩炸]|我(?:真的)?[好太]累|(?:什么|啥)[都也]不想[做干]|白活了|(?:好|有点|很)慌|(?:好|很)担心"
    # What has befallen them.
    r"|被\w{1,3}(?:骂[了哭惨]|欺负|孤立|针对|排挤|骗了|甩了)|[跟和]我提?(?:分手|离婚)|没上岸|住院了|进了?icu"
    r"|被(?:公司|老板)?(?:裁(?![判剪])|辞退|开除|炒了|炒鱿鱼|优化了|甩了|绿了|分手|劝退|霸凌|家暴|骗了\w{0,3}[万千钱])"
    r"|(?:失业|失恋|分手|离婚|挂科|落榜|流产|确诊)了|没考上|(?:考研|面试|考试|高考|考公)又?(?:失败|挂了|砸了|没过)"
    r"|去世|过世|病危|出车祸|查出\w{0,4}(?:癌|肿瘤)|(?:爷爷|奶奶|外公|外婆|姥姥|姥爷|猫|狗)\w{0,3}(?:走了|没了|死了)"
    r"|\b(?:i'?m|i am|i feel|i felt|feeling|i'?ve been)(?: (?:so|really|very|just|pretty|feeling|completely|kinda))*"
    r" (?:sad|depressed|miserable|hopeless|lonely|alone|devastated|heartbroken|worthless|awful|terrible"
    r"|anxious|overwhelmed|scared|terrified|crying|empty|burn(?:ed|t) out|not ok(?:ay)?|falling apart)\b"
    r"|\bfeel(?:ing)? (?:so |really )?(?:down|low|like (?:crying|crap|shit|a failure|giving up))\b"
    r"|\b(?:so|really) (?:stressed|depressed|lonely|upset)\b|\bworst (?:day|week|year) of my life\b"
    r"|\bhaving an? (?:\w+ )?(?:hard|rough|terrible|awful) (?:day|week|time(?:$| lately| right now))"
    r"|\bmy (?:wife|husband|partner|girlfriend|boyfriend|gf|bf) (?:just )?(?:left|dumped|cheated on) me\b"
    r"|\bi (?:just )?(?:failed|flunked) (?:my|the) (?:\w+ )?(?:exam|finals?|interview|class)"
    r"|(?:\bgot|\bi was|\bi'?ve been|\bi'?m getting) (?:laid off|fired|dumped|evicted|diagnosed|cheated on|bullied)\b"
    r"|\b(?:lost my (?:job|mom|mum|dad|mother|father|dog|cat|baby)|passed away|broke up with me|we broke up)\b"
    r"|\bmy (?:mom|mum|dad|mother|father|grand\w+|brother|sister|wife|husband|friend|dog|cat)"
    r" (?:just )?(?:died|has cancer)\b"
    r"|\bcan'?t (?:stop crying|cope|go on|(?:take|do) (?:it|this) any ?more)\b"
    r"|\b(?:(?:want to|wanna) (?:die|cry|disappear)|kill myself|hate my(?:self| life)"
    r"|panic attack|no ?(?:one|body) cares about me)\b"
)
# Before a sign, in its clause: it is denied, supposed, or somebody else's.
_NOT_THEIRS = regex.compile(
    r"(?:[不别没]|不要|不用|不是|不会|没有|差点)$|如果|要是|万一|假如|听说|据说|[你您他她]|主角|男主|女主"
    r"|程序|系统|软件|游戏|电脑|服务|浏览器|页面|手机|[看拿用玩][着得的]"
    r"|\b(?:if|not|never|almost|you|he|she|they)\b"
)
_JOKING = regex.compile(r"哈哈|笑死|笑得|笑到|hhh|233|狗头|[😂🤣]|\b(?:lol|lmao|haha\w*|jk)\b")
_COMFORT = regex.compile(
    r"抱抱|摸摸|节哀|加油|心疼|怎么了|咋了|咋回事|怎么回事|还好[吗吧]|没事[的吧]|别难过|别哭|辛苦了|会好的|保重|[🫂🤗]"
    r"|\b(?:sorry|hugs?|what happened|(?:you|u) ok(?:ay)?|that sucks|hang in there|oh no|condolences)\b"
)
_CLAUSE_END = regex.compile(r"[,.!?;。、…\n]|(?<=\p{Han}) ")


def is_voiced(text: str) -> bool:
    text = simplified(text).replace("’", "'")
    if _JOKING.search(text):
        return False
    return any(
        not _NOT_THEIRS.search(clause[: sign.start()])
        for clause in _CLAUSE_END.split(text)
        for sign in _SIGNS.finditer(clause)
    )


def is_comfort(text: str) -> bool:
    return bool(_COMFORT.search(simplified(text)))
