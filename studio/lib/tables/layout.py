"""Works out what divides the columns, and which line names them."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from studio.lib.tables.shapes import MOST_COLUMNS, Line, Table, TableError
from studio.lib.tables.workbooks import Sheet
from studio.lib.text import count

# The column names are looked for in this many rows.
_TOP = 20
_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}

# What a column of this name holds, or "" for a name that means nothing to the caller.
Known = Callable[[str], str]


@dataclass
class _Reading:
    """One sheet, or the text as it reads with one separator."""

    separator: str = ""
    lines: list[Line] = field(default_factory=list)
    header: Line | None = None
    known_names: int = 0
    fault: TableError | None = None

    @property
    def rows(self) -> list[Line]:
        return [line for line in self.lines if self.header and line.number > self.header.number]

    @property
    def regular(self) -> float:
        rows, width = self.rows, len(self.header.cells) if self.header else 0
        return sum(len(row.cells) == width for row in rows) / (len(rows) or 1)

    @property
    def merit(self) -> tuple[float, ...]:
        return (self.known_names, not self.fault, self.regular, len(self.rows)) if self.header else ()


@dataclass
class Reader:
    known: Known
    header_line: int | None
    one_column: bool

    def known_names(self, line: Line) -> int:
        return len({self.known(cell) for cell in line.cells[: 2 * MOST_COLUMNS] if len(cell) < 80} - {""})

    def find_header(self, reading: _Reading, fewest: int = 2) -> _Reading:
        """A title above it fills fewer cells. One name may be missing, as over a column of row numbers."""
        top = reading.lines[:_TOP]
        fullest = max((line.filled for line in top), default=0)
        if self.header_line:
            found = [line for line in reading.lines if line.number == self.header_line and line.filled >= fewest]
        else:
            found = [line for line in top if self.known_names(line) >= fewest and len(line.cells) >= fullest - 1]
            found += [line for line in top if line.filled >= max(fewest, fullest - (not line.cells[0].strip()))]
        if found:
            reading.header, reading.known_names = found[0], self.known_names(found[0])
        return reading

    def split(self, text: str, separator: str, *, quote: str | None = '"', spaced: bool = False) -> _Reading:
        source = io.StringIO(text)
        reader = csv.reader(source, delimiter=separator, quotechar=quote, skipinitialspace=spaced, strict=True)
        reading, start = _Reading(separator), 1
        try:
            for cells in reader:
                if "".join(cells).strip():
                    reading.lines.append(Line(start, cells))
                start = reader.line_num + 1
        except csv.Error as error:
            cause = (
                f"A cell is longer than {csv.field_size_limit():,} characters, or its quotation mark is never closed."
                if "limit" in str(error)
                else 'A cell opens with a quotation mark and does not end with one. Inside such a cell, write "" for ".'
            )
            reading.fault = TableError(cause, start)
        header = self.find_header(reading).header
        if not spaced and header and all(cell.startswith(" ") for cell in header.cells[1:]):
            return self.split(text, separator, quote=quote, spaced=True)
        return reading

    def text(self, text: str) -> Table:
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise TableError("This is not plain text. Save the file as “CSV UTF-8”.", line)
        # Spreadsheets put quotation marks round a cell of a TSV file, and most other programs leave them as text.
        readings = [*(self.split(text, separator) for separator in _SEPARATORS), self.split(text, "\t", quote=None)]
        best = max(readings, key=lambda reading: reading.merit)
        if self.one_column and best.known_names < 2 and not any("\t" in line for line in text.split("\n", _TOP)[:_TOP]):
            whole = self.find_header(replace(readings[-1] if readings[0].fault else readings[0]), 1)
            is_titled = best.header and whole.header and best.header.number > whole.header.number
            if not best.header or (is_titled and (whole.known_names > best.known_names or best.regular < 1)):
                return self.table(whole)
        if best.header is None:
            return self.table(next((reading for reading in readings if reading.fault), best))
        for other in readings:
            if other.separator != best.separator and other.merit == best.merit and best.rows and not best.fault:
                both = f"{_SEPARATORS[best.separator]} or by {_SEPARATORS[other.separator]}"
                cause = f"The columns could be divided by {both}. Take one of the two out of the column names."
                raise TableError(cause, best.header.number)
        return self.table(best)

    def sheet(self, sheet: Sheet) -> Table | TableError:
        lines = [Line(number, cells) for number, cells in enumerate(sheet.rows, 1) if "".join(cells).strip()]
        reading = self.find_header(_Reading(lines=lines))
        if self.one_column and not reading.header:
            self.find_header(reading, 1)
        try:
            return self.table(reading)._replace(merged=sheet.merged)
        except TableError as error:
            return error

    def table(self, reading: _Reading) -> Table:
        if reading.fault:
            raise reading.fault
        if reading.header is None:
            where = f"Line {self.header_line} does not hold" if self.header_line else "No line holds"
            between = " with commas, semicolons or tabs between them" if reading.separator else ""
            raise TableError(f"{where} column names{between}.")
        at, names = reading.header.number, [name.strip() for name in reading.header.cells]
        # Files that were joined repeat their names.
        rows = [row for row in reading.rows if [cell.strip() for cell in row.cells] != names]
        if not rows:
            raise TableError(f"Line {at} holds the column names, and there are no rows below it.")
        # In a sheet, a cell cannot have slipped into a column without a name.
        while not names[-1] and (reading.separator or not any(row.cell(len(names) - 1).strip() for row in rows)):
            names.pop()
        if len(names) > MOST_COLUMNS:
            raise TableError(f"There are over {MOST_COLUMNS} columns, which is the limit.", at)
        for row in rows:
            if "".join(row.cells[len(names) :]).strip():
                raise TableError(
                    f"It has {count(len(row.cells), 'cell')}, and line {at} names {count(len(names), 'column')}. Name "
                    f"every column, and put quotation marks round a cell that holds {_SEPARATORS[reading.separator]}.",
                    row.number,
                )
        return Table(Line(at, names), rows, tuple(line for line in reading.lines if line.number < at))
