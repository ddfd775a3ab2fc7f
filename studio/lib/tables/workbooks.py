"""The sheets of an XLSX workbook as rows of text."""

import datetime
import io
import re
from decimal import Decimal
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from studio.lib.archives import ArchiveError, unpack
from studio.lib.tables.number_formats import column_number, formatted, number_formats
from studio.lib.text import unix_lines

MOST_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>/]*>""")


class Sheet(NamedTuple):
    name: str
    rows: list[list[str]]
    # The line and column of each cell that is merged with the one above, and so holds its text.
    merged: frozenset[tuple[int, int]]


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}" + (f":{rest:02}" if rest else "")


def _as_text(value: Any) -> str:
    match value:
        case str():
            return unix_lines(value)
        case bool():
            return str(value).lower()
        case int():
            return str(value)
        case float():
            # A spreadsheet shows 15 digits, which hides the noise in 0.1 + 0.2.
            return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{Decimal(f'{value:.15g}'):f}"
        case datetime.datetime():
            return f"{value.date()} {_as_text(value.time())}"
        case datetime.date():
            return value.isoformat()
        case datetime.time():
            return _clock(value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6)
        case datetime.timedelta():
            return _clock(value.total_seconds())
    # An error, such as #N/A.
    return str(value.value)


def _area(part: bytes) -> int:
    """The reader makes room for every cell up to the furthest one."""
    cells = _FILLED_CELL.findall(part)
    letters = max((column.upper() for column, _ in cells), key=lambda column: (len(column), column), default=b"")
    return column_number(letters.decode()) * max((int(row) for _, row in cells), default=0)


def _sheet(source: Any, formats: dict[tuple[int, int], str]) -> Sheet:
    values = source.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_as_text(value) for value in row] for row in values]
    for (line, column), shown in formats.items():
        if line < len(rows) and column < len(rows[line]) and type(values[line][column]) in (int, float):
            rows[line][column] = formatted(rows[line][column], shown)
    merged = set()
    for (top, left), (bottom, _) in source.merged_cell_ranges:
        for index in range(top + 1, min(bottom + 1, len(rows))):
            if left >= len(rows[index]) or (index + 1, left) in merged:
                break
            rows[index][left] = rows[top][left]
            merged.add((index + 1, left))
    return Sheet(source.name, rows, frozenset(merged))


def read_sheets(content: bytes) -> list[Sheet]:
    """The sheets that are neither hidden nor empty. Raises ArchiveError."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    parts = unpack(content)
    if "xl/workbook.xml" not in parts:
        raise ArchiveError("This is not an XLSX workbook. Save it as XLSX or CSV.")
    if sum(map(_area, parts.values())) > MOST_CELLS:
        raise ArchiveError(f"It spans more than {MOST_CELLS:,} cells, which is the limit. Delete any far-off cell.")
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
            sources = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
            formats = number_formats(parts)
            return [_sheet(source, formats.get(source.name, {})) for source in sources if source.start]
    except (CalamineError, ParseError):
        raise ArchiveError("This workbook cannot be read. Save it again as XLSX or CSV.") from None
