"""Keeps a test's state when a transaction first writes to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django.db import transaction

from studio.accounts.audit import current_actor
from studio.exchange.loading import case_data
from studio.history.agents import agent_keys, agents_in
from studio.history.models import CaseChange
from studio.lib.conversation import fingerprint
from studio.lib.transactions import awaiting_commit
from studio.suites.auditing import record_cases
from studio.suites.finding import lock_cases
from studio.suites.models import Case

# Keeps a query's parameters, and the tests in memory, within bounds.
_BATCH = 900


def _batches(keys: Iterable[int]) -> Iterator[list[int]]:
    ordered = sorted(keys)
    return (ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH))


def _fingerprints(state: dict[str, Any] | None) -> tuple[str, str]:
    """Of its name and tags, and of the rest, which a run's verdicts speak of."""
    if state is None:
        return "", ""
    return fingerprint([state["name"], state["tags"]]), fingerprint(state | {"name": "", "tags": []})


@dataclass
class _Noted:
    """Called after the commit, when it is known which of the tests really changed."""

    are_new: bool
    # By test, its change and the fingerprints of its state before.
    changes: dict[int, tuple[int, tuple[str, str]]] = field(default_factory=dict)

    def __call__(self) -> None:
        cases: list[Case] = []
        relabelled: set[int] = set()
        for batch in _batches(self.changes):
            found = Case.everything.filter(pk__in=batch)
            now = {} if self.are_new else {pk: _fingerprints(state) for pk, state in case_data(found).items()}
            relabelled |= {pk for pk, (_, rest) in now.items() if rest == self.changes[pk][1][1]}
            if same := [pk for pk, fingerprints in now.items() if fingerprints == self.changes[pk][1]]:
                CaseChange.objects.filter(pk__in=[self.changes[pk][0] for pk in same]).delete()
            cases += found.exclude(pk__in=same).select_related("suite").only("name", "suite__name")
        for suite, group in groupby(sorted(cases, key=lambda case: case.suite_id), lambda case: case.suite):
            changed = list(group)
            if any(case.pk not in relabelled for case in changed):
                suite.note_change_of_tests()
            if self.are_new:
                record_cases("added", changed, "to {}", suite)
            else:
                record_cases("changed", changed, "in {}", suite, often=len(changed) == 1)
        current_actor().is_accounted_for = True


def note_changes(cases: set[int], *, are_new: bool) -> None:
    for earlier in awaiting_commit(_Noted):
        cases = {pk for pk in cases if pk not in earlier.changes}
    if not cases:
        return
    noted, deed, keys = _Noted(are_new), current_actor().signature, {} if are_new else agent_keys()
    for batch in _batches(cases):
        if are_new:
            changes = [CaseChange(case_id=pk, **deed) for pk in batch]
        else:
            lock_cases(pk__in=batch)
            states = case_data(Case.everything.filter(pk__in=batch)).items()
            changes = [CaseChange(case_id=pk, before=was, agents=agents_in(was, keys), **deed) for pk, was in states]
        for change in CaseChange.objects.bulk_create(changes):
            noted.changes[change.case_id] = change.pk, _fingerprints(change.before)
    transaction.on_commit(noted)
