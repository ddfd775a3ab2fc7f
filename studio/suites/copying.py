from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import prefetch_related_objects

from studio.lib.spec import new_id
from studio.suites.models import Case, Suite, Tag, Turn, next_position


def free_name(name: str, is_taken: Callable[[str], bool]) -> str:
    number = 1
    while is_taken(copy := f"{name[:180]} (copy{'' if number == 1 else f' {number}'})"):
        number += 1
    return copy


def _copy(row: Any, **changes: Any) -> Any:
    fields = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    return type(row)(**fields | {"id": None, "uid": new_id()} | changes)


def copy_cases(cases: Sequence[Case], suite: Suite) -> list[Case]:
    """Copies go to the end of the suite, and have ids and a history of their own."""
    prefetch_related_objects(cases, "tags", "turns__conditions")
    start, names = next_position(suite.cases), set(suite.cases.values_list("name", flat=True))
    copies = []
    for offset, case in enumerate(cases):
        name = free_name(case.name, names.__contains__) if case.suite_id == suite.pk else case.name
        names.add(name)
        copies.append(_copy(case, suite_id=suite.pk, position=start + offset, name=name, imprint=""))
    Case.objects.bulk_create(copies)
    pairs = list(zip(cases, copies, strict=True))
    Tag.objects.bulk_create(Tag(case=copy, name=tag.name) for case, copy in pairs for tag in case.tags.all())
    turns = [(turn, _copy(turn, case_id=copy.pk)) for case, copy in pairs for turn in case.turns.all()]
    Turn.objects.bulk_create(copy for _, copy in turns)
    if conditions := [_copy(row, turn_id=copy.pk) for turn, copy in turns for row in turn.conditions.all()]:
        type(conditions[0]).objects.bulk_create(conditions)
    return copies


def move_cases(cases: Sequence[Case], suite: Suite) -> None:
    taken, start = set(Case.everything.filter(suite=suite).values_list("uid", flat=True)), next_position(suite.cases)
    for offset, case in enumerate(case for case in cases if case.suite_id != suite.pk):
        case.suite, case.position = suite, start + offset
        case.uid = new_id() if case.uid in taken else case.uid
        case.save(update_fields=["suite", "position", "uid"])
