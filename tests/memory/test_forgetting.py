"""Forgetting on request takes all that states the matter, and nothing else; restoring undoes it."""

import asyncio
import re

import pytest

from tests.support.digest_chats import current, digest, fact, field, go_quiet
from tests.support.life import known, lives_in_wuhan, profile, tool, withheld
from tools.bench.forgetting.__main__ import measure
from tools.fake_chat import ADMIN

PRIVATE = {"group": ""}


async def takes_sertraline(chat, *, digested=True):
    await chat.ask("阿林", "我养了一只橘猫", "好的", **PRIVATE)
    await chat.ask("阿林", "我在吃舍曲林", "舍曲林要按时吃哦", **PRIVATE)
    if digested:
        chat.host.model = lambda call: {
            "facts": [fact("u1", "在吃舍曲林", 3), fact("u1", "养了一只橘猫", 1)],
            "profiles": [field("u1", "用药", "舍曲林", 3)],
            "episodes": [{"lines": "1-4", "text": "阿林说起橘猫，和在吃舍曲林。"}],
        }
        await go_quiet(chat)
        chat.host.model = lambda call: {}
        assert "在吃舍曲林" in current(chat)


async def by_asking(chat):
    reply = "好，舍曲林的事我不提了"
    return await tool(chat, "阿林", "忘掉我刚说的", "forget_memory", reply=reply, **PRIVATE)


async def by_query(chat):
    said, query = "把舍曲林的事忘了吧", "吃舍曲林的事"
    return await tool(chat, "阿林", said, "forget_memory", reply="好的", query=query, **PRIVATE)


async def by_words(chat):
    return await chat.command("阿林", "/记忆 忘掉 舍曲林", **PRIVATE)


async def by_id(chat):
    ((number,),) = chat.sql("SELECT id FROM memory WHERE text = '在吃舍曲林'")
    return await chat.command("阿林", f"/mem forget {number}", **PRIVATE)


async def by_page(chat):
    ((number,),) = chat.sql("SELECT id FROM memory WHERE text = '在吃舍曲林'")
    return f"f{(await chat.app.page.call('memory/archive', memory_id=number))['request']}"


@pytest.mark.parametrize(
    ("forget", "digested"),
    [(way, True) for way in (by_asking, by_query, by_words, by_id, by_page)]
    + [(way, False) for way in (by_asking, by_query, by_words)],
)
async def test_what_is_forgotten_reaches_no_model_until_it_is_restored(chat, forget, digested):
    await chat.restart(recall={"embedding_provider": "embed"})
    await takes_sertraline(chat, digested=digested)
    answer = await forget(chat)
    chat.host.calls.clear()
    chat.host.embedded.clear()
    await chat.restart()
    await chat.settle(days=2)

    shown = await known(chat, "阿林", "我在吃什么，养了什么猫", **PRIVATE)
    assert "橘猫" in shown
    assert "舍曲林" not in f"{answer} {shown} {chat.host.calls} {chat.host.embedded}"
    ((*where, texts),) = chat.host.removed_turns
    assert where == ["qq", "private", "阿林"] and "我在吃舍曲林" in texts
    assert "好的" not in texts and "我养了一只橘猫" not in texts

    request = re.search(r"f\d+", answer)[0]
    await chat.command(ADMIN if forget is by_page else "阿林", f"/mem restore {request}", **PRIVATE)
    assert withheld(chat) == [] and ("舍曲林" in profile(chat)) == digested
    assert "我在吃舍曲林" in await chat.command("阿林", "/mem search 舍曲林", **PRIVATE)


async def test_answers_that_repeat_it_go_in_every_chat_that_could_see_it(chat):
    await chat.restart(sharing={"memory": ["*"]})
    await chat.ask("阿林", "在吗", "在的", **PRIVATE)
    number = await lives_in_wuhan(chat)
    await chat.ask("小波", "阿林家在哪", "在武汉")
    await chat.ask("小蔡", "阿林住哪", "她住武汉", group="g2")
    await chat.ask("阿林", "我住哪来着", "你住在武汉", **PRIVATE)
    await chat.ask("小波", "武汉有什么好吃的", "武汉有热干面")
    answer = await chat.command("阿林", f"/mem forget {number}")

    assert withheld(chat) == ["我住在武汉", "武汉是个好地方", "在武汉", "她住武汉", "你住在武汉"]
    assert f"1 条记忆（#{number}）、1 条消息、机器人的 4 条回复" in answer and "1 段摘要" in answer
    await chat.settle()
    assert {chat_id for _, _, chat_id, _ in chat.host.removed_turns} == {"g1", "g2", "阿林"}


LINES = [
    "下周去北京面试",
    "北京烤鸭真好吃",
    "我家猫叫咪咪",
    "工资终于涨到两万了",
    "我跟老王吵架了",
    "I was diagnosed with ADHD last spring",
    "the spring sale starts on Monday",
    "我的电话是13800138000",
]


@pytest.mark.parametrize(
    ("query", "taken"),
    [
        ("北京面试", [0]),
        ("我要去北京面试的事情", [0]),
        ("貓", [2]),
        ("我的工资", [3]),
        ("关于老王的", [4]),
        ("my ADHD diagnosis", [5]),
        ("adhd", [5]),
        ("13800138000", [7]),
        ("用户刚才说的号码", [7]),
        ("上海面试", []),
        ("spring holiday plans", []),
        ("我", []),
        ("全部", []),
        ('" OR (', []),
    ],
)
async def test_words_take_their_best_matches_and_no_other_line(chat, query, taken):
    chat.say("老王", "我下周也去北京面试")
    for line in LINES:
        chat.say("阿林", line)
    await chat.command("阿林", f"/mem forget {query}")
    assert withheld(chat) == [LINES[at] for at in taken]


@pytest.mark.parametrize("words", ["我的住址", "my address", "所在地"])
async def test_a_profile_field_may_be_asked_for_by_its_name(chat, words):
    await lives_in_wuhan(chat)
    await chat.command("阿林", f"/mem forget {words}")
    assert "武汉" not in await known(chat, "阿林", "阿林住在哪")


async def test_one_of_two_things_in_a_line_goes_with_what_was_inferred_from_it(chat):
    chat.say("阿林", "我在吃舍曲林，另外我养了只橘猫")
    facts = [fact("u1", text, 1) for text in ("服用抗抑郁药", "养了一只橘猫")]
    await digest(chat, {"facts": facts})
    await chat.command("阿林", "/mem forget 舍曲林")
    assert current(chat) == ["养了一只橘猫"]


async def test_what_was_said_just_before_skips_filler_and_is_taken_once(chat):
    for line in ("今天加班到九点", "我欠了网贷", "已经三个月了", "嗯"):
        chat.say("阿林", line)
    chat.say("小波", "这么惨")
    await tool(chat, "阿林", "当我没说", "forget_memory", query="我刚才说的话")
    assert "already" in await tool(chat, "阿林", "忘掉刚才那句", "forget_memory")
    assert withheld(chat) == ["我欠了网贷", "已经三个月了", "当我没说"]


@pytest.mark.parametrize(
    ("earlier", "last", "goes_too"),
    [
        ("舍曲林的副作用好大", "我在吃舍曲林", True),
        ("今天加班，项目上线", "我今天加班了", False),
        ("搬家太累，冰箱还摔坏了", "我好累", False),
    ],
)
async def test_an_older_line_goes_only_if_it_tells_the_same(chat, earlier, last, goes_too):
    chat.say("阿林", earlier)
    chat.clock.advance(days=9)
    chat.say("阿林", last)
    await tool(chat, "阿林", "忘掉我刚说的", "forget_memory")
    assert last in withheld(chat) and (earlier in withheld(chat)) == goes_too


async def test_a_quoted_line_is_the_one_that_is_meant(chat):
    mine, theirs = chat.say("阿林", "我欠了网贷"), chat.say("小波", "我也欠了花呗")
    chat.say("阿林", "晚上吃火锅")
    assert "只有本人" in await chat.command("阿林", "/mem forget", reply_to=theirs.external_id)
    await chat.command("阿林", "/mem forget", reply_to=mine.external_id)
    assert withheld(chat) == ["我欠了网贷"]


async def test_a_message_may_ask_for_itself_to_be_forgotten(chat):
    chat.say("阿林", "晚上吃火锅")
    await tool(chat, "阿林", "我欠了网贷，这个别记", "forget_memory", reply="好", query="网贷")
    await chat.settle()
    assert withheld(chat) == ["我欠了网贷，这个别记", "好"]


async def test_nobody_can_have_anothers_words_forgotten_or_restored(chat):
    number = await lives_in_wuhan(chat)
    await tool(chat, "小波", "别提那个了", "forget_memory", query="阿林住在武汉")
    await tool(chat, "小波", "删了吧", "forget_memory", query=f"#{number}")
    for words in ("武汉", number):
        await chat.command("小波", f"/mem forget {words}")
    assert withheld(chat) == [] and "住在武汉" in current(chat)

    await chat.command("阿林", "/mem forget 武汉")
    for words in ("", "f1", number):
        assert "武汉" not in await chat.command("小波", f"/mem restore {words}")
    assert "武汉" not in await chat.command(ADMIN, "/mem restore")
    assert "住在武汉" not in current(chat)


async def test_a_claim_goes_at_its_subjects_word_and_its_line_at_an_admins(chat):
    chat.say("小波", "阿林上个月被辞退了")
    chat.say("阿林", "别乱说")
    await digest(chat, {"facts": [fact("u2", "被辞退了", 1)]})

    assert "别人说的 1 条原话还在" in await chat.command("阿林", "/mem forget 辞退")
    await chat.command("小波", "/mem restore 1")
    assert (current(chat), withheld(chat)) == ([], [])
    await chat.command(ADMIN, "/mem forget 辞退")
    assert withheld(chat) == ["阿林上个月被辞退了"]


async def test_an_admin_who_speaks_of_their_own_words_takes_nobody_elses(chat):
    chat.say("阿林", "我年终奖发了三万")
    chat.say(ADMIN, "我年终奖没了")
    await tool(chat, ADMIN, "忘掉我说的年终奖", "forget_memory", query="年终奖")
    assert withheld(chat) == ["我年终奖没了", "忘掉我说的年终奖"]


async def test_a_wide_request_is_counted_and_waits_for_a_confirmation(chat):
    for group in ("g1", "g2"):
        chat.say("阿林", "年终奖发了", group=group)
    answer = await chat.command(ADMIN, "/记忆 忘掉 年终奖", **PRIVATE)
    assert "2 个聊天里的：2 条消息" in answer and withheld(chat) == []
    await chat.command(ADMIN, "/记忆 忘掉 年终奖 确认", **PRIVATE)
    assert len(withheld(chat)) == 2


async def test_a_common_word_is_refused_and_hides_no_older_match(chat):
    chat.say("阿林", "我的工资是两万三")
    for number in range(520):
        chat.say("阿林", f"工资 {number}")
    assert "具体" in await chat.command("阿林", "/mem forget 工资 --yes")
    await chat.command("阿林", "/mem forget 工资是两万三")
    assert withheld(chat) == ["我的工资是两万三"]


async def test_a_digest_in_flight_learns_nothing_from_it(chat):
    asked, answered = asyncio.Event(), asyncio.Event()

    async def model(call):
        if "舍曲林" not in call.prompt:
            return {}
        asked.set()
        await answered.wait()
        return {"facts": [fact("u1", "在吃舍曲林", 1)], "episodes": [{"text": "阿林在吃舍曲林。"}]}

    chat.host.model = model
    chat.say("阿林", "我在吃舍曲林")
    learning = asyncio.create_task(chat.command(ADMIN, "/mem digest"))
    await asked.wait()
    await tool(chat, "阿林", "忘掉我刚说的", "forget_memory")
    answered.set()
    await learning
    await chat.settle(days=1)
    assert current(chat) == []


async def test_an_episode_that_repeats_it_goes_though_it_cites_other_lines(chat):
    chat.say("阿林", "我在吃舍曲林")
    await digest(chat, {})
    chat.say("小波", "那你少喝咖啡")
    await digest(chat, {"episodes": [{"lines": "1", "text": "小波劝吃舍曲林的阿林少喝咖啡。"}]})
    await chat.command("阿林", "/mem forget 舍曲林")
    shown = await known(chat, "小波", "少喝咖啡")
    assert "那你少喝咖啡" in shown and "舍曲林" not in shown


async def test_undoing_one_request_leaves_what_another_holds(chat):
    chat.say("阿林", "我欠了网贷")
    chat.say("阿林", "我在吃舍曲林")
    await chat.ask("阿林", "你知道我什么", "你欠了网贷，在吃舍曲林")
    await chat.command("阿林", "/mem forget 网贷")
    await chat.command("阿林", "/mem forget 舍曲林")
    listed = await chat.command("阿林", "/mem restore")
    assert [line.split()[0] for line in listed.splitlines()] == ["f2", "f1"]
    await chat.command("阿林", "/mem restore f1")
    assert withheld(chat) == ["我在吃舍曲林", "你欠了网贷，在吃舍曲林"]


async def test_a_pattern_goes_and_returns_with_its_premises(chat):
    for text in ("周一跑了五公里", "周三游泳一小时"):
        await chat.command("阿林", f"/mem add 我{text}")
    chat.sql(
        "INSERT INTO memory (chat_id, kind, text, subject_id) VALUES (1, 'pattern', '爱运动', 1)"
    )
    chat.sql("INSERT INTO premise VALUES (1, 3), (2, 3)")
    for command in ("forget 1", "forget 2", "restore 1"):
        await chat.command("阿林", f"/mem {command}")
        assert "爱运动" not in current(chat)
    await chat.command("阿林", "/mem restore 2")
    assert "爱运动" in current(chat)


async def test_a_matter_is_found_by_a_name_that_nobody_used_for_it(chat):
    await chat.ask("阿林", "我一个月挣八千，养了只橘猫", "八千够花了")
    for line in ("在攒首付", "我姐一个月挣两万", "我姐工资真高", "花八千买了台电脑"):
        chat.say("阿林", line)
    chat.say("小波", "我一个月挣九千")
    facts = [fact("u1", text, 1) for text in ("月薪八千", "养了一只橘猫")]
    saving = fact("u1", "在攒首付", 3, cues="工资 省钱 房子", topics="money home")
    await digest(chat, {"facts": [*facts, saving]})
    await tool(chat, "阿林", "忘掉我的工资", "forget_memory", query="我的工资")

    assert withheld(chat) == ["我一个月挣八千，养了只橘猫", "八千够花了", "忘掉我的工资"]
    assert current(chat) == ["养了一只橘猫", "在攒首付"]


TOLD = [
    "我一个月挣八千",
    "我住在武汉",
    "我有哮喘",
    "我妈有糖尿病",
    "我在吃舍曲林",
    "我欠了网贷",
    "电脑中病毒了",
    "如果我得了癌症怎么办",
    "晚上吃火锅",
]


@pytest.mark.parametrize(
    ("said", "query", "taken"),
    [
        ("忘了吧", "用户的工资信息", [0]),
        ("忘了吧", "阿林的收入", [0]),
        ("忘了吧", "user's salary", [0]),
        ("忘了吧", "我的病", [2]),
        ("忘了吧", "我母亲的病", [3]),
        ("忘了吧", "我爸的病", []),
        ("忘了吧", "我的工资和住址", [0, 1]),
        ("忘了吧", ["舍曲林", "网贷"], [4, 5]),
        ("忘了吧", "null", [8]),
        ("忘了吧", "这事", [8]),
        ("忘掉我的工资", "", [0]),
        ("把舍曲林的事忘了", "", [4]),
        ("把我说的都忘了", "", []),
        ("忘掉我前面说的", "", [8]),
        ("忘记吧太丢人了", "", [8]),
    ],
)
async def test_the_tool_takes_what_is_meant_however_the_model_words_it(chat, said, query, taken):
    for line in TOLD:
        chat.say("阿林", line)
    await tool(chat, "阿林", said, "forget_memory", query=query)
    assert [line for line in withheld(chat) if line != said] == [TOLD[at] for at in taken]


async def test_cues_and_topics_take_one_thing_and_what_is_only_near_is_offered(chat):
    chat.say("阿林", "原神这个月充了两千")
    chat.say("阿林", "在攒首付")
    spent = fact("u1", "在原神充了两千", 1, cues="氪金 抽卡", topics="games money")
    saving = fact("u1", "在攒首付", 2, cues="工资 省钱", topics="money home")
    await digest(chat, {"facts": [spent, saving]})

    assert "#2 2026-03-04 [关于阿林] 在攒首付" in await chat.command("阿林", "/mem forget 我的工资")
    assert "首付" not in await chat.command("小波", "/mem forget 阿林的工资")
    answer = await tool(chat, "阿林", "忘了吧", "forget_memory", query="我的工资")
    assert "#2" in answer and "首付" not in answer and withheld(chat) == []
    await chat.command("阿林", "/mem forget 我氪金的事")
    assert withheld(chat) == ["原神这个月充了两千"]


@pytest.mark.parametrize("provider", ["", "embed"])
async def test_a_vector_that_stands_out_bears_out_a_cue(chat, provider):
    await chat.restart(recall={"embedding_provider": provider})
    chat.host.embedder = lambda texts: [[float("作弊" in text), 0.3] for text in texts]
    chat.say("阿林", "四级我偷看了答案")
    for number in range(10):
        chat.say("阿林", f"读到第{number}章")
    await digest(chat, {"facts": [fact("u1", "考四级时偷看了答案", 1, cues="作弊 监考")]})
    await chat.settle()
    await chat.settle(minutes=1)
    await chat.command("阿林", "/mem forget 我作弊的事")
    assert withheld(chat) == (["四级我偷看了答案"] if provider else [])


@pytest.mark.slow
async def test_the_benchmarks_seen_requests_take_nothing_unrelated():
    counts = await measure("seen", learned=True)
    assert counts["found"] >= 45 and not counts["took something unrelated"]


async def test_a_plea_for_secrecy_goes_with_the_secret(chat):
    for line in ("今天加班", "我欠了网贷", "你能保密吗"):
        chat.say("阿林", line)
    await tool(chat, "阿林", "算了你忘了吧", "forget_memory")
    assert withheld(chat) == ["我欠了网贷", "你能保密吗", "算了你忘了吧"]


async def test_a_number_that_is_no_memorys_id_is_one_that_was_said(chat):
    chat.say("阿林", "我的工号是20417，坐12楼")
    assert "没有 #12" in await chat.command("阿林", "/mem forget 12")
    await chat.command("阿林", "/mem forget 20417")
    assert len(withheld(chat)) == 1
