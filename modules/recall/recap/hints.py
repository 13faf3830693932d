"""Looser signs of a request, for a message that plainly points to the chat or to a time in it.

Such a message may be worded any way at all, so long as it is made of words about chatting, asking
and telling. One that also names a subject is left to ordinary recall.
"""

from itertools import pairwise

import regex

from ...core.text.topics import is_listed
from .phrases import any_of, without_empty_words

# The asker has been away, or is faced with a flood.
BEHIND = any_of(
    "来[晚迟]|刚[来到醒回上下进起]|才[来醒看]|睡[醒过着]|一觉|没[看来]|没上线|没跟上|跟不上|不在|回来了|错过|潜水|下线",
    r"看不[过完动]|翻不[完动]|未读|99\+|爬楼|刷屏|懒人包|[几上][十百千]+条|[这那]么多(?:消息|条)",
    r"woke|asleep|away|afk|offline|missed|i m (?:back|late|lost|behind)|just got|out of the loop",
    r"backlog|unread|notif\w+|pings|scroll\w*|(?:many|new|\d+|these|those) (?:messages|msgs)|i should know",
)
POINTS_TO_CHAT = any_of(
    BEHIND.pattern,
    "群(?!众|体)|消息|聊天|聊到|在聊|发言|楼上|上面|前面|记录|[你他咱]们|大家|大伙|各位|(?<![西南黄冬苦丝木甜地傻])瓜",
    r"chat|group|channel|server|thread|convo|conversation|messages?|msgs?",
    r"here|above|every(?:one|body)|y ?all|you (?:guys|lot|all)|people|folks|we|our|us",
)
# With no subject anywhere, these alone ask what there is.
OPEN_QUESTION = any_of("啥|什么|咋|干嘛|what|why|anything")
THE_OTHERS = any_of(
    "群里|大家|你们|他们|群友|every(?:one|body)|y ?all|you (?:guys|lot|all)|people|in here"
)
ASKS = any_of(
    r"[?吗呢么啥谁哪几咋]|多少|有没有|有无|[没不]$|求|帮|给|请|麻烦|想[看要知]"
    r"|来[个一份点段张]|[一]下|(?P<verb>\p{Han})(?P=verb)",
    r"把|[下呗吧]$|[出排列发讲说报][个一]|生成|统计|给个",
    r"what\w*|who\w*|which|when|how|any\w*|can|could|would|please|pls|plz|give|gimme|show|tell|need|want|list|get",
    r"bring|fill|walk|run|post|send|drop|pull|remind|generate|break|count|rank|sum|summar\w+|recap|leaderboard|did|is|are|do",
)
_TALKING = "发言|说话|话|消息|水|刷屏|活跃|冒泡|聊|能说|说[得的]|发[得的]"
_RANKING = "排[名行个一序第]|榜|[最更较]多|[最更较]少|第[一几]|前[三五十几\\d]|多少|几[条句]|冠军|垫底|统计|数量|条数"
_TALKING_EN = r"messag\w+|msgs?|talk\w*|chat\w*|post\w*|yap\w*|spam\w*|activ\w+|text\w*|lines"
_RANKING_EN = (
    r"most|least|more|top|rank\w*|leaderboard|counts?|how (?:many|much)|stats|tally|totals?"
)
# Tried in this order.
HINTS = {
    "report": any_of(
        "[日周月小简早晚群快战]报|[日周月]刊|报告|报表|群总结",
        r"report|digest|round ?up|newsletter|bulletin",
    ),
    "top": any_of(
        rf"(?:{_TALKING}).*(?:{_RANKING})|(?:{_RANKING}).*(?:{_TALKING})|谁.*(?:{_TALKING}).?[多少]|最(?:{_TALKING})",
        rf"(?:{_TALKING_EN}).* (?:{_RANKING_EN})|(?:{_RANKING_EN}) .*(?:{_TALKING_EN})|leaderboard|quietest",
    ),
    "plans": any_of(
        "安排(?![个一下])|计划|活动|日程|行程|(?<=(?:谁|哪位|人|下一?个|最近).{0,4})生日"
        "|寿星|聚[会餐]|[约定]好|[约组][了的]|局|待办|日历|档期|要(?:参加|去|办)的|到期|截止|(?<=还有.{0,2})事",
        r"plans?|planned|events?|(?<=(?:who|whose|any|next) .*)b(?:irth)?days?"
        r"|schedul\w+|calendar|agenda|meetups?|lined up|coming up|upcoming",
    ),
    "recap": any_of(
        "[总小]结|概[括述要况]|浓缩|精简|压缩|提炼|归纳|汇[总报]|梳理"
        "|整理|回顾|复[盘述]|转述|播报|同步|速览|摘要|大意|梗概|省流|懒人包|太长",
        "重点|要点|精华|干货|要紧|重要|有用|营养|值得|正事|大事|瓜"
        "|八卦|进[度展]|剧情|前因后果|来龙去脉|经过|情况|回事|动[静态]",
        "讲讲|说说|[讲说][一]?下|说[完清]|讲[完清]|句话|聊到哪"
        "|[聊说吵唠谈][了的些点]*(?:啥|什么)|发生|话题|怎么了|咋了|错过|漏",
        r"recap|summar\w+|sum|tl ?dr|gist|run ?down|overview|highlights?|condense|boil|brief|takeaways?|points|version",
        r"important|interesting|worth|notable|juicy|drama|gossip",
        r"tea|(?<!the )news|updates?|up to (?:speed|date)|catch|caught",
        r"happen\w*|miss\w*|go(?:ing)? on|went (?:on|down)|on about"
        r"|(?:talk|argu|chat|yap)\w* about|discuss\w*|fuss|topics?",
    ),
}
_PLAIN_CHARACTERS = frozenset(
    "聊讲唠吵谈论议言语句字条楼屏息录容题情况故程度展态料瓜卦完整"
    "版简短长略详细精华浓缩压提炼概括述纳汇梳理顾复盘转播报告刊期"
    "表单榜排名次序第冠军统计量率数据生成贴推送编辑班挑选拣摘捞找"
    "翻爬扫瞄瞅读跟追赶补漏错晚早迟醒睡觉起回进离开走忙空闲懒烦累"
    "紧急关键值用营养趣意思正经事大小新旧老全部所每各另其此今现当近远久刚才已曾将即马立直接先首头尾末初中间内外前后左右"
    "多少半两三四五六七八九十百千万次遍趟张段篇些堆串安划活动日"
    "行约局聚寿星位家伙友员众谢拜托劳辛苦须需应该愿希望打算准备"
    "活跃水刷冒泡潜勤密凶猛欢比较更超特非常挺究竟底之及并同跟往朝自由按照据如若虽然则却只仅光就便再又天周月年时分候儿子"
    "了解明白清楚懂晓记忘定确具体闹炸锅热"
    "哥姐佬宝亲突鲜知道"
)
_PLAIN_WORDS = frozenset(
    """
    everything whole entire full key main major big quick short long version bullet bullets point
    points sentence sentences line lines word words few couple three five ten wrap up down speed date
    bring fill walk run break catch caught keep read reading scroll scrolling backlog unread woke wake
    late lost behind loop remind lined got ve let look check make put together another new next soon
    day days week weeks weekly daily month monthly morning night hour hours time times while worth
    knowing know hear heard someone somebody lot guys all yall been whos hey mate bro bot dude
    actually exactly basically currently still already yet else stuff wall text going gone per each
    member members user users rank ranking order generate create eli explain matter matters argument
    compare vs versus stand place currently ones
    """.split()  # noqa: SIM905
)
_ENGLISH_HINT = regex.compile(f"{_TALKING_EN}|{_RANKING_EN}|{ASKS.pattern}|quietest")
_RUN = regex.compile(r"[a-z]+|\p{Han}+|\d{4}")


def names_a_subject(text: str, spare: int = 1) -> bool:
    """By a word, or over `spare` characters, that are not about chatting, asking or telling."""
    for hint in (HINTS["report"], HINTS["plans"], HINTS["recap"], POINTS_TO_CHAT):
        text = hint.sub(" ", text)
    odd = 0
    for run in _RUN.findall(without_empty_words(text)):
        if run.isascii():
            if run not in _PLAIN_WORDS and not _ENGLISH_HINT.fullmatch(run):
                return True
        elif strange := sum(character not in _PLAIN_CHARACTERS for character in run):
            odd += strange
            if any(is_listed(first + second) for first, second in pairwise(run)):
                return True
    return odd > spare
