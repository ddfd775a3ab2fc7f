"""Removes old runs, if an admin has set a rule."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.utils import timezone

from runs.comparison.baselines import whole_runs
from runs.models import AgentVerdict, Installation, KeptVerdict, Overruling, RequestPart, Result, Review, Run
from studio.accounts.audit import Actor, Channel, Topic, acting_as, record

RESULTS_AT_A_TIME = 200


def _with_newest_results() -> QuerySet[Result, Any]:
    """The runs, since the last whole one, without which the list of tests would show an older result as a test's."""
    newer_whole = whole_runs().filter(suite=OuterRef("suite"), bot=OuterRef("bot"), pk__gte=OuterRef("pk"))
    since = Run.objects.filter(~Exists(newer_whole), suite__isnull=False, bot__isnull=False)
    results = Result.objects.filter(run__in=since.exclude(scope=Run.Scope.REGRADE), case__deleted_at=None).order_by()
    return results.values("case", "row_uid", "run__bot").annotate(last=Max("run")).values("last")


def prunable(days: int) -> QuerySet[Run]:
    """Never a baseline, whether pinned or by being the last whole run, and never a run that somebody reviewed."""
    saved = whole_runs().exclude(suite=None).order_by().values("suite", "bot", "bot_address")
    from_files = whole_runs().filter(suite=None).order_by().values("file", "suite_name", "bot", "bot_address")
    runs = Run.objects.filter(finished_at__lt=timezone.now() - timedelta(days=days), is_baseline=False)
    regrading = Run.objects.filter(finished_at=None, scope=Run.Scope.REGRADE)
    for kept in (
        *(series.annotate(last=Max("pk")).values("last") for series in (saved, from_files)),
        _with_newest_results(),
        Review.objects.exclude(verdict=None).values("verdict__run"),
        Overruling.objects.values("result__run"),
        # Its replies are being graded again.
        Result.objects.filter(run__in=regrading).exclude(source=None).values("source__run"),
    ):
        runs = runs.exclude(pk__in=kept)
    return runs


@transaction.atomic
def prune_a_little() -> bool:
    """Little enough to hold up no other write. Says whether there may be more."""
    days = Installation.get().keep_days
    oldest = prunable(days).order_by("pk").values_list("pk", flat=True).first() if days else None
    run = Run.objects.filter(pk=oldest or 0, is_baseline=False)
    # The reason also keeps what is left of it from being taken for a whole run.
    if not run.update(stop_reason="It is being removed, because of its age."):
        return False
    results = list(Result.objects.filter(run=oldest).values_list("pk", flat=True)[:RESULTS_AT_A_TIME])
    verdicts = AgentVerdict.objects.filter(turn__result__in=results)
    others = AgentVerdict.objects.filter(request__in=verdicts.values("request")).exclude(turn__result__in=results)
    unneeded = verdicts.exclude(request__in=others.values("request")).values("request")
    parts = RequestPart.objects.filter(whole__in=unneeded)
    for requests in (unneeded, parts.values("part")):
        KeptVerdict.objects.filter(pk__in=requests).delete()
    parts.delete()
    Result.objects.filter(pk__in=results).only("pk").delete()
    if len(results) < RESULTS_AT_A_TIME:
        run.delete()
        with acting_as(Actor(Channel.SCHEDULE, name="Turnproof")):
            record(Topic.RUNS, "removed runs that were older than {} days", str(days), often=True)
    return True
