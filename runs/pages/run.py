"""The run page: results on the left, one conversation on the right."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from runs.comparison.baselines import choose
from runs.comparison.causes import MOST_FAILURES_AT_ONCE, causes_of, shared
from runs.comparison.listing import Group, grouped, mark_edits, mark_open, mark_streaks, searched, tally
from runs.comparison.pairing import Pair, pair_up
from runs.comparison.replies import earlier
from runs.comparison.setups import Setups
from runs.folding import open_turns
from runs.models import Result, Run, a_worker_is_alive, live_processes
from runs.pages.address import Address
from runs.reports import REPORTS
from runs.review.originals import read_overrulings_of_runs
from runs.simulations import is_unfinished
from runs.transcript import Step, steps_of
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.conversation import Outcome, roll_up
from studio.lib.web import Request, nothing_new, number, page_or_part, word


def _stall(run: Run) -> str:
    """Why an unfinished run is not moving, if it is not."""
    if run.finished_at:
        return ""
    if run.owner:
        return "" if live_processes().filter(pk=run.owner).exists() else "command"
    return "" if a_worker_is_alive() else "worker"


def _detail(run: Run, result: Result, repeat: int | None, attempt: int | None, turn: int | None) -> dict[str, Any]:
    repeat = repeat if repeat and repeat <= result.test.get("repeat", 1) else result.deciding_repeat
    turns = list(result.turns.filter(repeat=repeat).defer("evidence", "text"))
    repeat_outcome, deciding = (
        result.repeats[repeat - 1] if result.repeats else (result.status, result.deciding_attempt)
    )
    graded = [turn for turn in turns if not is_unfinished(turn.simulation)]
    attempts: dict[int, str] = {
        n: roll_up(t.outcome for t in graded if t.attempt == n) for n in sorted({t.attempt for t in turns})
    }
    last = max(attempts, default=1)
    shown = attempt if attempt in attempts else deciding if deciding in attempts else last
    is_over = result.is_finished or shown < last
    for n, outcome in attempts.items():
        # An attempt that was cut short has not passed, however well its turns went.
        if outcome == Outcome.PASSED and (repeat_outcome != Outcome.PASSED or n != deciding):
            attempts[n] = "unchecked"
    steps = steps_of(result, (t for t in turns if t.attempt == shown), run.plan, is_over=is_over)
    wanted = turn or next((step.number for step in steps if step.status in (Outcome.FAILED, Outcome.ERROR)), 1)
    return {
        "result": result,
        "steps": steps,
        "wanted_turn": wanted,
        "open": open_turns(len(steps), wanted),
        "attempts": list(attempts.items()) if len(attempts) > 1 else [],
        "attempt": shown,
        "is_simulated": any(turn.simulation for turn in turns),
        "repeat": repeat,
        "repeats": list(enumerate((outcome for outcome, _ in result.repeats), 1)),
        "is_editable": bool(result.case and not result.case.deleted_at and not result.case.suite.deleted_at),
    }


def _selected(
    request: Request, run: Run, result_id: int | None, groups: list[Group], is_filtered: bool, pairs: list[Pair]
) -> Result | None:
    whole = run.results.select_related("case__suite")
    if result_id:
        return get_object_or_404(whole, pk=result_id)
    # Until someone picks or touches a result, the page turns to the first that needs attention.
    firsts = (group.results[0] for group in groups if group.key != "removed")
    first = next((result.pk for result in firsts if is_filtered or result.status in ("failed", "error")), None)
    return (
        whole.filter(pk=number(request, "pin") or first or 0).first()
        or whole.filter(pk=pairs[0].row.pk if pairs else 0).first()
    )


def _beside(result: Result, steps: list[Step], drawn: range, pairs: list[Pair], setups: Setups) -> dict[str, Any]:
    pair = next(pair for pair in pairs if pair.row.pk == result.pk)
    other = Result.objects.filter(pk=pair.other_pk or 0).first()
    return {"pair": pair, "earlier": other and earlier(result, steps, drawn, other, setups)}


def _counts(run: Run) -> list[tuple[str, str, int]]:
    return [
        ("", "All", run.total),
        ("failed", "failed", run.failed),
        ("error", "error" if run.errors == 1 else "errors", run.errors),
        ("flaky", "flaky", run.flaky),
        ("passed", "passed", run.passed - run.flaky),
    ]


def _causes(request: Request, run: Run) -> dict[str, Any]:
    """Those of many failures are fetched once the page is up, and not while it is live."""
    is_asked = word(request, "cause") or (run.finished_at and request.htmx)
    if run.failed > MOST_FAILURES_AT_ONCE and not is_asked:
        return {"cause": None, "causes_follow": bool(run.finished_at)}
    causes = causes_of(run)
    cause = causes.get(word(request, "cause"))
    widest = cause and causes.get(cause.within, cause)
    return {"causes": shared(causes), "cause": cause, "widest": widest, "parts": widest and shared(causes, widest.key)}


@allow(get=Role.VIEWER)
def run_page(request: Request, pk: int, result_id: int | None = None) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("suite").defer("plan"), pk=pk)
    stall = _stall(run)
    cursor = f"{run.revision}{stall}"
    if word(request, "seen") == cursor:
        return nothing_new()

    choice, context = choose(run, word(request, "compare"), number(request, "compare")), _causes(request, run)
    cause = context["cause"]
    address = Address.of(request, run, choice.asked, cause.key if cause else "")
    context |= address.context
    if word(request, "only") == "causes":
        return render(request, "comparison/causes.html", context)

    read_overrulings_of_runs([run, choice.other])
    listed = pairs = pair_up(choice)
    if cause:
        listed = [pair for pair in listed if pair.row.pk in cause.result_ids]
    if address.q:
        listed = searched(listed, run, address.q)
    groups = grouped(listed, address.show, address.page if address.show or cause else None)
    selected = _selected(request, run, result_id, groups, bool(address.show or cause or address.q), pairs)
    place = {name: number(request, name) for name in ("repeat", "attempt", "turn")}
    is_repeatable = run.finished_at and run.bot_id and run.suite and not run.suite.deleted_at
    context |= {
        "run": run,
        "stall": stall,
        "can_run_again": is_repeatable and request.user.can_author,
        "choice": choice,
        "other": choice.other,
        "groups": groups,
        "counts": _counts(run),
        "is_picked": bool(result_id) or run.total < 2,
        "reports": REPORTS.items(),
        "poll_url": request.path + address.query(**{name: value or "" for name, value in place.items()}, seen=cursor),
    }
    if selected:
        mark_open(groups, selected)
        context |= _detail(run, selected, **place)
        shown = address.query(repeat=context["repeat"], attempt=context["attempt"])
        context["attempt_url"] = selected.get_absolute_url() + shown
    if choice.other:
        setups = Setups(run, choice.other)
        mark_edits(groups, setups)
        mark_streaks(groups, run)
        context |= {"tally": tally(pairs), "run_changes": setups.of_runs()}
        context |= _beside(selected, context["steps"], context["open"], pairs, setups) if selected else {}
    return render(request, page_or_part(request, "runs/run.html#live"), context)
