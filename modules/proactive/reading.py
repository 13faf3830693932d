"""What can be told from the lines of a chat without a model, in Chinese and in English."""

from collections.abc import Iterable

import regex

from ..core.clock import MINUTE
from ..core.db.queries import Row
from ..core.text.stopwords import ENGLISH, topic_terms
from ..core.text.terms import fold
from . import distress

MAX_CHARACTERS = 500
EXCHANGE_PAUSE = 2 * MINUTE
SMALL_CIRCLE = 4  # speakers; among so few, a line is usually about the one before it
CIRCLE_LINES = 10  # in which those speakers are counted
EXCHANGE_TURNS = 4
SHORT, NO_LETTERS = 0.2, 0.1  # the quality of one or two letters, and of digits or symbols alone
MOST_NEW_LINES = 8  # after which any reply comes too late
MOST_STRAYS = 3  # unrelated lines that do the same in a large circle

_NOT_WORDS = regex.compile(r"\[\p{Han}{2}\]|https?://\S+")
_MENTION = regex.compile(r"(?<![a-z0-9])@\w")
_QUESTION = regex.compile(
    r"\?|(?:吗|咋办|怎么办|来着)(?:\W|$)|(?<!没|不|为了|那)(?:怎么|什么|啥|哪[里儿个家种]|多少|几[点号])(?!都|也|的$)"
    r"|如何|有没有|是不是|能不能|要不要|请问|请教|求助|求推荐|谁(?:知道|有|会|能|懂)"
    r"|^(?:how|what|why|where|which|who|is there|are there|can (?:i|you|any|some)|does)\b"
    r"|\b(?:any(?:one|body)|how (?:do|can|to)|need (?:some )?help)\b"
)
_TO_THE_ROOM = regex.compile(
    r"有(?:没有)?人|谁(?:知道|有|会|能|懂)|大家|各位|大佬|你们|哪位|请问|请教|求助|求推荐|求问|家人们|兄弟们"
    r"|\b(?:any|some|every) ?(?:one|body|1)\b|\b(?:guys|folks|help)\b|\bany (?:idea|tip|suggestion)"
)
_WANTS_ADVICE = regex.compile(
    r"怎么|如何|咋|为什么|为啥|推荐|区别|意思|办法|哪[里儿个家种]"
    r"|\b(?:how|why|where|which|what|is there|is it possible|recommend)\b"
)
_SECOND_PERSON = regex.compile(r"[你您](?!们|好)|\b(?:you|your|u|ur)\b(?! guys| all)")
_SAME_HERE = regex.compile(
    r"同问|同求|蹲|\+1|不知道|不清楚|不懂|我也|\b(?:same|me too|no idea|dunno|not sure|don'?t know)\b"
)
_NEVER_MIND = regex.compile(
    r"算了|没事了|不用了|解决了|搞定|找到了|懂了|\b(?:never ?mind|nvm|got it|solved|found it|fixed it)\b"
)


def plain(text: object) -> str:
    """Folded, without media and links."""
    return fold(_NOT_WORDS.sub(" ", str(text)[:MAX_CHARACTERS])).strip()


def quality(text: str) -> float:
    letters = sum(map(str.isalpha, text))
    if not letters:
        return NO_LETTERS if text else 0
    if letters <= 2:
        return SHORT
    return letters / len("".join(text.split()))


def is_command(text: str, prefixes: Iterable[str]) -> bool:
    """A prefix and then a word: "#签到" is one, "...what?" is not."""
    return any(text.startswith(p) and text[len(p) : len(p) + 1].isalnum() for p in prefixes)


def contains(text: str, word: str) -> bool:
    """Latin words count only when whole."""
    word = fold(word)
    return word in text and bool(regex.search(rf"(?<![a-z]){regex.escape(word)}(?![a-z])", text))


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def question_signals(text: str) -> set[str]:
    if not is_question(text) or not topic_terms(text):
        return set()
    room = bool(_TO_THE_ROOM.search(text))
    found = {
        "question": True,
        "to_the_room": room,
        "advice": _WANTS_ADVICE.search(text),
        "to_one": not room and _SECOND_PERSON.search(text),
    }
    return {signal for signal, present in found.items() if present}


def calls(text: str, name: str | None) -> bool:
    """Whether a text opens or closes with this name, as one that is meant for its bearer does."""
    name = fold(name or "")
    if name not in text or len(name) < 2 or name in ENGLISH:
        return False
    edges = rf"^(?:\W*|\w+\W+|那|话说){regex.escape(name)}|{regex.escape(name)}[呢呀啊]?\W*$"
    return contains(text, name) and bool(regex.search(edges, text))


def is_for(line: Row, other: Row) -> bool:
    """Whether `line` quotes or calls the member who wrote `other`."""
    quotes = line["replied_person_id"] and line["replied_person_id"] == other["person_id"]
    return bool(quotes) or calls(plain(line["text"]), other["name"])


def is_for_a_member(line: Row, names: Iterable[str | None]) -> bool:
    text = plain(line["text"])
    quotes = line["replied_person_id"] not in (None, line["person_id"])
    return quotes or bool(_MENTION.search(text)) or any(calls(text, name) for name in names)


def shares_topic(one: object, other: object) -> bool:
    return any(len(t) > 1 for t in set(topic_terms(plain(one))) & set(topic_terms(plain(other))))


def is_small_circle(lines: list[Row]) -> bool:
    return len({line["person_id"] for line in lines[-CIRCLE_LINES:]} - {None}) <= SMALL_CIRCLE


def is_tight_exchange(lines: list[Row]) -> bool:
    """Whether the latest lines go quickly back and forth between two members."""
    turns: list[int | None] = []
    at = lines[-1]["sent_at"]
    for line in reversed(lines):
        if at - line["sent_at"] > EXCHANGE_PAUSE:
            break
        at = line["sent_at"]
        if not turns or turns[-1] != line["person_id"]:
            turns.append(line["person_id"])
    speakers = set(turns[:EXCHANGE_TURNS])
    return len(turns) >= EXCHANGE_TURNS and len(speakers) == 2 and None not in speakers


def settles(question: Row, lines: list[Row]) -> bool:
    """Whether the last line answers the question or the cry of distress, or withdraws it."""
    line = lines[-1]
    text = plain(line["text"])
    if line["person_id"] == question["person_id"]:
        return bool(_NEVER_MIND.search(text))
    if distress.is_voiced(plain(question["text"])):
        return (
            is_for(line, question)
            or distress.is_comfort(text)
            or shares_topic(text, question["text"])
        )
    if _SAME_HERE.search(text) or quality(text) < SHORT:
        return False
    if is_for(line, question):
        return True
    if is_question(text) or is_for_a_member(line, (other["name"] for other in lines[:-1])):
        return False
    return is_small_circle(lines) or shares_topic(text, question["text"])


def has_moved_on(candidate: Row, reply: str, lines: list[Row], last_seen: int) -> bool:
    """Whether the lines that came after `last_seen` have made a reply to the candidate out of place."""
    new = [(at, line) for at, line in enumerate(lines) if line["id"] > last_seen]
    strays = 0
    for at, line in new:
        text = plain(line["text"])
        if not line["person_id"] or line["to_bot"] or settles(candidate, lines[: at + 1]):
            return True
        related = _SAME_HERE.search(text) or shares_topic(text, f"{reply} {candidate['text']}")
        if topic_terms(text) and quality(text) > SHORT and not related:
            strays += 1
    return len(new) >= MOST_NEW_LINES or strays >= (1 if is_small_circle(lines) else MOST_STRAYS)
