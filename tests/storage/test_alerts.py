"""Admins hear of lasting trouble once, and /mem stat shows it until it is over."""

from tools.fake_chat import ADMIN


def talk(chat):
    for number in range(30):
        chat.say(f"u{number % 3}", f"周六去第{number}个景点玩，记得带水和第{number}号门票")


async def test_learning_that_fails_for_hours_is_told_once_and_clears(chat):
    chat.host.model = lambda call: RuntimeError("402 insufficient balance")
    talk(chat)
    for half_hours in range(16):
        await chat.settle(minutes=30)
        if half_hours < 5:
            assert not chat.host.told_admins
        if half_hours == 12:
            await chat.restart()
    (told,) = chat.host.told_admins
    assert "/记忆 体检" in told and "insufficient balance" in told
    in_group = await chat.command("u0", "/mem stat")
    assert "没能整理聊天" in in_group and "insufficient" not in in_group

    chat.host.model = lambda call: {}
    await chat.settle(minutes=30)
    assert "没能整理聊天" not in await chat.command(ADMIN, "/mem stat")
    await chat.settle(minutes=30)
    assert not chat.sql("SELECT 1 FROM alert")


async def test_the_cap_is_told_as_soon_as_an_admin_can_be_reached(chat):
    await chat.restart(general={"daily_tokens": 1000})
    chat.host.admins_reachable = False
    talk(chat)
    for _ in range(3):
        await chat.settle(hours=1)
    assert "上限" in await chat.command(ADMIN, "/mem stat") and not chat.host.told_admins
    chat.host.admins_reachable = True
    for _ in range(3):
        await chat.settle(hours=1)
    assert len(chat.host.told_admins) == 1

    await chat.restart(general={"daily_tokens": 500_000})
    await chat.settle()
    assert "⚠" not in await chat.command(ADMIN, "/mem stat")


async def test_a_computer_that_was_off_for_days_raises_no_alarm(chat):
    talk(chat)
    await chat.settle()
    await chat.settle(hours=2)
    chat.clock.advance(days=9)
    await chat.restart()
    await chat.settle()
    await chat.settle(hours=1)
    assert not chat.host.told_admins
