"""A reviewer's actions on one verdict. Each is made in a dialog, and the page behind it then reads itself again."""

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from runs.models import Review
from runs.review.forms import ReasonForm
from runs.review.reviews import CannotReviewError, model_verdicts, review_of, save_review
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.web import CONFLICT, Request, render_form, word


def _done() -> HttpResponse:
    return HttpResponse(status=204, headers={"HX-Trigger": "reviewed"})


def _refused(request: Request, error: CannotReviewError) -> HttpResponse:
    return render(request, "review/refused.html", {"cause": str(error)}, status=CONFLICT)


def _stamp(review: Review | None) -> str:
    return review.created_at.isoformat() if review else ""


@allow(get=Role.REVIEWER, post=Role.REVIEWER)
@transaction.atomic
def review(request: Request, pk: int, index: int, agrees: bool) -> HttpResponse:
    verdict = get_object_or_404(model_verdicts(), turn=pk, index=index)
    earlier = review_of(verdict)
    is_posted = request.method == "POST"
    kept = earlier.reason if earlier and earlier.agrees == agrees else ""
    form = ReasonForm(request.POST if is_posted else None, reason=kept, is_needed=not agrees)
    is_overtaken = is_posted and earlier is not None and word(request, "seen") != _stamp(earlier)
    if is_posted and not is_overtaken:
        try:
            if word(request, "remove"):
                Review.objects.filter(verdict=verdict).delete()
                return _done()
            if form.is_valid():
                save_review(verdict, request.user, agrees=agrees, reason=form.cleaned_data["reason"])
                return _done()
        except CannotReviewError as error:
            return _refused(request, error)
    context = {"form": form, "verdict": verdict, "agrees": agrees, "earlier": earlier, "seen": _stamp(earlier)}
    return render_form(request, "review/review_form.html", context | {"is_overtaken": is_overtaken})
