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
KINDS = {"dream_pattern": "pattern", "summary": "summary"}
MUTE = {"start_hour": 1, "start_minute": 0, "end_hour": 7, "end_minute": 0}  # its defaults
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


def settings(reading: Reading, theirs: Item) -> Records:
    """From its panel, hidden_config.json or its overrides. Amber's settings keep its names.

    Its default_n triggers a decision, where Amber's earns one, so the numbers do not compare.
    """
    given = {name.removeprefix("reply_"): value for name, value in theirs.items()}
    sections = [theirs, *(value for value in theirs.values() if isinstance(value, dict))]
    if isinstance(panel := theirs.get("proactive"), dict):
        given |= panel | {"provider": panel.get("provider_id")}
    mute = {part: given[f"mute_{part}"] for part in MUTE if f"mute_{part}" in given}
    if mute := given["mute_period"] if isinstance(given.get("mute_period"), dict) else mute:
        period = "{start_hour:0>2}:{start_minute:0>2}-{end_hour:0>2}:{end_minute:0>2}"
        given["mute_period"] = period.format_map(MUTE | mute)
    for name, value in given.items():
        if f"proactive.{name}" in all_options() and name != "default_n":
            reading.settings[f"proactive.{name}"] = value
    if any(section.get("enable_persona_isolation") is True for section in sections):
        reading.settings["sharing.isolate_personas"] = True
    return iter(())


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
    memory = reading.memories[text(about.get("memory_id") or about["id"])] = Memory(
        place,
        stored_time(about.get("timestamp") or about.get("created_time")),
        who=who if user and not about.get("subjectless") else None,
        text=content,
        persona=text(about.get("persona_id")),
        kind=KINDS.get(about.get("source", ""), "fact"),
        keywords=" ".join(items(about.get("tags"))),
        confidence=fraction(about.get("confidence")),
        expires_at=stored_time(about.get("expires_at")) or None,
        archived="archived_at" in about,
        speakers=(user,) if user else tuple(items(about.get("active_users"))),
    )
    yield memory


def _graph(reading: Reading, node_rows: Items, edge_rows: Items) -> Records:
    """Every chat, private ones too, appends to a node's description and leaves no trace of it.

    So descriptions are for admins only, and a link goes where its source memory was said.
    """
    nodes: dict[object, Node] = {}

    def places_of(keys: list[str]) -> set[Place]:
        return {reading.memories[key].place for key in keys if key in reading.memories}

    def node(row: Item) -> Records:
        more = decoded(row.get("properties")) or {}
        sources = items(more.get("source_memory_ids")) + items(row.get("source_memory_id"))
        groups = filter(None, map(_group, [row.get("group_id"), *items(more.get("group_ids"))]))
        label, name = text(row.get("label") or row["node_type"]), text(row["name"])
        member = identifier(more.get("user_id")) or (name if name.isdecimal() else "")
        who = Who(member) if member and label == "Person" else None
        if who and name == who.id and (aliases := items(more.get("aliases"))):
            who = Who(member, name := aliases[0])
        found = nodes[row["id"]] = Node(
            _only(places_of(sources) | set(map(place_of, groups))),
            stored_time(row.get("created_time")),
            who=who,
            name=text(row.get("display_name")) or name,
            label=label,
            persona=text(row.get("persona_id")),
            confidence=fraction(row.get("confidence")),
        )
        if description := text(row.get("content")):
            yield found._replace(place=UNPLACED, text=description)

    def edge(row: Item) -> Records:
        source, target = nodes[row["source_id"]], nodes[row["target_id"]]
        keys = items(text(row.get("source_memory_id") or row.get("memory_id")))
        memory = next(filter(None, map(reading.memories.get, keys)), None)
        user = identifier(row.get("user_id"))
        if memory:
            place = _only(places_of(keys))
        elif "group_id" in row:  # v2 records it
            place = place_of(_group(row["group_id"]), user)
        elif keys and not reading.memories:  # the graph has come without its memories
            place = _only({source.place, target.place})
        else:  # a tool saved it, in any chat
            place = UNPLACED
        yield Edge(
            place,
            stored_time(row.get("created_time")) or source.at,
            who=Who(user) if user else None,
            source=source._replace(place=place),
            target=target._replace(place=place),
            relation=text(row["relation_type"]),
            weight=fraction(row.get("confidence")),
            memory=memory,
        )

    yield from reading.each(node_rows, node)
    yield from reading.each(edge_rows, edge)


def _only(places: set[Place]) -> Place:
    return places.pop() if len(places) == 1 else UNPLACED


def _learning(reading: Reading, expressions: Items, terms: Items) -> Records:
    def phrase(row: Item) -> Records:
        is_term = "term" in row
        first = text(row["term" if is_term else "expression"])
        for spelling in [first, *items(decoded(row.get("aliases_json")))]:
            yield Phrase(
                place_of(_group(row.get("group_id"))),
                stored_time(row.get("created_at")),
                is_term=is_term,
                text=spelling,
                about=text(row.get("meaning" if is_term else "scene")),
                uses=int(row.get("evidence_count") or row.get("hit_count") or 1),
                review=REVIEWS.get(row.get("status", ""), "pending"),
            )

    yield from reading.each(expressions, phrase)
    yield from reading.each(terms, phrase)


def _preference(reading: Reading, others: Item, row: Item) -> Records:
    value = decoded(row["value"])["val"]
    value = decoded(value) if str(value)[:1] in "[{" else value
    match row["key"].split(":", 2) if value else []:
        case ["user_profile", persona, group_and_user]:
            private = "private:" if group_and_user.startswith("private:") else ""
            group, _, user = group_and_user.removeprefix(private).partition(":")
            group = private + group
            key = {"persona_id": persona, "_group_id": group, "user_id": user}
            yield from _user_profile(value | key)
        case ["group_profile", persona, group]:
            yield from _group_profile(value | {"persona_id": persona, "group_id": group})
        case ["user_personas"]:
            for user, old in value.items():
                yield from _v2_profile(user, old)
        case ["iris_reply", "config_overrides"]:
            yield from settings(reading, value)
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
    with_state = [key.removeprefix("state:") for key in stored if key.startswith("state:")]
    for group in dict.fromkeys(enabled + with_state):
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
