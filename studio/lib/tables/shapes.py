"""A table once it has been read, or why it could not be."""

import re
from typing import NamedTuple

MOST_COLUMNS = 100


class TableError(Exception):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(f"Line {line}: {cause}" if line else cause)
        self.cause, self.line = cause, line


class Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table(NamedTuple):
    header: Line
    rows: list[Line]
    # The lines above the header, such as a title.
    above: tuple[Line, ...] = ()
    # The line and column of each cell that is merged with the one above, and so holds its text.
    merged: frozenset[tuple[int, int]] = frozenset()


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()
