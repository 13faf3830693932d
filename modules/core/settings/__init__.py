"""Every setting. tools/generate.py writes the config panel and its reference from these."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

from ..language import Words
from .data import Data
from .dream import Dream, Graph
from .general import Context, General, Sharing
from .learning import Digest, People
from .option import Option, group
from .proactive import Proactive
from .recall import Recall
from .replies import Images, Replies
from .style import Style, StylePrompts


@dataclass(frozen=True)
class Settings:
    general: General = group(General, "常用", "Basics")
    recall: Recall = group(Recall, "回忆", "Recall")
    sharing: Sharing = group(Sharing, "跨群共享与隔离", "Sharing and isolation")
    replies: Replies = group(Replies, "回复方式", "Replies")
    images: Images = group(Images, "图片", "Images")
    data: Data = group(Data, "备份与保留", "Backups and retention")
    digest: Digest = group(Digest, "高级：学习", "Advanced: learning")
    people: People = group(People, "高级：画像与印象", "Advanced: profiles and impressions")
    graph: Graph = group(Graph, "高级：知识图谱", "Advanced: knowledge graph")
    dream: Dream = group(Dream, "高级：梦境整理", "Advanced: the dream")
    style: Style = group(Style, "高级：表达与黑话", "Advanced: expressions and jargon")
    proactive: Proactive = group(Proactive, "高级：主动发言", "Advanced: speaking unprompted")
    context: Context = group(Context, "高级：上下文", "Advanced: context")
    style_prompts: StylePrompts = group(
        StylePrompts, "高级：表达的模型与模板", "Advanced: style models and templates"
    )


# The ten that most owners need. The page opens on them.
ESSENTIAL = (
    "general.provider",
    "general.daily_tokens",
    "recall.embedding_provider",
    "digest.enabled",
    "general.bot_names",
    "general.excluded_chats",
    "replies.split",
    "images.provider",
    "data.retention_days",
    "general.language",
)


def switch_for(path: str) -> str | None:
    """The setting of its group without which it has no effect."""
    if path == "replies.most_parts":
        return "split"
    group, _, name = path.partition(".")
    return (
        "enabled"
        if group in ("digest", "dream", "graph", "proactive") and name != "enabled"
        else None
    )


@cache
def all_options() -> dict[str, Option]:
    """By `group.name`, in the panel's order."""
    return {
        f"{name}.{setting.name}": setting.metadata["option"]
        for name, values in vars(Settings()).items()
        for setting in fields(values)
    }


def read_settings(config: Mapping[str, Any]) -> tuple[Settings, dict[str, Words]]:
    """The settings, with defaults in place of bad values, and what was wrong with each of those."""
    groups = vars(Settings())
    problems: dict[str, Words] = {}
    for path, declared in all_options().items():
        name, _, key = path.partition(".")
        given = config.get(name, {}).get(key)
        if given is None:
            continue
        if (value := declared.read(given)) is not None:
            groups[name] = replace(groups[name], **{key: value})
            continue
        problems[path] = declared.problem(given)
    return Settings(**groups), problems
