"""What was overruled, and how things stood before."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from typing import Any, Protocol, TypeVar

from django.db.models import Prefetch, QuerySet, prefetch_related_objects

from runs.models import Overruling, Result, Run
from studio.lib.conversation import Outcome

COUNTS = {Outcome.PASSED: "passed", Outcome.FAILED: "failed", Outcome.ERROR: "errors"}
_READ = "overrulings_read"


class _Ended(Protocol):
    @property
    def original_status(self) -> Any: ...
    @property
    def original_ending(self) -> Any: ...


E = TypeVar("E", bound=_Ended)


def _light() -> QuerySet[Overruling]:
    own = (field.name for field in Overruling._meta.concrete_fields)
    of_turn = ("turn__repeat", "turn__attempt", "turn__position")
    of_result = ("result__run", "result__name", "result__status", "result__original_status")
    return Overruling.objects.select_related("turn", "result").only(*own, *of_turn, *of_result)


def read_overrulings(results: Iterable[Result]) -> None:
    """In one query for them all."""
    overruled = [result for result in results if result.original_status]
    prefetch_related_objects(overruled, Prefetch("overrulings", _light()))


def read_overrulings_of_runs(runs: Iterable[Run | None]) -> None:
    """In one query for them all, for a page that is about to show them."""
    by_run: dict[int, list[Overruling]] = {}
    for run in runs:
        if run and run.overruled and _READ not in vars(run):
            vars(run)[_READ] = by_run.setdefault(run.pk, [])
    for overruling in _light().filter(result__run__in=by_run) if by_run else ():
        by_run[overruling.result.run_id].append(overruling)


def overrulings_of(whole: Run | Result) -> list[Overruling]:
    if isinstance(whole, Run):
        return list(vars(whole).get(_READ) or _light().filter(result__run=whole))
    read_overrulings([whole])
    return list(whole.overrulings.all())


def as_it_ended(result: E) -> E:
    """With the ending that it had before any overruling. It is not to be changed or saved."""
    if not result.original_status:
        return result
    ended = copy(result)
    vars(ended).update(result.original_ending, status=result.original_status)
    return ended


def as_it_was(run: Run) -> Run:
    """A copy with the counts that it had before any overruling. It is not to be saved."""
    changes: Counter[str] = Counter()
    for result in {overruling.result for overruling in overrulings_of(run)}:
        changes[result.status] -= 1
        changes[result.original_status] += 1
    was = copy(run)
    for outcome, name in COUNTS.items():
        setattr(was, name, getattr(run, name) + changes[outcome])
    return was
