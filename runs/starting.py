"""Freezes tests into a run."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from runs.choosing import Selection, Wishes, gather
from runs.comparison.baselines import regraded
from runs.ending import settle
from runs.engine.plan import Credentials, Options, Plan
from runs.models import RUNNING, WAITING, Result, Run
from runs.planning import CannotStartError, choose, plan_for
from runs.staleness import Substance
from runs.waking import wake
from studio.accounts.audit import Topic, record
from studio.accounts.models import User
from studio.bots.models import Bot
from studio.exchange.loading import case_data, conditions_with_needs
from studio.lib.conversation import fingerprint
from studio.lib.fields import seal
from studio.suites.finding import live_cases
from studio.suites.models import Case, Suite


@transaction.atomic
def freeze(
    run: Run,
    plan: Plan,
    tests: Iterable[tuple[int | None, dict[str, Any]]],
    sources: Mapping[int | None, int] | None = None,
) -> list[Result]:
    """`tests` holds each test's case, if it is a saved one, and its data. A run with an owner starts out claimed."""
    assert plan.bot is not None
    substance = Substance(plan.agents)
    namesakes: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    results = [
        Result(
            position=position,
            case_id=case_id,
            case_uid=test.get("id") or fingerprint([test["name"], next(namesakes[test["name"]])]),
            source_id=sources.get(case_id) if sources else None,
            name=test["name"],
            test=test,
            fingerprint=substance.of(test),
            status=RUNNING if run.owner else WAITING,
            holder=run.owner,
        )
        for position, (case_id, test) in enumerate(tests)
    ]
    run.bot_name, run.plan, run.total = plan.bot.name, plan.as_data(), len(results)
    run.bot_address = plan.bot.address
    if not run.owner:
        run.sealed_secrets = seal(asdict(plan.credentials))
    run.save()
    about = run.named, run.suite or run.suite_name, run.bot_name, run.extent
    record(Topic.RUNS, "started {} of {} on {} ({})", *about, by=run.started_by)
    for result in results:
        result.run = run
    Result.objects.bulk_create(results)
    if not results:
        settle(run.pk)
    return results


def hand_over(
    run: Run, plan: Plan, tests: dict[int, Any], person: User, sources: Mapping[int | None, int] | None = None
) -> Run:
    """Freezes it, for a worker to play."""
    run.started_by, run.started_by_name = person, person.name
    freeze(run, plan, tests.items(), sources)
    wake("play_run", run.pk)
    return run


@transaction.atomic
def start_run(
    suite: Suite,
    cases: QuerySet[Case],
    bot: Bot,
    person: User,
    scope: str,
    detail: str = "",
    options: Options | None = None,
) -> Run:
    """Raises CannotStartError or UnreadableSecretError."""
    return hand_over(*gather(suite, cases, Selection(scope, detail), bot, Wishes(options or Options())), person)


@transaction.atomic
def start_regrade(source: Run, person: User) -> Run:
    """Today's conditions and agents on the run's stored replies. Raises CannotStartError or UnreadableSecretError."""
    if not source.finished_at:
        raise CannotStartError("A run can be re-graded once it has finished.")
    # A re-grade holds only the replies that it reached.
    source = regraded(source) or source
    tests = case_data(live_cases().filter(pk__in=source.results.values("case")))
    if not tests:
        raise CannotStartError("None of this run's tests is in the studio, so there are no conditions to grade with.")
    plan = plan_for(None, conditions_with_needs(tests.values()))
    # Only to name it: it comes without its secrets and is never called.
    frozen = Plan.from_data(source.plan, Credentials())
    plan.bot = frozen.bot
    choose(plan, replace(frozen.options, reuse=True))
    run = Run(suite=source.suite, suite_name=source.suite_name, bot=source.bot, replied_at=source.replied_at)
    run.scope, run.scope_detail = Run.Scope.REGRADE, f"run {source.pk}"
    # They say what gave the replies, and those stay the same.
    run.labels = source.labels
    return hand_over(run, plan, tests, person, dict(source.results.values_list("case", "pk")))
