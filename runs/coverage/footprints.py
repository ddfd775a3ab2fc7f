"""What saved conditions check, found from their footprints without reading the conditions themselves."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Min, OuterRef, QuerySet, Subquery

from conditions.models import Condition, footprint_of
from conditions.subjects import Subject
from studio.suites.models import Case

BATCH = 5000
# Up to this many tests, reading their conditions is quicker than reading the index of the whole studio.
FEW_TESTS = 1000


class Footprint(NamedTuple):
    text: str
    subjects: list[Subject]
    sights: list[str]
    # A condition that has it, whether deleted or not.
    example: int


def _fill_in() -> None:
    """For conditions that were saved before footprints were."""
    blank = Condition.everything.filter(footprint="")
    while conditions := list(blank.select_related("agent").order_by()[:BATCH]):
        alike = defaultdict(list)
        for condition in conditions:
            alike[footprint_of(condition.spec)].append(condition.pk)
        for footprint, ids in alike.items():
            blank.filter(pk__in=ids).update(footprint=footprint)


def footprints(suite_ids: Sequence[int]) -> list[Footprint]:
    """Each that is in these suites, and perhaps others."""
    _fill_in()
    is_small = not Case.objects.filter(suite__in=suite_ids).order_by()[FEW_TESTS:].exists()
    conditions = in_suites(suite_ids) if is_small else Condition.everything.order_by()
    found = []
    for text, example in conditions.values_list("footprint").annotate(Min("pk")):
        subjects, sights = json.loads(text or "[[], []]")
        found.append(Footprint(text, [Subject(*subject) for subject in subjects], sights, example))
    return found


def in_suites(suite_ids: Sequence[int]) -> QuerySet[Condition]:
    live = Condition.objects.filter(turn__deleted_at=None, turn__case__deleted_at=None)
    return live.filter(turn__case__suite__in=suite_ids).order_by()


def checked_in(suite_ids: Sequence[int]) -> dict[Subject, int]:
    """Each subject that some condition in these suites checks, with a test that has such a condition."""
    named = {found.example: found for found in footprints(suite_ids) if found.subjects}
    a_test = in_suites(suite_ids).filter(footprint=OuterRef("footprint")).values("turn__case")[:1]
    tests = Condition.everything.filter(pk__in=named).order_by().values_list("pk", Subquery(a_test))
    return {subject: case for pk, case in tests if case for subject in named[pk].subjects}
