"""Stored expressions and jargon. An item is a row of visible_style."""

from ..core.db.queries import Db, Queries, Row
from ..core.settings import Settings
from ..core.text.quoting import quote
from ..core.text.tokens import clip_tokens
from .phrases import fingerprint

SQL = Queries("style")
EXPRESSION, JARGON = "expression", "jargon"
SAMPLE_TOKENS, LINE_TOKENS = 50, 80


def kinds(settings: Settings) -> list[str]:
    """Those that are switched on."""
    switches = {EXPRESSION: settings.style.expressions, JARGON: settings.style.jargon}
    return [kind for kind, is_on in switches.items() if is_on]


def change(db: Db, item: Row, **changes: object) -> None:
    SQL.save.run(db, **item | changes)
    if item["review"] == "rejected" and changes.keys() & {"review", "phrase"}:
        veto(db, item, rejected=False)
    if (item | changes)["review"] == "rejected":
        veto(db, item | changes, rejected=True)


def veto(db: Db, item: Row, *, rejected: bool) -> None:
    mark = fingerprint(item["phrase"])
    SQL.set_veto.run(db, chat=item["chat_id"], fingerprint=mark, rejected=rejected)


def samples(db: Db, item: Row, limit: int = 3) -> list[str]:
    """Lines that use it, quoted."""
    texts = SQL.samples.column(db, kind=item["kind"], id=item["id"], limit=limit)
    return [clip_tokens(quote(text), SAMPLE_TOKENS) for text in texts]


def label(item: Row) -> str:
    """As commands name it: e12 or j3."""
    return f"{item['kind'][0]}{item['id']}"


def describe(item: Row) -> str:
    """As `situation → phrase` or `term = meaning`, quoted."""
    phrase, note = quote(item["phrase"]), quote(item["note"])
    return f"{note} → {phrase}" if item["kind"] == EXPRESSION else f"{phrase} = {note or '?'}"


def transcript(lines: list[Row]) -> str:
    """Messages as lines, with handles in place of names."""
    people = dict.fromkeys(line["person_id"] for line in lines if line["person_id"])
    handles = {person: f"u{number}" for number, person in enumerate(people, 1)}
    return "\n".join(
        f"{handles.get(line['person_id'], 'bot')}: {clip_tokens(quote(line['text']), LINE_TOKENS)}"
        for line in lines
    )
