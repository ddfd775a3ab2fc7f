import io
from collections.abc import Mapping
from typing import Any

from xlsxwriter import Workbook

from runs.models import Run
from runs.reports.reading import Reading
from runs.reports.tables import CONDITION_COLUMNS, TEST_COLUMNS, Row, row_of_test, rows_of_conditions
from runs.reports.wording import counts, legible

MOST_ROWS = 1_048_576
# Excel counts in UTF-16, where an emoji takes two.
LONGEST_CELL = 32_767
_PIECE = 16_000
_COLOURS = {"passed": "#0a7344", "failed": "#b9251b", "error": "#8f5400"}


class _Book:
    def __init__(self, output: io.BytesIO) -> None:
        self.file = Workbook(output, {"constant_memory": True})
        self.figure = self.file.add_format({"valign": "top", "align": "left"})
        # With the format "@", a cell stays text even when someone edits it.
        text = {"valign": "top", "text_wrap": True, "num_format": "@"}
        self.text = self.file.add_format(text)
        self.heading = self.file.add_format(text | {"bold": True, "bg_color": "#ededff"})
        self.outcomes = {
            key: self.file.add_format(text | {"bold": True, "font_color": c}) for key, c in _COLOURS.items()
        }
        self._long_texts: dict[str, int] = {}

    def fitted(self, text: str) -> str:
        if len(text) <= _PIECE or len(text.encode("utf-16-le")) <= 2 * LONGEST_CELL:
            return text
        number = self._long_texts.setdefault(text, len(self._long_texts) + 1)
        return f"{text[:_PIECE]}… [Too long for a cell. All of it is text {number} on the sheet “Long texts”.]"

    def close(self) -> None:
        if self._long_texts:
            table = _Table(self, "Long texts", {"Number": 10, "Piece": 10, "Text": 120})
            for text, number in self._long_texts.items():
                for piece, start in enumerate(range(0, len(text), _PIECE), 1):
                    table.add({"Number": number, "Piece": piece, "Text": text[start : start + _PIECE]})
        self.file.close()


class _Table:
    """A sheet, which goes on in another when it is full."""

    def __init__(self, book: _Book, name: str, columns: Mapping[str, int], *, has_filter: bool = False) -> None:
        self._book, self._name, self._columns, self._has_filter = book, name, columns, has_filter
        self._sheets = 0
        self._begin_sheet()

    def _begin_sheet(self) -> None:
        self._sheets, self._row = self._sheets + 1, 0
        self._sheet: Any = self._book.file.add_worksheet(self._name + (f" {self._sheets}" if self._sheets > 1 else ""))
        self._sheet.freeze_panes(1, 1)
        self._sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{MOST_ROWS}"})
        for index, (heading, width) in enumerate(self._columns.items()):
            self._sheet.set_column(index, index, width)
            self._sheet.write_string(0, index, heading, self._book.heading)

    def add(self, row: Row) -> None:
        if self._row + 1 == MOST_ROWS:
            self.finish()
            self._begin_sheet()
        self._row += 1
        for index, heading in enumerate(self._columns):
            value = row.get(heading, "")
            if not isinstance(value, str):
                self._sheet.write_number(self._row, index, value, self._book.figure)
            elif value:
                style = self._book.outcomes.get(value) if heading.endswith("utcome") else None
                self._sheet.write_string(self._row, index, self._book.fitted(legible(value)), style or self._book.text)

    def finish(self) -> None:
        if self._has_filter:
            self._sheet.autofilter(0, 0, self._row, len(self._columns) - 1)


def as_xlsx(run: Run) -> bytes:
    reading, output = Reading(run), io.BytesIO()
    book = _Book(output)
    title = f"Run {run.pk}"
    summary = _Table(book, "Summary", {"Turnproof": 16, title: 100})
    notes = (reading.warning, reading.before_overruling, reading.comparison, reading.link)
    outcome = [("Outcome", reading.report["outcome"]), ("Results", counts(reading.report))]
    for label, value in [*outcome, *reading.facts, *(("", note) for note in notes if note)]:
        summary.add({"Turnproof": label, title: value})
    tests = _Table(book, "Tests", TEST_COLUMNS, has_filter=True)
    conditions = _Table(book, "Conditions", CONDITION_COLUMNS, has_filter=True)
    for test in reading.tests():
        tests.add(row_of_test(test))
        for row in rows_of_conditions(test):
            conditions.add(row)
    tests.finish()
    conditions.finish()
    book.close()
    return output.getvalue()
