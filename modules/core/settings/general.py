"""Settings for Amber as a whole."""

import re
from dataclasses import dataclass
from functools import lru_cache

from .option import option

_SEPARATORS = re.compile(r"[,，、;；|\n]")


def chats_in(entry: str) -> list[str]:
    """The ids or names in one entry of a list. Spaces part ids, but a name may have some."""
    parts = [part.strip() for part in _SEPARATORS.split(entry.replace("：", ":"))]
    found = (part.split() if _is_ids(part) else [part] for part in parts)
    return [chat for chats in found for chat in chats if chat]


def _is_ids(part: str) -> bool:
    return all(word.isascii() and re.search(r"\d{3}", word) for word in part.split())


@lru_cache(maxsize=16)
def _listed(entries: tuple[str, ...]) -> frozenset[str]:
    """A whole entry counts too, since a group's name may hold a comma."""
    return frozenset(entries).union(*map(chats_in, entries))


@dataclass(frozen=True)
class General:
    language: str = option(
        "zh", "指令回复的语言", "Language of command replies", choices=("zh", "en")
    )
    provider: str = option(
        "",
        "后台任务用的模型",
        "Model for background work",
        (
            "留空则用各个聊天自己的模型。选一个便宜的就够用。",
            "Empty: each chat's own model. A cheap one will do.",
        ),
        widget="select_provider",
    )
    daily_tokens: int = option(
        2_000_000,
        "每天最多花多少 token",
        "Daily token cap",
        (
            "用完后学习暂停到第二天，记录和回忆照常。不含机器人正常的回复。0 表示不限。",
            "At the cap, learning waits for the next day; logging and recall go on. "
            "The bot's ordinary replies are not counted. 0: no cap.",
        ),
        within=(0, 1_000_000_000),
    )
    bot_names: tuple[str, ...] = option(
        (),
        "机器人的名字",
        "The bot's names",
        ("群友平时怎么叫它，可以填多个。", "What members call it."),
    )
    only_chats: tuple[str, ...] = option(
        (),
        "只在这些聊天里启用",
        "Only these chats",
        (
            "填群号、群名或用户 ID，也可以写成“平台ID:群号”。留空表示全部。",
            "Group numbers or names, user ids, or platform:id. Empty: every chat.",
        ),
    )
    excluded_chats: tuple[str, ...] = option(
        (),
        "不在这些聊天里启用",
        "Never these chats",
        (
            "写法同上。这些聊天既不记录，也不回忆。",
            "Written as above. Nothing is logged or recalled there.",
        ),
    )
    model_timeout: int = option(
        180, "等待模型的最长时间（秒）", "Longest wait for a model, in seconds", within=(1, 900)
    )
    debug: bool = option(
        False,
        "调试日志",
        "Debug logging",
        ("把琥珀每一步的判断写进 AstrBot 日志。", "Writes Amber's decisions to AstrBot's log."),
    )

    def serves(self, platform: str, chat: str, name: str = "") -> bool:
        """Anyone can give a group any name, so a name alone excludes a chat but never admits one."""
        whole = chat.partition("#")[0]  # the guild of a channel, or the group of a topic
        ids = {chat, f"{platform}:{chat}", whole, f"{platform}:{whole}"}
        listed = not self.only_chats or not ids.isdisjoint(_listed(self.only_chats))
        return listed and {*ids, name}.isdisjoint(_listed(self.excluded_chats))


_POOL_HINT = (
    "每一项写一组互通的群号或群名，用逗号隔开；写 * 表示所有群。私聊内容永远不会共享。",
    "Each item lists groups that share, separated by commas; * means all groups. "
    "Private chats are never shared.",
)


@dataclass(frozen=True)
class Sharing:
    memory: tuple[str, ...] = option((), "共享记忆的群", "Groups that pool memory", _POOL_HINT)
    profiles: tuple[str, ...] = option((), "共享画像的群", "Groups that pool profiles", _POOL_HINT)
    style: tuple[str, ...] = option((), "共享表达和黑话的群", "Groups that pool style", _POOL_HINT)
    isolate_personas: bool = option(
        False,
        "按人格隔离",
        "Isolate personas",
        (
            "每个人格只记得自己在场时的事。",
            "Each persona remembers only what happened while it was in use.",
        ),
    )

    def pools(self) -> dict[str, list[list[str]]]:
        areas = {"memory": self.memory, "profile": self.profiles, "style": self.style}
        return {area: [chats_in(pool) for pool in pools] for area, pools in areas.items()}


@dataclass(frozen=True)
class Context:
    token_budget: int = option(
        3000,
        "每次回复最多附加多少 token",
        "Most tokens added to a reply",
        ("包括近期消息、回忆、人物和风格。", "Recent lines, recall, people and style together."),
        within=(500, 32_000),
    )
    recent_messages: int = option(
        20,
        "附带最近多少条群消息",
        "Recent group lines",
        (
            "对话历史里已有的不会重复附带。0 表示不附带。",
            "Lines already in the request are not repeated. 0: none.",
        ),
        within=(0, 200),
    )
    take_over_history: bool = option(
        False,
        "接管对话历史",
        "Take over history",
        (
            "不再发送 AstrBot 的对话历史，改用琥珀的近期消息，更省 token。AstrBot 此后只保存最后一轮。",
            "Sends Amber's recent lines in place of AstrBot's history, which then keeps one round.",
        ),
    )
    history_rounds: int = option(
        0,
        "对话历史最多保留几轮",
        "Most rounds of history",
        (
            "更早的轮次会从 AstrBot 的历史中去掉，琥珀仍然记得。0 表示不限制。",
            "Earlier rounds leave AstrBot's history; Amber still recalls them. 0: no limit.",
        ),
        within=(0, 1000),
    )
