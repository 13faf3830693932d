"""Which turns of AstrBot's history hold a text."""

import json
import random

import pytest

from modules.host.turns import Unwanted, split, without


def turn(question, answer="嗯", arguments=None):
    call = {"id": "c", "function": {"name": "save_memory", "arguments": json.dumps(arguments)}}
    tool = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": "Saved."}]
    asked = [{"type": "text", "text": question}, {"type": "text", "text": "<system_reminder>x"}]
    return [
        {"role": "user", "content": asked},
        *(tool if arguments else ()),
        {"role": "assistant", "content": answer},
    ]


@pytest.mark.parametrize(
    ("ours", "theirs", "goes"),
    [
        ("@小波 我下月要辞职了", " @小波(20002) 我下月要辞职了", True),
        ("我的卡号是[卡号]，别外传", "我的卡号是6222 0212 3456 7890 128，别外传", True),
        ("[图片: 一张病历] 看看这个严重吗", "看看这个严重吗", True),
        ("小珀 我怀孕两个月了", "我怀孕两个月了", True),
        ("I'm seeing a therapist", "btw I’m seeing a therapist, don't tell", True),
        ("离了", "--- BEGIN CONTEXT---\n[甲/10:00:01]:  早\n[乙/10:00:02]:  离了\n--- END", True),
        ("？？", "？？", True),
        ("好的", "明天天气好的话去爬山", False),
        ("[图片]", "随便聊聊", False),
        ("我住在杭州", "我住在苏州", False),
        ("I'm seeing a therapist", "I'm seeing a film tonight with the rapper", False),
    ],
)
def test_a_text_is_found_though_the_host_words_it_otherwise(ours, theirs, goes):
    assert (not without(turn(theirs), Unwanted([ours]))) == goes


def test_whole_turns_go_and_the_others_stay_in_order():
    chance = random.Random(7)
    sample = [entry | {"_no_save": True} for entry in turn("示例对话")]
    for _ in range(50):
        history, kept = list(sample), list(sample)
        for number in range(8):
            texts = [f"问题 {number}", f"回答 {number}", chance.choice([None, {"content": "别的"}])]
            if (place := chance.randrange(6)) < 3:
                texts[place] = {"content": "阿林欠了三万块"} if place == 2 else "阿林欠了三万块"
            else:
                kept += turn(*texts)
            history += turn(*texts)
        assert without(history, Unwanted(["阿林欠了三万块"])) == kept
        assert without(history, None) == sample
        assert all(one[0]["role"] == "user" for one in split(history))
