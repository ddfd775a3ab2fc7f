"""The page of an agent's agreement with reviewers, and its list of examples."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render

from agents.editing.usage import Usage
from agents.models import Agent
from agents.pages.finding import about, editable_agent, find_agent
from runs.calibration.agreement import ENOUGH_CASES
from runs.calibration.answers import Answer, Standing, standings
from runs.calibration.trial_views import last_errand
from runs.errands.asking import errand_context
from runs.models import DONE, Review
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.text import count
from studio.lib.web import Request, go, number, page_or_part, tell, word

PAGE_SIZE = 25
MOST_VERSIONS = 20
FILTERS = {
    "": "All",
    "wrong-pass": "Wrong passes",
    "wrong-failure": "Wrong failures",
    "error": "No verdict",
    "unchecked": "Not checked",
}


def page_context(request: Request, agent: Agent) -> dict[str, Any]:
    return about(request, agent.kind) | {"agent": agent, "usage": Usage(agent)}


def _state(review: Review, answer: Answer | None) -> str:
    if answer is None:
        return "unchecked"
    if answer.passed == review.right_answer:
        return "agrees"
    return {True: "wrong-pass", False: "wrong-failure", None: "error"}[answer.passed]


def _listing(request: Request, standing: Standing) -> dict[str, Any]:
    wanted = word(request, "show")
    states = {review.pk: _state(review, standing.answers.get(review.pk)) for review in standing.reviews}
    page = Paginator([pk for pk in states if wanted in ("", states[pk])], PAGE_SIZE).get_page(number(request, "page"))
    reviews = Review.objects.filter(pk__in=list(page)).select_related("example").order_by("-pk")
    rows = [(review, standing.answers.get(review.pk), states[review.pk]) for review in reviews]
    return {"page": page, "rows": rows, "filters": FILTERS, "show": wanted}


@allow(get=Role.VIEWER)
def calibration(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = find_agent(kind, pk)
    numbers = list(agent.versions.values_list("number", flat=True))
    chosen = asked if (asked := number(request, "version") or 0) in numbers else agent.number
    versions = standings(pk, sorted({*numbers[:MOST_VERSIONS], chosen}, reverse=True))
    standing = next(each for each in versions if each.version == chosen)
    context = page_context(request, agent) | _listing(request, standing)
    context |= {
        "standing": standing,
        "versions": versions,
        "enough": ENOUGH_CASES,
        "files": agent.examples.values("file").annotate(examples=Count("pk")).order_by("file"),
        "not_counted": agent.reviews.filter(has_own_instructions=True).count(),
    }
    if (errand := last_errand(request, "check_version", agent)) and errand.status != DONE:
        context |= errand_context(errand)
    return render(request, page_or_part(request, "calibration/page.html#figures"), context)


@allow(post=Role.REVIEWER)
def remove_examples(request: Request, kind: str, pk: int) -> HttpResponse:
    """One, or all of one file. A review of a run is not removed here."""
    agent = editable_agent(request, kind, pk)
    examples = agent.examples
    one = number(request, "example")
    chosen = examples.filter(pk=one) if one else examples.filter(file=word(request, "file"))
    _, removed = Review.objects.filter(example__in=chosen).delete()
    gone = count(removed.get(Review._meta.label, 0), "example")
    record(Topic.REVIEWS, "removed {} from the {} {}", gone, kind, agent)
    tell(request, f"Removed {gone}.")
    return go(request, "calibration", kind, pk)
