"""The links, cards and files that a chat's members have shared."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from ...core.db.queries import Db
from ...core.text import media
from ...core.text.terms import fold, terms
from .counts import all_of
from .scope import SQL, Scope

LINK = "链接"
MOST_READ = 200  # lines
MOST_WORDS = 8
_ADDRESS = regex.compile(
    r"(?:https?://|(?<![\w.])www\.)[!#-;=?-Z\\^-~]+"
    r"(?:(?<![.,;:!?')])|(?<=\([\w%-]+\)))",  # a bracket that it opened is part of it
    regex.I,
)
_LISTED = (media.CARD, media.FILE)
_SEARCHED = (*_LISTED, media.PLACE, media.FORWARD, media.VIDEO)  # these only when words match
_SITES = {
    "b站": "bilibili b23 哔哩哔哩", "哔哩哔哩": "bilibili b23", "bilibili": "b23 哔哩哔哩",
    "知乎": "zhihu", "微博": "weibo", "抖音": "douyin", "小红书": "xiaohongshu xhslink",
    "淘宝": "taobao", "网易云": "163", "公众号": "weixin", "油管": "youtube youtu",
    "youtube": "youtu", "网盘": "pan",
}  # fmt: skip


@dataclass(frozen=True)
class Shared:
    message_id: int
    person_id: int
    sent_at: int
    kind: str  # LINK, or a kind of placeholder
    title: str  # of a bare link, the words that came with it
    address: str


def find_links(db: Db, scope: Scope, words: str = "", most: int = MOST_READ) -> list[Shared]:
    """The newest first, each once, from lines that hold all of the words."""
    kinds = _SEARCHED if words else _LISTED
    signs = " OR ".join(f'"{term}"' for term in (*terms("http https www"), *kinds))
    wanted = [_spellings(word) for word in fold(words).split()[:MOST_WORDS] if terms(word)]
    if words and not wanted:
        return []
    match = " AND ".join(f"({one})" for one in (signs, *wanted))
    found: dict[str, Shared] = {}
    for row in SQL.shared.tuples(db, **scope.values, match=match, kinds=kinds, most=most):
        message_id, person_id, sent_at, text = row
        for kind, title, address in _things(text, kinds):
            shared = Shared(message_id, person_id, sent_at, kind, title, address)
            found.setdefault(address or title, shared)
    return sorted(found.values(), key=lambda one: -one.sent_at)


def _spellings(word: str) -> str:
    return " OR ".join(f"({all_of(terms(one))})" for one in (word, *_SITES.get(word, "").split()))


def _things(text: str, kinds: tuple[str, ...]) -> Iterator[tuple[str, str, str]]:
    for found in media.PLACEHOLDER.finditer(text):
        if found["kind"] in kinds and (content := found["content"]):
            address = _ADDRESS.search(content) if found["kind"] != media.FORWARD else None
            yield found["kind"], _title(content), address[0] if address else ""
    own = media.own_words(text)
    for address in _ADDRESS.finditer(own):
        yield LINK, _title(own), address[0]


def _title(text: str) -> str:
    return " ".join(_ADDRESS.sub(" ", text).split()).strip(" :：,，")
