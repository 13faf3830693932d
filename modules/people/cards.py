"""What a reply is told about people: the <people> section, and a persona's roster."""

from dataclasses import replace

from ..core.chats import Caller, find_person
from ..core.db.queries import Db
from ..core.names import Names
from ..core.ports import IMPRESSION
from ..core.settings.learning import People
from ..core.text.quoting import clip, quote, quote_name
from ..core.text.tokens import clip_tokens, count_tokens, fit
from . import profiles
from .profiles import SQL
from .standing import SQL as IMPRESSIONS
from .standing import standing

MOST_MENTIONED = 4
LEAST_TOKENS = 25  # for a card
ROSTER_PEOPLE, ROSTER_TOKENS = 20, 800


def person_card(db: Db, caller: Caller, person: int, names: Names, settings: People) -> list[str]:
    """Up to two lines: the bot's standing with a person, and their profile."""
    stands = standing(db, person).allowed(settings, caller.message.persona).describe()
    known = _fields(db, caller.chat_id, person) if settings.profiles else []
    if past := SQL.past_names.column(db, person=person):
        known.insert(0, f"formerly called: {', '.join(map(quote_name, past))}")
    return [f"[about {names[person]}] {text}" for text in (stands, "; ".join(known)) if text]


def group_card(db: Db, caller: Caller, settings: People) -> list[str]:
    known = _fields(db, caller.chat_id, None) if settings.profiles else []
    return [f"[this group] {'; '.join(known)}"] if known else []


def people_lines(db: Db, caller: Caller, names: Names, settings: People, tokens: int) -> list[str]:
    """The speaker, whoever they mention, then the group. Long lines are cut to make room."""
    message = caller.message
    mentioned = [find_person(db, message.platform, user) for user in message.mentions]
    mentioned += sorted(names.named_in(message.text[:2000]))
    others = SQL.in_sight.column(db, people=[*dict.fromkeys(mentioned)], but=caller.person_id)
    lines = [
        line
        for person in (caller.person_id, *others[:MOST_MENTIONED])
        for line in person_card(db, caller, person, names, settings)
    ]
    lines = [*lines, *group_card(db, caller, settings)][: tokens // LEAST_TOKENS]
    # Short lines leave their share to the longer ones.
    sizes = [count_tokens(line) for line in lines]
    for done, at in enumerate(sorted(range(len(lines)), key=sizes.__getitem__)):
        lines[at] = clip_tokens(lines[at], tokens // (len(lines) - done) - 1)
        tokens -= count_tokens(lines[at]) + 1
    return lines


def with_roster(db: Db, caller: Caller, system_prompt: str, settings: People) -> str:
    """Fill a persona's placeholder. Who is speaking has no bearing on the result."""
    lines = []
    if settings.impresses(caller.message.persona):
        names = Names(db)
        for person in IMPRESSIONS.roster.column(db, chat=caller.chat_id, limit=ROSTER_PEOPLE):
            if text := replace(standing(db, person), favour=None).describe():
                lines.append(f"[about {names[person]}] {text}")
    roster = "\n".join(fit(lines, ROSTER_TOKENS))
    return system_prompt.replace(IMPRESSION, roster, 1).replace(IMPRESSION, "")


def _fields(db: Db, chat_id: int, person: int | None) -> list[str]:
    """A person's own words are marked as such, so that none can pass for the bot's knowledge."""
    stated: list[str] = []
    judged: list[str] = []
    for name, rows in profiles.current(db, chat_id, person).items():
        values = ", ".join(clip(quote(str(row["value"])), 80) for row in rows)
        own = person and profiles.field(person, name).tier == "stated"
        (stated if own else judged).append(f"{quote_name(name)}: {values}")
    return [f"says of themselves: {'; '.join(stated)}", *judged] if stated else judged
