"""What is shared on QQ, as the log words it."""

import json
import random

import pytest

from modules.core.text import media
from modules.host.segments import text_of
from tools.real_host import segment


def card(prompt="", **meta):
    return segment("json", data=json.dumps({"prompt": prompt, "meta": meta}))


def forward(*lines):
    nodes = [{"sender": {"nickname": "老张"}, "message": line} for line in lines]
    return segment("forward", id="1", content=nodes)


@pytest.mark.parametrize(
    ("shared", "text"),
    [
        (card(music={"title": "晴天", "desc": "周杰伦", "jumpUrl": "u"}), "[卡片: 晴天 周杰伦 u]"),
        (card("[QQ小程序]接龙报名", miniapp={}), "[卡片: 接龙报名]"),
        (card(**{"Location.Search": {"name": "北门", "address": "湖滨路"}}), "[位置: 北门 湖滨路]"),
        (
            card(detail={"news": [{"text": "甲: 早"}, {"text": "乙: 早"}]}),
            "[转发: 甲: 早 / 乙: 早]",
        ),
        (
            segment("xml", data='<msg url="u?a&amp;b"><title>招新</title></msg>'),
            "[卡片: 招新 u?a&b]",
        ),
        (segment("location", lat=30.2, lon=120.1), "[位置: 30.2,120.1]"),
        (segment("face", id=1, raw={"faceText": "/撇嘴"}), "[表情: 撇嘴]"),
        (segment("image", file="a", summary="[动画表情]"), "[图片]"),
        (segment("image", file="a", summary="[摸鱼]"), "[图片] [表情: 摸鱼]"),
        (segment("file", file="课表[终版].xlsx"), "[文件: 课表(终版).xlsx]"),
        (
            forward("我离职了", [segment("image", file="a")]),
            "[转发: 老张: 我离职了 / 老张: (图片)]",
        ),
        (segment("json", data="not JSON"), "[卡片]"),
    ],
)
def test_a_segment_is_named_and_is_never_the_senders_own_words(shared, text):
    assert text_of([shared]) == text
    assert not media.own_words(text).strip()


def test_cq_codes_read_as_segments_do():
    coded = "[CQ:at,qq=1][CQ:at,qq=6] a&#91;1&#93; [CQ:share,url=u,title=x&#44;y]"
    assert text_of(coded, "1", {"6": "小波"}) == "@小波 a[1] [卡片: x,y u]"


async def test_a_secret_in_a_forward_is_masked_and_does_not_open_its_brackets(chat):
    key = "sk-" + "a1" * 20
    for lead in (0, media.LONGEST_CONTENT - 20):
        chat.say("lin", text_of([forward(f"{'长' * lead} {key} 我欠了钱")]))
    await chat.settle()
    for (text,) in chat.sql("SELECT text FROM message"):
        assert "sk-" not in text and not media.own_words(text).strip()


def test_no_shape_of_card_or_forward_raises_or_grows_without_bound():
    chance = random.Random(3)
    keys = ["meta", "data", "news", "title", "content", "message", "sender", "type", "raw", "url"]

    def junk(depth):
        kind = chance.randrange(5 if depth else 3)
        if kind < 3:
            return [None, 7, "]坏[" * chance.randrange(400)][kind]
        if kind == 3:
            return [junk(depth - 1) for _ in range(3)]
        return {key: junk(depth - 1) for key in chance.sample(keys, 4)}

    for kind in ("json", "forward", "node", "xml", "music", "face", "file", "location") * 40:
        text = text_of([{"type": kind, "data": junk(4)}])
        assert not media.own_words(text).strip() and len(text) < media.LONGEST_CONTENT + 10
