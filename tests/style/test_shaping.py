"""Markdown removal, splitting, pacing, errors and presets."""

import asyncio
import random
import re

import pytest

from modules.core.settings.replies import Replies
from modules.style import errors, markdown
from modules.style.shaping import LONGEST_BURST, Debounce, Smoothing, in_force, shape
from modules.style.splitting import split
from tools.fake_chat import ADMIN, FakeClock

# No step of shaping may change or cut any of these.
INTACT = [
    "2*3*4",
    "2 * 3 * 4",
    "2**3**4",
    "长*宽*高",
    "(a+b)*c*(d)",
    "snake_case_name",
    "__init__",
    "_private_",
    "f(*args, **kwargs)",
    "src/**/a/**/*.py",
    "138****1234",
    "3.14",
    "1,000.50",
    "v1.2.3",
    "3~5",
    "https://a.example/_x_/*y*/~~z?q=1!&r=__s__#t",
    "https://zh.example/wiki/猫?类别=家猫",
    "(*^▽^*)",
    "(*ω*)",
    "(`・ω・´)",
    "(。・ω・。)",
    "(╯°□°）╯︵┻━┻",
    "Σ(っ°Д°;)っ",
    "_(:з」∠)_",
    "¯\\_(ツ)_/¯",
    "T_T",
    ">_<",
    "0。0",
    "好呀~~来吧~~",
    "#话题#",
    "“你好。再见！走了”",
    "「真的吗？不信「啊。哦」算了。走」",
    '"Stop here. Then go! Now"',
    "（顺便说。一句）",
    "《你好！世界》",
    "a[i](x)",
]
WORDS = ["今天天气不错", "我们走吧", "hello there", "Python", "好"]
JOINTS = ["。", "！", "？ ", "，", "\n", "\n\n", "…… "]
NOISE = [*'*_~`#>-|[]()（）“”「」"\\。！？.!\n 1a好', "**", "```", "https://", "](", "\r\n", "😀"]


def noise(chance):
    return "".join(chance.choices(NOISE, k=chance.randrange(120)))


@pytest.mark.parametrize(
    ("source", "plain"),
    [
        ("这是**重点**，还有 *斜体* 和 ~~删除~~", "这是重点，还有 斜体 和 删除"),
        ("**注意：**先关机，用Python**很好**", "注意：先关机，用Python很好"),
        ("***both*** and **a *b c* d** and __two words__", "both and a b c d and two words"),
        ("## 标题\n> 引用\n\n---\n正文", "标题\n引用\n\n正文"),
        ("1. **开机**\n2. 登录\n  - 先\n  * 后", "1. 开机\n2. 登录\n  • 先\n  • 后"),
        ("```python\n# note\n  a = b**c  # **x**\n```\n完", "# note\n  a = b**c  # **x**\n完"),
        ("````\n```\n**x**\n````", "```\n**x**"),
        ("```\n**never closed**", "**never closed**"),
        ("运行 `rm **a**` 和 ```ls```", "运行 rm **a** 和 ls"),
        ("[**文档**](https://a.example/a_(b))", "文档 (https://a.example/a_(b))"),
        (
            "![](https://a.example/p.png) <https://b.example>",
            "https://a.example/p.png https://b.example",
        ),
        ("**https://a.example/x**", "https://a.example/x"),
        ("| 名 | 价 |\n|:--|--:|\n| 茶 | **5** |", "名 | 价\n茶 | 5"),
        ("## 一\r\n```\r\nx\r\n```\r\n", "一\r\nx\r"),
    ],
)
def test_markdown_becomes_plain_text(source, plain):
    assert markdown.remove(source) == plain


@pytest.mark.parametrize(
    "text", [*INTACT, "***", "- -", "- 5 度", "> 3 就行", "+ 1", "**没关上", "好\n~~~\n**", ""]
)
def test_what_only_looks_like_markdown_stays(text):
    assert markdown.remove(text) == text


def test_removing_markdown_from_generated_text_gives_exactly_its_words():
    forms = ["{}", "**{}**", "_{} 呢_", "~~{}~~", "`{}`"]
    for seed in range(1500):
        chance, source, plain = random.Random(seed), [], []
        for _ in range(chance.randrange(1, 9)):
            kept, word, form = (chance.choice(options) for options in (INTACT, WORDS, forms))
            joint = chance.choice([" ，", " \n"])
            source.append(f"{form.format(word)} {kept}{joint}")
            plain.append(f"{form.strip('*_~`').format(word)} {kept}{joint}")
        assert markdown.remove("".join(source) + "完") == "".join(plain) + "完", seed


def test_removing_markdown_from_noise_drops_nothing_but_marks():
    def content(text):
        # The language after a fence is a mark too.
        text = re.sub(r"(?m)^\s*(```|~~~)[`~]*[\w+#.-]*\s*$", "", text, flags=re.ASCII)
        return re.sub(r"[\s*_~`#>|\[\]()!•-]", "", text)

    for seed in range(5000):
        text = noise(random.Random(seed))
        rest = iter(markdown.remove(text))
        assert all(character in rest for character in content(text)), seed


@pytest.mark.parametrize(
    "parts",
    [
        ["只有一句。很短。"],
        ["没有任何标点的一段话" * 9],
        ["今天终于把论文交上去啦！(≧▽≦)", "晚上一起去吃那家新开的火锅店吧。"],
        ["他昨天走的时候只说了“再见。”", "然后我们就再也没有见过他的人了。"],
        ["Mr. Li paid 3.50 for it today.", "That seems like a lot to me!"],
        ["**第一句**话说的是今天的天气不错。", "3.14 是圆周率，这个大家都知道吧。"],
        ["今天最低气温你猜是多少来着？", "-5 度，出门一定要记得多穿一点。"],
        ["先看这段代码：\n```\na = '好。的'\n\nb = 2\n```", "这样就可以了，你再运行一次试试看。"],
    ],
)
def test_replies_are_cut_between_sentences(parts):
    joint = "\n" if "```" in parts[0] else " " if parts[0].isascii() else ""
    assert split(joint.join(parts), 2) == parts


def test_splitting_keeps_quotes_kaomoji_urls_numbers_and_code_whole():
    whole = [*INTACT, "`a。b！c`", "```\nx。好\n\ny\n```", "**很好。真的**"]
    several = 0
    for seed in range(1500):
        chance = random.Random(seed)
        kept = chance.sample(whole, 5)
        text = "".join(
            f"{chance.choice(WORDS)}{chance.choice(JOINTS)}{one} {chance.choice(JOINTS)}"
            for one in kept
        )
        parts = split(text, chance.randrange(2, 11))
        assert all(any(one in part for part in parts) for one in kept), seed
        several += len(parts) > 1
    assert several > 1400


def test_splitting_loses_only_white_space_and_keeps_to_the_limit():
    for seed in range(5000):
        chance = random.Random(seed)
        text, most = noise(chance), chance.randrange(2, 6)
        parts = split(text, most)
        assert "".join("".join(parts).split()) == "".join(text.split()), seed
        assert len(parts) <= most and (all(map(str.strip, parts)) or not text.strip()), seed


@pytest.mark.parametrize(
    ("setting", "adapter", "shown"),
    [
        ("auto", "aiocqhttp", "好"),
        ("auto", "telegram", "**好**"),
        ("always", "telegram", "好"),
        ("never", "aiocqhttp", "**好**"),
    ],
)
def test_markdown_goes_only_where_it_would_show(setting, adapter, shown):
    assert shape("**好**", Replies(remove_markdown=setting), adapter, may_split=True) == [shown]


def test_a_rule_between_paragraphs_never_becomes_a_message():
    text = "\n\n---\n\n".join([paragraph := "这一段说的是一件很长很长很长很长的事"] * 2)
    assert shape(text, Replies(split=True), "aiocqhttp", may_split=True) == [paragraph] * 2


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("RateLimitError: Error code: 429", "Too many"),
        ("RateLimitError: Error code: 429 - insufficient_quota", "account"),
        ("AuthenticationError: Error code: 401", "account"),
        ("APITimeoutError: Request timed out.", "can't reach"),
        ("BadRequestError: Error code: 400", "another way"),
        ("KeyError: request 14290", "Something went wrong"),
    ],
)
def test_an_error_is_named_by_its_cause(error, words):
    assert words in errors.friendly(error).en


async def test_only_the_last_of_a_burst_goes_on_and_it_gets_the_rest():
    debounce = Debounce()
    calls = [("lin", 1), ("bo", 2), ("lin", 3)]
    assert await asyncio.gather(*(debounce.gather(*call, 0) for call in calls)) == [[], [2], [1, 3]]
    assert await debounce.gather("lin", 4, 0) == [4]


async def test_an_endless_burst_is_still_answered():
    debounce, items = Debounce(), range(LONGEST_BURST + 2)
    bursts = await asyncio.gather(*(debounce.gather("lin", item, 0) for item in items))
    assert [*filter(None, bursts)] == [[*items[:-2]], [*items[-2:]]]


def test_smoothing_spaces_each_chats_turns():
    smoothing = Smoothing(clock := FakeClock())
    assert [smoothing.book(chat, 2) for chat in "aaba"] == [0, 2, 0, 4]
    clock.advance(seconds=5)
    assert [smoothing.book(chat, 2) for chat in "ab"] == [1, 0]


def test_relaxing_applies_to_private_chats_only():
    strict = Replies(guard=True, debounce=1, smoothing=2, split=True, relax_in_private=True)
    assert in_force(strict, private=False) == strict
    assert in_force(strict, private=True) == Replies(split=True, relax_in_private=True)


async def test_an_admin_switches_presets_and_they_survive_a_restart(chat):
    assert "学习模式" in await chat.command(ADMIN, "/style preset")
    assert "管理员" in await chat.command("lin", "/style preset full")
    assert "“学习”和“完整”" in await chat.command(ADMIN, "/style preset loud")
    assert chat.env.settings.replies == Replies()

    await chat.command(ADMIN, "/style preset 完整")
    await chat.restart()
    assert chat.env.settings.replies == Replies(guard=True, debounce=1, smoothing=2, split=True)

    await chat.restart(replies={"debounce": 3})
    assert "自定义" in await chat.command(ADMIN, "/style preset")
    await chat.command(ADMIN, "/style preset learning")
    assert chat.env.settings.replies == Replies()


@pytest.mark.parametrize(
    "text",
    [
        "*揉揉头*",
        "*把伞递给你* 别淋着",
        "乖 *抱住* 不哭了",
        "晚安。*关灯*",
        "*pats your head* there",
        "oh *sighs*",
    ],
)
def test_an_action_keeps_its_stars(text):
    assert markdown.remove(f"**嗯** \n{text}") == f"嗯 \n{text}"
