"""What a reply is given when its message asks to be caught up."""

from collections.abc import Sequence

from ...core.db.queries import Db
from ...core.env import Env
from ...core.language import Refusal
from ...core.names import Names
from .answers import Reader, answer
from .fitting import Fitted
from .phrases import GROUP
from .requests import Request, read_follow_up, read_request
from .spans import Span


def request_in(
    env: Env, names: Names, text: str, asker: int | None, earlier: Sequence[str] = ()
) -> Request | None:
    """`earlier` are the turns before, the latest last."""
    now = env.clock.local()
    if request := read_request(text, asker, names, now):
        return request
    for turn in reversed(earlier):
        if before := read_request(turn, asker, names, now):
            return read_follow_up(text, before, now)
    return None


def recap_of(text: str, span: tuple[int, int], people: set[int]) -> Request:
    """For a question that names a time and no subject."""
    of_group = bool(GROUP.search(text.lower()))
    return Request("recap", Span(*span), people=frozenset(people), of_group=of_group)


def for_model(db: Db, env: Env, names: Names, request: Request, reader: Reader) -> Fitted:
    """It has no lines where an ordinary search would do better."""
    try:
        return answer(db, env, names, request, reader)
    except Refusal as refusal:
        return Fitted([f"[{refusal.words.in_language(reader.language)}]"])
