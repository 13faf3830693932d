"""What the dashboard page may call, by name. It is an admin's, and sees everything."""

import inspect
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, get_args, get_origin

from ..admin import graph, proactive, replies, style
from ..admin import people as aliases
from ..admin.parts import Parts
from ..core.db.queries import Row
from ..core.language import Refusal, logger
from ..core.visibility import OWNER
from . import chats, context, editing, files, imports, links, lists, overview, people, settings, why

type Operation = Callable[..., Any]

READS: dict[str, Operation] = {
    "labels": context.labels,
    "context": context.context,
    "overview": overview.overview,
    "held": overview.held,
    "doctor": overview.examine,
    "settings": settings.settings,
    "chats": chats.details,
    "chat/report": chats.report,
    "messages": lists.messages,
    "memories": lists.memories,
    "memory": lists.memory,
    "members": lists.members,
    "forgotten": editing.forgotten,
    "memory/erase/preview": editing.preview_memory_erasure,
    "message/erase/preview": editing.preview_message_erasure,
    "person": people.person,
    "profile": people.profile,
    "profile/sources": people.value_sources,
    "rehearse": why.rehearse,
    "replies": why.replies,
    "reply": why.reply,
    "graph": links.drawing,
    "graph/find": links.find_nodes,
    "link": links.link,
    "style/items": style.items,
    "style/stats": style.stats,
    "style/queue": style.queue,
    "style/template": style.template,
    "preset": replies.current_preset,
    "proactive/status": chats.speaking,
    "proactive/statistics": proactive.statistics,
    "proactive/decisions": proactive.decisions,
    "exports": files.exports,
    "backups": files.backups,
    "erase/preview": files.preview_erasure,
    "import/offers": imports.offers,
    "import/preview": imports.preview,
    "import/runs": imports.progress,
}
WRITES: dict[str, Operation] = {
    "reopen": context.context,  # after any write, the host starts an Amber that has stopped
    "held/release": overview.release_held,
    "learn": overview.learn,
    "dream": overview.dream,
    "faults/retry": overview.retry_now,
    "faults/clear": overview.clear_faults,
    "index/rebuild": overview.rebuild_index,
    "settings/set": settings.change,
    "chat/remember": chats.set_remembering,
    "chat/report/set": chats.set_report_hour,
    "chat/pool": chats.set_pool,
    "message/archive": editing.archive_message,
    "message/erase": editing.erase_message,
    "memory/add": editing.add_memory,
    "memory/correct": editing.correct_memory,
    "memory/archive": editing.archive_memory,
    "memory/restore": editing.restore_memory,
    "memory/erase": editing.erase_memory,
    "forgotten/restore": editing.restore_request,
    "alias/add": aliases.give_alias,
    "alias/remove": aliases.remove_alias,
    "wish/add": people.add_wish,
    "profile/set": people.set_field,
    "standing/set": people.set_standing,
    "link/save": links.save,
    "link/remove": graph.remove_link,
    "style/add": style.add,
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
    "import/start": imports.start,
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
        self._routes: dict[str, Operation] = READS | WRITES | {"place": self._place}
        self._last_place = ""
        self._own = {"parts": parts, "env": parts.env}
        self._indexer = parts.recall.indexer
        imports.install(parts.env)

    async def call(self, name: str, /, **given: object) -> Any:
        """An operation is handed what it names of the page's own; one that names `db` runs on its thread."""
        if not (operation := self._routes.get(name)):
            raise Refusal(f"没有 {name} 这个操作。", f"There is no operation {name}.")
        own = self._own | {"now": self.env.clock.now()}
        wanted = inspect.signature(operation).parameters
        _check({key: one for key, one in wanted.items() if key not in {*own, "db"}}, given)
        arguments = given | {key: own[key] for key in wanted if key in own}
        if "db" in wanted:
            await self._indexer.refresh()
            run = self.env.db.write if name in WRITES else self.env.db.read
            return await run(OWNER, operation, **arguments)
        result = operation(**arguments)
        return await result if inspect.isawaitable(result) else result

    def _place(self, now_at: str | None = None) -> str:
        """Where the page was last. Its frame has no storage that would outlast a reload."""
        if now_at is not None:
            self._last_place = now_at
        return self._last_place


def _check(wanted: dict[str, inspect.Parameter], given: Row) -> None:
    bad = [key for key, one in wanted.items() if key not in given and one.default is one.empty]
    bad += [k for k, v in given.items() if k not in wanted or not _fits(v, wanted[k].annotation)]
    if bad or not 0 < given.get("limit", 1) <= MOST_ROWS:
        names = ", ".join(bad or ["limit"])
        logger.debug("The page sent a call with bad arguments: %s", names)
        raise Refusal("有内容没填，或者填得不对。", f"Missing or not allowed: {names}")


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
