"""The run page: results on the left, one conversation on the right."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import urlencode

from runs.models import RUNNING, WAITING, Result, Run, TurnResult, a_worker_is_alive, live_processes
from runs.reports import REPORTS
from runs.transcript import steps_of
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.conversation import Outcome, roll_up
from studio.lib.web import Request, nothing_new, number, word

GLIMPSE, PAGE = 40, 200
GROUPS = {
    "failed": ("Failed", Q(status=Outcome.FAILED)),
    "error": ("Could not be checked", Q(status=Outcome.ERROR)),
    "flaky": ("Passed after a retry", Q(status=Outcome.PASSED, flaky=True)),
    "running": ("Running", Q(status=RUNNING)),
    "passed": ("Passed", Q(status=Outcome.PASSED, flaky=False)),
    "waiting": ("Waiting", Q(status=WAITING)),
}


@dataclass
class Group:
    key: str
    title: str
    results: list[Result]
    has_more: bool


def _groups(results: QuerySet[Result], show: str, page: int) -> list[Group]:
    start, size = ((page - 1) * PAGE, PAGE) if show else (0, GLIMPSE)
    groups = []
    for key, (title, which) in GROUPS.items():
        if show in ("", key) and (found := list(results.filter(which).defer("test")[start : start + size + 1])):
            groups.append(Group(key, title, found[:size], len(found) > size))
    return groups


def _stall(run: Run) -> str:
    """Why an unfinished run is not moving, if it is not."""
    if run.finished_at:
        return ""
    if run.owner:
        return "" if live_processes().filter(pk=run.owner).exists() else "command"
    return "" if a_worker_is_alive() else "worker"


def _detail(run: Run, result: Result, repeat: int | None, attempt: int | None) -> dict[str, Any]:
    repeat = repeat if repeat and repeat <= result.test.get("repeat", 1) else result.deciding_repeat
    turns = list(result.turns.filter(repeat=repeat).defer("evidence", "text"))
    repeat_outcome, deciding = (
        result.repeats[repeat - 1] if result.repeats else (result.status, result.deciding_attempt)
    )
    attempts: dict[int, str] = {
        n: roll_up(t.outcome for t in turns if t.attempt == n) for n in sorted({t.attempt for t in turns})
    }
    last = max(attempts, default=1)
    shown = attempt if attempt in attempts else deciding if deciding in attempts else last
    is_over = result.is_finished or shown < last
    for n, outcome in attempts.items():
        # An attempt that was cut short has not passed, however well its turns went.
        if outcome == Outcome.PASSED and (repeat_outcome != Outcome.PASSED or n != deciding):
            attempts[n] = "unchecked"
    return {
        "result": result,
        "steps": steps_of(result, (turn for turn in turns if turn.attempt == shown), run.plan, is_over=is_over),
        "attempts": list(attempts.items()) if len(attempts) > 1 else [],
        "attempt": shown,
        "repeat": repeat,
        "repeats": list(enumerate((outcome for outcome, _ in result.repeats), 1)),
        "is_editable": bool(result.case and not result.case.deleted_at and not result.case.suite.deleted_at),
    }


@allow(get=Role.VIEWER)
def run_page(request: Request, pk: int, result_id: int | None = None) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("suite").defer("plan"), pk=pk)
    stall = _stall(run)
    cursor = f"{run.revision}{stall}"
    if word(request, "seen") == cursor:
        return nothing_new()

    search, page = word(request, "q"), max(1, min(number(request, "page") or 1, 100_000))
    show = word(request, "show") if word(request, "show") in GROUPS else ""
    results = run.results.all()
    if search:
        said = TurnResult.objects.filter(result=OuterRef("pk"), text__icontains=search)
        results = results.filter(Q(name__icontains=search) | Q(message__icontains=search) | Exists(said))
    groups = _groups(results, show, page)

    whole = run.results.select_related("case__suite")
    if result_id:
        selected: Result | None = get_object_or_404(whole, pk=result_id)
    else:
        # Until someone picks or touches a result, the page turns to the first that needs attention.
        first = next(
            (group.results[0].pk for group in groups if group.key in ("failed", "error") or show or search), None
        )
        selected = whole.filter(pk=number(request, "pin") or first or 0).first() or whole.first()

    chosen = {"show": show, "q": search, "page": str(page) if page > 1 else ""}
    filters = {key: value for key, value in chosen.items() if value}
    repeat, attempt = number(request, "repeat"), number(request, "attempt")
    polled = {"repeat": str(repeat or ""), "attempt": str(attempt or ""), "seen": cursor}
    context = {
        "run": run,
        "stall": stall,
        "groups": groups,
        "counts": [
            ("", "All", run.total),
            ("failed", "failed", run.failed),
            ("error", "error" if run.errors == 1 else "errors", run.errors),
            ("flaky", "flaky", run.flaky),
            ("passed", "passed", run.passed - run.flaky),
        ],
        "reports": REPORTS.items(),
        "show": show,
        "search": search,
        "page": page,
        "filters": f"?{urlencode(filters)}" if filters else "",
        "poll_url": f"{request.path}?{urlencode(filters | polled)}",
        **(_detail(run, selected, repeat, attempt) if selected else {}),
    }
    return render(request, "runs/run.html#live" if request.htmx else "runs/run.html", context)
