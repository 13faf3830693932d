"""Settings for the digest, and for what it learns about people."""

from dataclasses import dataclass

from .option import option


@dataclass(frozen=True)
class Digest:
    enabled: bool = option(
        True,
        "自动整理聊天",
        "Learn from chats",
        (
            "一次调用同时学习记忆、画像、印象、图谱和表达。关闭后只记录和回忆，重新打开会补上。",
            "One call learns facts, profiles, impressions, the graph and style. "
            "Off: messages are only logged and recalled, and wait until it is on again.",
        ),
    )
    provider: str = option(
        "",
        "整理用的模型",
        "Model for the digest",
        ("留空则用后台任务的模型。", "Empty: the model for background work."),
        widget="select_provider",
    )
    batch_messages: int = option(
        100,
        "攒够多少条消息整理一次",
        "Messages in a batch",
        ("越小学得越及时，也越费 token。", "Fewer means sooner, and more tokens."),
        within=(2, 500),
    )
    idle_minutes: int = option(
        30,
        "安静多少分钟后整理不满一批的消息",
        "Quiet minutes before a smaller batch",
        (
            "攒到半批，或者有人说了带日期的安排、对机器人提了要求时才会。其余的留到夜里，期间照样能回忆。",
            "For half a batch, or one with a dated plan or a wish. "
            "Fewer lines wait for the night, and are recalled meanwhile.",
        ),
        within=(1, 10_080),
    )
    facts: bool = option(True, "提取事实、约定和事件", "Learn facts, plans and events")
    summaries: bool = option(True, "为每个话题写摘要", "Summarise each topic")


@dataclass(frozen=True)
class People:
    profiles: bool = option(True, "学习用户画像和群画像", "Learn user and group profiles")
    impressions: bool = option(True, "形成关系和印象", "Form relationships and impressions")
    favour: bool = option(True, "好感度", "Favourability")
    personas: tuple[str, ...] = option(
        (),
        "只让这些人格有印象",
        "Only these personas have impressions",
        (
            "填人格 ID，留空表示全部。人格里的 {Impression} 会换成印象名单，不写也能用。",
            "Persona ids; empty means all. {Impression} in a persona becomes the roster, "
            "and is optional.",
        ),
    )
    impression_exchanges: int = option(
        5,
        "对话几次后形成印象",
        "Exchanges before an impression",
        (
            "之后每天聊够这么多次会更新一次；同一天再更新，需要的次数逐次加倍，最多 8 倍。",
            "After the first, as many bring one a day. "
            "Further ones on the same day take 2, 4 and then 8 times as many.",
        ),
        within=(1, 100),
    )
    impression_history: int = option(
        20, "更新印象时最多回看几次对话", "Most exchanges read for an impression", within=(1, 100)
    )
    mid_hours: int = option(
        24,
        "说话风格和群氛围多少小时更新一次",
        "Hours between judgements of manner and atmosphere",
        within=(1, 8760),
    )
    long_hours: int = option(
        168,
        "性格和群的长期特点多少小时更新一次",
        "Hours between judgements of character",
        within=(1, 8760),
    )
    token_budget: int = option(
        400,
        "人物信息最多占多少 token",
        "Most tokens about people",
        (
            "回复时附上说话人和被提到的人的画像。0 表示不自动附上。",
            "A reply is told about the speaker and whoever is mentioned. 0: never.",
        ),
        within=(0, 4000),
    )

    def impresses(self, persona: str) -> bool:
        return self.impressions and (not self.personas or persona in self.personas)
