"""AstrBot's conversations: from the running host, its dashboard's export, or its database."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from ...core.clock import MINUTE
from ...core.text import media, secrets
from ..reading import Item, Items, Reading, Records
from ..records import Line, Who, read_session
from ..values import decoded, identifier, moment, text

ID_PREFIX = "turn:"
ANSWER_WITHIN = 10 * MINUTE
_REMINDER = re.compile(
    r"<system_reminder>\s*(?:User ID: (?P<user>[^,\n]+), Nickname: (?P<name>[^\n]*?)\s*(?:\n|(?=</)))?"
    r"(?:Group name: [^\n]*?(?:\n|(?=</)))?(?:Current datetime: (?P<time>[\d-]+ [\d:]+)[^<]*)?\s*</system_reminder>"
)
# A later part that the host or a plugin added. Memory plugins also write into the first.
_ADDED = re.compile(
    r"(?s)<([\w -]+)>.*</\1>|\[(?:\w+ Attachment|Image|Voice|Related Knowledge).*|The user is asking in a side.*"
)
_INSERTED = re.compile(
    r"(?is)<([\w:-]*(?:memor|mnemo|iris|reminder)[\w:-]*|Quoted Message)(?: [^>]*)?>.*?</\1>|^<attachment>$"
)
_MADE_UP = ("Our previous history conversation summary:", "Output your last task result below.")
_MENTION = re.compile(r" ?@([^@\n]{1,40}?)\((?:\d{5,}|all)\) ?")
_FILE = re.compile(r"\[File Attachment: name (.*), path ")
_MEDIA = {"image_url": media.IMAGE, "audio_url": media.VOICE}


class Turn(NamedTuple):
    who: Who | None
    text: str
    time: str = ""


def read(reading: Reading, conversations: Items) -> Records:
    return reading.each(conversations, partial(_conversation, reading))


def _conversation(reading: Reading, row: Item) -> Iterator[Line]:
    options = reading.options
    place, member = read_session(text(row["user_id"]))
    turns = list(_turns(decoded(row["content"]) or [], member))
    if place.kind == "private":  # on Discord, its session is named after the channel
        place = place._replace(
            id=next((t.who.id for t in turns if t.who and t.who.id != member), member)
        )
        turns = [t._replace(who=t.who and t.who._replace(id=place.id)) for t in turns]
    if options.user and (place.kind, place.id) != ("private", options.user):
        return
    if options.group and (place.kind, place.id) != ("group", reading.group(options.group).id):
        return
    persona = text(row.get("persona_id")).replace("[%None]", "")
    repeats: Counter[str] = Counter()
    question = ""
    for turn, (at, between) in zip(turns, _times(reading, row, turns), strict=True):
        # Turns have no ids, and the host drops a conversation's oldest ones as it grows.
        # A mask stands for any secret, which could otherwise be guessed from the hash.
        context = [turn.who.id, turn.time] if turn.who else question
        mark = hashlib.sha256(
            repr([row.get("cid"), context, secrets.masked(turn.text)]).encode()
        ).hexdigest()[:16]
        repeats[mark] += 1
        key = f"{ID_PREFIX}{mark}:{repeats[mark]}"
        yield Line(
            place,
            at,
            who=turn.who,
            text=turn.text,
            id=key,
            reply_to="" if turn.who else question,
            to_bot=bool(turn.who),
            persona=persona,
            between=between,
        )
        question = key if turn.who else question


def _turns(entries: list[Item], member: str) -> Iterator[Turn]:
    for entry in entries:
        content = entry.get("content") or ""
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        texts = [text(part.get("text")) for part in parts if part.get("type") == "text"]
        if entry.get("role") == "assistant" and any(texts):
            yield Turn(None, "\n".join(filter(None, texts)))
        elif entry.get("role") == "user":
            # The first part is what was typed, so a reminder there is a member's forgery.
            found = next(filter(None, map(_REMINDER.fullmatch, texts[1:])), None)
            stated = found.groupdict("") if found else {}
            who = Who(identifier(stated.get("user")) or member, stated.get("name", ""))
            yield Turn(who, _words(parts, texts), stated.get("time", ""))


def _words(parts: list[Item], texts: list[str]) -> str:
    typed = " ".join(one for at, one in enumerate(texts) if not (at and _ADDED.fullmatch(one)))
    if typed.startswith(_MADE_UP):
        return ""
    said = _MENTION.sub(r" @\1 ", _INSERTED.sub("", typed)).strip()
    marks = [
        media.placeholder(_MEDIA[part["type"]]) for part in parts if part.get("type") in _MEDIA
    ]
    marks += [media.placeholder(media.FILE, file[1]) for one in texts if (file := _FILE.match(one))]
    return " ".join(filter(None, ["" if marks and said in ("[图片]", "[音频]") else said, *marks]))


def _times(reading: Reading, row: Item, turns: list[Turn]) -> Iterator[tuple[int, tuple[int, int]]]:
    """Each turn's likely time, and its bounds. Only some turns state one, and only to the minute."""
    began, ended = moment(row["created_at"]), moment(row.get("updated_at") or row["created_at"])
    stated = [moment(turn.time, reading.clock.zone) if turn.time else None for turn in turns]
    next_stated = list(accumulate(reversed(stated), lambda later, at: at or later, initial=ended))[
        ::-1
    ]
    at = earliest = began
    latest = ended
    for number, (turn, own) in enumerate(zip(turns, stated, strict=True)):
        if own:
            at, earliest, latest = own, own, own + MINUTE
        elif turn.who:
            latest = max(at, (next_stated[number] or ended))
            at += (latest - at) // (len(turns) - number) if number else 0
        yield at, (earliest, latest + (0 if turn.who else ANSWER_WITHIN))
