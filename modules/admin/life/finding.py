"""Which lines and memories a request to forget means."""

from dataclasses import dataclass, field, replace

import regex

from ...core import log
from ...core.chats import Caller
from ...core.clock import MINUTE
from ...core.db.queries import Db, Row
from ...core.language import Refusal
from ...core.names import Names
from ...core.text import media
from ...core.text.terms import simplified
from ...memory.matter import LEAST_WEIGHT, WORD, Matter, clauses, says_something
from ...people import profiles
from ...recall.entries import person_mark
from ...recall.vectors import Embedded
from . import aspects, whose
from .asker import Asker
from .meaning import LEAST_SHARE, MOST_OFFERED, Meant, Reader, Said, Wanted, is_particular
from .spread import SQL, indexed

MOST_MATCHES = 200  # a word that has more is no particular matter
MOST_PARTS = 8  # of a request that lists several matters
LOOK_BACK = 6  # lines, for the last that says something
ONE_BREATH = 2 * MINUTE
# Words about the forgetting, and not about what is to be forgotten.
_ASKING = regex.compile(
    r"忘[掉记了]|删[掉除了]|清除|撤回|[别不]要?记[住得录]?|当我没说|算了|帮[我忙]|麻烦|请你?|关于|有关|相关"
    r"|[那这][件个些条句段]?(?:事[情儿]?|话|消息)|[那这][条句]|的(?:事[情儿]?|话|消息|记忆|记录|信息|内容)"
    r"|用户|刚[才刚]?|上一?[句条]"
    r"|(?<=^|[\s我你他她刚才前天次里晚午所])[说发讲]过?的(?:事[情儿]?|话|消息|内容|东西)?"  # not 写小说的事
    r"|\b(?:forget|delete|erase|never mind|user|stuff|info(?:rmation)?|(?:last|previous) (?:message|line))\b",
    regex.I,
)
_JUST_NOW = regex.compile(
    r"刚|上一?[句条]|[那这][句条件个事]|\b(?:just|last|previous|that|this|it)\b", regex.I
)
_SAID_JUST_NOW = regex.compile(
    r"刚[才刚]?[说发讲提]|上一[句条]|\bjust (?:said|told|mentioned)", regex.I
)
_EVERYTHING = regex.compile(
    r"(?:我的?)?\s*(?:(?:全部|所有|一切)的?(?:内容|东西|信息|记录|记忆)?|都)|(?:all|everything)(?: about me)?",
    regex.I,
)
_OWN = regex.compile(r"(?<![帮给替])我(?!们)|用户|\b(?:I|my|mine|user|about me)\b", regex.I)
_MY = regex.compile(r"^(?:我的?|my )", regex.I)
_OF = regex.compile(r"^(?:的|['’]s )")
_OBJECT = regex.compile(
    r"把(?P<it>[^，。！？,.!?]+?)给?(?:忘[掉记了]|删[掉除了])"
    r"|(?:忘[掉记]|删[掉除]|\bforget(?: about)? )(?![了吧啊呀它])(?P<it>[^，。！？,.!?]+)",
    regex.I,
)
_LISTED = regex.compile(r"[、;；]")
_AND = regex.compile(r"[和与跟及,，]|以及|还有|\band\b", regex.I)
_KEEP_IT_SECRET = regex.compile(
    r"保密|[别不]要?(?:告诉|说出去|外传|跟别人说)|\b(?:a secret|between us|don['’]?t tell)\b",
    regex.I,
)
_GOES_ON = regex.compile(
    r"\s*(?:而且|并且|已经|因为|所以|然后|不过|就是|[他她它]|(?:and|because|since|but|so|s?he|it)\b)",
    regex.I,
)


@dataclass(frozen=True)
class Found:
    lines: list[Row] = field(default_factory=list)
    memories: list[Row] = field(default_factory=list)
    words: Matter | None = None  # None: all that the lines say
    clauses: list[str] = field(default_factory=list)  # that tell it in other words
    near: list[Said] = field(default_factory=list)  # not surely meant

    def __bool__(self) -> bool:
        return bool(self.lines or self.memories)

    def including(self, meant: Meant) -> "Found":
        return replace(
            self,
            lines=self.lines + [said.row for said in meant.taken if not said.is_memory],
            memories=self.memories + [said.row for said in meant.taken if said.is_memory],
            clauses=self.clauses + meant.clauses,
            near=meant.near,
        )


def matter_of(words: str) -> str:
    """A request, less its words about the forgetting."""
    return _ASKING.sub(" ", simplified(words)).strip()


def object_of(message: str) -> str:
    """What a message itself asks to have forgotten, as 我的工资. '' for 忘掉我刚说的."""
    asked = _OBJECT.search(simplified(message))
    if not asked or _JUST_NOW.search(asked["it"]):
        return ""
    matter = matter_of(asked["it"])
    is_named = is_particular(matter) or aspects.named_in(matter)[0] or _EVERYTHING.fullmatch(matter)
    return asked["it"] if is_named else ""


def find(db: Db, caller: Caller, words: str, embedded: Embedded | None = None) -> Found:
    """The best matches of `words`. Without any, the line that is quoted, or was said last."""
    rest = matter_of(words)
    if _EVERYTHING.fullmatch(rest):
        raise Refusal(
            "要删掉自己的全部记录，请用 /记忆 清除。",
            "Nothing was forgotten. To erase everything, the person sends /mem erase.",
        )
    if says_something(rest):
        found = _matches_of_each(db, caller, words, embedded)
        if found or not _SAID_JUST_NOW.search(simplified(words)):
            return found
    elif words.strip() and not _JUST_NOW.search(simplified(words)):
        return Found()
    return Found(lines=_quoted(db, caller) or _said_last(db, caller))


def _matches_of_each(db: Db, caller: Caller, words: str, embedded: Embedded | None) -> Found:
    """我的工资和住址 is two matters, unless one thing that was said has all of it."""
    whole = _matches(db, caller, words, embedded)
    parts = _AND.split(words)
    if not all(aspects.named_in(matter_of(part))[0] for part in parts):
        parts = [words]
    parts = [one for part in parts for one in _LISTED.split(part) if says_something(matter_of(one))]
    texts = [str(row["text"]) for row in whole.lines + whole.memories]
    if not 1 < len(parts) <= MOST_PARTS or any(
        map(Matter.of(matter_of(words)).is_stated_by, texts)
    ):
        return whole
    each = [_matches(db, caller, part, None) for part in parts]
    return Found(
        lines=[row for found in each for row in found.lines],
        memories=[row for found in each for row in found.memories],
        words=whole.words,
        clauses=[clause for found in each for clause in found.clauses],
        near=[said for found in each for said in found.near][:MOST_OFFERED],
    )


def _matches(db: Db, caller: Caller, words: str, embedded: Embedded | None) -> Found:
    """By its words and by what it names. Failing both, by cues, topics and vectors."""
    rest = matter_of(words)
    asker = Asker.of(caller)
    if _OWN.search(f"{words}\n{caller.message.text}"):  # an admin may speak as a member
        asker = replace(asker, is_admin=False)
    found = _best_matches(db, asker, rest)
    person, request = _person_asked_about(db, caller, rest)
    wanted = Wanted.of(request)
    reader = Reader(db, asker, person, wanted)
    if wanted.aspects and wanted.words.weight < WORD:
        found = Found(words=found.words)  # 病 is also in 病毒
    elif wanted.aspects and not wanted.rest and _OWN.search(words):
        found = _without_others(found, reader, person)
    found = found.including(reader.by_aspect())
    if person == caller.person_id:
        found = _with_named_field(db, caller, request, wanted, found)
    if found or _SAID_JUST_NOW.search(simplified(words)):
        return found.including(reader.beside_a_match(embedded))
    return found.including(reader.by_signs(embedded))


def _person_asked_about(db: Db, caller: Caller, rest: str) -> tuple[int | None, str]:
    """The member whose name a request opens with, or else the caller; and the rest of it."""
    for person, written in Names(db).called_in(rest).items():
        for name in written:
            if rest.removeprefix("@").startswith(name):
                return person, _OF.sub("", rest.partition(name)[2])
    return caller.person_id, rest


def _without_others(found: Found, reader: Reader, person: int | None) -> Found:
    """忘掉我的工资 leaves 我姐工资真高."""

    def is_meant(row: Row, about: int | None) -> bool:
        text = str(row["text"])
        if about != person or not found.words or row.get("kind") == "summary":
            return True
        return any(map(found.words.is_touched_by, reader.clauses(text)))

    return replace(
        found,
        lines=[row for row in found.lines if is_meant(row, row["person_id"])],
        memories=[row for row in found.memories if is_meant(row, row["subject_id"])],
    )


def _with_named_field(db: Db, caller: Caller, rest: str, wanted: Wanted, found: Found) -> Found:
    """忘掉我的职业 means what their profile has there, though no line has that word."""
    asked = _MY.sub("", rest.strip()).lower()
    is_bare = wanted.owner == whose.SELF and len(wanted.aspects) == 1 and not wanted.rest
    named = wanted.aspects[0].field if is_bare else None
    lines: list[int] = []
    memories: list[int] = []
    for name, rows in profiles.current(db, None, caller.person_id).items():
        if name == named or asked in profiles.label(caller.person_id, name):
            memories += [row["memory_id"] for row in rows]
            loose = [row["id"] for row in rows if not row["memory_id"]]
            lines += [line for row in loose for line in SQL.profile_sources.column(db, id=row)]
    return replace(
        found,
        lines=found.lines + SQL.visible_lines.rows(db, ids=lines),
        memories=found.memories + SQL.visible_memories.rows(db, ids=memories),
    )


def _quoted(db: Db, caller: Caller) -> list[Row]:
    quoted = log.SQL.find.value(db, chat=caller.chat_id, external_id=caller.message.reply_to)
    lines = SQL.visible_lines.rows(db, ids=[quoted])
    if not all(map(Asker.of(caller).may_withhold, lines)):
        raise Refusal(
            "别人说的话，只有本人或管理员能让我忘掉。",
            "Nothing was forgotten. Only its author or an admin can have that line forgotten.",
        )
    if lines and not lines[0]["person_id"]:  # the bot's answer stands for its question
        asked = SQL.visible_lines.rows(db, ids=[lines[0]["reply_to"]])
        lines += [line for line in asked if line["person_id"] == caller.person_id]
    return lines


def _said_last(db: Db, caller: Caller) -> list[Row]:
    """The last line that says something, and the lines that it merely goes on from."""
    latest = SQL.latest_lines.rows(
        db, person=caller.person_id, chat=caller.chat_id, before=caller.message_id, limit=LOOK_BACK
    )
    found: list[Row] = []
    for line in latest:
        text = simplified(str(line["text"]))
        if found and found[-1]["sent_at"] - line["sent_at"] > ONE_BREATH:
            break
        if line["is_withheld"] and not found:
            raise Refusal("刚才那句已经忘掉了。", "What they said last is forgotten already.")
        if says_something(_ASKING.sub(" ", text)) or media.PLACEHOLDER.search(text):
            found.append(line)
            if not (_GOES_ON.match(text) or _only_asks_for_secrecy(text)):
                break
    return found or latest[:1]


def _only_asks_for_secrecy(text: str) -> bool:
    parts = [part for part in clauses(text) if says_something(part)]
    return bool(parts) and all(map(_KEEP_IT_SECRET.search, parts))


def _best_matches(db: Db, asker: Asker, rest: str) -> Found:
    names, anyones = Names(db), asker.is_admin
    called = names.called_in(rest)
    matter = Matter.of(rest, names=[name for written in called.values() for name in written])
    if not matter:  # the name is the matter
        matter, called = Matter.of(rest), {}

    def score(row: Row, text: str, *people: int | None) -> float:
        if not (anyones or asker.person_id in people):
            return 0
        if not set(called) <= {*people, *names.named_in(text)}:
            return 0
        share = matter.share_in(text)
        if share < 1 and matter.weight <= LEAST_WEIGHT:  # 生活 is not most of 生活费
            return 0
        if 0 < share < LEAST_SHARE:  # the request may say more than the line did
            said = Matter.of(str(row["text"]))
            return LEAST_SHARE if said.weight >= LEAST_WEIGHT and said.is_stated_by(rest) else 0
        return share

    chats, matches = SQL.chats_in_sight.column(db), [matter.match("AND"), matter.match("OR")]
    own = matches if anyones else [f"{one} AND {person_mark(asker.person_id)}" for one in matches]
    lines = [
        (score(row, str(row["text"]), row["person_id"]), row)
        for row in SQL.visible_lines.rows(db, ids=indexed(db, "message", chats, *own))
        if row["id"] != asker.line_id
    ]
    memories = [
        (score(row, f"{row['text']} {row['keywords']}", row["subject_id"], row["speaker_id"]), row)
        for row in SQL.visible_memories.rows(db, ids=indexed(db, "memory", chats, *matches))
    ]
    best = max([LEAST_SHARE, *(share for share, _ in lines + memories)])
    if sum(share == best for share, _ in lines + memories) > MOST_MATCHES:
        raise Refusal(
            f"对得上的超过 {MOST_MATCHES} 条，什么都没动。请说得具体些；要全部删除，请用 /记忆 清除。",
            f"Over {MOST_MATCHES} match, so nothing was forgotten. Be more specific, or use /mem erase.",
        )
    return Found(
        lines=[row for share, row in lines if share == best],
        memories=[row for share, row in memories if share == best],
        words=matter,
    )
