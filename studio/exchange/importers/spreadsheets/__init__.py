"""CSV, TSV and XLSX files with a row for each turn."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from studio.exchange.bundle import Bundle, File
from studio.exchange.choices import Choices
from studio.exchange.importers.base import Importer
from studio.exchange.importers.drafts import SuiteDraft
from studio.exchange.importers.spreadsheets.columns import USES, columns_of, is_use, usual_use
from studio.exchange.importers.spreadsheets.sheet import Sheet
from studio.exchange.source import FileError, Spot
from studio.lib.archives import is_archive
from studio.lib.tables import Table, TableError, read_table, read_workbook

_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")


@dataclass
class Book:
    """A file's tables, with a use for each column."""

    file: File
    sheet_names: list[str] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    unreadable: list[tuple[Spot, str]] = field(default_factory=list)


def _tables(file: File, choices: Choices) -> dict[str, Table | TableError]:
    chosen = {name.strip().casefold(): use for name, use in choices.columns.items()}

    def known(name: str) -> str:
        return usual_use(name) or chosen.get(name.strip().casefold(), "")

    file.check_size()
    if file.has_suffix(*_OTHER_WORKBOOKS) or file.content.startswith(b"\xd0\xcf\x11\xe0"):
        raise file.at().error("This kind of workbook cannot be read. Save it as XLSX or CSV, with no password.")
    try:
        if is_archive(file.content):
            return read_workbook(file.content, known=known, header_line=choices.header_line, one_column=True)
        return {"": read_table(file.text, known=known, header_line=choices.header_line, one_column=True)}
    except TableError as error:
        return {"": error}


def open_book(file: File, choices: Choices) -> Book:
    tables = _tables(file, choices)
    book = Book(file, [name for name in tables if name])
    if choices.sheet and book.sheet_names and choices.sheet not in tables:
        raise file.at().error(f"It has no sheet called “{choices.sheet}”. Its sheets are: {', '.join(tables)}.")
    for title, table in tables.items():
        name = f"{file.name} [{title}]" if len(tables) > 1 else file.name
        if title and choices.sheet not in ("", title):
            continue
        if isinstance(table, TableError):
            book.unreadable.append((Spot(name, table.line), table.cause))
        else:
            book.sheets.append(Sheet(name, table, columns_of(table, choices.columns)))
    return book


def _check_choices(books: list[Book], choices: Choices) -> None:
    columns = [column for book in books for sheet in book.sheets for column in sheet.columns]
    for name, use in choices.columns.items():
        if not is_use(use):
            raise FileError(
                f"“{use}” is not something that a column can hold. These are: {', '.join(USES)}, slot:NAME."
            )
        if columns and not any(column.is_called(name) for column in columns):
            names = ", ".join(dict.fromkeys(column.label for column in columns))
            raise FileError(f"There is no column called “{name}”. There are: {names}.")


class Spreadsheets(Importer):
    label = "Spreadsheet"

    def claims(self, file: File) -> bool:
        suffixes = (".csv", ".tsv", ".xlsx", ".xlsm")
        return file.has_suffix(*suffixes, *(() if file.found_in else (".txt", ".tab", *_OTHER_WORKBOOKS)))

    def read(self, bundle: Bundle) -> list[SuiteDraft]:
        books = [open_book(file, bundle.choices) for file in bundle.files]
        _check_choices(books, bundle.choices)
        return list(self._suites(books))

    def _suites(self, books: list[Book]) -> Iterator[SuiteDraft]:
        """A sheet of notes, or a folder's table of other data, is listed and left out."""
        for book in books:
            suite = SuiteDraft(book.file.title)
            with_tests = [sheet for sheet in book.sheets if "user" in sheet.place_of]
            if not book.sheets:
                at, cause = book.unreadable[0]
                raise at.error(cause)
            if not with_tests and not book.file.found_in:
                book.sheets[0].check_columns()
            for at, cause in book.unreadable:
                suite.lose(at, f"This sheet is left out. {cause}")
            for sheet in book.sheets:
                if "user" in sheet.place_of:
                    sheet.read_into(suite)
                else:
                    suite.lose(Spot(sheet.name), "No column holds the user’s message, so this table is left out.")
            yield suite
