"""What a run plays: one entry for each test, or for each of its rows. Every run is started from these."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import Any

from runs.engine.plan import Plan
from runs.planning import CannotStartError
from runs.staleness import Substance, of_row
from studio.exchange.document import CaseDocument
from studio.exchange.expansion import MOST_IN_ALL, expand, expanded_size, too_large
from studio.lib.conversation import fingerprint
from studio.suites.filling import Filling

# A test as a suite file holds it, or already validated.
Written = dict[str, Any] | CaseDocument
# For each saved test, the ids of the rows to play.
ChosenRows = Mapping[int, Set[str]]


@dataclass
class Entry:
    case_id: int | None
    case_uid: str
    data: dict[str, Any]
    fingerprint: str
    # None if it has not been validated, as a stored test with no variables need not be.
    document: CaseDocument | None = None
    filling: Filling = field(default_factory=Filling)
    # Why it cannot be played.
    fault: str = ""
    starts_whole_test: bool = True


def entries_of(plan: Plan, tests: Iterable[tuple[int | None, Written]], only: ChosenRows | None = None) -> list[Entry]:
    """Raises CannotStartError."""
    substance = Substance(plan.agents)
    namesakes: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    wholes = []
    for case_id, test in tests:
        data, document = (test.as_data(), test) if isinstance(test, CaseDocument) else (test, None)
        uid = data.get("id") or fingerprint([data["name"], next(namesakes[data["name"]])])
        if _has_values(data):
            document = document or CaseDocument.model_validate(data)
        wholes.append(Entry(case_id, uid, data, substance.of(data), document))
    if fault := too_large(sum(expanded_size(whole.document) for whole in wholes if whole.document), MOST_IN_ALL):
        raise CannotStartError(f"This run is too large. {fault} Run fewer tests at a time.")
    return [
        entry
        for whole in wholes
        for entry in (_expanded(whole, (only or {}).get(whole.case_id or 0)) if _has_values(whole.data) else [whole])
    ]


def _has_values(data: Mapping[str, Any]) -> bool:
    return bool(data.get("rows") or data.get("variables"))


def _expanded(whole: Entry, chosen: Set[str] | None) -> list[Entry]:
    assert whole.document is not None
    # A result from before the test had rows stands for all of them.
    instances = list(expand(whole.document, None if chosen is None or "" in chosen else chosen))
    is_whole = len(instances) >= len(whole.document.rows or ()) or not chosen
    return [
        Entry(
            whole.case_id,
            whole.case_uid,
            instance.test.as_data(),
            of_row(whole.fingerprint, instance.filling.row),
            instance.test,
            instance.filling,
            instance.fault,
            is_whole and instance is instances[0],
        )
        for instance in instances
    ]
