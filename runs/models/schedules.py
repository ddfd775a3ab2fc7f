"""Schedules, what came of each of their times, and whom they tell."""

from django.db import models
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone

from runs.models.runs import WAITING, Run
from runs.models.work import SILENCE_MEANS_DEAD
from studio.bots.models import Bot
from studio.lib.fields import JsonText
from studio.suites.models import Suite


class Destination(models.Model):
    class Kind(models.TextChoices):
        WEBHOOK = "webhook", "Slack-compatible webhook"
        EMAIL = "email", "Email"

    name = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=20, choices=Kind)
    # Email addresses. A webhook's address is its "url" secret.
    recipients = JsonText(default=list)
    sealed_secrets = models.TextField(default="")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("destinations")


class Schedule(models.Model):
    name = models.CharField(max_length=200)
    suite = models.ForeignKey(Suite, models.SET_NULL, null=True, related_name="schedules")
    bot = models.ForeignKey(Bot, models.SET_NULL, null=True, related_name="schedules")
    tags = JsonText(default=list)
    options = JsonText(default=dict)
    cron = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=100)
    # None while it is paused. Whoever moves it on from a time has the right to fire that time.
    next_at = models.DateTimeField(null=True, db_index=True)
    destinations = models.ManyToManyField(Destination, related_name="schedules")
    # Where the studio was when this was saved, for links when TURNPROOF_URL is not set.
    studio_address = models.TextField(default="")
    # What is known to be wrong, so that only news is sent.
    standing = JsonText(default=dict)

    class Meta:
        ordering = ["name", "pk"]

    def get_absolute_url(self) -> str:
        return reverse("schedule", args=[self.pk])


class Firing(models.Model):
    class Status(models.TextChoices):
        STARTED = "started"
        SKIPPED = "skipped"
        ERROR = "error"

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="firings")
    # None for "Run now".
    due_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=10, choices=Status)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # Why no run was started.
    cause = models.TextField(default="")
    # Who asked for it, or which times were missed before it.
    note = models.TextField(default="")
    # Its outcome is still to be looked at for news.
    is_open = models.BooleanField(db_index=True)
    news = models.CharField(max_length=100, default="")

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["schedule", "due_at"], name="one_firing")]


class Delivery(models.Model):
    """One notice to one webhook or email address."""

    SENT, FAILED = "sent", "failed"

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="deliveries")
    recipient = models.TextField(default="")
    # None for a test.
    firing = models.ForeignKey(Firing, models.CASCADE, null=True, related_name="deliveries")
    notice = JsonText()
    status = models.CharField(max_length=10, default=WAITING, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    # When a worker may take it. Taking it moves this on, so it comes round again if that worker dies.
    next_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]


class SchedulerBeat(models.Model):
    """One row, which every scheduler touches."""

    seen_at = models.DateTimeField()


def a_scheduler_is_alive() -> bool:
    return SchedulerBeat.objects.filter(seen_at__gte=Now() - SILENCE_MEANS_DEAD).exists()
