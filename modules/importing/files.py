"""Tables and JSON, read a piece at a time so that a file of any size takes little memory."""

import csv
import json
import pickle
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any, TextIO

from ..core.language import Refusal
from .reading import Item, at_line

ITEM_CHARACTERS = 2_000_000  # one line, row or JSON item
DEPTH = 32
HEADER_WITHIN = 20  # lines
_BLANKS = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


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
    start, separator = _find_header(top, is_header)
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
            if any(map(str.strip, cells)) and not is_header(cells):
                yield number, dict(zip(header, chain(cells, [""] * len(header)), strict=False))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise at_line(
            number,
            f"引号不成对，或者一格太长（{error}）",
            f"a quote is not closed, or a cell is too long ({error})",
        ) from error


def _find_header(top: list[str], is_header: Callable[[list[str]], bool]) -> tuple[int, str]:
    for number, line in enumerate(top):
        for separator in ",\t;|，":
            if is_header([cell.strip().strip('"') for cell in line.split(separator)]):
                return number, separator
    raise Refusal(
        f"前 {HEADER_WITHIN} 行里没有表头，至少要有 time（时间）和 text（内容）两列",
        f"no header in the first {HEADER_WITHIN} lines; it needs the columns time and text",
    )


@dataclass(frozen=True)
class Spooled:
    """A JSON array that waits on disk. It yields each item with its line."""

    file: IO[bytes]
    start: int
    length: int

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        self.file.seek(self.start)
        return (pickle.load(self.file) for _ in range(self.length))


class JsonFile:
    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at, self._line = file, "", 0, 1
        self._kept = 0  # characters of the document that are held in memory

    def sequence(self) -> Iterator[tuple[int, Any]]:
        """JSON Lines."""
        while self._peek():
            yield self._line, self._value()

    def document(self, spool: IO[bytes]) -> Any:
        """The whole file, with its arrays as Spooled. Telegram's "list" of chats stays a list."""
        found = self._outline(spool, "", 0)
        if self._peek():
            raise at_line(
                self._line,
                "JSON 结束后还有内容；每行一条记录的文件请命名为 .jsonl",
                "more follows the JSON; name a file with a record on each line .jsonl",
            )
        return found

    def _outline(self, spool: IO[bytes], key: str, depth: int) -> Any:
        if depth > DEPTH:
            raise self._too_deep()
        opening = self._peek()
        if opening == "[" and key != "list":
            start, length = spool.tell(), 0
            for _ in self._members("]"):
                pickle.dump((self._line, self._value()), spool)
                length += 1
            return Spooled(spool, start, length)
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
            self._kept += len(name := str(self._value()))
            self._expect(":")
            found[name] = self._outline(spool, name, depth + 1)
        return found

    def _members(self, closing: str) -> Iterator[None]:
        self._at += 1
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._expect(",")
        self._at += 1

    def _value(self) -> Any:
        self._peek()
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
            if enough or not (more := self._file.read(ITEM_CHARACTERS)):
                return self._text[self._at : self._at + 1]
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
