"""The tests in one table, which has a row for each turn."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from studio.exchange.importers.drafts import CaseDraft, SuiteDraft, TurnDraft
from studio.exchange.importers.spreadsheets import cells
from studio.exchange.importers.spreadsheets.columns import IGNORE, ONLY_ONE, UNKNOWN, USES, Column
from studio.exchange.source import FileError, Spot
from studio.lib.tables import Line, Table
from studio.lib.text import shorten


def _key(name: str) -> str:
    """A test's name is typed again on each of its rows, and not always alike."""
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")


@dataclass
class _Rows:
    """One test's rows: for each turn its number, if it has one, and its rows."""

    name: str
    turns: list[tuple[int | None, list[Line]]] = field(default_factory=list)
    numbers: set[int | None] = field(default_factory=set)


@dataclass
class Sheet:
    # The file, and the sheet if the workbook has several.
    name: str
    table: Table
    columns: list[Column]

    def at(self, row: Line) -> Spot:
        return Spot(self.name, row.number)

    @cached_property
    def place_of(self) -> dict[str, int]:
        return {column.use: column.place for column in self.columns}

    def cell(self, row: Line, use: str) -> str:
        return row.cell(self.place_of[use]) if use in self.place_of else ""

    def fault(self, row: Line, place: int, cause: object) -> FileError:
        return self.at(row).error(f"In the column “{shorten(self.columns[place].label, 40)}”: {cause}")

    def check_columns(self) -> None:
        at = self.at(self.table.header)
        if "user" not in self.place_of:
            names = shorten(", ".join(column.label for column in self.columns), 200)
            raise at.error(f"Choose the column that holds the user’s message, or call it User. There are: {names}.")
        for use in ONLY_ONE:
            if len(rivals := [f"“{column.label}”" for column in self.columns if column.use == use]) > 1:
                raise at.error(f"Only one of {' and '.join(rivals)} can be “{USES[use]}”. Choose one.")

    def _name(self, row: Line) -> str:
        return " ".join(self.cell(row, "test").split())

    def _number(self, row: Line) -> int | None:
        text = self.cell(row, "turn").strip().removesuffix(".0").removesuffix(".")
        if text and not (text.isdecimal() and len(text) < 10):
            raise self.fault(row, self.place_of["turn"], f"“{shorten(text, 40)}” must be a whole number.")
        return int(text) if text else None

    def _says(self, row: Line) -> bool:
        return bool(self.cell(row, "user").strip()) and (row.number, self.place_of["user"]) not in self.table.merged

    def _grouped(self) -> list[_Rows]:
        """A row with no name goes on with the test above it, and one with no message with the turn above it."""
        tests: list[_Rows] = []
        by_name: dict[str, _Rows] = {}
        test, is_named = None, False
        for row in self.table.rows:
            name, number, says = self._name(row), self._number(row), self._says(row)
            is_named = is_named or bool(name)
            if name and (test is None or _key(name) != _key(test.name)):
                # Only numbers show that rows which stand apart are of one conversation.
                test = None if number is None else by_name.get(_key(name))
            elif says and not is_named and number is None:
                test = None
            if test is None or (says and number is not None and number in test.numbers):
                test = _Rows(name or (test.name if test else ""))
                tests.append(test)
                by_name[_key(test.name)] = test
            if says or not test.turns or (number is not None and number not in test.numbers):
                test.turns.append((number, []))
                test.numbers.add(number)
            rows = next(rows for at, rows in reversed(test.turns) if number in (None, at))
            rows.append(row)
        return tests

    def _filled(self, row: Line) -> Iterator[tuple[Column, str]]:
        return ((column, cell) for column, cell in zip(self.columns, row.cells, strict=False) if cell.strip())

    def _read_row(self, row: Line, test: CaseDraft, turn: TurnDraft, unknown: dict[Column, Line]) -> None:
        place = self.place_of.get("ignore_case", 0)
        try:
            ignore_case = cells.is_yes(self.cell(row, "ignore_case"))
            for column, cell in self._filled(row):
                place = column.place
                if (row.number, place) in self.table.merged and row.number != turn.at.line:
                    continue
                if column.use == UNKNOWN:
                    unknown.setdefault(column, row)
                elif column.use == "tags":
                    test.settings.setdefault("tags", []).extend(cells.names(cell))
                elif column.use == "starting_slots":
                    for name, value in cells.starting_slots(cell).items():
                        if test.settings.setdefault("slots", {}).setdefault(name, value) != value:
                            raise ValueError(f"An earlier row of this test gives “{shorten(name, 40)}” another value.")
                for condition in cells.conditions(column.use, cell, ignore_case=ignore_case):
                    turn.check(self.at(row), **condition)
        except ValueError as error:
            raise self.fault(row, place, error) from None

    def _read_test(self, found: _Rows, suite: SuiteDraft) -> None:
        turns = found.turns if None in found.numbers else sorted(found.turns, key=lambda turn: turn[0] or 0)
        messages = [self.cell(rows[0], "user") for _, rows in turns]
        if not (first := next(filter(str.strip, messages), "")):
            for row in (row for _, rows in turns for row in rows):
                suite.lose(self.at(row), "This row is of no test that has a message, so it is left out.")
            return
        test = CaseDraft(self.at(turns[0][1][0]), found.name or shorten(first, 80))
        unknown: dict[Column, Line] = {}
        for (_, rows), message in zip(turns, messages, strict=True):
            turn = TurnDraft(self.at(rows[0]), {"user": message} if message.strip() else {"greeting": True})
            for row in rows:
                self._read_row(row, test, turn, unknown)
                if (name := self._name(row)) not in ("", found.name):
                    suite.note_once(self.at(row), f"“{name}” is taken as the same test as “{found.name}”.")
            if message.strip() or (turn.conditions and not test.turns):
                test.turns.append(turn)
            elif test.turns:
                test.turns[-1].conditions += turn.conditions
        if "greeting" in test.turns[0].settings:
            suite.note(test.at, "This test opens with no message, so its first conditions check the bot’s greeting.")
        for column, row in unknown.items():
            test.lose(
                self.at(row), f"The column “{shorten(column.label, 60)}” was not understood, so it is not checked."
            )
        suite.tests.append(test)

    def read_into(self, suite: SuiteDraft) -> None:
        self.check_columns()
        header = self.at(self.table.header)
        for line in self.table.above:
            if line.filled > 2:
                suite.lose(self.at(line), "This line is above the column names, so it is left out.")
        for column in self.columns:
            label = shorten(column.label, 60)
            if not any(row.cell(column.place).strip() for row in self.table.rows):
                continue
            if column.use == IGNORE:
                suite.lose(header, f"The column “{label}” is left out.")
            elif column.is_exact_by_guess:
                suite.note(
                    header, f"“{label}” is taken as the exact reply. If it has only a part, choose “Reply contains”."
                )
            elif column.use in ("contains", "not_contains"):
                for row in (row for row in self.table.rows if "\n" in row.cell(column.place).strip()):
                    suite.note_once(
                        self.at(row),
                        f"A cell of “{label}” has several lines, which are looked for as one text. To look for each, "
                        "put it in a row or a column of its own.",
                    )
        for found in self._grouped():
            self._read_test(found, suite)
