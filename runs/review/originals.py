"""What was overruled, and how things stood before."""

from collections import Counter
from copy import copy

from django.db.models import QuerySet

from runs.models import Overruling, Result, Run
from studio.lib.conversation import Outcome

COUNTS = {Outcome.PASSED: "passed", Outcome.FAILED: "failed", Outcome.ERROR: "errors"}


def overrulings_of(whole: Run | Result) -> QuerySet[Overruling]:
    found = Overruling.objects.filter(result__run=whole) if isinstance(whole, Run) else whole.overrulings.all()
    heavy = ("turn__reply", "turn__text", "turn__verdicts", "turn__evidence", "result__test")
    return found.select_related("turn", "result").defer(*heavy)


def as_it_ended(result: Result) -> Result:
    """A copy with the ending that it had before any overruling. It is not to be saved."""
    ended = copy(result)
    if result.original_status:
        vars(ended).update(result.original_ending, status=result.original_status)
    return ended


def as_it_was(run: Run) -> Run:
    """A copy with the counts that it had before any overruling. It is not to be saved."""
    changes: Counter[str] = Counter()
    for status, original in run.results.exclude(original_status="").values_list("status", "original_status"):
        changes[status] -= 1
        changes[original] += 1
    was = copy(run)
    for outcome, name in COUNTS.items():
        setattr(was, name, getattr(run, name) + changes[outcome])
    return was
