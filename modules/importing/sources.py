"""Where other plugins keep their data, and where a file may lie."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..core.language import Refusal
from .reading import MISSHAPEN

TEXT_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt")
_IRIS = "plugin_data/astrbot_plugin_iris_memory"
_LIVING = "plugin_data/astrbot_plugin_livingmemory"
# Each plugin's files under AstrBot's data folder, in the order of reading.
PLUGINS = {
    "personaflow": (
        "plugin_data/astrbot_plugin_[Pp]ersona[Ff]low/OSNpermemory.db",
        "OSNpermemory.db",
    ),
    "stardust": ("plugin_data/astrbot_plugin_stardust_diary/smart_memory/memory*.db",),
    "style_learner": (
        "plugin_data/astrbot_plugin_style_learner/data.db",
        "plugins/astrbot_plugin_style_learner/data.db",
    ),
    "iris": (
        f"{_IRIS}/**/chroma.sqlite3",
        f"{_IRIS}/faiss/memory_*/metadata.db",
        f"{_IRIS}/**/knowledge_graph.db",
        f"{_IRIS}/l3_graph/graph.db",
        f"{_IRIS}/learning/learning.db",
        f"{_IRIS}/hidden_config.json",
    ),
    "livingmemory": (f"{_LIVING}/conversations.db", f"{_LIVING}/livingmemory.db"),
}


def data_folder(own_file: Path) -> Path:
    return own_file.absolute().parent.parent.parent


def locate(own_file: Path, source: str) -> list[Path]:
    """A source's files. A relative path starts at Amber's folder or else at AstrBot's data."""
    home, data = own_file.parent, data_folder(own_file)
    if source.lower() in PLUGINS:
        if paths := files_of(data, source.lower()):
            return paths
        raise Refusal(
            f"在这个 AstrBot 里找不到 {source} 插件的数据。/记忆 导入 会列出能导入的。",
            f"This AstrBot has no data of the plugin {source}. /mem import lists what there is.",
        )
    # QQChatExporter and Telegram export whole folders.
    places = (
        top / source / name for top in (home, data) for name in ("", "manifest.json", "result.json")
    )
    if not (paths := existing(places)[:1]):
        raise Refusal(
            f"找不到 {source}。文件请放在 {home} 里，或者写出完整路径。",
            f"{source} was not found. Put the file in {home}, or give its full path.",
        )
    return paths


def files_of(data: Path, plugin: str) -> list[Path]:
    """No file is opened, but for PersonaFlow's settings, which may name its database."""
    found = [path for pattern in PLUGINS[plugin] for path in sorted(data.glob(pattern))]
    if plugin == "stardust" and not found:  # an upgrade leaves this older folder behind
        found = sorted(data.glob("smart_memory/memory*.db"))
    if plugin == "iris" and found:
        found = [
            data / "data_v4.db",
            data / "config/astrbot_plugin_iris_memory_config.json",
            *found,
        ]
    if plugin == "personaflow":
        for config in data.glob("config/*[Pp]ersona[Ff]low*_config.json"):
            with suppress(OSError, *MISSHAPEN):
                found.insert(0, data.parent / json.loads(config.read_bytes())["database_path"])
    return existing(dict.fromkeys(found))


def existing(paths: Iterable[Path]) -> list[Path]:
    # Path.is_file raises on a name that is too long, or a folder that is closed to us.
    return list(filter(os.path.isfile, paths))
