"""How pages show what reviewers have said."""

from typing import Any

from django import template
from django.db.models import F, Q

from runs.models import Review, TurnResult
from runs.review.originals import as_it_was, overrulings_of
from runs.review.questions import question_in, read_criteria
from runs.review.queue import waiting
from runs.review.reviews import model_verdicts
from runs.transcript import Step

register = template.Library()
MOST_COUNTED = 99


def _opinions_in_result_of(turn_id: int) -> dict[tuple[int, int], dict[str, Any]]:
    verdicts = model_verdicts().filter(turn__result__in=TurnResult.objects.filter(pk=turn_id).values("result"))
    about_them = Q(verdict__in=verdicts) | Q(request__in=verdicts.exclude(request="").values("request"))
    reviews = list(Review.objects.filter(about_them).defer("conversation", "condition").order_by("created_at"))
    own, newest = {review.verdict_id: review for review in reviews}, {review.request: review for review in reviews}
    return {
        (verdict.turn_id, verdict.index): {
            "verdict": verdict,
            "own": own.get(verdict.pk),
            "twin": newest.get(verdict.request) if verdict.request and verdict.pk not in own else None,
        }
        # None if the judge has been deleted, came from a file, or the condition has none.
        for verdict in verdicts.annotate(newest_version=F("agent__current__number"))
    }


@register.simple_tag(takes_context=True)
def opinions_on(context: template.Context, place: tuple[int, int]) -> dict[str, Any]:
    """The verdict's own review, or else the newest of the very same request. A page reads them all at once."""
    of_page: Any = context.render_context.dicts[0]
    known: dict[tuple[int, int], dict[str, Any]] = of_page.setdefault(__name__, {})
    if place not in known:
        known |= {place: {}} | _opinions_in_result_of(place[0])
    return known[place]


@register.simple_tag
def waiting_for_review() -> str:
    """Every page shows it, so it counts no further than it would show."""
    found = waiting().order_by()[: MOST_COUNTED + 1].count()
    return f"{MOST_COUNTED}+" if found > MOST_COUNTED else str(found or "")


@register.simple_tag
def read_criteria_of(steps: list[Step], drawn: range) -> str:
    read_criteria(step for step in steps if step.number in drawn)
    return ""


@register.filter
def explanations(steps: list[Step]) -> list[str]:
    """Of the terms in the sentences of these conditions."""
    return list(filter(None, dict.fromkeys(check.spec.explained for step in steps for check in step.checks)))


register.filter(question_in)
register.filter(overrulings_of)
register.filter(as_it_was)
