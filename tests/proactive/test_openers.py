"""Opening a topic in a quiet group, and asking how a plan went."""

import pytest

from tests.support.proactive_group import QUESTION, SILENCE, Group, speak

pytestmark = pytest.mark.slow

OPENERS = ["电影好看吗？", "周末有什么打算", "最近在玩啥游戏", "午饭吃了没", "新番追了几部"]


@pytest.fixture
async def group(chat):
    group = await Group.enabled(chat, proactive_enabled=True)
    openers = iter(OPENERS)
    group.answer = lambda: speak(next(openers))
    return group


async def tell_plan(group, where="g1", speaker="lin", ended=None):
    """An exam tomorrow."""
    chat = group.chat
    await group.hear("lin: 早", "bo: 早", group=where)
    person = "(SELECT id FROM person WHERE external_id = ?)"
    chat.sql(
        "INSERT INTO memory (chat_id, kind, text, subject_id, speaker_id, said_at, event_at, expires_at, ended_at)"
        f" SELECT id, 'plan', '考科目二', {person}, {person}, ?, ?, ?, ? FROM chat WHERE external_id = ?",
        *("lin", speaker, chat.clock.now(), chat.clock.midnight(1), chat.clock.midnight(2)),
        *(ended, where or "lin"),
    )


def asked(group):
    return [prompt for prompt in group.prompts if "<plan>" in prompt]


async def test_openers_are_off_by_default(chat):
    group = await Group.enabled(chat)
    await group.hear("lin: 早")
    await group.idle(5)
    assert not group.prompts


async def test_a_film_brings_two_quiet_hours_and_then_one_question(group, chat):
    await group.hear("lin: 去看电影了，两个小时")
    await group.idle(1.9)
    assert not group.prompts
    await group.idle(5)
    assert group.sent == ["电影好看吗？"]
    assert "[me]: 电影好看吗？" in (await chat.ask("lin", "很好看")).recent


async def test_an_answer_to_an_opener_is_followed_up(group):
    await group.hear("lin: 去看电影了")
    await group.idle(2.2)
    await group.hear("lin: 好看")
    assert group.decisions == [("initiate", "spoke"), ("follow_up", "spoke")]
    assert "[me]: 电影好看吗？" in group.prompts[1]


async def test_ignored_openers_stop_until_someone_speaks_on_a_later_day(group, chat):
    await group.hear("lin: 早")
    await group.idle(12)
    await chat.restart()
    await group.idle(36)
    assert len(group.sent) == len(group.prompts) == 2
    await group.hear("lin: 早")
    await group.idle(3)
    assert len(group.sent) == 3


async def test_an_ignored_opener_is_not_repeated(group):
    group.answer = speak("大家周末有什么打算？")
    await group.hear("lin: 早")
    await group.idle(12)
    assert len(group.sent) == 1 and ("initiate", "repeat") in group.decisions


async def test_the_daily_limit_ends_at_the_hosts_midnight(group, chat):
    await chat.restart(proactive={"proactive_min_interval": 0, "proactive_max_streak": 9})
    await group.hear("lin: 早")
    await group.idle(11.5)
    assert len(group.sent) == 2
    await group.idle(1)
    assert len(group.sent) == 3


async def test_a_dead_group_costs_ever_fewer_calls(group):
    group.answer = SILENCE
    await group.hear("lin: 早")
    await group.idle(72)
    assert 2 < len(group.prompts) <= 8 and not group.sent


async def test_the_end_of_a_followed_topic_shortens_the_wait(group):
    group.answer = SILENCE | {"drifted": True}
    await group.hear(f"lin: {QUESTION}")
    await group.idle(0.5)
    assert [mode for mode, _ in group.decisions] == ["chime_in", "initiate"]


async def test_an_opener_is_dropped_if_someone_speaks_first(group, chat):
    group.answer = lambda: chat.say("bo", "嗯") and speak()
    await group.hear("lin: 早")
    await group.idle(2.5)
    assert group.decisions == [("initiate", "moved_on")]


@pytest.mark.parametrize("closed_by", ["host", "amber"])
async def test_a_group_that_was_closed_since_gets_no_opener(group, chat, closed_by):
    await group.hear("lin: 早")
    if closed_by == "host":
        chat.host.closed_groups.add("g1")
    else:
        await chat.restart(general={"excluded_chats": ["g1"]})
    await group.idle(3)
    assert not group.prompts


async def test_the_command_passes_the_limits_but_the_model_may_decline(group, chat):
    await chat.restart(proactive={"proactive_enabled": False, "proactive_instruction": "多聊猫"})
    await group.command("cooldown")
    assert "已发起" in await group.command("initiate")
    group.answer = SILENCE
    assert "模型决定不说" in await group.command("initiate")
    assert len(group.sent) == 1 and "多聊猫" in group.prompts[0]


async def test_a_plan_is_asked_about_once_and_only_afterwards(group, chat):
    group.answer = lambda: speak("考得怎么样？") if "<plan>" in group.prompts[-1] else SILENCE
    await tell_plan(group)
    await group.idle(35)
    assert not asked(group)
    await group.idle(12)
    await chat.restart()
    await group.hear("bo: 早")
    await group.idle(24)
    assert group.sent == ["考得怎么样？"]
    assert len(asked(group)) == 1 and "lin, for 2026-03-05 Thu: 考科目二" in asked(group)[0]


@pytest.mark.parametrize("how", [{"where": ""}, {"where": "g2"}, {"speaker": "bo"}, {"ended": 1}])
async def test_plans_from_elsewhere_hearsay_and_cancelled_ones_are_not_raised(group, chat, how):
    await chat.restart(sharing={"memory": ["*"]})
    group.answer = SILENCE
    await tell_plan(group, **how)
    await chat.settle(hours=44)
    await group.hear("lin: 早")
    await group.idle(3)
    assert group.prompts and not asked(group)
