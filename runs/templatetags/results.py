"""How the pages of lower layers show results."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.db.models import Max, OuterRef, Subquery

from conditions.offers import offers
from runs.latest import NEWEST_REPLIES_FIRST, Latest
from runs.models import Result, Run
from runs.noise.history import History, histories, history_of
from runs.staleness import outdated
from studio.bots.models import Bot
from studio.lib.conversation import Reply
from studio.suites.models import Case, Suite

register = template.Library()


@register.simple_tag
def latest_conversation(case: Case, bot: Bot | None, selected_turn: int | None) -> dict[str, Any]:
    latest = Latest(case, bot)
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


@register.simple_tag
def with_last_result(
    cases: Iterable[Case], suite: Suite, bot: Bot | None
) -> list[tuple[Case, Result | None, History, bool]]:
    """Each test, its last result, its history, and whether an edit has overtaken that result."""
    cases = list(cases)
    results = Result.objects.filter(case=OuterRef("pk"), **({"run__bot": bot} if bot else {}))
    newest = Subquery(results.order_by(*NEWEST_REPLIES_FIRST).values("pk")[:1])
    last = Case.objects.filter(pk__in=[case.pk for case in cases]).annotate(last=newest).values("last")
    found = list(Result.objects.filter(pk__in=last).select_related("run").defer("test", "run__plan"))
    by_case = {result.case_id: result for result in found}
    recent = histories(suite, bot, cases)
    overtaken = {result.case_id for result in outdated(found, bot)}
    return [(case, by_case.get(case.pk), recent[case.pk], case.pk in overtaken) for case in cases]


@register.simple_tag
def with_last_run(suites: Iterable[Suite]) -> list[tuple[Suite, Run | None]]:
    suites = list(suites)
    whole = Run.objects.filter(suite__in=suites, scope=Run.Scope.SUITE)
    last = whole.order_by().values("suite").annotate(last=Max("pk")).values("last")
    by_suite = {run.suite_id: run for run in Run.objects.filter(pk__in=last).defer("plan")}
    return [(suite, by_suite.get(suite.pk)) for suite in suites]


@register.simple_tag
def recent_results(result: Result) -> History:
    return history_of(result)
