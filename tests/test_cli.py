"""The amber command, in folders named as on a Chinese Windows PC."""

import json
import subprocess
import sys

import pytest

from modules import cli
from modules.core.db.queries import ROOT


@pytest.fixture
def amber(tmp_path, monkeypatch, capsys):
    home = tmp_path / "我的 机器人"
    (home / "data").mkdir(parents=True)
    host = {"timezone": "Asia/Shanghai", "platform": [{"id": "qq", "type": "aiocqhttp"}]}
    (home / "data/cmd_config.json").write_text(json.dumps(host), "utf-8-sig")
    (home / "聊天 记录.csv").write_text(
        "time,user_id,name,text\n2026-03-01 09:00,1,阿林,我对芒果过敏😀\n2026-03-01 09:01,2,小波,收到\n",
        "utf-8",
    )
    monkeypatch.chdir(home)

    def run(*arguments, status=0):
        assert cli.main([*arguments, "--language", "en"]) == status, capsys.readouterr()
        return "".join(capsys.readouterr())

    return run


def test_a_history_is_imported_searched_exported_and_restored_elsewhere(amber, tmp_path):
    assert "2 / 2" in amber("import", "聊天 记录.csv", "--group", "100")
    assert "2026-03-01 Sun 09:00 阿林: 我对芒果过敏😀" in amber(
        "search", "芒果", "--group", "qq:100"
    )
    amber("export", "导出 1.jsonl", "--user", "1")
    assert "exists" in amber("export", "导出 1.jsonl", status=1)
    amber("export", "--group", "100")
    assert [path.name[-11:] for path in tmp_path.rglob("exports/*")] == ["-chat.jsonl"]

    elsewhere = ("--db", "新 位置/amber.db")
    amber("import", "导出 1.jsonl", *elsewhere)
    assert "0 added" in amber("import", "导出 1.jsonl", *elsewhere)
    assert "芒果" in amber("search", "过敏", *elsewhere)
    assert "Nothing found" in amber("search", "收到", *elsewhere)
    assert "✗" not in amber("doctor", "--rebuild", "--relink", "qq", "qq2", *elsewhere)


def test_a_missing_or_foreign_file_is_named_and_left_alone(amber, tmp_path):
    assert "--db" in amber("search", "x", status=1)
    assert not list(tmp_path.rglob("*.db"))
    assert "not Amber's" in amber("doctor", "--db", "聊天 记录.csv", status=1)
    assert "not found" in amber("import", "absent.csv", status=1)


def test_it_needs_none_of_the_hosts_packages():
    code = "import sys, modules.cli; sys.exit(bool({'PIL', 'astrbot'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


@pytest.mark.parametrize("spoiled", [None, b"", b"no database" * 500])
def test_a_backup_is_listed_and_restored_even_where_the_file_cannot_be_opened(amber, spoiled):
    amber("import", "聊天 记录.csv", "--group", "100")
    name = amber("backup").split("backups")[1][1:].strip()
    assert name in amber("backup", "--list")
    if spoiled is not None:
        cli.DEFAULT_FILE.write_bytes(spoiled)
        assert "estore" in amber("search", "芒果", status=1)
    assert "kept as" in amber("restore", name)
    assert "芒果" in amber("search", "过敏")
    amber("backup", "--delete", name)
    assert "no backup" in amber("restore", name, status=1)
