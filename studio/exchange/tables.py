"""The one table of an uploaded file, however a spreadsheet saved it."""

from studio.exchange.bundle import File
from studio.lib.archives import is_archive
from studio.lib.tables import Table, TableError, read_table, read_workbook
from studio.lib.tables.layout import Known


def table_in(
    file: File, *, known: Known = lambda name: "", header_line: int | None = None, one_column: bool = False
) -> tuple[Table, str]:
    """With a note on any guess that was made. Raises TableError and FileError."""
    file.check_size()
    if not is_archive(file.content):
        return read_table(file.text, known=known, header_line=header_line, one_column=one_column), file.encoding_note
    sheets = read_workbook(file.content, known=known, header_line=header_line, one_column=one_column)
    if not (tables := {name: table for name, table in sheets.items() if isinstance(table, Table)}):
        raise next(error for error in sheets.values() if isinstance(error, TableError))

    def merit(name: str) -> tuple[int, int]:
        """A sheet of notes is likely to have no known column names, and to be the smaller."""
        names = set(map(known, tables[name].header.cells)) - {""}
        return min(len(names), 2), sum(row.filled for row in tables[name].rows)

    best = max(tables, key=merit)
    return tables[best], f"Only the sheet “{best}” is read." if len(sheets) > 1 else ""
