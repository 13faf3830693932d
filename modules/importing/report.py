"""What an import would do, or has done, as data."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Words
from ..core.text import secrets
from .logged import SQL
from .records import Line, Place, Who
from .screen import ADDED, PRESENT, Screen

FIRST_LINES = 3
COPIES = ("astrbot", "qq")  # the formats that are AstrBot's or the platform's own record


@dataclass
class Report:
    format: str = ""
    found: Counter[str] = field(default_factory=Counter)  # by kind of record
    chats: Counter[Place] = field(default_factory=Counter)
    speakers: Counter[tuple[Place, Who]] = field(default_factory=Counter)
    span: tuple[int, int] | None = None  # the times of the first and last messages
    limit: int = 0  # the most messages that were asked for, if there is such a limit
    revives: bool = False  # the admin has let what was erased come back
    settings: dict[str, object] = field(default_factory=dict)  # those that are taken over
    kept_settings: list[str] = field(default_factory=list)  # offered, but Amber's own stay
    unreadable: int = 0
    problems: list[Words] = field(default_factory=list)
    outcome: Counter[str] | None = None  # added, present and skipped; None for a preview
    # A preview's rows, the largest first.
    # platform, kind, id, name, count, and state: known, new or closed
    chat_rows: list[Row] = field(default_factory=list)
    # id, name, known_as, count, and state: matched, new, stand_in or opted_out
    speaker_rows: list[Row] = field(default_factory=list)
    line_rows: list[Row] = field(default_factory=list)  # at, speaker (None: the bot) and text

    def as_row(self) -> Row:
        """A preview, ready for JSON."""
        return {
            "format": self.format,
            "found": self.found.total() + len(self.settings),
            "counts": dict(self.found),
            "span": self.span,
            "chats": self.chat_rows,
            "speakers": self.speaker_rows,
            "lines": self.line_rows,
            "settings": self.settings,
            "kept_settings": self.kept_settings,
            "unreadable": self.unreadable,
        }


def look_ahead(
    db: Db, env: Env, report: Report, titles: dict[Place, str], opening: list[Line]
) -> None:
    """Fill in a preview's rows, from what the file has now."""
    is_copy, last_id = report.format in COPIES, SQL.last_message.value(db)
    screens = {
        place: Screen(
            db,
            env,
            place,
            title=titles.get(place, ""),
            is_copy=is_copy,
            revives=report.revives,
            last_id=last_id,
        )
        for place in report.chats
    }
    for place, count in report.chats.most_common():
        screen = screens[place]
        is_closed = not screen.is_open and report.format != "amber"  # which is loaded whole
        state = "closed" if is_closed else "known" if screen.chat else "new"
        name = screen.name or SQL.member_name.value(db, chat=screen.chat, id=place.id) or ""
        where = {"platform": place.platform, "kind": place.kind, "id": place.id}
        report.chat_rows.append(where | {"name": name, "count": count, "state": state})
    people: dict[tuple[str, str], Row] = {}
    for (place, who), count in report.speakers.most_common():
        screen = screens[place]
        if screen.is_open:
            key = place.platform, screen.identity(who)
            people.setdefault(key, _speaker_row(db, screen, who))["count"] += count
    report.speaker_rows = sorted(people.values(), key=lambda row: -row["count"])
    # Of a copy, a line that the log has may be one that was forgotten.
    shown = (ADDED,) if is_copy else (ADDED, PRESENT)
    ordered = sorted(
        (line for line in opening if line.place in screens), key=lambda line: (line.place, line.at)
    )
    lines = [
        judged
        for place, own in groupby(ordered, key=lambda line: line.place)
        for verdict, judged, _ in (screens[place].judge(db, line) for line in own)
        if verdict in shown
    ]
    report.line_rows = [
        {
            "at": line.at,
            "speaker": line.who and (line.who.name or line.who.id),
            "text": secrets.masked(line.text),
        }
        for line in sorted(lines, key=lambda line: line.at)[:FIRST_LINES]
    ]


def _speaker_row(db: Db, screen: Screen, who: Who) -> Row:
    speaker, key = screen.speaker(db, who), screen.identity(who)
    if speaker.is_out and any(who):
        state = "opted_out"
    elif not who.id and screen.place.kind != "private":
        state = "stand_in"
    else:
        state = "matched" if speaker.person else "new"
    known_as = SQL.member_name.value(db, chat=screen.chat, id=key) or ""
    return {"id": who.id, "name": who.name, "known_as": known_as, "state": state, "count": 0}
