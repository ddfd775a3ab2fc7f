"""Starting, repeating and cancelling runs."""

from collections.abc import Set

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from runs.choosing import tagged
from runs.ending import stop_run
from runs.entries import ChosenRows
from runs.models import Run
from runs.options import OptionsForm
from runs.pages.editor import NO_BOT
from runs.planning import CannotStartError
from runs.starting import rows_of, start_regrade, start_run
from studio.accounts.access import allow, demand
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.lib.conversation import Outcome
from studio.lib.fields import UnreadableSecretError
from studio.lib.text import count
from studio.lib.web import Request, go, number, numbers, tell, warn, word
from studio.suites.finding import chosen_bot
from studio.suites.models import Case, Suite


def _start(
    request: Request,
    back: Suite | Run,
    suite: Suite,
    cases: QuerySet[Case],
    bot: Bot | None,
    scope: str,
    detail: str,
    only: ChosenRows | None = None,
) -> HttpResponse:
    if bot is None:
        warn(request, NO_BOT)
    elif not cases.exists():
        warn(request, "There is no test to run.")
    else:
        try:
            return go(
                request,
                start_run(
                    suite, cases, bot, request.user, scope, detail, OptionsForm(request.POST).options(), only=only
                ),
            )
        except (CannotStartError, UnreadableSecretError) as error:
            warn(request, str(error))
    return go(request, back)


@allow(post=Role.AUTHOR)
def run_suite(request: Request, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    cases, scope, detail = suite.cases.all(), Run.Scope.SUITE, ""
    if word(request, "scope") == Run.Scope.SELECTION:
        cases, scope = cases.filter(pk__in=numbers(request, "case")), Run.Scope.SELECTION
        detail = count(cases.count(), "test")
    elif word(request, "scope") == Run.Scope.TAG:
        scope, detail = Run.Scope.TAG, word(request, "tag")
        cases, _ = tagged(suite, [detail])
    bot = chosen_bot(request, suite)
    if bot and not suite.bot and cases.exists() and not suite.runs.exists():
        # An imported spreadsheet names no bot, and schedules and commands need one.
        Suite.objects.filter(pk=pk).update(bot=bot)
        record(Topic.TESTS, "made {} the bot of the suite {}", bot, suite)
        tell(request, f"{bot.name} is now this suite’s usual bot.")
    return _start(request, suite, suite, cases, bot, scope, detail)


def _still_there(case: Case, rows: Set[str]) -> int:
    now = {filling.row_id for filling in case.fillings}
    return len(rows if "" in now or "" in rows else rows & now)


@allow(post=Role.AUTHOR)
def run_again(request: Request, pk: int) -> HttpResponse:
    """The tests as they are now: one result's, or all that did not pass."""
    run = get_object_or_404(Run.objects.select_related("suite", "bot"), pk=pk)
    if run.suite is None or run.suite.deleted_at or run.bot is None:
        warn(request, "This run's suite or bot is not in the studio, so it cannot be run again here.")
        return go(request, run)
    if result_id := number(request, "result"):
        results, scope = run.results.filter(pk=result_id), Run.Scope.TEST
        detail = get_object_or_404(results).name
    else:
        results, scope = run.results.filter(status__in=[Outcome.FAILED, Outcome.ERROR]), Run.Scope.FAILED
        detail = f"from run {run.pk}"
    cases = Case.objects.filter(pk__in=results.values("case"), suite__deleted_at=None)
    only = rows_of(results)
    gone = results.count() - sum(_still_there(case, only[case.pk]) for case in cases)
    if 0 < gone < results.count():
        warn(request, f"{count(gone, 'test')} of these had been deleted, and are left out.")
    return _start(request, run, run.suite, cases, run.bot, scope, detail, only)


@allow(post=Role.REVIEWER)
def regrade(request: Request, pk: int) -> HttpResponse:
    source = get_object_or_404(Run, pk=pk)
    try:
        run = start_regrade(source, request.user)
    except (CannotStartError, UnreadableSecretError) as error:
        warn(request, str(error))
        return go(request, source)
    if run.total < source.total:
        warn(request, f"Left out, because they have been deleted: {count(source.total - run.total, 'test')}.")
    return go(request, run)


def cancel_as(request: Request, run: Run) -> None:
    """For a reviewer or better, from a page or the API."""
    if run.scope != Run.Scope.REGRADE:
        demand(request, Role.AUTHOR)
    if not run.finished_at:
        stop_run(run.pk, f"{request.user.name} cancelled the run.")
        record(Topic.RUNS, "cancelled {}", run.named)


@allow(post=Role.REVIEWER)
def cancel(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    cancel_as(request, run)
    return go(request, run)
