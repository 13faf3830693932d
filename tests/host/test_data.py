"""Hand edits, erasure, and AstrBot's own backup and restore, in a real AstrBot."""

from contextlib import closing

import apsw

from tools.real_host import ADMIN, segment, wait_for


def logged(host, text):
    return host.sql("SELECT 1 FROM message WHERE text = ?", text)


def given(host, question, group):
    host.ask(2, question, group)
    return host.model.last_reply_request.texts[-1]


def test_a_hand_edit_takes_effect_and_a_lock_costs_no_reply(host):
    host.say(1, "大家好", 101)
    wait_for(lambda: logged(host, "大家好"))
    host.sql("INSERT INTO memory (chat_id, text) SELECT id, '仓库密码是7391' FROM chat")
    wait_for(lambda: host.sql("SELECT 1 FROM entry WHERE item = 'memory'"))
    assert "7391" in given(host, "仓库密码是多少", 101)

    with closing(apsw.Connection(str(host.database))) as browser:
        browser.set_busy_timeout(10_000)
        browser.execute("BEGIN EXCLUSIVE")
        assert host.ask(1, "锁着也能回吗", 101) == "好的"
    wait_for(lambda: logged(host, "锁着也能回吗"))


def test_a_mentioned_member_is_erased_from_the_file_and_its_copies(host):
    host.say(5, "my word is zebracorn", 102, name="小 五")
    host.say(6, "别人的话", 102)
    wait_for(lambda: logged(host, "别人的话"))
    assert "backups/" in host.ask(ADMIN, "/mem backup", 102)
    assert "exports/" in host.ask(ADMIN, "/mem export", 102)
    command = [segment("text", text="/iris_mem all clear "), segment("at", qq="5")]
    assert "确认" in host.ask(ADMIN, command, 102)
    assert "用户 5" in host.ask(ADMIN, [*command, segment("text", text=" --yes")], 102)

    wait_for(lambda: not host.sql("SELECT 1 FROM erasure"))
    files = [path for path in host.database.parent.rglob("*") if path.is_file()]
    assert len(files) >= 3 and not any(b"zebracorn" in path.read_bytes() for path in files)
    assert logged(host, "别人的话") and "✗" not in host.ask(ADMIN, "/mem doctor", None)


def run_task(host, verb, **body):
    task = host.dashboard.post(f"/api/backup/{verb}", json=body).json()["data"]["task_id"]

    def ended():
        state = host.dashboard.get("/api/backup/progress", params={"task_id": task}).json()["data"]
        return state["status"] in ("completed", "failed") and state

    return wait_for(ended)["result"]


def test_the_hosts_backup_and_restore_lose_nothing(host):
    host.say(1, "备份前：钥匙在花盆底下", 103)
    wait_for(lambda: logged(host, "备份前：钥匙在花盆底下"))
    backup = run_task(host, "export")
    host.sql("UPDATE chat SET name = 'edited outside'")
    host.say(1, "备份后", 103)
    wait_for(lambda: logged(host, "备份后"))
    host.stop(kill=True)
    host.start()
    assert logged(host, "备份后")

    run_task(host, "import", filename=backup["filename"], confirmed=True)
    host.say(1, "恢复后", 103)
    wait_for(lambda: logged(host, "恢复后"))
    host.stop(kill=True)
    host.start()
    assert logged(host, "恢复后") and not logged(host, "备份后")
    assert "花盆底下" in given(host, "钥匙在哪", 103)
    assert host.sql("PRAGMA integrity_check") == [("ok",)]


def test_an_admin_goes_back_to_a_backup_and_an_erased_member_stays_gone(shared):
    host, group = shared.reset(), shared.new_id()
    host.ask(7, "我下个月要去拉萨出差", group, name="赵大勇")
    host.ask(7, "别告诉别人我在找工作", None)
    usual, host.model.chat = host.model.chat, lambda request: "赵大勇要去拉萨"
    host.ask(8, "最近谁要出远门", group)
    host.model.chat = usual
    host.say(8, "会议室改到三楼了", group)
    host.settle()
    assert "手动备份不会自动删除" in host.ask(ADMIN, "/记忆 备份", None)
    host.say(8, "这句在备份之后", group)
    assert "条消息" in host.ask(7, "/记忆 清除", None)
    assert "已删除" in host.ask(7, "/记忆 清除 确认", None)
    host.settle(jobs=True)

    assert "手动" in host.ask(ADMIN, "/记忆 备份 列表", None)
    asked = host.ask(ADMIN, "/记忆 备份 恢复 1", None)
    assert "要撤销" in host.ask(ADMIN, asked.rpartition("请发送 ")[2], None)
    wait_for(lambda: any("已按要求从备份" in one["text"] for one in host.replies))
    assert host.logged(group) == ["最近谁要出远门", "会议室改到三楼了"]
    host.ask(8, "会议室在几楼", group)
    shown = str(host.model.last_reply_request.texts)
    assert "三楼" in shown and "拉萨" not in shown
    host.ask(7, "你好", None)
    assert "找工作" not in str(host.model.last_reply_request.texts)


def test_an_emptied_file_comes_back_and_admins_hear_of_it(shared):
    host, group = shared.reset(), shared.new_id()
    host.say(8, "快递放在前台", group)
    host.settle()
    host.ask(ADMIN, "/记忆 备份", None)
    host.database.write_bytes(b"")
    wait_for(lambda: any("已自动从备份" in one["text"] for one in host.replies))
    assert host.logged(group) == ["快递放在前台"]
    assert "已自动从备份" in host.ask(ADMIN, "/记忆 状态", None)
    assert "聊天所用的模型调用正常" in host.ask(ADMIN, "/记忆 体检", None)
