"""What came of each test and each turn of a run."""

from typing import Protocol

from django.db import models

from runs.models.runs import UNFINISHED, WAITING, Run
from studio.lib.conversation import Outcome
from studio.lib.fields import JsonText
from studio.lib.routes import path_to
from studio.suites.models import Case


class _OfAnAttempt(Protocol):
    @property
    def repeat(self) -> int: ...
    @property
    def attempt(self) -> int: ...


class Result(models.Model):
    """One test, or one row of a test, in one run."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="results", db_index=False)
    position = models.PositiveIntegerField()
    case = models.ForeignKey(Case, models.SET_NULL, null=True, related_name="results")
    case_uid = models.CharField(max_length=64)
    row_uid = models.CharField(max_length=64, default="")
    # The row's values, which `test` already has in it.
    row = JsonText(default=dict)
    # False for a test's later rows, and for all of them when only some were played.
    starts_whole_test = models.BooleanField(default=True)
    name = models.TextField()
    # The test as it was when the run started.
    test = JsonText()
    # Of all in the test and its agents that could change its outcome.
    fingerprint = models.CharField(max_length=16, default="")

    # WAITING, RUNNING or an outcome.
    status = models.CharField(max_length=10, default=WAITING)
    # What `status` was before a reviewer overruled one of its conditions, or "" if nobody has.
    original_status = models.CharField(max_length=10, default="")
    # The other fields that the overruling changed, by name, as they were.
    original_ending = JsonText(null=True)
    flaky = models.BooleanField(default=False)
    message = models.TextField(default="")
    # Of a repeated test, each repeat's outcome and deciding attempt.
    repeats = JsonText(default=list)
    deciding_repeat = models.PositiveIntegerField(default=1)
    deciding_attempt = models.PositiveIntegerField(default=0)
    deciding_turn = models.PositiveIntegerField(null=True)

    # In a re-grade, the result whose replies it grades.
    source = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    # The token of the process that holds it. Each restart makes a new claim.
    holder = models.CharField(max_length=32, default="")
    restarts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position"]
        indexes = [
            models.Index(fields=["case", "starts_whole_test"]),
            models.Index(fields=["case", "row_uid"]),
            models.Index(fields=["run", "status", "position"]),
        ]

    def get_absolute_url(self) -> str:
        return path_to("result", self.run_id, self.pk)

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def deciding_attempts(self) -> dict[int, int]:
        """By repeat."""
        return {n: attempt for n, (_, attempt) in enumerate(self.repeats, 1)} or {
            self.deciding_repeat: self.deciding_attempt
        }

    def is_decided_by(self, turn: _OfAnAttempt) -> bool:
        """Whether the turn is of the attempt that stands for this result."""
        return (turn.repeat, turn.attempt) == (self.deciding_repeat, self.deciding_attempt)

    @property
    def tally(self) -> str:
        if not self.repeats:
            return ""
        passes = sum(outcome == Outcome.PASSED for outcome, _ in self.repeats)
        return f"It passed {passes} of {len(self.repeats)} times, and had to pass {self.test.get('must_pass', 'all')}."


class TurnResult(models.Model):
    """One message and its reply, or a simulated turn's whole exchange. A turn that was never sent has none."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="turns", db_index=False)
    repeat = models.PositiveIntegerField(default=1)
    attempt = models.PositiveIntegerField()
    position = models.PositiveIntegerField()
    conversation_hash = models.CharField(max_length=16)

    outcome = models.CharField(max_length=10)
    message = models.TextField()
    reply = JsonText(null=True)
    # Of a simulated turn: see runs/simulations.py. Its `reply` is all its replies as one. The row is written again
    # after each message, as an error with no reply until the turn has been graded.
    simulation = JsonText(null=True)
    # The reply's text again, for searching.
    text = models.TextField()
    # Masking changed the reply, so a condition tried on this copy could come out wrong.
    is_altered = models.BooleanField()
    # One for each of the turn's conditions, in their order.
    verdicts = JsonText()
    # Large, and read only on request: "wire", "models" by the index of the condition, and "simulator".
    evidence = JsonText()

    class Meta:
        ordering = ["repeat", "attempt", "position"]
        constraints = [
            models.UniqueConstraint(fields=["result", "repeat", "attempt", "position"], name="one_turn_result")
        ]
