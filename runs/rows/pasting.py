"""What is pasted into the table or uploaded, as its columns and cells."""

from typing import Any

from studio.exchange.bundle import File
from studio.lib.archives import is_archive
from studio.lib.placeholders import is_name
from studio.lib.tables import Table, TableError, read_clipboard, read_table, read_workbook
from studio.lib.text import storable
from studio.suites.rows import MOST_ROWS


def _as_cells(rows: list[list[str]]) -> list[list[str]]:
    if len(rows) > MOST_ROWS:
        raise TableError(f"There are {len(rows):,} rows, and the limit for one test is {MOST_ROWS:,}.")
    return [[storable(cell) for cell in row] for row in rows]


def _table_of(file: File) -> tuple[Table, str]:
    """With a note on how it was read. Of a workbook's sheets, one of notes is likely to be the smaller."""
    file.check_size()
    if not is_archive(file.content):
        table = read_table(file.text, one_column=True)
        return table, file.encoding_note and f"{file.encoding_note} If that looks wrong, save it as “CSV UTF-8”."
    sheets = read_workbook(file.content, known=lambda name: "", one_column=True)
    if not (tables := {name: table for name, table in sheets.items() if isinstance(table, Table)}):
        raise next(error for error in sheets.values() if isinstance(error, TableError))
    name = max(tables, key=lambda name: sum(row.filled for row in tables[name].rows))
    return tables[name], f"Only the sheet “{name}” is read, which has the most cells." if len(sheets) > 1 else ""


def named_table(file: File) -> dict[str, Any]:
    """Raises TableError and FileError."""
    table, note = _table_of(file)
    names = table.header.cells
    used = [at for at, name in enumerate(names) if name or any(line.cell(at).strip() for line in table.rows)]
    rows = _as_cells([[line.cell(at) for at in used] for line in table.rows])
    notes = [f"Line {line.number} is above the column names, and was left out." for line in table.above]
    return {"columns": [names[at] for at in used], "rows": rows, "note": " ".join([*notes, note]).strip()}


def loose_cells(text: str) -> dict[str, Any]:
    """Raises TableError."""
    return {"rows": _as_cells(read_clipboard(text))}


def pasted_table(text: str) -> dict[str, Any]:
    """Below a lone name, a comma is part of its cell. Raises TableError and FileError."""
    names, *rows = read_clipboard(text.strip("\r\n")) or [[]]
    if len(names) == 1 and is_name(names[0].strip()):
        return {"columns": [names[0].strip()], "rows": _as_cells([row for row in rows if row[0]]), "note": ""}
    return named_table(File("The pasted text", storable(text).encode(), encoding="utf-8"))
