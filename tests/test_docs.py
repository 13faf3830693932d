"""Every command and setting that the documents name exists."""

import re

import pytest

from modules import commands
from modules.core.db.queries import ROOT
from modules.core.settings import all_options

PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")]
GROUPS = "|".join({path.partition(".")[0] for path in all_options()})
SETTING = re.compile(rf"(?<![\w./-])(?:{GROUPS})\.(?!(?:md|py|sql|js|css|png)\b)[a-z_0-9]+", re.A)
COMMAND = re.compile(rf"(?<![\w./-])/((?:{'|'.join(commands.ROOTS)})(?: [a-z]\w*)+)", re.A)


def is_real(text):
    if text.split()[1] == "help":
        return True
    command = commands.find(text)
    return bool(command and (command.arguments or command.name == text))


def unknown(page):
    """In prose, where a sentence goes on after a command, only its verb can be told apart."""
    code = "\n".join(re.findall(r"(?s)```.*?```|`.*?`", page))
    wrong = {text for text in COMMAND.findall(code) if not is_real(text)}
    wrong |= {t for t in COMMAND.findall(page) if not (commands.find(t) or is_real(t))}
    return wrong | set(SETTING.findall(page)) - all_options().keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_names_exists(page):
    assert not unknown(page.read_text("utf-8"))


def test_wrong_names_are_noticed():
    page = (
        "`/mem doctor fix`, 发送/style lst，`/mem list 5`, /mem stat shows `dream.hours`, dream.md"
    )

    assert unknown(page) == {"mem doctor fix", "style lst", "dream.hours"}
