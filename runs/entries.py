"""What a run plays: one entry for each test, or for each of its rows. Every run is started from these."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any, Self

from runs.engine.plan import Plan
from runs.planning import CannotStartError
from runs.staleness import Substance, of_row
from studio.exchange.document import CaseDocument
from studio.exchange.expansion import MOST_IN_ALL, expand, expanded_size, too_large
from studio.lib.conversation import fingerprint
from studio.lib.encoded import Encoded

# A test as a suite file holds it, or already validated.
Written = dict[str, Any] | CaseDocument
# For each saved test, the ids of the rows to play.
ChosenRows = Mapping[int, Set[str]]
Mask = Callable[[Any], Any]
NO_TEST = Encoded()


@dataclass(slots=True)
class Entry:
    case_id: int | None
    case_uid: str
    fingerprint: str
    # None if it has not been validated, as a stored test with no variables need not be.
    document: CaseDocument | None
    # What is stored of it: the test, its row, and why it cannot be played.
    name: str = ""
    test: Encoded = NO_TEST
    row: Mapping[str, Any] = field(default_factory=dict)
    row_id: str = ""
    fault: str = ""
    starts_whole_test: bool = True

    def holding(self, data: dict[str, Any], mask: Mask) -> Self:
        data = mask(data)
        self.name, self.test = data["name"], Encoded.of(data)
        return self


def entries_of(
    plan: Plan,
    tests: Iterable[tuple[int | None, Written]],
    only: ChosenRows | None = None,
    mask: Mask = lambda value: value,
) -> list[Entry]:
    """`mask` is given all that is stored. Raises CannotStartError."""
    substance = Substance(plan.agents)
    namesakes: Counter[str] = Counter()
    wholes = []
    for case_id, test in tests:
        data, document = (test.as_data(), test) if isinstance(test, CaseDocument) else (test, None)
        if not (uid := data.get("id")):
            uid = fingerprint([data["name"], namesakes[data["name"]]])
            namesakes[data["name"]] += 1
        whole = Entry(case_id, uid, substance.of(data), document)
        if data.get("rows") or data.get("variables"):
            whole.document = document or CaseDocument.model_validate(data)
        else:
            whole.holding(data, mask)
        wholes.append(whole)
    if fault := too_large(sum(expanded_size(whole.document) for whole in wholes if whole.document), MOST_IN_ALL):
        raise CannotStartError(f"This run is too large. {fault} Run fewer tests at a time.")
    return [
        entry
        for whole in wholes
        for entry in ([whole] if whole.test else _expanded(whole, (only or {}).get(whole.case_id or 0), mask))
    ]


def _expanded(whole: Entry, chosen: Set[str] | None, mask: Mask) -> list[Entry]:
    assert whole.document is not None
    # A result from before the test had rows stands for all of them.
    instances = list(expand(whole.document, None if chosen is None or "" in chosen else chosen))
    is_whole = len(instances) >= len(whole.document.rows or ()) or not chosen
    return [
        Entry(
            whole.case_id,
            whole.case_uid,
            of_row(whole.fingerprint, instance.filling.row),
            instance.test,
            row=mask(instance.filling.row),
            row_id=instance.filling.row_id,
            fault=mask(instance.fault),
            starts_whole_test=is_whole and instance is instances[0],
        ).holding(instance.test.as_data(), mask)
        for instance in instances
    ]
