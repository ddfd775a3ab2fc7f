"""Who holds which tests, and what happens to those of a process that died."""

import math
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from runs.ending import give_up, lock, settle, stop_run
from runs.models import DONE, RUNNING, WAITING, Errand, Result, Run, live_workers, standing_tokens

MOST_RESTARTS = 10
ERRAND_PATIENCE = timedelta(seconds=60)
ERRANDS_KEPT = timedelta(hours=1)


def fair_part(run: Run) -> int:
    """The most tests that one worker should take at a time."""
    return math.ceil(run.total / max(1, live_workers().count()))


@transaction.atomic(savepoint=False)
def claim(run_id: int, token: str, most: int, alone: bool = False) -> list[int]:
    """Takes waiting tests. The claim on each is the token together with its count of restarts."""
    results = Result.objects.filter(run=run_id)
    others = results.filter(status=RUNNING).exclude(holder=token)
    # Also asked before locking, since taking the lock tells the pages that there is news.
    if (alone and others.exists()) or not lock(run_id) or (alone and others.exists()):
        return []
    ids = list(results.filter(status=WAITING).values_list("pk", flat=True)[:most])
    Result.objects.filter(pk__in=ids).update(status=RUNNING, holder=token)
    return ids


@transaction.atomic
def _free(run_id: int, results: QuerySet[Result]) -> None:
    if lock(run_id):
        held = results.filter(run=run_id, status=RUNNING)
        give_up(run_id, held.filter(restarts__gte=MOST_RESTARTS), "Its worker stopped each time it was played.")
        settle(run_id, taken_over=held.update(status=WAITING, holder="", restarts=F("restarts") + 1))


def hand_back(run_id: int, token: str) -> None:
    _free(run_id, Result.objects.filter(holder=token))


def recover() -> None:
    """Frees what dead processes held."""
    standing = standing_tokens()
    orphans = Result.objects.filter(status=RUNNING).exclude(holder__in=standing)
    going = Run.objects.filter(finished_at=None)
    for run_id in going.exclude(owner="").exclude(owner__in=standing).values_list("pk", flat=True):
        stop_run(run_id, "The command that was running it stopped.")
    for run_id in going.filter(Exists(orphans.filter(run=OuterRef("pk"))), owner="").values_list("pk", flat=True):
        _free(run_id, orphans)

    now = timezone.now()
    for lost, cause in (
        (Errand.objects.filter(status=RUNNING).exclude(holder__in=standing), "The worker stopped."),
        (Errand.objects.filter(status=WAITING, created_at__lt=now - ERRAND_PATIENCE), "No worker was running."),
    ):
        if lost.exists():
            lost.update(status=DONE, error=f"{cause} Try again.", sealed_input="")
    if (old := Errand.objects.filter(active_at__lt=now - ERRANDS_KEPT)).exists():
        old.delete()


def waiting_work() -> tuple[list[int], list[int]]:
    """Runs and errands that wait for a worker. A wake-up reaches only one worker, and may be lost."""
    waiting = Result.objects.filter(run=OuterRef("pk"), status=WAITING)
    runs = Run.objects.filter(Exists(waiting), finished_at=None, owner="").order_by("pk")
    errands = Errand.objects.filter(status=WAITING).order_by("pk")
    return list(runs.values_list("pk", flat=True)), list(errands.values_list("pk", flat=True))
