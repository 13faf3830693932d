"""Noticing, previewing, importing and recalling, in a real AstrBot."""

import json
import subprocess
import sys
import time

import pytest

from tests.support import other_plugins as others
from tools.real_host import ADMIN, BOT, PLUGIN, segment, wait_for

# An outside process that finds no lock on AstrBot's database deletes its live log as it closes.
ADD_PREFERENCES = """
import json, sqlite3, sys
db = sqlite3.connect(sys.argv[1], timeout=30)
db.executemany(
    "INSERT INTO preferences (scope, scope_id, key, value, created_at, updated_at)"
    " VALUES (:scope, :scope_id, :key, :value, datetime(), datetime())",
    [row | {"value": json.dumps(row["value"])} for row in json.loads(sys.argv[2])],
)
db.commit()
db.close()
"""


@pytest.fixture(scope="module")
def host(shared):
    return shared.reset(files=lambda data: others.iris(data, stored=None))


def imported(host, source):
    before = len(host.replies)
    host.say(ADMIN, f"/mem import {source} --yes", None)
    return wait_for(lambda: [r["text"] for r in host.replies[before:] if "导入完成" in r["text"]])[
        0
    ]


def add_preferences(host, values):
    rows = json.dumps(others.preferences(values))
    subprocess.run(
        [sys.executable, "-c", ADD_PREFERENCES, host.data / "data_v4.db", rows], check=True
    )


def test_iris_is_noticed_previewed_imported_and_recalled(host):
    add_preferences(host, others.IRIS_PREFERENCES)
    assert "发现 Iris 的数据" in host.log
    assert "/记忆 导入 iris" in host.ask(ADMIN, "/mem import", None)
    assert "群 qq:100" in host.ask(ADMIN, "/mem import iris", None)
    assert not host.sql("SELECT * FROM memory")

    assert "多少分钟没有决策就恢复一些 = 45" in imported(host, "iris")
    add_preferences(host, {})
    assert (host.data / "data_v4.db-wal").exists()

    host.ask(1, "我对什么过敏？", 100, name="阿林")
    given = host.model.last_reply_request.text
    assert "阿林对芒果过敏" in given and "护士" in given
    host.ask(1, "我在面试哪家公司？", 100)
    assert "星海" not in host.model.last_reply_request.text
    host.ask(1, "我在面试哪家公司？", None)
    assert "阿林在面试星海公司" in host.model.last_reply_request.text


def test_a_qq_export_is_recalled_in_its_group(host):
    lines = ["仓库钥匙放在花盆底下", *(f"今日份打卡 {number}" for number in range(500))]
    export = "".join(
        f"2025-03-01 {9 + n // 60}:{n % 60:02}:00 小波(20002)\r\n{line}\r\n\r\n"
        for n, line in enumerate(lines)
    )
    host.database.with_name("爬山 群.txt").write_bytes(export.encode("utf-8-sig"))
    assert "新增 501 条" in imported(host, "爬山 群.txt --group 200")

    host.ask(3, "仓库钥匙在哪", 200)
    assert "小波: 仓库钥匙放在花盆底下" in host.model.last_reply_request.texts[-1]
    assert "501" in host.ask(ADMIN, "/mem digest held", 200)


def test_astrbots_own_conversations_come_back_after_amber_was_off(host):
    host.post("/api/plugin/off", name=PLUGIN)
    host.ask(41, "我的鹦鹉叫豆包", None)
    host.post("/api/plugin/on", name=PLUGIN)
    host.ask(41, "这句是琥珀自己听到的", None)
    host.settle()

    assert "我的鹦鹉叫豆包" in host.ask(ADMIN, "/记忆 导入 astrbot --user 41", None)
    assert "新增 2 条，已有 2 条" in imported(host, "astrbot --user 41")
    assert "新增 0 条" in imported(host, "astrbot --user 41")
    host.ask(41, "/new", None)
    host.ask(41, "我的鹦鹉叫什么", None)
    assert "豆包" in host.model.last_reply_request.texts[-1]


def napcat(history, requests):
    """Pages end with the message that they are asked for by."""

    def answer(params):
        requests.append(params)
        own = [one for one in history if one["group_id"] == params["group_id"]]
        ids = [one["message_id"] for one in own]
        end = ids.index(params["message_seq"]) + 1 if "message_seq" in params else len(own)
        page = own[:end][-params["count"] :]
        if params.get("reverseOrder") and len(requests) % 2:  # as some clients take it
            page.reverse()
        return {"messages": page} if own else None

    return answer


def old_message(group, key, at, text, user=42):
    return {
        "message_id": key,
        "message_seq": key,
        "group_id": group,
        "time": int(at),
        "user_id": user,
        "sender": {"user_id": user, "nickname": "阿澈"},
        "message": [segment("text", text=text)],
    }


def test_a_groups_history_is_paged_through_and_a_gap_is_filled(host, group):
    assert "get_group_msg_history" in host.ask(ADMIN, "/mem import qq", group)
    began = time.time() - 9000
    lines = ["帐篷寄存在前台", "/mem list", *(f"签到 {number}" for number in range(110))]
    history = [old_message(group, 9000 - n, began + n // 3, text) for n, text in enumerate(lines)]
    history.insert(2, old_message(group, 1, began, "1. 某条记忆", BOT))
    withdrawn = host.say(43, "发错群了", group)
    host.retract(withdrawn)
    history += [host.events[withdrawn], host.events[host.say(43, "我到了", group)]]
    host.settle()
    requests = []
    host.actions["get_group_msg_history"] = napcat(history, requests)

    assert "新增 111 条，已有 1 条" in imported(host, f"qq --group {group}")
    assert [text for text in host.logged(group) if "签到" in text] == lines[2:]
    assert len([one for one in requests if one["group_id"] == group]) == 4
    assert not {"发错群了", "1. 某条记忆"} & set(host.logged(group))
    host.ask(43, "帐篷放哪了", group)
    assert "阿澈: 帐篷寄存在前台" in host.model.last_reply_request.texts[-1]

    host.settle()
    history.append(old_message(group, 2, time.time() + 1, "重启的时候说的"))
    host.configure()
    wait_for(lambda: "重启的时候说的" in host.logged(group))
