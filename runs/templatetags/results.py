"""How the pages of lower layers show results."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.db.models import Max
from django.utils.html import format_html_join

from conditions.offers import offers
from runs.folding import open_turns
from runs.latest import Latest
from runs.models import Result, Run
from runs.noise.history import History, histories, history_of
from runs.review.originals import read_overrulings, read_overrulings_of_runs
from runs.standing import Standing, standings
from studio.bots.models import Bot
from studio.lib.conversation import Reply
from studio.lib.tags import mark
from studio.suites.models import Case, Suite

register = template.Library()
_LISTED = ("status", "flaky", "original_status", "run__created_at")


@register.simple_tag
def latest_conversation(case: Case, bot: Bot | None, selected_turn: int | None, row_id: str = "") -> dict[str, Any]:
    latest = Latest(case, bot, row_id)
    # Read first: a write that lands while the steps are read then shows up in the next poll.
    cursor = latest.cursor
    steps = latest.steps()
    answered = [step for step in steps if step.heard]
    troubled = [step for step in steps if step.status in ("failed", "error")]
    chosen = [step for step in steps if step.turn and step.turn.pk == selected_turn]
    selected = next(iter(chosen or troubled or answered[::-1] or steps), None)
    parts = None
    if selected and selected.reply:
        parts = offers(Reply(**selected.reply), selected.earlier_slots, (check.spec for check in selected.checks))
    shown = {"steps": steps, "selected": selected, "parts": parts, "is_outdated": latest.is_outdated}
    return {"state": latest, "cursor": cursor, **shown}


register.simple_tag(open_turns)


@register.simple_tag
def with_last_result(
    cases: Iterable[Case], suite: Suite, bot: Bot | None
) -> list[tuple[Case, Result | None, History, Standing]]:
    """Each test, the result that speaks for it, its history, and how it stands."""
    cases = list(cases)
    standing, recent = standings(cases, bot), histories(suite, bot, cases)
    ids = [each.result_id for each in standing.values()]
    found = Result.objects.select_related("run").only(*_LISTED).in_bulk([pk for pk in ids if pk])
    read_overrulings(found.values())
    return [(case, found.get(standing[case.pk].result_id), recent[case.pk], standing[case.pk]) for case in cases]


@register.simple_tag
def with_last_run(suites: Iterable[Suite]) -> list[tuple[Suite, Run | None]]:
    suites = list(suites)
    whole = Run.objects.filter(suite__in=suites, scope=Run.Scope.SUITE)
    last = whole.order_by().values("suite").annotate(last=Max("pk")).values("last")
    by_suite = {run.suite_id: run for run in Run.objects.filter(pk__in=last).defer("plan")}
    read_overrulings_of_runs(by_suite.values())
    return [(suite, by_suite.get(suite.pk)) for suite in suites]


@register.simple_tag
def recent_results(result: Result) -> History:
    return history_of(result)


@register.filter
def linked_marks(history: History) -> str:
    """A suite's page has hundreds, which a template's loop draws several times slower."""
    link = '<a href="{0}" title="Run {1}{2}">{3}<span class="unseen-label">in run {1}</span></a>'
    notes = (", flaky" * past.flaky + ", overruled" * bool(past.original_status) for past in history.results)
    parts = zip(history.results, notes, strict=True)
    return format_html_join("", link, ((p.get_absolute_url(), p.run_id, note, mark(p.status)) for p, note in parts))
