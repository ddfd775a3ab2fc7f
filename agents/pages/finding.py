from typing import Any

from django.shortcuts import get_object_or_404

from agents.editing.kinds import form_class
from agents.models import Agent
from studio.accounts.access import demand
from studio.lib.web import Request


def find_agent(kind: str, pk: int) -> Agent:
    return get_object_or_404(Agent, kind=kind, pk=pk)


def editable_agent(request: Request, kind: str, pk: int, *, lock: bool = False) -> Agent:
    """A view allows the lowest role that edits any kind, and this asks for the role of its own kind."""
    demand(request, form_class(kind).role)
    return get_object_or_404(Agent.objects.select_for_update() if lock else Agent, kind=kind, pk=pk)


def about(request: Request, kind: str) -> dict[str, Any]:
    """What every page of a kind says about it."""
    form = form_class(kind)
    return {
        "kind": kind,
        "title": form.title,
        "label": form.spec_class.label,
        "summary": form.summary,
        "manual": form.manual,
        "text_name": form.spec_class.text_field,
        "editor_role": form.role.label,
        "can_edit": request.user.role >= form.role,
    }
