"""The graph of one chat, with people by their names there."""

from dataclasses import asdict

from ..admin import graph
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import Refusal
from ..memory import facts
from ..memory.graph import End, Link
from .lists import SQL, name_in, named, place, sources


def drawing(db: Db, chat: int | None = None, node: int | None = None, limit: int = 40) -> Row:
    chat = chat or SQL.graph_chat.value(db) or 0
    found = graph.drawing(db, chat, node, limit)
    return asdict(found) | {"chat": chat, "nodes": _by_name(db, found.nodes)}


def find_nodes(db: Db, chat: int, search: str = "", limit: int = 50) -> list[Row]:
    return _by_name(db, SQL.nodes_named.rows(db, chat=chat, search=search, limit=limit))


def link(db: Db, edge_id: int) -> Row:
    """With the memory that states it, and the lines that it came from."""
    (edge,) = named(db, [graph.edge(db, edge_id)])
    evidence = sources(db, "edge", edge_id) or sources(db, "memory", edge["memory_id"])
    return edge | {"memory": facts.SQL.stored.row(db, id=edge["memory_id"]), "evidence": evidence}


def save(
    db: Db,
    env: Env,
    chat: int,
    source: dict[str, str],
    relation: str,
    target: dict[str, str],
    edge_id: int | None = None,
) -> None:
    """Add a link, or correct one. An end is a member's `person`, or a `name` and a `label`."""
    wanted = Link(_end(db, chat, source), relation, _end(db, chat, target))
    if edge_id is None:
        graph.add_link(db, env, chat, wanted)
    elif graph.edge(db, edge_id)["chat_id"] == chat:
        graph.correct_link(db, env, edge_id, wanted)
    else:
        raise Refusal("这条关系不在这个聊天里。", "That link is in another chat.")


def _end(db: Db, chat: int, given: dict[str, str]) -> End:
    if not given.get("person", "").isdecimal():
        return End(given.get("name", ""), given.get("label", "Concept"))
    person = int(given["person"])
    place(db, chat, person)
    return End(name_in(db, chat, person), "Person", person)


def _by_name(db: Db, nodes: list[Row]) -> list[Row]:
    return [node | {"name": node.get("person", node["name"])} for node in named(db, nodes)]
