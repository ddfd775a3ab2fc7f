"""The values with which a test is played: its variables, and over them one of its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from studio.lib.placeholders import Fillable, TypoError, in_brief, placeholder
from studio.lib.spec import FieldError
from studio.suites.rows import ROW_ID, Row, cells_of, columns_of, identified

F = TypeVar("F", bound=Fillable)


@dataclass
class Filling:
    """A test with no rows has one, whose number is 0."""

    variables: Row = field(default_factory=dict)
    number: int = 0
    row_id: str = ""
    row: Row = field(default_factory=dict)
    # Those of all the rows, since this one may lack some.
    columns: Sequence[str] = ()

    @cached_property
    def given(self) -> Row:
        return self.variables | self.row

    @property
    def label(self) -> str:
        return f"Row {self.number}: {in_brief(self.row)}"

    def blame(self, error: FieldError) -> FieldError:
        """For a fault that these values bring about."""
        cause = f"With the values of row {self.number}" if self.number else "With the test's variables"
        return FieldError(error.place, f"{cause}: {error}")

    def apply(self, spec: F) -> F:
        """The spec itself if it uses no value. Raises FieldError."""
        if missing := [name for name in self.columns if name not in self.given]:
            for name in spec.names:
                if name in missing:
                    raise FieldError(next(iter(spec.uses)), f"Row {self.number} has no value for {placeholder(name)}.")
        try:
            return spec.filled(self.given)
        except TypoError:
            raise
        except FieldError as error:
            raise self.blame(error) from None

    def attempt(self, spec: F) -> tuple[F, FieldError | None]:
        """What cannot be filled is left as it was written."""
        try:
            return self.apply(spec), None
        except FieldError as error:
            return spec, error


def fillings(variables: Row, rows: Sequence[Row] | None) -> Iterator[Filling]:
    if not rows:
        yield Filling(variables)
        return
    columns = columns_of(rows)
    for number, row in enumerate(identified(rows), 1):
        yield Filling(variables, number, row[ROW_ID], cells_of(row), columns)
