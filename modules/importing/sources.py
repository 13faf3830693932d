"""Where other plugins keep their data, and which format a file has."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple, TextIO

from ..core.language import Refusal, Words
from . import files
from .databases import HOST_DATABASE, Tables, copied
from .formats import history, iris, plugins
from .reading import MISSHAPEN, Reading, Records

FILE_BYTES = 4 << 30
TEXT_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt")
_IRIS = "plugin_data/astrbot_plugin_iris_memory"
_IRIS_SETTINGS = ("config/astrbot_plugin_iris_memory_config.json", f"{_IRIS}/hidden_config.json")


class Plugin(NamedTuple):
    read: Callable[[Reading, Tables], Records]
    tables: str  # any of these marks a database as its own
    patterns: tuple[str, ...]  # under AstrBot's data folder, in the order of reading


PLUGINS = {
    "personaflow": Plugin(
        plugins.personaflow,
        "impression",
        ("plugin_data/astrbot_plugin_[Pp]ersona[Ff]low/OSNpermemory.db", "OSNpermemory.db"),
    ),
    "stardust": Plugin(plugins.stardust, "long_term", ("smart_memory/memory*.db",)),
    "style_learner": Plugin(
        plugins.style_learner,
        "expressions jargons",
        tuple(f"{top}/astrbot_plugin_style_learner/data.db" for top in ("plugin_data", "plugins")),
    ),
    "iris": Plugin(
        iris.database,
        "memories nodes expression_pattern embedding_metadata kg_nodes preferences",
        (
            f"{_IRIS}/**/chroma.sqlite3",
            f"{_IRIS}/faiss/memory_*/metadata.db",
            f"{_IRIS}/**/knowledge_graph.db",
            f"{_IRIS}/l3_graph/graph.db",
            f"{_IRIS}/learning/learning.db",
        ),
    ),
    "livingmemory": Plugin(
        plugins.living_memory,
        "documents messages",
        tuple(
            f"plugin_data/astrbot_plugin_livingmemory/{name}.db"
            for name in ("conversations", "livingmemory")
        ),
    ),
}
UNKNOWN = Words(
    "认不出这种格式。支持 Telegram 的 result.json、QQ 导出的 .txt、.csv、.jsonl，以及其他记忆插件的数据库和导出文件",
    "this format is unknown. Amber reads Telegram's result.json, QQ's .txt export, .csv, .jsonl, "
    "and other memory plugins' databases and exports",
)


def files_of(data: Path, plugin: str) -> list[Path]:
    """No file is opened, but for PersonaFlow's settings, which may name its database."""
    found = [path for pattern in PLUGINS[plugin].patterns for path in sorted(data.glob(pattern))]
    if plugin == "iris" and found:
        found = [data / HOST_DATABASE, *found, *(data / path for path in _IRIS_SETTINGS)]
    if plugin == "personaflow":
        for config in data.glob("config/*[Pp]ersona[Ff]low*_config.json"):
            with suppress(OSError, Refusal, *MISSHAPEN), config.open(encoding="utf-8-sig") as file:
                _, chosen = next(files.JsonFile(file).sequence())
                found.insert(0, data.parent / chosen["database_path"])
    return existing(dict.fromkeys(found))


def existing(paths: Iterable[Path]) -> list[Path]:
    # Path.is_file raises on a name that is too long, or a folder that is closed to us.
    return list(filter(os.path.isfile, paths))


@contextmanager
def opened(reading: Reading, path: Path) -> Iterator[tuple[str, Records]]:
    """A file's format, and its records."""
    if path.stat().st_size > FILE_BYTES:
        raise Refusal(
            f"文件超过了 {FILE_BYTES >> 30} GB，请分段导出",
            f"the file is larger than {FILE_BYTES >> 30} GB; export it in parts",
        )
    if path.suffix.lower() in TEXT_SUFFIXES:
        with _text(path, reading.options.encoding) as file, TemporaryFile() as spool:
            if path.suffix.lower() == ".json":
                yield _document(reading, path, files.JsonFile(file).document(spool))
            else:
                yield _lines(reading, path, file)
        return
    if path.suffix.lower() not in (".db", ".sqlite", ".sqlite3"):
        raise Refusal(*UNKNOWN)
    with copied(path) as tables:
        if "chat" in tables.names and "entry" in tables.names:
            raise Refusal(
                "这是琥珀自己的数据库。请把它当作备份来恢复，或者先导出再导入",
                "this is Amber's own database; restore it as a backup, or import an export of it",
            )
        for name, plugin in PLUGINS.items():
            if tables.names.intersection(plugin.tables.split()):
                yield name, plugin.read(reading, tables)
                return
    raise Refusal(*UNKNOWN)


@contextmanager
def _text(path: Path, encoding: str) -> Iterator[TextIO]:
    try:
        file = path.open(encoding=encoding)
    except LookupError:
        raise Refusal(f"没有 {encoding} 这种编码", f"there is no encoding {encoding}") from None
    try:
        with file:
            yield file
    except UnicodeError as error:
        name = encoding.removesuffix("-sig")
        raise Refusal(
            f"不是 {name} 编码的文本。请另存为 UTF-8，或者加上 --encoding gb18030、--encoding utf-16 之类的选项",
            f"this is not {name} text; save it as UTF-8, or add --encoding gb18030, --encoding utf-16 or the like",
        ) from error


def _document(reading: Reading, path: Path, document: object) -> tuple[str, Records]:
    match document:
        case files.Spooled():
            return "history", history.plain(reading, document)
        case {"format": "livingmemory", "memories": files.Spooled() as memories}:
            return "livingmemory", plugins.living_memory_export(reading, memories)
        case {"chats": {"list": list()}} | {"type": str(), "messages": files.Spooled()}:
            return "telegram", history.telegram(reading, document)  # type: ignore[arg-type]
        case {"messages": files.Spooled() as messages}:
            return "history", history.plain(reading, messages)
        case dict() if iris.is_export(document):
            return "iris", iris.export(reading, document)
        case dict() if any(map(path.match, _IRIS_SETTINGS)):
            iris.settings(reading, document)
            return "iris", iter(())
    raise Refusal(*UNKNOWN)


def _lines(reading: Reading, path: Path, file: TextIO) -> tuple[str, Records]:
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return "history", history.plain(reading, files.JsonFile(file).sequence())
    top = list(islice(files.lines(file), files.HEADER_WITHIN))
    file.seek(0)
    if path.suffix.lower() == ".txt" and history.is_qq(top):
        return "qq", history.qq(reading, files.lines(file))
    if any("original_id" in line and "session_id" in line for line in top):
        rows = files.table(file, lambda cells: "original_id" in cells and "content" in cells)
        return "livingmemory", plugins.living_memory_export(reading, rows)
    return "history", history.plain(reading, files.table(file, history.is_header))
