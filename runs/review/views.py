"""A reviewer's actions on one verdict. Each is made in a dialog, and the page behind it then reads itself again."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from conditions.kinds import read_condition
from runs.models import AgentVerdict, Review, TurnResult
from runs.review import overruling
from runs.review.forms import ReasonForm
from runs.review.reviews import CannotReviewError, condition_at, model_verdicts, review_of, save_review
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.web import CONFLICT, Request, render_form, submitted, word

View = Callable[..., HttpResponse]


def done() -> HttpResponse:
    return HttpResponse(status=204, headers={"HX-Trigger": "reviewed"})


def _all_or_nothing(view: View) -> View:
    @wraps(view)
    def attempt(request: Request, **kwargs: Any) -> HttpResponse:
        try:
            with transaction.atomic():
                return view(request, **kwargs)
        except CannotReviewError as error:
            context = {"cause": str(error), "typed": word(request, "reason")}
            response = render(request, "review/refused.html", context, status=CONFLICT)
            # The page offered what cannot be done, so it is out of date.
            response["HX-Trigger"] = "reviewed"
            return response

    return attempt


def _turn_with_verdict(pk: int, index: int) -> TurnResult:
    turn = get_object_or_404(TurnResult.objects.defer("evidence"), pk=pk)
    if index >= len(turn.verdicts):
        raise Http404
    return turn


def _subject(turn: TurnResult, index: int) -> dict[str, Any]:
    """A dialog covers the page, and a shortcut does not point at a verdict, so the dialog says which is meant."""
    return {"spec": read_condition(condition_at(turn.result, turn.position, index)), **turn.verdicts[index]}


def _record(verb: str, turn: TurnResult) -> None:
    result = turn.result
    record(Topic.REVIEWS, verb + " a verdict in turn {} of {}, in {}", turn.position + 1, result, result.run.named)


def _save(request: Request, verdict: AgentVerdict, agrees: bool, reason: str) -> None:
    overrules = bool(word(request, "overrule")) and not agrees
    # An overruling makes its own review, which goes when it is taken back. An earlier disagreement is to stay.
    if not overrules or ((earlier := review_of(verdict)) and not earlier.agrees):
        save_review(verdict, request.user, agrees=agrees, reason=reason)
    if overrules:
        overruling.overrule(verdict.turn, verdict.index, request.user, reason)


@allow(get=Role.REVIEWER, post=Role.REVIEWER)
@_all_or_nothing
def review(request: Request, pk: int, index: int, agrees: bool) -> HttpResponse:
    verdict = get_object_or_404(model_verdicts(), turn=pk, index=index)
    if standing := verdict.turn.overrulings.filter(index=index).first():
        raise CannotReviewError(f"{standing.author_name} has overruled this verdict. Take that back first.")
    earlier = review_of(verdict)
    seen = earlier.created_at.isoformat() if earlier else ""
    is_posted = request.method == "POST"
    kept = earlier.reason if earlier and earlier.agrees == agrees else ""
    form = ReasonForm(request.POST if is_posted else None, reason=kept, is_needed=not agrees)
    is_overtaken = is_posted and earlier is not None and word(request, "seen") != seen
    if is_posted and not is_overtaken:
        if word(request, "remove"):
            Review.objects.filter(verdict=verdict).delete()
            _record("removed the review of", verdict.turn)
            return done()
        if form.is_valid():
            _save(request, verdict, agrees, form.cleaned_data["reason"])
            _record(
                "agreed with" if agrees else "overruled" if word(request, "overrule") else "disagreed with",
                verdict.turn,
            )
            return done()
    context = {
        "form": form,
        "verdict": verdict,
        "subject": _subject(verdict.turn, index),
        "agrees": agrees,
        "earlier": earlier,
        "seen": seen,
        "is_overtaken": is_overtaken,
        "may_overrule": not agrees and not overruling.obstacle(verdict.turn, index),
    }
    return render_form(request, "review/review_form.html", context)


@allow(get=Role.REVIEWER, post=Role.REVIEWER)
@_all_or_nothing
def overrule(request: Request, pk: int, index: int) -> HttpResponse:
    turn = _turn_with_verdict(pk, index)
    verdict = model_verdicts().filter(turn=turn, index=index).first()
    earlier = verdict and review_of(verdict)
    kept = earlier.reason if earlier and not earlier.agrees else ""
    form = ReasonForm(submitted(request), reason=kept)
    if form.is_valid():
        overruling.overrule(turn, index, request.user, form.cleaned_data["reason"])
        _record("overruled", turn)
        return done()
    context = {"form": form, "subject": _subject(turn, index), "verdict": verdict, "earlier": earlier}
    context |= {"result": turn.result, "foreseen": overruling.foresee(turn, index, request.user)}
    return render_form(request, "review/overrule_form.html", context)


@allow(get=Role.REVIEWER, post=Role.REVIEWER)
@_all_or_nothing
def take_back(request: Request, pk: int, index: int) -> HttpResponse:
    turn = _turn_with_verdict(pk, index)
    standing = turn.overrulings.filter(index=index).first()
    if standing is None:
        raise CannotReviewError("This verdict is not overruled. Someone may have taken that back already.")
    if request.method == "POST":
        overruling.take_back(turn, index)
        _record("took back the overruling of", turn)
        return done()
    return render(request, "review/take_back.html", {"overruling": standing})
