"""Operations on the knowledge graph. They run as the viewer, on the database thread."""

from dataclasses import dataclass

from ..core.db.queries import Db, Queries, Row
from ..core.env import Env
from ..core.language import Refusal
from ..core.models.answers import as_text
from ..core.names import Names
from ..core.text.terms import fold
from ..core.visibility import Viewer
from ..memory import facts, graph
from ..memory.graph import SQL
from ..recall.graph_recall import named
from .life import correcting, forgetting
from .life.asker import PAGE, require_served

LINKS = Queries("memory/links")


@dataclass(frozen=True, kw_only=True)
class Drawing:
    nodes: list[Row]
    edges: list[Row]
    total: int  # the links that there are, of the chat or of the node in the middle
    shown: int  # of those


def stats(db: Db) -> dict[str, dict[str, int]]:
    """Nodes by label and edges by relation, the commonest first."""
    return {"nodes": dict(SQL.labels.tuples(db)), "edges": dict(SQL.relations.tuples(db))}


def find_nodes(db: Db, text: str = "", label: str = "", limit: int = 50) -> list[Row]:
    """The nodes whose name or description holds `text`; without it, the newest."""
    names = Names(db)
    found = SQL.containing.rows(db, text=text, label=label.lower(), limit=limit)
    return [named(node, names) for node in found]


def drawing(db: Db, chat_id: int, middle: int | None, limit: int) -> Drawing:
    """A chat's newest links; or a node's, and as many of its neighbours' as there is room for."""
    edges = LINKS.current.rows(db, chat=chat_id, around=[middle] if middle else None, limit=limit)
    total, shown = edges[0]["total"] if edges else 0, len(edges)
    if middle and shown < limit:
        own = {edge["id"] for edge in edges}
        beyond = LINKS.current.rows(db, chat=chat_id, around=_ends(edges), limit=limit)
        edges += [edge for edge in beyond if edge["id"] not in own][: limit - shown]
    nodes = SQL.nodes.rows(db, ids=_ends(edges) | ({middle} if middle else set()))
    return Drawing(nodes=nodes, edges=edges, total=total, shown=shown)


def edge(db: Db, edge_id: int) -> Row:
    if not (found := LINKS.edge.row(db, id=edge_id)):
        raise Refusal("这条关系已经不在了。", "That link is no longer here.")
    return found


def add_link(db: Db, env: Env, chat_id: int, link: graph.Link) -> int:
    """Returns the memory that states it."""
    env.db.look(db, Viewer(chat_id, alone=True))
    require_served(db, chat_id)
    link = _checked(link)
    fact = facts.Fact(
        chat_id=chat_id,
        persona="",
        text=link.text,
        said_at=env.clock.now(),
        source="manual",
        subject_id=link.source.person_id,
        from_admin=True,
        mentioned=tuple(end.person_id for end in (link.source, link.target) if end.person_id),
    )
    memory_id = facts.save(db, fact, [])
    graph.store(db, link, SQL.memory.rows(db, id=memory_id)[0])
    return memory_id


def correct_link(db: Db, env: Env, edge_id: int, link: graph.Link) -> None:
    """The memory that states it is corrected too, and keeps its other links."""
    old = edge(db, edge_id)
    env.db.look(db, Viewer(old["chat_id"], alone=True))
    require_served(db, old["chat_id"])
    link, was = _checked(link), _link(db, old)
    if link == was:
        return
    if not (memory := SQL.memory.row(db, id=old["memory_id"])):
        add_link(db, env, old["chat_id"], link)
        LINKS.delete.run(db, id=edge_id)
        return
    siblings = LINKS.of_memory.rows(db, memory=memory["id"])
    others = [_link(db, one) for one in siblings if one["id"] != edge_id]
    text = _reworded(str(memory["text"]), was, link)
    correction = correcting.Correction(
        text=text or "; ".join(one.text for one in (link, *others)),
        said_at=env.clock.now(),
        source="manual",
    )
    newest = LINKS.newest.value(db)
    successor = correcting.correct(db, env, PAGE, memory["id"], correction).id
    # A correction guesses at its links from the wording. Here they are known.
    LINKS.delete_guessed.run(db, memory=successor, after=newest, wrong=edge_id)
    if was.source.person_id == memory["subject_id"] and not others:
        LINKS.set_subject.run(db, memory=successor, person=link.source.person_id)
    for one in (link, *others):
        graph.store(db, one, SQL.memory.rows(db, id=successor)[0])


def remove_link(db: Db, env: Env, edge_id: int) -> int | None:
    """Forget the memory that states it, and return the request that restores both.

    An imported link may have none, and is deleted.
    """
    if memory_id := edge(db, edge_id)["memory_id"]:
        return forgetting.forget_memories(db, env, [memory_id], PAGE).request
    LINKS.delete.run(db, id=edge_id)
    return None


def _ends(edges: list[Row]) -> set[int]:
    return {one[end] for one in edges for end in ("source_id", "target_id")}


def _link(db: Db, row: Row) -> graph.Link:
    names = Names(db)

    def end(node_id: int) -> graph.End:
        node = named(SQL.nodes.rows(db, ids=[node_id])[0], names)
        return graph.End(node["name"], node["label"], node["person_id"])

    return graph.Link(end(row["source_id"]), row["relation"], end(row["target_id"]))


def _reworded(text: str, old: graph.Link, new: graph.Link) -> str:
    """The text with each changed part replaced; '' if it does not have one of them just once."""
    changes = [
        (before, after)
        for before, after in (
            (old.source.name, new.source.name),
            (old.relation, new.relation),
            (old.target.name, new.target.name),
        )
        if before != after
    ]
    for before, after in changes:
        if text.count(before) != 1:
            return ""
        text = text.replace(before, after)
    return text


def _checked(link: graph.Link) -> graph.Link:
    def end(given: graph.End) -> graph.End:
        if given.label not in graph.LABELS:
            raise Refusal("没有这种类型。", f"{given.label} is not a type of node.")
        return graph.End(as_text(given.name, graph.NAME_CHARACTERS), given.label, given.person_id)

    source, target = end(link.source), end(link.target)
    relation = as_text(link.relation, graph.RELATION_CHARACTERS)
    if not (source.name and target.name and relation):
        names, relations = graph.NAME_CHARACTERS, graph.RELATION_CHARACTERS
        raise Refusal(
            f"两端的名字各要 1–{names} 个字，关系要 1–{relations} 个字。",
            f"Each end takes 1–{names} characters, and the relation 1–{relations}.",
        )
    if fold(source.name) == fold(target.name):
        raise Refusal("关系的两端不能是同一个。", "A link needs two different ends.")
    return graph.Link(source, relation, target)
