"""Settings for recall."""

from dataclasses import dataclass

from .option import option


@dataclass(frozen=True)
class Recall:
    embedding_provider: str = option(
        "",
        "嵌入模型的提供商 ID",
        "Embedding provider id",
        (
            "可不填。填了以后，换个说法也能想起来；聊天内容会发给这个提供商。用 /记忆 模型列表 查看 ID。",
            "Optional. Finds memories worded differently; chat text is sent to this provider. "
            "/mem models lists the ids.",
        ),
    )
    token_budget: int = option(
        2000,
        "回忆最多占多少 token",
        "Most tokens of recall",
        (
            "越不相关，实际用得越少。0 表示不自动回忆。",
            "Less is used as relevance falls. 0: no automatic recall.",
        ),
        within=(0, 30_000),
    )
    embedding_timeout: float = option(
        1.5,
        "回复前最多等嵌入模型几秒",
        "Seconds a reply waits for an embedding",
        ("超时就只按关键词回忆。", "After that it goes by keywords alone."),
        within=(0.05, 30),
    )
    embedding_folder: str = option(
        "",
        "本地嵌入模型所在的文件夹",
        "Folder of a local embedding model",
        (
            "可不填。需要自己安装 sentence-transformers 并下载好模型。填了就不再使用嵌入提供商，也不计入每日 token。",
            "Optional. Install sentence-transformers and download the model yourself. "
            "It replaces the embedding provider, and costs no tokens.",
        ),
    )
    embedding_batch: int = option(
        10,
        "每次嵌入多少条",
        "Texts in one embedding call",
        ("提供商不接受时会自动减少。", "Lowered by itself if the provider refuses."),
        within=(1, 256),
    )
