"""What is a click away from a verdict, and a run's downloads."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from runs.models import Run, Talk, TurnResult
from runs.reports import REPORTS
from runs.review.questions import question_in
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.web import Request


@allow(get=Role.VIEWER)
def wire(request: Request, pk: int) -> HttpResponse:
    return render(request, "chat/wire.html", get_object_or_404(TurnResult, pk=pk).evidence)


def _of_talk(pk: int, position: int) -> Any:
    turns = get_object_or_404(Talk, pk=pk).turns
    return turns[position]["evidence"] if position < len(turns) else {}


@allow(get=Role.VIEWER)
def talk_wire(request: Request, pk: int, position: int) -> HttpResponse:
    return render(request, "chat/wire.html", _of_talk(pk, position))


@allow(get=Role.VIEWER)
def simulator_evidence(request: Request, pk: int) -> HttpResponse:
    evidence = get_object_or_404(TurnResult, pk=pk).evidence
    return render(request, "chat/simulator_evidence.html", {"evidence": evidence.get("simulator")})


@allow(get=Role.VIEWER)
def talk_simulator(request: Request, pk: int, position: int) -> HttpResponse:
    return render(request, "chat/simulator_evidence.html", {"evidence": _of_talk(pk, position).get("simulator")})


@allow(get=Role.VIEWER)
def model_evidence(request: Request, pk: int, index: int) -> HttpResponse:
    turn = get_object_or_404(TurnResult, pk=pk)
    evidence = turn.evidence["models"].get(str(index))
    if evidence is None:
        raise Http404
    context = {"evidence": evidence, "question": question_in(evidence), "tokens": turn.verdicts[index].get("tokens")}
    return render(request, "chat/model_evidence.html", context)


@allow(get=Role.VIEWER)
def download(request: Request, pk: int, kind: str) -> HttpResponse:
    if kind not in REPORTS:
        raise Http404
    report = REPORTS[kind]
    disposition = content_disposition_header(True, f"run-{pk}.{report.suffix}") or ""
    content = report.write(get_object_or_404(Run, pk=pk))
    return HttpResponse(content, content_type=report.media_type, headers={"Content-Disposition": disposition})
