"""Keeps a test's state when a transaction first writes to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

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


@dataclass
class _Noted:
    """Called after the commit, when it is known which of the tests really changed."""

    are_new: bool
    # By test, its change and a fingerprint of its state before.
    changes: dict[int, tuple[int, str]] = field(default_factory=dict)

    def __call__(self) -> None:
        cases: list[Case] = []
        for batch in _batches(self.changes):
            found = Case.everything.filter(pk__in=batch)
            states = {} if self.are_new else case_data(found)
            if same := [pk for pk, state in states.items() if fingerprint(state) == self.changes[pk][1]]:
                CaseChange.objects.filter(pk__in=[self.changes[pk][0] for pk in same]).delete()
            cases += found.exclude(pk__in=same).select_related("suite").only("name", "suite__name")
        for suite, group in groupby(sorted(cases, key=lambda case: case.suite_id), lambda case: case.suite):
            if self.are_new:
                record_cases("added", list(group), "to {}", suite)
            else:
                record_cases("changed", (changed := list(group)), "in {}", suite, often=len(changed) == 1)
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
            noted.changes[change.case_id] = change.pk, fingerprint(change.before) if change.before else ""
    transaction.on_commit(noted)
