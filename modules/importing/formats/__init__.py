"""Other programs' formats, each known by what a file holds."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO

from ...core.language import Refusal, Words
from .. import files
from ..databases import Tables, copied
from ..files import Spooled
from ..reading import Item, Items, Reading, Records
from . import (
    astrbot,
    chatlab,
    discord,
    iris,
    livingmemory,
    mnemosyne,
    plugins,
    qq_exporter,
    qq_text,
    sillytavern,
    table,
    telegram,
    weflow,
)

type Found = tuple[str, Records]  # a format's name, and the file's records

FILE_BYTES = 4 << 30
TITLES = {
    "amber": "Amber",
    "astrbot": "AstrBot",
    "chatlab": "ChatLab",
    "discord": "DiscordChatExporter",
    "history": "CSV / JSON",
    "iris": "Iris",
    "livingmemory": "LivingMemory",
    "mnemosyne": "Mnemosyne",
    "personaflow": "PersonaFlow",
    "qq": "QQ",
    "qq_exporter": "QQChatExporter",
    "qq_text": "QQ",
    "sillytavern": "SillyTavern",
    "stardust": "Stardust Diary",
    "style_learner": "Style Learner",
    "telegram": "Telegram",
    "weflow": "WeFlow",
}
# Each format of database, the tables of which any one marks it, and its reader.
_DATABASES: list[tuple[str, str, Callable[[Reading, Tables], Records]]] = [
    ("astrbot", "conversations", lambda reading, db: astrbot.read(reading, db["conversations"])),
    ("personaflow", "impression", plugins.personaflow),
    ("stardust", "long_term", plugins.stardust),
    ("style_learner", "expressions jargons", plugins.style_learner),
    (
        "iris",
        "memories nodes expression_pattern jargon embedding_metadata kg_nodes preferences",
        iris.database,
    ),
    ("livingmemory", "documents messages", livingmemory.database),
]
_IRIS_EXPORT = {
    "entries",
    "nodes",
    "users",
    "groups",
    "tables",
    "l2_memory",
    "l3_kg",
    "profiles",
    "learning",
}
_IRIS_SETTING = re.compile(
    r"reply_[a-z_]+(?<!_to)|proactive(?:_\w+)?|l2_memory|isolation(?:_config)?"
)
_JSON = re.compile(r"""\s*(?:#.*\n\s*)*(?:\{\s*["}]|\[\s*[\[\]{"])""")
_DATABASE_NAME = re.compile(r"(?i)\.(?:db|sqlite)")
UNKNOWN = Words(
    "认不出这种格式。支持 QQ、微信、Telegram、Discord 等的聊天导出（JSON 或文本），CSV 表格，"
    "以及其他记忆插件的数据。Excel 文件请先另存为 CSV",
    "this format is unknown. Amber reads chat exports in JSON or text, CSV tables, and other memory "
    "plugins' data. Save a workbook as CSV first",
)


def is_database(path: Path) -> bool:
    """One that is named as a database may be in use, and must not be opened here."""
    return bool(_DATABASE_NAME.match(path.suffix)) or _begins_with(path, b"SQLite format 3\0")


def _begins_with(path: Path, *marks: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(max(map(len, marks))).startswith(marks)


@contextmanager
def opened(reading: Reading, path: Path, plugin: str = "") -> Iterator[Found]:
    """`plugin` names the one in whose folders the file was found."""
    if path.stat().st_size > FILE_BYTES:
        raise Refusal(
            f"文件超过了 {FILE_BYTES >> 30} GB，请分段导出",
            f"the file is larger than {FILE_BYTES >> 30} GB; export it in parts",
        )
    if is_database(path):
        with copied(path, only_preferences=bool(plugin) and path.name == "data_v4.db") as tables:
            yield _database(reading, tables)
        return
    if _begins_with(path, b"PK", b"\xd0\xcf\x11\xe0"):  # archives and workbooks
        raise Refusal(*UNKNOWN)
    with files.text_of(path, reading.options.encoding) as file, TemporaryFile() as spool:
        is_json = _JSON.match(file.read(files.ITEM_CHARACTERS // 100))
        files.rewind(file)
        if not is_json:
            yield _text(reading, file)
            return
        source = files.JsonFile(file)
        document = source.document(spool)
        if plugin == "iris":
            yield plugin, iris.settings(reading, document)
        elif not source.has_more() and (found := _document(reading, path, document)):
            yield found
        else:
            files.rewind(file)
            yield _rows(reading, path, files.JsonFile(file).sequence())


def _database(reading: Reading, tables: Tables) -> Found:
    if {"chat", "entry"} <= tables.names:
        raise Refusal(
            "这是琥珀自己的数据库。请把它当作备份来恢复，或者先导出再导入",
            "this is Amber's own database; restore it as a backup, or import an export of it",
        )
    for name, marks, read in _DATABASES:
        if tables.names.intersection(marks.split()):
            return name, read(reading, tables)
    raise Refusal(*UNKNOWN)


def _document(reading: Reading, path: Path, document: Any) -> Found | None:
    match document:
        case Spooled():
            return _rows(reading, path, document)
        case {"chatInfo": dict(), "chunked": {"chunks": Spooled() as chunks}}:
            return "qq_exporter", qq_exporter.read(
                reading, document, _chunks(reading, path, chunks)
            )
        case {"chatInfo": dict(), "messages": Spooled() as messages}:
            return "qq_exporter", qq_exporter.read(reading, document, messages)
        case {"guild": dict(), "channel": dict(), "messages": Spooled()}:
            return "discord", discord.read(reading, document)
        case {"session": {"wxid": _}, "messages": Spooled()}:
            return "weflow", weflow.read(reading, document)
        case {"chatlab": _, "meta": dict(), "messages": Spooled()}:
            return "chatlab", chatlab.read(reading, document)
        case {"format": "livingmemory", "memories": Spooled() as memories}:
            return "livingmemory", livingmemory.export(reading, memories)
        case {"export_time": _, "memories": Spooled() as memories}:
            return "mnemosyne", mnemosyne.read(reading, memories)
        case {"chats": {"list": list()}} | {"type": str(), "messages": Spooled()} if (
            telegram.is_export(document)
        ):
            return "telegram", telegram.read(reading, document)
        case {"messages": Spooled() as messages}:
            head = {key: value for key, value in document.items() if isinstance(value, str | int)}
            return "history", table.read(reading, messages, head)
        case {"export_time": _} if not _IRIS_EXPORT.isdisjoint(document):
            return "iris", iris.export(reading, document)
        case dict() if any(map(_IRIS_SETTING.fullmatch, document)) and not table.is_header(
            [*document]
        ):
            return "iris", iris.settings(reading, document)
    return None


def _rows(reading: Reading, path: Path, rows: Items) -> Found:
    """JSON Lines or an array, by its first item."""
    rows = iter(rows)
    if not (first := next(rows, None)):
        return "history", iter(())
    rows = chain([first], rows)
    match first[1]:
        case {"_type": "header", "meta": dict()}:
            return "chatlab", chatlab.read_lines(reading, rows)
        case (
            {"chat_metadata": _}
            | {"user_name": _, "character_name": _, "create_date": _}
            | {"mes": _, "is_user": _}
        ):
            return "sillytavern", sillytavern.read(reading, rows)
        case {"cid": _, "user_id": str(), "content": _}:
            return "astrbot", astrbot.read(reading, rows)
        case {"sender": dict(), "content": dict()}:
            return "qq_exporter", qq_exporter.read(reading, _private_manifest(path), rows)
        case dict(keys) if table.is_header([*keys]):
            return "history", table.read(reading, rows)
    raise Refusal(*UNKNOWN)


def _text(reading: Reading, file: TextIO) -> Found:
    top = list(islice(files.lines(file), files.HEADER_WITHIN))
    files.rewind(file)
    if "".join(top).lstrip().startswith(qq_exporter.TEXT_MARK):
        return "qq_exporter", qq_exporter.read_text(reading, top, files.lines(file))
    if rows := files.named_table(file, top, ["original_id", "content"], livingmemory.COLUMNS):
        return "livingmemory", livingmemory.export(reading, rows)
    if rows := files.named_table(file, top, ["记忆ID", "内容"], list(mnemosyne.HEADINGS)):
        return "mnemosyne", mnemosyne.read(reading, rows)
    header = files.find_header(top, table.is_header)
    if qq_text.is_qq(top[: header[0]] if header else top):
        return "qq_text", qq_text.read(reading, top, files.lines(file))
    return "history", table.read(reading, files.table(file, table.is_header))


def _chunks(reading: Reading, manifest: Path, chunks: Items) -> Items:
    """The messages of QQChatExporter's folder."""
    folder = manifest.parent.resolve()
    for _, chunk in chunks:
        name = chunk["relativePath"].replace("\\", "/")
        path = (folder / name).resolve()
        if not (path.is_relative_to(folder) and path.is_file()) or is_database(path):
            raise Refusal(
                f"文件夹里缺少 {name}，请把整个导出文件夹放到服务器上",
                f"its folder lacks {name}; put the whole exported folder on the server",
            )
        reading.file = path.name
        with files.text_of(path, reading.options.encoding) as file:
            yield from files.JsonFile(file).sequence()


def _private_manifest(chunk: Path) -> Item:
    """A chunk does not say that it is of a private chat, but its folder may."""
    manifest = chunk.parent.parent / "manifest.json"
    if not manifest.is_file():
        return {}
    with files.text_of(manifest) as file, TemporaryFile() as spool:
        export: Item = files.JsonFile(file).document(spool)
    is_private = (export.get("chatInfo") or {}).get("type") in ("private", "temp")
    return {"chatInfo": export["chatInfo"]} if is_private else {}
