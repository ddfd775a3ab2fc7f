"""Overruling a condition's verdict, and taking that back."""

from django.db import transaction
from django.db.models import F

from conditions.kinds import read_condition
from runs.models import Overruling, Result, Review, Run, TurnResult
from runs.review.recount import recount
from runs.review.reviews import CannotReviewError, condition_at, model_verdicts, review_of, save_review
from studio.accounts.models import User
from studio.lib.conversation import Outcome


def _locked_result(turn: TurnResult) -> Result:
    """As it is now. Nobody else can change the run until the transaction ends, and its open pages will update."""
    Run.objects.filter(pk=turn.result.run_id).update(revision=F("revision") + 1)
    return Result.objects.get(pk=turn.result_id)


def obstacle(turn: TurnResult, index: int) -> str:
    """Why this verdict cannot be overruled, or "" if it can."""
    if turn.verdicts[index]["outcome"] == Outcome.ERROR:
        return "This condition could not be checked, so it has no verdict to overrule. Re-grade or run it again."
    if not turn.result.is_finished:
        return "This test is still running. Its verdicts can be overruled once it has ended."
    if earlier := turn.overrulings.filter(index=index).first():
        return f"{earlier.author_name} has already overruled this verdict."
    return ""


def _turn_round(turn: TurnResult, index: int, person: User, reason: str) -> Overruling:
    result = _locked_result(turn)
    if cause := obstacle(turn, index):
        raise CannotReviewError(cause)
    overruling = turn.overrulings.create(
        index=index,
        result=result,
        condition=read_condition(condition_at(result, turn.position, index)).description,
        original=turn.verdicts[index]["outcome"],
        reason=reason,
        author=person,
        author_name=person.name,
    )
    recount(result, turn)
    return overruling


@transaction.atomic
def foresee(turn: TurnResult, index: int, person: User) -> Result:
    """The result as it would be. It is found by doing it and undoing it, so that the two cannot differ."""
    result = _turn_round(turn, index, person, "").result
    transaction.set_rollback(True)
    return result


@transaction.atomic
def overrule(turn: TurnResult, index: int, person: User, reason: str) -> None:
    overruling = _turn_round(turn, index, person, reason)
    verdict = model_verdicts().filter(turn=turn, index=index).first()
    if verdict and ((review := review_of(verdict)) is None or review.agrees):
        save_review(verdict, person, agrees=False, reason=reason)
        overruling.made_review = True
        overruling.replaced_review = review and {
            "reason": review.reason,
            "author": review.author_id,
            "author_name": review.author_name,
            "created_at": review.created_at.isoformat(),
        }
        overruling.save(update_fields=["made_review", "replaced_review"])


@transaction.atomic
def take_back(turn: TurnResult, index: int) -> None:
    result = _locked_result(turn)
    if overruling := turn.overrulings.filter(index=index).first():
        review = Review.objects.filter(verdict__turn=turn, verdict__index=index)
        if replaced := overruling.replaced_review:
            author = User.objects.filter(pk=replaced["author"] or 0).first()
            review.update(**replaced | {"author": author}, right_answer=F("model_answer"))
        elif overruling.made_review:
            review.delete()
        overruling.delete()
        recount(result, turn)
