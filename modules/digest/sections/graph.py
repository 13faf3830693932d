"""The graph's share of the digest. It is applied after the facts, to which its links attach."""

from ...core.db.queries import Db
from ...core.env import Env
from ...core.models.answers import Json
from ...core.models.batch import Batch
from ...core.names import Names
from ...memory import graph

MOST_LINKS = 20
INSTRUCTIONS = """\
"links": [{"from":"u1","rel":"住在","to":"苏州","types":["Person","Location"],"lines":[3]}]
For each of your facts that ties a person or named thing to another (kin, home, work, school, \
pets, skills, likes, membership), the same as a relation, citing the same lines. \
"from" and "to": a member's handle, or a short name as written in the chat, never a pronoun; \
someone unnamed is "u1的姐姐" or "u1's sister". "rel": one to three words in the chat's language, \
keeping any negation. Types: Person, Location, Item, Group, Event, Skill, Topic. \
Only what holds now."""


class GraphSection:
    def __init__(self, env: Env) -> None:
        self._env = env

    def instructions(self) -> str:
        return INSTRUCTIONS if self._env.settings.graph.enabled else ""

    def context(self, db: Db, batch: Batch) -> str:
        return ""

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        names = Names(db)
        for item in batch.items(answer, "links", MOST_LINKS):
            batch.tally["links" if _keep(db, batch, item, names) else "dropped"] += 1


def _keep(db: Db, batch: Batch, item: Json, names: Names) -> bool:
    """A link needs a memory that says the same, so it passes every check that facts do."""
    if not (link := graph.read_link(item, names, batch.people)):
        return False
    cited = [line.message_id for line in batch.cited(item.get("lines"))]
    memories = graph.SQL.citing.rows(db, messages=cited)
    stating = [memory for memory in memories if link.is_stated_by(memory, names)]
    if stating:
        graph.store(db, link, max(stating, key=lambda memory: link.overlap(memory["text"])))
    return bool(stating)
