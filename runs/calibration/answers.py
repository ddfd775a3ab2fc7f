"""What each version of an agent answered on the reviews that count for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from runs.calibration.agreement import ENOUGH_CASES, Agreement
from runs.models import Review, VersionAnswer


class Answer(NamedTuple):
    """To the criterion, before `negate`. `passed` is None if there was no verdict, and `reasoning` then says why."""

    passed: bool | None
    reasoning: str
    quote: str = ""
    model: str = ""
    request: str = ""


def counted_reviews(agent_id: int) -> QuerySet[Review]:
    """A condition with its own instructions asks another question than its judge does."""
    return Review.objects.filter(agent=agent_id, has_own_instructions=False)


def reviewed_answer(review: Review, version: int | None) -> Answer | None:
    """The very verdict that was reviewed, if this version gave it."""
    if review.version != version or review.model_answer is None:
        return None
    return Answer(review.model_answer, review.model_reasoning, request=review.request)


def answers_of(reviews: Iterable[Review], version: int) -> dict[int, Answer]:
    by_key = {review.pk: review for review in reviews}
    agents = {review.agent_id for review in by_key.values()}
    kept = VersionAnswer.objects.filter(review__agent__in=agents, version=version)
    checked = {pk: Answer(*answer) for pk, *answer in kept.values_list("review", *Answer._fields) if pk in by_key}
    reviewed = {pk: answer for pk, review in by_key.items() if (answer := reviewed_answer(review, version))}
    return checked | reviewed


@transaction.atomic
def keep_answer(review_id: int, version: int, answer: Answer) -> None:
    # The example may have been removed while the model was thinking.
    if Review.objects.select_for_update().filter(pk=review_id).exists():
        VersionAnswer.objects.update_or_create(review_id=review_id, version=version, defaults=answer._asdict())


@dataclass
class Standing:
    """How one version does."""

    version: int
    reviews: list[Review]

    @cached_property
    def answers(self) -> dict[int, Answer]:
        return answers_of(self.reviews, self.version)

    @cached_property
    def agreement(self) -> Agreement:
        answered = (review for review in self.reviews if review.pk in self.answers)
        return Agreement.of((self.answers[review.pk].passed, review.right_answer) for review in answered)

    @property
    def unchecked(self) -> int:
        return len(self.reviews) - len(self.answers)

    @property
    def cases(self) -> int:
        """A reply that comes up in run after run may be reviewed each time, and is still one case."""
        return len({answer.request or pk for pk, answer in self.answers.items() if answer.passed is not None})

    @property
    def is_too_few(self) -> bool:
        return self.cases < ENOUGH_CASES

    @property
    def models(self) -> list[str]:
        return sorted({answer.model for answer in self.answers.values()} - {""})


def standings(agent_id: int, versions: Iterable[int]) -> list[Standing]:
    reviews = list(counted_reviews(agent_id).defer("conversation", "condition").order_by("-pk"))
    return [Standing(version, reviews) for version in versions]
