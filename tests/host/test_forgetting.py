"""Forgetting and correcting in a real AstrBot, whose own history holds the same words."""

import re

import pytest

from tools.stand_in_model import CallTool


def next_request(host, user, question, group=None):
    """All that the model is sent with the next question."""
    host.settle(jobs=True)
    host.ask(user, question, group)
    return str(host.model.last_reply_request.body["messages"])


def test_asking_to_forget_clears_amber_and_the_hosts_history(host):
    user = host.new_id()
    host.ask(user, "周末想去学陶艺", None)
    host.model.script(
        CallTool("save_memory", {"content": "欠了借呗八万块"}), "借呗的八万块我记下了"
    )
    host.ask(user, "跟你说个事，我欠了借呗八万块", None)
    host.model.script(CallTool("forget_memory", {}), "好，借呗的事我不会再提")
    host.ask(user, "算了，当我没说过", None)
    result = host.model.last_reply_request.body["messages"][-1]["content"]
    assert "Messages: 2; your answers: 1; memories: 1" in result

    sent = next_request(host, user, "我最近手头怎么样")
    assert "陶艺" in sent and "借呗" not in sent

    request = re.search(r"f\d+", result)[0]
    assert "已恢复" in host.ask(user, f"/记忆 恢复 {request}", None)
    assert "欠了借呗八万块" in next_request(host, user, "我欠了多少钱")


def test_a_command_forgets_a_group_line_and_the_search_that_quoted_it(host, group):
    host.say(1, "我下个月要从宏图律所跳槽", group, name="阿哲")
    host.say(2, "宏图大厦楼下的面不错", group, name="小满")
    host.model.script(CallTool("search_memory", {"query": "跳槽"}), "他好像有些打算")
    host.ask(2, "阿哲最近有什么动静", group)
    assert "从宏图律所跳槽" in str(host.model.last_reply_request.body["messages"][-1])

    assert "已忘掉：1 条消息" in host.ask(1, "/记忆 忘掉 跳槽", group)
    sent = next_request(host, 2, "宏图那边怎么样", group)
    assert "楼下的面" in sent and "律所" not in sent


def test_a_note_is_added_and_corrected_by_command(host, group):
    host.say(1, "大家好", group, name="阿哲")
    number = re.search(r"#(\d+)", host.ask(1, "/记忆 添加 我的车位是B217", group))[1]
    assert "更正为" in host.ask(1, f"/记忆 修改 {number} 我的车位是C305", group)

    sent = next_request(host, 2, "阿哲的车位是多少", group)
    assert "C305" in sent and "B217" not in sent


@pytest.mark.parametrize("said", [None, "不是武汉，是苏州", "你记错了，是苏州"])
def test_a_correction_takes_the_old_version_out_of_the_hosts_history(host, said):
    user = host.new_id()
    host.model.script("好的")  # or the last case's answer, which has 武汉, would be repeated
    host.ask(user, "周末想去学陶艺", None)
    host.model.script(CallTool("save_memory", {"content": "住在武汉"}), "记下了")
    host.ask(user, "记一下，我住在武汉", None)
    number = re.search(r"#(\d+)", host.model.last_reply_request.body["messages"][-1]["content"])[1]
    if said:
        call = CallTool("correct_memory", {"memory_id": int(number), "correction": "住在苏州"})
        host.model.script(call, "抱歉，原来不是武汉呀")
    host.ask(user, said or f"/记忆 修改 {number} 住在苏州", None)

    sent = next_request(host, user, "我住在哪")
    assert "陶艺" in sent and "苏州" in sent and "武汉" not in sent
