"""What a message is after, going by its wording. It is given in simplified characters."""

import regex


def _any_of(*patterns: str) -> regex.Pattern[str]:
    return regex.compile("|".join(patterns), regex.I)


# "What do you know about me?" A member's name has been replaced with 某某.
_SOMEONE = r"(?:我(?!们)|某某)"
_ENDS = r"(?=[吗么嘛不没啊呀吧呢了啦的]*\s*(?:[\p{P}~]|$))"
WANTS_ALL = _any_of(
    rf"{_SOMEONE}\s*是(?:谁|什么人|个?(?:什么|怎么?)样的人|干[嘛啥]的){_ENDS}",
    rf"(?:记得|认识|认得|了解|知道|忘了|忘记)了?\s*{_SOMEONE}\s*(?:多少|些?(?:什么|啥)|的?(?:哪些|什么)\w{{1,3}})?{_ENDS}",
    rf"(?:对|关于)\s*{_SOMEONE}\s*\w{{0,6}}(?:了解|印象|知道|记得|记住|记忆|看法)",
    rf"(?:介绍|评价|描述|形容|说说|讲讲|聊聊|锐评)一?下?\s*{_SOMEONE}\s*(?:这个人|自己)?{_ENDS}",
    rf"(?:眼[里中]|心[里中目]+|印象[里中])的?\s*{_SOMEONE}|{_SOMEONE}\s*这个?人(?:怎么样|咋样|如何)",
    rf"(?:记[得住了]|知道|了解)了?(?:关于)?{_SOMEONE}的?(?:哪些|什么|啥|多少)\w?{_ENDS}",
    rf"{_SOMEONE}的事\w{{0,4}}(?:记得|知道)|把{_SOMEONE}给?忘|我在你(?:眼|心)|我叫(?:什么|啥)(?:名字|来着)?{_ENDS}",
    r"\bwho (?:am I|I am|is 某某)\W*$",
    r"\b(?:know|remember|recall|learned|think|tell me)(?: \w+){0,2} (?:about|of) (?:me|myself|某某)\W*(?:so far\W*)?$",
    r"\b(?:remember|know|recogni[sz]e|describe|forgotten) (?:me|某某)\W*$",
)
ON_BEGINNING = _any_of(
    r"(?:我们|咱们?|[我咱]俩|[我你][和跟与][你我])\w{0,6}(?:认识|相识|聊了?|在一起)\w{0,2}(?:多久|多长|多少天|几[天年个])",
    r"(?:认识|陪)了?[你我]了?有?(?:多久|多长|多少天|几[天年个])|^认识多久",
    r"(?:[我咱][们俩]|[你我])\w{0,4}(?:什么时候|啥时候|哪天|怎么)认识的",
    r"(?:第一次|头一[次回]|最开始|一开始|最初|最早)[的是都时候咱我们俩]{0,4}(?:聊|对话|[跟和对找][你我])",
    r"[我咱][们俩]的?第一次|[你我]说的第一句|刚认识[你我的那]",
    r"\bhow long have (?:we|you|I) (?:known|been (?:talk|chatt|friend))",
    r"\b(?:we|I) first (?:met|meet|talk|spoke|speak|chat|sa[iy]|messag)",
    r"\b(?:our|my) (?:very )?first (?:chat|conversation|talk|message)",
    r"\bfirst (?:thing|time) (?:we|I) (?:ever )?(?:said|told|asked|talked|spoke)|\b(?:when|how) did we meet",
    r"\bwe\b.{0,25}\bthe (?:very )?first time|\bwhen did we start (?:talk|chatt)",
)
_LAST_TIME = r"(?:上次|上回|之前|昨[天晚]|那天|前面)"
STORY = _any_of(
    r"剧情|故事|剧本|扮演|跑团|冒险", r"\b(?:story|role.?play\w*|rp|adventure|campaign|scene)\b"
)
RESUMES = _any_of(
    rf"(?:继续|接着|接上|续上|回到)\w{{0,4}}{_LAST_TIME}|{_LAST_TIME}\w{{0,8}}(?<![要用能该])(?:继续|接着)",
    r"(?:继续|接着)\w{0,5}(?:剧情|故事|剧本|扮演)|(?:剧情|故事)继续|(?:[聊说讲演玩]|进行)到哪",
    r"\bwhere (?:were we|did we (?:leave|stop|get)|we (?:left|stopped))",
    r"\b(?:continue|resume|carry on|keep going|pick up|go on|back to)(?: \w+){0,3} "
    r"(?:story|role.?play|rp|adventure|campaign|last time)\b",
)
# After a gap, this too asks to resume.
GOES_ON = _any_of(
    r"^\W*(?:[我咱]们|那就?|来)?(?:继续|接着)(?:[聊说讲演玩来吧呀啊]|刚才\w*)*\W*$",
    r"^\W*(?:let['’]?s )?(?:continue|go on|carry on|keep going)\W*$",
)
ON_BOTS_WORDS = _any_of(
    r"[你您]\w{0,4}(?:答应|承诺|保证|说过|说好|说要|说的|讲过|提过|不是说|欠我)|[约说]好[了的]|约定",
    r"\byou(?:['’]ve| have| had)? (?:promise|owe me|said|told|swore|mentioned)|\byour promise",
)
# It asks for something that was said before, as opposed to advice.
ASKS_RECORD = _any_of(
    r"来着|记得|[说聊提讲]过|上次|上回|那次|当时|之前|以前|哪天|几号|什么时候|啥时候",
    r"\b(?:remember|remind|when (?:did|was|were)|(?:what|where|who|which|how)(?: \w+){0,2} (?:did|was|were))\b",
)
ADVICE = _any_of(
    r"推荐|建议|该不该|应该|要不要|怎么办|咋办|[啥么哪儿里个]好|[吃喝玩买穿送看点][点些个]?(?:啥|什么)|去哪|值不值|合适|适合",
    r"\b(?:recommend\w*|suggest\w*|advi[cs]e|should|ideas?|tips|best|good|options?|must-\w+)\b",
)
CLAUSE_BREAK = _any_of(r"\w[，。；！,.;!]\s*\w", r"\p{Han} +\p{Han}")
# A task or a question of general knowledge, whoever sets it.
TASK = _any_of(
    r"翻译|翻成|译成|等于|是多少|什么意思|啥意思|区别|原理|为什么|解释|怎么[读念拼写算]|笑话|谜语|急转弯|接龙|写[一个首段篇]|算一?[下算]",
    r"\b(?:translate|convert|calculate|define|explain|spell|difference between|joke|riddle|write (?:me )?an?)\b",
)
FEELING = _any_of(
    r"紧张|焦虑|压力|失眠|睡不着|难[过受]|伤心|委屈|崩溃|郁闷|抑郁|低落|沮丧|失[落望]|孤[独单]|寂寞|害怕|担心|想哭|哭了|想家",
    r"不开心|心[累烦慌塞酸]|[好太很真挺][累烦慌怕丧]|[累烦气愁慌]死|生气|后悔|迷茫|内疚|破防|[撑扛]不住|提不起|没[劲动]|激动|忐忑|不踏实",
    r"\b(?:nervous|anxious|stress\w*|worried|scared|afraid|sad|upset|depressed|lonely|exhausted|overwhelmed|drained"
    r"|frustrated|angry|guilty|homesick|heartbroken|miserable|emo|crying|can['’]?t sleep|burn(?:ed|t) out|so tired"
    r"|feel(?:ing)? (?:so |really )?(?:down|low|lost|awful|empty))\b",
)
