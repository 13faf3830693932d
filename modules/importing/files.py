"""Text, tables and JSON, read a piece at a time so that a file of any size takes little memory."""

import csv
import json
import marshal
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TextIO

from ..core.language import Refusal
from ..core.text.terms import fold, simplified
from .reading import Item, Items, at_line

ITEM_CHARACTERS = 2_000_000  # one line, row or JSON item
DEPTH = 32
HEADER_WITHIN = 20  # lines
SAMPLE_BYTES = 1 << 20
TAIL_BYTES = 1 << 17  # of the sample, in which it is cut between two characters
SPOOLED_ITEMS = 200  # are written and read together
# With every encoding to choose from, a short file in GBK is often taken for Korean.
ENCODINGS = ["utf_8", "gb18030", "utf_16"]
# How odd the text may look, from 0 to 1. At the library's 0.2, one short chat in seven is refused.
ODDNESS = 0.6
# In each of those encodings, a character ends with a pair of bytes whose second is this low.
_WHOLE_CHARACTERS = re.compile(rb"(?s)(?:..)*.[\x00-\x2f]")
_RULING = re.compile(r"[-:`\s]*")  # a blank row, or Markdown's in a table copied from a chat
_BLANKS = re.compile(r"[ \t\r\n]*")
_COMMA = re.compile(r"[ \t\r\n]*,[ \t\r\n]*")
_DECODER = json.JSONDecoder()


@contextmanager
def text_of(path: Path, encoding: str = "") -> Iterator[TextIO]:
    """A text file, past any byte-order mark."""
    encoding = encoding or _encoding_of(path)
    try:
        file = path.open(encoding=encoding)
    except LookupError:
        raise Refusal(f"没有 {encoding} 这种编码", f"there is no encoding {encoding}") from None
    try:
        with file:
            rewind(file)
            yield file
    except UnicodeError as error:
        raise _undecodable(encoding) from error


def rewind(file: TextIO) -> None:
    file.seek(0)
    if file.read(1) != "\ufeff":
        file.seek(0)


def _encoding_of(path: Path) -> str:
    import charset_normalizer  # takes 2 MB, and most bots never import a file

    with path.open("rb") as file:
        sample = file.read(SAMPLE_BYTES)
    tail = max(SAMPLE_BYTES - TAIL_BYTES, 0)
    if len(sample) == SAMPLE_BYTES and (whole := _WHOLE_CHARACTERS.match(sample, tail)):
        sample = sample[: whole.end()]
    found = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=ODDNESS).best()
    if found is None:
        raise _undecodable("UTF-8 / GBK / UTF-16")
    return found.encoding


def _undecodable(encoding: str) -> Refusal:
    return Refusal(
        f"不是 {encoding} 编码的文本。请另存为 UTF-8，或者用 --encoding 指明编码，如 big5",
        f"this is not {encoding} text; save it as UTF-8, or name its encoding, as in --encoding big5",
    )


def too_long(line: int) -> Refusal:
    return at_line(
        line,
        f"一条记录超过了 {ITEM_CHARACTERS:,} 个字符",
        f"one record is longer than {ITEM_CHARACTERS:,} characters",
    )


def lines(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(ITEM_CHARACTERS + 1), ""), 1):
        if len(line) > ITEM_CHARACTERS:
            raise too_long(number)
        yield line


def table(file: TextIO, is_header: Callable[[list[str]], bool]) -> Iterator[tuple[int, Item]]:
    """The rows under the header, which also tells what separates the cells."""
    source = lines(file)
    top = list(islice(source, HEADER_WITHIN))
    if not (found := find_header(top, is_header)):
        if not "".join(top).strip():
            raise Refusal("文件是空的", "the file is empty, with no header")
        raise Refusal(
            f"认不出这种格式。如果是表格，前 {HEADER_WITHIN} 行里要有表头，至少有 time（时间）和 text（内容）两列",
            f"this format is unknown: no header in the first {HEADER_WITHIN} lines has the columns time and text",
        )
    start, separator = found
    reader = csv.reader(
        chain(top[start:], source), delimiter=separator, skipinitialspace=True, strict=True
    )
    number = start + 1
    try:
        header = [name.strip() for name in next(reader)]
        number = start + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise at_line(
                    number,
                    f"比表头多出了几列，含有“{separator}”的内容要用双引号括起来",
                    f'more cells than the header has; put text that holds "{separator}" in quotes',
                )
            filled = not _RULING.fullmatch("".join(cells))
            if filled and list(map(str.strip, cells)) != header:
                yield number, dict(zip(header, chain(cells, [""] * len(header)), strict=False))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise at_line(
            number,
            f"引号不成对，或者一格太长（{error}）",
            f"a quote is not closed, or a cell is too long ({error})",
        ) from error


def heading(name: str) -> str:
    """A column's name without what spreadsheets and people change: case, width and separators."""
    return re.sub(r"[\W_]", "", simplified(fold(name)))


def named_table(file: TextIO, top: list[str], needed: list[str], others: list[str]) -> Items | None:
    """The rows of a table that has the `needed` columns, with known headings spelled as given."""
    spellings = {heading(name): name for name in needed + others}

    def is_header(cells: list[str]) -> bool:
        return set(map(heading, needed)) <= set(map(heading, cells))

    if not find_header(top, is_header):
        return None
    return (
        (number, {spellings.get(heading(name), name): cell for name, cell in row.items()})
        for number, row in table(file, is_header)
    )


def find_header(top: list[str], is_header: Callable[[list[str]], bool]) -> tuple[int, str] | None:
    """The header's place among a file's first lines, and what separates its cells."""
    for number, line in enumerate(top):
        for separator in ",\t;|，":
            if is_header([cell.strip().strip('"') for cell in line.split(separator)]):
                return number, separator
    return None


@dataclass(frozen=True)
class Spooled:
    """A JSON array that waits on disk. It yields each item with its line."""

    file: IO[bytes]
    batches: list[tuple[int, int]]  # where each begins, and its size

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        for start, size in self.batches:
            self.file.seek(start)
            yield from marshal.loads(self.file.read(size))


class JsonFile:
    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at, self._line = file, "", 0, 1
        self._is_all_read = False
        self._kept = 0  # characters of the document that are held in memory

    def sequence(self) -> Iterator[tuple[int, Any]]:
        """JSON Lines, which may have comments."""
        while self.has_more():
            yield self._line, self._value()

    def document(self, spool: IO[bytes]) -> Any:
        """The next value, with its arrays as Spooled. Telegram's "list" of chats stays a list."""
        self.has_more()
        return self._outline(spool, "", 0)

    def has_more(self) -> bool:
        while (opening := self._peek()) == "#":
            end = self._text.find("\n", self._at)
            self._move(end if end > 0 else len(self._text))
        return bool(opening)

    def _outline(self, spool: IO[bytes], key: str, depth: int) -> Any:
        if depth > DEPTH:
            raise self._too_deep()
        opening = self._peek()
        if opening == "[" and key != "list":
            return Spooled(spool, list(self._spool(spool)))
        self._kept += 1
        if self._kept > ITEM_CHARACTERS:
            raise too_long(self._line)
        if opening == "[":
            return [self._outline(spool, "", depth + 1) for _ in self._members("]")]
        if opening != "{":
            self._kept += len(str(value := self._value()))
            return value
        found = {}
        for _ in self._members("}"):
            name = str(self._value())
            self._expect(":")
            if key == "avatars":  # WeFlow's pictures, which may outweigh all of its talk
                self._value()
            else:
                self._kept += len(name)
                found[name] = self._outline(spool, name, depth + 1)
        return found

    def _spool(self, spool: IO[bytes]) -> Iterator[tuple[int, int]]:
        """Write an array's items in batches, and yield where each is."""
        for _ in self._members("]"):
            batch = [(self._line, self._value())]
            text = self._text
            # While a whole item is sure to be in memory, there is no need to look ahead.
            safe = len(text) if self._is_all_read else len(text) - ITEM_CHARACTERS - 1
            while len(batch) < SPOOLED_ITEMS and (comma := _COMMA.match(text, self._at)):
                if comma.end() >= safe or text[comma.end()] == "]":
                    break
                self._move(comma.end())
                batch.append((self._line, self._decode()))
            yield spool.tell(), spool.write(marshal.dumps(batch))

    def _members(self, closing: str) -> Iterator[None]:
        self._at += 1
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._expect(",")
        self._at += 1

    def _value(self) -> Any:
        self._peek()
        return self._decode()

    def _decode(self) -> Any:
        try:
            value, end = _DECODER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            if error.pos > self._at + ITEM_CHARACTERS or (
                len(self._text) > self._at + ITEM_CHARACTERS and "Unterminated" in error.msg
            ):
                raise too_long(self._line) from error
            self._move(error.pos)
            raise self._broken(error.msg) from error
        except RecursionError as error:
            raise self._too_deep() from error
        except ValueError as error:
            raise self._broken("a number is too long") from error
        if end - self._at > ITEM_CHARACTERS:
            raise too_long(self._line)
        brackets = self._text.count("[", self._at, end) + self._text.count("{", self._at, end)
        if brackets > DEPTH and _is_deeper(value, DEPTH):
            raise self._too_deep()
        self._move(end)
        return value

    def _peek(self) -> str:
        """The next character that is not blank, with a whole item's worth of text behind it."""
        while True:
            self._move(_BLANKS.match(self._text, self._at).end())  # type: ignore[union-attr]
            enough = len(self._text) - self._at > ITEM_CHARACTERS + 100
            if enough or self._is_all_read:
                return self._text[self._at : self._at + 1]
            more = self._file.read(ITEM_CHARACTERS)
            self._is_all_read = not more
            self._text, self._at = self._text[self._at :] + more, 0

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._broken(f"Expecting '{mark}'")
        self._at += 1

    def _broken(self, cause: str) -> Refusal:
        return at_line(
            self._line,
            f"JSON 有错或不完整（{cause}）",
            f"the JSON is broken or cut short ({cause})",
        )

    def _too_deep(self) -> Refusal:
        return at_line(self._line, f"嵌套超过了 {DEPTH} 层", f"nested deeper than {DEPTH} levels")


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(one, levels - 1) for one in inner)
