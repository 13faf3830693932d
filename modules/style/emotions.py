"""The sixteen emotions that expressions are filed under, and spotting them in a message."""

from ..core.text.terms import fold
from .phrases import spaced

NEUTRAL = "neutral"
# Each one's Chinese name, then the words that betray it.
_SIGNS = {
    "happy": "开心 高兴 快乐 哈哈 嘿嘿 好耶 太好了 笑死 真棒 好爽 glad haha lol yay 😂 😄 🎉",
    "surprised": "惊讶 震惊 居然 竟然 没想到 天哪 卧槽 我去 真的假的 离谱 wow omg 😱 😮",
    "resigned": "无奈 无语 算了 没办法 唉 服了 认命 好累 累死 加班 又要 倒霉 sigh tired",
    "mocking": "嘲讽 调侃 呵呵 就这 太菜 吹牛 装逼 阴阳 smh 🤡",
    "encouraging": "鼓励 加油 坚持 别放弃 没事的 支持 安慰 cheer 💪",
    "angry": "生气 气死 愤怒 火大 烦死 可恶 过分 mad furious 😡",
    "sad": "悲伤 难过 伤心 想哭 哭了 呜呜 难受 失恋 分手 失败 挂科 没考上 emo upset failed 😭 😢",
    "coaxing": "撒娇 求求 拜托 好不好 人家 抱抱 贴贴 嘤 pls 🥺",
    "serious": "认真 严肃 说真的 讲道理 建议 分析 请教 seriously",
    "curious": "好奇 想知道 是什么 为什么 怎么样 八卦 听说 wonder 👀",
    "confused": "困惑 疑惑 不懂 没懂 不明白 啥意思 什么意思 怎么回事 懵 huh 🤔",
    "afraid": "恐惧 害怕 可怕 吓死 恐怖 紧张 好慌 担心 scared nervous 😨",
    "disdainful": "嫌弃 恶心 难吃 难看 难听 受不了 讨厌 gross ew 🤮",
    "smug": "得意 炫耀 被夸 厉害 太强 真牛 拿下 赢了 搞定 第一名 抽到 上岸 nailed 😎",
    "awkward": "尴尬 社死 丢人 丢脸 发错 不好意思 oops embarrassing 😅",
    "expectant": "期待 等不及 好想 希望 快点 终于要 hope excited 🤩",
}
CHINESE = {name: signs.split()[0] for name, signs in _SIGNS.items()} | {NEUTRAL: "中性"}
# Sadness and fear are better met than mirrored.
ANSWERED_BY = {"sad": "encouraging", "afraid": "encouraging", "smug": "surprised"}
BARBED = {"mocking", "angry", "disdainful"}
_SPACED = [
    (name, spaced(sign)) for name, signs in _SIGNS.items() for sign in (name, *signs.split())
]


def named(word: str) -> str | None:
    """The emotion with this name in either language."""
    return next((name for name, zh in CHINESE.items() if fold(word) in (name, zh)), None)


def felt_in(text: str) -> str | None:
    """The emotion with the most signs in a text, leaving out those that follow 不 or "not"."""
    text = spaced(text)

    hits = dict.fromkeys(_SIGNS, 0)
    for name, sign in [pair for pair in _SPACED if pair[1] in text]:
        hits[name] += text.count(sign) - text.count(f" 不{sign}") - text.count(f" not{sign}")
    best = max(hits, key=lambda name: hits[name])
    return best if hits[best] > 0 else None
