"""What was overruled, and how things stood before."""

from collections import Counter
from collections.abc import Iterable
from copy import copy

from django.db.models import Prefetch, QuerySet, prefetch_related_objects

from runs.models import Overruling, Result, Run
from studio.lib.conversation import Outcome

COUNTS = {Outcome.PASSED: "passed", Outcome.FAILED: "failed", Outcome.ERROR: "errors"}


def _light() -> QuerySet[Overruling]:
    heavy = ("turn__reply", "turn__text", "turn__verdicts", "turn__evidence", "result__test")
    return Overruling.objects.select_related("turn", "result").defer(*heavy)


def read_overrulings(results: Iterable[Result]) -> None:
    """In one query for them all."""
    overruled = [result for result in results if result.original_status]
    prefetch_related_objects(overruled, Prefetch("overrulings", _light()))


def overrulings_of(whole: Run | Result) -> QuerySet[Overruling]:
    if isinstance(whole, Run):
        return _light().filter(result__run=whole)
    read_overrulings([whole])
    return whole.overrulings.all()


def as_it_ended(result: Result) -> Result:
    """A copy with the ending that it had before any overruling. It is not to be saved."""
    ended = copy(result)
    if result.original_status:
        vars(ended).update(result.original_ending, status=result.original_status)
    return ended


def as_it_was(run: Run) -> Run:
    """A copy with the counts that it had before any overruling. It is not to be saved."""
    changes: Counter[str] = Counter()
    # By way of the overrulings, so that the run's other results are not read.
    overruled = Result.objects.filter(pk__in=Overruling.objects.filter(result__run=run).values("result"))
    for status, original in overruled.order_by().values_list("status", "original_status"):
        changes[status] -= 1
        changes[original] += 1
    was = copy(run)
    for outcome, name in COUNTS.items():
        setattr(was, name, getattr(run, name) + changes[outcome])
    return was
