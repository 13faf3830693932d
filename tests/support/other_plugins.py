"""Small databases laid out as other plugins lay out theirs, under AstrBot's data folder."""

import json
from contextlib import closing

import apsw

THEN = 1_760_000_000  # 2025-10-09
ISO = "2025-10-09T16:53:20.123456"
IRIS = "plugin_data/astrbot_plugin_iris_memory"


def database(path, wal=False, **tables):
    """Each table is a list of rows. Lists and dicts in them are stored as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(apsw.Connection(str(path))) as db:
        db.pragma("journal_mode", "wal" if wal else "delete")
        for name, rows in tables.items():
            columns = list(dict.fromkeys(column for row in rows for column in row))
            db.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            for row in rows:
                cells = [row.get(column) for column in columns]
                cells = [json.dumps(c) if isinstance(c, list | dict) else c for c in cells]
                db.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(cells))})", cells)
    return path


def preferences(values):
    scope = {"scope": "plugin", "scope_id": "leafiber/astrbot_plugin_iris_memory"}
    return [scope | {"key": key, "value": {"val": value}} for key, value in values.items()]


def personaflow(data, path="plugin_data/astrbot_plugin_PersonaFlow/OSNpermemory.db"):
    return database(
        data / path,
        wal=True,
        Impression=[
            {
                "qq_number": "1",
                "name": "阿林",
                "relationship": "朋友",
                "impression": "爱爬山",
                "dialogue_count": 7,
            },
            {
                "qq_number": "2",
                "name": "小波",
                "relationship": None,
                "impression": None,
                "dialogue_count": 1,
            },
        ],
        Message=[
            {
                "id": 1,
                "qq_number": "1",
                "chat_time": "2025-10-09 08:53:20",
                "message": '阿林: "我在面试"星海"公司" 小珀: "祝你好运"',
            },
        ],
    )


def stardust(data):
    def note(content, name="要点", at=THEN, group="100", **more):
        row = {
            "group_id": group,
            "user_id": "system",
            "user_name": name,
            "content": content,
            "created_at": at,
        }
        return row | more

    return database(
        data / "smart_memory/memory_10000.db",
        long_term=[
            note("团建定在莫干山", keywords="团建,出游", raw="要点提取"),
            note("悄悄话是紫罗兰", group="priv_1"),
            note("【画像】阿林：职业=护士；城市=苏州", "阿林(1)", THEN + 9),
            note("【画像】阿林：职业=学生；宠物=猫；QQ=1", "阿林"),
            note("【画像】小波：生日=五月", "小波", THEN + 9),
            note("【画像】小波：生日=三月", "小波"),
        ],
        short_term=[
            {
                "group_id": "100",
                "user_id": "1",
                "user_name": "阿林",
                "content": "我对芒果过敏",
                "created_at": THEN + 0.5,
            }
        ],
    )


def style_learner(data):
    group = "qq:GroupMessage:1_100"
    usual = {"chat_id": group, "count": 4, "created_at": THEN, "rejected": 0}
    return database(
        data / "plugin_data/astrbot_plugin_style_learner/data.db",
        expressions=[
            usual | {"situation": "惊叹时", "style": "我嘞个豆", "emotion": "惊讶", "checked": 1},
            usual
            | {
                "situation": "拒绝时",
                "style": "达咩",
                "emotion": "neutral",
                "checked": 1,
                "rejected": 1,
            },
        ],
        jargons=[
            usual
            | {
                "content": "yyds",
                "meaning": "永远的神",
                "is_global": 1,
                "chat_id": [[group, 3], ["qq:FriendMessage:2", 1]],
            },
            usual | {"content": "xswl", "meaning": "笑死我了", "chat_id": []},
        ],
        message_buffer=[
            {
                "chat_id": group,
                "role": "user",
                "sender_name": "阿林",
                "text": "车位是B217",
                "timestamp": THEN,
            },
            {
                "chat_id": group,
                "role": "assistant",
                "sender_name": "小珀",
                "text": "记下了",
                "timestamp": THEN + 1,
            },
        ],
        chat_name_cache=[{"chat_id": group, "chat_name": "爬山群"}],
    )


def iris_memory(key, content, group, user, **metadata):
    about = {"group_id": group, "user_id": user, "timestamp": ISO, "confidence": 0.85} | metadata
    return {"memory_id": key, "content": content, "metadata": about, "persona_id": "default"}


IRIS_MEMORIES = [
    iris_memory("m1", "阿林对芒果过敏", "100", "1", user_name="阿林"),
    iris_memory("m2", "阿林在面试星海公司", "", "1"),
    iris_memory("m3", "大家都怕蟑螂", None, None, source="dream_pattern"),
]
IRIS_NODES = [
    {
        "id": "a",
        "label": "Person",
        "name": "阿林",
        "content": "在面试星海公司",
        "group_id": "100",
        "properties": {"user_id": "1", "source_memory_ids": "m1,m2"},
    },
    {
        "id": "b",
        "label": "Item",
        "name": "芒果",
        "content": "一种水果",
        "group_id": "100",
        "properties": {},
    },
    {
        "id": "c",
        "label": "Group",
        "name": "星海公司",
        "content": "",
        "group_id": "100",
        "properties": {},
    },
]
IRIS_EDGES = [
    {"source_id": "a", "target_id": "b", "relation_type": "RELATED_TO", "source_memory_id": "m1"},
    {"source_id": "a", "target_id": "c", "relation_type": "HAS_GOAL", "source_memory_id": "m2"},
]
IRIS_PROFILE = {
    "user_id": "1",
    "user_name": "阿林",
    "historical_names": ["林子"],
    "occupation": "护士",
    "favorability": 72.4,
    "interests": ["爬山", "烘焙"],
    "bot_relationship": "朋友",
    "custom_fields": {"宠物": "猫"},
    "important_dates": [{"date": "5月1日", "description": "生日"}],
    "field_meta": {"occupation": {"confidence": 0.8, "last_updated": ISO}},
}
IRIS_JARGON = [
    {
        "group_id": "100",
        "term": "yyds",
        "aliases_json": ["永远滴神"],
        "meaning": "最棒",
        "status": "active",
    }
]
IRIS_PREFERENCES = {
    "user_profile:default:100:1": IRIS_PROFILE,
    "user_profile:default:default:2": {"user_name": "小波", "occupation": "卧底"},
    "group_profile:default:100": {"group_name": "爬山群", "atmosphere_tags": ["轻松"]},
    "iris_reply:whitelist": ["100"],
    "state:100": {"willingness": "high"},
    "iris_reply:config_overrides": {
        "default_n": 15,
        "default_t": 45,
        "window_size": 20,
        "max_token": "many",
    },
}


def iris(data, stored=IRIS_PREFERENCES):
    forgotten = iris_memory("m4", "阿林喜欢过榴莲", "100", "1") | {"archived_at": ISO}
    database(
        data / IRIS / "faiss/memory_default/metadata.db",
        memories=IRIS_MEMORIES,
        memories_archive=[forgotten],
    )
    database(data / IRIS / "l3_graph/graph.db", nodes=IRIS_NODES, edges=IRIS_EDGES)
    pattern = {"group_id": "100", "scene": "惊叹时", "expression": "我嘞个豆", "status": "disabled"}
    database(data / IRIS / "learning/learning.db", expression_pattern=[pattern], jargon=IRIS_JARGON)
    if stored:
        database(data / "data_v4.db", wal=True, preferences=preferences(stored))


def iris_v2(data):
    memories = [
        ("阿林对芒果过敏", "group_shared"),
        ("阿林欠了房租", "group_private"),
    ]
    keys = [
        {"id": number, "key": key, "string_value": value, "int_value": None, "float_value": None}
        for number, (text, scope) in enumerate(memories)
        for key, value in {
            "chroma:document": text,
            "scope": scope,
            "user_id": "1",
            "group_id": "100",
            "created_time": ISO,
        }.items()
    ]
    database(
        data / IRIS / "legacy_backup/chroma/chroma.sqlite3",
        collections=[{"id": "x", "name": "other"}, {"id": "c", "name": "iris_memory"}],
        segments=[{"id": "s", "collection": "c", "scope": "METADATA"}],
        embeddings=[{"id": n, "segment_id": "s", "embedding_id": f"old{n}"} for n in range(2)],
        embedding_metadata=keys,
    )
    owner = {"user_id": "1", "group_id": "100"}
    database(
        data / IRIS / "knowledge_graph.db",
        kg_nodes=[
            owner | {"id": n, "name": name, "node_type": kind}
            for n, (name, kind) in enumerate(
                [("阿林", "person"), ("芒果", "object"), ("房租", "concept")]
            )
        ],
        kg_edges=[
            owner
            | {"source_id": 0, "target_id": 1, "relation_type": "dislikes", "memory_id": "old0"},
            owner
            | {"source_id": 0, "target_id": 2, "relation_type": "related_to", "memory_id": "old1"},
        ],
    )


LIVING_MESSAGE = {
    "session_id": "qq:GroupMessage:100",
    "role": "user",
    "content": "民宿订好了",
    "sender_id": "1",
    "sender_name": "阿林",
    "timestamp": THEN + 0.25,
}
LIVING_DOCUMENTS = [
    {"id": number, "text": text, "metadata": {"create_time": THEN, "topics": ["出游"], **about}}
    for number, (text, about) in enumerate(
        [
            (
                "团建定在莫干山",
                {
                    "session_id": "livingmemory:global",
                    "source_session_id": "qq:GroupMessage:100",
                    "participant_identities": [{"sender_id": "1"}],
                },
            ),
            (
                "有人在面试星海公司",
                {
                    "session_id": "livingmemory:global",
                    "participant_identities": [{"sender_id": "1"}],
                },
            ),
            ("悄悄话是紫罗兰", {"session_id": "livingmemory:user:aiocqhttp:1"}),
            ("别名下的秘密", {"session_id": "livingmemory:user:aiocqhttp:阿林"}),
            ("已经删掉的事", {"session_id": "qq:GroupMessage:100", "status": "deleted"}),
        ]
    )
]


def livingmemory(data):
    root = data / "plugin_data/astrbot_plugin_livingmemory"
    database(root / "conversations.db", messages=[LIVING_MESSAGE])
    nodes = [("person", "阿林"), ("topic", "团建"), ("fact", "团建定在莫干山")]
    database(
        root / "livingmemory.db",
        documents=LIVING_DOCUMENTS,
        memory_sources=[{"memory_id": 0, "source_json": [LIVING_MESSAGE]}],
        graph_nodes=[
            {"id": n, "node_type": kind, "node_value": name} for n, (kind, name) in enumerate(nodes)
        ],
        graph_edges=[
            {
                "source_node_id": 0,
                "target_node_id": n,
                "relation_type": "mentioned_in",
                "source_memory_id": 0,
            }
            for n in (1, 2)
        ],
    )
