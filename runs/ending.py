"""How a run's counts move, and how it ends."""

import logging

from django.db import transaction
from django.db.models import F, Max, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from runs.models import UNFINISHED, Result, Run, TurnResult
from runs.review.sifting import fill_queue
from studio.lib.conversation import Outcome

STOPPED_EARLY = "The run was stopped early. "

logger = logging.getLogger(__name__)


def lock(run_id: int) -> bool:
    """Takes the run's row for this transaction, and says whether the run is still going."""
    return bool(Run.objects.filter(pk=run_id, finished_at=None).update(revision=F("revision") + 1))


def settle(run_id: int, **added: float) -> None:
    """Adds to the run's counts, and ends it if every test is in."""
    run = Run.objects.filter(pk=run_id)
    if added:
        run.update(**{name: F(name) + number for name, number in added.items()})
    complete = run.filter(total=F("passed") + F("failed") + F("errors"), finished_at=None)
    if complete.update(finished_at=timezone.now(), sealed_secrets=""):
        transaction.on_commit(lambda: logger.info("A run has ended.", extra={"run": run_id}))
        transaction.on_commit(lambda: fill_queue(run_id), robust=True)


def give_up(run_id: int, results: QuerySet[Result], message: str) -> int:
    """Makes errors of unfinished tests. Call it with the run locked."""
    last = (
        TurnResult.objects.filter(result=OuterRef("pk"), repeat=1)
        .order_by()
        .values("result")
        .annotate(last=Max("attempt"))
    )
    errors = results.filter(status__in=UNFINISHED).update(
        status=Outcome.ERROR, message=message, holder="", deciding_attempt=Coalesce(Subquery(last.values("last")), 0)
    )
    settle(run_id, errors=errors)
    return errors


@transaction.atomic
def stop_run(run_id: int, reason: str) -> None:
    """Whoever plays the run sees within a moment that it has ended, and can write nothing more to it."""
    if lock(run_id) and give_up(run_id, Result.objects.filter(run=run_id), f"Not finished. {reason}"):
        Run.objects.filter(pk=run_id).update(stop_reason=reason)
