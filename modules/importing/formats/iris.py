"""Iris v3 and v2: their databases, their part of AstrBot's key-value store, and v3's exports."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from ...core.settings import all_options
from ..databases import Tables
from ..reading import Item, Items, Reading, Records
from ..records import (
    UNPLACED,
    Edge,
    Impression,
    Memory,
    Name,
    Node,
    Phrase,
    Place,
    Profile,
    Switch,
    Who,
    place_of,
    place_of_session,
)
from ..values import decoded, fraction, identifier, items, stored_time, text

FIELDS = (
    "occupation", "language_style", "communication_style", "emotional_baseline", "personality_tags",
    "interests", "taboo_topics", "important_events", "important_dates", "atmosphere_tags",
    "long_term_tags", "blacklist_topics",
)  # fmt: skip
V2_REPLY_STYLES = {"brief": "简洁", "detailed": "详细"}
REVIEWS = {"approved": "approved", "disabled": "rejected"}


def database(reading: Reading, tables: Tables) -> Records:
    """Any of its files. Memories must be read before the graphs that refer to them."""
    originals = {memory.text: memory.place for memory in reading.memories.values()}
    memory = partial(_memory, reading, originals)
    for table in ("embedding_metadata", "memories", "memories_archive"):
        yield from reading.each(tables[table], memory)
    yield from _graph(reading, tables["nodes"], tables["edges"])
    yield from _graph(reading, tables["kg_nodes"], tables["kg_edges"])
    yield from _learning(reading, tables["expression_pattern"], tables["jargon"])
    stored: Item = {}
    yield from reading.each(tables["preferences"], partial(_preference, reading, stored))
    yield from reading.each([(1, stored)], _switches)


def is_export(export: Item) -> bool:
    parts = {"entries", "nodes", "users", "groups", "l2_memory", "l3_kg", "profiles"}
    return "export_time" in export and not parts.isdisjoint(export)


def export(reading: Reading, whole: Item) -> Records:
    """A full backup has a section for what each of the other exports has at its top."""
    memories, graph, profiles, learning = (
        whole.get(section) or whole for section in ("l2_memory", "l3_kg", "profiles", "learning")
    )
    tables = learning.get("tables") or {}
    yield from reading.each(memories.get("entries") or (), partial(_memory, reading, {}))
    yield from _graph(reading, graph.get("nodes") or (), graph.get("edges") or ())
    yield from reading.each(profiles.get("groups") or (), _group_profile)
    yield from reading.each(profiles.get("users") or (), _user_profile)
    yield from _learning(reading, tables.get("expression_pattern", ()), tables.get("jargon", ()))


def settings(reading: Reading, theirs: Item) -> None:
    """Amber's settings for speaking unprompted keep Iris's names.

    Its default_n triggers a decision, where Amber's earns one, so the numbers do not compare.
    """
    for name, value in theirs.items():
        path = f"proactive.{name}"
        if path in all_options() and name not in ("enabled", "provider", "default_n"):
            reading.settings[path] = value
    sections = [theirs, *(value for value in theirs.values() if isinstance(value, dict))]
    if any(section.get("enable_persona_isolation") is True for section in sections):
        reading.settings["sharing.isolate_personas"] = True


def _group(value: object) -> str:
    return "" if (found := identifier(value)) == "default" else found


def _memory(reading: Reading, originals: dict[str, Place], row: Item) -> Records:
    about = (decoded(row.get("metadata")) or {}) | {k: v for k, v in row.items() if v}
    content = text(about.get("content") or about["chroma:document"])
    user, group = identifier(about.get("user_id")), _group(about.get("group_id"))
    place = place_of("" if about.get("scope") in ("user_private", "group_private") else group, user)
    if about.get("migrated_from"):  # v2's own record still says whether it was private
        place = originals.get(content, place)
    who = Who(user, text(about.get("user_name") or about.get("sender_name")))
    kinds = {"dream_pattern": "pattern", "summary": "summary"}
    memory = reading.memories[text(about.get("memory_id") or about["id"])] = Memory(
        place,
        stored_time(about.get("timestamp") or about.get("created_time")),
        who if user and not about.get("subjectless") else None,
        content,
        text(about.get("persona_id")),
        kinds.get(about.get("source", ""), "fact"),
        " ".join(items(about.get("tags"))),
        fraction(about.get("confidence")),
        stored_time(about.get("expires_at")) or None,
        "archived_at" in about,
        () if user else tuple(items(about.get("active_users"))),
    )
    yield memory


def _graph(reading: Reading, node_rows: Items, edge_rows: Items) -> Records:
    """Iris merges nodes across chats. A description is kept only where it came from one chat."""
    nodes: dict[object, Node] = {}

    def node(row: Item) -> Records:
        more = decoded(row.get("properties")) or {}
        sources = items(more.get("source_memory_ids")) + items(row.get("source_memory_id"))
        places = {reading.memories[key].place for key in sources if key in reading.memories}
        places |= {place_of(_group(group)) for group in items(more.get("group_ids"))}
        if group := _group(row.get("group_id")):
            places.add(place_of(group))
        label, name = text(row.get("label") or row["node_type"]), text(row["name"])
        member = identifier(more.get("user_id"))
        found = nodes[row["id"]] = Node(
            (places.pop() if len(places) == 1 else UNPLACED)
            if places
            else place_of("", identifier(row.get("user_id")) or member),
            stored_time(row.get("created_time")),
            Who(member) if member and label == "Person" else None,
            text(row.get("display_name")) or name,
            label,
            text(row.get("content")),
            text(row.get("persona_id")),
            fraction(row.get("confidence")),
        )
        if found.text:
            yield found

    def edge(row: Item) -> Records:
        source, target = nodes[row["source_id"]], nodes[row["target_id"]]
        memory = reading.memories.get(text(row.get("source_memory_id") or row.get("memory_id")))
        user = identifier(row.get("user_id"))
        if memory:
            place = memory.place
        elif "group_id" in row:
            place = place_of(_group(row["group_id"]), user)
        else:
            place = source.place if source.place == target.place else UNPLACED
        at = stored_time(row.get("created_time")) or source.at
        ends = (end._replace(place=place, text="") for end in (source, target))
        relation, weight = text(row["relation_type"]), fraction(row.get("confidence"))
        yield Edge(
            place, at, Who(user) if user else None, next(ends), next(ends), relation, weight, memory
        )

    yield from reading.each(node_rows, node)
    yield from reading.each(edge_rows, edge)


def _learning(reading: Reading, expressions: Items, terms: Items) -> Records:
    def phrase(row: Item) -> Records:
        is_term = "term" in row
        first = text(row["term" if is_term else "expression"])
        for spelling in [first, *items(decoded(row.get("aliases_json")))]:
            yield Phrase(
                place_of(_group(row.get("group_id"))),
                stored_time(row.get("created_at")),
                is_term,
                spelling,
                text(row.get("meaning" if is_term else "scene")),
                int(row.get("evidence_count") or row.get("hit_count") or 1),
                REVIEWS.get(row.get("status", ""), "pending"),
            )

    yield from reading.each(expressions, phrase)
    yield from reading.each(terms, phrase)


def _preference(reading: Reading, others: Item, row: Item) -> Records:
    value = decoded(row["value"])["val"]
    value = decoded(value) if str(value)[:1] in "[{" else value
    match row["key"].split(":", 3) if value else []:
        case ["user_profile", persona, group, user]:
            key = {"persona_id": persona, "_group_id": group, "user_id": user}
            yield from _user_profile(value | key)
        case ["group_profile", persona, group]:
            yield from _group_profile(value | {"persona_id": persona, "group_id": group})
        case ["user_personas"]:
            for user, old in value.items():
                yield from _v2_profile(user, old)
        case ["iris_reply", "config_overrides"]:
            settings(reading, value)
        case ["iris_reply", "group_umo"]:
            for place in map(place_of_session, value.values()):
                reading.platforms[place.kind, place.id] = place.platform
        case _:
            others[row["key"]] = value


def _switches(stored: Item) -> Records:
    enabled = items(stored.get("iris_reply:whitelist"))
    old = stored.get("proactive_reply_whitelist") or {}
    # Once v3 has taken the list over, a group that it no longer has was switched off.
    if old.get("group_whitelist_mode", True) and not stored.get("legacy:migration_done"):
        enabled += items(old.get("group_whitelist"))
    for group in dict.fromkeys(enabled + [key[6:] for key in stored if key.startswith("state:")]):
        willingness = (stored.get(f"state:{group}") or {}).get("willingness")
        level = willingness if willingness in ("low", "high") else "medium"
        if group in enabled or level != "medium":
            yield Switch(place_of(identifier(group)), 0, group in enabled, level)


def _v2_profile(user: str, old: Item) -> Records:
    interests = old.get("interests")
    if isinstance(interests, dict):
        interests = sorted(interests, key=interests.__getitem__, reverse=True)
    renamed = {
        "user_id": user,
        "user_name": old.get("display_name"),
        "interests": interests,
        "communication_style": V2_REPLY_STYLES.get(old.get("preferred_reply_style", "")),
        "emotional_baseline": old.get("emotional_baseline"),
        "taboo_topics": old.get("topic_blacklist"),
        "persona_id": "default",
    }
    return _user_profile(renamed)


def _user_profile(row: Item) -> Records:
    """One that Iris shared between chats may hold private talk, so it goes to the private chat."""
    who = Who(identifier(row["user_id"]), text(row.get("user_name")))
    place = place_of(_group(row.get("_group_id")), who.id)
    for past in items(row.get("historical_names")):
        yield Name(place, 0, Who(who.id, past))
    yield Name(place, 1, who)  # later than those, and earlier than any message
    yield from _fields(place, Who(who.id), row)
    relationship, favour = text(row.get("bot_relationship")), row.get("favorability")
    if relationship or favour:
        value = max(0, min(100, round(float(favour)))) if favour else None
        persona = text(row.get("persona_id"))
        yield Impression(place, 0, Who(who.id), relationship, favour=value, persona=persona)


def _group_profile(row: Item) -> Records:
    place = place_of(_group(row["group_id"]))
    if place.kind == "group":
        yield Name(place, 0, None, text(row.get("group_name")))
    yield from _fields(place, None, row)


def _fields(place: Place, who: Who | None, row: Item) -> Records:
    values = (row.get("custom_fields") or {}) | {f: row[f] for f in FIELDS if row.get(f)}
    for field, value in values.items():
        meta = (row.get("field_meta") or {}).get(field) or {}
        listed: Iterable[Any] = value if isinstance(value, list) else [value]
        spelled = [
            f"{one.get('date') or ''} {one.get('description') or ''}"
            if isinstance(one, dict)
            else one
            for one in listed
        ]
        at, confidence = stored_time(meta.get("last_updated")), fraction(meta.get("confidence"))
        persona = text(row.get("persona_id"))
        yield Profile(place, at, who, text(field), items(spelled), persona, confidence)
