"""Settings for speaking unprompted. The names are those that Iris users know."""

from dataclasses import dataclass

from .option import option

_TIME = r"([01]?\d|2[0-3])[:：][0-5]\d"


@dataclass(frozen=True)
class Proactive:
    enabled: bool = option(
        True,
        "允许主动发言",
        "Allow speaking unprompted",
        (
            "总开关。每个群还要由管理员发送 /记忆 主动 开启 才会生效。",
            "The main switch. Each group stays off until an admin sends /iris_reply enable.",
        ),
    )
    provider: str = option(
        "",
        "主动发言用的模型",
        "Model for speaking unprompted",
        (
            "它决定说不说，也写出要说的话。留空则用后台任务的模型。",
            "It decides whether to speak, and writes the message. Empty: the background model.",
        ),
        widget="select_provider",
    )
    mute_period: str = option(
        "01:00-07:00",
        "静音时段",
        "Mute hours",
        ("按 AstrBot 的时区，可以跨午夜。留空表示不静音。", "In AstrBot's time zone. Empty: none."),
        pattern=rf"({_TIME}\s*[-–—~～]\s*{_TIME})?",
    )
    proactive_enabled: bool = option(
        False,
        "冷场时主动开话题",
        "Open a topic when the group is quiet",
        (
            "也会在事后问一次群友提过的安排，比如“周五考试”。",
            "It may also ask, once, how a plan that someone mentioned went.",
        ),
    )
    check_ins: bool = option(
        False,
        "允许私聊里主动问候",
        "Allow check-ins in private",
        (
            "只对自己提出要求的人生效（直接说，或发送 /记忆 问候 开）：说过“明天面试”，事后会问一次怎么样。",
            "Only for people who ask, in plain words or with /mem checkin on: after "
            '"my interview is tomorrow", the bot asks once how it went.',
        ),
    )
    proactive_instruction: str = option(
        "", "开话题的偏好", "What openers should be about", widget="text"
    )
    proactive_quiet_minutes: int = option(
        120, "安静多少分钟才开话题", "Quiet minutes before an opener", within=(1, 10_080)
    )
    proactive_max_per_day: int = option(
        2, "每个群每天最多开几次话题", "Most openers a day in a group", within=(0, 50)
    )
    proactive_min_interval: int = option(
        360, "两次开话题至少隔几分钟", "Minutes between openers", within=(0, 10_080)
    )
    proactive_drift_delay: int = option(
        15,
        "话题刚结束时，安静几分钟就能开话题",
        "Quiet minutes before an opener, once a followed topic has ended",
        within=(1, 1440),
    )
    proactive_pending_timeout: int = option(
        30, "开话题后等人接话几分钟", "Minutes an opener awaits an answer", within=(1, 1440)
    )
    proactive_max_streak: int = option(
        2, "连续几次没人接话就不再开话题", "Ignored openers before it stops", within=(1, 10)
    )
    proactive_check_interval: int = option(
        5, "每隔几分钟看一次是否冷场", "Minutes between checks for quiet", within=(1, 1440)
    )
    proactive_max_message_len: int = option(
        300,
        "主动发言最多几个字",
        "Most characters in an unprompted message",
        ("更长的不会发出。", "A longer one is not sent."),
        within=(20, 2000),
    )
    default_n: int = option(
        36,
        "每多少条消息攒一次决策",
        "Messages that earn one decision",
        (
            "决定花费。攒下的次数留给最值得接的消息；意愿低时攒得慢，高时攒得快。",
            "This sets the cost. Decisions are saved for the messages most worth answering. "
            "Low willingness earns them more slowly, high faster.",
        ),
        within=(1, 1000),
    )
    default_t: int = option(
        30,
        "多少分钟没有决策就恢复一些",
        "Minutes without a decision that restore eagerness",
        (
            "克制程度降一级，透支的决策次数一笔勾销。",
            "Backoff falls by one level, and overdrawn decisions are forgiven.",
        ),
        within=(1, 1440),
    )
    trigger_min_interval: int = option(
        30,
        "两次决策至少隔几秒",
        "Seconds between decisions",
        ("跟进时减半。", "Halved for follow-ups."),
        within=(0, 3600),
    )
    question_wait: int = option(
        30, "有人提问时，先等群友几秒", "Seconds members get to answer first", within=(0, 600)
    )
    follow_up_aggregate_window: int = option(
        6, "接话前等对方说完几秒", "Seconds to wait for the rest of a turn", within=(0, 120)
    )
    follow_up_ttl: int = option(
        10, "关注一个人或词几分钟", "Minutes a person or word is watched", within=(1, 1440)
    )
    boost_factor: float = option(
        0.6,
        "刚说过话时的门槛倍数",
        "The gate's bar just after speaking, as a factor",
        ("越小越容易接着说。", "The lower, the readier it is to go on."),
        within=(0.1, 1),
    )
    boost_duration: int = option(
        15, "门槛在几分钟内恢复", "Minutes until the bar is back", within=(1, 240)
    )
    max_boosted_replies: int = option(
        4,
        "最多连续主动接几句",
        "Most unprompted replies in a row",
        ("防止刷屏，也防止和别的机器人聊个没完。", "Stops floods, and loops with other bots."),
        within=(1, 20),
    )
    quality_threshold: float = option(
        0.2,
        "消息里文字至少占多少",
        "Least share of letters in a message",
        (
            "纯数字或符号算 0.1，一两个字算 0.2。",
            "Digits or symbols alone count as 0.1, one or two letters as 0.2.",
        ),
        within=(0, 1),
    )
    window_size: int = option(
        15, "决策时看最近几条消息", "Lines shown to a decision", within=(3, 100)
    )
    max_token: int = option(
        3000, "这些消息最多占多少 token", "Most tokens of those lines", within=(300, 30_000)
    )
    command_prefixes: tuple[str, ...] = option(
        ("/", "#", "!", "！", ".", "。", "%", "$", "&", "~"),
        "其他机器人的指令前缀",
        "Other bots' command prefixes",
        ("这样开头的消息不会去接。", "A message that starts with one is left alone."),
    )
