"""Writing first in private, to ask how something went."""

import pytest

from modules.proactive import consent
from modules.proactive.decision import CHECK_IN_INSTRUCTIONS
from tests.support.proactive_group import SILENCE, speak
from tests.support.remembering import learn

QUESTION = "面试怎么样？"


class Friend:
    """Lin, in private. It starts at noon on the day before the plan."""

    def __init__(self, chat):
        self.chat, self.answer, self.prompts = chat, speak(QUESTION), []
        chat.host.model = self._model

    def _model(self, call):
        if call.system != CHECK_IN_INSTRUCTIONS:
            return {}
        self.prompts.append(call.prompt)
        return self.answer() if callable(self.answer) else self.answer

    async def say(self, text):
        given = await self.chat.ask("lin", text, "嗯嗯", group="")
        await self.chat.app.catch_up()
        return given

    def remember(self, text="lin 要去面试", kind="plan", day=1, hour=0):
        clock = self.chat.clock
        self.chat.sql(
            "INSERT INTO memory (chat_id, kind, text, subject_id, said_at, event_at, expires_at)"
            " SELECT chat_id, ?, ?, person_id, ?, ?, ? FROM member",
            *(kind, text, clock.now(), clock.midnight(day) + hour * 3600, clock.midnight(day + 1)),
        )

    async def until(self, *times):
        """How many messages it has sent by each time, given as "05 19:00"."""
        counts = []
        for time in times:
            self.chat.clock.set(f"2026-03-{time}")
            await self.chat.settle()
            counts.append(len(self.chat.host.sent))
        return counts


@pytest.fixture
async def lin(chat):
    await chat.restart(proactive={"check_ins": True})
    lin = Friend(chat)
    await lin.say("明天面试，完了记得问问我")
    return lin


async def test_it_asks_once_that_evening_and_the_reply_knows_what_was_asked(lin, chat):
    lin.remember()
    await chat.restart()
    assert await lin.until("05 10:00", "05 18:50", "05 19:10") == [0, 0, 1]
    assert chat.host.sent == [("qq:FriendMessage:lin", QUESTION)]
    assert f"[me]: {QUESTION}" in (await lin.say("还行吧")).block
    assert await lin.until("06 12:00", "07 12:00") == [1, 1] and len(lin.prompts) == 1


async def test_a_late_plan_waits_for_the_morning(lin):
    lin.remember(hour=20)
    assert await lin.until("05 21:00", "05 23:30", "06 08:00", "06 09:10") == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("plan", "too_early", "in_time"),
    [
        ("明天上午面试", "05 11:50", "05 12:10"),
        ("明天下午面试", "05 18:50", "05 19:10"),
        ("明天下午两点面试", "05 16:50", "05 17:10"),
    ],
)
async def test_it_waits_until_the_time_that_they_gave_is_over(lin, chat, plan, too_early, in_time):
    await learn(chat, "lin", plan, plan, group="", kind="plan")
    assert await lin.until(too_early, in_time) == [0, 1]


@pytest.mark.parametrize(
    "obstacle",
    ["admin", "command", "speech", "group", "tool", "platform", "ended", "forgotten", "optout"],
)
async def test_no_call_is_made_without_leave_or_cause(lin, chat, obstacle):
    lin.remember()
    match obstacle:
        case "admin":
            await chat.restart(proactive={"check_ins": False})
            assert "管理员" in await chat.command("lin", "/mem checkin", group="")
        case "command":
            assert "不会主动" in await chat.command("lin", "/记忆 问候 关", group="")
        case "speech":
            await lin.say("以后别主动找我了")
        case "group":
            await chat.ask("lin", "不要私聊我了")
        case "tool":
            await chat.tool(chat.message("lin", "算了", group=""), "set_check_ins", on=False)
        case "platform":
            chat.host.unreachable.add("qq:FriendMessage:lin")
            assert "平台" in await chat.command("lin", "/mem checkin", group="")
        case "ended":
            chat.sql("UPDATE memory SET ended_at = said_at")
        case "forgotten":
            chat.sql("UPDATE memory SET archived_at = said_at")
        case "optout":
            chat.sql("UPDATE person SET opted_out = 1")
    assert await lin.until("05 19:10", "06 12:00") == [0, 0] and not lin.prompts


async def test_it_is_off_until_they_ask(chat):
    await chat.restart(proactive={"check_ins": True})
    lin = Friend(chat)
    await lin.say("明天面试")
    lin.remember()
    assert await lin.until("05 19:10") == [0]
    await chat.command("lin", "/mem checkin on", group="")
    assert await lin.until("05 19:20") == [1]


@pytest.mark.parametrize(
    ("line", "sent"),
    [("面试结束啦，感觉不错", 0), ("面试取消了", 0), ("等面试完了再聊", 1), ("面试好紧张", 1)],
)
async def test_it_does_not_ask_what_it_has_been_told(lin, line, sent):
    lin.remember()
    await lin.until("05 14:00")
    await lin.say(line)
    assert await lin.until("05 19:10") == [sent]


async def test_an_ignored_check_in_is_the_last_until_they_write(lin):
    lin.remember()
    lin.remember("lin 去看牙", day=2)
    assert await lin.until("05 19:10", "06 19:10", "07 12:00") == [1, 1, 1]
    lin.answer = speak("牙看得如何")
    await lin.say("这两天太忙")
    assert await lin.until("07 15:00") == [2]


async def test_a_promise_is_kept_and_counts_as_asking_about_its_plan(lin):
    lin.remember("答应问 lin 面试的结果", kind="own", hour=16)
    lin.remember(hour=18)
    assert await lin.until("05 15:00", "05 16:10") == [0, 1] and "<promise>" in lin.prompts[0]
    await lin.say("嘿嘿")
    await lin.until("06 12:00")
    assert len(lin.prompts) == 1


@pytest.mark.parametrize(("answer", "calls"), [({"action": "later"}, 2), (SILENCE, 1)])
async def test_only_too_early_earns_a_second_try(lin, answer, calls):
    lin.remember()
    lin.answer = answer
    await lin.until("05 19:10", "05 21:00", "06 10:00", "06 20:00", "07 12:00")
    assert len(lin.prompts) == calls


async def test_a_plan_forgotten_during_the_call_is_not_asked_about(lin, chat):
    lin.remember()
    lin.answer = lambda: chat.sql("UPDATE memory SET archived_at = said_at") or speak(QUESTION)
    assert await lin.until("05 19:10") == [0] and lin.prompts


REQUESTS = {
    True: [
        *("你可以主动找我聊天哦", "能不能偶尔主动关心一下我", "考完别忘了问我", "以後可以主動找我"),
        *("Could you check in on me after the exam?", "feel free to message me first"),
        "don't forget to ask me how it went",
    ],
    False: [
        *("不要再主动给我发消息了", "不用主动问我", "别老来找我", "把主动问候关了吧"),
        *(
            "别再给我发消息了谢谢",
            "别再发消息给我了",
            "以后别找我了😡",
            "以后别来烦我",
            "你不用每天来问我",
        ),
        *("please stop checking in on me", "don't text me first", "no more check-ins"),
    ],
    None: [
        *("她从来不会主动找我", "希望他能主动联系我", "你不可以主动找我吗", "我不记得你问我了"),
        *("你是不是不想主动找我", "别不主动找我啊", "你记得问我什么了吗", "别找我借钱"),
        *("我要主动找我导师聊聊", "记得问我妈要钥匙", "做完了问我爸要钱", "我会主动发消息的"),
        *("别问我为什么", "I check in at the hotel at 3", "my mom said she would check on me"),
    ],
}


@pytest.mark.parametrize(("wanted", "text"), [(w, t) for w in REQUESTS for t in REQUESTS[w]])
def test_a_request_in_plain_speech(wanted, text):
    assert consent.asked_for(text) is wanted
