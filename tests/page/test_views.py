"""What the page's chats, people, explanations, graph and settings do."""

import pytest

from modules.core.language import Refusal
from modules.core.settings import ESSENTIAL, all_options
from tests.support.page_data import BO, GAMES, HIKING, LIN, PRIVATE

AS_LIN = {"chat": HIKING, "person": LIN}
ZHOU = {"person": "4"}


def reasons(explained):
    return {row["text"]: row["reason"] for row in explained["missed"]}


async def link_to(call, name):
    drawing = await call("graph", chat=HIKING)
    (node,) = [node["id"] for node in drawing["nodes"] if node["name"] == name]
    return next(edge["id"] for edge in drawing["edges"] if edge["target_id"] == node)


async def test_totals_agree_with_their_lists(chat, call):
    await call("memory/archive", memory_id=2)
    await call("chat/remember", chat=GAMES, on=False)
    chat.sql("UPDATE memory SET expires_at = 1 WHERE id = 11")
    totals, listed, after = (await call("overview"))["totals"], 0, {}
    while rows := await call("messages", limit=200, **after):
        listed, after = listed + len(rows), {"before": rows[-1]["id"], "until": rows[-1]["sent_at"]}
    memories, members = await call("memories", state="current"), await call("members")

    assert totals["messages"] == listed
    assert totals["memories"] == memories["total"] == len(memories["rows"]) == 10
    assert totals["people"] == members["total"] == len(members["rows"])
    assert totals["chats"] == len((await call("context"))["chats"])


async def test_an_error_goes_once_the_work_succeeds(chat, call):
    chat.host.model = lambda call: RuntimeError("401 invalid api key")
    chat.chatter(200, group="100")
    await chat.settle()
    (fault,) = (await call("overview"))["faults"]
    assert fault["cause"].zh == "密钥或余额有问题" and fault["retry_at"] > chat.clock.now()

    chat.host.model = lambda call: {}
    await call("faults/retry")
    await chat.settle()
    assert [fault["retry_at"] for fault in (await call("overview"))["faults"]] == [None]
    await call("faults/clear")
    assert (await call("overview"))["faults"] == []


async def test_learning_style_now_lowers_its_own_count(chat, call):
    chat.chatter(5, group="100")
    assert (await call("style/queue"))["rows"][0]["messages"] == 42
    await call("style/learn", chat_id=HIKING)
    assert (await call("style/queue"))["rows"] == []


@pytest.mark.parametrize(
    "general",
    [
        {"excluded_chats": ["100，200"]},
        {"excluded_chats": ["周末爬山小分队", "qq:200"]},
        {"only_chats": ["20001"]},
    ],
)
async def test_remembering_is_switched_on_for_one_chat_however_it_was_excluded(chat, call, general):
    await chat.restart(general=general)
    await chat.app.page.call("chat/remember", chat=HIKING, on=True)
    chats = (await chat.app.page.call("context"))["chats"]
    assert {one["id"] for one in chats if one["served"]} == {HIKING, PRIVATE}


async def test_a_pool_is_joined_and_left_and_takes_no_private_chat(call, ask):
    for partners, is_told in (([HIKING], True), ([], False)):
        await call("chat/pool", chat=GAMES, area="memory", partners=partners)
        assert ("玉林" in (await ask("桃子住在哪里？", group="200")).block) == is_told
        assert (await call("chats", chats=[GAMES]))[0]["pools"]["memory"] == partners
    with pytest.raises(Refusal, match="Only groups"):
        await call("chat/pool", chat=GAMES, area="memory", partners=[PRIVATE])


async def test_a_switch_that_cannot_act_says_why_and_until_when(chat, call):
    async def blocked():
        (row,) = await call("chats", chats=[HIKING])
        return [(one["why"].zh, one["until"]) for one in row["blocked"]]

    assert await blocked() == []
    await call("settings/set", path="general.daily_tokens", value="1000")
    assert await blocked() == [("今天的 token 用完了", chat.clock.midnight(1))]
    await call("proactive/cooldown", chat_id=HIKING, minutes=30)
    assert await blocked() == [("冷却中", chat.clock.now() + 1800)]
    chat.clock.set("2026-03-05 02:10")
    assert await blocked() == [("现在是静音时段", chat.clock.midnight() + 7 * 3600)]


async def test_an_excluded_chat_can_be_read_and_erased_but_not_added_to(call):
    await call("chat/remember", chat=HIKING, on=False)
    person = await call("person", **AS_LIN)
    assert person["block"] == "" and [row["told"] for row in person["values"]] == [False] * 5
    assert (await call("chat/report", chat=HIKING, first=6))["messages"]
    with pytest.raises(Refusal, match="excluded"):
        await call("link/save", chat=HIKING, source=ZHOU, relation="养", target={"name": "狗"})
    await call("erase", chat=HIKING, area="messages")
    assert await call("messages", chat=HIKING) == []


async def test_a_person_shows_what_a_reply_is_told_and_marks_the_rest(call, ask):
    await call("wish/add", **AS_LIN, text="叫我林队")
    assert await call("wish/add", **AS_LIN, text="叫我老林") == ["叫我林队"]
    person = await call("person", **AS_LIN)
    assert all(row["told"] for row in person["values"] + person["always"])
    assert all(line in person["block"] for line in (await ask("你好")).people.splitlines())

    await call("settings/set", path="people.profiles", value=False)
    assert not any(row["told"] for row in (await call("person", **AS_LIN))["values"])


async def test_namesakes_are_told_apart(chat, call):
    for user in ("301", "302"):
        chat.say(user, "我到了", group="100", name="小明")
    await chat.app.catch_up()
    assert {row["external_id"] for row in (await call("members", search="小明"))["rows"]} == {
        "301",
        "302",
    }
    assert {row["person"] for row in await call("messages", limit=2)} == {"小明#301", "小明#302"}


async def test_no_profile_value_gives_way_in_silence(call):
    for number in range(10):
        await call("profile/set", **AS_LIN, field=f"项目{number}", value="有")
    before = await call("profile", **AS_LIN)
    for field, cause in (("第十一项", "10 custom"), ("所在地", "is full"), ("项目3", "is full")):
        with pytest.raises(Refusal, match=cause):
            await call("profile/set", **AS_LIN, field=field, value="别的")
    for bad in ({"favour": "8成"}, {"relationship": "boss of all"}, {"traits": ["tall"]}):
        with pytest.raises(Refusal):
            await call("standing/set", **AS_LIN, **bad)
    assert await call("profile", **AS_LIN) == before


async def test_a_near_miss_has_its_reason(chat, call):
    async def why(text):
        await chat.app.catch_up()
        return await call("rehearse", **AS_LIN, text=text)

    chat.chatter(60, group="100")
    await call("memory/archive", memory_id=8)
    await call("memory/correct", memory_id=3, text="小波是后端工程师")
    assert reasons(await why("小波半马跑了多久？"))["半马跑完了！1小时58分"] == "forgotten"
    assert reasons(await why("谁做前端？"))["小波是前端工程师"] == "wrong"
    assert reasons(await why("我什么时候跳槽？"))["阿林在偷偷准备跳槽面试"] == "elsewhere"
    assert (await why("谁会弹古筝？"))["never_said"]
    assert not (await why("谁喜欢胶片？"))["never_said"] and not (await why("好的"))["never_said"]
    chat.say("20002", "我的古筝到货了", group="100", name="小波")
    assert reasons(await why("谁买了古筝？"))["我的古筝到货了"] == "held"
    await call("settings/set", path="recall.token_budget", value="40")
    assert "budget" in reasons(await why("谁喜欢胶片摄影？")).values()


async def test_a_real_reply_is_opened_and_a_line_is_forgotten_from_it(call, ask):
    await ask("谁家的猫叫年糕？")
    (listed,) = await call("replies")
    assert listed["question"]["text"] == "谁家的猫叫年糕？" and listed["answer"]
    reply = await call("reply", reply_id=listed["id"])
    (line,) = [row for row in reply["given"] + reply["missed"] if row["text"].startswith("我家猫")]

    done = await call("message/archive", message_id=line["id"])
    assert done["memories"] == [4] and "三岁" not in (await ask("桃子的猫几岁？")).block
    assert "三岁" in (await call("forgotten"))[0]["text"]
    await call("forgotten/restore", request=done["request"])
    assert "三岁" in (await ask("桃子的猫几岁？")).block


async def test_the_graph_says_how_many_links_it_leaves_out(call):
    for number in range(29):
        thing = {"name": f"山{number}", "label": "Location"}
        await call("link/save", chat=HIKING, source=ZHOU, relation="爬过", target=thing)
    (zhou,) = await call("graph/find", chat=HIKING, search="老周")
    drawing = await call("graph", chat=HIKING, node=zhou["id"], limit=16)
    assert (drawing["shown"], drawing["total"], len(drawing["nodes"])) == (16, 30, 17)


async def test_a_link_is_corrected_with_its_memory_and_removed_until_that_is_undone(call, ask):
    edge = await link_to(call, "年糕")
    assert [line["text"] for line in (await call("link", edge_id=edge))["evidence"]] == [
        "我家猫叫年糕，三岁了"
    ]
    ends = {"source": {"person": "3"}, "target": {"name": "汤圆", "label": "Item"}}
    await call("link/save", chat=HIKING, edge_id=edge, relation="养", **ends)
    block = (await ask("桃子的猫叫什么？")).block
    assert "三岁的猫，叫汤圆" in block and "年糕" not in block.partition("<people>")[0]

    request = await call("link/remove", edge_id=await link_to(call, "汤圆"))
    assert "汤圆" not in (await ask("桃子的猫叫什么？")).block
    await call("forgotten/restore", request=request)
    assert (await call("graph", chat=HIKING))["total"] == 10


async def test_a_link_given_to_someone_else_takes_its_memory_along(call):
    ends = {"source": ZHOU, "target": {"name": "半马", "label": "Event"}}
    await call(
        "link/save", chat=HIKING, edge_id=await link_to(call, "半马"), relation="完成", **ends
    )
    (memory,) = (await call("memories", search="半马", state="current"))["rows"]
    assert memory["subject"] == "老周" and memory["text"].startswith("老周跑完了")
    assert not (await call("memories", person=BO, search="半马", state="current"))["rows"]


async def test_a_shorter_retention_is_saved_only_after_its_count(chat, call):
    retention = {"path": "data.retention_days", "value": "3"}
    ((old,),) = chat.sql(
        "SELECT count(*) FROM message WHERE sent_at < ?", chat.clock.now() - 3 * 86400
    )
    assert f"{old:,} 条消息" in (await call("settings/set", **retention)).zh
    assert chat.env.settings.data.retention_days == 0
    assert await call("settings/set", **retention, confirmed=True) is None
    assert chat.env.settings.data.retention_days == 3


async def test_whatever_names_a_chat_a_model_or_a_persona_is_picked(call):
    shown = await call("settings")
    controls = {one["path"]: one["control"] for one in shown["settings"]}
    naming = [p for p in all_options() if p.endswith(("provider", "chats", "chat", "personas"))]
    assert {controls[path] for path in naming} <= {"pick", "chats", "several", "switch"}
    assert shown["essential"] == ESSENTIAL
    fixed = [one for one in shown["settings"] if all_options()[one["path"]].choices]
    assert not [words for one in fixed for _, words, _ in one["choices"] if words.zh.isascii()]


async def test_an_imports_refusal_names_the_pages_fields(call):
    for options in ({}, {"group": "1", "user": "2"}, {"group": "1", "limit": "很多"}):
        with pytest.raises(Refusal) as refused:
            await call("import/preview", source="qq", options=options)
        assert "--" not in "".join(refused.value.words)


async def test_a_later_hour_for_the_dream_holds_from_tonight(chat, call):
    await call("settings/set", path="dream.hour", value="6")
    await chat.app.catch_up()
    due = chat.sql("SELECT due_at FROM job WHERE name = 'dream' AND key = 0")
    assert due == [(chat.clock.midnight(1) + 6 * 3600,)]
