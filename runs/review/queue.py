"""The review queue: what waits on the left, and one verdict with its conversation on the right."""

from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from runs.models import AgentVerdict, Overruling, QueuedVerdict, Result, Review
from runs.review.questions import read_criteria
from runs.review.views import done
from runs.transcript import steps_of
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.web import Request, number, page_or_part

PAGE = 50


def waiting() -> QuerySet[QueuedVerdict]:
    return QueuedVerdict.objects.filter(cause__in=QueuedVerdict.Cause.values)


def _position(request: Request, total: int) -> int:
    """From 1. Once the entry that was asked for has been dealt with, the next one has its place."""
    if entry := waiting().filter(pk=number(request, "entry") or 0).first():
        return waiting().filter(Q(cause__lt=entry.cause) | Q(cause=entry.cause, pk__lte=entry.pk)).count()
    return min(number(request, "at") or 1, total)


def _detail(verdict: AgentVerdict) -> dict[str, Any]:
    turn = verdict.turn
    result = turn.result
    said = result.turns.filter(repeat=turn.repeat, attempt=turn.attempt).defer("evidence", "text")
    steps = steps_of(result, said, result.run.plan)[: turn.position + 1]
    check = steps[-1].checks[verdict.index]
    read_criteria(steps[-1:])
    quotes = [check.verdict["quote"]] if "quote" in check.verdict else []
    return {"turn": turn, "result": result, "steps": steps, "check": check, "quotes": quotes}


@allow(get=Role.REVIEWER)
def queue_page(request: Request) -> HttpResponse:
    total = waiting().count()
    at = _position(request, total)
    start = max(0, at - 1) // PAGE * PAGE
    named = waiting().annotate(name=F("verdict__turn__result__name"), outcome=F("verdict__outcome"))
    # One more on each side, for the keys to move to.
    first = max(0, start - 1)
    entries = dict(enumerate(named[first : start + PAGE + 1], first + 1))
    mine = Review.objects.filter(author=request.user).exclude(verdict=None).order_by("-created_at")
    is_overruled = Exists(Overruling.objects.filter(turn=OuterRef("verdict__turn"), index=OuterRef("verdict__index")))
    context = {
        "total": total,
        "at": at,
        "listed": [{"at": n, "entry": entry} for n, entry in entries.items() if start < n <= start + PAGE],
        "entry": entries.get(at),
        "previous": entries.get(at - 1),
        "next": entries.get(at + 1),
        "further": start + PAGE + 1 if total > start + PAGE else None,
        "earlier": start,
        "last_review": mine.annotate(is_overruled=is_overruled).select_related("verdict").defer("conversation").first(),
        **(_detail(entries[at].verdict) if at in entries else {}),
    }
    return render(request, page_or_part(request, "review/queue.html#update"), context)


@allow(post=Role.REVIEWER)
def leave_out(request: Request, pk: int) -> HttpResponse:
    if QueuedVerdict.objects.filter(pk=pk).update(cause=None):
        for result in Result.objects.filter(
            turns__agent_verdicts__in=QueuedVerdict.objects.filter(pk=pk).values("verdict")
        ):
            record(Topic.REVIEWS, "left a verdict on {} out of the review queue", result)
    return done()


@allow(get=Role.REVIEWER)
def queue_count(request: Request) -> HttpResponse:
    return render(request, "review/link.html#count")
