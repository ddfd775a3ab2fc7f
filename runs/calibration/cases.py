"""The stored conversations on which a version or a draft is tried."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import F

from runs.calibration.answers import Answer, answers_of, counted_reviews, reviewed_answer
from runs.calibration.layout import digest_of
from runs.errands.samples import conversation_up_to
from runs.models import AgentVerdict, Review
from runs.simulations import last_turn_of

MOST_RECENT = 40
# A bot that always says the same fills the newest verdicts with copies, so more are looked at.
_MOST_SCANNED = 400


@dataclass(eq=False)
class Case:
    conversation: list[dict[str, Any]]
    # As a suite file holds it.
    condition: dict[str, Any]
    slots: dict[str, Any] = field(default_factory=dict)
    source: str = ""
    link: str = ""
    review_id: int | None = None
    right_answer: bool | None = None
    # What the published version answered before.
    published: Answer | None = None

    @property
    def overrides(self) -> dict[str, Any]:
        return {key: self.condition[key] for key in ("variables", "instructions") if self.condition.get(key)}

    @property
    def when(self) -> dict[str, str]:
        """For asking without `negate`: a no on every reply is the opposite of a yes on some."""
        when = self.condition.get("when", "end")
        return {} if when == "end" else {"when": "some" if self.condition.get("negate") else when}

    @property
    def askings(self) -> int:
        return len(last_turn_of(self.conversation)) if self.when else 1

    @cached_property
    def digest(self) -> str:
        return digest_of(self.conversation, self.overrides | self.when | {"slots": self.slots})


def _from_run(verdict: AgentVerdict) -> dict[str, Any]:
    result = verdict.turn.result
    source = f"{result.name}, turn {verdict.turn.position + 1}"
    return {"slots": result.test.get("slots", {}), "source": source, "link": result.get_absolute_url()}


def _reviewed(review: Review) -> Case:
    origin: dict[str, Any] = {"source": "A review whose run is gone"}
    if review.verdict:
        origin = _from_run(review.verdict)
    elif example := getattr(review, "example", None):
        origin = {"source": f"{example.file}, line {example.line}"}
    return Case(review.conversation, review.condition, review_id=review.pk, right_answer=review.right_answer, **origin)


def _reviews(agent_id: int) -> list[Review]:
    """Those of runs come first, so that a preview that is stopped early has tried them."""
    reviews = counted_reviews(agent_id).select_related("example", "verdict__turn__result")
    in_order = reviews.order_by(F("example__line").asc(nulls_first=True), "-pk")
    return list(in_order.defer("verdict__turn__evidence", "verdict__turn__reply", "verdict__turn__verdicts"))


def cases_to_check(agent_id: int, version: int) -> list[Case]:
    return [_reviewed(review) for review in _reviews(agent_id) if not reviewed_answer(review, version)]


def _recent(agent_id: int) -> Iterator[Case]:
    verdicts = AgentVerdict.objects.filter(agent=agent_id).select_related("turn__result").defer("turn__evidence")
    for verdict in verdicts.order_by("-pk")[:_MOST_SCANNED]:
        turn = verdict.turn
        condition = turn.result.test["turns"][turn.position]["conditions"][verdict.index]
        if conversation := conversation_up_to(turn):
            yield Case(conversation, condition, **_from_run(verdict))


def cases_to_preview(agent_id: int, version: int, with_own_instructions: bool) -> list[Case]:
    """All reviews, then the newest turns that the agent graded and that differ from those and from each other."""
    reviews = _reviews(agent_id)
    known = {pk: answer for pk, answer in answers_of(reviews, version).items() if answer.passed is not None}
    cases = [_reviewed(review) for review in reviews]
    for case, review in zip(cases, reviews, strict=True):
        case.published = known.get(review.pk)
    seen = {case.digest for case in cases}
    for case in _recent(agent_id):
        if case.digest not in seen and (with_own_instructions or "instructions" not in case.overrides):
            seen.add(case.digest)
            cases.append(case)
            if len(cases) == len(reviews) + MOST_RECENT:
                break
    return cases
