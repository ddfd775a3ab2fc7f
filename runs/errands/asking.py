from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from runs.engine.plan import Plan
from runs.errands.auditing import record_errand
from runs.models import DONE, Errand, a_worker_is_alive
from runs.waking import wake
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.fields import seal
from studio.lib.web import Request, nothing_new, word


def send_errand(request: Request, kind: str, plan: Plan, *, subject: str = "", **details: Any) -> Errand:
    given = {"plan": plan.as_data(), "credentials": asdict(plan.credentials), "details": details}
    errand = Errand.objects.create(kind=kind, subject=subject, requested_by=request.user, sealed_input=seal(given))
    record_errand(request, kind, plan)
    wake("do_errand", errand.pk)
    return errand


def errand_context(errand: Errand) -> dict[str, Any]:
    """For errands/errand.html."""
    state = DONE if errand.status == DONE else "waiting" if a_worker_is_alive() else "no-worker"
    if state == "waiting" and errand.steps:
        state = "stopping" if errand.is_stopping else "working"
    return {"errand": errand, "state": state, "outcome_template": f"errands/{errand.kind}.html", **errand.output}


def show_errand(request: Request, errand: Errand) -> HttpResponse:
    """A fragment that polls until it can replace itself with the errand's outcome."""
    context = errand_context(errand)
    if context["state"] != word(request, "seen"):
        return render(request, "errands/errand.html", context)
    # Only the figures are replaced, so that the Stop button stays under the pointer.
    return render(request, "errands/errand.html#advance", context) if errand.steps else nothing_new()


def _own(request: Request, pk: int) -> Errand:
    return get_object_or_404(Errand.objects.defer("sealed_input"), pk=pk, requested_by=request.user)


@allow(get=Role.VIEWER)
def errand(request: Request, pk: int) -> HttpResponse:
    return show_errand(request, _own(request, pk))


@allow(post=Role.REVIEWER)
def stop_errand(request: Request, pk: int) -> HttpResponse:
    Errand.objects.filter(pk=_own(request, pk).pk).update(is_stopping=True)
    record(Topic.RUNS, "stopped a try or a preview of their own", often=True)
    return nothing_new()
