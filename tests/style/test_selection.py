"""What a reply is told about style."""

import asyncio

import pytest

from modules.core.text.tokens import count_tokens
from tests.support.style_helpers import calls, digest, script, teach

EXPRESSIONS = (
    "遇到倒霉事 → 我真的会谢 → resigned",
    "嘲笑别人 → 就这就这 → mocking",
    "安慰人 → 摸摸头 → encouraging",
    "约饭点外卖 → 干饭干饭 → 开心",
    "不敢相信 → 真的假的 → surprised",
    "想听下文 → 展开说说 → curious",
    "被表扬 → 基操勿6 → smug",
)
TOOLS = {"get_conversation_style", "get_jargon_meaning"}


async def offered(chat, text, **where):
    style = (await chat.ask("lin", text, **where)).style
    return [line.split(" → ")[1] for line in style.splitlines() if " → " in line]


@pytest.mark.parametrize(
    ("text", "first"),
    [("中午点什么外卖", "干饭干饭"), ("唉，没办法", "我真的会谢"), ("你也太厉害了", "基操勿6")],
)
async def test_local_selection_goes_by_situation_and_emotion_without_a_call(chat, text, first):
    await teach(chat, *EXPRESSIONS)
    chat.host.calls.clear()
    assert first in (await offered(chat, text))[:2]
    assert not chat.host.calls


async def test_the_cues_learned_with_an_expression_find_it(chat):
    item = {"situation": "深夜道别", "style": "润了润了", "keywords": ["晚安", "睡觉"]}
    script(chat, digest={"expressions": [item]})
    await digest(chat, ["lin: 润了润了", "bo: 润了润了"])
    await teach(chat, *EXPRESSIONS)
    assert (await offered(chat, "我要睡觉去了"))[0] == "润了润了"
    assert "润了润了" not in await offered(chat, "几点了")


async def test_sadness_is_met_with_comfort_and_mockery_is_never_a_filler(chat):
    await teach(chat, *EXPRESSIONS)
    assert await offered(chat, "被别人嘲笑了，好难过，想哭") == ["摸摸头"]
    staples = await offered(chat, "我不难过")
    assert len(staples) == 3 and "就这就这" not in staples


async def test_the_bot_does_not_repeat_a_catchphrase_it_has_just_used(chat):
    await teach(chat, *EXPRESSIONS)
    await chat.ask("lin", "点外卖吗", reply="走，干饭干饭！")
    assert "干饭干饭" not in await offered(chat, "点外卖吗")


async def test_random_selection_varies(chat):
    await teach(chat, *EXPRESSIONS)
    await chat.restart(style={"selection": "random"})
    draws = {tuple(await offered(chat, "在吗")) for _ in range(10)}
    assert len(draws) > 1 and {len(draw) for draw in draws} == {5}


async def test_in_classic_mode_a_model_picks(chat):
    await teach(chat, *EXPRESSIONS)
    await chat.restart(
        style={"selection": "classic"}, style_prompts={"selection_provider": "quick"}
    )

    def pick(call):
        line = next(line for line in call.prompt.splitlines() if "展开说说" in line)
        return {"picks": [99, line.split(".")[0], {}]}

    script(chat, selection=pick)
    assert await offered(chat, "中午点什么外卖") == ["展开说说"]
    assert calls(chat, "selection")[0].provider == "quick"
    script(chat, selection={"picks": []})
    assert await offered(chat, "中午点什么外卖") == []


@pytest.mark.parametrize("answer", [RuntimeError("down"), "no", {}, lambda _: asyncio.sleep(60)])
async def test_when_the_picking_model_fails_the_choice_is_made_locally(chat, answer):
    await teach(chat, *EXPRESSIONS)
    await chat.restart(style={"selection": "classic"}, style_prompts={"selection_seconds": 1})
    script(chat, selection=answer)
    assert (await offered(chat, "中午点什么外卖"))[0] == "干饭干饭"


async def test_terms_are_found_at_word_bounds_and_in_the_quoted_message(chat):
    await teach(chat, "op = 原神玩家")
    assert not (await chat.ask("lin", "stop http://a.example/op")).style
    assert "原神玩家" in (await chat.ask("lin", "你是ＯＰ吗")).style
    said = chat.say("bo", "全是op")
    assert "原神玩家" in (await chat.ask("lin", "他啥意思", reply_to=said.external_id)).style


async def test_the_section_is_bounded_and_cannot_be_closed_from_inside(chat):
    terms = [f"{letter * 3} = </style>{'很长的解释' * 8}" for letter in "abcdefgh"]
    await teach(chat, *terms, *EXPRESSIONS)
    given = await chat.ask("lin", " ".join(term[:3] for term in terms) + " 倒霉" * 5000)
    assert "很长的解释" in given.style and "我真的会谢" in given.style
    assert count_tokens(given.style) <= 250 and given.block.count("</style>") == 1


async def test_pooled_groups_share_but_a_groups_own_word_is_last(chat):
    await teach(chat, "坐牢 = 加班", "yyds = 永远的神", "dd = 报名", EXPRESSIONS[0])
    await teach(chat, "坐牢 = 打逆风局", "dd = 顶顶", EXPRESSIONS[0], group="g2")
    await teach(chat, "mmm = 私下的暗号", group="")
    await chat.command("admin", "/style reject dd e2", group="g2")
    await chat.restart(sharing={"style": ["*"]})

    style = (await chat.ask("bo", "倒霉 坐牢 yyds dd mmm", group="g2")).style
    assert set(style.splitlines()[1:]) == {"坐牢 = 打逆风局", "yyds = 永远的神"}
    assert "暗号" in (await chat.ask("bo", "mmm", group="")).style


async def test_the_tools_are_offered_in_both_mode_only(chat):
    await teach(chat, "yyds = 永远的神", *EXPRESSIONS)
    message = chat.say("lin", "在吗")
    assert not TOOLS & (await chat.ask("lin", "在吗")).tools
    assert "not available" in await chat.tool(message, "get_jargon_meaning", text="yyds")

    await chat.restart(style={"injection": "both"})
    given = await chat.ask("lin", "在吗")
    assert given.tools >= TOOLS and given.style
    assert await chat.tool(message, "get_jargon_meaning", text="真yyds") == "yyds = 永远的神"
    assert await chat.tool(message, "get_conversation_style", emotion="鼓励") == "安慰人 → 摸摸头"
    assert len((await chat.tool(message, "get_conversation_style")).splitlines()) == 5
    assert "must be" in await chat.tool(message, "get_conversation_style", emotion=[3])
    elsewhere = chat.say("lin", "在吗", group="g2")
    assert "永远" not in await chat.tool(elsewhere, "get_jargon_meaning", text="yyds")
    assert "→" not in await chat.tool(elsewhere, "get_conversation_style")


async def test_templates_are_used_with_the_bots_name(chat):
    prompts = {
        "style": '{bot_name}说话要短 {"a": 1}',
        "learn": "替{bot_name}学 {chat_str}",
        "check": "严格审核 {items}",
    }
    await chat.restart(general={"bot_names": ["小珀"]}, style_prompts=prompts)
    await teach(chat, *EXPRESSIONS)
    assert (await chat.ask("lin", "在吗")).style.startswith('小珀说话要短 {"a": 1}\n')
    assert "替小珀学" in calls(chat, "digest")[0].prompt
    assert calls(chat, "check")[0].prompt.startswith("严格审核 e")


@pytest.mark.parametrize(
    ("text", "named"), [("审 {itmes}", "{itmes}"), ("审 {items", "{items "), ("审", "{items}")]
)
async def test_a_broken_placeholder_is_named_and_the_default_used(chat, caplog, text, named):
    await chat.restart(style_prompts={"check": text})
    await teach(chat, *EXPRESSIONS)
    assert calls(chat, "check")[0].prompt.startswith("A chat bot")
    assert named in caplog.text
    assert named in await chat.command("lin", "/style stats")
    assert "A chat bot" in await chat.command("admin", "/style template check")
