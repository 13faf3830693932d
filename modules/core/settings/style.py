"""Settings for expressions and jargon."""

from dataclasses import dataclass

from .option import option


@dataclass(frozen=True)
class Style:
    expressions: bool = option(True, "学习并使用群友的表达方式", "Learn and use expressions")
    jargon: bool = option(True, "学习并解释黑话", "Learn and explain jargon")
    min_messages: int = option(
        30, "攒够多少条消息才学一次", "Fewest messages between learnings", within=(1, 10_000)
    )
    interval_minutes: int = option(
        60, "两次学习至少间隔（分钟）", "Fewest minutes between learnings", within=(0, 10_080)
    )
    min_speakers: int = option(
        2,
        "至少几个人用过才学",
        "Fewest members who must use it",
        ("防止一个人刷屏带偏机器人。私聊不受限制。", "Keeps out one member's spam. Groups only."),
        within=(1, 10),
    )
    selection: str = option(
        "local",
        "怎么挑选表达",
        "How expressions are chosen",
        (
            "local：按情境和情绪挑，不调用模型。random：随机。classic：让模型挑，每次回复多一次调用。",
            "local: by situation and emotion, with no model call. random: by chance. "
            "classic: a model picks, at one more call for each reply.",
        ),
        choices=("local", "random", "classic"),
    )
    injection: str = option(
        "append",
        "注入模式",
        "Injection mode",
        (
            "append：附在消息后面。both：另外给模型两个工具，让它自己查表达和黑话。",
            "append: added after the message. both: the model also gets two tools to look them up.",
        ),
        choices=("append", "both"),
    )
    auto_check: bool = option(
        True,
        "让模型自动审核",
        "Automatic checks",
        ("每 500 条消息最多成批审核一次。", "One batched check for every 500 messages at most."),
    )
    approved_only: bool = option(False, "只用管理员通过的", "Use only what an admin approved")
    review_chat: str = option(
        "",
        "把待审核的内容发到哪个聊天",
        "Chat for review questions",
        (
            "填管理员的用户 ID，会私聊询问所有群的内容；填群号则只问那个群看得到的。留空不询问。",
            "An admin's user id, to be asked in private about every group; or a group's id, "
            "to be asked about what that group sees. Empty: no questions.",
        ),
    )
    review_minutes: int = option(
        720,
        "等管理员回答多久（分钟）",
        "Minutes to wait for an answer",
        ("超时后改问下一批。", "After that, the next items are asked about."),
        within=(15, 10_080),
    )


def _model(zh: str, en: str, hint: tuple[str, str] | None = None) -> str:
    hint = hint or ("留空则用后台任务的模型。", "Empty: the model for background work.")
    return option("", zh, en, hint, widget="select_provider")


def _template(zh: str, en: str, name: str) -> str:
    hint = (
        f"留空用默认模板。发送 /记忆 表达 模板 {name} 查看默认内容和占位符。",
        f"Empty: the default, which /style template {name} shows with its placeholders.",
    )
    return option("", zh, en, hint, widget="text")


@dataclass(frozen=True)
class StylePrompts:
    learn_provider: str = _model(
        "学习表达用的模型",
        "Model for learning",
        (
            "留空则和记忆在同一次调用里学，最省。选了以后每次学习多一次调用。",
            "Empty: learned in the same call as memories. Otherwise each learning is one more call.",
        ),
    )
    selection_provider: str = _model("classic 模式挑选用的模型", "Model for classic selection")
    check_provider: str = _model("自动审核用的模型", "Model for automatic checks")
    infer_provider: str = _model(
        "核对和补全黑话含义用的模型",
        "Model that checks and infers meanings",
        ("留空则在自动审核的同一次调用里完成。", "Empty: done within the automatic check."),
    )
    selection_seconds: int = option(
        8, "classic 模式最多等几秒", "Longest wait for classic selection", within=(1, 60)
    )
    learn: str = _template("学习模板", "Learning template", "learn")
    selection: str = _template("挑选模板", "Selection template", "selection")
    check: str = _template("审核模板", "Check template", "check")
    style: str = _template("回复风格模板", "Reply style template", "style")
