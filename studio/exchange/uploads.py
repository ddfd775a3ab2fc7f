"""What the import page posts. The files stay in the browser, which sends them for each preview and for the import."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from studio.exchange.bundle import MOST_BYTES, PASTED, Bundle
from studio.exchange.choices import REPLY_CHECKS, Choices
from studio.exchange.importers import sort_bundle
from studio.exchange.importers.spreadsheets import Book, Spreadsheets, open_book
from studio.exchange.importers.spreadsheets.columns import USES, Column, columns_of
from studio.exchange.source import FileError
from studio.lib.text import storable, unix_lines
from studio.lib.web import Request, number, word

_SAMPLE_CELLS = 2


def _named_bytes(request: Request) -> Iterator[tuple[str, bytes]]:
    """Django drops a file's folders and takes only 100 files, so the page joins them and lists names and sizes."""
    if joined := request.FILES.get("joined"):
        try:
            sizes = [(str(name), max(0, int(size))) for name, size in json.loads(request.POST.get("sizes", ""))]
        except (ValueError, TypeError, OverflowError, RecursionError):
            raise FileError("The files did not arrive whole. Choose them again.") from None
        yield from ((name, joined.read(min(size, MOST_BYTES + 1))) for name, size in sizes)
    yield from ((file.name or "file", file.read(MOST_BYTES + 1)) for file in request.FILES.getlist("file"))


@dataclass
class ColumnChoice:
    column: Column
    guess: str
    cells: list[str]

    @property
    def uses(self) -> dict[str, str]:
        own = {use: f"The slot {use[5:]}" for use in (self.guess, self.column.use) if use.startswith("slot:")}
        return {"": "Not understood"} | own | USES


class Upload:
    def __init__(self, request: Request) -> None:
        """Raises FileError."""
        files = Bundle.of_bytes(_named_bytes(request), word(request, "encoding")).files
        if (text := request.POST.get("text", "")).strip():
            files += Bundle.of_bytes([(PASTED, storable(unix_lines(text)).encode())], "utf-8").files
        if not files:
            raise FileError("Choose a file, or paste something.")
        posted = zip(*(map(storable, request.POST.getlist(name)) for name in ("column", "guess", "use")), strict=False)
        replies = word(request, "replies")
        self.choices = Choices(
            {column: use for column, guess, use in posted if use != guess},
            number(request, "header"),
            request.POST.get("sheet", ""),
            replies if replies in REPLY_CHECKS else Choices.replies,
        )
        self.files = files

    @cached_property
    def formats(self) -> dict[str, Bundle]:
        return {importer.label: part for importer, part in sort_bundle(Bundle(self.files)).items() if importer}

    @cached_property
    def books(self) -> list[Book]:
        return [open_book(file, self.choices) for file in self.formats.get(Spreadsheets.label, Bundle([])).files]

    @cached_property
    def columns(self) -> list[ColumnChoice]:
        """One for each name, however many tables have it."""
        found: dict[str, ColumnChoice] = {}
        for sheet in (sheet for book in self.books for sheet in book.sheets):
            for column, guessed in zip(sheet.columns, columns_of(sheet.table, {}), strict=True):
                cells = [cell for row in sheet.table.rows[:200] if (cell := row.cell(column.place)).strip()]
                cells = list(dict.fromkeys(cells))
                guess = column.use if not column.is_chosen else guessed.use
                found.setdefault(column.key.casefold(), ColumnChoice(column, guess, cells[:_SAMPLE_CELLS]))
        return list(found.values())

    @property
    def bundle(self) -> Bundle:
        """Without the choices for columns that another header line or encoding has taken away."""
        keys = {choice.column.key for choice in self.columns}
        columns = {key: use for key, use in self.choices.columns.items() if key in keys}
        return Bundle(self.files, replace(self.choices, columns=columns))

    @property
    def digest(self) -> str:
        """Of all that decides what the tests hold, so that nothing is imported that was not previewed."""
        parts = [(file.name, file.encoding, hashlib.sha256(file.content).hexdigest()) for file in self.files]
        return hashlib.sha256(repr((parts, self.bundle.choices)).encode()).hexdigest()
