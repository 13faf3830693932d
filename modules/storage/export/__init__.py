"""Amber's own export: JSON Lines of a header, one line for each row, and an end mark.

Every table is in one of the three lists here. Columns and references are read from the schema.
"""

FORMAT, VERSION = "amber", 1

# Parents come first. A table with an `id` lists the columns that tell an import that it has a row
# already; the others go by their keys.
EXPORTED: dict[str, tuple[str, ...]] = {
    "chat": ("platform", "kind", "external_id"),
    "person": ("platform", "external_id"),
    "member": (),
    "past_name": (),
    "alias": ("chat_id", "person_id", "name"),
    "retraction": (),
    "tombstone": (),
    "withholding": ("reason", "asked_at"),
    "message": ("chat_id", "sent_at", "person_id", "external_id", "text"),
    "withheld": (),
    "memory": ("chat_id", "said_at", "persona", "subject_id", "text"),
    "premise": (),
    "node": ("chat_id", "persona", "label", "name", "person_id"),
    "edge": ("source_id", "target_id", "relation", "speaker_id", "memory_id"),
    "profile": ("chat_id", "person_id", "persona", "field", "value", "said_at"),
    "impression": ("chat_id", "person_id", "persona"),
    "favour": (),
    "expression": ("chat_id", "persona", "situation", "style"),
    "jargon": ("chat_id", "persona", "term"),
    "style_veto": (),
    "style_progress": (),
    "proactive": (),
    "decision": ("chat_id", "decided_at", "mode"),
    "asked_plan": (),
    "digest": (),
    "daily_report": (),
    "evidence": (),
    "mention": (),
    "chat_spending": (),
    "spending": (),
}
# Work in hand, which means nothing to another file. An image's caption is in its message's text.
LOCAL = {
    "job",
    "fault",
    "last_recall",
    "erasure",
    "candidate",
    "watch",
    "import_run",
    "image",
    "alert",
    "stale_turn",
    "roll",
}
# Rebuilt from the rest.
DERIVED = {
    "dirty",
    "entry",
    "entry_terms",
    "memory_terms",
    "former_text",
    "vector_space",
    "vector",
    "vector_signs",
}
