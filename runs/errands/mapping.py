"""Maps a bot's answer by a guess, a click, or a path that was typed. The bot is not called."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import Resolver404, resolve
from django.utils.http import urlencode
from pydantic import ValidationError

from runs.models import Errand, Talk, TurnResult
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.bots.connectors.http import HttpBot
from studio.bots.connectors.http.answers import likely_format
from studio.bots.connectors.http.fields import MappingFields
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.preview import Trial
from studio.bots.models import Bot
from studio.lib.spec import problems
from studio.lib.web import Request, nothing_new, word


def _mapped(request: Request, trial: Trial, template: str, **more: Any) -> HttpResponse:
    form = MappingFields(request.POST)
    if not form.is_valid():
        return render(request, "errands/form_faults.html", {"form": form})
    context = {"trial": trial, "mapping_url": request.path} | more
    entered, guess = form.mapping_data(), word(request, "guess")
    if guess == "again" or (guess and not entered):
        mapping = trial.guess() or AnswerMapping(format="sse" if likely_format(trial.text) == "sse" else "json")
    else:
        try:
            mapping = AnswerMapping.model_validate(entered)
        except ValidationError as error:
            return render(request, template, context | {"fault": " ".join(text for _, text in problems(error))})
        if guess:
            context["is_refitted"] = trial.refit(mapping)
    if pick := word(request, "pick"):
        trial.click(mapping, word(request, "target"), pick)
    if guess or pick:
        context["fields"] = MappingFields.showing(mapping)
    return render(request, template, context | trial.preview(mapping, form.cleaned_data["reports"]))


@allow(post=Role.ADMIN)
def map_answer(request: Request, pk: int) -> HttpResponse:
    """The answer that a connection test brought back."""
    output = get_object_or_404(Errand, pk=pk, kind="try_bot", requested_by=request.user).output
    if "trial" not in output:
        raise Http404
    more = {"greeting": output.get("greeting"), "bot_fault": output.get("fault")}
    return _mapped(request, Trial(**output["trial"]), "bots/mapper.html", **more)


def _stored_turn(bot: Bot, wire_url: str) -> tuple[str, dict[str, Any]]:
    """The message and the evidence of the turn whose raw request and response are at that address."""
    try:
        route = resolve(wire_url)
        if route.url_name == "wire":
            turn = get_object_or_404(TurnResult, result__run__bot=bot, **route.kwargs)
            return turn.result.test["turns"][turn.position].get("user", ""), turn.evidence
        if route.url_name == "talk-wire":
            said = get_object_or_404(Talk, bot=bot, pk=route.kwargs["pk"]).turns[route.kwargs["position"]]
            return said["user"], said["evidence"]
    except (Resolver404, IndexError):
        pass
    raise Http404


@allow(post=Role.ADMIN)
def map_stored_answer(request: Request, pk: int) -> HttpResponse:
    """The answer to a turn of a test, which one message in a new session might never bring about."""
    bot, wire_url = get_object_or_404(Bot, pk=pk), word(request, "answer")
    message, evidence = _stored_turn(bot, wire_url)
    spec, wire = bot.spec, evidence.get("wire", [])
    if not (isinstance(spec, HttpBot) and wire and 200 <= wire[-1].get("status", 0) < 300):
        return nothing_new()
    trial = Trial(**spec.trial(message, wire, wire[-1]["response"]))
    template = "bots/stored_answer.html" if word(request, "guess") == "first" else "bots/mapper.html"
    return _mapped(request, trial, template, mapping_url=f"{request.path}?{urlencode({'answer': wire_url})}")
