"""Who holds which tests, and what happens to those of a process that died."""

import os
import socket
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from runs.ending import give_up, lock, stop_run
from runs.engine.records import Job
from runs.models import DONE, RUNNING, WAITING, Errand, Process, Result, Run, alive_since, live_processes
from runs.work.jobs import jobs_for

MOST_RESTARTS = 3
ERRAND_PATIENCE = timedelta(seconds=60)
ERRANDS_KEPT = timedelta(hours=1)


def beat(token: str, is_worker: bool) -> None:
    if not Process.objects.filter(pk=token).update(seen_at=timezone.now()):
        name = f"{socket.gethostname()}:{os.getpid()}"
        Process.objects.create(token=token, name=name, is_worker=is_worker, seen_at=timezone.now())


def leave(token: str) -> None:
    Process.objects.filter(pk=token).delete()


def claim(run_id: int, token: str, most: int) -> list[Job]:
    """Takes waiting tests. The claim on each is the token together with its count of restarts."""
    with transaction.atomic():
        if not lock(run_id):
            return []
        results = list(Result.objects.filter(run=run_id, status=WAITING)[:most])
        Result.objects.filter(pk__in=[result.pk for result in results]).update(status=RUNNING, holder=token)
        return jobs_for(results, is_regrade=Run.objects.filter(pk=run_id, scope=Run.Scope.REGRADE).exists())


def recover() -> None:
    """Frees what dead processes held."""
    alive = live_processes().values("token")
    going = Run.objects.filter(finished_at=None)
    for run_id in going.exclude(owner="").exclude(owner__in=alive).values_list("pk", flat=True):
        stop_run(run_id, "The command that was running it stopped.")
    orphans = Result.objects.filter(run__in=going.filter(owner=""), status=RUNNING).exclude(holder__in=alive)
    for run_id in set(orphans.values_list("run", flat=True)):
        with transaction.atomic():
            if lock(run_id):
                held = orphans.filter(run=run_id)
                give_up(run_id, held.filter(restarts__gte=MOST_RESTARTS), "Its worker stopped each time it was played.")
                held.update(status=WAITING, holder="", restarts=F("restarts") + 1)

    now = timezone.now()
    for lost, cause in (
        (Errand.objects.filter(status=RUNNING).exclude(holder__in=alive), "The worker stopped."),
        (Errand.objects.filter(status=WAITING, created_at__lt=now - ERRAND_PATIENCE), "No worker was running."),
    ):
        if lost.exists():
            lost.update(status=DONE, error=f"{cause} Try again.", sealed_input="")
    for old in (
        Errand.objects.filter(active_at__lt=now - ERRANDS_KEPT),
        Process.objects.filter(seen_at__lt=alive_since()),
    ):
        if old.exists():
            old.delete()


def waiting_work() -> tuple[list[int], list[int]]:
    """Runs and errands that nobody has taken, in case their wake-up was lost."""
    runs = Run.objects.filter(finished_at=None, owner="", results__status=WAITING).order_by("pk").distinct()
    errands = Errand.objects.filter(status=WAITING).order_by("pk")
    return list(runs.values_list("pk", flat=True)), list(errands.values_list("pk", flat=True))
