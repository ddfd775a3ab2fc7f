"""From tests in a document to rows in the database."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone

from agents.models import Agent
from agents.spec import AgentName
from conditions.models import Condition
from studio.exchange.document import CaseDocument, TurnDocument
from studio.lib.fields import Restorable
from studio.lib.spec import Spec, new_id
from studio.suites.models import Case, Tag, Turn
from studio.suites.rows import identified
from studio.suites.watching import announce

R = TypeVar("R", bound=Restorable)


def _settings(spec: Spec, *columns: str) -> dict[str, Any]:
    return spec.model_dump(exclude_defaults=True, exclude={"id", *columns})


def _rows_for(kind: Callable[..., R], documents: Sequence[Any], existing: Iterable[Any]) -> tuple[list[R], list[R]]:
    """A row for each document, and the rows left over. With no id, a document takes the row in its place."""
    by_id = {saved.uid: saved for saved in existing}
    in_place = [kept for kept in by_id.values() if kept.deleted_at is None]
    claimed = {document.id for document in documents}
    rows: list[Any] = []
    for position, document in enumerate(documents):
        uid = document.id
        if uid is None and position < len(in_place) and in_place[position].uid not in claimed:
            uid = in_place[position].uid
        rows.append(by_id.pop(uid, None) or kind(uid=uid or new_id()))
        rows[-1].position, rows[-1].deleted_at = position, None
    return rows, [left for left in in_place if left.uid in by_id]


def _save(kind: type[R], rows: list[R], left_over: list[R]) -> None:
    for row in left_over:
        row.deleted_at = timezone.now()
    for row in [*rows, *left_over]:
        if row.pk:
            row.save()
    kind.everything.bulk_create([row for row in rows if not row.pk])


@transaction.atomic
def save_cases(pairs: Sequence[tuple[Case, CaseDocument]], agents: Mapping[AgentName, Agent]) -> None:
    """Makes each case, new or saved, hold its document. Turns and conditions keep their identity where they can."""
    saved_cases = {case.pk for case, _ in pairs if case.pk}
    announce(saved_cases)
    Tag.objects.filter(case__in=saved_cases).delete()
    for case, test in pairs:
        settings = _settings(test, "name", "tags", "turns")
        if test.rows:
            settings["rows"] = identified(test.rows, case.settings.get("rows", ()))
        case.name, case.settings, case.deleted_at = test.name, settings, None
        if case.pk:
            case.save()
    Case.everything.bulk_create([case for case, _ in pairs if not case.pk])
    Tag.objects.bulk_create(Tag(case=case, name=name) for case, test in pairs for name in test.tags)

    turns: list[tuple[Turn, TurnDocument]] = []
    spare_turns: list[Turn] = []
    for case, test in pairs:
        rows, spare = _rows_for(Turn, test.turns, Turn.everything.filter(case=case) if case.pk in saved_cases else ())
        for turn, document in zip(rows, test.turns, strict=True):
            turn.case = case
            turn.take(document, agents)
            turns.append((turn, document))
        spare_turns += spare
    saved_turns = {turn.pk for turn, _ in turns if turn.pk}
    _save(Turn, [turn for turn, _ in turns], spare_turns)

    conditions: list[Condition] = []
    spare_conditions: list[Condition] = []
    for turn, document in turns:
        existing = Condition.everything.filter(turn=turn) if turn.pk in saved_turns else ()
        kept, dropped = _rows_for(Condition, document.conditions, existing)
        for condition, spec in zip(kept, document.conditions, strict=True):
            condition.turn = turn
            condition.take(spec, agents)
        conditions += kept
        spare_conditions += dropped
    _save(Condition, conditions, spare_conditions)
