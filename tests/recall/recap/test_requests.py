"""Which messages ask to be caught up, and for what time."""

import random
from datetime import datetime

import pytest

from modules.core.names import Names
from modules.core.visibility import Viewer
from modules.recall.recap.requests import read_request
from modules.recall.recap.spans import read_argument
from tools.bench.recap.days import HERE

NOW = datetime(2026, 3, 11, 16, 0)  # a Wednesday
LIN, ZHOU = 1, 2


@pytest.fixture
async def read(chat):
    for name in ("阿林", "老周", "小鹿", "阿明"):
        chat.say(name, "早")
    await chat.app.catch_up()
    names = await chat.env.db.read(Viewer(1), Names)
    return lambda text: read_request(text, LIN, names, NOW)


def labelled():
    files = (HERE / f"wordings_{letter}.tsv" for letter in "abc")
    return [line.split("\t") for path in files for line in path.read_text("utf-8").splitlines()]


async def test_the_development_wordings_meet_their_targets(read):
    kinds = [(label, getattr(read(text), "kind", "none")) for label, text in labelled()]
    asking = [label == kind for label, kind in kinds if label != "none"]
    alike = [kind != "none" for label, kind in kinds if label == "none"]

    assert sum(asking) >= 0.95 * len(asking) and sum(alike) < 0.03 * len(alike)


@pytest.mark.parametrize(
    ("text", "kind", "people", "words"),
    [
        ("我今天说了多少句", "top", {LIN}, ""),
        ("老周昨天聊了啥", "recap", {ZHOU}, ""),
        ("原神被提过几次", "mentions", set(), "原神"),
        ("老周说了几次“真的吗”", "mentions", {ZHOU}, "真的吗"),
        ("老周被提了几次", "mentions", set(), "老周"),
        ("how often did I say pizza this week", "mentions", {LIN}, "pizza"),
        ("老周发过的显卡链接找一下", "links", {ZHOU}, "显卡"),
        ("今天群裡聊了什麼", "recap", set(), ""),
    ],
)
async def test_a_request_says_whom_and_what_it_is_about(read, text, kind, people, words):
    request = read(text)

    assert (request.kind, request.people, request.words) == (kind, people, words)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "群里关于显卡说了什么",
            "群里有原神的消息吗",
            "他说了什么",
            "总结一下这个",
            "你今天有什么安排",
        ),
        *("我上司的生日是啥时候", "跟大家说下，我周五请假", "what games were they discussing?"),
    ],
)
async def test_a_question_with_a_subject_is_left_to_recall(read, text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("这俩小时", "03-11 14:00", "03-11 16:00"),
        ("半小时", "03-11 15:30", "03-11 16:00"),
        ("一个半小时", "03-11 14:30", "03-11 16:00"),
        ("3h", "03-11 13:00", "03-11 16:00"),
        ("week", "03-04 16:00", "03-11 16:00"),
        ("this week", "03-09 00:00", "03-16 00:00"),
        ("上午", "03-11 05:00", "03-11 12:00"),
        ("晚上", "03-10 18:00", "03-11 05:00"),
        ("下午三点以后", "03-11 15:00", "03-11 16:00"),
        ("昨晚八点到十点", "03-10 20:00", "03-10 22:00"),
        ("since friday", "03-06 00:00", "03-11 16:00"),
        ("since 9am", "03-11 09:00", "03-11 16:00"),
        ("周末", "03-07 00:00", "03-09 00:00"),
        ("3月4日", "03-04 00:00", "03-05 00:00"),
        ("2月", "02-01 00:00", "03-01 00:00"),
        ("三天前", "03-08 00:00", "03-09 00:00"),
        ("2026-03-01 to 2026-03-04", "03-01 00:00", "03-05 00:00"),
    ],
)
def test_a_span_is_read(text, start, end):
    span, _ = read_argument(text, NOW)

    assert [f"{datetime.fromtimestamp(at):%m-%d %H:%M}" for at in (span.start, span.end)] == [
        start,
        end,
    ]


@pytest.mark.parametrize(
    ("text", "lines"),
    [("200", 200), ("最近两百五十条", 250), ("五十来条", 50), ("last 80 msgs", 80)],
)
def test_a_number_of_lines_is_read(text, lines):
    assert read_argument(text, NOW)[0].last_lines == lines


async def test_any_mixture_of_words_is_read_without_a_fault(read):
    rng = random.Random(0)
    texts = [text for _, text in labelled()]
    texts += [
        "999999年",
        "0天",
        "25点99",
        "三四条",
        "零点",
        "两两小时",
        "2月30日",
        "99999 weeks",
        "٣天",
        "²h",
    ]
    for _ in range(1500):
        text = "".join(one[rng.randrange(3) : rng.randrange(3, 12)] for one in rng.sample(texts, 3))
        read(text)
        for ahead in (False, True):
            span, _ = read_argument(text, NOW, ahead=ahead)
            assert not span or span.start >= 0
