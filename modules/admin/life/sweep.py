"""Going through all that a person has said, for the lines that may tell an aspect of their life.

No index knows that 我一个月挣八千 tells a wage. It is read a page at a time, so replies go on.
"""

from ...core.chats import Caller
from ...core.db.queries import Db, Row
from ...core.env import Env
from ...core.names import Names
from ...core.visibility import Viewer
from . import asking
from .asker import Asker
from .aspects import Aspect
from .meaning import Said, lines_by

PAGE = 200  # lines


async def sweep(env: Env, viewer: Viewer, caller: Caller, words: str) -> list[Said]:
    """The lines with any way of telling an aspect that `words` name, whomever they tell it of."""
    found: list[Said] = []

    def read_page(db: Db, person: int | None, aspects: set[Aspect], last: Row | None) -> Row | None:
        page = lines_by(db, Asker.of(caller), person, PAGE, before=last)
        found.extend(said for said in page if any(one.told.search(said.plain) for one in aspects))
        return page[-1].row if page else None

    for person, aspects in (await env.db.read(viewer, _asked_for, caller, words)).items():
        last = await env.db.read(viewer, read_page, person, aspects, None)
        while last:
            last = await env.db.read(viewer, read_page, person, aspects, last)
    return found


def _asked_for(db: Db, caller: Caller, words: str) -> dict[int | None, set[Aspect]]:
    """By person, whether the words are read as one matter or as a list."""
    names = Names(db)
    asked: dict[int | None, set[Aspect]] = {}
    for wanted in [asking.Wanted.of(words, caller, names), *asking.listed_in(words, caller, names)]:
        if wanted.aspects:
            asked.setdefault(wanted.person, set()).update(wanted.aspects)
    return asked
