"""Undoing a request to forget, a dream's archiving, or an ending."""

from dataclasses import dataclass

from ...core import relearning
from ...core.db.queries import Db, Row
from ...core.env import Env
from ...core.language import Refusal
from ...memory import facts
from ...storage import choices
from .asker import NOT_YOURS, PAGE, Asker, stored
from .spread import SQL


@dataclass(frozen=True)
class Restored:
    memories: list[int]
    lines: int = 0


def restore_memory(db: Db, env: Env, memory_id: int, asker: Asker = PAGE) -> Restored:
    """A forgotten memory comes back with all that was forgotten along with it."""
    row = stored(db, memory_id)
    if not asker.may_forget(row):
        raise Refusal(*NOT_YOURS)
    if row["wrong"]:
        raise Refusal(
            f"#{memory_id} 已被更正，不能恢复；请再修改更正后的那条。",
            f"#{memory_id} was corrected, and cannot be restored. Edit its correction instead.",
        )
    if row["withholding_id"]:
        return restore_request(db, env, row["withholding_id"], asker)
    if row["state"] not in ("archived", "ended"):
        raise Refusal(f"#{memory_id} 并没有被忘掉。", f"#{memory_id} has not been forgotten.")
    if not asker.is_admin and not _member_may_restore(db, row, asker):
        raise Refusal(
            "这条记忆只有它说到的本人或管理员能恢复；已被取代的，只有管理员能恢复。",
            "Only the person it is about can restore that, and only an admin once it is replaced.",
        )
    (facts.SQL.unarchive if row["archived_at"] else facts.SQL.reopen).run(db, id=memory_id)
    return Restored([memory_id])


def restore_request(db: Db, env: Env, request: int, asker: Asker = PAGE) -> Restored:
    if not (row := SQL.requests.row(db, id=request, person=None, limit=1)):
        raise Refusal(f"这里没有 f{request} 可以恢复。", f"There is no f{request} to restore here.")
    if not asker.is_admin and (row["by_admin"] or row["person_id"] != asker.person_id):
        raise Refusal(
            "这是别人或管理员要求忘掉的，只有他们能恢复。",
            "Only whoever had that forgotten, or an admin, can restore it.",
        )
    for chat_id in SQL.chats.column(db, request=request):
        relearning.request(db, chat_id, env.clock)
    memories, lines = choices.undo(db, row)
    return Restored(sorted(memories), len(lines))


def requests(db: Db, asker: Asker = PAGE, limit: int = 20) -> list[Row]:
    """The requests that the asker may undo, with how many `lines` and `memories` each holds here."""
    person = None if asker.is_admin else asker.person_id
    return SQL.requests.rows(db, id=None, person=person, limit=limit)


def archived(db: Db, asker: Asker, limit: int = 20) -> list[Row]:
    """What the asker may restore and read. In a group, an admin reads no member's forgotten words."""
    reads_all = asker.is_admin and asker.in_private
    return facts.SQL.archived.rows(
        db, person=asker.person_id, is_admin=asker.is_admin, reads_all=reads_all, limit=limit
    )


def _member_may_restore(db: Db, row: Row, asker: Asker) -> bool:
    if row["by_admin"] or row["subject_id"] not in (None, asker.person_id):
        return False
    if row["archived_as"] == "repeat":  # or it would bring back what its twin was forgotten for
        return bool(facts.SQL.get.row(db, id=row["replaced_by"]))
    return not row["replaced_by"] or bool(row["archived_at"])
