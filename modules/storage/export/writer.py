"""Writing an export."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import apsw

from ...core.db import copies, datafile
from ...core.db.queries import Db, Row
from ...core.db.tables import SQL, Table, fill, listed
from ...core.env import Env
from ...core.language import Refusal
from .. import deletion, snapshots
from ..deletion import Scope
from . import EXPORTED, FORMAT, VERSION, settings
from .loader import OWN, PARTS

HEADER_CHARACTERS = 1 << 20


async def export(env: Env, scope: Scope, target: Path | None = None) -> tuple[Path, Counter[str]]:
    """Write to `target`, or into the data folder. Returns the file, and its rows by table."""
    what = "person" if scope.person else "chat" if scope.chat else "all"
    carried = settings.changed(env.settings) if what == "all" else {}
    await env.db.flush()
    await deletion.catch_up(env.db, env.clock.now())  # the index records whom a text mentions
    async with snapshots.scratch(env) as source:
        folder = env.db.path.with_name("exports")
        target = target or copies.new_name(folder, env.clock.local(), f"{what}.jsonl")
        return target, await asyncio.to_thread(
            write, source, target, scope, env.db.give_way, carried
        )


def settings_in(path: Path) -> Row:
    """The settings in an export's header."""
    with (
        suppress(FileNotFoundError, ValueError, AttributeError),
        path.open(encoding="utf-8-sig") as file,
    ):
        header = next(filter(str.strip, iter(lambda: file.readline(HEADER_CHARACTERS), "")), "{}")
        return dict(json.loads(header).get("settings", {}).items())
    return {}


def write(
    source: Path,
    target: Path,
    scope: Scope,
    give_way: Callable[[], None],
    carried: Row | None = None,
) -> Counter[str]:
    """`carried` holds settings. An export that is written again, as by an erasure, keeps its own."""
    carried = settings_in(target) if carried is None else carried
    counts: Counter[str] = Counter()
    with closing(apsw.Connection(str(source))) as db, copies.draft(target) as part:
        with part.open("w", encoding="utf-8", newline="\n") as file:
            header = {"format": FORMAT, "version": VERSION, "schema": datafile.current_version()}
            print(json.dumps(header | {"settings": carried}, ensure_ascii=False), file=file)
            for name, row in _rows(db, scope):
                give_way()
                counts[name] += 1
                print(json.dumps({"table": name, "row": row}, ensure_ascii=False), file=file)
            print(json.dumps({"end": True}), file=file)
        copies.publish(part, target)
    return counts


def _rows(db: Db, scope: Scope) -> Iterator[tuple[str, Row]]:
    schema = datafile.blueprint()
    conditions, values = _select(db, schema, scope)
    learned: set[tuple[str, int]] = set()
    hidden = (
        _hidden_from_outside(db, schema, conditions, values)
        if scope.chat or scope.person
        else set()
    )
    for name in EXPORTED:
        columns = listed(schema[name].types)
        query = schema[name].query(SQL.select, columns=columns, where=conditions[name])
        for found in db.execute(query.sql, values):
            row: Row = dict(zip(schema[name].types, found, strict=True))
            if (name, row.get("id")) in hidden or any(
                (parent, row[column]) in hidden
                for column, parent in schema[name].parents.items()
                if parent != name
            ):
                continue
            if "id" in row and name != "message":
                learned.add((name, row["id"]))
            if row.get("item", "message") == "message" or (row["item"], row["item_id"]) in learned:
                yield name, row


def _hidden_from_outside(
    db: Db, schema: dict[str, Table], conditions: dict[str, str], values: Row
) -> set[tuple[str, int]]:
    """Rows that a line or a memory outside the scope keeps withheld. Without it they would show."""

    def ids(name: str, among: list[int]) -> set[int]:
        where = f"({conditions[name]}) AND {fill(SQL.among, column='id', name='among')}"
        query = schema[name].query(SQL.distinct, column="id", where=where)
        return set(query.column(db, **values, among=among))

    cited = OWN.withheld_by_lines.tuples(db)
    inside = ids("message", [message for _, _, message in cited])
    hidden = {(item, key) for item, key, message in cited if message not in inside}
    gone = OWN.withheld_memories.column(db)
    return hidden | {("memory", key) for key in set(gone) - ids("memory", gone)}


def _select(db: Db, schema: dict[str, Table], scope: Scope) -> tuple[dict[str, str], Row]:
    """For each table, the condition that its rows meet; and the lists of ids that those name."""
    if not (scope.chat or scope.person):
        return dict.fromkeys(EXPORTED, "1"), {}
    own = _own_ids(db, scope)
    conditions: dict[str, str] = {}
    for name in EXPORTED:
        table = schema[name]
        tests = [
            fill(SQL.among, column=column, name=f"own_{parent}")
            for parent in own
            for column in (["id"] if name == parent else table.naming(parent))
        ]
        # A row that names neither a chat nor a person goes with the rows that it does name.
        links = [
            fill(SQL.belongs, column=column, parent=parent, where=conditions[parent])
            for column, parent in table.parents.items()
            if not tests and parent != "withholding"
        ]
        conditions[name] = " OR ".join(tests) or " AND ".join(links) or "0"
        if name == "memory":
            conditions[name] += f" OR {PARTS.mentions_them.sql}"
    conditions["mention"] = fill(PARTS.of_exported, **conditions)

    values: Row = {f"own_{parent}": json.dumps(ids) for parent, ids in own.items()}
    needed: dict[str, set[int]] = {name: set() for name in EXPORTED}
    for name in reversed(EXPORTED):
        table = schema[name]
        if needed[name]:
            values[name] = json.dumps(list(needed[name]))
            conditions[name] += " OR " + fill(SQL.among, column="id", name=name)
        for column, parent in table.parents.items():
            if parent in ("chat", "person", "node", "withholding"):  # no row can do without these
                query = table.query(SQL.distinct, column=column, where=conditions[name])
                needed[parent].update(query.column(db, **values))
    return conditions, values


def _own_ids(db: Db, scope: Scope) -> dict[str, list[int]]:
    """The scope's chat and person. A person's own chat is their private one."""
    others = set(deletion.SQL.platforms.column(db)) - {scope.platform}
    kind, chat = ("private", scope.person) if scope.person else (scope.kind, scope.chat)
    own = {
        "chat": deletion.SQL.chats.column(db, kind=kind, chat=chat, others=others),
        "person": deletion.SQL.people.column(db, person=scope.person, others=others),
    }
    if not any(own.values()):
        name = f"{scope.platform}:{chat}"
        raise Refusal(f"没有 {name} 的记录。", f"Nothing is recorded of {name}.")
    return own
