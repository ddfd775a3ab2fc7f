from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from runs.labels import mentioning
from runs.models import Run, a_worker_is_alive
from runs.review.originals import read_overrulings_of_runs
from studio.accounts.access import allow
from studio.accounts.models import Role, User
from studio.bots.models import Bot
from studio.lib.conversation import fingerprint
from studio.lib.web import Request, nothing_new, number, page_or_part, word
from studio.suites.models import Suite

_FINISHED = Q(finished_at__isnull=False)
OUTCOMES = {
    "failed": ("Failed", _FINISHED & Q(failed__gt=0)),
    "error": ("Errors only", _FINISHED & Q(failed=0) & (Q(errors__gt=0) | Q(passed=0))),
    "passed": ("Passed", _FINISHED & Q(failed=0, errors=0, passed__gt=0)),
    "running": ("Running", ~_FINISHED),
}
SCOPES = {value: (label, Q(scope=value)) for value, label in Run.Scope.choices}


@allow(get=Role.VIEWER)
def runs(request: Request) -> HttpResponse:
    search = word(request, "q")
    found = mentioning(Run.objects.defer("plan"), search)
    filters: list[dict[str, Any]] = []
    for name, anything, rows in (
        ("suite", "Any suite", Suite.objects.all()),
        ("bot", "Any bot", Bot.objects.all()),
        ("started_by", "Anybody", User.objects.all()),
    ):
        if chosen := number(request, name):
            found = found.filter(**{name: chosen})
        filters.append(
            {"name": name, "anything": anything, "chosen": chosen, "choices": rows.values_list("pk", "name")}
        )
    for name, anything, kinds in (("outcome", "Any outcome", OUTCOMES), ("scope", "Whole suite or part", SCOPES)):
        if (key := word(request, name)) in kinds:
            found = found.filter(kinds[key][1])
        choices = [(value, label) for value, (label, _) in kinds.items()]
        filters.append({"name": name, "anything": anything, "chosen": key, "choices": choices})

    page = Paginator(found, 50).get_page(word(request, "page"))
    listed: Any = page.object_list
    states = list(listed.values_list("pk", "revision", Q(finished_at=None, owner="")))
    no_worker = any(needs_one for _, _, needs_one in states) and not a_worker_is_alive()
    cursor = fingerprint([no_worker, states])
    if word(request, "seen") == cursor:
        return nothing_new()
    going = [run for run in page if not run.finished_at]
    read_overrulings_of_runs(page)
    context = {"page": page, "filters": filters, "going": going, "no_worker": no_worker, "cursor": cursor}
    context |= {"search": search, "is_filtered": search or any(entry["chosen"] for entry in filters)}
    return render(request, page_or_part(request, "runs/list.html#rows"), context)
