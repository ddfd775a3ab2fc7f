"""Starting a check or a preview, and the panel beside the editor."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from agents.editing.kinds import form_class
from agents.models import Agent
from agents.pages.finding import editable_agent
from agents.spec import AgentSpec
from runs.calibration.errands import DRAFT, version_name
from runs.errands.agent_views import form_as_it_stands, plan_of
from runs.errands.asking import send_errand, show_errand
from runs.models import Errand
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.conversation import fingerprint
from studio.lib.fields import UnreadableSecretError
from studio.lib.web import INVALID, Request, number, word


def last_errand(request: Request, kind: str, agent: Agent) -> Errand | None:
    """So that leaving the page loses neither the progress nor the outcome."""
    errands = Errand.objects.filter(kind=kind, subject=f"agent:{agent.pk}", requested_by=request.user)
    return errands.defer("sealed_input").last()


def _start(request: Request, kind: str, agent: Agent, specs: dict[str, AgentSpec], **details: Any) -> HttpResponse:
    try:
        plan = plan_of(*(spec.model_copy(update={"name": name}) for name, spec in specs.items()))
    except UnreadableSecretError as error:
        return render(request, "calibration/parts.html#refusal", {"refusal": error}, status=INVALID)
    # Its page is about to show the new one, and nothing could stop it any more.
    if earlier := last_errand(request, kind, agent):
        Errand.objects.filter(pk=earlier.pk).update(is_stopping=True)
    details |= {"agent_kind": agent.kind, "agent_id": agent.pk, "calls": number(request, "calls") or 0}
    return show_errand(request, send_errand(request, kind, plan, subject=f"agent:{agent.pk}", **details))


def _revision(request: Request, agent: Agent) -> str:
    typed = form_class(agent.kind).typed_in(request.POST)
    return fingerprint([typed | {"name": []}, agent.number])


@allow(post=Role.REVIEWER)
def check_version(request: Request, kind: str, pk: int, version: int) -> HttpResponse:
    agent = editable_agent(request, kind, pk)
    spec = get_object_or_404(agent.versions, number=version).spec_named(kind, agent.name)
    return _start(request, "check_version", agent, {version_name(version): spec}, version=version)


@allow(post=Role.REVIEWER)
def preview_edit(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = editable_agent(request, kind, pk)
    form = form_as_it_stands(request, agent)
    if not form.is_valid():
        return render(request, "errands/form_faults.html", {"form": form}, status=INVALID)
    if agent.current and form.spec.as_data() == agent.spec.as_data():
        return render(request, "calibration/panel.html#unedited", {"agent": agent})
    specs = {DRAFT: form.spec, **({version_name(agent.number): agent.spec} if agent.current else {})}
    return _start(request, "preview_edit", agent, specs, version=agent.number, revision=_revision(request, agent))


@allow(post=Role.REVIEWER)
def preview_age(request: Request, kind: str, pk: int) -> HttpResponse:
    """Says whether a preview is still that of the form as it stands."""
    agent = editable_agent(request, kind, pk)
    is_outdated = word(request, "of") != _revision(request, agent)
    return render(request, "calibration/panel.html#age", {"is_outdated": is_outdated})
