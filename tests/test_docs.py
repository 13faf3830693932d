"""Every command, setting, page and picture that the documents name exists."""

import re

import pytest

from modules import commands
from modules.commands import spelling
from modules.core.db.queries import ROOT
from modules.core.settings import all_options

PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")]
GROUPS = "|".join({path.partition(".")[0] for path in all_options()})
SETTING = re.compile(rf"(?<![\w./-])(?:{GROUPS})\.(?!(?:md|py|sql|js|css|png)\b)[a-z_0-9]+", re.A)
COMMAND = re.compile(rf"(?<![\w./-])/((?:{'|'.join(commands.ROOTS)})(?: [a-z]\w*)+)", re.A)
IN_CHINESE = re.compile(r"/(记忆(?: [一-鿿]+)+)")
# In a quoted reply a sentence may go on after a command. One that ends its line or its span is whole.
WHOLE_IN_CHINESE = re.compile(rf"{IN_CHINESE.pattern}(?=`|$)", re.M)
CODE = re.compile(r"(?s)```.*?```|`.*?`")
LINK = re.compile(r'\]\(([^)\s]+)\)|(?:src|href)="([^"]+)"')


def is_real_in_chinese(text, *, whole):
    _, *verbs = words = spelling.words_of(text)
    if verbs[:1] in ([], ["help"]):
        return True
    command = commands.find(text)
    return bool(command and (not whole or command.arguments or command.name.split() == words))


def is_real(text):
    if text.split()[1] == "help":
        return True
    command = commands.find(text)
    return bool(command and (command.arguments or command.name == text))


def unknown(page):
    """In prose, where a sentence goes on after a command, only its verb can be told apart."""
    code = "\n".join(CODE.findall(page))
    wrong = {text for text in COMMAND.findall(code) if not is_real(text)}
    wrong |= {t for t in COMMAND.findall(page) if not (commands.find(t) or is_real(t))}
    wrong |= {t for t in WHOLE_IN_CHINESE.findall(code) if not is_real_in_chinese(t, whole=True)}
    wrong |= {t for t in IN_CHINESE.findall(page) if not is_real_in_chinese(t, whole=False)}
    return wrong | set(SETTING.findall(page)) - all_options().keys()


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = set()
    for groups in LINK.findall(CODE.sub("", page.read_text("utf-8"))):
        link = "".join(groups)
        if re.match(r"\w+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.add(link)
    return broken


every_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


@every_page
def test_what_a_page_names_exists(page):
    assert not unknown(page.read_text("utf-8"))


@every_page
def test_a_pages_links_and_pictures_resolve(page):
    assert not broken_links(page)


def test_wrong_names_are_noticed():
    page = (
        "`/mem doctor fix`, 发送/style lst，`/mem list 5`, /mem stat shows `dream.hours`, dream.md"
    )

    assert unknown(page) == {"mem doctor fix", "style lst", "dream.hours"}


def test_wrong_chinese_commands_are_noticed():
    page = (
        "`/记忆 备份 列出`，`/记忆 备份 列表 2`，`/记忆 主动 帮助`，发送 /记忆 主动 打开。"
        "用 /记忆 状态 查看，`/记忆 搜索 猫`，`/记忆 遗忘 12`"
    )

    assert unknown(page) == {"记忆 备份 列出", "记忆 主动 打开", "记忆 遗忘"}


def test_broken_links_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# 备份，恢复\n[a](page.md) [b](#备份恢复) [c](page.md#搬家) ![d](gone.png) `[e](code)` "
        '[f](https://example.com) <img src="lost.png">',
        "utf-8",
    )

    assert broken_links(page) == {"page.md#搬家", "gone.png", "lost.png"}
