"""Settings for the timing and form of replies, and for images."""

from dataclasses import dataclass

from .option import option


@dataclass(frozen=True)
class Replies:
    guard: bool = option(
        False,
        "内容守卫",
        "Content guard",
        (
            "模型只能通过工具发言，直接输出的文字不会发出，所以它可以选择沉默。每次发言多一次模型调用，且不用流式输出。"
            "发送 /记忆 表达 预设 完整 可以一次打开守卫、防抖、平滑和分段。",
            "The model speaks only through a tool, so it may stay silent. Speaking takes one more "
            "model call, and is not streamed. /style preset full turns on the guard, debounce, "
            "smoothing and splitting together.",
        ),
    )
    debounce: float = option(
        0.0,
        "防抖（秒）",
        "Debounce, in seconds",
        (
            "先等这么久再回复；同一个人接连发来的几条合起来只回一次。0 表示关闭。",
            "Waits this long, and answers one person's run of messages together. 0: off.",
        ),
        within=(0, 30),
    )
    smoothing: float = option(
        0.0,
        "平滑（秒）",
        "Smoothing, in seconds",
        (
            "同一个聊天里，两次回复调用模型至少间隔这么久。0 表示关闭。",
            "The least gap between the model calls of two replies in one chat. 0: off.",
        ),
        within=(0, 60),
    )
    relax_in_private: bool = option(
        False, "私聊时不用守卫、防抖和平滑", "No guard, debounce or smoothing in private chats"
    )
    split: bool = option(
        False,
        "长回复分段发送",
        "Split long replies",
        (
            "AstrBot 自己的分段回复或流式输出开着时不生效。",
            "Stands aside while AstrBot's own segmented reply or streaming is on.",
        ),
    )
    most_parts: int = option(3, "最多分成几段", "Most parts", within=(2, 10))
    remove_markdown: str = option(
        "auto",
        "去除 Markdown 格式",
        "Remove Markdown",
        (
            "auto：只在 QQ 等不显示格式的平台上去除。对流式输出不生效。",
            "auto: only on platforms that show plain text, such as QQ. Not in streamed replies.",
        ),
        choices=("auto", "always", "never"),
    )
    friendly_errors: bool = option(
        True,
        "友好的错误提示",
        "Friendly errors",
        (
            "模型出错时发一句简短的说明，原始报错只留在日志里。对流式输出不生效。",
            "A provider's error is posted as one short sentence, and stays whole in the log. "
            "Not in streamed replies.",
        ),
    )


@dataclass(frozen=True)
class Images:
    provider: str = option(
        "",
        "看图用的模型",
        "Vision model",
        (
            "聊天里的图片会发给它写成文字，之后就能被回忆和搜索。留空则只沿用 AstrBot 自己生成的图片描述。",
            "Images are sent to it, and its captions can be recalled and searched. "
            "Empty: only the captions that AstrBot makes are kept.",
        ),
        widget="select_provider",
    )
    mode: str = option(
        "all",
        "描述哪些图片",
        "Which images to describe",
        (
            "all：每张都在后台描述。related：只在有人找机器人时，描述最近的 3 张。",
            "all: each one, in the background. related: the latest 3, when the bot is addressed.",
        ),
        choices=("all", "related"),
    )
    daily_quota: int = option(
        200,
        "每天最多描述几张",
        "Daily quota",
        (
            "所有聊天合计。重复的图片和失败的调用不算。",
            "For all chats together. Repeated images and failed calls do not count.",
        ),
        within=(0, 100_000),
    )
    cache_days: int = option(
        7,
        "重复图片沿用描述的天数",
        "Days for which a repeated image reuses its caption",
        within=(0, 90),
    )
    wait_seconds: int = option(
        10,
        "回复前最多等图片描述几秒",
        "Longest that a reply waits for captions, in seconds",
        within=(0, 30),
    )
