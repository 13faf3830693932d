"""The guard, pacing, splitting, Markdown and errors in a real AstrBot, streaming off and on."""

import time

import pytest

from tools.real_host import ADMIN, segment, wait_for
from tools.stand_in_model import CallTool

LONG = "**第一句**话说的是今天的天气非常不错。第二句话提到了“明天见。别迟到”。第三句话是最后的一句总结陈词。"
PARTS = [
    "第一句话说的是今天的天气非常不错。",
    "第二句话提到了“明天见。别迟到”。",
    "第三句话是最后的一句总结陈词。",
]
NEIGHBOUR = f"""
from astrbot.api.event import filter
from astrbot.api.star import Star

class Neighbour(Star):
    @filter.command("fixed")
    async def fixed(self, event):
        yield event.plain_result("LLM 响应错误 {LONG}")

    @filter.command("translate")
    async def translate(self, event):
        yield event.request_llm(prompt="translate")
"""


@pytest.fixture(scope="module", params=[False, True], ids=["whole", "streaming"])
def either(request, shared):
    settings = {"provider_settings": {"streaming_response": request.param}}
    host = shared.reset(host=settings, plugins={"neighbour": NEIGHBOUR})
    host.streaming = request.param
    return host


@pytest.fixture
def host(either):
    yield either
    either.settle()
    answer(either, "好的")


def configure(host, **replies):
    defaults = {"guard": False, "debounce": 0, "smoothing": 0, "split": False}
    host.configure(replies=defaults | {"relax_in_private": False} | replies)


def answer(host, *script):
    """The last item repeats."""
    script = list(script)

    def chat(request):
        if not request.is_reply and "translate" not in request.text:
            return "{}"
        item = script.pop(0) if script[1:] else script[0]
        if isinstance(item, Exception):
            raise item
        return item

    host.model.chat = chat


def speak(text):
    return CallTool("send_message_to_user", {"messages": [{"type": "plain", "text": text}]})


def posted(host, group):
    return [reply["text"] for reply in host.replies if reply["group_id"] == group]


def bot_lines(host, group):
    query = """SELECT text FROM message JOIN chat ON chat.id = chat_id
               WHERE chat.external_id = ? AND person_id IS NULL ORDER BY message.id"""
    return [text for (text,) in host.sql(query, str(group))]


def asked(host, text):
    return [r for r in host.model.requests if r.is_reply and text in r.text]


def test_markdown_goes_by_default_unless_the_reply_is_streamed(host):
    answer(host, "**注意** 2*3*4 见 [文档](https://a.example/x_y_z)")
    reply = host.ask(1, "怎么算", 201)
    assert reply == (
        "**注意** 2*3*4 见 [文档](https://a.example/x_y_z)"
        if host.streaming
        else "注意 2*3*4 见 文档 (https://a.example/x_y_z)"
    )


def test_a_provider_error_is_friendly_unless_the_reply_is_streamed(host):
    answer(host, RuntimeError("secret-detail"))
    reply = host.ask(1, "在吗", 202)
    assert (
        "secret-detail" in reply
        if host.streaming
        else reply == "这条消息我处理不了，换个说法试试？"
    )

    answer(host, real := "LLM 响应错误: API error 429 means rate limit")
    assert host.ask(1, "429 是什么", 202) == real
    assert wait_for(lambda: bot_lines(host, 202)) == [real]


def test_a_long_reply_is_split_once_and_logged_whole(host):
    configure(host, split=True)
    answer(host, LONG)
    host.say(1, "讲讲", 203, to_bot=True)
    wait_for(lambda: PARTS[-1] in posted(host, 203))

    if host.streaming:  # the host's own pieces, each sent once
        assert "".join(posted(host, 203)) == LONG
    else:
        assert posted(host, 203) == PARTS
    assert wait_for(lambda: bot_lines(host, 203)) == [LONG if host.streaming else "\n".join(PARTS)]


def test_the_full_preset_speaks_only_through_the_tool_and_logs_only_that(host):
    assert "完整模式" in host.ask(ADMIN, "/style preset full", 200)
    answer(host, "心里话一", speak(LONG), "心里话二")
    host.say(1, "不必回答", 204, to_bot=True)
    wait_for(lambda: asked(host, "不必回答"))
    host.say(2, "请回答", 204, to_bot=True)
    wait_for(lambda: len(asked(host, "请回答")) == 2)
    assert "any other output is discarded" in asked(host, "请回答")[0].texts[0]

    assert "学习模式" in host.ask(ADMIN, "/style preset learning", 200)
    answer(host, "好的")
    host.ask(3, "现在呢", 204)
    wait_for(lambda: "好的" in bot_lines(host, 204))
    assert posted(host, 204) == [*PARTS, "好的"]
    assert bot_lines(host, 204) == ["\n".join(PARTS), "好的"]
    assert "discarded" not in host.model.last_reply_request.text
    assert bool(host.model.last_reply_request.body.get("stream")) == host.streaming


def test_under_the_guard_an_empty_answer_is_silence_and_a_failure_is_friendly(host):
    configure(host, guard=True)
    answer(host, "", "", "", RuntimeError("secret-detail"))  # the host tries three times
    host.say(1, "沉默吧", 209, to_bot=True)
    wait_for(lambda: asked(host, "沉默吧"))
    host.say(2, "出错吧", 209, to_bot=True)
    assert wait_for(lambda: posted(host, 209)) == ["这条消息我处理不了，换个说法试试？"]


def test_an_unprompted_message_loses_its_markdown(host):
    host.model.chat = lambda request: '{"action": "speak", "message": "**周末**去哪玩"}'
    host.say(1, "早", 210)
    host.ask(ADMIN, "/iris_reply enable", 210)
    assert host.ask(ADMIN, "/iris_reply initiate", 210) == "周末去哪玩"


def test_commands_and_other_plugins_are_left_as_they_are(host):
    configure(host, guard=True, debounce=30, split=True)
    answer(host, "**原样** 的译文")
    assert host.ask(1, "/fixed", 205) == f"LLM 响应错误 {LONG}"
    assert host.ask(1, "/translate", 205) == "**原样** 的译文"
    host.say(1, "**星号**留着。" * 8, 205)
    wait_for(lambda: host.sql("SELECT 1 FROM message WHERE text LIKE '**星号%'"))
    assert "**星号**留着。" * 8 in host.ask(1, "/mem recent", 205)


def test_a_burst_costs_one_call_and_another_member_is_still_answered(host):
    configure(host, debounce=2)
    for line in ("连发甲", "连发乙", "连发丙"):
        host.say(1, line, 206, to_bot=True)
    host.say(1, [segment("face", id=1)], 206, to_bot=True)  # which the host would not answer
    host.say(2, "别人的问题", 206, to_bot=True)
    wait_for(lambda: len(posted(host, 206)) == 2)
    host.ask(3, "收尾", 206)

    first = asked(host, "连发")[0]
    assert len(asked(host, "连发")) == len(posted(host, 206)) == 3
    assert [first.text.count(line) for line in ("连发甲", "连发乙", "连发丙")] == [1, 1, 1]


def test_a_private_burst_reaches_the_model_whole(host):
    configure(host, debounce=2)
    host.say(21, "私聊前半句", None)
    host.ask(21, "私聊后半句", None)
    (request,) = asked(host, "私聊前半句")
    assert "私聊后半句" in request.text


def test_smoothing_holds_back_the_calls_and_drops_none(host):
    configure(host, smoothing=1.5)
    times = []
    host.model.chat = lambda r: (times.append(time.time()) or "好的") if r.is_reply else "{}"
    began = time.time()
    for user in (1, 2, 3):
        host.say(user, "排队", 207, to_bot=True)
    wait_for(lambda: len(posted(host, 207)) == 3)
    assert [at - began >= 1.5 * turn for turn, at in enumerate(times)] == [True] * 3


def test_private_chats_can_be_relaxed(host):
    configure(host, guard=True, debounce=30, smoothing=60, relax_in_private=True)
    assert [host.ask(22, "你好", None) for _ in range(2)] == ["好的", "好的"]


def test_what_the_tool_has_said_is_not_said_or_logged_again(host):
    configure(host)
    answer(host, speak("只说一遍"), "只说一遍", "好的")
    host.ask(1, "说吧", 208)
    wait_for(lambda: len(asked(host, "说吧")) == 2)
    host.say(2, "再来", 208, to_bot=True)
    wait_for(lambda: "好的" in bot_lines(host, 208) and "好的" in posted(host, 208))
    assert bot_lines(host, 208) == ["只说一遍", "好的"]
    assert host.streaming or posted(host, 208) == ["只说一遍", "好的"]


def test_splitting_stands_aside_for_the_hosts_own(shared):
    own = {"enable": True, "interval": "0,0", "regex": ".+"}
    settings = {"platform_settings": {"segmented_reply": own}}
    host = shared.reset(host=settings, plugin={"replies": {"split": True}})
    answer(host, LONG)
    assert host.ask(1, "讲讲") == "".join(PARTS)


def test_streaming_that_the_platform_turns_off_is_shaped_and_unasked_errors_are_silent(shared):
    streaming = {"streaming_response": True, "unsupported_streaming_strategy": "turn_off"}
    always = {"active_reply": {"enable": True, "possibility_reply": 1.0}}
    host = shared.reset(host={"provider_settings": streaming, "provider_ltm_settings": always})
    answer(host, "**一**", RuntimeError("secret-detail"), "**二**")
    host.ask(1, "在吗")
    host.say(2, "没人叫它")
    wait_for(lambda: asked(host, "没人叫它"))
    host.ask(1, "还在吗")
    assert posted(host, 100) == ["一", "二"]
