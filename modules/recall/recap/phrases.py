"""The ways in which people ask to be caught up, as patterns over folded, simplified text.

A sign only counts in a clause that names no other subject: 总结一下 asks for a recap, and
总结一下三体 does not. An idiom can hardly mean anything else, and counts wherever it stands.
"""

import regex

from ...core.text.stopwords import CHARACTERS, ENGLISH


def any_of(*patterns: str) -> regex.Pattern[str]:
    """English alternatives match whole words only."""
    edge = r"(?:(?<![a-z])|(?![a-z]))"
    return regex.compile(f"{edge}(?:{'|'.join(patterns)}){edge}")


_WHAT = "(?:啥|什么|神马|嘛|哪些)"
_TALK = "(?:聊|说|讲|唠|吵|谈|扯|讨论|争|水|嗨|刷|侃|叨叨)"
_SAY = "(?:说|发言|发|水|讲|聊|冒泡|刷)"
_SHARED = (
    "(?:链接|连接|网址|网站|网页|(?:网盘|下载|视频|直播|仓库|项目)地址|网盘"
    "|文件|文档|卡片|视频|附件|资料|资源|表格|文章|安装包|压缩包|pdf|ppt|url|link)"
)
_SHARED_EN = "(?:links?|urls?|files?|pdfs?|docs?|documents?|attachments?|videos?|articles?|cards?|sites?|websites?)"
_POSTED = "(?:post(?:ed)?|shared?|sent|send|drop(?:ped)?|upload(?:ed)?|linked|pasted?)"
_LINES_EN = "(?:messages?|msgs?|lines|texts|posts)"

IDIOMS = {
    "recap": any_of(
        rf"(?:错过|漏掉|漏看|漏|落下)了?[些点]?{_WHAT}"
        "(?=$|[吗呢啊呀没嘛么吧 ]|重要|精彩|好|大|瓜|事|东西|消息|内容|有)",
        "(?:懒得|不想|没空|不愿|帮我|替我|帮忙|代)爬(?:一?下|个)?楼(?!梯)|爬楼太累|爬不动楼|楼太高",
        r"catch (?:me|us) up(?! on (?!the chat|what|every|today|yesterday|this))|fill me in(?! on (?!what|the chat))",
        r"(?:what|anything|much)(?: \w+){0,3} (?:i|we)(?: have| ve)? miss(?:ed)?(?! (?:about|most|in my))",
        r"(?:did|have) i miss(?:ed)? (?:anything|much|something|a lot)|bring me up to (?:speed|date)(?! on)",
    ),
    "top": any_of(
        "(?:谁|哪个|哪位).{0,4}(?:最[能会爱]水|水群最|话最多|话最密|发言最多)|水群(?:排行|榜|之王)|群榜"
    ),
}

# Tried in this order. What stands in a <gap> is no part of the sign, and may name a subject.
SIGNS = {
    "report": any_of(
        "[日周月]报|群报|简报|(?:总结|聊天|活跃度?|数据|分析|统计|群聊?)报告|群聊?(?:分析|数据|统计)|每[日周]总结|群总结",
        r"(?:daily|weekly|monthly|group|chat|server|channel|activity|s) (?:report|digest|roundup|stats)",
        r"(?:report|digest)(?= for\s*$| please| pls)",
    ),
    "top": any_of(
        rf"{_SAY}[了过]?(?:有|总共|一共)?(?:多少|几)(?:条|句|次言|次话|消息|话)|发言了?(?:多少|几)次",
        r"(?:多少|几)条(?:消息|发言)|(?:发言|消息)(?:总?数量?|次数|条数|量|统计)",
        rf"(?:话|{_SAY}|消息)[得的]?(?:比较|最)(?:多|少|勤|密|凶|欢|积极)|最(?:活跃|[能会爱]{_SAY}|话痨|啰嗦)",
        "龙王|水王|话痨|水怪|(?:发言|活跃度?|水群|聊天|消息)(?:排行榜?|排名|榜单?|前)|排行榜|排第几|第几名",
        r"(?:talk|chat|post|sp[eo]a?k|spam|messag|yap|text|typ|sen[dt]|wr[io]t|sa[iy])\w* (?:the )?(?:most|least)",
        rf"(?:most|least) (?:active|talkative|chatty|{_LINES_EN})|chattiest|loudest|leaderboard",
        r"(?:top|biggest)(?P<gap>(?: \w+)?) (?:yapp|chatt|post|talk|spamm|us|memb|contribut)\w*",
        rf"how many {_LINES_EN}|(?:message|msg|post) counts?|how much (?:\w+ ){{2}}(?:talk|post|chat|yap)\w*",
        r"(?:activity|chat) rank\w*|(?:do i|my) rank",
    ),
    "plans": any_of(
        rf"(?:{_WHAT}|有没有|有无|哪天有)(?P<gap>[^，]{{0,4}}?)(?:安排"
        r"|计划|活动|日程|行程|约|局|聚会|聚餐|事要|要[做办忙干]的)",
        "(?:安排|计划|活动|行程|聚会|聚餐)(?P<gap>[^，]{0,3}?)(?:哪天"
        "|哪些|啥|什么|几号|吗|没|列|表)|日程表?|待办|行程表",
        rf"有(?:安排|活动|约|局|计划)[吗么不没]|(?:[约定]好?|说好)[了的过]{{1,2}}[些点]?{_WHAT}",
        "(?:谁|有人|有没有人|哪些人)(?P<gap>[^，]{0,4}?)生日|生日(?:列表|名单|表)|寿星",
        r"(?:what|anything|something)(?P<gap>(?: \w+){0,3}) (?:coming up|planned|scheduled|lined up|on for)|upcoming",
        r"(?:any|what|our|my|the|which|whose|next)(?P<gap>(?: \w+){0,2}) "
        r"(?:plans|events|birthdays?|bdays?|meetups?|schedule|calendar|agenda)",
        r"who(?P<gap>(?: \w+){1,2}) (?:birthday|bday)",
    ),
    "recap": any_of(
        rf"{_TALK}[了的些点过到在是个都啥天]{{0,4}}?{_WHAT}(?!时候)|[咋怎]么?(?:就|又)?(?:{_TALK}|炸)(?:起来)?了",
        rf"发生[了过些点]{{0,3}}{_WHAT}|出了?{_WHAT}事|{_WHAT}(?:大|新|好玩的|有趣的|有意思的|重要的?|热闹)?"
        "(?:瓜|八卦|新鲜事|大事|动静|热闹|话题|乐子|新消息)|有(?:没有)?新?(?:瓜|八卦|大事|新鲜事)",
        "省流|[总小][结节]|概括|归纳|汇总|梳理|回顾|复盘|摘要|前情|提要|提炼|盘点|捋|(?<![去要得])补补?课|补一?下课|课代表|太长不看"
        "|[划画讲说挑]一?[下个]?重点|爬一?[下个]楼|聊天(?:内容|记录)",
        rf"{_TALK}出了?个?{_WHAT}(?:结果|结论|名堂)",
        r"recap|tl ?dr|summar(?:y|i[sz]e)|sum(?P<gap>(?: \w+)?) up"
        r"|gist|rundown|highlights|catch ?up|cliff ?s? ?notes|lowdown",
        r"(?:what|anything|something)(?P<gap>(?: \w+){0,5}) (?:happen(?:ed|ing)?|go(?:ing)? on|went (?:on|down)|go down"
        r"|(?:talk|chat|argu|fight|yapp?|go(?:ing)? on)\w* about|discuss\w*)|(?:any|the) (?:drama|gossip|tea)",
    ),
}
# These are small talk unless the message also points to the chat.
SIGNS_IN_CHAT = any_of(
    rf"{_WHAT}情况|[咋怎]么?回事|怎么了|咋了|炸了|在?干{_WHAT}|有{_WHAT}(?:重要的?)?事|{_WHAT}重要的|这么(?:多|热闹)",
    r"(?:why|what)(?P<gap>(?: \w+){1,5}) (?:unread|notifications|pings|blow\w* up|blew up|messages)",
    r"anything (?:new|important|interesting|good)|what s new|update me|short version",
)
CHAT = any_of(
    r"群|消息|未读|99\+|爬楼|[你他]们|大家|楼上|上面",
    r"unread|notifications|pings|scroll\w*|backlog|(?:this|the) (?:chat|group|channel|server)|in here"
    rf"|{_LINES_EN}|i was (?:away|gone|out|asleep|afk|offline)",
)
GROUP = any_of(r"群(?!众|体)|\b(?:group|channel|server)")
# With a time still to come, these ask for plans.
SIGNS_AHEAD = any_of(
    rf"有{_WHAT}?事[情儿]?[吗么没不]?$|有没有事|(?:我们|咱们?|大家|群里|我)要?[干做忙去]{_WHAT}",
    r"(?:we|i) (?:doing|have|got)(?: anything| something)?(?: on)?\s*$|happening|going on|what s on",
)
SOME_TIME_AGO = any_of("(?<![来进睡醒])之前|以前|上次|上回|last time|before(?! i)")
# Something other than the chat is meant: 总结一下这个, 他说了什么, what are your plans.
OTHER_SUBJECT = any_of(
    "(?<!其)[他她它](?!们)|[这那](?:个(?!群|月|星期|礼拜)|是|篇|段(?!时间)|本(?!群)|部)",
    "[你您](?!们|知|[觉记晓]得|能|可以|帮|来|给|看|查|总|说说)",
    r"he|she|your|(?:to|with|about) you(?! guys| all)"
    r"|(?:summari[sz]e|recap|tl ?dr|sum) (?:this|it)\s*$|^\s*(?:this|it)\s*$",
)
OWN_TALK = any_of(
    r"(?<![帮给诉替跟和])我(?:[今昨前][天晚]|[这上本]个?[周月]|最近|刚才?|之前|都|到底|在群里?)*(?:[说聊讲发]|分享)[了过的]",
    r"did i (?:say|talk|discuss|post|share|send)|i (?:posted|shared|sent)",
)
BIRTHDAYS = any_of("生日|寿星|birthdays?|bdays?")

SHARED = any_of(_SHARED, _SHARED_EN, "分享")
LINKS = any_of(
    rf"(?:发|分享|传|转|贴|甩|丢|扔|推荐?)(?:[过的了]|出来|在群里|到群里)[^，]{{0,14}}?{_SHARED}",
    rf"(?:谁|有人|群里)[^，]{{0,5}}(?:发|分享|传|转|贴|甩|丢|扔)[^，]{{0,6}}{_SHARED}",
    rf"{_SHARED}[^，]{{0,8}}(?:谁发|再发|再给|列一?下|列出|汇总|整理|合集|列表|翻出来|找出来|有哪些|都是{_WHAT})",
    rf"(?:哪些|列一?下|列出|汇总|整理一?下|找一?下|翻一?下)[^，]{{0,8}}(?:链接|网址)|分享[了过]些?{_WHAT}",
    rf"群里[^，]{{0,6}}(?:链接|网址|文件)|有{_WHAT}新?(?:链接|网址)|群文件.*{_WHAT}",
    rf"{_SHARED_EN}(?: \w+){{0,5}} (?:posted|shared|sent|dropped|uploaded|linked|pasted)",
    rf"{_SHARED_EN} (?:did|has|have)(?: \w+){{1,2}} {_POSTED}",
    rf"(?:who|any(?:one|body)|some(?:one|body)) {_POSTED}(?: \w+){{0,4}} {_SHARED_EN}",
    r"(?:list|show|any|all|recent|s)(?: \w+){0,3} (?:links|urls)(?= from| in here|\s*$)",
)
ASKS = any_of(
    r"[?吗呢么啥谁哪几]|有没有|没$|来着|[找查列翻看]|给我|再发|整理|汇总|求",
    r"what|which|who|where|any\w*|list|show|find|give|get|pull|dig|resend|can|could|need|all",
)

_TIMES = "(?:多少|几)(?:次|遍|回|声|条|句)"
_MENTION = "(?:提到|提起|提及|说到|说起|聊到|聊起|念叨|出现|讨论|提|说|喊|刷|聊|叫|发)"
_MENTION_EN = r"(?:sa(?:y|id)|mention(?:ed)?|typed?|used?|br(?:ing|ought) up|talk(?:ed)? about)"
_SPEAKERS = "(?:we|i|people|someone|anyone|everyone|you guys|y all|folks|they|somebody)"
# Each finds the word that is to be counted.
MENTIONS = [
    regex.compile(pattern)
    for pattern in (
        rf"{_TIMES}[^，]{{0,3}}?(?:带|含有?|包含|{_MENTION})[了过有]?(?P<word>[^，]+)",
        rf"(?P<verb>{_MENTION})(?P<word>[^，]+?)(?P=verb)[了过]{{0,2}}{_TIMES}",
        rf"^(?P<before>.*?){_MENTION}[了过]{{0,2}}有?{_TIMES}(?P<word>[^，]*)",
        rf"{_MENTION}[了过]?(?P<word>[^，]+?)(?:的?(?:次数|频率)|[了有]?{_TIMES})",
        rf"^(?P<word>[^，]+?)(?:{_MENTION}的?|(?:这个?[词字梗]|[俩两]个?字)的?(?:使用)?)(?:次数|频率|频次)",
        r"^(?P<word>[^，]+?)的?词频",
        r"(?:统计|数数?)一?下?(?P<word>[^，]+?)的(?:次数|频率)",
        rf"{_MENTION}(?P<word>[^，]+?)的(?:消息|发言)?[有共]+{_TIMES}",
        rf"谁最[爱常喜欢]+{_MENTION}(?P<word>[^，]+)",
        r"(?:word count|frequency|tally|mention count) (?:for|of|on) (?P<word>[^，]+)",
        rf"(?:count|tally)(?: up)?(?: the| all)? (?:times|how often)(?: \w+){{1,2}}? {_MENTION_EN} (?P<word>[^，]+)",
        r"(?:count|tally|how many)(?: the| all)? (?P<word>[^，]+?) mentions",
        r"count the word (?P<word>[^，]+)",
        rf"(?:did|do|have) {_SPEAKERS} {_MENTION_EN} (?P<word>[^，]+?) (?:a lot|much|often)",
        rf"谁{_MENTION}(?P<word>[^，]+?)(?:{_MENTION}[得的])?最多",
        rf"how (?:many times|often)(?: \w+){{1,3}}? {_MENTION_EN} (?P<word>[^，]+)",
        r"how (?:many times|often) (?:\w+) (?P<word>[^，]+?) (?:been |get |gets |got )?"
        r"(?:mentioned|said|used|typed|appear|(?:c[oa]me|show|pop)\w* up|brought up)",
        r"(?:count|many|number of)(?: the)? (?:mentions|uses|occurrences) of (?P<word>[^，]+)",
        rf"how many {_LINES_EN} (?:mention|contain|say|said|have|had|with|includ)\w* (?P<word>[^，]+)",
        r"who (?:says|said|mentions|mentioned) (?P<word>[^，]+?) (?:the )?most",
    )
]
ANY_SIGN = any_of(
    "聊了?[些点]?(?:啥|什么)|省流|总结一?下|[日周]报|有(?:啥|什么)(?:瓜|安排)|recap|tl ?dr|what did we",
    _TIMES,
    *(idiom.pattern for idiom in IDIOMS.values()),
)
# Counting within a work, not within the chat: 红楼梦里, "in the Bible".
ELSEWHERE = regex.compile(
    r"(?<!群|天|录|息|这)[里中](?=一共|总共|共|面|怎|$)"
    r"|\bin (?!here|chat|th(?:e|is) (?:chat|group|channel|server)|total)\w"
)
QUOTED = regex.compile(r"[“\"「『‘]([^”\"」』’]{1,30})[”\"」』’]|(?<![a-z])'([^']{1,30})'")
FIRST_PERSON = regex.compile(r"(?<![帮给诉替])我(?!们)|\b(?:i|my)\b")
# Thanks, complaints, proposals and questions about the words themselves.
NO_REQUEST = any_of(
    r"别再?(?:总结|发|提|说|省流)|不[用要]再?(?:总结|发|省流)"
    rf"|(?:总结|概括)[得的](?:很|真|不|太|挺)|{_TALK}点?{_WHAT}好|聊点{_WHAT}",
    rf"(?<!们)你(?!们)(?:在|刚才?|刚刚|都|到底|又)*[说讲]|(?:是|{_WHAT})意思"
    r"|怎么(?:写|做|弄|用|打)|[写编][个一份篇]|(?<![帮给替])我来?(?:总结|概括)(?:一下|下)?[:，]",
    "[跟和给向]大家(?:说|讲|汇报|同步)|群是[干做]|没[说聊]啥|没[说聊]什么|记得[交写发]",
    r"stand for|mean|how (?:do|to|can|should)|(?<!can |could )(?:are|do) you(?! guys| all)",
    r"should (?:i|we)|write (?:an?|me|my)|make (?:an?|me|my)|let s(?! see| have| hear)",
    rf"no need|don t (?:need|want|bother)|{_TIMES}了，?(?:别|不要|还)|还没(?:写|交|做)|安排得",
)

# Words that come with any request, and name no subject.
_EMPTY_ZH = regex.compile(
    "我[^，]{0,8}?(?:的?时候|[之以]后|期间|[这那]会儿?|[这那]段时间|[这那]阵子)"
    "|[这那]段时间|[这那]阵子|[之以]后|以前|上次|上回|前情"
    r"|\b(?:while|since|when|after) (?:i|we)\b.*"
    "|有没有|是不是|能不能|可不可以|帮忙|麻烦|请问|拜托|告诉|可以"
    "|一下|一共|总共|累计|目前|现在|已经|到底|具体|大概|大致"
    "|简单|简短|简要|主要|重要|重点|内容|记录|消息|信息|发言"
    "|聊天|讨论|话题|事情|东西|情况|大家|各位|群友|大伙儿?|家人们"
    "|兄弟们?|小伙伴|[本咱这]?群[里聊内中]?|上面|前面|楼上|以上"
    "|之前|刚才|时候|期间|时间|这会儿|半天|接下来|后面|近期|即将|未来"
    "|不在|离开|睡[着觉]|上[班课]|下[班课线]|开会|没看|统计|查询"
    "|看看|瞅瞅|康康|整理|列出|生成|名单|最新|多少|什么|怎么|哪些"
    "|来着|知道|记得|一大[串堆段]|一整|那么|这么|热闹|激烈|起劲"
    "|半天|水群|排名|机器人|今日|每[日天周]|快要|马上|[定约说]好"
    "|前[一二三四五六七八九十\\d]+[名位个]?"
)
_EMPTY_CHARACTERS = CHARACTERS | frozenset(
    "帮请求咱俺发出整搞弄看查数算列份下点一几多最谁人们刚快再呐"
    "哇捏嘞咯喽哒滴咧哩讲话条句儿里过约定排当位共想问先总水事波"
)
_EMPTY_EN = ENGLISH | frozenset(
    """
    give gimme show get list see need want pls plz thx quick quickly short brief briefly little bit
    chat group channel server conversation convo discussion thread messages message msgs msg people
    folks everybody y u ya whats whos hows far away gone asleep sleeping slept work offline afk last
    past latest recent earlier above since sent send posted post written many total count number
    important interesting main big new good stuff soon next coming up planned bot us one top today
    going go went back missed around anyway right stats person member members ahead run pull drop
    """.split()  # noqa: SIM905
)
_WORD = regex.compile(r"[a-z]+|\p{Han}|\d{4}")


def without_empty_words(text: str) -> str:
    """With a space for each word or character that any request may hold."""

    def kept(word: regex.Match[str]) -> str:
        return " " if word[0] in _EMPTY_CHARACTERS or word[0] in _EMPTY_EN else word[0]

    return _WORD.sub(kept, _EMPTY_ZH.sub(" ", text))


def subject_of(text: str) -> list[str]:
    """The characters and words that are then left."""
    return _WORD.findall(without_empty_words(text))


_BEFORE_WORD = regex.compile(
    r"^(?:\s|我?想(?:知道|问问?|看看?)|帮我|帮忙|麻烦|请问?|查[查一]?下?|看[看一]下?|数[数一]下?|统计一?下?|算[算一]下?|大家|群里|群友|咱们|我们"
    r"|你们|有人|一共|总共|关键词|关于|我(?=$|一共|总共|在群)|the (?:word|phrase|name) )+"
)
_AFTER_WORD = regex.compile(
    r"(?:\s|[这那]?[个俩两]?[词字梗]儿?(?<![文汉数名歌单台打].)"
    r"|这句话|在?群里|被(?:大家|人|群友)?|大家|一共|总共|都|有|消息"
    r"|[的了啊呀呢吗吧]|\b(?:in here|here|in th(?:e|is) (?:chat|group"
    r"|channel|server)|in chat|so far|in total|in|the|on|for))+$"
)


def bare_word(text: str) -> str:
    """A word to be counted, without what was said around it."""
    return _AFTER_WORD.sub("", _BEFORE_WORD.sub("", text))
