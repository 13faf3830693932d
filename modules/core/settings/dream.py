"""Settings for the knowledge graph and the dream."""

from dataclasses import dataclass

from .option import option


@dataclass(frozen=True)
class Graph:
    enabled: bool = option(
        True,
        "启用知识图谱",
        "Use the knowledge graph",
        (
            "记下人和事物之间的关系，回忆时顺着关系多想两步。不增加模型调用。",
            "Keeps relations between people and things, and follows them in recall. "
            "It adds no model calls.",
        ),
    )
    token_budget: int = option(
        600,
        "图谱最多占多少 token",
        "Most tokens from the graph",
        ("算在回忆的预算之内。", "Counted within recall's budget."),
        within=(0, 4000),
    )


@dataclass(frozen=True)
class Dream:
    enabled: bool = option(
        True,
        "每晚整理记忆",
        "Tidy memories every night",
        ("没有新记忆时不会调用模型。", "No model is called when nothing is new."),
    )
    hour: int = option(
        4,
        "几点开始",
        "Hour to start",
        (
            "到点时没开机，就在下次启动后补上。",
            "If AstrBot is off at that hour, the dream runs after the next start.",
        ),
        within=(0, 23),
    )
    provider: str = option(
        "",
        "梦境整理用的模型",
        "Model for the dream",
        ("留空则用后台任务的模型。", "Empty: the model for background work."),
        widget="select_provider",
    )
    tokens: int = option(
        6000,
        "每个聊天每晚最多发给模型多少 token",
        "Most input tokens for a chat each night",
        ("看不完的记忆留到下一晚。", "Memories that do not fit wait for the next night."),
        within=(2000, 1_000_000),
    )
    merge: bool = option(True, "合并重复的记忆", "Merge repeats")
    dates: bool = option(True, "给“明天”“上周”标上日期", 'Put dates to "tomorrow" and "last week"')
    contradictions: bool = option(True, "把过时的说法转为历史", "End what has been contradicted")
    patterns: bool = option(True, "归纳习惯和偏好", "Infer habits and tastes")
    knowledge: bool = option(True, "从记忆补全知识图谱", "Extend the graph from memories")
    forgetting: bool = option(
        True,
        "淡忘不再有用的记忆",
        "Forget what is no longer of use",
        (
            "只归档不删除，可以用 /记忆 恢复 找回。",
            "It is archived; /mem restore brings it back.",
        ),
    )
