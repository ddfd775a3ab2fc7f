"""Maps the answer that a connection test brought back: a guess, a click, or a path that was typed."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from pydantic import ValidationError

from runs.models import Errand
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.bots.connectors.http.answers import likely_format
from studio.bots.connectors.http.fields import MappingFields
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.preview import Trial
from studio.lib.spec import problems
from studio.lib.web import Request, word


@allow(post=Role.ADMIN)
def map_answer(request: Request, pk: int) -> HttpResponse:
    errand = get_object_or_404(Errand, pk=pk, kind="try_bot", requested_by=request.user)
    if "trial" not in errand.output:
        raise Http404
    trial, form = Trial(**errand.output["trial"]), MappingFields(request.POST)
    context: dict[str, Any] = {"errand": errand, "trial": trial, "greeting": errand.output.get("greeting")}
    if not form.is_valid():
        return render(request, "errands/form_faults.html", {"form": form})
    entered, guess = form.mapping_data(), word(request, "guess")
    if guess == "again" or (guess and not entered):
        mapping = trial.guess() or AnswerMapping(format="sse" if likely_format(trial.text) == "sse" else "json")
        context["fields"] = MappingFields.showing(mapping)
    else:
        try:
            mapping = AnswerMapping.model_validate(entered)
        except ValidationError as error:
            context["fault"] = " ".join(sentence for _, sentence in problems(error))
            return render(request, "bots/mapper.html", context)
    if pick := word(request, "pick"):
        trial.click(mapping, word(request, "target"), pick)
        context["fields"] = MappingFields.showing(mapping)
    return render(request, "bots/mapper.html", context | trial.preview(mapping, form.cleaned_data["reports"]))
