"""Operations on the knowledge graph. They run as the viewer, on the database thread."""

from ..core.db.queries import Db, Row
from ..core.language import Refusal
from ..core.names import Names
from ..memory.graph import SQL
from ..recall.graph_recall import expand, named


def stats(db: Db) -> dict[str, dict[str, int]]:
    """Nodes by label and edges by relation, the commonest first."""
    return {"nodes": dict(SQL.labels.tuples(db)), "edges": dict(SQL.relations.tuples(db))}


def find_nodes(db: Db, text: str = "", label: str = "", limit: int = 50) -> list[Row]:
    """The nodes whose name or description holds `text`; without it, the newest."""
    names = Names(db)
    found = SQL.containing.rows(db, text=text, label=label.lower(), limit=limit)
    return [named(node, names) for node in found]


def neighbourhood(db: Db, node_id: int, now: int, hops: int = 2) -> dict[str, list[Row]]:
    """A node, the current edges within one or two hops of it, and the nodes at their ends."""
    names = Names(db)
    found = expand(db, [node_id], names, now, min(max(hops, 1), 2))
    if node_id not in found.nodes:
        raise Refusal(f"图谱里没有 #{node_id} 这个节点。", f"The graph has no node #{node_id}.")
    edges = [
        edge | {"speaker": names[edge["speaker_id"]] if edge["speaker_id"] else ""}
        for edge in found.edges
    ]
    return {"nodes": list(found.nodes.values()), "edges": edges}
