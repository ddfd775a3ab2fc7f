"""The panel beside an agent's editor: how it stands with reviewers, and what to do next."""

from django.http import HttpResponse
from django.shortcuts import render

from agents.models import Agent
from agents.pages.finding import about, find_agent
from runs.calibration.answers import Answer, Standing, standings
from runs.calibration.trial_views import last_errand
from runs.errands.asking import errand_context
from runs.models import AgentVerdict, Review, Run
from studio.accounts.access import allow
from studio.accounts.models import Role, User
from studio.lib.web import Request

MOST_DISPUTES = 3


def _disputes(standing: Standing, person: User) -> list[tuple[Review, Answer]]:
    """Reviews that this version goes against. The person's own come first, and then the newest."""
    answers = standing.answers
    wrong = [r for r in standing.reviews if r.pk in answers and answers[r.pk].passed == (not r.right_answer)]
    wrong.sort(key=lambda review: (review.author_id == person.pk, review.created_at), reverse=True)
    shown = [review.pk for review in wrong[:MOST_DISPUTES]]
    whole = Review.objects.select_related("verdict__turn__result").defer("verdict__turn__evidence").in_bulk(shown)
    return [(whole[pk], answers[pk]) for pk in shown if pk in whole]


def _run_to_regrade(agent: Agent, person: User) -> Run | None:
    """While no run has used the published version: the run that the person last reviewed, or else the newest."""
    verdicts = AgentVerdict.objects.filter(agent=agent.pk).order_by("-pk")
    newest = verdicts.first()
    if newest is None or newest.version == agent.number:
        return None
    mine = agent.reviews.filter(author=person).exclude(verdict=None).order_by("-created_at")
    pk = mine.values_list("verdict__run", flat=True).first() or newest.run_id
    return Run.objects.filter(pk=pk).exclude(suite=None).exclude(finished_at=None).defer("plan").first()


@allow(get=Role.VIEWER)
def panel(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = find_agent(kind, pk)
    [standing] = standings(pk, [agent.number])
    context = about(request, kind) | {"agent": agent, "standing": standing}
    context |= {"disputes": _disputes(standing, request.user), "regradable": _run_to_regrade(agent, request.user)}
    errand = last_errand(request, "preview_edit", agent)
    if errand and agent.draft and errand.output.get("version", agent.number) == agent.number:
        context |= errand_context(errand)
    return render(request, "calibration/panel.html#loaded", context)
