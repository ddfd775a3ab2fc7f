"""A CSV or TSV file as named columns and rows of text. Nothing in a cell is converted."""

import csv
import io
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from studio.lib.text import count, unix_lines

MOST_BYTES = 5_000_000
MOST_COLUMNS = 100
# The column names are looked for in this many rows.
_TOP = 20
_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons"}
# What a column is usually called, by what it holds.
USUAL_NAMES = {
    "user": "user message question input prompt query utterance usermessage usersays usersmessage",
    "reply": "reply response answer output bot assistant botreply botresponse botsreply",
    "label": "label verdict passed pass result grade rating rightanswer humanlabel",
    "reason": "reason comment comments note notes explanation rationale",
    "retrieved": "knowledge context contexts retrieved retrievedtext evidence passage document documents",
}
_USUAL = {name: use for use, names in USUAL_NAMES.items() for name in names.split()}


class TableError(Exception):
    """The message names the line, if there is one, and says what to do."""


class Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table(NamedTuple):
    header: Line
    rows: list[Line]


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def usual_use(name: str) -> str:
    return _USUAL.get(plain_name(name), "label" if plain_name(name).endswith("label") else "")


def decode(content: bytes) -> str:
    if len(content) > MOST_BYTES:
        raise TableError(f"The file is larger than {MOST_BYTES // 1_000_000} MB, which is the limit.")
    try:
        return unix_lines(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TableError(f"Line {line}: This is not UTF-8 text. Save the file as “CSV UTF-8”.") from None


@dataclass
class _Reading:
    """The file as it reads with one separator."""

    separator: str
    lines: list[Line] = field(default_factory=list)
    header: Line | None = None
    fault: str = ""

    @property
    def rows(self) -> list[Line]:
        return [line for line in self.lines if self.header and line.number > self.header.number]

    @property
    def merit(self) -> tuple[float, ...]:
        if self.header is None:
            return ()
        rows = self.rows
        regular = sum(len(row.cells) == len(self.header.cells) for row in rows) / (len(rows) or 1)
        return _known_names(self.header), not self.fault, regular, len(rows)


def _known_names(line: Line) -> int:
    return len({usual_use(cell) for cell in line.cells if len(cell) < 40} - {""})


def _find_header(top: list[Line]) -> Line | None:
    """A title above it fills fewer cells. One name may be missing, as over a column of row numbers."""
    fullest = max((line.filled for line in top), default=0)
    named = (line for line in top if _known_names(line) >= 2 and len(line.cells) >= fullest - 1)
    full = (line for line in top if line.filled >= max(2, fullest - (not line.cells[0].strip())))
    return next(named, None) or next(full, None)


def _read(text: str, separator: str, header_line: int | None, *, quoted: bool = True, spaced: bool = False) -> _Reading:
    quote = '"' if quoted else None
    reader = csv.reader(io.StringIO(text), delimiter=separator, quotechar=quote, skipinitialspace=spaced, strict=True)
    reading, start = _Reading(separator), 1
    try:
        for cells in reader:
            if (line := Line(start, cells)).filled:
                reading.lines.append(line)
            start = reader.line_num + 1
    except csv.Error as error:
        reading.fault = f"Line {start}: " + (
            f"A cell is longer than {csv.field_size_limit():,} characters, or its quotation mark is never closed."
            if "limit" in str(error)
            else 'A cell opens with a quotation mark and does not end with one. Inside such a cell, write "" for ".'
        )
    chosen = (line for line in reading.lines if line.number == header_line and line.filled > 1)
    reading.header = next(chosen, None) if header_line else _find_header(reading.lines[:_TOP])
    if not spaced and reading.header and all(cell.startswith(" ") for cell in reading.header.cells[1:]):
        return _read(text, separator, header_line, quoted=quoted, spaced=True)
    return reading


def _best_reading(text: str, header_line: int | None) -> _Reading:
    # Spreadsheets put quotation marks round a cell of a TSV file, and most other programs leave them as text.
    readings = [_read(text, separator, header_line) for separator in _SEPARATORS]
    readings.append(_read(text, "\t", header_line, quoted=False))
    best = max(readings, key=lambda reading: reading.merit)
    if best.header is None:
        where = f"Line {header_line} does not hold" if header_line else "No line holds"
        fault = next((reading.fault for reading in readings if reading.fault), "")
        raise TableError(fault or f"{where} column names with commas, semicolons or tabs between them.")
    for other in readings:
        if other.separator != best.separator and other.merit == best.merit and best.rows and not best.fault:
            both = f"{_SEPARATORS[best.separator]} or by {_SEPARATORS[other.separator]}"
            raise TableError(
                f"Line {best.header.number}: The columns could be divided by {both}. "
                "Take one of the two out of the column names."
            )
    return best


def read_table(text: str, header_line: int | None = None) -> Table:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TableError(f"Line {line}: This is not plain text. Save the file as “CSV UTF-8”.")
    reading = _best_reading(text, header_line)
    if reading.fault:
        raise TableError(reading.fault)
    assert reading.header is not None
    names = [name.strip() for name in reading.header.cells]
    # Files that were joined repeat their names.
    rows = [row for row in reading.rows if [cell.strip() for cell in row.cells] != names]
    if not rows:
        raise TableError(f"Line {reading.header.number} holds the column names, and there are no rows below it.")
    while not names[-1]:
        names.pop()
    if len(names) > MOST_COLUMNS:
        raise TableError(f"Line {reading.header.number}: There are over {MOST_COLUMNS} columns, which is the limit.")
    for row in rows:
        if "".join(row.cells[len(names) :]).strip():
            raise TableError(
                f"Line {row.number}: It has {count(len(row.cells), 'cell')}, and line {reading.header.number} names "
                f"{count(len(names), 'column')}. Name every column, and put quotation marks round a cell that holds "
                f"{_SEPARATORS[reading.separator]}."
            )
    return Table(Line(reading.header.number, names), rows)
