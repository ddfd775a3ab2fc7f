"""How the pages of lower layers show results."""

from collections.abc import Iterable

from django import template
from django.utils.html import format_html_join

from runs.folding import folded_line, open_turns
from runs.last_runs import LastRun, last_runs
from runs.models import Result
from runs.noise.history import History, histories, history_of
from runs.review.originals import read_overrulings
from runs.standing import Standing, standings
from studio.bots.models import Bot
from studio.lib.tags import mark
from studio.suites.models import Case, Suite

register = template.Library()
_LISTED = ("status", "flaky", "original_status", "run__created_at")


register.simple_tag(open_turns)
register.filter(folded_line)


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


register.simple_tag(last_runs)


@register.simple_tag
def last_run(suite: Suite, bot: Bot | None) -> LastRun:
    return last_runs([suite], bot)[0]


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
