"""From tests in a document to rows in the database."""

from collections import defaultdict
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


def _state(row: Restorable) -> str:
    """As text, in which true and 1 differ."""
    return repr([getattr(row, field.attname) for field in row._meta.concrete_fields])


def _saved_rows(kind: type[R], parent: str, keys: Iterable[int]) -> tuple[dict[int, list[R]], dict[int, str]]:
    """By parent, with the deleted ones, and the state in which each was found."""
    rows: dict[int, list[R]] = defaultdict(list)
    for row in kind.everything.filter(**{f"{parent}__in": keys}):
        rows[getattr(row, f"{parent}_id")].append(row)
    return rows, {row.pk: _state(row) for siblings in rows.values() for row in siblings}


def _save(kind: type[R], rows: list[R], left_over: list[R], found: Mapping[int, str]) -> None:
    for row in left_over:
        row.deleted_at = timezone.now()
    changed = [row for row in [*rows, *left_over] if row.pk and _state(row) != found.get(row.pk)]
    fields = [field.name for field in kind._meta.concrete_fields if not field.primary_key]
    # Many times quicker than bulk_update.
    kind.everything.bulk_create(changed, update_conflicts=True, unique_fields=["pk"], update_fields=fields)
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
    _save(Case, [case for case, _ in pairs], [], {})
    Tag.objects.bulk_create(Tag(case=case, name=name) for case, test in pairs for name in test.tags)

    turns: list[tuple[Turn, TurnDocument]] = []
    spare_turns: list[Turn] = []
    turns_of, found = _saved_rows(Turn, "case", saved_cases)
    for case, test in pairs:
        rows, spare = _rows_for(Turn, test.turns, turns_of[case.pk])
        for turn, document in zip(rows, test.turns, strict=True):
            turn.case = case
            turn.take(document, agents)
            turns.append((turn, document))
        for turn in spare:
            turn.case = case
        spare_turns += spare
    saved_turns = {turn.pk for turn, _ in turns if turn.pk}
    _save(Turn, [turn for turn, _ in turns], spare_turns, found)

    conditions: list[Condition] = []
    spare_conditions: list[Condition] = []
    conditions_of, found = _saved_rows(Condition, "turn", saved_turns)
    for turn, document in turns:
        kept, dropped = _rows_for(Condition, document.conditions, conditions_of[turn.pk])
        for condition, spec in zip(kept, document.conditions, strict=True):
            condition.turn = turn
            condition.take(spec, agents)
        conditions += kept
        for condition in dropped:
            condition.turn = turn
        spare_conditions += dropped
    _save(Condition, conditions, spare_conditions, found)
