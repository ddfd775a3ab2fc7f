"""Each suite's last run of all its tests, and whether that still speaks of the suite."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Exists, F, Max, OuterRef

from agents.models import AgentVersion
from runs.models import Run
from runs.review.originals import read_overrulings_of_runs
from studio.bots.models import Bot
from studio.suites.models import Suite


class LastRun(NamedTuple):
    suite: Suite
    run: Run | None
    # What has changed since, if anything has.
    changed: str = ""


def _with_older_agents(runs: list[Run]) -> set[int]:
    """The runs that used a judge, script or simulator which has been published again."""
    if not runs:
        return set()
    published = AgentVersion.objects.filter(created_at__gt=min(run.created_at for run in runs), number__gt=1)
    newest = dict(published.order_by().values_list("agent").annotate(Max("number")))
    plans = Run.objects.filter(pk__in=[run.pk for run in runs]).values_list("pk", "plan")
    return {
        pk
        for pk, plan in plans
        if any(agent["version"] and agent["version"] < newest.get(agent["id"], 0) for agent in plan["agents"])
    }


def last_runs(suites: Iterable[Suite], bot: Bot | None = None) -> list[LastRun]:
    """On that bot, or else on any."""
    suites = list(suites)
    whole = Run.objects.filter(suite__in=suites, scope=Run.Scope.SUITE, **({"bot": bot} if bot else {}))
    last = whole.order_by().values("suite").annotate(last=Max("pk")).values("last")
    later = AgentVersion.objects.filter(created_at__gt=OuterRef("created_at"), number__gt=1)
    found = Run.objects.filter(pk__in=last).defer("plan")
    runs = list(found.annotate(bot_changed_at=F("bot__changed_at"), is_before_a_version=Exists(later)))
    read_overrulings_of_runs(runs)
    by_suite = {run.suite_id: run for run in runs}
    with_older_agents = _with_older_agents([run for run in runs if run.is_before_a_version])

    def with_last(suite: Suite) -> LastRun:
        if (run := by_suite.get(suite.pk)) is None:
            return LastRun(suite, None)
        moments = {"its tests": suite.tests_changed_at, "the bot’s settings": run.bot_changed_at}
        changed = [what for what, moment in moments.items() if moment and moment > run.created_at]
        changed += ["a judge, script or simulated user"] * (run.pk in with_older_agents)
        return LastRun(suite, run, " and ".join(changed))

    return list(map(with_last, suites))
