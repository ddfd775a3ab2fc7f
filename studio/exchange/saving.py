"""From tests in a document to rows in the database."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeVar

from django.db import transaction
from django.utils import timezone

from agents.models import Agent
from agents.spec import AgentName
from conditions.models import Condition
from studio.exchange.document import CaseDocument, TurnDocument
from studio.lib.bulk import insert_rows, update_rows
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


class _Writes(NamedTuple):
    """The rows of one table that are new, and those that differ from what was found."""

    new: list[Any]
    changed: list[Any]

    @classmethod
    def of(cls, rows: list[R], left_over: list[R], found: Mapping[int, str]) -> Self:
        for row in left_over:
            row.deleted_at = timezone.now()
        changed = [row for row in [*rows, *left_over] if row.pk and _state(row) != found.get(row.pk)]
        return cls([row for row in rows if not row.pk], changed)


class Saving:
    """Makes each case, new or saved, hold its document. Turns and conditions keep their identity where they can.

    Only `write` writes, so the rest of the work can be done before a lock is taken.
    """

    def __init__(self, pairs: Sequence[tuple[Case, CaseDocument]], agents: Mapping[AgentName, Agent]) -> None:
        self.pairs, self.agents = pairs, agents
        self.saved_cases = {case.pk for case, _ in pairs if case.pk}
        for case, test in pairs:
            settings = _settings(test, "name", "tags", "turns")
            if test.rows:
                settings["rows"] = identified(test.rows, case.settings.get("rows", ()))
            case.name, case.settings, case.deleted_at = test.name, settings, None
        self.cases = _Writes.of([case for case, _ in pairs], [], {})
        self.turns, documents = self._turns()
        self.conditions = self._conditions(documents)

    def _turns(self) -> tuple[_Writes, list[tuple[Turn, TurnDocument]]]:
        turns: list[tuple[Turn, TurnDocument]] = []
        spare: list[Turn] = []
        turns_of, found = _saved_rows(Turn, "case", self.saved_cases)
        for case, test in self.pairs:
            kept, dropped = _rows_for(Turn, test.turns, turns_of[case.pk])
            for turn, document in zip(kept, test.turns, strict=True):
                turn.case = case
                turn.take(document, self.agents)
                turns.append((turn, document))
            spare += dropped
        return _Writes.of([turn for turn, _ in turns], spare, found), turns

    def _conditions(self, turns: list[tuple[Turn, TurnDocument]]) -> _Writes:
        conditions: list[Condition] = []
        spare: list[Condition] = []
        conditions_of, found = _saved_rows(Condition, "turn", {turn.pk for turn, _ in turns if turn.pk})
        for turn, document in turns:
            kept, dropped = _rows_for(Condition, document.conditions, conditions_of[turn.pk])
            for condition, spec in zip(kept, document.conditions, strict=True):
                condition.turn = turn
                condition.take(spec, self.agents)
            conditions += kept
            spare += dropped
        return _Writes.of(conditions, spare, found)

    @transaction.atomic
    def write(self) -> None:
        # This stands for the writes below that go round the models' own announcements.
        announce(self.saved_cases)
        update_rows(self.cases.changed)
        Case.everything.bulk_create(self.cases.new)
        Tag.objects.filter(case__in=self.saved_cases).delete()
        Tag.objects.bulk_create(Tag(case=case, name=name) for case, test in self.pairs for name in test.tags)
        for turn in self.turns.new:
            turn.case = turn.case  # which has its key only now
        update_rows(self.turns.changed)
        Turn.everything.bulk_create(self.turns.new)
        for condition in self.conditions.new:
            condition.turn = condition.turn
        update_rows(self.conditions.changed)
        insert_rows(self.conditions.new)


@transaction.atomic
def save_cases(pairs: Sequence[tuple[Case, CaseDocument]], agents: Mapping[AgentName, Agent]) -> None:
    Saving(pairs, agents).write()
