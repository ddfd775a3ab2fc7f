"""Each test of a run beside the same test in another, and the group that this puts it in."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from runs.comparison.baselines import Choice
from runs.models import Run
from runs.remembering import once_finished
from studio.lib.conversation import Outcome

# In the order in which they are listed.
TITLES = {
    "newly-failing": "Newly failing",
    "new-failing": "New and failing",
    "only-failing": "Failing, with no verdict to compare",
    "failed": "Failed",
    "error": "Could not be checked",
    "still-failing": "Still failing",
    "recovered": "Recovered",
    "new": "New and passing",
    "removed": "Removed",
    "flaky": "Passed after a retry",
    "running": "Running",
    "passed": "Passed",
    "waiting": "Waiting",
}
# What stands in for the other run's outcome where it has none.
NEW, LEFT_OUT, NOT_COMPARED = "new", "left out", "not compared"
_IF_FAILED = {
    Outcome.PASSED.value: "newly-failing",
    Outcome.FAILED.value: "still-failing",
    NEW: "new-failing",
    NOT_COMPARED: "failed",
}
_IF_PASSED = {Outcome.FAILED.value: "recovered", NEW: "new"}


class Row(NamedTuple):
    """As little of a result as grouping needs, since all of both runs' are read."""

    pk: int
    case_uid: str
    row_uid: str
    name: str
    status: str


@dataclass(slots=True)
class Pair:
    """For a removed test, `row` is of the other run."""

    row: Row
    group: str
    before: str
    is_flaky: bool = False
    other_pk: int | None = None


def group_of(status: str, before: str, flaky: bool) -> str:
    """Only two real verdicts make a change: an error on either side tells nothing about the bot."""
    if status == "failed":
        return _IF_FAILED.get(before, "only-failing")
    if status == "passed":
        return _IF_PASSED.get(before, "flaky" if flaky else "passed")
    return status


@once_finished
def _rows(run: Run) -> list[Row]:
    # `Row._make` would cost a call in Python for each.
    return sorted(map(partial(tuple.__new__, Row), run.results.order_by().values_list(*Row._fields)))


def _by_unique_name(rows: list[Row]) -> dict[str, Row]:
    uses = Counter(row.name for row in rows)
    return {row.name: row for row in rows if uses[row.name] == 1}


def match(rows: list[Row], others: list[Row], *, by_name_too: bool) -> dict[int, Row]:
    """For each of `rows` that has one, the same test among `others`."""
    by_id = {(other.case_uid, other.row_uid): other for other in others}
    found = {row.pk: other for row in rows if (other := by_id.pop((row.case_uid, row.row_uid), None))}
    if by_name_too:
        named = _by_unique_name(list(by_id.values()))
        unmatched = _by_unique_name([row for row in rows if row.pk not in found])
        found |= {row.pk: named[name] for name, row in unmatched.items() if name in named}
    return found


def pair_up(choice: Choice) -> list[Pair]:
    run, other = choice.run, choice.other
    # A file need not have ids, and a copy of a suite has its own.
    by_name_too = not run.suite_id or run.suite_id != (other and other.suite_id)
    return _pairs(run, other, by_name_too, run.scope == Run.Scope.SUITE or other == choice.source)


@once_finished
def _pairs(run: Run, other: Run | None, by_name_too: bool, with_removed: bool) -> list[Pair]:
    rows = _rows(run)
    flaky = set(run.results.filter(flaky=True).order_by().values_list("pk", flat=True)) if run.flaky else ()
    if other is None:
        return [
            Pair(row, group_of(row.status, NOT_COMPARED, row.pk in flaky), NOT_COMPARED, row.pk in flaky)
            for row in rows
        ]
    others = _rows(other)
    found = match(rows, others, by_name_too=by_name_too)
    # Only a run of the whole suite shows that a test was not in the suite.
    absent = NEW if other.scope == Run.Scope.SUITE else LEFT_OUT
    pairs = []
    for row in rows:
        twin = found.get(row.pk)
        before, is_flaky = twin.status if twin else absent, row.pk in flaky
        pairs.append(Pair(row, group_of(row.status, before, is_flaky), before, is_flaky, twin.pk if twin else None))
    if with_removed and len(found) < len(others):
        kept = {twin.pk for twin in found.values()}
        pairs += [Pair(row, "removed", row.status) for row in others if row.pk not in kept]
    return pairs
