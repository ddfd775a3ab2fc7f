"""Verdicts of models and scripts, in the forms that searching and reuse need, and what reviewers made of them."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from agents.models import Agent
from runs.models.results import TurnResult
from runs.models.runs import Run
from studio.lib.fields import JsonText


class AgentVerdict(models.Model):
    """Points to a verdict of a judge, a script or a semantic condition, at `turn.verdicts[index]`."""

    turn = models.ForeignKey(TurnResult, models.CASCADE, related_name="agent_verdicts", db_index=False)
    index = models.PositiveSmallIntegerField()
    run = models.ForeignKey(Run, models.CASCADE, related_name="agent_verdicts")
    kind = models.CharField(max_length=40)
    # None for a semantic condition and for an agent of a file. It may be deleted while the run goes on.
    agent = models.ForeignKey(Agent, models.DO_NOTHING, null=True, db_constraint=False, related_name="verdicts")
    agent_name = models.CharField(max_length=200)
    version = models.PositiveIntegerField(null=True)
    # As it was given, after `negate` and before any overruling.
    outcome = models.CharField(max_length=10)
    # A model's answer to the criterion, before `negate`. None where no model gave one.
    answer = models.BooleanField(null=True)
    request = models.CharField(max_length=64)
    tokens = models.PositiveIntegerField()
    cost = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["turn", "index"], name="one_agent_verdict")]
        indexes = [models.Index(fields=["request", "answer"])]


class KeptVerdict(models.Model):
    """A model's newest verdict on one request."""

    request = models.CharField(primary_key=True, max_length=64)
    verdict = JsonText()


class RequestPart(models.Model):
    """One of the requests behind a verdict that was asked reply by reply, or message by message."""

    whole = models.CharField(max_length=64)
    part = models.CharField(max_length=64, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["whole", "part"], name="one_request_part")]


class Review(models.Model):
    """The right answer to a criterion on one conversation. It holds all that it needs, to outlive its run and test."""

    # None for a labelled example, and once the run is gone.
    verdict = models.OneToOneField(AgentVerdict, models.SET_NULL, null=True, related_name="review")
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="reviews")
    # The version that gave `model_answer`.
    version = models.PositiveIntegerField(null=True)
    # The condition as a suite file holds it, with its variables and any instructions of its own.
    condition = JsonText()
    has_own_instructions = models.BooleanField(default=False)
    # Each turn has "user" and "reply". The last is the one that was judged.
    conversation = JsonText()
    request = models.CharField(max_length=64, default="", db_index=True)
    # Both are before `negate`. A labelled example has no answer from a model.
    model_answer = models.BooleanField(null=True)
    model_reasoning = models.TextField(default="")
    right_answer = models.BooleanField()
    reason = models.TextField(default="")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    author_name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def agrees(self) -> bool:
        return self.right_answer == self.model_answer
