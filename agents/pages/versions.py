"""Publishing, the history, and restoring, which publishes an old version again."""

from typing import Any

from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from agents.editing.drafts import Draft, differences
from agents.editing.form import Typed
from agents.editing.kinds import form_class
from agents.editing.usage import Usage, losses_from, misfits_from
from agents.models import Agent, AgentVersion
from agents.pages.finding import about, editable_agent, find_agent
from agents.spec import AgentSpec
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.text import count
from studio.lib.web import CONFLICT, INVALID, Request, go, tell, word


def _typed(agent: Agent, version: AgentVersion) -> Typed:
    return form_class(agent.kind).typed_for(version.spec_named(agent.kind, agent.name))


def _offer(request: Request, draft: Draft, typed: Typed, note: str, **more: Any) -> HttpResponse:
    """Shows what publishing `typed` would do, and does it once exactly that is confirmed."""
    agent, form, usage = draft.agent, draft.form(typed), Usage(draft.agent)
    changes = differences(agent, draft.published, typed)
    dropped = set(agent.spec.variables).difference(form.variable_names) if agent.current else set()
    losses = losses_from(agent, dropped)
    is_ready, status = bool(form.is_valid() and changes and not losses), 200
    if request.method == "POST":
        note = word(request, "note")[:500]
        is_as_shown = word(request, "revision") == draft.revision
        status = INVALID if is_as_shown and not is_ready else CONFLICT
        if is_as_shown and is_ready and _publish(request, draft, form.spec, typed, note):
            tell(request, f"Published {form.spec.name}. It is used by {count(usage.tests, 'test')}.")
            return go(request, agent)
    context = about(request, agent.kind) | {"agent": agent, "draft": draft, "form": form, "usage": usage, "note": note}
    context |= {"differences": changes, "losses": losses, "is_ready": is_ready, "moved_on": status == CONFLICT}
    context["misfits"] = misfits_from(agent, form.spec.variables) if form.is_valid() else []
    return render(request, "agents/publish.html", context | more, status=status)


@transaction.atomic
def _publish(request: Request, seen: Draft, spec: AgentSpec, typed: Typed, note: str) -> bool:
    """The checks ask the sandbox, so they come before the lock; this makes sure that they still hold."""
    agent = editable_agent(request, seen.agent.kind, seen.agent.pk, lock=True)
    draft = Draft(agent)
    if draft.revision != seen.revision or agent.is_taken(spec.name):
        return False
    if draft.typed == typed:
        agent.draft = None
    agent.publish(spec, request.user, note)
    return True


@allow(get=Role.REVIEWER, post=Role.REVIEWER)
def publish(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = editable_agent(request, kind, pk)
    draft = Draft(agent)
    is_renamed = agent.current and draft.typed.get("name") != [agent.name]
    return _offer(request, draft, draft.typed, f"Renamed from {agent.name}" if is_renamed else "")


@allow(get=Role.REVIEWER, post=Role.REVIEWER)
def restore(request: Request, kind: str, pk: int, number: int) -> HttpResponse:
    agent = editable_agent(request, kind, pk)
    typed = _typed(agent, get_object_or_404(agent.versions, number=number))
    return _offer(request, Draft(agent), typed, f"Restored version {number}", restoring=number)


@allow(get=Role.VIEWER)
def history(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = find_agent(kind, pk)
    versions = agent.versions.select_related("provider")
    page = Paginator(versions, 20).get_page(word(request, "page"))
    numbers = [version.number - back for version in page for back in (0, 1)]
    typed = {version.number: _typed(agent, version) for version in versions.filter(number__in=numbers)}
    rows = [(v, differences(agent, typed.get(v.number - 1, {}), typed[v.number])) for v in page]
    context = {"agent": agent, "usage": Usage(agent), "page": page, "rows": rows}
    return render(request, "agents/history.html", about(request, kind) | context)
