"""What is pasted into the table or uploaded, as its columns and cells."""

from typing import Any

from studio.exchange.bundle import File
from studio.exchange.tables import table_in
from studio.lib.placeholders import is_name
from studio.lib.tables import TableError, read_clipboard
from studio.lib.text import storable
from studio.suites.rows import MOST_ROWS


def _as_cells(rows: list[list[str]]) -> list[list[str]]:
    if len(rows) > MOST_ROWS:
        raise TableError(f"There are {len(rows):,} rows, and the limit for one test is {MOST_ROWS:,}.")
    return [[storable(cell) for cell in row] for row in rows]


def named_table(file: File) -> dict[str, Any]:
    """Raises TableError and FileError."""
    table, note = table_in(file, one_column=True)
    if file.encoding_note:
        note += " If that looks wrong, save it as “CSV UTF-8”."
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
