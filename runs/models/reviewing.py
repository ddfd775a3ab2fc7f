"""Verdicts that a reviewer has overruled, and those that wait for one."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from runs.models.results import Result, TurnResult
from runs.models.verdicts import AgentVerdict
from studio.lib.conversation import Outcome
from studio.lib.fields import JsonText


class Overruling(models.Model):
    """Turns round the verdict at `turn.verdicts[index]`, which itself is never changed."""

    turn = models.ForeignKey(TurnResult, models.CASCADE, related_name="overrulings", db_index=False)
    index = models.PositiveSmallIntegerField()
    result = models.ForeignKey(Result, models.CASCADE, related_name="overrulings")
    # The condition's sentence.
    condition = models.TextField()
    original = models.CharField(max_length=10)
    reason = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    author_name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    # The verdict's review came with it, and so goes with it.
    made_review = models.BooleanField(default=False)
    # The reason, author and time of an agreeing review whose place that one took, and which then comes back.
    replaced_review = JsonText(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["turn", "index"], name="one_overruling")]

    @property
    def outcome(self) -> Outcome:
        return Outcome.FAILED if self.original == Outcome.PASSED else Outcome.PASSED

    @property
    def where(self) -> str:
        turn = self.turn
        tries = [f"{name} {n}" for name, n in (("repeat", turn.repeat), ("attempt", turn.attempt)) if n > 1]
        return ", ".join([f"Turn {turn.position + 1}", *tries])

    @property
    def sentence(self) -> str:
        return f"{self.author_name} overruled this from {self.original} to {self.outcome}: {self.reason}"


class QueuedVerdict(models.Model):
    """An entry of the review queue. It is deleted once its request has a review."""

    class Cause(models.IntegerChoices):
        """The most telling comes first."""

        UNSTABLE = 1, "Unstable verdicts"
        NEW_FAILURE = 2, "New failures"
        SAMPLE = 3, "A random sample of passes"

    verdict = models.OneToOneField(AgentVerdict, models.CASCADE, related_name="+")
    # The verdict's request, where it has one.
    question = models.CharField(max_length=64, unique=True)
    # The condition, the bot and the outcome. A newer verdict on these takes the place of one that still waits.
    subject = models.CharField(max_length=16, db_index=True)
    # None once a reviewer has left it out. The row stays, so that the question does not come back.
    cause = models.PositiveSmallIntegerField(choices=Cause, null=True, db_index=True)
    why = models.TextField()

    class Meta:
        ordering = ["cause", "pk"]
