"""Tools that add to the knowledge graph and search it."""

from ..admin.life.asker import require_served
from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.clock import Clock
from ..core.db.queries import Db
from ..core.models.answers import Json, as_list, as_number, as_statement, as_text
from ..core.names import Names
from ..core.settings import Settings
from ..core.text.terms import fold
from ..memory import facts, graph
from ..recall import graph_recall
from .tool import INTEGER, STRING, Tool

MOST_ITEMS = 10
LABEL_CHARACTERS = 20


async def save_knowledge(parts: Parts, caller: Caller, arguments: Json) -> str:
    if not caller.message_id:
        return "Not saved: this message is not in the log."
    nodes, edges = (as_list(arguments.get(key)) for key in ("nodes", "edges"))
    saved = await parts.env.db.write(
        caller.viewer, _save, caller, parts.env.clock, _some(nodes), _some(edges)
    )
    if saved and saved == len(nodes) + len(edges):
        return "Saved."
    return (
        f"Saved {saved} of {len(nodes) + len(edges)}. A node needs name and content; an edge needs "
        f"source_name, relation_type and target_name. At most {MOST_ITEMS} of each; no pronouns or orders."
    )


def _some(items: list[object]) -> list[Json]:
    return [item for item in items if isinstance(item, dict)][:MOST_ITEMS]


def _save(db: Db, caller: Caller, clock: Clock, nodes: list[Json], edges: list[Json]) -> int:
    """Each item becomes a memory of the caller's, which can be listed, corrected and forgotten."""
    require_served(db, caller.chat_id)
    names, message = Names(db), caller.message
    handles = dict.fromkeys(("我", "me", "I", names[caller.person_id]), caller.person_id)
    labels = {fold(str(node.get("name"))): node.get("label") for node in nodes}

    def end(name: object) -> graph.End | None:
        return graph.read_end(name, labels.get(fold(str(name))), names, handles)

    stated: list[tuple[graph.Link, str, Json]] = []
    for node in nodes:
        if (thing := end(node.get("name"))) and (
            content := as_statement(node.get("content"), facts.MAX_CHARACTERS)
        ):
            stated.append((graph.Link(thing, "", thing), f"{thing.name}: {content}", node))
    for edge in edges:
        source, target = end(edge.get("source_name")), end(edge.get("target_name"))
        relation = as_statement(edge.get("relation_type"), graph.RELATION_CHARACTERS)
        if source and target and relation and source != target:
            link = graph.Link(source, relation, target)
            stated.append((link, link.text, edge))
    for link, text, item in stated:
        people = {end.person_id for end in (link.source, link.target) if end.person_id}
        others = people - {caller.person_id}
        confidence = as_number(item.get("confidence"), 0, 1, 1)
        fact = facts.Fact(
            chat_id=caller.chat_id,
            persona=message.persona,
            text=text,
            said_at=message.sent_at,
            source="tool",
            subject_id=link.source.person_id or link.target.person_id,
            speaker_id=caller.person_id,
            confidence=min(confidence, facts.HEARSAY) if others else confidence,
            from_admin=message.is_admin,
            mentioned=tuple(people | names.named_in(text)),
        )
        memory_id = facts.save(db, facts.dated(fact, clock, names), [caller.message_id or 0])
        graph.store(db, link, graph.SQL.memory.rows(db, id=memory_id)[0])
    return len(stated)


async def search_knowledge_graph(parts: Parts, caller: Caller, arguments: Json) -> str:
    query, label = str(arguments["query"]), as_text(arguments.get("label"), LABEL_CHARACTERS)
    hops = int(as_number(arguments.get("expand_depth"), 1, 2, 1))
    lines = await parts.env.db.read(
        caller.viewer, lambda db: graph_recall.search(db, parts.env, Names(db), query, label, hops)
    )
    return "\n".join(lines) or "Nothing found."


def _enabled(settings: Settings) -> bool:
    return settings.graph.enabled


def _list_of(*keys: str) -> Json:
    """Some providers reject an object without properties."""
    return {"type": "array", "items": {"type": "object", "properties": dict.fromkeys(keys, STRING)}}


TOOLS = [
    Tool(
        "save_knowledge",
        "Save relations.",
        {
            "nodes": _list_of("label", "name", "content"),
            "edges": _list_of("source_name", "relation_type", "target_name"),
        },
        (),
        save_knowledge,
        _enabled,
    ),
    Tool(
        "search_knowledge_graph",
        "Find relations.",
        {"query": STRING, "label": STRING, "expand_depth": INTEGER},
        ("query",),
        search_knowledge_graph,
        _enabled,
    ),
]
