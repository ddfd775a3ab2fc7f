from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Literal

from django.http import Http404, HttpResponse
from ninja import Header, Query, Status
from ninja.errors import HttpError
from pydantic import Field

from runs.api.access import Operations
from runs.api.errors import Problem, looking_up
from runs.api.paging import Page, Paging
from runs.api.shapes import RunOrder, RunState, TestResult, Verdict, file_of, link
from runs.api.starting import start_once
from runs.labels import MOST_LABELS, labelled, read_labels
from runs.models import UNFINISHED, Result, Run, a_worker_is_alive
from runs.pages.actions import cancel_as
from runs.pages.evidence import download
from runs.pages.listing import OUTCOMES
from runs.reports import REPORTS
from runs.reports.data import test_reports
from runs.terminal import summary
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.exchange.loading import find_suite
from studio.lib.spec import Name
from studio.lib.web import CONFLICT, INVALID, Request

router = Operations(tags=["Runs"])
ReportKind = StrEnum("ReportKind", {key: key for key in REPORTS})  # type: ignore[misc]
_COPIED = ("outcome", "extent", "labels", "stop_reason", "total", "passed", "failed", "errors", "flaky", "overruled")


class RunFilter(Paging):
    suite: Name | None = Field(None, description="Its name or id.")
    outcome: Literal["running", "passed", "failed", "error"] | None = None
    label: list[str] = Field([], max_length=MOST_LABELS, description="NAME=VALUE. A run must have each one given.")


class ResultFilter(Paging):
    outcome: Verdict | None = None


def _run(run_id: int) -> Run:
    if run := Run.objects.defer("plan").filter(pk=run_id).first():
        return run
    raise Http404(f"There is no run {run_id}.")


def _states(request: Request, runs: Sequence[Run]) -> list[dict[str, Any]]:
    waiting = {run.pk for run in runs if not run.finished_at and not run.owner}
    stalled = waiting if waiting and not a_worker_is_alive() else set()
    return [
        {key: getattr(run, key) for key in (*_COPIED, "tokens", "model_calls", "cost")}
        | {"id": run.pk, "url": link(request, run), "suite": run.suite_name, "bot": run.bot_name}
        | {"started_by": run.started_by_name, "started": run.created_at, "finished": run.finished_at}
        | {"has_worker": run.pk not in stalled}
        for run in runs
    ]


@router.get("/runs", response=Page[RunState])
@allow(get=Role.VIEWER)
def list_runs(request: Request, wanted: Query[RunFilter]) -> dict[str, Any]:
    """The newest first."""
    try:
        runs = labelled(Run.objects.defer("plan"), read_labels(wanted.label))
    except ValueError as error:
        raise HttpError(INVALID, str(error)) from None
    if wanted.suite:
        with looking_up():
            runs = runs.filter(suite=find_suite(wanted.suite))
    if wanted.outcome:
        runs = runs.filter(OUTCOMES[wanted.outcome][1])
    return wanted.page(_states(request, list(wanted.cut(runs))), runs.count())


@router.post("/runs", response={201: RunState, 200: RunState, CONFLICT: Problem})
@allow(post=Role.AUTHOR)
def start_run(
    request: Request, order: RunOrder, key: Annotated[str | None, Header(alias="Idempotency-Key")] = None
) -> Status[dict[str, Any]]:
    """Answers at once, and a worker plays the run. The same request with the same `Idempotency-Key` starts nothing,
    and is answered 200 with the first one's run."""
    run, is_new = start_once(order, request.user, key)
    return Status(201 if is_new else 200, _states(request, [run])[0])


@router.get("/runs/{run_id}", response=RunState)
@allow(get=Role.VIEWER)
def read_run(request: Request, run_id: int) -> dict[str, Any]:
    """Its progress. Ask until `finished` is set."""
    return _states(request, [_run(run_id)])[0]


@router.post("/runs/{run_id}/cancel", response=RunState)
@allow(post=Role.REVIEWER)
def cancel_run(request: Request, run_id: int) -> dict[str, Any]:
    """Unfinished tests become errors, and a run that has ended stays as it is. A Reviewer may cancel only a
    re-grade."""
    cancel_as(request, _run(run_id))
    return read_run(request, run_id)


@router.get("/runs/{run_id}/results", response=Page[TestResult])
@allow(get=Role.VIEWER)
def list_results(request: Request, run_id: int, wanted: Query[ResultFilter]) -> dict[str, Any]:
    """The tests that have finished, in the suite's order."""
    run = _run(run_id)
    results = (
        run.results.filter(status=wanted.outcome) if wanted.outcome else run.results.exclude(status__in=UNFINISHED)
    )
    # The keys come from an index, so that only this page's rows are read and sorted.
    on_page = Result.objects.filter(pk__in=wanted.cut(results).values("pk"))
    return wanted.page(list(test_reports(run, on_page, evidence=True)), results.count())


@router.get("/runs/{run_id}/summary", response=None, openapi_extra=file_of("text/plain"))
@allow(get=Role.VIEWER)
def read_summary(request: Request, run_id: int) -> HttpResponse:
    """What `turnproof run` prints at the end."""
    return HttpResponse(summary(_run(run_id)) + "\n", content_type="text/plain; charset=utf-8")


@router.get(
    "/runs/{run_id}/reports/{kind}",
    response=None,
    openapi_extra=file_of(*(report.media_type for report in REPORTS.values())),
)
@allow(get=Role.VIEWER)
def download_report(request: Request, run_id: int, kind: ReportKind) -> HttpResponse:
    """While the run goes on, its unfinished tests are errors in the report."""
    return download(request, _run(run_id).pk, kind.value)
