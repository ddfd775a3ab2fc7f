"""What is pasted into the table or uploaded, as its columns and cells."""

from typing import Any

from studio.lib.archives import is_archive
from studio.lib.placeholders import is_name
from studio.lib.tables import TableError, read_clipboard, read_table
from studio.lib.text import storable
from studio.suites.rows import MOST_ROWS


def _as_cells(rows: list[list[str]]) -> list[list[str]]:
    if len(rows) > MOST_ROWS:
        raise TableError(f"There are {len(rows):,} rows, and the limit for one test is {MOST_ROWS:,}.")
    return [[storable(cell) for cell in row] for row in rows]


def named_table(content: bytes | str) -> dict[str, Any]:
    """Raises TableError."""
    table = read_table(content, one_column=True)
    width = range(len(table.header.cells))
    rows = _as_cells([[line.cell(column) for column in width] for line in table.rows])
    notes = [f"Line {line.number} is above the column names, and was left out." for line in table.above]
    notes += (
        ["Only the first sheet with a table is read."] if isinstance(content, bytes) and is_archive(content) else []
    )
    return {"columns": table.header.cells, "rows": rows, "note": " ".join(notes)}


def loose_cells(text: str) -> dict[str, Any]:
    """Raises TableError."""
    return {"rows": _as_cells(read_clipboard(text))}


def pasted_table(text: str) -> dict[str, Any]:
    """Below a lone name, a comma is part of its cell. Raises TableError."""
    names, *rows = read_clipboard(text.strip("\r\n")) or [[]]
    if len(names) == 1 and is_name(names[0].strip()):
        return {"columns": [names[0].strip()], "rows": _as_cells([row for row in rows if row[0]]), "note": ""}
    return named_table(text)
