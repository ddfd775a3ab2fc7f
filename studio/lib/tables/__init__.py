"""CSV, TSV, XLSX or pasted cells as named columns and rows of text. Nothing in a cell is converted."""

import csv
import io

from studio.lib.archives import ArchiveError
from studio.lib.tables.layout import Known, Reader
from studio.lib.tables.shapes import MOST_COLUMNS, Line, Table, TableError, plain_name
from studio.lib.tables.workbooks import read_sheets
from studio.lib.text import unix_lines

__all__ = ["Line", "Table", "TableError", "plain_name", "read_clipboard", "read_table", "read_workbook"]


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
    text: str, *, known: Known = lambda name: "", header_line: int | None = None, one_column: bool = False
) -> Table:
    """`known` helps to find the header, and `one_column` allows a plain list."""
    return Reader(known, header_line, one_column).text(text)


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
