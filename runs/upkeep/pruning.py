"""Removes old runs, if an admin has set a rule."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from runs.comparison.baselines import whole_runs
from runs.models import AgentVerdict, Installation, KeptVerdict, Overruling, RequestPart, Result, Review, Run
from studio.accounts.audit import Actor, Channel, Topic, acting_as, record

RESULTS_AT_A_TIME = 200


def _has_a_last_word() -> Q:
    """A run with a test's newest result. Without it, the list of tests would show an older one as the test's state."""
    newer_whole = whole_runs().filter(suite=OuterRef("suite"), bot=OuterRef("bot"), pk__gt=OuterRef("pk"))
    newer = Result.objects.filter(
        Q(row_uid=OuterRef("row_uid")) | Q(starts_whole_test=True),
        case=OuterRef("case"),
        run__bot=OuterRef("run__bot"),
        run__gt=OuterRef("run"),
    )
    live = Result.objects.filter(run=OuterRef("pk"), case__isnull=False, case__deleted_at=None)
    newest = live.filter(~Exists(newer.exclude(run__scope=Run.Scope.REGRADE)))
    return Q(bot__isnull=False) & ~Q(scope=Run.Scope.REGRADE) & ~Exists(newer_whole) & Exists(newest)


def prunable(days: int) -> QuerySet[Run]:
    """Never a baseline, whether pinned or by being the last whole run, and never a run that somebody reviewed."""
    saved = whole_runs().exclude(suite=None).order_by().values("suite", "bot", "bot_address")
    from_files = whole_runs().filter(suite=None).order_by().values("file", "suite_name", "bot", "bot_address")
    runs = Run.objects.filter(finished_at__lt=timezone.now() - timedelta(days=days), is_baseline=False)
    regrading = Run.objects.filter(finished_at=None, scope=Run.Scope.REGRADE)
    for kept in (
        *(series.annotate(last=Max("pk")).values("last") for series in (saved, from_files)),
        Review.objects.exclude(verdict=None).values("verdict__run"),
        Overruling.objects.values("result__run"),
        # Its replies are being graded again.
        Result.objects.filter(run__in=regrading).exclude(source=None).values("source__run"),
    ):
        runs = runs.exclude(pk__in=kept)
    return runs.exclude(_has_a_last_word())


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
