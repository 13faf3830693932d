"""The graph's tools and the dream, in a real AstrBot on default settings."""

import json

from modules.dream.sheet import INTRODUCTION
from tools.real_host import ADMIN
from tools.stand_in_model import CallTool


def call_tool(host, monkeypatch, group, tool, **arguments):
    """What the tool told the model."""
    script = iter([CallTool(tool, arguments), "好了"])
    monkeypatch.setattr(
        host.model, "chat", lambda request: next(script) if request.is_reply else "{}"
    )
    assert host.ask(1, "帮个忙", group, name="阿林") == "好了"
    monkeypatch.undo()
    return host.model.last_reply_request.body["messages"][-1]["content"]


def test_saved_knowledge_is_searched_and_reaches_a_reply(host, monkeypatch):
    nodes = [{"label": "Item", "name": "年糕", "content": "一只橘猫"}]
    edges = [
        {"source_name": "年糕", "relation_type": "主人是", "target_name": "王姨"},
        {"source_name": "王姨", "relation_type": "住在", "target_name": "西安"},
    ]
    assert "Saved." in call_tool(host, monkeypatch, 101, "save_knowledge", nodes=nodes, edges=edges)

    search = {"tool": "search_knowledge_graph", "query": "年糕", "expand_depth": 2}
    found = call_tool(host, monkeypatch, 101, **search)
    assert "一只橘猫" in found and "王姨 —住在→ 西安" in found
    assert "西安" not in call_tool(host, monkeypatch, 102, **search)
    host.sql("UPDATE edge SET memory_id = NULL; DELETE FROM memory")  # only the graph can answer
    host.ask(2, "年糕在哪座城市", 101)
    assert "王姨 —住在→ 西安" in host.model.last_reply_request.texts[-1]
    assert "3 个节点，2 条关系" in host.ask(2, "/iris_mem l3 stats", 101)


def test_an_admin_runs_the_dream_and_the_next_night_outlives_a_reload(host, monkeypatch):
    for text in ("阿林住在武汉", "阿林搬到了苏州"):
        call_tool(host, monkeypatch, 103, "save_memory", content=text)
    answer = {
        "outdated": [{"old": 1, "by": 2}],
        "links": [{"from": "u1", "rel": "住在", "to": "苏州", "note": 2}],
    }
    cues = {"notes": [{"note": 1, "cues": "通勤 房租 天气"}]}
    monkeypatch.setattr(
        host.model,
        "chat",
        lambda request: json.dumps(answer if INTRODUCTION in request.text else cues),
    )

    assert "管理员" in host.ask(1, "/mem dream", 103)
    report = host.ask(ADMIN, "/mem dream", 103)

    assert "转为历史: 1" in report and "新增关系: 1" in report and "补上联想词: 1" in report
    assert "武汉" not in host.ask(1, "/mem list", 103)
    night = host.sql("SELECT due_at FROM job WHERE name = 'dream'")
    host.configure()
    assert "没有需要改动" in host.ask(ADMIN, "/mem dream", 103)
    assert night and host.sql("SELECT due_at FROM job WHERE name = 'dream'") == night
    assert host.sql("SELECT sum(calls) FROM spending WHERE purpose = 'dream'") == [(2,)]
