"""Exact counts of a chat's lines, by member."""

from collections import Counter

from ...core.db.queries import Db
from ...core.language import Refusal
from ...core.text.terms import fold, simplified, terms
from .scope import SQL, Scope

LONGEST_WORD = 40


def lines_by_member(db: Db, scope: Scope, word: str = "") -> Counter[int]:
    """How many lines each member sent; with `word`, how many that hold it. The bot is no member."""
    if not word:
        return +Counter(dict(SQL.lines_by_member.tuples(db, **scope.values)))
    word = fold(word)
    if not (wanted := terms(word)) or len(word) > LONGEST_WORD:
        raise Refusal(
            f"要数的词得有文字，而且不超过 {LONGEST_WORD} 个字。",
            f"A word to count needs letters, and at most {LONGEST_WORD} characters.",
        )
    # The index holds every Chinese character and pair, so it alone can count those.
    is_term = not word.isascii() and simplified(word) in wanted
    rows = SQL.word_by_member.tuples(
        db,
        **scope.values,
        match=all_of([simplified(word)] if is_term else wanted),
        word=None if is_term else word,
        simplified=simplified(word),
    )
    return Counter(dict(rows))


def all_of(wanted: list[str]) -> str:
    """An FTS5 expression. A term holds no quotation mark."""
    return " AND ".join(f'"{term}"' for term in wanted)
