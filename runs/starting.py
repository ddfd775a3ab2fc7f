"""Freezes tests into a run."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from runs.ending import settle
from runs.engine.plan import Plan
from runs.models import RUNNING, WAITING, Result, Run
from runs.planning import plan_for
from runs.waking import wake
from studio.accounts.models import User
from studio.bots.models import Bot
from studio.exchange.loading import case_data, conditions_with_needs
from studio.lib.conversation import fingerprint
from studio.lib.fields import seal
from studio.suites.models import Case, Suite


@transaction.atomic
def freeze(run: Run, plan: Plan, tests: Iterable[tuple[int | None, dict[str, Any]]]) -> list[Result]:
    """`tests` holds each test's case, if it is a saved one, and its data. A run with an owner starts out claimed."""
    assert plan.bot is not None
    results = [
        Result(
            position=position,
            case_id=case_id,
            case_uid=test.get("id") or fingerprint(test["name"]),
            name=test["name"],
            test=test,
            status=RUNNING if run.owner else WAITING,
            holder=run.owner,
        )
        for position, (case_id, test) in enumerate(tests)
    ]
    run.bot_name, run.plan, run.total = plan.bot.name, plan.as_data(), len(results)
    if not run.owner:
        run.sealed_secrets = seal(asdict(plan.credentials))
    run.save()
    for result in results:
        result.run = run
    Result.objects.bulk_create(results)
    if not results:
        settle(run.pk)
    return results


@transaction.atomic
def start_run(suite: Suite, cases: QuerySet[Case], bot: Bot, person: User, scope: str, detail: str = "") -> Run:
    """Raises UnreadableSecretError."""
    tests = case_data(cases)
    run = Run(
        suite=suite,
        suite_name=suite.name,
        bot=bot,
        started_by=person,
        started_by_name=person.name,
        scope=scope,
        scope_detail=detail[:200],
    )
    freeze(run, plan_for(bot, conditions_with_needs(tests.values())), tests.items())
    wake("play_run", run.pk)
    return run
