"""Importing what other memory plugins keep."""

import csv
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from modules.core.db import datafile
from tests.support import other_plugins as others
from tools.fake_chat import ADMIN, FakeChat

pytestmark = pytest.mark.slow

ALL = {
    "personaflow": others.personaflow,
    "stardust": others.stardust,
    "style_learner": others.style_learner,
    "iris": others.iris,
    "livingmemory": others.livingmemory,
}
TABLES = "message memory node edge profile impression favour expression jargon member past_name"


async def imported(chat, source):
    await chat.command(ADMIN, f"/mem import {source} --yes", group="")
    await chat.settle()
    return chat.host.sent[-1][1]


def placed(chat, table, columns):
    """Rows with their chat first, as 'group 100'."""
    query = f"SELECT c.kind || ' ' || c.external_id, {columns} FROM {table} t JOIN chat c ON c.id = chat_id"
    return set(chat.sql(query))


def everything(chat):
    return {table: chat.sql(f"SELECT * FROM {table}") for table in TABLES.split()}


@pytest.mark.parametrize("name", ALL)
async def test_data_is_noticed_previewed_and_imported_once_without_being_touched(
    chat, tmp_path, caplog, name
):
    def theirs():
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files if chat.path.parent not in path.parents}

    ALL[name](tmp_path)
    before = theirs()
    with caplog.at_level("INFO", "amber"):
        await chat.restart()
    assert "/记忆 导入" in caplog.text
    assert f"/记忆 导入 {name}" in await chat.command(ADMIN, "/mem import", group="")

    preview = await chat.command(ADMIN, f"/mem import {name}", group="")
    assert f"/记忆 导入 {name} 确认" in preview and "读不懂" not in preview
    assert not any(everything(chat).values())

    assert "导入完成" in await imported(chat, name)
    first = everything(chat)
    assert "新增 0 条" in await imported(chat, name)
    assert everything(chat) == first
    assert theirs() == before
    assert list(chat.path.parent.glob("backups/*import.db"))
    assert "/记忆 导入" not in await chat.command(ADMIN, "/mem stat", group="")


@pytest.mark.parametrize("name", ALL)
async def test_nothing_private_or_of_unknown_origin_reaches_a_group(chat, tmp_path, name):
    ALL[name](tmp_path)
    await chat.restart(sharing={area: ["*"] for area in ("memory", "profiles", "style")})
    await imported(chat, name)
    for table in ("message", "memory", "node", "profile", "impression", "jargon"):
        rows = [row for row in placed(chat, table, "t.*") if row[0].startswith("group")]
        assert not [
            word for word in ("星海", "紫罗兰", "蟑螂", "卧底", "xswl") if word in str(rows)
        ]
    assert "星海" not in (await chat.ask("1", "我在面试哪家公司", group="100")).block


@pytest.mark.parametrize("name", ALL)
async def test_someone_who_opted_out_stays_out(chat, tmp_path, name):
    chat.say("1", "大家好", group="100", name="阿林")
    await chat.settle()
    chat.sql("UPDATE person SET opted_out = 1 WHERE external_id = '1'; DELETE FROM message")
    ALL[name](tmp_path)
    await imported(chat, name)
    kept = everything(chat) | {"member": []}
    assert not [
        word for word in ("阿林", "过敏", "护士", "星海", "民宿", "B217") if word in str(kept)
    ]


async def test_personaflow_goes_to_private_chats_with_the_bots_words_apart(chat, tmp_path):
    others.personaflow(tmp_path, "elsewhere/osn.db")
    (tmp_path / "config").mkdir()
    config = tmp_path / "config/astrbot_plugin_PersonaFlow_config.json"
    config.write_text(
        json.dumps({"database_path": str(tmp_path / "elsewhere/osn.db")}), "utf-8-sig"
    )
    await imported(chat, "personaflow")

    assert placed(chat, "message", "person_id IS NULL, sent_at, text") == {
        ("private 1", 0, others.THEN, '我在面试"星海"公司'),
        ("private 1", 1, others.THEN, "祝你好运"),
    }
    assert placed(chat, "impression", "relationship, text") == {("private 1", "friend", "爱爬山")}
    assert ("private 1", "阿林", 7) in placed(chat, "member", "t.name, exchanges")


async def test_stardust_profiles_merge_and_a_nickname_is_nobodys_id(chat, tmp_path):
    chat.say("9", "我改名了", group="100", name="小波")
    others.stardust(tmp_path)
    await imported(chat, "stardust")

    current = {row[1:3] for row in placed(chat, "profile", "field, value, ended_at") if not row[3]}
    assert current == {("occupation", "护士"), ("location", "苏州"), ("宠物", "猫")}
    assert placed(chat, "memory", "text, subject_id") == {
        ("group 100", "团建定在莫干山", None),
        ("group 100", "小波的生日：五月", None),
        ("private 1", "悄悄话是紫罗兰", None),
    }
    chat.chatter(30, group="100")
    assert "莫干山" in (await chat.ask("9", "团建去哪", group="100")).recalled


async def test_style_learner_keeps_reviews_and_each_terms_own_chats(chat, tmp_path):
    chat.say("1", "大家好", group="100", name="阿林")
    others.style_learner(tmp_path)
    await imported(chat, "style_learner")

    assert placed(chat, "expression", "style, emotion, review") == {
        ("group 100", "我嘞个豆", "surprised", "approved"),
        ("group 100", "达咩", "neutral", "rejected"),
    }
    assert placed(chat, "jargon", "term, count") == {
        ("group 100", "yyds", 3),
        ("private 2", "yyds", 1),
        ("unplaced imported", "xswl", 4),
    }
    speaker = "SELECT p.external_id FROM message JOIN person p ON p.id = person_id WHERE text LIKE '车位%'"
    assert chat.sql(speaker) == [("nick:100:阿林",)]
    assert "永远的神" in (await chat.ask("1", "这也太yyds了", group="100")).style


def check_iris(chat):
    assert placed(chat, "memory", "text, archived_at IS NULL") >= {
        ("group 100", "阿林对芒果过敏", 1),
        ("private 1", "阿林在面试星海公司", 1),
        ("unplaced imported", "大家都怕蟑螂", 1),
    }
    assert placed(chat, "edge", "relation, memory_id IS NOT NULL") == {
        ("group 100", "related to", 1),
        ("private 1", "has goal", 1),
    }
    assert placed(chat, "profile", "field, value") >= {
        ("group 100", "occupation", "护士"),
        ("group 100", "interests", "烘焙"),
        ("group 100", "important_dates", "5月1日 生日"),
    }
    assert ("group 100", "林子") in placed(chat, "past_name", "t.name")
    assert ("group 100", "阿林") in placed(chat, "member", "t.name")
    assert chat.sql("SELECT value FROM favour") == [(72,)]
    assert placed(chat, "jargon", "term") == {("group 100", "yyds"), ("group 100", "永远滴神")}


async def test_iris_brings_memories_graph_profiles_switches_and_untouched_settings(chat, tmp_path):
    await chat.restart(proactive={"window_size": 50})
    (tmp_path / "config").mkdir()
    config = tmp_path / "config/astrbot_plugin_iris_memory_config.json"
    config.write_text(json.dumps({"isolation": {"enable_persona_isolation": True}}), "utf-8-sig")
    others.iris(tmp_path)
    await imported(chat, "iris")

    check_iris(chat)
    assert ("group 100", "阿林喜欢过榴莲", 0) in placed(chat, "memory", "text, archived_at IS NULL")
    assert ("private 2", "卧底") in placed(chat, "profile", "value")
    assert placed(chat, "proactive", "enabled, willingness") == {("group 100", 1, "high")}
    assert chat.host.config["proactive"] == {"window_size": 50, "default_t": 45}
    assert chat.env.settings.sharing.isolate_personas


async def test_an_iris_backup_imports_as_its_databases_do(chat):
    entries = [memory | {"id": memory["memory_id"]} for memory in others.IRIS_MEMORIES]
    backup = {
        "version": "1.1",
        "export_time": others.ISO,
        "l2_memory": {"entries": entries},
        "l3_kg": {"nodes": others.IRIS_NODES, "edges": others.IRIS_EDGES},
        "profiles": {"groups": [], "users": [others.IRIS_PROFILE | {"_group_id": "100"}]},
        "learning": {"tables": {"jargon": others.IRIS_JARGON}},
        "persona_evolution": {"error": "not running"},
    }
    chat.path.with_name("iris backup.json").write_text(json.dumps(backup, indent=1, sort_keys=True))
    await imported(chat, "iris backup.json")
    check_iris(chat)


async def test_iris_v2_keeps_its_private_memories_private_even_where_v3_copied_them(chat, tmp_path):
    others.iris_v2(tmp_path)
    copy = others.iris_memory("m9", "阿林欠了房租", "100", "1", migrated_from="v2")
    others.database(tmp_path / others.IRIS / "faiss/memory_default/metadata.db", memories=[copy])
    stored = {
        "user_personas": {"1": {"interests": {"烘焙": 0.2, "爬山": 0.9}, "display_name": "阿林"}},
        "proactive_reply_whitelist": {"group_whitelist": [100], "group_whitelist_mode": True},
    }
    others.database(tmp_path / "data_v4.db", preferences=others.preferences(stored))
    await imported(chat, "iris")

    assert chat.sql("SELECT count(*) FROM memory") == [(2,)]
    assert placed(chat, "memory", "text") == {
        ("group 100", "阿林对芒果过敏"),
        ("private 1", "阿林欠了房租"),
    }
    assert placed(chat, "edge", "relation") == {
        ("group 100", "dislikes"),
        ("private 1", "related to"),
    }
    assert placed(chat, "profile", "value") == {("private 1", "爬山"), ("private 1", "烘焙")}
    assert placed(chat, "proactive", "enabled") == {("group 100", 1)}


@pytest.mark.parametrize("form", ["databases", "json", "csv"])
async def test_livingmemory_imports_alike_from_its_databases_and_exports(chat, tmp_path, form):
    rows = [
        {
            "original_id": row["id"],
            "content": row["text"],
            "session_id": row["metadata"]["session_id"],
            "metadata": row["metadata"],
            "source_messages": [] if row["id"] else [others.LIVING_MESSAGE],
        }
        for row in others.LIVING_DOCUMENTS
    ]
    path = tmp_path / f"export.{form}"
    with path.open("w", encoding="utf-8", newline="") as file:
        if form == "json":
            json.dump({"format": "livingmemory", "memories": rows}, file)
        else:
            cells = [[c if isinstance(c, str) else json.dumps(c) for c in r.values()] for r in rows]
            csv.writer(file).writerows([rows[0], *cells])
    others.livingmemory(tmp_path)
    await imported(chat, "livingmemory" if form == "databases" else path)

    assert placed(chat, "memory", "text, said_at") == {
        ("group 100", "团建定在莫干山", others.THEN),
        ("unplaced imported", "有人在面试星海公司", others.THEN),
        ("private 1", "悄悄话是紫罗兰", others.THEN),
        ("unplaced imported", "别名下的秘密", others.THEN),
    }
    assert chat.sql("SELECT text FROM message") == [("民宿订好了",)]
    assert len(chat.sql("SELECT * FROM edge")) == (form == "databases")
    chat.sql("DELETE FROM message")
    assert not chat.sql("SELECT * FROM memory WHERE text LIKE '团建%'")


async def test_an_import_overrides_nothing_newer_and_revives_nothing(chat, tmp_path):
    chat.say("1", "大家好", group="100", name="月亮")
    await chat.settle()
    chat.sql(
        """INSERT INTO profile (chat_id, person_id, field, value) VALUES (1, 1, 'occupation', '医生');
        INSERT INTO favour (person_id, value) VALUES (1, 10);
        INSERT INTO memory (chat_id, subject_id, text, ended_at) VALUES (1, 1, '阿林对芒果过敏', 5);
        INSERT INTO jargon (chat_id, term, meaning) VALUES (1, 'YYDS', '新的意思');
        REPLACE INTO proactive (chat_id, enabled, willingness) VALUES (1, 0, 'low')"""
    )
    others.iris(tmp_path)
    await imported(chat, "iris")

    assert chat.sql("SELECT value FROM profile WHERE field = 'occupation' AND chat_id = 1") == [
        ("医生",)
    ]
    assert chat.sql("SELECT value FROM favour") == [(10,)]
    assert chat.sql("SELECT ended_at FROM memory WHERE text LIKE '%芒果%'") == [(5,)]
    assert chat.sql("SELECT meaning FROM jargon WHERE term = 'yyds'") == [("新的意思",)]
    assert chat.sql("SELECT name FROM member WHERE chat_id = 1") == [("月亮",)]
    assert chat.sql("SELECT enabled, willingness FROM proactive") == [(0, "low")]


async def test_a_repeat_after_dreaming_adds_nothing(chat, tmp_path):
    plan = others.iris_memory(
        "m1", "阿林明天去看牙", "100", "1", timestamp="2025-10-09T12:00:00+08:00"
    )
    path = others.database(tmp_path / "metadata.db", memories=[plan])
    await imported(chat, path)
    await chat.settle(days=2)
    assert "新增 0 条" in await imported(chat, path)
    assert chat.sql("SELECT text FROM memory") == [("阿林明天(2025年10月10日)去看牙",)]


async def test_a_group_that_amber_has_only_listened_to_takes_iris_switch(chat, tmp_path):
    chat.say("1", "有人知道周末去哪吗？", group="100")
    await chat.settle()
    others.iris(tmp_path)
    await imported(chat, "iris")
    assert placed(chat, "proactive", "enabled") == {("group 100", 1)}


async def test_bare_ids_need_a_platform_only_where_there_is_a_choice(chat, tmp_path):
    chat.host.platform_ids |= {"webchat": "webchat", "tg": "telegram"}
    others.stardust(tmp_path)
    refusal = await chat.command(ADMIN, "/mem import stardust", group="")
    assert "--platform" in refusal and "qq, tg" in refusal
    assert "现有" in await chat.command(ADMIN, "/mem import stardust --platform nope", group="")

    await imported(chat, "stardust --platform tg")
    assert chat.sql("SELECT platform FROM chat WHERE kind = 'group'") == [("tg",)]
    assert "tg:100" in await chat.command(ADMIN, "/mem import stardust", group="")


async def test_a_bad_row_is_reported_and_a_bad_file_refused(chat, tmp_path):
    broken = others.iris_memory("m5", "坏的", "100", "1") | {"metadata": "{oops"}
    path = others.database(tmp_path / "any.db", memories=[broken, *others.IRIS_MEMORIES])
    report = await imported(chat, path)
    assert "新增 3 条" in report and "any.db：第 1 行" in report

    path.write_bytes(b"not a database at all" * 100)
    assert "读不了" in await imported(chat, path)
    assert "认不出" in await imported(chat, others.database(tmp_path / "b.db", notes=[{"a": 1}]))
    assert "自己的数据库" in await imported(chat, chat.path)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX locks")
async def test_reading_a_live_database_sees_its_log_and_keeps_its_owners_locks(chat, tmp_path):
    others.iris(tmp_path)
    path = tmp_path / "data_v4.db"
    with closing(sqlite3.connect(path, autocommit=True)) as host:
        host.execute("UPDATE preferences SET value = replace(value, 'high', 'low')")
        await imported(chat, "iris")
        await imported(chat, path)
        # A process that finds no lock on the file deletes the log as it closes.
        visit = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute('PRAGMA schema_version'); c.close()"
        subprocess.run([sys.executable, "-c", visit, path], check=True)
        assert (tmp_path / "data_v4.db-wal").exists()
    assert chat.sql("SELECT willingness FROM proactive") == [("low",)]


async def test_no_description_of_iris_is_believed_to_be_a_groups_own(chat, tmp_path):
    def node(key, label, name, content, **more):
        return {
            "id": key,
            "label": label,
            "name": name,
            "content": content,
            "group_id": "100",
            "properties": more,
        }

    nodes = [
        node("a", "Person", "1", "爱爬山；在看心理医生", user_id="1", aliases="阿林"),
        node("b", "Skill", "滑雪", "冬季运动；阿林摔断过腿"),
        node("c", "Item", "安眠药", ""),
    ]
    edges = [
        {
            "source_id": "a",
            "target_id": "b",
            "relation_type": "HAS_SKILL",
            "source_memory_id": "m1",
        },
        {"source_id": "a", "target_id": "c", "relation_type": "USES", "source_memory_id": None},
    ]
    others.database(tmp_path / others.IRIS / "l3_graph/graph.db", nodes=nodes, edges=edges)
    await imported(chat, "iris")

    in_group = {row[1:] for row in placed(chat, "node", "t.name, text") if row[0] == "group 100"}
    assert in_group == {("阿林", ""), ("滑雪", "")}
    found = await chat.tool(
        chat.say("2", "阿林会什么", group="100"), "search_knowledge_graph", query="阿林"
    )
    assert "滑雪" in found and "心理" not in found


async def test_iris_learning_goes_to_private_chats_too_and_its_settings_by_their_real_names(
    chat, tmp_path
):
    rows = [
        {"group_id": group, "scene": "道别", "expression": "溜了", "status": "approved"}
        for group in ("100", "private:2")
    ]
    export = {"version": "1.1", "export_time": others.ISO, "tables": {"expression_pattern": rows}}
    chat.path.with_name("learned.json").write_text(json.dumps(export))
    await imported(chat, "learned.json")
    assert placed(chat, "expression", "style") == {("group 100", "溜了"), ("private 2", "溜了")}

    hidden = {"reply_max_token": 1234, "reply_default_n": 9, "reply_mute_end_hour": 9, "other": 1}
    chat.path.with_name("copy.json").write_text(json.dumps(hidden))
    assert "确认" in await chat.command(ADMIN, "/mem import copy.json", group="")
    await imported(chat, "copy.json")
    assert chat.host.config["proactive"] == {"max_token": 1234, "mute_period": "01:00-09:00"}


async def test_stardusts_newer_folder_is_the_current_one(chat, tmp_path):
    others.stardust(tmp_path)
    notes = [
        "【画像】老何：QQ：3；职业=司机",
        "【画像】小满：QQ号=4；职业=会计",
        "群成员QQ对照：老何=3，小满=4",
    ]
    others.database(
        tmp_path / "plugin_data/astrbot_plugin_stardust_diary/smart_memory/memory_9.db",
        long_term=[{"group_id": "100", "user_id": "system", "content": note} for note in notes],
        short_term=[
            {"group_id": "100", "user_id": "9", "content": "我在", "created_at": others.THEN}
        ],
    )
    await imported(chat, "stardust")
    profiles = "SELECT user_id, profile FROM browse_people ORDER BY 1"
    assert chat.sql(profiles) == [("3", "occupation: 司机"), ("4", "occupation: 会计")]
    assert chat.sql("SELECT person_id, text FROM message") == [(None, "我在")]
    assert not chat.sql("SELECT 1 FROM memory")


async def test_livingmemorys_marks_and_links_become_ambers(chat, tmp_path):
    said = [
        ("user", "2", "小波", "[At:9] 在吗"),
        ("assistant", "9", "小珀", "在"),
        ("user", "1", "阿林", "[引用: [图片] 看这个] [At:2] 好 [表情:14] [转发消息]"),
    ]
    messages = [
        others.LIVING_MESSAGE
        | {
            "role": role,
            "sender_id": user,
            "sender_name": name,
            "content": content,
            "timestamp": others.THEN + n,
        }
        for n, (role, user, name, content) in enumerate(said)
    ]
    nodes = [
        ("person", "阿林", {"sender_id": "1"}),
        ("person", "小珀", {"is_bot": True}),
        ("topic", "团建", {}),
        ("fact", "去莫干山", {}),
    ]
    others.database(
        tmp_path / "both.db",
        messages=messages,
        documents=others.LIVING_DOCUMENTS[:1],
        graph_nodes=[
            {"id": n, "node_type": kind, "node_value": name, "metadata": more}
            for n, (kind, name, more) in enumerate(nodes)
        ],
        graph_edges=[
            {"source_node_id": n, "target_node_id": 3, "relation_type": "x", "source_memory_id": 0}
            for n in range(3)
        ],
    )
    await imported(chat, "both.db")
    assert chat.sql("SELECT text FROM message") == [("在吗",), ("在",), ("@小波 好 [表情] [转发]",)]
    assert chat.sql("SELECT chat, source, target FROM browse_graph") == [("100", "阿林", "团建")]
    assert chat.sql("SELECT count(person_id) FROM node") == [(1,)]


@pytest.mark.parametrize("form", ["json", "csv"])
async def test_mnemosynes_summaries_go_to_their_chats_without_their_notes(chat, tmp_path, form):
    await chat.command("5", "/mem optout --yes")
    rows = [
        (
            "1",
            "qq:GroupMessage:100",
            '约好去露营\n<MNEMO_META>{"participants": ["1"]}</MNEMO_META>',
        ),
        ("2", "qq:GroupMessage:100", '某人的事\n<MNEMO_META>{"participants": ["5"]}</MNEMO_META>'),
        ("3", "qq:FriendMessage:1", "在减肥\n<MNEMO_META>{cut"),
        ("4", "old-session", "来历不明"),
    ]
    with (tmp_path / "export").open("w", encoding="utf-8", newline="") as file:
        if form == "json":
            memories = [
                dict(zip(("memory_id", "session_id", "content"), row, strict=True)) for row in rows
            ]
            json.dump({"export_time": others.ISO, "memories": memories}, file)
        else:
            csv.writer(file).writerows([("记忆id", "会话 ID", "内容", "创建时间", "人格ID"), *rows])
    await imported(chat, "export")
    assert placed(chat, "memory", "text") == {
        ("group 100", "约好去露营"),
        ("private 1", "在减肥"),
        ("unplaced imported", "来历不明"),
    }


async def test_what_format_1_imported_to_the_wrong_place_is_moved(tmp_path):
    chat = FakeChat(tmp_path)
    chat.path.parent.mkdir(parents=True)
    with closing(datafile.create_older(chat.path, 1)) as old:
        old.execute(
            """INSERT INTO chat (platform, kind, external_id)
            VALUES ('qq', 'group', '100'), ('qq', 'group', 'private:2');
            INSERT INTO expression (chat_id, situation, style) VALUES (2, '晚安', '梦里见你');
            INSERT INTO node (chat_id, label, name, text)
            VALUES (1, 'Person', '阿林', '欠了钱'), (1, 'Skill', '滑雪', '');
            INSERT INTO edge (chat_id, source_id, target_id, relation) VALUES (1, 1, 2, 'likes');
            INSERT INTO person (platform, external_id, opted_out) VALUES ('qq', '5', 1), ('qq', 'nick:100:5', 0);
            INSERT INTO message (chat_id, person_id, text, digest) VALUES (1, 2, '我住在槐花巷', 'held')"""
        )
    async with chat:
        assert placed(chat, "expression", "style") == {("private 2", "梦里见你")}
        assert chat.sql("SELECT external_id FROM chat WHERE kind = 'group'") == [("100",)]
        assert placed(chat, "node", "text") == {("group 100", ""), ("unplaced imported", "欠了钱")}
        assert placed(chat, "edge", "relation") == {("group 100", "likes")}
        assert "槐花巷" not in await chat.command(ADMIN, "/mem recent", group="100")


async def test_a_plugin_without_data_is_not_taken_for_a_file(chat):
    assert "找不到 iris 插件的数据" in await chat.command(ADMIN, "/mem import iris", group="")
