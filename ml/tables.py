"""Tolerant CSV reading for manifests and imports, and formula escaping for exports."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ml.encoding import NotTextError, detect_encoding

MAX_LINE_CHARACTERS = 100_000
_HEADER_SEARCH_LINES = 50
_DELIMITERS = ",;\t|"
_BLOCK_BYTES = 1 << 20
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh": bz2.open}
# zipfile raises RuntimeError for encryption or an unsupported compression method.
_ERRORS = (OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
# Digit groups have three digits, so "1.234" and "1,234" are the same integer in any locale.
_INTEGER = re.compile(r"([+-]?(?:[1-9]\d{0,2}(?:[,.'’\s]\d{3})+|\d+))(?:[.,]0*)?")
_NULL_VALUES = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE]\+?\d{1,2}")


class InvalidTableError(ValueError):
    """An unreadable table or row. The message names the file, the line and the cause."""

    def __init__(self, path: Path, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause = path, line, cause

    def __str__(self) -> str:
        return f"{self.path}{f', line {self.line}' if self.line else ''}: {self.cause}"


ErrorHandler = Callable[[InvalidTableError], None]


def raise_error(error: InvalidTableError) -> None:
    raise error


@contextmanager
def report_row_error(path: Path, line: int, on_error: ErrorHandler = raise_error) -> Iterator[None]:
    """Pass a ValueError to `on_error` as the InvalidTableError of `line`."""
    try:
        yield
    except ValueError as error:
        on_error(InvalidTableError(path, line, f"{error}."))


# Column names. A tuple means that any one of its names is enough.
type RequiredColumns = Collection[str | tuple[str, ...]]


def read_table(
    path: Path, required: RequiredColumns, on_error: ErrorHandler = raise_error
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield (line number, cells keyed by lower_case_header) for each non-empty row.

    Every column of the header is in every row, and cells are stripped of outer whitespace.
    Row errors are passed to `on_error`; file-level errors are always raised.
    """
    path = Path(path)
    try:
        with _open_decompressed(path) as binary:
            encoding = _detect_stream_encoding(binary)
            text = io.TextIOWrapper(binary, encoding, errors="replace", newline=None)
            yield from _parse_rows(path, _read_lines(path, text), required, on_error)
    except (*_ERRORS, NotTextError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InvalidTableError(path, None, f"cannot be read as CSV: {cause}.") from error


def parse_integer(cell: str) -> int | None:
    """Parse 1999, 1999.0, 1,999 or 1 999. Return None for "" or "N/A"; else raise ValueError."""
    if cell.isdecimal():
        return int(cell)
    if cell.lower() in _NULL_VALUES:
        return None
    if match := _INTEGER.fullmatch(cell):
        return int(re.sub(r"[^\d-]", "", match[1]))
    if _SCIENTIFIC.fullmatch(cell) and (number := float(cell.replace(",", "."))).is_integer():
        return int(number)
    raise ValueError(f"'{cell}' is not a whole number")


def parse_integer_cell(cells: dict[str, str], column: str, allowed: range) -> int | None:
    """Parse `cells[column]` as an integer in `allowed`. The ValueError names `column`."""
    try:
        number = parse_integer(cells.get(column, ""))
    except ValueError as error:
        raise ValueError(f"{column} {error}") from error
    if number is not None and number not in allowed:
        raise ValueError(f"{column} {number} is not between {allowed[0]} and {allowed[-1]}")
    return number


def escape_formula(value: object) -> object:
    """Escape `value` so that a spreadsheet does not evaluate it as a formula."""
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return value


def _open_decompressed(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        magic = file.read(8)
    if magic.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not re.search(r"^__MACOSX|/$", name)]
            if len(names) != 1:
                cause = "is a workbook or a zip of several files. Save the one table as CSV."
                raise InvalidTableError(path, None, cause)
            return archive.open(names[0])
    opener = next((_OPENERS[prefix] for prefix in _OPENERS if magic.startswith(prefix)), open)
    return opener(path, "rb")


def _detect_stream_encoding(binary: IO[bytes]) -> str:
    """Detect the encoding from the first non-ASCII block, which may come late in the file."""
    block = binary.read(_BLOCK_BYTES)
    while block and block.isascii() and b"\0" not in block:
        block = binary.read(_BLOCK_BYTES)
    block += binary.readline(MAX_LINE_CHARACTERS)
    binary.seek(0)
    return detect_encoding(block)


def _read_lines(path: Path, text: IO[str]) -> Iterator[str]:
    for line_number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
        if len(line) == MAX_LINE_CHARACTERS:
            cause = f"is longer than {MAX_LINE_CHARACTERS:,} characters."
            raise InvalidTableError(path, line_number, cause)
        # Tables pasted from a web page or a chat contain no-break spaces and code fences.
        yield "\n" if line.startswith("```") else line.replace("\xa0", " ").replace("\0", "")


def _parse_rows(
    path: Path, lines: Iterator[str], required: RequiredColumns, on_error: ErrorHandler
) -> Iterator[tuple[int, dict[str, str]]]:
    head = list(islice(lines, _HEADER_SEARCH_LINES))
    header_line, delimiter, columns = _find_header(path, head, required)
    column_count = len(columns)
    for line, cells in _parse_records(chain(head[header_line:], lines), delimiter, header_line + 1):
        if cells is None:
            on_error(InvalidTableError(path, line, "opens a quotation mark and does not close it."))
        elif any(cells[column_count:]):
            cause = f"has {len(cells)} cells under {column_count} headings."
            remedy = f"Put cells with '{delimiter}' in quotes."
            on_error(InvalidTableError(path, line, f"{cause} {remedy}"))
        elif any(cells):
            yield line, dict(zip(columns, cells + [""] * (column_count - len(cells)), strict=False))


def _parse_records(
    lines: Iterator[str], delimiter: str, line_number: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Yield (first line number, cells) per record; cells is None for an unclosed quote."""
    consumed: list[str] = []
    pushback: deque[str] = deque()

    def read_line() -> str:
        consumed.append(pushback.popleft() if pushback else next(lines, ""))
        return consumed[-1]

    reader = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    while True:
        try:
            for cells in reader(iter(read_line, ""), strict=True):
                yield line_number, list(map(str.strip, cells))
                line_number += len(consumed)
                consumed.clear()
            return
        except csv.Error:
            # An unclosed quote consumed the following lines, so push them back.
            first_line, *following = filter(None, consumed)
            pushback.extendleft(reversed(following))
            is_closed = first_line.count('"') % 2 == 0
            yield line_number, [*map(str.strip, next(reader([first_line])))] if is_closed else None
            line_number += 1
            consumed.clear()


def _find_header(
    path: Path, head: list[str], required: RequiredColumns
) -> tuple[int, str, list[str]]:
    """Return (line number, delimiter, columns) of the first line with all `required` columns."""
    alternatives = [(names,) if isinstance(names, str) else names for names in required]
    expected = ", ".join(" or ".join(names) for names in alternatives)
    for line_number, line in enumerate(head, 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in cells]
            if any(columns) and all({*columns} & {*names} for names in alternatives):
                if duplicates := {name for name in columns if name and columns.count(name) > 1}:
                    cause = f"has two columns named {min(duplicates)}."
                    raise InvalidTableError(path, line_number, cause)
                return line_number, delimiter, columns
    raise InvalidTableError(path, None, f"needs a header row with the columns: {expected}.")
