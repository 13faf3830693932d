"""Sides of a life that people ask to have forgotten by a name which they never used.

Nobody who says 我一个月挣八千 says 工资. Each aspect has its names, and the ways in which it is told.
A name stands for the whole aspect: 网贷 is one debt among others, so it is only a way of telling.
"""

from dataclasses import dataclass
from functools import cached_property

import regex

_PARTS = {
    "N": r"[\d一二两三四五六七八九十]",
    "SUM": r"(?:\d[\d,.]*\s*[kw千万块元]|\d{4,}|[一二两三四五六七八九十几][十百]?多?[千万])",
    "DOLLARS": r"(?:[$£€]\s?\d[\d,.]*k?|\d[\d,.]*\s?(?:k|grand|thousand|dollars|bucks|quid|euros)"
    r"|\d+,?\d{3}|(?:five|six|seven) figures)",
    "I_AM": r"(?:^\s*|\bi['’]?m |\bi am |\bis )",
}


@dataclass(frozen=True)
class Aspect:
    """Each pattern is a pair: Chinese, and English, which is matched as whole words."""

    names: tuple[str, str]
    tellings: tuple[str, str]
    field: str = ""  # of the profile

    @cached_property
    def named(self) -> regex.Pattern[str]:
        return _compiled(*self.names)

    @cached_property
    def told(self) -> regex.Pattern[str]:
        return _compiled(*self.tellings)


def _compiled(chinese: str, english: str) -> regex.Pattern[str]:
    pattern = rf"{chinese}|(?<![a-z])(?:{english})(?![a-z])"
    return regex.compile(regex.sub(r"<([A-Z_]+)>", lambda part: _PARTS[part[1]], pattern), regex.I)


_MONEY = [
    Aspect(
        names=(
            r"工资|薪[水资酬]|[月年]薪|收入|待遇|(?:一个月|每个?月|一年)?能?[挣赚拿]了?多少钱?",
            r"salary|income|wages?|pay(?:check)?|earnings|(?:how much|what) \w+ (?:earns?|makes?|gets? paid)",
        ),
        tellings=(
            r"(?<![^我]的)工资|薪[水资酬]|[月年底时日涨降加]薪|[月年](?:收入|入.{0,2}<SUM>)|(?:到手|税[前后]|年包|总包|收入).{0,4}<SUM>"
            r"|(?:^|我|现在|目前|时候)(?:一个月|每个?月|一年|每年)(?:[才就只也都还能有是]|大概|差不多)*(?:[挣赚拿开发][到了个]?)?(?:[才就只能有]|大概)*<SUM>"
            r"|[月年].{0,3}[挣赚拿].{0,3}<SUM>|[挣赚][了到]?<SUM>(?:一个?|每个?)[月年]",
            r"salary|paycheck|(?:my|base|take-home) (?:pay|income|wages?)"
            r"|(?:earn\w*|makes?|making|gets? paid|pays? me|takes? home|raised? to) (?:\w+ ){0,2}<DOLLARS>",
        ),
    ),
    Aspect(
        names=(
            r"欠[的了]?[钱债款]|债务?|负债|外债|借[的了]?钱|贷款",
            r"debts?|loans?|(?:what|money) \w+ owes?",
        ),
        tellings=(
            r"欠.{0,8}(?:<SUM>|钱|债)|[负还外]债|债务|[网房车]贷|贷款|贷了|月供|逾期|借了.{0,6}<SUM>"
            r"|(?:花呗|借呗|白条|信用卡).{0,6}(?:还[不没差]|没还|欠|<SUM>)",
            r"debts?|loans?|mortgage|overdra\w+|in the red|maxed out|(?:owe[sd]?|borrowed) (?:\w+ ){0,3}(?:<DOLLARS>|money)",
        ),
    ),
    Aspect(
        names=(r"存款|积蓄|[存攒]了?多少钱?|[存攒]的钱", r"savings"),
        tellings=(
            r"存款|积蓄|私房钱|(?:[存攒][了下到够]|卡里|余额).{0,3}<SUM>",
            r"savings|(?:saved|put away|put aside) (?:\w+ ){0,2}<DOLLARS>|<DOLLARS> (?:saved|in the bank)",
        ),
    ),
    Aspect(
        names=(r"赌[博钱]?", r"gambl\w+|betting"),
        tellings=(
            r"赌[博钱球场输]|[网戒]赌|输了.{0,3}<SUM>|百家乐|老虎机",
            r"gambl\w+|betting|casino|bookies?|(?:lost|blew|bet) \S+ (?:on|at) (?:the )?(?:horses|races|poker|slots|blackjack|roulette)",
        ),
    ),
]

_WHO_AND_WHERE = [
    Aspect(
        names=(
            r"(?:家庭)?[住地]址|住处|住的地方|家?住在?哪[里儿]?|家在哪[里儿]?|位置|所在地|城市",
            r"(?<!mail )(?:home )?address|location|city|where \w+ lives?",
        ),
        tellings=(
            r"住址|(?:家|收货|我)的?地址|(?<![记忍不抓挡顶站稳扛撑])住在|(?<!老)家[就是]?在(?![吃看做等睡])|搬[到去]了?\p{Han}{2}"
            r"|(?:^|我们?|家|现在|目前)就?住(?![院手口嘴了得的不过着]|酒店)\p{Han}{2}|\d+\s*(?:号楼|栋|幢|单元)|[路街巷弄]\s*\d+\s*号(?!线)",
            r"(?<!mail )address is|(?:lives?|living|based) (?:in|at|near)|lives? on (?:the|(?-i:[A-Z]\w+))|moved to (?-i:[A-Z]\w+)"
            r"|\d+ (?:\w+ ){1,2}(?:street|st|road|rd|avenue|ave|lane|drive)",
        ),
        field="location",
    ),
    Aspect(
        names=(
            r"老家(?:[是在]哪[里儿]?)?|家乡|籍贯|哪[里儿]的?人",
            r"hometown|where \w+(?:['’]m| am| is| comes?) from",
        ),
        tellings=(
            r"(?:老家|家乡|籍贯)[是在]|我来自(?![己动])|来自.{2,8}[省市县镇村]|(?:^|我)是(?![个一那这有没好坏])[^的]{2,4}(?<![男女大小好坏老新工客主穷懒猎]|机器)人\W*$",
            r"hometown is|(?:<I_AM>|originally |comes? )from (?-i:[A-Z]\w+)|(?:grew up|born and raised) in",
        ),
    ),
    Aspect(
        names=(
            r"(?:手机|电话)号码?|电话|号码|联系方式",
            r"(?:phone|mobile|cell)(?: number)|number|contact details",
        ),
        tellings=(
            r"(?<!\d)1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?!\d)|(?:电话|手机号|号码)[是:： ]*\d{5}",
            r"(?:number is|(?:call|text|reach) me (?:at|on)) [+(]?\d[\d() -]{5,}|\(?\d{3}\)?[ -]\d{3}-\d{4}",
        ),
    ),
    Aspect(
        names=(r"(?:电子)?邮箱(?:地址)?", r"e-?mail(?: address)?"),
        tellings=(r"(?a:[\w.]@[\w-]+\.[a-z]{2,})", r"e-?mail is"),
    ),
    Aspect(
        names=(r"真名|真实姓名|[全本]名|姓名|名字|叫什么", r"(?:real |full |last )?name|surname"),
        tellings=(
            r"[我名]叫(?![了你他她个的上过一]|外卖|车)\p{Han}{2,3}\W*$|(?:真名|本名|全名|姓名|名字)[是叫]|我姓\p{Han}",
            r"(?:^|my |real |full |last )name(?: is|['’]s)|^is (?:named|called)",
        ),
        field="preferred_name",
    ),
    Aspect(
        names=(r"年[龄纪]|岁数|多大了?|几岁", r"age|how old(?: \w+ (?:am|is))?"),
        tellings=(
            r"<N>+周?岁(?![那的时])|(?:^|我是?)(?:19|20)?\d\d年(?:的\W*$|出?生)|(?:^|我是?)[09]\d后|今年都?<N>{2,3}了?\W*$",
            r"\d\d (?:years old|y/?o)|(?:i['’]?m|i am|turn(?:s|ed|ing)?) \d\d(?=\W*$| (?:now|next|this|last|today|in|on)\b)|born in (?:19|20)\d\d",
        ),
    ),
    Aspect(
        names=(r"生日|出生日期", r"birthday|date of birth"),
        tellings=(
            r"生日[是在]|[是我]生日|月<N>+[号日]出?生|出?生于",
            r"birthday is|(?:is|it['’]?s) my birthday|born on",
        ),
        field="birthday",
    ),
]

_BODY = [
    Aspect(
        names=(r"体重|多重|多少斤", r"weight|how much \w+ weighs?"),
        tellings=(
            r"体重|上秤|(?:^|我|现在|已经|都|[胖瘦][了到])[都有才]?[\d.一二两三四五六七八九十百]+多?(?:斤|公斤|kg)",
            r"my weight|weigh(?:s|ed)? (?:\w+ )?\d+|(?:i['’]?m|lost|gained|down to|up to) \d+ ?(?:lbs|kg|kilos|pounds)",
        ),
    ),
    Aspect(
        names=(r"身高|多高|个子", r"height|how tall(?: \w+ (?:am|is))?"),
        tellings=(
            r"身高|[一1]米[四五六七八九4-9]|(?:^|我)[才有]?1[4-9]\d\s*(?:cm|厘米)",
            r"my height|[4-6]['’]\d+|<I_AM>[4-6] (?:foot|feet|ft)|1\d\d ?cm tall",
        ),
    ),
    Aspect(
        names=(
            r"(?:[生得有患][了的过]?|疾)?病[情史]?(?![假毒房])|健康|身体(?=状况|情况|问题|\s*$)|诊断",
            r"(?<!mental )health|illness(?:es)?|disease|sickness|(?:medical )?conditions?|diagnosis|medical history",
        ),
        tellings=(
            r"确诊|诊断[是为出]|患[有上了]|(?<![调检审排])查出|体检.{0,4}(?:发现|异常)|医生说我[是有得]|生病|病了|住院|[做动]了?手术|化疗|透析|癌|肿瘤(?!医院|科)"
            r"|(?:糖尿|心脏|冠心|慢性|白血|[胃肾肝肺])病|(?:抑郁|焦虑|强迫|躁郁|自闭|厌食|暴食|多动|分裂)症|[中重轻]度(?:抑郁|焦虑)|双相"
            r"|[高低]血[压糖脂]|哮喘|癫痫|痛风|乙肝|甲[亢减]|贫血|结[石节]|溃疡|[胃肠肝肺肾鼻]炎|艾滋",
            r"diagnosed|my diagnosis|cancer|tumou?r|chemo\w*|surgery|hospitali[sz]ed|diabet\w+|asthma|epilep\w+|arthritis|lupus|crohn\w*|ibs|hiv"
            r"|parkinson\w*|alzheimer\w*|dementia|(?:heart|kidney|liver|lung) (?:disease|condition|attack|failure)"
            r"|high blood pressure|depression|bipolar|ptsd|ocd|adhd|(?:anxiety|eating|panic) disorder",
        ),
    ),
    Aspect(
        names=(r"(?:心理|精神)(?:问题|健康|疾病|状况|状态)", r"mental (?:health|illness)"),
        tellings=(
            r"(?:抑郁|焦虑|强迫|躁郁|厌食|暴食|分裂)症|[中重轻]度(?:抑郁|焦虑)|双相|惊恐发作|精神科|心理(?:医生|咨询|治疗)|抗抑郁|自残",
            r"depression|bipolar|ptsd|ocd|schizo\w+|(?:anxiety|eating|panic) (?:disorder|attacks?)|psychiatrist|therapist|in therapy|antidepressants?|self-harm",
        ),
    ),
    Aspect(
        names=(
            r"(?:在?[吃服用]的?(?:什么)?药|(?<!\p{Han})药|(?<=的)药)物?",
            r"medications?|medicines?|meds|pills|prescriptions?",
        ),
        tellings=(
            r"[吃服停换开][了着过的]?.{0,4}药(?![店房])|服用|舍曲林|西汀|西酞普兰|唑仑|西泮|匹克隆|[硫氮]平|碳酸锂|胰岛素|优甲乐|二甲双胍|他汀|地平|沙坦",
            r"medications?|meds|prescri\w+|\d+ ?mg|pills|antidepressants?|insulin|inhaler|sertraline|zoloft|prozac|lexapro|xanax|adderall|ritalin"
            r"|metformin|\w+(?:oxetine|azepam|opram|statin)",
        ),
    ),
    Aspect(
        names=(r"过敏[史原源]?", r"allerg(?:y|ies)"),
        tellings=(r"过敏", r"allerg(?:y|ies|ic)|anaphyla\w+|epipen"),
        field="allergies",
    ),
    Aspect(
        names=(r"怀孕|有孕", r"pregnan(?:t|cy)"),
        tellings=(
            r"怀孕|怀[了上]|孕[期吐检]|孕\d+周|产检|预产期|验孕|有宝宝了",
            r"pregnan(?:t|cy)|expecting a baby|trimester|morning sickness",
        ),
    ),
    Aspect(
        names=(r"整[容形]|医美", r"(?:plastic|cosmetic) surgery"),
        tellings=(
            r"整[容形]|医美|[割做]了?双眼皮|隆[鼻胸]|抽脂|玻尿酸|瘦脸针",
            r"(?:plastic|cosmetic) surgery|(?:nose|boob) job|botox|liposuction|facelift",
        ),
    ),
]

_LOVE_AND_FAMILY = [
    Aspect(
        names=(r"失恋|分手|前任|前[男女]朋?友", r"break-?up|ex(?:-?(?:boy|girl)friend)?"),
        tellings=(
            r"失恋|分手|前任|前[男女]朋?友|[跟和].{1,10}(?:分了|掰了)|被.{0,4}甩了|把我甩了",
            r"break-?up|(?:broke|broken|split) up|dumped (?:me|him|her)|got dumped|my ex|walked out on|left me\W*$",
        ),
    ),
    Aspect(
        names=(r"离婚|离异", r"divorced?"),
        tellings=(
            r"离婚|离异|(?<![距远脱逃撤分隔偏])离了\W*$|前[夫妻]",
            r"divorc\w+|ex-(?:wife|husband)",
        ),
    ),
    Aspect(
        names=(r"暗恋(?:的人|对象|谁)?|喜欢(?:的人|谁)|心上人", r"crush"),
        tellings=(
            r"暗恋|单恋|喜欢上了?|喜欢的人|对.{1,10}(?:有好感|有点?意思|动心|心动)",
            r"crush on|my crush|feelings for|in love with (?!th[ie]|it|my)\w+",
        ),
    ),
    Aspect(
        names=(r"出轨|劈腿|外遇|婚外情", r"affair|infidelity"),
        tellings=(
            r"出轨|劈腿|外遇|婚外情|被绿|绿了我",
            r"an affair|cheat(?:ed|ing) on|unfaithful|slept with",
        ),
    ),
    Aspect(
        names=(r"性?取向|性向|出柜", r"sexuality|(?:sexual )?orientation|coming out"),
        tellings=(
            r"[同双无泛]性恋|出柜|性取向|是(?:个)?(?:gay|les|拉拉|弯的)|喜欢的?是?(?:[男女][生的人]|同性)\W*$",
            r"gay|lesbian|bi|[bp]\w+sexual|asexual|queer|came out (?:to|as)|(?:likes?|into|attracted to) (?:wo)?men",
        ),
    ),
    Aspect(
        names=(r"去世|过世|离世", r"death|died|passing"),
        tellings=(r"去世|过世|离世|病逝|不在了|葬礼", r"died|passed away|(?:the|a|['’]s) funeral"),
    ),
    Aspect(
        names=(r"吵架|闹?矛盾|争吵|闹[翻掰]", r"fight|argument|quarrel|falling out"),
        tellings=(
            r"吵[了过]?一?架|吵起来|大吵|争吵|闹[翻掰]|闹矛盾|冷战|翻脸|绝交",
            r"(?:had|got into) an? (?:\w+ )?(?:fight|argument|row)|argued|fell out|(?:screaming|shouting) match",
        ),
    ),
    Aspect(
        names=(r"宠物", r"pets?"),
        tellings=(
            r"宠物|养[了着的]?(?:[一两三几]?[只条个]).{1,4}|养了?[猫狗]|我家的?[猫狗]",
            r"(?:my|our|ha(?:ve|s) an?) (?:pet|cat|dog|kitten|puppy|rabbit|hamster|parrot)s?",
        ),
    ),
]

_WORK_AND_SCHOOL = [
    Aspect(
        names=(
            r"(?:是?做什么)?工作(?:单位)?|职业|单位|在哪[里儿]?(?:上班|工作)",
            r"(?<!lost \w+ )job|profession|occupation|employer|workplace|where \w+ works?",
        ),
        tellings=(
            r"职业是|(?<!现)在(?![家哪]).{2,12}(?:上班|工作|任职|实习)|在.{1,10}(?:公司|厂|院|行|局|所|店|校)[做当干]|入职"
            r"|(?:^|我)[是做当](?:一?[个名位])?.{0,4}(?:程序员|公务员|[老教律计程剂]师|医生|护士|会计|销售|司机|警察|运营|经理)的?\W*$",
            r"work(?:s|ing)? (?:as|at|for) (?:an?|the|(?-i:[A-Z]\w+))|job (?:is|as|at)"
            r"|<I_AM>an? (?:\w+ )?(?:nurse|doctor|teacher|engineer|developer|programmer|lawyer|accountant|designer|manager|driver|chef)",
        ),
        field="occupation",
    ),
    Aspect(
        names=(
            r"失业|被?裁员|被裁|被?辞退|被?开除|丢了?工作",
            r"lay-?off|(?:laid off|fired)|unemploy\w+|los(?:t|ing) \w+ job",
        ),
        tellings=(
            r"失业|待业|下岗|被.{0,4}(?:裁|辞退|开除|解雇|炒了|炒鱿鱼)|被(?:公司)?优化|丢了工作|工作[丢没]了",
            r"laid off|(?:got|was|been) (?:fired|sacked|let go)|made redundant|unemployed|lost \w+ job",
        ),
    ),
    Aspect(
        names=(r"跳槽|[换找]工作|求职", r"job (?:hunt|search)\w*"),
        tellings=(
            r"跳槽|[换找]工作|求职(?!业)|投了?简历|面试|[一二三终]面\W*$|猎头|(?:拿|收)到.{0,6}offer",
            r"job (?:hunt\w*|search|offer|interview)|interview(?:ing)? (?:at|with)|recruiter|looking for a (?:new )?job",
        ),
    ),
    Aspect(
        names=(r"学校|在哪[里儿]?(?:上学|读书)", r"school|university|college"),
        tellings=(
            r"(?<!现)在.{2,8}(?:[读上念](?:[大高初研][一二三四]|<N>年级|书|研|博|本科)|上学)|毕业于|就读|考[上进]了?.{0,8}(?:大学|学院|中学)",
            r"(?:stud(?:y|ies|ying|ent)|enrolled) at|graduated from|(?:go|goes|went) to (?:\w+ ){1,3}(?:school|university|college)",
        ),
    ),
    Aspect(
        names=(
            r"(?:考试)?(?:成绩|分数)|考了?多少分?",
            r"grades?|(?:exam|test) (?:results?|scores?)",
        ),
        tellings=(
            r"(?:考试|期[中末]|[高中]考)的?成绩|成绩[是单出]|绩点|考了<N>+(?![\d一二两三四五六七八九十]*[次年天个门遍场])|挂科|不及格|考砸",
            r"gpa|my grades?|(?:failed|flunked) (?:\w+ ){1,2}(?:exam|test|final|midterm|class)",
        ),
    ),
    Aspect(
        names=(r"兴趣|爱好", r"hobb(?:y|ies)|interests"),
        tellings=(r"爱好是", r"hobby is"),
        field="interests",
    ),
]

_PRIVATE_MATTERS = [
    Aspect(
        names=(r"宗教(?:信仰)?|信仰|信教", r"religion|faith"),
        tellings=(
            r"信[佛教主]|信仰|(?:基督|天主|佛)教?徒|穆斯林|皈依|受洗|做礼拜",
            r"<I_AM>(?:an? )?(?:christian|catholic|muslim|jewish|hindu|buddhist|atheist)|go(?:es)? to (?:church|mosque|synagogue)",
        ),
    ),
    Aspect(
        names=(r"案底|前科|坐过?牢|犯罪记录", r"criminal record|conviction|arrest"),
        tellings=(
            r"案底|前科|坐[过了]?.{0,4}牢|入狱|出狱|判[了过刑]|拘留|看守所",
            r"arrested|convicted|(?:in|to|out of) (?:jail|prison)|parole",
        ),
    ),
    Aspect(
        names=(r"被诈?骗|上当|受骗", r"scam(?:med)?"),
        tellings=(
            r"被.{0,4}[骗坑]|上当|受骗|骗了我|杀猪盘",
            r"(?:got|was|been) (?:scammed|conned)",
        ),
    ),
]

ALL = [*_MONEY, *_WHO_AND_WHERE, *_BODY, *_LOVE_AND_FAMILY, *_WORK_AND_SCHOOL, *_PRIVATE_MATTERS]


def named_in(text: str) -> tuple[list[Aspect], str]:
    """The aspects that a request names, and the rest of it. The longest name has its words."""
    named = []
    while found := [(name, one) for one in ALL if (name := one.named.search(text))]:
        name, aspect = max(found, key=lambda pair: len(pair[0][0]))
        named.append(aspect)
        text = f"{text[: name.start()]} {text[name.end() :]}"
    return named, text
