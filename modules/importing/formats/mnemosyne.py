"""The export from Mnemosyne's panel, as JSON or CSV."""

import re
from contextlib import suppress

from ..reading import MISSHAPEN, Item, Items, Reading, Records
from ..records import Memory, place_of_session
from ..values import decoded, items, stored_time, text

HEADINGS = {
    "会话ID": "session_id",
    "内容": "content",
    "创建时间": "create_time",
    "人格ID": "persona_id",
}
_NOTES = re.compile(r"(?s)<MNEMO_META>(.*?)(?:</MNEMO_META>|\Z)")


def read(reading: Reading, rows: Items) -> Records:
    return reading.each(rows, _memory)


def _memory(item: Item) -> Records:
    row = {HEADINGS.get(name, name): value for name, value in item.items()}
    content, speakers, entities = text(row["content"]), [], []
    with suppress(*MISSHAPEN):  # notes that were cut short cost only themselves
        notes = decoded(_NOTES.findall(content)[-1])
        speakers, entities = items(notes.get("participants")), items(notes.get("entities"))
    yield Memory(
        place_of_session(text(row.get("session_id"))),
        stored_time(row.get("create_time")),
        who=None,
        text=_NOTES.sub("", content).strip(),
        persona=text(row.get("persona_id")).replace("default_persona", ""),
        kind="summary",
        keywords=" ".join(entities),
        speakers=tuple(speakers),
    )
