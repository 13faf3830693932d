"""The graph's share of the digest. It is applied after the facts, to which its links attach."""

from ...core.db.queries import Db
from ...core.models.answers import Json, as_list
from ...core.models.batch import Batch, Section
from ...core.names import Names
from ...memory import graph

MOST_LINKS = 20
INSTRUCTIONS = """\
- "link":["u1","lives in","Suzhou","Location"] if it ties someone to a named Person, Location, Item, \
Group or Skill; keep any negation."""


class GraphSection(Section):
    def instructions(self) -> str:
        settings = self._env.settings
        return INSTRUCTIONS if settings.graph.enabled and settings.digest.facts else ""

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        names = Names(db)
        for item, memory_id in batch.stated:
            for link in _links_in(item):
                kept = _keep(db, batch, names, link, memory_id)
                batch.tally["links" if kept else "dropped"] += 1


def _links_in(fact: Json) -> list[Json]:
    given = as_list(fact.get("link"))
    several = given and all(isinstance(one, list) for one in given)
    links = []
    for parts in given[:MOST_LINKS] if several else filter(None, [given]):
        source, relation, target, label = [*parts, None, None, None, None][:4]
        links.append({"from": source, "rel": relation, "to": target, "types": [None, label]})
    return links


def _keep(db: Db, batch: Batch, names: Names, item: Json, memory_id: int) -> bool:
    """A link needs its fact to say the same, so it passes every check that facts do."""
    link = graph.read_link(item, names, batch.people)
    memory = graph.SQL.memory.row(db, id=memory_id)
    if not (link and memory and link.is_stated_by(memory, names)):
        return False
    graph.store(db, link, memory)
    return True
