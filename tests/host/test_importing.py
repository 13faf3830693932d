"""Noticing, previewing, importing and recalling, in a real AstrBot."""

import json
import subprocess
import sys

import pytest

from tests.support import other_plugins as others
from tools.real_host import ADMIN, wait_for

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
    assert "/mem import iris" in host.ask(ADMIN, "/mem import", None)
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
