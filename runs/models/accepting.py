from django.db import models
from django.utils import timezone

from runs.models.runs import Run
from studio.lib.fields import JsonText


class _Light(models.Manager["Acceptance"]):
    def get_queryset(self) -> models.QuerySet["Acceptance"]:
        return super().get_queryset().defer("changes")


class Acceptance(models.Model):
    """New values that someone accepted from a run, kept so that it can be undone."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="acceptances")
    author_name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    # The sentence of the condition that failed.
    condition = models.TextField()
    size = models.PositiveIntegerField()
    # For each condition its primary key, and its data before and after.
    changes = JsonText()

    objects = _Light()

    class Meta:
        ordering = ["pk"]
