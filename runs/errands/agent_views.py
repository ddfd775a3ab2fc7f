"""The actions on a judge's or script's page that need the worker. They take the form as it stands, saved or not."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render

from agents.editing.form import AgentForm
from agents.editing.kinds import form_class
from agents.models import Agent, Provider
from agents.pages.finding import editable_agent
from agents.spec import AgentSpec
from conditions.kinds import KINDS
from runs.engine.plan import Plan
from runs.errands.asking import send_errand, show_errand
from runs.errands.samples import SampleForm, offered_turns, user_text
from runs.planning import studio_plan
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.lib.fields import UnreadableSecretError
from studio.lib.web import INVALID, Request, word


def form_as_it_stands(request: Request, agent: Agent) -> AgentForm[Any]:
    # A name that is not settled yet is no reason not to try it.
    return form_class(agent.kind)(form_class(agent.kind).typed_in(request.POST) | {"name": [agent.name]}, agent)


def plan_of(*specs: AgentSpec, bot: Bot | None = None) -> Plan:
    """Raises UnreadableSecretError."""
    asked = {spec.provider for spec in specs if spec.asks_model}
    providers = [p for p in Provider.objects.all() if p.name in asked or (p.is_default and None in asked)]
    return studio_plan(bot, {(spec.key, spec.name): spec for spec in specs}, providers)


def _send(request: Request, kind: str, pk: int, errand: str, **details: Any) -> HttpResponse:
    form = form_as_it_stands(request, editable_agent(request, kind, pk))
    if form.is_valid():
        try:
            return show_errand(request, send_errand(request, errand, plan_of(form.spec), **details))
        except UnreadableSecretError as error:
            form.add_error(None, str(error))
    return render(request, "errands/form_faults.html", {"form": form}, status=INVALID)


@allow(get=Role.REVIEWER)
def stored_turns(request: Request, kind: str, pk: int) -> HttpResponse:
    search = word(request, "search")
    turns = [(turn, user_text(turn)) for turn in offered_turns(editable_agent(request, kind, pk), search)]
    return render(request, "agents/try.html#turns", {"turns": turns, "search": search})


@allow(post=Role.REVIEWER)
def try_agent(request: Request, kind: str, pk: int) -> HttpResponse:
    if editable_agent(request, kind, pk).kind not in KINDS:
        raise Http404
    sample = SampleForm(request.POST)
    if not sample.is_valid():
        return render(request, "errands/form_faults.html", {"form": sample}, status=INVALID)
    return _send(request, kind, pk, "try_agent", **sample.details)


@allow(post=Role.REVIEWER)
def make_specific(request: Request, pk: int) -> HttpResponse:
    return _send(request, "judge", pk, "make_specific")
