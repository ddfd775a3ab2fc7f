from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.exchange.loading import data_of
from studio.history.agents import agent_keys, rename_agents
from studio.history.restoring import Restoration
from studio.history.wording import differences, parts_of
from studio.lib.web import Request, go, render_form, tell, word
from studio.suites.finding import live_case

PAGE = 20
MOST_LINES = 200
MOST_LINES_OF_A_CHANGE = 12


def _first(lines: list[Any], most: int) -> dict[str, Any]:
    return {"lines": lines[:most], "more": len(lines[most:])}


@allow(get=Role.VIEWER)
def history(request: Request, pk: int) -> HttpResponse:
    """Each change leads to the state that the next one holds, and that is the one to restore."""
    case, keys = live_case(pk), agent_keys()
    page = Paginator(case.changes.all(), PAGE).get_page(word(request, "page"))
    changes = list(page)
    following = case.changes.filter(pk__gt=changes[0].pk).last() if page.has_previous() else None
    for change in filter(None, [following, *changes]):
        if change.before:
            rename_agents(change.before, change.agents, keys)
    after, entries = following.before if following else data_of(case), []
    for change in changes:
        found = differences(change.before, after) if change.before else []
        entries.append({"change": change, "held_by": following, **_first(found, MOST_LINES_OF_A_CHANGE)})
        following, after = change, change.before
    oldest = following if following and following.before and not page.has_next() else None
    return render(request, "history/history.html", {"case": case, "page": page, "entries": entries, "oldest": oldest})


@allow(get=Role.VIEWER, post=Role.AUTHOR)
def earlier_state(request: Request, pk: int, change_id: int) -> HttpResponse:
    """The test as it was before this change."""
    case = live_case(pk)
    restoration = Restoration(get_object_or_404(case.changes.filter(before__isnull=False), pk=change_id))
    found = differences(data_of(case), restoration.state)
    if request.method == "POST" and found and not restoration.obstacles:
        restoration.carry_out()
        tell(request, "Restored. The test as it was just now is in its history.")
        return go(request, case)
    context = {"case": case, "restoration": restoration, "differences": _first(found, MOST_LINES)}
    context["parts"] = _first(list(parts_of(restoration.state).values()), MOST_LINES)
    return render_form(request, "history/state.html", context)
