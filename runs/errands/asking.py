from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from runs.engine.plan import Plan
from runs.models import DONE, Errand, a_worker_is_alive
from runs.waking import wake
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.fields import seal
from studio.lib.web import Request, nothing_new, word


def send_errand(request: Request, kind: str, plan: Plan, *, subject: str = "", **details: Any) -> Errand:
    given = {"plan": plan.as_data(), "credentials": asdict(plan.credentials), "details": details}
    errand = Errand.objects.create(kind=kind, subject=subject, requested_by=request.user, sealed_input=seal(given))
    wake("do_errand", errand.pk)
    return errand


def show_errand(request: Request, errand: Errand) -> HttpResponse:
    """A fragment that polls until it can replace itself with the errand's outcome."""
    state = DONE if errand.status == DONE else "waiting" if a_worker_is_alive() else "no-worker"
    if state == word(request, "seen"):
        return nothing_new()
    context = {"errand": errand, "state": state, "outcome_template": f"errands/{errand.kind}.html", **errand.output}
    return render(request, "errands/errand.html", context)


@allow(get=Role.VIEWER)
def errand(request: Request, pk: int) -> HttpResponse:
    return show_errand(request, get_object_or_404(Errand, pk=pk, requested_by=request.user))
