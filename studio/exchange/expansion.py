"""From a test with variables or rows to the plain tests that are played."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from studio.exchange.document import CaseDocument
from studio.lib.placeholders import Fillable, Given, TypoError, placeholder, spelt
from studio.lib.spec import FieldError, Place
from studio.suites.rows import ROW_ID, Row, cells_of, columns_of, identified

# In characters, with every row's values put in: of one test, and of all such tests in one file or run.
MOST_PER_TEST = 20_000_000
MOST_IN_ALL = 100_000_000

F = TypeVar("F", bound=Fillable)


@dataclass
class Instance:
    """A test as one row plays it. A test with no rows has one, whose number is 0."""

    test: CaseDocument
    number: int = 0
    row_id: str = ""
    row: Row = field(default_factory=dict)
    # With any, it must not be played. What could not be filled is left as it was written.
    faults: list[tuple[Place, str]] = field(default_factory=list)

    @property
    def cause(self) -> str:
        """Opens the message of a fault that its values bring about."""
        return f"With the values of row {self.number}: " if self.number else "With the test's variables: "


def expanded_size(test: CaseDocument) -> int:
    """About how many characters its instances hold, found without making them."""
    if not (test.rows or test.variables):
        return 0
    rows, uses = test.rows or [{}], Counter(test.names_used)
    written = len(json.dumps([test.slots, [turn.as_data() for turn in test.turns]], ensure_ascii=False))
    defaults = {name: len(spelt(value)) * uses[name] for name, value in test.variables.items()}
    cells = sum(len(spelt(value)) * uses[name] - defaults.get(name, 0) for row in rows for name, value in row.items())
    return len(rows) * (written + sum(defaults.values())) + cells


def too_large(size: int, limit: int) -> str:
    """Why it is refused, or "" if it is not."""
    if size <= limit:
        return ""
    return f"With the values of all rows put in, it comes to {size:,} characters, and the limit is {limit:,}."


def expand(test: CaseDocument) -> Iterator[Instance]:
    """One instance for each row. A test that is too large gives a single one, with that fault."""
    plain = test.model_copy(update={"variables": {}, "rows": None}) if test.rows or test.variables else test
    if fault := too_large(expanded_size(test), MOST_PER_TEST):
        yield Instance(plain, faults=[(("rows" if test.rows else "variables",), fault)])
    elif not test.rows:
        yield _fill(Instance(plain), test.variables, set())
    else:
        columns = set(columns_of(test.rows))
        for number, row in enumerate(identified(test.rows), 1):
            instance = _fill(Instance(plain, number, row[ROW_ID], cells_of(row)), test.variables, columns)
            instance.test.name = f"{test.name} [{number}]"
            yield instance


def _fill(instance: Instance, variables: Given, columns: set[str]) -> Instance:
    given = {**variables, **instance.row}
    missing = columns.difference(given)

    def filled(spec: F, *place: str | int) -> F:
        try:
            if missing and (name := next((name for name in spec.names if name in missing), None)):
                instance.faults.append((place, f"Row {instance.number} has no value for {placeholder(name)}."))
                return spec
            return spec.filled(given)
        except FieldError as error:
            cause = "" if isinstance(error, TypoError) else instance.cause
            instance.faults.append(((*place, *error.place), f"{cause}{error}"))
            return spec

    turns = []
    for t, turn in enumerate(instance.test.turns):
        conditions = [filled(condition, "turns", t, "conditions", c) for c, condition in enumerate(turn.conditions)]
        if given or instance.number:
            turns.append(filled(turn, "turns", t).model_copy(update={"conditions": conditions}))
    if given or instance.number:
        instance.test = filled(instance.test).model_copy(update={"turns": turns})
    return instance
