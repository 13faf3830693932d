"""What every view starts from: the chats, and the words for each code that the page shows."""

from ..admin import proactive, wording
from ..core.db.database import UNAVAILABLE
from ..core.db.queries import Row
from ..core.env import Env
from ..core.language import Refusal, Words
from ..core.visibility import OWNER
from ..people import profiles, vocabulary
from ..style import emotions
from .files import AREAS
from .imports import UPLOAD_BYTES
from .lists import SQL

WILLINGNESS = {
    "low": Words("低", "low"),
    "medium": Words("中", "medium"),
    "high": Words("高", "high"),
}
POOLS = {
    "memory": Words("记忆", "Memory"),
    "profiles": Words("画像", "Profiles"),
    "style": Words("表达和黑话", "Style"),
}
PRESETS = {
    "learning": Words("学习模式：不改动回复", "Learning: replies are left alone"),
    "full": Words("完整模式：守卫、合并连发、分段", "Full: guard, debounce and splitting"),
}
TEMPLATES = {
    "learn": Words("学习", "Learning"),
    "selection": Words("挑选表达", "Selection"),
    "check": Words("自动审核", "Automatic check"),
    "style": Words("注入回复", "In a reply"),
}


def labels() -> Row:
    def worded(chinese: dict[str, str]) -> dict[str, Words]:
        return {code: Words(zh, code.replace("_", " ")) for code, zh in chinese.items()}

    return {
        "kinds": wording.KIND,
        "states": wording.STATES,
        "work": wording.WORK,
        "sections": wording.SECTIONS,
        "misses": wording.MISSES,
        "chatKinds": wording.CHAT_KINDS,
        "styleKinds": wording.STYLE_KINDS,
        "reviews": wording.REVIEWS,
        "nodes": worded(wording.NODE_LABELS),
        "relations": worded(wording.RELATIONS),
        "personFields": worded({code: one.zh for code, one in profiles.PERSON.items()}),
        "groupFields": worded({code: one.zh for code, one in profiles.GROUP.items()}),
        "relationships": worded(vocabulary.RELATIONSHIPS),
        "traits": worded(vocabulary.TRAITS),
        "emotions": worded(emotions.CHINESE),
        "modes": proactive.MODES,
        "signals": proactive.SIGNALS,
        "reasons": proactive.REASONS,
        "willingness": WILLINGNESS,
        "pools": POOLS,
        "presets": PRESETS,
        "templates": TEMPLATES,
        "areas": AREAS,
    }


async def context(env: Env) -> Row:
    """It answers even if the file cannot be opened, with the reason as `trouble`."""
    chats: list[Row] = []
    trouble = None
    try:
        await env.db.flush()
        chats = await env.db.read(OWNER, SQL.chats.rows)
    except Refusal as refusal:
        trouble = refusal.words
    except UNAVAILABLE as error:
        trouble = unavailable(error)
    return {"chats": chats, "trouble": trouble, "uploadBytes": UPLOAD_BYTES}


def unavailable(error: Exception) -> Words:
    return Words(
        "数据库暂时打不开。请检查磁盘是否已满，以及有没有别的程序正开着它。",
        f"The database is unavailable ({error}). Is the disk full, or has another program locked it?",
    )
