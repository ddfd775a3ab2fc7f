"""What a person holds to be the right answer to a model's question."""

from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from agents.models import Agent
from runs.errands.samples import conversation_up_to
from runs.models import AgentVerdict, QueuedVerdict, Result, Review, TurnResult
from studio.accounts.models import User


class CannotReviewError(Exception):
    """The message says why, to the reviewer."""


def model_verdicts() -> QuerySet[AgentVerdict]:
    """Not those of scripts, nor errors, in which no model gave an answer."""
    return AgentVerdict.objects.exclude(answer=None)


def review_of(verdict: AgentVerdict) -> Review | None:
    return Review.objects.filter(verdict=verdict).defer("conversation").first()


def condition_at(result: Result, position: int, index: int) -> dict[str, Any]:
    return dict(result.test["turns"][position]["conditions"][index])


def _conversation(last: TurnResult) -> list[dict[str, Any]]:
    if conversation := conversation_up_to(last):
        return conversation
    raise CannotReviewError("An earlier turn of this conversation has not been stored, so it cannot be reviewed.")


def save_review(verdict: AgentVerdict, person: User, *, agrees: bool, reason: str) -> None:
    """Takes the place of any review that this verdict has."""
    turn = verdict.turn
    condition = condition_at(turn.result, turn.position, verdict.index)
    fields = {
        "agent": Agent.objects.filter(pk=verdict.agent_id or 0).first(),
        "version": verdict.version,
        "condition": condition,
        "has_own_instructions": "instructions" in condition,
        "conversation": _conversation(turn),
        "request": verdict.request,
        "model_answer": verdict.answer,
        "model_reasoning": turn.verdicts[verdict.index]["message"],
        "right_answer": verdict.answer == agrees,
        "reason": reason,
        "author": person,
        "author_name": person.name,
        "created_at": timezone.now(),
    }
    Review.objects.update_or_create(verdict=verdict, defaults=fields)
    QueuedVerdict.objects.filter(Q(verdict=verdict) | Q(question=verdict.request)).delete()
