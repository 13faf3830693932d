"""The lines that a request points at without naming a matter: the one quoted, or said last."""

import regex

from ...core import log
from ...core.chats import Caller
from ...core.clock import MINUTE
from ...core.db.queries import Db, Row
from ...core.language import Refusal
from ...core.text import media
from ...core.text.terms import simplified
from ...memory.matter import clauses, says_something
from .asker import Asker
from .asking import matter_of
from .spread import SQL

LOOK_BACK = 6  # lines, for the last that says something
ONE_BREATH = 2 * MINUTE  # within which a line may go on from the one before
_KEEP_IT_SECRET = (
    r"(?i)保密|[别不]要?(?:告诉|说出去|外传|跟别人说)|\b(?:a secret|between us|don['’]?t tell)\b"
)
_GOES_ON = r"(?i)\s*(?:而且|并且|已经|因为|所以|然后|不过|就是|[他她它]|(?:and|because|since|but|so|s?he|it)\b)"


def lines(db: Db, caller: Caller) -> list[Row]:
    return _quoted(db, caller) or _said_last(db, caller)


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
        if says_something(matter_of(text)) or media.PLACEHOLDER.search(text):
            found.append(line)
            if not (regex.match(_GOES_ON, text) or _only_asks_for_secrecy(text)):
                break
    return found or latest[:1]


def _only_asks_for_secrecy(text: str) -> bool:
    parts = [part for part in clauses(text) if says_something(part)]
    return bool(parts) and all(regex.search(_KEEP_IT_SECRET, part) for part in parts)
