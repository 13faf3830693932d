"""Settings for backups and for how long messages are kept."""

from dataclasses import dataclass

from .option import option


@dataclass(frozen=True)
class Data:
    daily_snapshots: int = option(
        3,
        "保留几份每日备份",
        "Daily snapshots to keep",
        (
            "备份不含索引，比数据库小得多，放在数据目录的 backups 里。0 表示不做每日备份。",
            "Each is the database less its indexes, and lies in the data folder's backups. 0: none.",
        ),
        within=(0, 365),
    )
    retention_days: int = option(
        0,
        "聊天记录保留多少天",
        "Days to keep messages",
        (
            "更早的消息会被永久删除，从中学到的记忆仍然保留。0 表示一直保留。",
            "Older messages are deleted for good; what was learned from them stays. 0: keep all.",
        ),
        within=(0, 36_500),
    )
