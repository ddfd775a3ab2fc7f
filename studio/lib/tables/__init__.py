"""CSV, TSV, XLSX or pasted cells as named columns and rows of text. Nothing in a cell is converted."""

import csv
import io

from studio.lib.archives import ArchiveError, is_archive
from studio.lib.tables.layout import Known, Reader
from studio.lib.tables.shapes import MOST_COLUMNS, Line, Table, TableError, plain_name
from studio.lib.tables.workbooks import read_sheets
from studio.lib.text import unix_lines

__all__ = ["Line", "Table", "TableError", "plain_name", "read_clipboard", "read_table", "read_workbook"]

MOST_BYTES = 20_000_000


def read_workbook(
    content: bytes, *, known: Known, header_line: int | None = None, one_column: bool = False
) -> dict[str, Table | TableError]:
    """By name, each sheet's table or why it has none."""
    try:
        sheets = read_sheets(content)
    except ArchiveError as error:
        raise TableError(str(error)) from None
    if not sheets:
        raise TableError("The workbook is empty.")
    return {sheet.name: Reader(known, header_line, one_column).sheet(sheet) for sheet in sheets}


def read_table(
    content: bytes | str,
    *,
    known: Known = lambda name: "",
    header_line: int | None = None,
    one_column: bool = False,
    most_bytes: int = MOST_BYTES,
) -> Table:
    """Bytes are a workbook or UTF-8 text. `known` helps to find the header, and `one_column` allows a plain list."""
    if len(content) > most_bytes:
        raise TableError(f"The file is larger than {most_bytes // 1_000_000} MB, which is the limit.")
    reader = Reader(known, header_line, one_column)
    if isinstance(content, str):
        return reader.text(unix_lines(content.removeprefix("\ufeff")))
    if is_archive(content):
        found = read_workbook(content, known=known, header_line=header_line, one_column=one_column).values()
        if tables := [table for table in found if isinstance(table, Table)]:
            return max(tables, key=lambda table: min(reader.known_names(table.header), 2))
        raise next(error for error in found if isinstance(error, TableError))
    try:
        return reader.text(unix_lines(content.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TableError("This is not UTF-8 text. Save the file as “CSV UTF-8” or as XLSX.", line) from None


def read_clipboard(text: str) -> list[list[str]]:
    """Cells copied from a spreadsheet, with no names above them. A blank line is a row, or those below would slip."""
    text = unix_lines(text)
    try:
        rows = list(csv.reader(io.StringIO(text), delimiter="\t", strict=True))
    except csv.Error:
        rows = [line.split("\t") for line in text.removesuffix("\n").split("\n")]
    width = max(map(len, rows), default=0)
    if width > MOST_COLUMNS:
        raise TableError(f"There are over {MOST_COLUMNS} columns, which is the limit.")
    return [row + [""] * (width - len(row)) for row in rows]
