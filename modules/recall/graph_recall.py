"""Following the knowledge graph from what a message names. Everything runs as the viewer."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.names import Names
from ..core.text.quoting import clip, quote
from ..core.text.stopwords import topic_terms
from ..core.text.terms import stem, terms, words
from ..core.text.tokens import fit
from ..memory.graph import SQL
from .question import shorten

SEEDS = 8
SEARCH_TOKENS = 600
FAN = 16  # edges followed from a node, each way
MEMBER_FAN = 100  # a member's edges that are tried against the question
ONWARD = 3  # second steps that share no word with the message


class Link(NamedTuple):
    line: str
    memory_id: int | None  # the memory that states it


@dataclass(frozen=True)
class Neighbourhood:
    nodes: dict[int, Row]  # by id; members go by their current names
    edges: list[Row]  # strongest first

    def words(self, edge: Row) -> str:
        """What an edge says, less the names of members."""
        ends = (self.nodes[edge["source_id"]], self.nodes[edge["target_id"]])
        things = (node["name"] for node in ends if not node["person_id"])
        return " ".join([edge["relation"], edge["note"] or "", *things])


def expand(
    db: Db, seeds: Collection[int], names: Names, now: int, hops: int = 2, fan: int = FAN
) -> Neighbourhood:
    edges = SQL.walk.rows(db, seeds=list(seeds), hops=hops, fan=fan, now=now) if seeds else []
    ids = {*seeds, *(edge[end] for edge in edges for end in ("source_id", "target_id"))}
    nodes = {node["id"]: named(node, names) for node in SQL.nodes.rows(db, ids=ids)}
    return Neighbourhood(
        nodes, [edge for edge in edges if {edge["source_id"], edge["target_id"]} <= nodes.keys()]
    )


def named(node: Row, names: Names) -> Row:
    return node | {"name": names[node["person_id"]] if node["person_id"] else str(node["name"])}


def related(
    db: Db,
    env: Env,
    names: Names,
    *,
    text: str,
    people: Collection[int],
    tokens: int,
) -> list[Link]:
    """Links of the things that a text names. People lead only where the text points."""
    settings, text = env.settings.graph, shorten(text)
    tokens = min(tokens, settings.token_budget)
    asked = set(topic_terms(text)).difference(*(terms(names[person]) for person in people))
    if not (settings.enabled and tokens > 0 and asked):
        return []
    now, things = env.clock.now(), _things_in(db, text)
    theirs = expand(db, SQL.of_people.column(db, people=list(people)), names, now, 1, MEMBER_FAN)
    # A lone character of Chinese is in too many words to point anywhere.
    telling = {term for term in asked if len(term) > 1}
    pointed = [edge for edge in theirs.edges if telling.intersection(terms(theirs.words(edge)))]
    beyond = [
        edge[end]
        for edge in pointed
        for end in ("source_id", "target_id")
        if theirs.nodes[edge[end]]["person_id"] not in people
    ]
    seeds = list(dict.fromkeys([*things, *beyond]))[:SEEDS]
    found = expand(db, seeds, names, now)
    shared = {
        edge["id"]: len(telling.intersection(terms(found.words(edge)))) for edge in found.edges
    }
    ordered = sorted(found.edges, key=lambda edge: -edge["score"] * (1 + shared[edge["id"]]))
    near = [edge for edge in ordered if shared[edge["id"]] or not _ends(edge).isdisjoint(seeds)]
    # A thing leads on, as from a cat's owner to her town. A member would lead to all their affairs.
    reached = {node for edge in near for node in _ends(edge) if not found.nodes[node]["person_id"]}
    onward = [edge for edge in ordered if edge not in near and edge["source_id"] in reached]
    return _links(env, names, Neighbourhood(found.nodes, near + onward[:ONWARD]), things, tokens)


def _ends(edge: Row) -> set[int]:
    return {edge["source_id"], edge["target_id"]}


def search(db: Db, env: Env, names: Names, query: str, label: str = "", hops: int = 1) -> list[str]:
    """What the graph holds around the nodes that a query names, or is part of."""
    if not env.settings.graph.enabled:
        return []
    query, label = shorten(query), label.lower()
    ids = [*SQL.of_people.column(db, people=names.named_in(query)), *_things_in(db, query)]
    nodes = SQL.nodes.rows(db, ids=ids) + SQL.containing.rows(
        db, text=query, label=label, limit=SEEDS
    )
    seeds = list({node["id"]: 0 for node in nodes if label in ("", node["label"].lower())})[:SEEDS]
    found = expand(db, seeds, names, env.clock.now(), hops)
    tokens = max(env.settings.graph.token_budget, SEARCH_TOKENS)
    return [link.line for link in _links(env, names, found, seeds, tokens)]


def _things_in(db: Db, text: str) -> list[int]:
    """The nodes whose whole names are in a text, the longest name first."""
    found_words = words(text)
    # Longer beginnings tell apart the many names that may share a short one.
    starts = {
        run[at : at + n] for run, _ in found_words for at in range(len(run)) for n in (1, 2, 4)
    }
    starts.update(word[: max(len(stem(word)) - 1, 3)] for _, word in found_words if word)
    starts.update(f"{a} {b}" for (_, a), (_, b) in pairwise(found_words) if a and b)
    said = set(terms(text))
    found = [
        (-len(name), node)
        for node, name in SQL.starting_with.tuples(db, starts=starts)
        if said.issuperset(terms(name)) and topic_terms(name)
    ]
    return [node for _, node in sorted(found)[:SEEDS]]


def _links(
    env: Env, names: Names, found: Neighbourhood, described: list[int], tokens: int
) -> list[Link]:
    nodes = [found.nodes[node] for node in described if found.nodes[node]["text"]]
    links = [
        Link(f"[link] {quote(n['name'])}: {clip(quote(str(n['text'])), 200)}", None) for n in nodes
    ]
    said: dict[tuple[str, int | None], Link] = {}
    for edge in found.edges:
        source, target = found.nodes[edge["source_id"]], found.nodes[edge["target_id"]]
        body = edge["note"] or f"{source['name']} —{edge['relation']}→ {target['name']}"
        marks = ["link", env.clock.day(edge["said_at"])]
        others = {source["person_id"], target["person_id"]} - {None, edge["speaker_id"]}
        if edge["speaker_id"] and (others or not source["person_id"]):
            verb = "claimed" if others else "said"
            marks.append(f"{verb} by {names[edge['speaker_id']]}")
        line = f"[{', '.join(marks)}] {clip(quote(body), 200)}"
        said.setdefault((body, edge["speaker_id"]), Link(line, edge["memory_id"]))
    links += said.values()
    return links[: len(fit([link.line for link in links], tokens))]
