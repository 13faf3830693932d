"""Counts, plans, links and the report."""

import random
from collections import Counter

import pytest

from modules.core.text import media
from tests.support.digest_chats import digest, fact, field
from tools.fake_chat import ADMIN


async def command(chat, user, text, **fields):
    chat.clock.advance(minutes=1)
    return await chat.command(user, text, **fields)


async def withhold(chat, like):
    await chat.app.catch_up()
    chat.sql("INSERT INTO withholding (id, reason, asked_at) VALUES (99, 'forgotten', 0)")
    chat.sql("INSERT INTO withheld SELECT id, 99 FROM message WHERE text LIKE ?", like)


# Counts


@pytest.mark.parametrize("word", ["", "原神", "草", "原神启动", "pizza"])
async def test_counts_are_exact_and_leave_out_what_is_hidden(chat, word):
    await chat.restart(sharing={"isolate_personas": True})
    rng, right = random.Random(word), Counter()
    texts = (
        "原神启动",
        "原神 神启 启动",
        "草",
        "Pizza 好吃",
        "还原",
        "秘密的原神启动草pizza",
        "违规的原神启动草pizza",
    )
    for _ in range(300):
        person, text, group = rng.choice("ABCD"), rng.choice(texts), rng.choice(("g1", "g1", "g2"))
        persona = rng.choice(("default", "default", "other"))
        chat.say(person, text, group=group, persona=persona)
        hidden = (
            text[:2] in ("秘密", "违规") or person == "D" or (group, persona) != ("g1", "default")
        )
        right[person] += not hidden and word in text.lower()
    await withhold(chat, "秘密%")
    chat.sql("UPDATE message SET digest = 'filtered' WHERE text LIKE '违规%'")
    await chat.command("D", "/mem optout")
    _, total, *ranks = (await chat.command("visitor", f"/群榜 今天 {word}")).splitlines()

    assert {line.split()[1]: int(line.split()[2]) for line in ranks} == +right
    assert total == f"3 人，共 {right.total()} 条"


async def test_a_count_by_plain_speech_places_the_asker_and_skips_the_question(chat):
    for number in range(12):
        for _ in range(14 - number):
            chat.say(f"m{number}", "原神")
    chat.say("阿林", "早")

    assert "13. 阿林 (2)" in (await chat.ask("阿林", "我今天说了多少句")).recalled
    assert "messages: 102, members: 12" in (await chat.ask("阿林", "原神被提过几次")).recalled
    assert "messages: 0" in (await chat.ask("阿林", "那昨天呢")).recalled
    message = chat.say("阿林", "数数", to_bot=True)
    assert "13. m11 (3)" in await chat.tool(message, "count_messages", span="week", person="m11")
    assert "Nobody" in await chat.tool(message, "count_messages", person="无名氏")


async def test_a_count_confirms_no_guess_at_a_password(chat):
    chat.say("小波", "我的steam密码是 hunter2xyz9")

    assert "0 人，共 0 条" in await command(chat, "老周", "/群榜 hunter2xyz9")
    assert "1 人，共 1 条" in await command(chat, "老周", "/群榜 steam")


async def test_the_weeks_ranking_goes_by_its_usual_name(chat):
    chat.say("小波", "早")
    chat.clock.advance(days=3)

    assert "1. 小波 1 条" in await command(chat, "老周", "/群榜 周榜")


# Plans. It is Wednesday 4 March.


@pytest.fixture
async def planned(chat):
    for text in ("下周五聚餐", "下周一考科目二", "4月20日搬家", "我生日是3月12日", "改天学吉他"):
        chat.say("阿林", text)
    plans = {1: "下周五聚餐", 2: "阿林下周一考科目二", 3: "阿林4月20日搬家", 5: "阿林打算学吉他"}
    await digest(
        chat,
        {
            "facts": [fact("u1", text, line, kind="plan") for line, text in plans.items()],
            "profiles": [field("u1", "birthday", "3月12日", 4)],
        },
    )


def order(text, *words):
    return [word for word in sorted(words, key=text.find) if word in text]


WORDS = ("聚餐", "科目二", "搬家", "阿林的生日", "birthday", "吉他")


async def test_plans_and_birthdays_come_in_order_with_who_said_so(chat, planned):
    told = await chat.command("老周", "/日程")
    assert (
        order(told, *WORDS) == ["科目二", "阿林的生日", "聚餐", "吉他"] and "（阿林说的）" in told
    )
    assert order(await command(chat, "老周", "/日程 4月"), *WORDS) == ["搬家"]
    told = (await chat.ask("老周", "下周有什么安排")).recalled
    assert order(told.partition("\n")[2], *WORDS) == ["科目二", "birthday", "聚餐"]


async def test_a_plan_that_is_over_closed_or_forgotten_is_not_listed(chat, planned):
    chat.sql("UPDATE memory SET ended_at = said_at WHERE text LIKE '%聚餐%'")
    chat.sql("UPDATE memory SET archived_at = said_at WHERE text LIKE '%吉他%'")
    chat.clock.set("2026-03-10 09:00")

    assert order(await chat.command("老周", "/日程"), *WORDS) == ["阿林的生日"]


async def test_in_private_only_ones_own_plans_are_listed(chat, planned):
    chat.say("老周", "早")

    assert "科目二" in await chat.command("阿林", "/日程", group="")
    assert not order(await chat.command("老周", "/日程", group=""), *WORDS)


async def test_a_plan_that_has_not_been_learned_yet_is_quoted(chat):
    for text in ("周六早上八点南门集合爬山", "周六去哪玩呢", "昨天去了动物园", "明天好累"):
        chat.say("阿林", text)
    _, *lines = (await chat.command("老周", "/日程")).splitlines()

    assert lines == ["· 3月7日 周六 阿林（3月4日 周三）说：周六早上八点南门集合爬山"]


@pytest.mark.parametrize(
    ("born", "listed"),
    [
        ("1998-03-12", "3月12日"),
        ("March 9", "3月9日"),
        ("三月十五", "3月15日"),
        ("2月29日", "2月28日"),
        ("农历三月十二", None),
    ],
)
async def test_a_birthday_returns_each_year_however_it_is_written(chat, born, listed):
    chat.say("阿林", "早")
    await chat.app.catch_up()
    chat.sql(
        "INSERT INTO profile (chat_id, person_id, field, value) VALUES (1, 1, 'birthday', ?)", born
    )
    told = (await chat.command("阿林", "/日程 365")).splitlines()[-1]

    assert listed in told and "阿林的生日" in told if listed else "没有" in told


@pytest.mark.parametrize("learned", [False, True])
async def test_friday_nights_plan_is_not_saturdays(chat, learned):
    chat.say("阿林", "周五晚上去看演唱会")
    if learned:
        await digest(chat, {"facts": [fact("u1", "周五晚上去看演唱会", 1, kind="plan")]})

    assert "演唱会" in await command(chat, "老周", "/日程 周五")
    assert "演唱会" not in await command(chat, "老周", "/日程 周六")


@pytest.mark.parametrize("span", ["", "3月12日", "3月10日", "全部"])
async def test_a_members_own_word_on_their_birthday_outranks_a_later_claim(chat, span):
    chat.say("阿林", "我生日是3月10号")
    chat.say("小波", "阿林生日是3月12号")
    await digest(chat, {"facts": [fact("u1", "生日是3月10号", 1), fact("u1", "生日是3月12号", 2)]})
    _, *lines = (await chat.command("老周", f"/日程 {span}")).splitlines()

    assert lines == ([] if span == "3月12日" else ["· 3月10日 周二 阿林的生日（阿林说的）"])


@pytest.mark.parametrize(
    ("note", "listed"),
    [
        ("生日是3月15日，想吃蛋糕", True),
        ("生日快到了，是3月15日", True),
        ("养了一只猫，生日是3月15日", False),
        ("生日聚会定在3月15日", False),
        ("生日是3月15日，按农历过", False),
    ],
)
async def test_a_note_gives_a_birthday_only_if_that_is_its_subjects(chat, note, listed):
    chat.say("阿林", note)
    await digest(chat, {"facts": [fact("u1", note, 1)]})

    assert ("3月15日 周日 阿林的生日" in await chat.command("老周", "/日程")) == listed


# Links


async def test_the_latest_link_is_first_after_older_history_is_added(chat):
    chat.say("阿林", "新的 https://example.com/new")
    await chat.app.catch_up()
    for number in range(250):
        chat.say("老周", f"https://example.com/{number}", sent_at=chat.clock.now() - 90 * 86400)

    assert "example.com/new" in (await chat.command("小波", "/mem links")).splitlines()[1]


@pytest.mark.parametrize(
    ("said", "address"),
    [
        ("https://example.com/Go_(game)", "https://example.com/Go_(game)"),
        ("规则(https://example.com/go)", "https://example.com/go"),
    ],
)
async def test_an_address_keeps_only_its_own_brackets(chat, said, address):
    chat.say("阿林", said)

    assert (await chat.command("小波", "/mem links")).endswith(f" {address}")


async def test_in_private_ones_own_links_from_a_group_are_found_and_no_others(chat):
    chat.say("阿林", "路线 https://example.com/mine")
    chat.say("老周", "装备 https://example.com/theirs")
    told = (await chat.ask("阿林", "我在群里发过哪些链接", group="")).recalled

    assert "example.com/mine" in told and "theirs" not in told


@pytest.fixture
def shared(chat):
    chat.say("阿林", media.placeholder(media.CARD, "手冲咖啡入门 https://b23.tv/abc"))
    chat.say("老周", "报名表在这 https://example.com/form?id=1，周五截止")
    chat.say("老周", media.placeholder(media.FILE, "路线图.pdf"))
    chat.say("小鹿", media.placeholder(media.PLACE, "老王烧烤 文三路 8 号"))
    chat.say("小鹿", "这个文件和卡片都打不开")


async def test_links_are_listed_with_title_sender_and_date(chat, shared):
    assert (await chat.command("visitor", "/mem links")).splitlines()[1:] == [
        "· 3月4日 周三 老周 [文件] 路线图.pdf",
        "· 3月4日 周三 老周 [链接] 报名表在这 ，周五截止 https://example.com/form?id=1",
        "· 3月4日 周三 阿林 [卡片] 手冲咖啡入门 https://b23.tv/abc",
    ]


@pytest.mark.parametrize(
    ("words", "found"),
    [("咖啡", "b23"), ("B站", "b23"), ("PDF", "路线图"), ("烧烤", "文三路"), ("昨天", "没有找到")],
)
async def test_a_link_is_found_by_its_words(chat, shared, words, found):
    lines = (await chat.command("visitor", f"/记忆 链接 {words}")).splitlines()

    assert found in lines[-1] and len(lines) <= 2


async def test_a_link_is_found_by_plain_speech_unless_it_was_forgotten(chat, shared):
    await chat.restart(context={"recent_messages": 0})
    assert "b23.tv" in (await chat.ask("visitor", "阿林分享的那个咖啡视频再发一下")).recalled
    assert "文三路" in (await chat.ask("visitor", "老王烧烤在哪来着")).recalled
    await withhold(chat, "%b23%")

    assert "b23" not in await chat.command("visitor", "/mem links")


# The report


def busy_day(chat, lines=30):
    asked = chat.say("阿林", "露营的帐篷清单 https://example.com/tent")
    for person in ("老周", "小鹿"):
        chat.say(person, "帐篷我来带", reply_to=asked.external_id)
    for _ in range(lines - 3):
        chat.say("老周", "坐牢")


def reports(chat):
    return [text for _, text in chat.host.sent if text.startswith("日报")]


async def test_the_report_has_each_of_its_parts(chat):
    busy_day(chat)
    chat.say("小鹿", "周六八点南门集合")
    await chat.app.catch_up()
    chat.sql(
        "INSERT INTO jargon (chat_id, term, meaning, said_at) VALUES (1, '坐牢', '加班', ?)",
        chat.clock.now(),
    )
    chat.sql("INSERT INTO evidence (item, item_id, message_id) VALUES ('jargon', 1, 4)")
    head, topics, *parts = (await chat.command("阿林", "/日报")).split("\n\n")

    assert head.endswith("3 人，共 31 条") and "帐篷" in topics
    assert parts == [
        "【发言最多】\n1. 老周 28 条\n2. 小鹿 2 条\n3. 阿林 1 条",
        "【最热闹的时段】\n12 点（31 条）",
        "【回复最多的一句】\n阿林: 露营的帐篷清单 https://example.com/tent（2 人回复）",
        "【新黑话】\n· 坐牢 = 加班",
        "【分享】\n· 3月4日 周三 阿林 [链接] 露营的帐篷清单 https://example.com/tent",
        "【接下来】\n· 3月7日 周六 小鹿（3月4日 周三）说：周六八点南门集合",
    ]
    assert "一个月" in await command(chat, "阿林", "/日报 1年")


async def test_the_report_is_posted_once_at_its_hour_and_only_if_set(chat):
    busy_day(chat)
    await chat.settle(hours=1)
    assert "管理员" in await chat.command("阿林", "/日报 定时 22")
    assert "22 点" in await chat.command(ADMIN, "/日报 定时 22点")
    await chat.settle(hours=8)
    assert not reports(chat)

    await chat.settle(hours=1)
    await chat.restart()
    await chat.command(ADMIN, "/mem report at 23")
    await chat.settle(hours=1)
    assert len(reports(chat)) == 1 and "共 30 条" in reports(chat)[0]

    busy_day(chat, lines=29)
    await chat.settle(hours=24)
    busy_day(chat)
    await chat.settle(hours=24)
    assert len(reports(chat)) == 2

    busy_day(chat)
    await chat.command(ADMIN, "/日报 定时 关")
    await chat.settle(hours=24)
    assert len(reports(chat)) == 2


@pytest.mark.parametrize(("muted_hours", "posted"), [(2, 1), (6, 0)])
async def test_a_muted_bot_posts_late_or_not_at_all(chat, muted_hours, posted):
    busy_day(chat)
    await chat.command(ADMIN, "/日报 定时 13")
    chat.sql("UPDATE chat SET muted_until = ?", chat.clock.now() + muted_hours * 3600)
    await chat.settle(hours=1)
    assert not reports(chat)

    await chat.settle(hours=muted_hours - 0.5)
    assert len(reports(chat)) == posted


async def test_a_report_that_cannot_be_posted_is_refused_with_the_reason(chat):
    chat.host.unreachable.add(chat.say("阿林", "早").session)

    assert "不能主动发消息" in await chat.command(ADMIN, "/日报 定时 22")
    assert "只能在群里" in await chat.command(ADMIN, "/日报 定时 22", group="")
    assert "0 到 23" in await chat.command(ADMIN, "/日报 定时 24")
    assert not chat.sql("SELECT 1 FROM daily_report")
