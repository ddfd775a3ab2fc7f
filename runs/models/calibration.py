"""What is kept beside a review in order to measure a judge or a script against it."""

from typing import Any

from django.db import models
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver

from agents.models import Agent, AgentVersion
from runs.models.verdicts import Review
from runs.models.work import Errand
from studio.lib.conversation import fingerprint


class LabelledExample(models.Model):
    """Marks a review that was loaded from a file."""

    review = models.OneToOneField(Review, models.CASCADE, primary_key=True, related_name="example")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="examples", db_index=False)
    # Of its conversation and variables, so that loading it again adds nothing.
    digest = models.CharField(max_length=16)
    file = models.CharField(max_length=255)
    line = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "digest"], name="one_example")]


@receiver(pre_delete, sender=Agent)
def _delete_examples(instance: Agent, **_: Any) -> None:
    """A review of a run outlives its agent, but no page could show or remove a labelled example without one."""
    Review.objects.filter(example__agent=instance).delete()


class VersionAnswer(models.Model):
    """What a version answered when it was checked on a review that it had not given the verdict for."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="answers", db_index=False)
    version = models.PositiveIntegerField()
    # None if it gave no verdict, and `reasoning` then says why.
    passed = models.BooleanField(null=True)
    reasoning = models.TextField()
    quote = models.TextField()
    model = models.TextField()
    request = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "version"], name="one_answer_of_a_version")]


@receiver(post_save, sender=AgentVersion)
def _take_over_previewed_answers(instance: AgentVersion, created: bool, **_: Any) -> None:
    """A version that was previewed as a draft has been checked on those reviews already."""
    previews = Errand.objects.filter(kind="preview_edit", subject=f"agent:{instance.agent_id}").order_by("-pk")
    digest = fingerprint(instance.settings)
    for output in previews.values_list("output", flat=True)[:5] if created else ():
        if output.get("draft_digest") == digest and (answers := dict(output["draft_answers"])):
            remaining = Review.objects.filter(agent=instance.agent_id).values_list("pk", flat=True)
            VersionAnswer.objects.bulk_create(
                VersionAnswer(review_id=pk, version=instance.number, **answers[pk]) for pk in remaining if pk in answers
            )
            return
