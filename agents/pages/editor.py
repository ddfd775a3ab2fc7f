"""The page on which an agent is written, and its draft."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render

from agents.editing.drafts import Draft, differences
from agents.editing.form import Typed
from agents.editing.kinds import form_class
from agents.editing.usage import Usage
from agents.pages.finding import about, editable_agent, find_agent
from agents.variables import TYPES, Row
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.web import CONFLICT, Request, go, tell, word


def _context(request: Request, draft: Draft, typed: Typed) -> dict[str, Any]:
    return about(request, draft.agent.kind) | {"agent": draft.agent, "draft": draft, "form": draft.form(typed)}


@allow(get=Role.VIEWER)
def editor(request: Request, kind: str, pk: int) -> HttpResponse:
    draft = Draft(find_agent(kind, pk))
    can_edit = about(request, kind)["can_edit"]
    context = _context(request, draft, draft.typed if can_edit else draft.published or draft.typed)
    usage, form = Usage(draft.agent), context["form"]
    overriding = usage.overriding
    context |= {
        "usage": usage,
        "variables": [(row, overriding[row.name]) for row in form["variables"].data],
        "blank_row": Row(),
        "types": TYPES,
        "published_text": draft.published.get(form.text.name, [""])[0],
    }
    return render(request, f"agents/{kind}/editor.html", context)


@allow(post=Role.REVIEWER)
def save_draft(request: Request, kind: str, pk: int) -> HttpResponse:
    """Answers with the parts of the page that follow from the text, and never touches the fields themselves."""
    typed = form_class(kind).typed_in(request.POST)
    with transaction.atomic():
        draft = Draft(editable_agent(request, kind, pk, lock=True))
        is_conflict = word(request, "revision") != draft.revision and typed != draft.typed
        if not is_conflict:
            draft.keep(typed, request.user)
            record(Topic.AGENTS, "edited the draft of the {} {}", kind, draft.agent, often=True)
    context = _context(request, draft, typed)
    if is_conflict:
        context["conflict"] = differences(draft.agent, draft.typed, typed)
    return render(
        request, "agents/saved.html", context | {"is_conflict": is_conflict}, status=CONFLICT if is_conflict else 200
    )


@allow(get=Role.REVIEWER, post=Role.REVIEWER)
@transaction.atomic
def discard(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = editable_agent(request, kind, pk, lock=True)
    draft, is_post = Draft(agent), request.method == "POST"
    if is_post and agent.current and word(request, "revision") == draft.revision:
        agent.draft = None
        agent.save()
        record(Topic.AGENTS, "discarded the draft of the {} {}", kind, agent)
        tell(request, "Discarded the draft.")
        return go(request, agent)
    changes = differences(agent, draft.published, draft.typed)
    context = {"agent": agent, "draft": draft, "differences": changes, "moved_on": is_post}
    return render(request, "agents/discard.html", context, status=CONFLICT if is_post else 200)
