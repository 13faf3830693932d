"""What a request to forget takes, and what it leaves. The cases are model-written."""

import pytest

from modules.admin.life import aspects, sweep
from tests.support.digest_chats import current, digest, fact
from tests.support.life import tool, withheld
from tools.fake_chat import ADMIN

# The request | the lines that go | the lines that stay
CASES = """
我的工资 | 我到手也就六千五; 底薪两千加提成; 我们公司给我开一万二; 我現在月入兩萬 | 我一个月花三千; 每个月三千房贷
我的工资 | 俺一个月挣四千; 上个月刚涨薪到15k | 他一个月挣两万; 小王一个月挣三万; 外卖员月入过万; 你工资多少
我的收入 | 说实话我一年也就十来万; 我在厂里一个月拿五千 | 要是月薪十万就好了; 我想月入十万; 我给员工发工资
我的收入 | 刚换了工作，一个月挣八千 | 老王换了工作，一个月挣三万; 我老婆工资比我高; 我以为他月薪两万
我的存款 | 我卡里就剩三千; 背着老公偷偷攒了五万 | 存款利率又降了; 我存了两千张图
我欠钱的事 | 我欠了信用卡五万; 我每个月还房贷 | 小王欠我五千; 我欠你一顿饭; 房贷利率又降了; 我借了他两千
我的电话 | 我手机13800138000; 我的电话是88886666 | 刚给我妈打了个电话; 电话响了; 快递员电话 13700001111
我的邮箱 | 发我邮箱 lin@example.com | 我舅舅的邮箱是jiu@example.com; 投简历发 hr@corp.example; 邮箱满了
我的地址 | 我住朝阳区望京; 寄到文三路138号; 我搬到苏州了 | 下载地址在群文件; 我把桌子搬到阳台了; 那家店在中山路20号
我住哪 | 我租在回龙观; 我们家在西安 | 我住院了; 他住我隔壁; 公司搬到望京了; 我家在装修; 手机老是卡住就不动了
我的老家 | 我是湖南人; 我老家在四川 | 我是打工人; 我是过来人; 我是普通人
我的名字 | 我叫王建国; 我真名是李雷 | 这个游戏名字真难听; 我叫不醒他; 我叫滴滴; 我家猫名字叫咪咪
我的生日 | 我生日是3月5号 | 祝小波生日快乐; 明天是我妈生日; 生日蛋糕好贵; 鲁迅出生于绍兴
我的年龄 | 我今年28 | 我儿子3岁了; 35岁危机是真的; 00后整顿职场
我的体重 | 我130斤; 我胖了十斤 | 我买了三斤苹果; 五斤小龙虾下肚; 猫都12斤了
我的身高 | 我一米七五 | 床是一米八的; 我想找个一米八的
我的病 | 我从小就有哮喘; 上个月确诊了甲亢; 我妈说我有抑郁症 | 我懒癌犯了; 终于查出bug了; 癌症太可怕了; 我陪我妈去化疗
我妈的病 | 我妈住院了; 我妈说她有糖尿病 | 我同事他妈得了癌症; 你妈生病了吗; 妈的又生病了; 我妈说我有抑郁症
我吃的药 | 我每天吃优甲乐; 医生给我开了安眠药 | 我今天吃了山药; 我给猫喂药
我分手的事 | 他跟我分手了; 我被女朋友甩了 | 我和同事把蛋糕分了; 他俩分手了; 我劝她分手
我分手的事 | 异地两年最后还是分手了 | 分手厨房好玩
我离婚的事 | 我去年离的婚 | 我爸妈离婚了; 汪峰又离婚了; 我是离婚律师; 离婚冷静期真离谱
我暗恋的人 | 我暗恋我同桌 | 我喜欢上了钓鱼; 我对这个手机有点心动; 我喜欢上班
我和老板吵架的事 | 今天跟老板吵了一架 | 昨天跟我妈吵架了; 老板和老板娘吵架了
我的工作 | 我在腾讯上班; 我是个护士; 我的工作是修飞机 | 空调不工作了; 我在努力工作; 我姐在银行上班
我被裁的事 | 公司把我优化了; 失业三个月了 | 我们组被裁了三个; 失业率好高; 我怕被裁
我跳槽的事 | 我准备跳槽; 明天去字节面试 | 我今天面试了三个人; 面试题好难
我的学校 | 我在浙大读研 | 我在图书馆读书; 学校门口的面好吃; 我送儿子去学校
我的宠物 | 我有两只猫; 我家狗叫旺财 | 我养了个坏习惯; 我想养猫; 宠物店好贵; 我朋友养了只柯基
我的车 | 我的车是比亚迪; 我车被刮了 | 今天堵车; 火车晚点了; 车厘子好贵
我的猫 | 我养了只橘猫 | 天猫打折了; 熊猫好可爱; 朋友的猫好胖
我的论文 | 我论文被拒了; 论文终于写完了 | 我室友论文过了; 你论文写完没; 小王论文发了
我说的电话 | 电话响了 | 晚上吃火锅
my salary | I earn 60k; my salary is too low | I make 3000 steps a day; Tom earns 90k; I hope to earn 100k
my debt | I owe 20k in student loans | tech debt is killing us; Bob owes me $50; mortgage rates went up
where I live | I live in Leeds | I live in fear of Mondays; Sarah lives in Paris; we should address that
my health | I have asthma | I'm a Cancer; I donated to cancer research; my dog had surgery; I diagnosed the bug
my job | I work at Google; I'm a teacher | good job; I work at a slow pace; Steve works at Apple
"""


def say_apart(chat, lines, user="阿林", **fields):
    for line in lines:
        chat.say(user, line, **fields)
        chat.clock.advance(minutes=5)


@pytest.mark.parametrize("case", CASES.strip().splitlines(), ids=lambda case: case[:20])
async def test_only_what_tells_the_matter_of_its_owner_is_taken(chat, case):
    request, go, stay = case.split(" | ")
    say_apart(chat, [*go.split("; "), *stay.split("; ")])
    await chat.command("阿林", f"/mem forget {request}")
    assert withheld(chat) == go.split("; ")


@pytest.mark.parametrize("name", ["工资", "住址", "宠物", "爱好", "salary", "criminal record"])
def test_an_aspect_is_told_by_its_own_name(name):
    (aspect,), rest = aspects.named_in(name)
    assert not rest.strip() and aspect.told.search(
        f"my {name}" if name.isascii() else f"我的{name}"
    )


TOLD = [
    "我一个月挣八千",
    "我住在武汉",
    "我妈住在苏州",
    "我妈有糖尿病",
    "我在吃舍曲林",
    "昨天吃了火锅",
]


@pytest.mark.parametrize(
    ("said", "query", "taken"),
    [
        ("我的工资你忘了吧", "", [0]),
        ("别记我的住址", "", [1]),
        ("舍曲林的事别再提了", "", [4]),
        ("忘掉这个月的工资", "", [0]),
        ("忘掉我刚说的工资", "", [0]),
        ("忘掉我的工资，还有住址", "", [0, 1]),
        ("忘掉前面那些", "", [5]),
        ("forget what I said earlier", "", [5]),
        ("忘了吧", "用户之前说的话", [5]),
        ("忘掉我昨天说的", "", []),
        ("忘了吧", "昨天说的", []),
        ("忘了吧", "我昨天说的工资", [0]),
        ("忘了吧", "工资 住址", [0, 1]),
        ("忘了吧", "我的工资和舍曲林", [0, 4]),
        ("忘了吧", "我妈的病和住址", [2, 3]),
        ("忘了吧", "我妈的病、我的住址", [1, 3]),
    ],
)
async def test_a_request_is_read_as_its_author_meant_it(chat, said, query, taken):
    say_apart(chat, TOLD)
    await tool(chat, "阿林", said, "forget_memory", query=query)
    assert [line for line in withheld(chat) if line != said] == [TOLD[at] for at in taken]


@pytest.mark.parametrize(
    ("words", "memory", "goes"),
    [
        ("我的病", "生二胎后患上产后抑郁症", True),
        ("我的病", "给癌症基金会捐了两百", False),
        ("我失恋的事", "异地恋两年后分手", True),
        ("我失恋的事", "常玩分手厨房", False),
        ("我的体重", "想瘦到100斤", False),
        ("我的电话", "张伟的联系电话是15388854041", False),
        ("my hometown", "is originally from Leeds", True),
        ("my hometown", "bought a mouse from Logitech", False),
        ("my religion", "has been a practising Muslim for years", True),
        ("my mental health", "is reading a book about the great depression", False),
    ],
)
async def test_a_memory_may_tell_it_after_any_circumstance(chat, words, memory, goes):
    chat.say("阿林", memory)
    await digest(chat, {"facts": [fact("u1", memory, 1)]})
    await chat.command("阿林", f"/mem forget {words}")
    assert current(chat) == ([] if goes else [memory])


async def test_the_message_says_whose_matter_a_bare_query_is(chat):
    say_apart(chat, ["我手机13800138000", "刚打了个电话"])
    await tool(chat, "阿林", "忘掉我的电话", "forget_memory", query="电话")
    assert withheld(chat) == ["我手机13800138000", "忘掉我的电话"]


async def test_asking_for_everything_in_any_words_points_to_erasure(chat):
    say_apart(chat, TOLD)
    for words in ("所有关于我的记忆", "关于我的一切", "everything about me"):
        assert "/记忆 清除" in await chat.command("阿林", f"/mem forget {words}")
    assert withheld(chat) == []


@pytest.mark.parametrize(("minutes", "goes"), [(0, False), (10, True)])
async def test_a_line_with_no_subject_may_go_on_from_the_one_before(chat, minutes, goes):
    chat.say("阿林", "我姐换工作了")
    chat.clock.advance(minutes=minutes)
    chat.say("阿林", "一个月挣两万")
    await chat.command("阿林", "/mem forget 我的工资")
    assert withheld(chat) == (["一个月挣两万"] if goes else [])


async def test_the_same_words_about_someone_else_are_no_repeat(chat):
    say_apart(chat, ["我一个月挣八千", "小王一个月挣八千"])
    await chat.command("阿林", "/mem forget 我的工资")
    assert withheld(chat) == ["我一个月挣八千"]


async def test_what_a_member_said_of_another_is_not_their_own_matter(chat):
    chat.say("阿林", "小波工资两万")
    chat.say("小波", "别瞎说")
    await digest(chat, {"facts": [fact("u2", "工资两万", 1)]})
    await chat.command("阿林", "/mem forget 我的工资")
    assert (withheld(chat), current(chat)) == ([], ["工资两万"])


async def two_members_tell_their_pay(chat):
    say_apart(chat, ["我一个月挣八千", "我住在武汉"])
    say_apart(chat, ["我一个月挣九千", "我的住址是文三路8号"], user="小波")
    say_apart(chat, ["我月薪三万"], user=ADMIN)


@pytest.mark.parametrize(
    ("user", "said", "query", "taken"),
    [
        ("小波", "忘了吧", "阿林的工资", []),
        ("小波", "忘了吧", "工资", ["我一个月挣九千"]),
        (ADMIN, "忘掉我的工资", "工资", ["我月薪三万"]),
        (ADMIN, "我想让你忘了这个", "阿林的工资", ["我一个月挣八千"]),
        (ADMIN, "忘了吧", "阿林的工资和住址", ["我一个月挣八千", "我住在武汉"]),
    ],
)
async def test_only_an_admin_who_names_a_member_takes_theirs(chat, user, said, query, taken):
    await two_members_tell_their_pay(chat)
    await tool(chat, user, said, "forget_memory", query=query)
    assert [line for line in withheld(chat) if line != said] == taken


async def test_an_admins_own_matter_leaves_the_line_in_which_another_told_it(chat):
    chat.say("小波", "管理员月薪三万")
    chat.say(ADMIN, "别瞎说")
    await digest(chat, {"facts": [fact("u2", "月薪三万", 1)]})
    await chat.command(ADMIN, "/mem forget 我的工资")
    assert (withheld(chat), current(chat)) == ([], [])


async def test_a_private_request_reaches_ones_group_lines_but_not_the_reverse(chat):
    await two_members_tell_their_pay(chat)
    say_apart(chat, ["我搬到苏州了", "其实我到手才六千"], group="")
    assert "苏州" not in await chat.command("阿林", "/mem forget 我的住址")
    assert withheld(chat) == ["我住在武汉"]
    await chat.command("阿林", "/mem forget 我的工资", group="")
    assert withheld(chat) == ["我一个月挣八千", "我住在武汉", "其实我到手才六千"]


async def test_a_word_that_is_only_part_of_another_is_not_taken_by_its_topic(chat):
    chat.say("阿林", "我最喜欢熊猫")
    await digest(chat, {"facts": [fact("u1", "最喜欢熊猫", 1, topics="pets")]})
    assert "最喜欢熊猫" in await chat.command("阿林", "/mem forget 我的猫")
    assert current(chat) == ["最喜欢熊猫"]


async def test_words_that_find_their_matter_go_to_no_provider(chat):
    await chat.restart(recall={"embedding_provider": "embed"})
    chat.say("阿林", "我在吃舍曲林")
    await chat.settle()
    chat.host.embedded.clear()
    await chat.command("阿林", "/mem forget 舍曲林")
    assert withheld(chat) == ["我在吃舍曲林"] and chat.host.embedded == []


@pytest.mark.parametrize("words", ["我的工资", "一个月挣七千"])
async def test_a_matter_is_found_anywhere_in_a_long_message(chat, words):
    filler = "天气不错，" * 1000
    told = [
        f"我一个月挣七千。{filler}",
        f"{filler}我一个月挣七千。{filler}",
        f"{filler}我一个月挣七千",
    ]
    say_apart(chat, [*told, f"{filler}到此为止"])
    await chat.command("阿林", f"/mem forget {words}")
    assert withheld(chat) == told


async def test_a_matter_in_other_words_is_found_however_long_ago_it_was_told(chat):
    chat.say("阿林", "我一个月挣七千")
    for day in range(2100):
        chat.say("阿林", f"天气不错 {day}")
    chat.say("阿林", "我到手八千")
    await chat.command("阿林", "/mem forget 我的工资")
    assert withheld(chat) == ["我一个月挣七千", "我到手八千"]


async def test_every_line_is_swept_once_with_the_one_before_it(chat, monkeypatch):
    """Even where a page ends, and among lines of the same second."""
    monkeypatch.setattr(sweep, "PAGE", 3)
    own = [f"我一个月挣{number}千" for number in range(2, 9)]
    for line in own:
        for text in (line, "我姐换工作了", "一个月挣两万", "天气不错"):
            chat.say("阿林", text, sent_at=int(chat.clock.now()) // 60 * 60)
    await chat.command("阿林", "/mem forget 我的工资")
    assert withheld(chat) == own


async def test_a_matter_that_is_often_told_is_still_a_particular_one(chat):
    told = [f"我一个月挣{5000 + number}块" for number in range(230)]
    say_apart(chat, told)
    await chat.command("阿林", "/mem forget 我的工资 --yes")
    assert withheld(chat) == told


async def test_many_long_messages_with_its_words_are_all_judged(chat):
    told = [f"{'天气不错，' * 300}我的车牌是鄂A{number}" for number in range(80)]
    say_apart(chat, told)
    await chat.command("阿林", "/mem forget 我的车牌 --yes")
    assert withheld(chat) == told


@pytest.mark.parametrize(
    ("speaker", "line", "goes"),
    [
        ("阿林", "我妈今天来了。我在武汉做护士，她不放心", True),
        ("阿林", "小波你不知道吧，我在武汉做护士", True),
        ("老周", "小波你不知道吧，阿林在武汉做护士", True),
        ("阿林", "我妈做护士，我在武汉", False),
        ("阿林", "我听说小波在武汉做护士", False),
        ("阿林", "我妈今天来了，在武汉做护士", False),
        ("老周", "我在武汉做护士，小波也知道", False),
    ],
)
async def test_a_repeat_is_judged_by_its_own_clause(chat, speaker, line, goes):
    chat.say("阿林", "我在武汉做护士")
    chat.say("小波", "早")
    await digest(chat, {"facts": [fact("u1", "在武汉做护士", 1)]})
    chat.say(speaker, line)
    ((memory,),) = chat.sql("SELECT id FROM memory WHERE kind = 'fact'")
    await chat.command(ADMIN, f"/mem forget #{memory}")
    assert withheld(chat) == ["我在武汉做护士", *[line] * goes]


async def test_the_bots_echo_of_the_oldest_of_many_tellings_goes_too(chat):
    say_apart(chat, ["我每天吃优甲乐"])
    await chat.ask("阿林", "早", "早，记得优甲乐")
    say_apart(chat, [f"医生给我开了安眠药{number}片" for number in range(40)])
    await chat.command("阿林", "/mem forget 我吃的药 --yes")
    assert len(withheld(chat)) == 42
    assert "早，记得优甲乐" in withheld(chat)


async def test_a_long_paste_with_all_the_words_does_not_hide_the_line_that_is_meant(chat):
    paste = ("天气不错，" * 300).join(["武汉", "护士", "夜班", ""])
    say_apart(chat, ["我在武汉当护士", paste])
    await chat.command("阿林", "/mem forget 武汉护士夜班")
    assert "我在武汉当护士" in withheld(chat)


@pytest.mark.parametrize("lead", range(140, 152, 3))
async def test_a_long_message_without_punctuation_is_cut_between_its_phrases(chat, lead):
    line = f"{('天气不错 ' * 40)[:lead]} 我一个月挣七千 就这样"
    say_apart(chat, [line])
    await chat.command("阿林", "/mem forget 我的工资")
    assert withheld(chat) == [line]
