"""What the dashboard page may call, by name. It is an admin's, and sees everything."""

import inspect
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, get_args, get_origin

from ..admin import graph, people, proactive, replies, style
from ..admin.parts import Parts
from ..core.db.queries import Row
from ..core.language import Refusal
from ..core.visibility import OWNER
from ..importing import runs
from . import editing, files, lists, overview

type Operation = Callable[..., Any]

READS: dict[str, Operation] = {
    "context": overview.context,
    "overview": overview.overview,
    "held": overview.held,
    "settings": overview.settings,
    "messages": lists.messages,
    "memories": lists.memories,
    "memory": lists.memory,
    "forgotten": editing.forgotten,
    "members": lists.members,
    "profile": lists.profile,
    "graph/stats": graph.stats,
    "graph/find": graph.find_nodes,
    "graph/around": graph.neighbourhood,
    "style/items": style.items,
    "style/stats": style.stats,
    "style/queue": style.queue,
    "style/template": style.template,
    "preset": replies.current_preset,
    "proactive/groups": proactive.groups,
    "proactive/status": proactive.status,
    "proactive/statistics": proactive.statistics,
    "proactive/decisions": proactive.decisions,
    "files": files.listing,
    "backups": files.backups,
    "erase/preview": files.preview_erasure,
    "import/preview": files.preview,
    "import/runs": runs.runs,
    "doctor": overview.examine,
    "rehearse": editing.rehearse,
}
WRITES: dict[str, Operation] = {
    "held/release": overview.release_held,
    "dream": overview.dream,
    "settings/set": overview.change_setting,
    "message/erase": editing.erase_message,
    "memory/add": editing.add_memory,
    "memory/correct": editing.correct_memory,
    "memory/archive": editing.archive_memory,
    "memory/restore": editing.restore_memory,
    "forgotten/restore": editing.restore_request,
    "alias/add": people.give_alias,
    "alias/remove": people.remove_alias,
    "memory/erase": editing.erase_memory,
    "profile/set": editing.set_field,
    "standing/set": editing.set_standing,
    "style/review": style.set_review,
    "style/edit": style.edit,
    "style/delete": style.delete,
    "style/learn": style.learn_now,
    "style/template/set": style.set_template,
    "preset/set": replies.apply_preset,
    "proactive/switch": proactive.switch,
    "proactive/willingness": proactive.set_willingness,
    "proactive/cooldown": proactive.cool_down,
    "proactive/reset": proactive.reset,
    "import/start": files.start_import,
    "export": files.export,
    "backup": files.backup,
    "backup/restore": files.restore_backup,
    "backup/delete": files.delete_backup,
    "erase": files.erase,
}
MOST_ROWS = 200


class Page:
    def __init__(self, parts: Parts) -> None:
        self.env = parts.env
        self._routes = READS | WRITES
        self._own = {"parts": parts, "env": parts.env}
        files.install(parts.env)

    async def call(self, name: str, /, **given: object) -> Any:
        """An operation is handed what it names of the page's own; one that names `db` runs on its thread."""
        if not (operation := self._routes.get(name)):
            raise Refusal(f"没有 {name} 这个操作。", f"There is no operation {name}.")
        own = self._own | {"now": self.env.clock.now()}
        wanted = inspect.signature(operation).parameters
        _check({key: one for key, one in wanted.items() if key not in {*own, "db"}}, given)
        arguments = given | {key: own[key] for key in wanted if key in own}
        if "db" in wanted:
            await self.env.db.flush()
            run = self.env.db.write if name in WRITES else self.env.db.read
            return await run(OWNER, operation, **arguments)
        result = operation(**arguments)
        return await result if inspect.isawaitable(result) else result


def _check(wanted: dict[str, inspect.Parameter], given: Row) -> None:
    bad = [key for key, one in wanted.items() if key not in given and one.default is one.empty]
    bad += [k for k, v in given.items() if k not in wanted or not _fits(v, wanted[k].annotation)]
    if bad or not 0 < given.get("limit", 1) <= MOST_ROWS:
        names = ", ".join(bad or ["limit"])
        raise Refusal(f"缺少参数或参数有误：{names}", f"Missing or not allowed: {names}")


def _fits(value: object, kind: Any) -> bool:
    if get_origin(kind) is Sequence and isinstance(value, list):
        return all(_fits(item, get_args(kind)[0]) for item in value)
    if get_origin(kind) is dict and isinstance(value, dict):
        return all(isinstance(item, str) for item in value.values())
    if isinstance(kind, UnionType):
        return any(_fits(value, one) for one in get_args(kind))
    if isinstance(value, int) and abs(value) >= 2**63:
        return False
    return kind in (object, type(value))
