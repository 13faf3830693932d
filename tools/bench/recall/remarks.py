"""Plain statements that touch an old line, and messages that touch nothing. Model-written."""

# The old line, and the statement that should bring it back.
TOUCHING = {
    "zh": [
        ("牙医说我这颗智齿得拔，吓死了", "明天又要去看牙了"),
        ("我家猫叫年糕，特别怕打雷", "外面打雷了"),
        ("我决定考研了，目标是浙大", "考研好难啊"),
        ("科目二又挂了，倒车入库压线", "下周再去考科目二"),
        ("我对芒果过敏，一吃就肿", "同事给了我一箱芒果"),
        ("房东说下个月要涨五百块房租", "房东又来敲门了"),
        ("最近在学吉他，手指都起茧了", "今天终于把吉他弦换了"),
        ("我妈腰不好，一直在做理疗", "陪我妈去做理疗"),
        ("报名了四月的半程马拉松", "马拉松的参赛包到了"),
        ("养了一盆薄荷，老是被我浇死", "薄荷又蔫了"),
        ("毕业论文的导师换成王教授了", "导师刚把论文打回来"),
        ("打球把膝盖扭了，医生让歇两个月", "膝盖还是有点疼"),
        ("我的签证材料还差一份在职证明", "签证终于下来了"),
        ("新买的相机是富士的，花了八千", "带着相机出门啦"),
        ("我家狗一洗澡就拆家", "狗又闯祸了"),
        ("失眠半个月了，褪黑素也没用", "昨晚又失眠"),
    ],
    "en": [
        ("The dentist says my wisdom tooth has to come out", "off to the dentist again tomorrow"),
        ("Our cat Biscuit hides whenever there is thunder", "huge thunder outside right now"),
        ("I failed my driving test on the parallel parking", "booked another driving test"),
        ("I'm allergic to peanuts, even a trace", "someone brought peanut cookies to the office"),
        ("The landlord wants to raise the rent by 200", "my landlord just called"),
        ("Started learning the cello, my fingers hurt", "finally restrung the cello"),
        ("Signed up for the half marathon in April", "marathon bib arrived today"),
        ("My thesis supervisor is now Professor Hale", "the thesis is killing me"),
        ("Twisted my knee at football, two months off", "knee still hurts a bit"),
        ("My visa application needs one more letter", "the visa came through!"),
        ("I keep overwatering my basil", "the basil is drooping again"),
        ("My sister is getting married in Lisbon", "just booked flights to Lisbon"),
        ("Bought a used Fuji camera for 600", "taking the camera out this weekend"),
        ("I have an interview at Acme on the 12th", "so nervous about the interview"),
        ("Our dog chewed through the sofa", "the dog did it again"),
        ("Trying to quit smoking, day three", "really want to smoke"),
    ],
}
SMALL_TALK = {
    "zh": """
        晚安啦 | 在吗 | 笑死我了 | 嗯嗯好的 | 太强了吧 | 今天好累 | 无聊 | 吃了吗 | 来了来了 | 你是谁呀
        | 哎 | 辛苦了 | 我回来了 | 有点意思 | 不会吧 | 行吧 | 唱首歌 | 夸夸我 | 你真笨 | 大家好 | 溜了溜了
        | 好热啊 | 怎么了 | 没事了 | 随便 | 新年快乐 | 你在吗？ | 为什么呀 | [戳一戳] | [图片] | 🤣🤣 | 233333
    """,
    "en": """
        night all | you there? | lol | sure thing | that's awesome | long day | bored | I'm back | who are you
        | ugh | thanks a lot | not bad | for real? | whatever | sing a song | cheer me up | brb | hey folks
        | gotta go | it's so hot | what's up | never mind | happy new year | why though | omg | same here
        | how are you doing? | my bad | see you later | 👍 | sounds good | hehehe
    """,
}
NEVER_DISCUSSED = {
    "zh": """
        量子纠缠是什么原理 | 秦始皇哪一年统一六国 | 红烧肉怎么做 | 火星上有没有液态水 | 解释一下傅里叶变换
        | 企鹅为什么不会飞 | 我想学陶艺 | 楼下开了家修鞋铺
    """,
    "en": """
        how does quantum entanglement work? | when did the Ottoman empire fall? | explain Fourier transforms
        | why can't penguins fly? | what is the boiling point of ethanol? | who invented the zeppelin?
        | thinking of taking up falconry | a cobbler opened downstairs
    """,
}


def each(remarks: str) -> list[str]:
    return [remark.strip() for remark in remarks.split("|") if remark]
