"""From a test with variables or rows to the plain tests that are played."""

import json
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass, field

from studio.exchange.document import CaseDocument
from studio.lib.placeholders import spelt
from studio.lib.spec import LONGEST_NAME, Place
from studio.suites.filling import F, Filling, fillings

# In characters, with every row's values put in: of one test, and of all such tests in one file or run.
MOST_PER_TEST = 20_000_000
MOST_IN_ALL = 100_000_000


@dataclass
class Instance:
    """A test as one row plays it."""

    test: CaseDocument
    filling: Filling
    # With any, it must not be played. What could not be filled is left as it was written.
    faults: list[tuple[Place, str]] = field(default_factory=list)

    @property
    def fault(self) -> str:
        return " ".join(located(place, message) for place, message in self.faults[:3])


def located(place: Place, message: str) -> str:
    numbers = [step + 1 for step in place if isinstance(step, int)]
    where = ", ".join(f"{noun} {number}" for noun, number in zip(("Turn", "condition"), numbers, strict=False))
    return f"{where}: {message}" if where else message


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


def size_fault(test: CaseDocument) -> str:
    return too_large(expanded_size(test), MOST_PER_TEST)


def expand(test: CaseDocument, only: Set[str] | None = None) -> Iterator[Instance]:
    """One instance for each row, or for the rows with these ids. Those of a test that is too large have no turns."""
    plain = test.model_copy(update={"variables": {}, "rows": None})
    fault = size_fault(test)
    for filling in fillings(test.variables, test.rows):
        if only is None or not filling.number or filling.row_id in only:
            if fault:
                instance = Instance(plain.model_copy(update={"turns": [], "slots": {}}), filling, [((), fault)])
            else:
                instance = _fill(plain, filling)
            if filling.number:
                suffix = f" [{filling.number}]"
                instance.test.name = test.name[: LONGEST_NAME - len(suffix)] + suffix
            yield instance


def _fill(test: CaseDocument, filling: Filling) -> Instance:
    faults: list[tuple[Place, str]] = []

    def filled(spec: F, *place: str | int) -> F:
        spec, error = filling.attempt(spec)
        if error:
            faults.append(((*place, *error.place), str(error)))
        return spec

    turns = []
    for t, turn in enumerate(test.turns):
        conditions = [filled(condition, "turns", t, "conditions", c) for c, condition in enumerate(turn.conditions)]
        turns.append(filled(turn, "turns", t).model_copy(update={"conditions": conditions}))
    return Instance(filled(test).model_copy(update={"turns": turns}), filling, faults)
