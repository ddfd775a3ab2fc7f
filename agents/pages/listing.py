"""The list of a kind, and making, archiving and deleting."""

from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from agents.editing.drafts import begin
from agents.editing.kinds import form_class
from agents.editing.usage import Usage, delete_if_free, number_of_tests
from agents.models import Agent
from agents.pages.finding import about, editable_agent, find_agent
from agents.starters import starters
from studio.accounts.access import allow, demand
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.web import Request, tell, warn, word


@allow(get=Role.VIEWER)
def agents(request: Request, kind: str) -> HttpResponse:
    context = about(request, kind)
    rows = Agent.objects.filter(kind=kind).select_related("current").annotate(tests=number_of_tests(kind))
    context |= {"agents": rows.order_by("is_archived", "name"), "starters": starters(kind).values()}
    return render(request, "agents/list.html", context)


@allow(post=Role.REVIEWER)
def new_agent(request: Request, kind: str) -> HttpResponse:
    form = form_class(kind)
    demand(request, form.role)
    if name := word(request, "starter"):
        if name not in starters(kind):
            raise Http404
        typed = form.typed_for(starters(kind)[name].spec)
    else:
        typed = {form.spec_class.text_field: [form.blank_text]} if form.blank_text else {}
    agent = begin(kind, name or f"New {kind}", typed, request.user)
    record(Topic.AGENTS, "began the {} {}", kind, agent)
    return redirect(agent)


@allow(get=Role.VIEWER)
def used_by(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = find_agent(kind, pk)
    usage = Usage(agent)
    page = Paginator(usage.uses, 100).get_page(word(request, "page"))
    return render(
        request,
        [f"agents/{kind}/used_by.html", "agents/used_by.html"],
        about(request, kind) | {"agent": agent, "usage": usage, "page": page},
    )


@allow(post=Role.REVIEWER)
def archive(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = editable_agent(request, kind, pk)
    agent.is_archived = not word(request, "undo")
    agent.save(update_fields=["is_archived"])
    record(
        Topic.AGENTS, "archived the {} {}" if agent.is_archived else "took the {} {} out of the archive", kind, agent
    )
    tell(request, f"Archived {agent.name}." if agent.is_archived else f"{agent.name} is on offer again.")
    return redirect(agent)


@allow(post=Role.REVIEWER)
@transaction.atomic
def delete(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = editable_agent(request, kind, pk, lock=True)
    if not delete_if_free(agent):
        warn(request, f"{agent.name} is in use, so it cannot be deleted. You can archive it instead.")
        return redirect("agent-used-by", kind, pk)
    record(Topic.AGENTS, "deleted the {} {}", kind, agent)
    tell(request, f"Deleted {agent.name}.")
    return redirect("agents", kind)
