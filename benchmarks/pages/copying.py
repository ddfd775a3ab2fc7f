"""Copies real results into a new run inside the database, which is far quicker than playing them again."""

from collections import Counter
from typing import Any

from django.db import connection, transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from runs.models import AgentVerdict, Result, Run, TurnResult

_SAME_TURN = " AND ".join(f'was."{key}" = turn."{key}"' for key in ("repeat", "attempt", "position"))


def _insert(model: type[Model], source: str, parameters: Any = (), **changed: str) -> None:
    """`source` calls the copied table `old`."""
    columns = [str(field.column) for field in model._meta.concrete_fields if not field.primary_key]
    names = ", ".join(f'"{column}"' for column in columns)
    values = ", ".join(changed.get(column, f'old."{column}"') for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({names}) SELECT {values} FROM {source}", parameters)


def recount(run: Run) -> None:
    counts = Counter(run.results.values_list("status", flat=True))
    run.total, run.passed, run.failed, run.errors = counts.total(), counts["passed"], counts["failed"], counts["error"]
    run.save()


@transaction.atomic
def copy_run(like: Run, results: QuerySet[Result], **fields: Any) -> Run:
    run = Run.objects.get(pk=like.pk)
    run.pk, run.is_baseline = None, False
    run.created_at = run.replied_at = run.finished_at = timezone.now()
    vars(run).update(fields)
    run.save()
    chosen, parameters = results.order_by().values("pk").query.sql_with_params()
    order = "ORDER BY old.case_id, old.position"
    # Until the end, `source` leads from each copy to its original.
    _insert(
        Result,
        f"runs_result old WHERE old.id IN ({chosen}) {order}",
        parameters,
        run_id=str(run.pk),
        source_id="old.id",
        position=f"ROW_NUMBER() OVER ({order}) - 1",
    )
    _insert(
        TurnResult,
        f"runs_result copied JOIN runs_turnresult old ON old.result_id = copied.source_id "
        f"WHERE copied.run_id = {run.pk} ORDER BY copied.id, old.id",
        result_id="copied.id",
    )
    _insert(
        AgentVerdict,
        "runs_result copied JOIN runs_turnresult was ON was.result_id = copied.source_id "
        "JOIN runs_agentverdict old ON old.turn_id = was.id "
        f"JOIN runs_turnresult turn ON turn.result_id = copied.id AND {_SAME_TURN} WHERE copied.run_id = {run.pk}",
        run_id=str(run.pk),
        turn_id="turn.id",
    )
    run.results.update(source=None)
    recount(run)
    return run
