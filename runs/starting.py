"""Freezes tests into a run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from runs.choosing import Selection, Wishes, gather
from runs.comparison.baselines import regraded
from runs.ending import settle
from runs.engine.plan import Credentials, Options, Plan
from runs.entries import ChosenRows, Entry, entries_of
from runs.labels import masked
from runs.models import RUNNING, WAITING, Result, Run, live_workers
from runs.planning import CannotStartError, choose, plan_for
from runs.waking import wake
from studio.accounts.audit import Topic, record
from studio.accounts.models import User
from studio.bots.models import Bot
from studio.exchange.loading import askers_in, case_data
from studio.lib.bulk import insert
from studio.lib.conversation import Outcome
from studio.lib.fields import seal
from studio.lib.transactions import reading
from studio.suites.finding import live_cases
from studio.suites.models import Case, Suite

# By case and row, the results whose replies a re-grade grades.
Sources = Mapping[tuple[int, str], int]


@transaction.atomic
def freeze(run: Run, plan: Plan, entries: Sequence[Entry], sources: Sources | None = None) -> list[int]:
    """Gives the ids of its results. A run with an owner starts out claimed."""
    assert plan.bot is not None
    run.bot_name, run.plan, run.total = run.bot_name or plan.bot.name, plan.as_data(), len(entries)
    run.bot_address = plan.bot.address
    if run.label_lines:
        run.labels = masked(run.labels, plan.credentials.masker())
    if not run.owner:
        run.sealed_secrets = seal(asdict(plan.credentials))
    run.save()
    about = run.named, run.suite or run.suite_name, run.bot_name, run.extent
    record(Topic.RUNS, "started {} of {} on {} ({})", *about, by=run.started_by)
    results = (
        {
            "run_id": run.pk,
            "position": position,
            "case_id": entry.case_id,
            "case_uid": entry.case_uid,
            "row_uid": entry.row_id,
            "row": entry.row,
            "starts_whole_test": entry.starts_whole_test,
            "source_id": sources.get((entry.case_id or 0, entry.row_id)) if sources else None,
            "name": entry.name,
            "test": entry.test,
            "fingerprint": entry.fingerprint,
            "status": Outcome.ERROR.value if entry.fault else RUNNING if run.owner else WAITING,
            "message": entry.fault,
            "holder": "" if entry.fault else run.owner,
        }
        for position, entry in enumerate(entries)
    )
    ids = insert(Result, results)
    if (errors := sum(bool(entry.fault) for entry in entries)) or not entries:
        settle(run.pk, errors=errors)
    return ids


def rows_of(results: QuerySet[Result]) -> ChosenRows:
    rows = defaultdict(set)
    for case_id, row_uid in results.values_list("case", "row_uid"):
        rows[case_id].add(row_uid)
    return rows


def hand_over(
    run: Run,
    plan: Plan,
    tests: dict[int, Any],
    person: User | None,
    sources: Sources | None = None,
    only: ChosenRows | None = None,
) -> Run:
    """Freezes it, for a worker to play. With no person, the run says what started it. Raises CannotStartError."""
    entries = entries_of(plan, tests.items(), only)
    if tests and not entries:
        raise CannotStartError("Those rows have been deleted from their test.")
    run.started_by, run.started_by_name = person, person.name if person else run.started_by_name
    freeze(run, plan, entries, sources)
    # A message wakes one worker.
    for _ in range(max(1, live_workers()[: run.total].count())):
        wake("play_run", run.pk)
    return run


def start_run(
    suite: Suite,
    cases: QuerySet[Case],
    bot: Bot,
    person: User,
    scope: str,
    detail: str = "",
    options: Options | None = None,
    *,
    only: ChosenRows | None = None,
) -> Run:
    """Raises CannotStartError or UnreadableSecretError."""
    with reading():
        gathered = gather(suite, cases, Selection(scope, detail), bot, Wishes(options or Options()))
    return hand_over(*gathered, person, only=only)


def start_regrade(source: Run, person: User) -> Run:
    """Today's conditions and agents on the run's stored replies. Raises CannotStartError or UnreadableSecretError."""
    if not source.finished_at:
        raise CannotStartError("A run can be re-graded once it has finished.")
    with reading():
        # A re-grade holds only the replies that it reached.
        source = regraded(source) or source
        tests = case_data(live_cases().filter(pk__in=source.results.values("case")))
        if not tests:
            raise CannotStartError(
                "None of this run's tests is in the studio, so there are no conditions to grade with."
            )
        plan = plan_for(None, askers_in(tests.values()))
        # Only to name it: it comes without its secrets and is never called.
        frozen = Plan.from_data(source.plan, Credentials())
        plan.bot = frozen.bot
        choose(plan, replace(frozen.options, reuse=True))
        run = Run(suite=source.suite, suite_name=source.suite_name, bot=source.bot, replied_at=source.replied_at)
        run.scope, run.scope_detail = Run.Scope.REGRADE, f"run {source.pk}"
        # They say what gave the replies, and those stay the same.
        run.labels, run.bot_name = source.labels, source.bot_name
        sources = {(case, row): pk for case, row, pk in source.results.values_list("case", "row_uid", "pk")}
    return hand_over(run, plan, tests, person, sources, rows_of(source.results.all()))
